//! The list of chapters, and reshaping the book from it or from the draft.

use super::App;
use crate::manuscript::counted;
use crate::revision::Reshape;
use crate::tui::actions::{Action, Pane, Scope};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::outline::Part;

impl Part {
    pub fn size(&self) -> String {
        self.words.map_or(if self.is_note { "note" } else { "not checked" }.into(), |words| counted(words, self.unit))
    }
}

impl App {
    pub(super) fn list_chapters(&mut self) {
        self.renew_outline();
        self.list_chapters_at(self.part);
    }

    /// Once the text has changed under the list, the next key must still meet the chapter that was selected.
    pub(super) fn relist_chapters(&mut self) {
        let selected = self.dialog.as_ref().and_then(Dialog::selected).unwrap_or(0);
        let Some(own) = self.listed_chapters.get(selected) else { return self.list_chapters() };
        let is_it = |(file, title): (&String, &String)| (file, title) == (&own.0, &own.1);
        let before = self.listed_chapters[..selected].iter().filter(|it| is_it((&it.0, &it.1))).count();
        let count = self.listed_chapters.iter().filter(|it| is_it((&it.0, &it.1))).count();
        let parts = self.outline.parts.iter().enumerate();
        let alike: Vec<usize> = parts.filter(|(_, it)| is_it((&it.file, &it.title))).map(|(at, _)| at).collect();
        if alike.len() == count {
            self.list_chapters_at(alike[before]);
        } else {
            let page = Dialog::page("Chapters", "The chapters have changed. Enter shows them as they are now.");
            self.open(Dialog { on_close: Choice::run(App::list_chapters), ..page });
        }
    }

    fn list_chapters_at(&mut self, selected: usize) {
        self.listed_chapters = self.outline.parts.iter().map(|it| (it.file.clone(), it.title.clone())).collect();
        let item = |(at, part): (usize, &Part)| {
            Item::run(&part.name, part.size(), move |app| {
                app.outline.opening(at).into_iter().for_each(|it| app.jump(it))
            })
        };
        let items = self.outline.parts.iter().enumerate().filter(|(_, part)| !part.is_note).map(item).collect();
        self.open(Dialog::menu("Chapters", items, selected).within(Scope::Chapters));
    }

    pub(super) fn act_on_chapter(&mut self, action: Action) {
        self.renew_outline();
        let listed = self.dialog.as_ref().and_then(Dialog::selected);
        let Some(part) = self.outline.parts.get(listed.unwrap_or(self.part)) else { return };
        let Some(chapter) = part.chapter else { return self.say("That is not a chapter. Choose one first.") };
        let files: Vec<&Part> = self.outline.parts.iter().filter(|it| it.chapter == part.chapter).collect();
        if action == Action::DeleteChapter && listed.is_some() && files[0].file != part.file {
            let (what, how) = (format!("Delete {}", part.name), Reshape::DeleteScene(part.file.clone()));
            return self.reshape(&what, chapter, &how, true);
        }
        let name = match files[0].name.strip_suffix(", scene 1").filter(|_| files.len() > 1) {
            Some(whole) => format!("{whole}, with its {}", counted(files.len(), "scene")),
            None => part.name.clone(),
        };
        let (title, revision) = (part.title.clone(), self.revision);
        let reshape = move |app: &mut App, what: &str, how: Reshape| {
            if app.revision == revision {
                app.reshape(&what.replace('…', &name), chapter, &how, listed.is_some())
            } else {
                app.say("The story changed meanwhile, so nothing was done. Try again.")
            }
        };
        let (file, at) = (self.draft.file.clone(), self.draft.cursor);
        let mut dialog = match action {
            Action::AddChapter => {
                Dialog::ask("New chapter", "Its title, which may be left blank.", "", move |app, title| {
                    reshape(app, "Add a chapter after …", Reshape::Add(title.into()))
                })
            }
            Action::RenameChapter => Dialog::ask("Rename", "The chapter's title.", &title, move |app, title| {
                reshape(app, "Rename …", Reshape::Rename(title.into()))
            })
            .replacing(),
            Action::SplitChapter => {
                let intro = "A title for the new chapter that starts at the cursor. It may be left blank.";
                Dialog::ask("Split", intro, "", move |app, title| {
                    reshape(app, "Split …", Reshape::Split { file: file.clone(), at, title: title.into() })
                })
            }
            Action::MoveChapterTo => {
                let item = |part: &Part| {
                    let (to, reshape) = (part.chapter?, reshape.clone());
                    Some(Item::run(&part.name, part.size(), move |app| reshape(app, "Move …", Reshape::Move(to))))
                };
                Dialog::pick(
                    "Move it to the place of",
                    self.outline
                        .parts
                        .chunk_by(|a, b| a.chapter == b.chapter)
                        .filter_map(|own| item(&own[0]))
                        .collect(),
                    chapter,
                )
            }
            Action::MoveChapterUp => return reshape(self, "Move … earlier", Reshape::Move(chapter.wrapping_sub(1))),
            Action::MoveChapterDown => return reshape(self, "Move … later", Reshape::Move(chapter + 1)),
            Action::MergeChapter => return reshape(self, "Merge … with the next", Reshape::MergeWithNext),
            _ => return reshape(self, "Delete …", Reshape::Delete),
        };
        dialog.on_close = listed.map_or(Choice::Nothing, |_| Choice::run(App::list_chapters));
        self.open(dialog);
    }

    fn reshape(&mut self, what: &str, chapter: usize, how: &Reshape, from_list: bool) {
        let (folder, list) = (self.folder.clone(), self.dialog.take());
        let Some(shown) = self.change(what, |contents| crate::revision::reshape(contents, &folder, chapter, how))
        else {
            self.dialog = list;
            return;
        };
        // Text that has moved takes its underlines along only once it has been read again.
        self.outline.marks.clear();
        let part = self.outline.parts.iter().position(|part| part.chapter == Some(shown)).unwrap_or(0);
        if part != self.part || !matches!(how, Reshape::Rename(_) | Reshape::MergeWithNext) {
            self.outline.opening(part).into_iter().for_each(|spot| self.go_to(spot));
        }
        (self.focus, self.dialog) = (Pane::Draft, None);
        self.say(format!("{what}: done. {} takes it back.", self.key_for(Action::Undo)));
        if from_list && !matches!(how, Reshape::Add(_)) {
            self.list_chapters();
        }
    }
}
