//! Changing the record safely. The author is asked first if it says otherwise, if other facts rest on what is
//! changed, or if the prose would change.

use anyhow::Result;

use crate::bible::{Amendment, Clash, Target};
use crate::engine::{self, Analysis};
use crate::ledger::Passage;
use crate::project::{Change, Contents};
use crate::tui::command::{Command, Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::difference;
use crate::tui::theme::{Tone, Toned};

/// What relied on a fact: each row's label, and its quote if it is a passage.
type Worklist = Vec<(String, Option<String>)>;

#[derive(Default)]
pub struct Amendments {
    /// Of the last fact changed.
    worklist: Worklist,
}

pub enum Msg {
    Propose(Amendment),
    /// The author has been asked, and wants it.
    Insist(Amendment, Worklist),
    Commit(Box<Prepared>),
    ShowWorklist,
}

impl Message for Msg {}

/// An amendment that has been worked out, against one revision of the story.
#[derive(Clone)]
pub struct Prepared {
    what: String,
    after: Contents,
    revision: u64,
    needs_reload: bool,
}

impl Component for Amendments {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Propose(amendment) => propose(amendment, cx),
            Msg::Insist(amendment, worklist) => {
                let Some(analysis) = cx.analysis_or_retry() else { return };
                self.worklist = worklist.clone();
                carry_out(amendment, prepare(amendment, &analysis, cx), cx);
            }
            Msg::Commit(prepared) => commit(Prepared::clone(prepared), cx),
            Msg::ShowWorklist => self.show_worklist(cx),
        }
    }

    fn offers(&self, msg: &Msg, _cx: &Context) -> bool {
        !matches!(msg, Msg::ShowWorklist) || !self.worklist.is_empty()
    }
}

impl Amendments {
    /// A passage counts as done once its words have changed.
    fn show_worklist(&self, cx: &mut Context) {
        let Some(analysis) = cx.analysis_or_retry() else { return };
        let (book, mut items) = (&analysis.book, Vec::new());
        for (label, quote) in &self.worklist {
            items.push(match quote.as_ref().map(|quote| book.find_quote(quote).first().copied()) {
                Some(Some(span)) => {
                    Item::new(label, book.place(span), Command::visit(book, Some(Passage::whole(span))))
                }
                Some(None) => Item::new(label, "done", Command::Nothing),
                None => Item::new(label, "fact", Command::Nothing),
            });
        }
        let first = items.iter().position(|item| !matches!(item.command, Command::Nothing)).unwrap_or(0);
        cx.open(Dialog::menu("Worklist", items, first));
    }
}

/// Goes back to the bible, if that is where the author was.
const BACK: Command = Command::Tell(News::Amended);

/// Opens a dialog that leads back to the bible when it is closed.
pub fn open_aside(dialog: Dialog, cx: &mut Context) {
    cx.open(dialog.closing_with(BACK));
}

pub fn amending(label: impl AsRef<str>, amendment: Amendment) -> Item {
    Item::new(label, "", Msg::Propose(amendment))
}

fn prepare(amendment: &Amendment, analysis: &Analysis, cx: &Context) -> Result<Prepared> {
    let mut after = cx.contents().clone();
    let what = amendment.make(&mut after, analysis, cx.paragraph())?;
    let needs_reload = matches!(amendment, Amendment::Series { .. });
    Ok(Prepared { what, after, revision: cx.session.revision(), needs_reload })
}

fn propose(amendment: &Amendment, cx: &mut Context) {
    let Some(analysis) = cx.analysis_or_retry() else { return };
    let (prepared, relying) = (prepare(amendment, &analysis, cx), amendment.relying(&analysis));
    let clash = prepared.as_ref().err().filter(|it| it.is::<Clash>()).map(ToString::to_string);
    let rows = || relying.iter().flat_map(|page| &page.rows).skip(1);
    if clash.is_none() && rows().all(|row| row.target == Target::Nothing) {
        return carry_out(amendment, prepared, cx);
    }
    let mut page: Vec<Toned> = relying.iter().map(|page| vec![(page.title.clone(), Tone::Accent)]).collect();
    let mut worklist = Worklist::new();
    for row in rows() {
        let passage = if row.target == Target::Nothing { row.passage } else { None };
        worklist.push((row.label.clone(), passage.map(|it| analysis.book.quote(it.quote).into())));
        page.push(vec![(row.label.clone(), Tone::Text)]);
    }
    let items = vec![
        Item::new(
            "Change it",
            "what relied on it becomes the worklist",
            Msg::Insist(amendment.clone().overriding(), worklist),
        ),
        Item::new("Keep the record", "", BACK),
    ];
    let intro = format!("Nothing is stored yet: {}.", clash.as_deref().unwrap_or("other facts rest on this"));
    open_aside(Dialog::menu("Change the record?", items, 0).introduced(&intro).showing(page), cx);
}

fn carry_out(amendment: &Amendment, prepared: Result<Prepared>, cx: &mut Context) {
    match prepared {
        Ok(prepared) if amendment.needs_preview() => {
            let (title, mut page) = (prepared.what.clone(), Vec::new());
            for name in Change::between(cx.contents(), &prepared.after, String::new()).files.keys() {
                page.extend(difference::of(name, cx.contents().text(name), prepared.after.text(name)));
            }
            let items =
                vec![Item::new("Make these changes", "", Msg::Commit(prepared.into())), Item::new("Cancel", "", BACK)];
            open_aside(Dialog::menu(&title, items, 0).showing(page), cx);
        }
        Ok(prepared) => commit(prepared, cx),
        Err(error) => {
            cx.say_error(error);
            cx.send(BACK);
        }
    }
}

fn commit(Prepared { what, after, revision, needs_reload }: Prepared, cx: &mut Context) {
    if cx.apply(engine::Command::Change { what: what.clone(), revision, after: after.into() }) {
        cx.say_done(&what);
    }
    if needs_reload {
        cx.apply(engine::Command::Reload(None));
    }
    cx.send(BACK);
}
