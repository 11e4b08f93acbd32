//! The list of the story's files with their roles, and going from one file to another by a link.

use super::App;
use crate::manuscript::files::{Arrangement, Placed, Role, stem};
use crate::manuscript::{capitalise, charset_named, counted, links};
use crate::revision::files::{self, FileChange, Followed};
use crate::tui::actions::{Action, Scope};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::jobs::Awaited;
use crate::tui::outline::Spot;

/// In bytes, on each side of the cursor.
const LONGEST_LINK: usize = 300;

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

impl App {
    /// It is no dialog, so whatever is typed meanwhile goes into the draft.
    pub(super) fn tell_of_the_files(&mut self, arrangement: &Arrangement) {
        let by = arrangement.index.as_ref().map_or(String::new(), |index| format!(", by {}", index.file));
        let (found, key) = (summary(arrangement, self.outline.chapters()), self.key_for(Action::Files));
        self.alert = Some(format!("Found {found}{by}. {key} shows each file, and changes its role or place"));
    }

    pub(super) fn selected_file(&self) -> Option<String> {
        let at = self.dialog.as_ref().filter(|it| it.scope == Some(Scope::Files))?.selected()?;
        Some(self.listed_files.get(at)?.name.clone())
    }

    pub(super) fn list_files(&mut self, selected: &str) {
        let arrangement = self.contents.work().arrangement;
        let item = |file: &Placed| {
            let name = file.name.clone();
            Item::run(&file.name, file.role.key(), move |app| app.open_file(&name, 0))
        };
        let at = arrangement.files.iter().position(|file| file.name == selected).unwrap_or(0);
        let title = format!("Files · {}", summary(&arrangement, self.outline.chapters()));
        let dialog = Dialog::menu(&title, arrangement.files.iter().map(item).collect(), at);
        (self.listed_files, self.alert) = (arrangement.files, None);
        self.open(dialog.within(Scope::Files).watched(App::explain_file));
        self.explain_file();
    }

    fn explain_file(&mut self) {
        if let Some(dialog) = &mut self.dialog
            && let Some(file) = dialog.selected().and_then(|at| self.listed_files.get(at))
        {
            dialog.intro = format!("{}: {}.", capitalise(file.role.key()), file.why);
        }
    }

    fn open_file(&mut self, name: &str, byte: usize) {
        match self.outline.parts.iter().position(|part| part.file == name).and_then(|at| self.outline.opening(at)) {
            Some(opening) => self.jump(if byte == 0 { opening } else { Spot { byte, ..opening } }),
            None => {
                self.say(format!("{name} is ignored. To open it, make it a note ({}).", self.key_for(Action::Files)))
            }
        }
    }

    pub(super) fn act_on_file(&mut self, action: Action) {
        if action == Action::NewNote {
            return self.open(Dialog::ask("New note", "Whom or what it is about.", "", App::add_note_file));
        }
        let Some(name) = self.selected_file() else { return };
        let place = self.listed_files.iter().position(|file| file.name == name).unwrap_or(0);
        let change = match action {
            Action::AsChapter => FileChange::Role(Role::Chapter),
            Action::AsScene => FileChange::Role(Role::Scene),
            Action::AsMatter => FileChange::Role(Role::Matter),
            Action::AsNote => FileChange::Role(Role::Note),
            Action::AsIgnored => FileChange::Role(Role::Ignored),
            Action::MoveFileUp => FileChange::Move(place.wrapping_sub(1)),
            Action::MoveFileDown => FileChange::Move(place + 1),
            _ => {
                let (own, back) = (name.clone(), name.clone());
                let rename = move |app: &mut App, new: &str| app.change_file(&own, &FileChange::Rename(new.into()));
                let dialog = Dialog::ask("Rename", "Its new name. Links to it are fixed.", stem(&name), rename);
                return self
                    .open(Dialog { on_close: Choice::run(move |app| app.list_files(&back)), ..dialog.replacing() });
            }
        };
        self.change_file(&name, &change);
    }

