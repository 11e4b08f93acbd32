//! The list of the story's files with their roles, and going from one file to another by a link.

use crate::engine;
use crate::manuscript::files::{Arrangement, Placed, Role, stem};
use crate::manuscript::{capitalise, charset_named, counted, links};
use crate::project::Contents;
use crate::revision::files::{self, FileChange, Followed};
use crate::tui::actions::{Action, Scope};
use crate::tui::command::{Command, Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::outline::Spot;

/// In bytes, on each side of the cursor.
const LONGEST_LINK: usize = 300;

#[derive(Default)]
pub struct FileList {
    /// The rows of the list, as it was last shown.
    listed: Vec<Placed>,
}

pub enum Msg {
    List,
    ListAt(String),
    Selected,
    Open(String),
    SetRole(Role),
    Move(isize),
    AskName,
    Rename { file: String, name: String },
    AskNote,
    AddNote(String),
    FollowLink,
    AskEncoding,
    SetEncoding(String),
}

impl Message for Msg {}

impl Component for FileList {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match (msg, self.selected(cx)) {
            (Msg::List, _) => self.list(&cx.editor.draft.file.clone(), cx),
            (Msg::ListAt(file), _) => self.list(file, cx),
            (Msg::Selected, _) => self.explain(cx),
            (Msg::Open(file), _) => open_file(file, 0, cx),
            (Msg::SetRole(role), Some((_, file))) => self.change(&file, &FileChange::Role(*role), cx),
            (Msg::Move(by), Some((at, file))) => self.change(&file, &FileChange::Move(at.wrapping_add_signed(*by)), cx),
            (Msg::AskName, Some((_, file))) => {
                let (now, back) = (stem(&file).to_owned(), Msg::ListAt(file.clone()));
                let rename = move |name| Msg::Rename { file: file.clone(), name };
                let dialog = Dialog::ask("Rename", "Its new name. Links to it are fixed.", &now, rename);
                cx.open(dialog.replacing().closing_with(back));
            }
            (Msg::SetRole(_) | Msg::Move(_) | Msg::AskName, None) => {}
            (Msg::Rename { file, name }, _) => self.change(file, &FileChange::Rename(name.clone()), cx),
            (Msg::AskNote, _) => cx.open(Dialog::ask("New note", "Whom or what it is about.", "", Msg::AddNote)),
            (Msg::AddNote(title), _) => {
                let folder = cx.session.folder().clone();
                if let Some(file) = cx.change("Start a note", |contents| files::add_note(contents, &folder, title)) {
                    open_file(&file, cx.contents().text(&file).len(), cx);
                }
            }
            (Msg::FollowLink, _) => follow_link(cx),
            (Msg::AskEncoding, _) => {
                let intro = "Of the files that are not UTF-8: windows-1252, macintosh, windows-1251, gb18030, shift_jis and so on.";
                cx.open(
                    Dialog::ask("Encoding", intro, guessed_encoding(cx).unwrap_or_default(), Msg::SetEncoding)
                        .replacing(),
                );
            }
            (Msg::SetEncoding(name), _) => set_encoding(name, cx),
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        match msg {
            Msg::FollowLink => is_on_a_link(cx),
            Msg::AskEncoding => guessed_encoding(cx).is_some(),
            _ => true,
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        if matches!(news, News::TextReplaced(_)) && cx.is_showing(Scope::Files) {
            self.list(&self.selected(cx).unwrap_or_default().1, cx);
        }
    }
}

/// “12 chapters in 30 files, 4 notes and 2 ignored files”.
fn summary(arrangement: &Arrangement, chapters: usize) -> String {
    let count = |role| arrangement.with_role(role).count();
    let story = count(Role::Chapter) + count(Role::Scene);
    let mut parts = vec![counted(chapters, "chapter")];
    if story != chapters {
        parts[0] += &format!(" in {}", counted(story, "file"));
    }
    for (role, noun) in [(Role::Matter, "page"), (Role::Note, "note"), (Role::Ignored, "ignored file")] {
        let of_what = if role == Role::Matter { " of matter" } else { "" };
        parts.extend((count(role) > 0).then(|| counted(count(role), noun) + of_what));
    }
    parts.join(", ")
}

/// It is no dialog, so whatever is typed meanwhile goes into the draft.
pub fn tell_of(arrangement: &Arrangement, cx: &mut Context) {
    let by = arrangement.index.as_ref().map_or(String::new(), |index| format!(", by {}", index.file));
    let (found, key) = (summary(arrangement, cx.editor.outline.chapters()), cx.key_for(Action::Files));
    cx.alert = Some(format!("Found {found}{by}. {key} shows each file, and changes its role or place"));
}

impl FileList {
    /// Its place in the list, and its name.
    fn selected(&self, cx: &Context) -> Option<(usize, String)> {
        let at = cx.selected()?;
        if cx.is_showing(Scope::Files) { Some((at, self.listed.get(at)?.name.clone())) } else { None }
    }

    fn list(&mut self, selected: &str, cx: &mut Context) {
        let arrangement = cx.contents().work().arrangement;
        let title = format!("Files · {}", summary(&arrangement, cx.editor.outline.chapters()));
        (self.listed, cx.alert) = (arrangement.files, None);
        let items = self.listed.iter().map(|file| Item::new(&file.name, file.role.key(), Msg::Open(file.name.clone())));
        let at = self.listed.iter().position(|file| file.name == selected).unwrap_or(0);
        cx.open(Dialog::menu(&title, items.collect(), at).within(Scope::Files).watched(Msg::Selected));
        self.explain(cx);
    }

    fn explain(&self, cx: &mut Context) {
        if let Some(dialog) = &mut cx.dialog
            && let Some(file) = dialog.selected().and_then(|at| self.listed.get(at))
        {
            dialog.intro = format!("{}: {}.", capitalise(file.role.key()), file.why);
        }
    }

    fn change(&self, name: &str, change: &FileChange, cx: &mut Context) {
        let mut after = cx.contents().clone();
        let what = match files::change_file(&mut after, cx.session.folder(), name, change) {
            Ok(what) => what,
            Err(error) => return cx.say_error(format!("{error}.")),
        };
        let is_new =
            |name: &&String| !cx.contents().texts.contains_key(*name) && name.contains('.') && !name.ends_with(".toml");
        let (renamed, was_at) = (after.texts.keys().find(is_new).cloned(), cx.editor.spot());
        if !cx.replace(&what, after) {
            return;
        }
        if was_at.file == name
            && let Some(file) = renamed.clone()
        {
            cx.go_to(&Spot { file, ..was_at });
        }
        cx.say_done(&what);
        let mut selected = renamed.unwrap_or(name.into());
        // A file that leaves the book goes far down the list, and the next is the one to look at.
        if matches!(change, FileChange::Role(role) if !role.is_in_book())
            && let Some(at) = self.listed.iter().position(|file| file.name == name)
            && let Some(next) = cx.contents().work().arrangement.files.get(at)
        {
            selected = next.name.clone();
        }
        cx.dialog = None;
        cx.send(Msg::ListAt(selected));
    }
}

fn open_file(name: &str, byte: usize, cx: &mut Context) {
    match cx.editor.outline.opening_where(|part| part.file == name) {
        Some(opening) => cx.jump(&if byte == 0 { opening } else { Spot { byte, ..opening } }),
        None => cx.say(format!("{name} is ignored. To open it, make it a note ({}).", cx.key_for(Action::Files))),
    }
}

fn is_on_a_link(cx: &Context) -> bool {
    let (text, cursor) = (cx.text(), cx.editor.draft.cursor);
    let start = text.floor_char_boundary(cursor.saturating_sub(LONGEST_LINK));
    let near = &text[start..text.floor_char_boundary(cursor + LONGEST_LINK)];
    near.contains('[') && links::find(near).iter().any(|it| (it.bytes.start..=it.bytes.end).contains(&(cursor - start)))
}

fn follow_link(cx: &mut Context) {
    match files::follow_link(cx.contents(), &cx.editor.draft.file, cx.editor.draft.cursor) {
        Some(Followed::To(file, byte)) => open_file(&file, byte, cx),
        Some(Followed::Missing(title)) => {
            let intro = format!("There is no note “{title}”.");
            let items = vec![Item::new("Start it", "", Msg::AddNote(title)), Item::new("Cancel", "", Command::Nothing)];
            cx.open(Dialog::menu("Follow the link", items, 0).introduced(&intro));
        }
        None => {}
    }
}

fn guessed_encoding(cx: &Context) -> Option<&'static str> {
    Some(cx.contents().texts.values().find(|text| text.encoding.is_guessed())?.encoding.charset.name())
}

fn set_encoding(name: &str, cx: &mut Context) {
    let set = |contents: &mut Contents| {
        let charset = charset_named(name).map_err(anyhow::Error::msg)?;
        contents.check_encoding(charset)?;
        Ok(contents.set_in_manifest("encoding", charset.name().into())?)
    };
    if cx.change("Name the encoding", set).is_some() {
        cx.apply(engine::Command::Reload(None));
    }
}
