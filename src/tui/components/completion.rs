//! Completing a name from the cast.

use crate::manuscript::Edit;
use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::draft::Motion;
use crate::tui::editor::TYPING;
use crate::tui::fuzzy;

#[derive(Default)]
pub struct Completion;

pub enum Msg {
    Complete,
    /// It is dropped if the text has changed since that revision.
    Put {
        edit: Edit,
        revision: u64,
    },
}

impl Message for Msg {}

impl Component for Completion {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Complete => {
                let (cursor, revision) = (cx.editor.draft.cursor, cx.session.revision());
                let put = |(start, insert)| Msg::Put { edit: Edit { bytes: start..cursor, insert }, revision };
                match &completions(cx)[..] {
                    [] => cx.say("No name in the cast starts like that."),
                    [only] => cx.send(put(only.clone())),
                    several => {
                        let items = several.iter().map(|it| Item::new(&it.1, "", put(it.clone())));
                        cx.open(Dialog::pick("Complete the name", items.collect(), 0));
                    }
                }
            }
            Msg::Put { edit, revision } if *revision == cx.session.revision() => cx.edit(edit, TYPING),
            Msg::Put { .. } => {}
        }
    }
}

/// The names that the words before the cursor could be the start of, the most used first, with where each starts.
fn completions(cx: &Context) -> Vec<(usize, String)> {
    let Some(record) = cx.session.analysis().map(|it| &it.record) else { return Vec::new() };
    let mut uses = vec![0; record.names.len()];
    for mention in &record.mentions {
        uses[mention.name as usize] += 1;
    }
    let whole = record.names.iter().zip(uses).map(|(name, uses)| (name.text.as_str(), uses));
    let declared = cx.session.analysis().into_iter().flat_map(|it| &it.work.canon.entities);
    let declared = declared.flat_map(|it| std::iter::once(&it.name).chain(&it.aliases)).map(|name| (name.as_str(), 1));
    let mut names: Vec<(&str, usize)> = whole.chain(declared).collect();
    names.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    let words =
        names.iter().flat_map(|(name, _)| name.split(' ').skip(1)).filter(|it| it.starts_with(char::is_uppercase));
    let names: Vec<&str> = names.iter().map(|(name, _)| *name).chain(words).collect();
    let (rows, cursor) = (cx.editor.draft.rows(cx.text()), cx.editor.draft.cursor);
    let mut starts: Vec<usize> =
        std::iter::successors(Some(cursor), |&at| Some(rows.target(at, Motion::WordBack))).take(4).collect();
    starts.retain(|&at| at < cursor || !cx.text()[..cursor].ends_with(char::is_alphanumeric));
    let from = |&start: &usize| {
        let (typed, mut seen) = (fuzzy::fold(&cx.text()[start..cursor]), rustc_hash::FxHashSet::default());
        // The half-typed word may have joined the cast itself.
        let own = &cx.text()[start..rows.word(rows.before(cursor)).end.max(cursor)];
        let goes_on = |name: &&&str| **name != own && fuzzy::fold(name).starts_with(&typed);
        names
            .iter()
            .filter(goes_on)
            .filter(|name| seen.insert(**name))
            .map(|name| (start, name.to_string()))
            .collect::<Vec<_>>()
    };
    starts.iter().rev().map(from).find(|found| !found.is_empty()).unwrap_or_default()
}