    fn change_file(&mut self, name: &str, change: &FileChange) {
        let (mut after, place) = (self.contents.clone(), self.listed_files.iter().position(|file| file.name == name));
        let what = match files::change_file(&mut after, &self.folder, name, change) {
            Ok(what) => what,
            Err(error) => return self.say(capitalise(&format!("{error}."))),
        };
        let renamed = after
            .texts
            .keys()
            .find(|name| !self.contents.texts.contains_key(*name) && name.contains(".") && !name.ends_with(".toml"))
            .cloned();
        let (was_shown, byte) = (self.draft.file == name, self.draft.cursor);
        if self.change(&what, |contents| Ok(std::mem::replace(contents, after))).is_none() {
            return;
        }
        if let Some(file) = renamed.clone().filter(|_| was_shown) {
            self.go_to(Spot { file, byte });
        }
        self.say(format!("{what}: done. {} takes it back.", self.key_for(Action::Undo)));
        // A file that leaves the book goes far down the list, and the next is the one to look at.
        let has_left = matches!(change, FileChange::Role(role) if !role.is_in_book());
        let next = place.and_then(|at| self.listed_files.get(at)).map(|file| file.name.clone()).filter(|_| has_left);
        self.list_files(&next.or(renamed).unwrap_or(name.into()));
    }

    fn add_note_file(&mut self, title: &str) {
        let folder = self.folder.clone();
        if let Some(name) = self.change("Start a note", |contents| files::add_note(contents, &folder, title)) {
            self.open_file(&name, self.contents.text(&name).len());
        }
    }

    pub(super) fn is_on_a_link(&self) -> bool {
        let (text, cursor) = (self.text(), self.draft.cursor);
        let start = text.floor_char_boundary(cursor.saturating_sub(LONGEST_LINK));
        let near = &text[start..text.floor_char_boundary(cursor + LONGEST_LINK)];
        near.contains('[')
            && links::find(near).iter().any(|it| (it.bytes.start..=it.bytes.end).contains(&(cursor - start)))
    }

    pub(super) fn follow_link(&mut self) {
        match files::follow_link(&self.contents, &self.draft.file, self.draft.cursor) {
            Some(Followed::To(file, byte)) => self.open_file(&file, byte),
            Some(Followed::Missing(title)) => {
                let intro = format!("There is no note “{title}”.");
                let start = Item::run("Start it", "", move |app| app.add_note_file(&title));
                let items = vec![start, Item::new("Cancel", "", Choice::Nothing)];
                self.open(Dialog::menu("Follow the link", items, 0).introduced(&intro));
            }
            None => {}
        }
    }

    /// Where a note has what the selected finding goes against.
    pub(super) fn note_cited(&self) -> Option<Spot> {
        let place = self.finding()?.1.cited.as_ref().filter(|cited| cited.is_note)?.location.as_ref()?;
        let byte = self.contents.text(&place.file).char_indices().nth(place.start).map_or(0, |(at, _)| at);
        Some(Spot { file: place.file.clone(), byte })
    }

    pub(super) fn ask_encoding(&mut self) {
        let guessed = self.contents.texts.values().find(|text| text.encoding.is_guessed());
        let now = guessed.map_or("", |text| text.encoding.charset.name());
        let intro =
            "Of the files that are not UTF-8: windows-1252, macintosh, windows-1251, gb18030, shift_jis and so on.";
        let dialog = Dialog::ask("Encoding", intro, now, |app, name| {
            let set = |contents: &mut crate::project::Contents| {
                let charset = charset_named(name).map_err(anyhow::Error::msg)?;
                contents.check_encoding(charset)?;
                Ok(contents.set_in_manifest("encoding", charset.name().into())?)
            };
            if app.change("Name the encoding", set).is_some() {
                app.wait_for(Awaited::Reload(None));
            }
        });
        self.open(dialog.replacing());
    }
}
