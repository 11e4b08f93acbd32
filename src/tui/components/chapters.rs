//! The list of chapters, and reshaping the book from it or from the draft.

use crate::engine::Refusal;
use crate::manuscript::counted;
use crate::revision::{self, Reshape};
use crate::tui::actions::{Pane, Scope};
use crate::tui::command::{Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::outline::{Part, Spot};

#[derive(Default)]
pub struct Chapters {
    /// The file and the title of each row of the list, as it was last shown.
    listed: Vec<(String, String)>,
}

pub enum Msg {
    List,
    /// An undo is coming, after which the list follows the cursor.
    ForgetSelection,
    /// A place in the outline.
    Open(usize),
    Key(ChapterKey),
    /// In `what`, an ellipsis stands for the chapter's name.
    Reshape {
        target: Target,
        what: &'static str,
        how: Reshape,
    },
}

impl Message for Msg {}

pub enum ChapterKey {
    Add,
    Rename,
    Split,
    MoveTo,
    Earlier,
    Later,
    Merge,
    Delete,
}

/// The chapter that a key was pressed on, in one revision of the story.
#[derive(Clone)]
pub struct Target {
    chapter: usize,
    name: String,
    revision: u64,
    is_from_list: bool,
}

impl Component for Chapters {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::List => self.list(cx),
            Msg::ForgetSelection => self.listed.clear(),
            Msg::Open(part) => {
                if let Some(spot) = cx.editor.outline.opening(*part) {
                    cx.jump(&spot);
                }
            }
            Msg::Key(key) => take_key(key, cx),
            Msg::Reshape { target, .. } if target.revision != cx.session.revision() => {
                cx.say(Refusal::Stale.to_string())
            }
            Msg::Reshape { target, what, how } => reshape(target, &what.replace('…', &target.name), how, cx),
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        if matches!(news, News::TextReplaced(_)) && cx.is_showing(Scope::Chapters) {
            self.relist(cx);
        }
    }
}

impl Chapters {
    fn list(&mut self, cx: &mut Context) {
        cx.editor.renew_outline(&cx.session);
        self.list_at(cx.editor.part, cx);
    }

    /// Once the text has changed under the list, the next key must still meet the chapter that was selected.
    fn relist(&mut self, cx: &mut Context) {
        let selected = cx.selected().unwrap_or(0);
        let Some(own) = self.listed.get(selected) else { return self.list(cx) };
        let before = self.listed[..selected].iter().filter(|it| *it == own).count();
        let count = self.listed.iter().filter(|it| *it == own).count();
        let parts = cx.editor.outline.parts.iter().enumerate();
        let alike: Vec<usize> =
            parts.filter(|(_, it)| it.file == own.0 && it.title == own.1).map(|(at, _)| at).collect();
        if alike.len() == count {
            self.list_at(alike[before], cx);
        } else {
            let page = Dialog::page("Chapters", "The chapters have changed. Enter shows them as they are now.");
            cx.open(page.closing_with(Msg::List));
        }
    }

    fn list_at(&mut self, selected: usize, cx: &mut Context) {
        let parts = &cx.editor.outline.parts;
        self.listed = parts.iter().map(|it| (it.file.clone(), it.title.clone())).collect();
        let own = parts.iter().enumerate().filter(|(_, part)| !part.is_note);
        let items = own.map(|(at, part)| Item::new(&part.name, part.size(), Msg::Open(at))).collect();
        cx.open(Dialog::menu("Chapters", items, selected).within(Scope::Chapters));
    }
}

fn take_key(key: &ChapterKey, cx: &mut Context) {
    cx.editor.renew_outline(&cx.session);
    let (listed, parts) = (cx.selected(), &cx.editor.outline.parts);
    let Some(part) = parts.get(listed.unwrap_or(cx.editor.part)) else { return };
    let Some(chapter) = part.chapter else { return cx.say("That is not a chapter. Choose one first.") };
    let files: Vec<&Part> = parts.iter().filter(|it| it.chapter == part.chapter).collect();
    let is_scene = matches!(key, ChapterKey::Delete) && listed.is_some() && files[0].file != part.file;
    let name = match files[0].name.strip_suffix(", scene 1") {
        Some(whole) if files.len() > 1 && !is_scene => format!("{whole}, with its {}", counted(files.len(), "scene")),
        _ => part.name.clone(),
    };
    let target = Target { chapter, name, revision: cx.session.revision(), is_from_list: listed.is_some() };
    let reshape = move |what, how| Msg::Reshape { target: target.clone(), what, how };
    let dialog = match key {
        ChapterKey::Add => Dialog::ask("New chapter", "Its title, which may be left blank.", "", move |title| {
            reshape("Add a chapter after …", Reshape::Add(title))
        }),
        ChapterKey::Rename => {
            let rename = move |title| reshape("Rename …", Reshape::Rename(title));
            Dialog::ask("Rename", "The chapter's title.", &part.title, rename).replacing()
        }
        ChapterKey::Split => {
            let intro = "A title for the new chapter that starts at the cursor. It may be left blank.";
            let Spot { file, byte: at } = cx.editor.spot();
            Dialog::ask("Split", intro, "", move |title| {
                reshape("Split …", Reshape::Split { file: file.clone(), at, title })
            })
        }
        ChapterKey::MoveTo => {
            let item = |own: &[Part]| {
                Some(Item::new(&own[0].name, own[0].size(), reshape("Move …", Reshape::Move(own[0].chapter?))))
            };
            let items = parts.chunk_by(|a, b| a.chapter == b.chapter).filter_map(item).collect();
            Dialog::pick("Move it to the place of", items, chapter)
        }
        ChapterKey::Earlier => return cx.send(reshape("Move … earlier", Reshape::Move(chapter.wrapping_sub(1)))),
        ChapterKey::Later => return cx.send(reshape("Move … later", Reshape::Move(chapter + 1))),
        ChapterKey::Merge => return cx.send(reshape("Merge … with the next", Reshape::MergeWithNext)),
        ChapterKey::Delete if is_scene => return cx.send(reshape("Delete …", Reshape::DeleteScene(part.file.clone()))),
        ChapterKey::Delete => return cx.send(reshape("Delete …", Reshape::Delete)),
    };
    cx.open(if listed.is_some() { dialog.closing_with(Msg::List) } else { dialog });
}

fn reshape(target: &Target, what: &str, how: &Reshape, cx: &mut Context) {
    let folder = cx.session.folder().clone();
    let Some(shown) = cx.change(what, |contents| revision::reshape(contents, &folder, target.chapter, how)) else {
        return;
    };
    // Text that has moved takes its underlines along only once it has been read again.
    cx.editor.outline.marks.clear();
    let part = cx.editor.outline.parts.iter().position(|part| part.chapter == Some(shown)).unwrap_or(0);
    let stays = part == cx.editor.part && matches!(how, Reshape::Rename(_) | Reshape::MergeWithNext);
    if !stays && let Some(spot) = cx.editor.outline.opening(part) {
        cx.go_to(&spot);
    }
    (cx.focus.pane, cx.dialog) = (Pane::DRAFT, None);
    cx.say_done(what);
    if target.is_from_list && !matches!(how, Reshape::Add(_)) {
        cx.send(Msg::List);
    }
}
