//! Showing what an import would do, and letting the author adjust it first.

use std::path::PathBuf;
use std::rc::Rc;

use super::App;
use crate::exchange::import::{Import, Imported, Role};
use crate::manuscript::counted;
use crate::tui::actions::Action;
use crate::tui::dialog::{Choice, Dialog, Item, typed_path};
use crate::tui::jobs::Awaited;
use crate::tui::{Next, difference};

/// An import that has been tried without writing anything.
pub struct Preview {
    pub import: Import,
    pub into: PathBuf,
    pub outcome: Imported,
    /// The row that was last adjusted, from 1.
    pub row: usize,
}

impl App {
    pub(super) fn ask_import(&mut self) {
        let intro = if self.folder.is_loose() {
            "Your editor's revised copy, to merge it. Or a name for a new project folder, into which this manuscript is \
             copied with a file for each chapter."
        } else {
            "The file or folder: a manuscript or a revised copy of this one, lore, a character card or a chat."
        };
        self.open(Dialog::ask("Import", intro, "", |app, answer| {
            match (typed_path(answer), app.folder.given.clone()) {
                (Some(into), source) if app.folder.is_loose() && !crate::exchange::import::is_a_copy(&into) => {
                    app.preview_import(Import::of(source), into, 0)
                }
                (Some(source), into) => app.preview_import(Import::of(source), into, 0),
                (None, _) => {}
            }
        }));
    }

    /// The preview is of the files on disk, so it waits until they have all that was typed.
    pub fn preview_import(&mut self, import: Import, into: PathBuf, row: usize) {
        self.wait_for(Awaited::Preview(Box::new(Preview { import, into, row, outcome: Imported::default() })));
    }

    fn go_ahead(&mut self, preview: &Preview) {
        if preview.into != self.folder.given {
            self.leaving = Some(Next::Import(preview.import.clone(), preview.into.clone()))
        } else {
            self.wait_for(Awaited::Import(preview.import.clone()))
        }
    }

    pub(super) fn show_preview(&mut self, preview: Rc<Preview>) {
        let Preview { outcome, import, .. } = &*preview;
        // Lore has nothing to adjust, and one key takes it back.
        if outcome.rows.is_empty() {
            return self.go_ahead(&preview);
        }
        let go = |label: &str| {
            let preview = preview.clone();
            Item::run(label, "", move |app| app.go_ahead(&preview))
        };
        let intro = outcome.describe(false).join(" ");
        if let Some(revised) = &outcome.revised {
            let (import, into) = (Import { appends: true, ..import.clone() }, preview.into.clone());
            let append = Item::run("It is another book: add its chapters after these", "", move |app| {
                app.preview_import(import.clone(), into.clone(), 0)
            });
            let page = revised.iter().flat_map(|[file, old, new]| difference::of(file, old, new)).collect();
            let items = vec![go("Merge these changes"), append, Item::new("Cancel", "", Choice::Nothing)];
            return self.open(Dialog::menu("A revised copy", items, 0).introduced(&intro).showing(page));
        }
        let rows = outcome.rows.iter().zip(1..).map(|(row, number)| {
            let (size, opening) = (
                counted(row.words, "word"),
                if row.opening.is_empty() { String::new() } else { format!(" · {}…", row.opening) },
            );
            let aside = if row.role == Role::Chapter { size } else { format!("{}, {size}", row.role.key()) };
            let preview = preview.clone();
            Item::run(format!("{}{opening}", row.name), aside, move |app| app.adjust_row(preview.clone(), number))
        });
        let (items, intro) = (
            std::iter::once(go("Import it, split like this")).chain(rows).collect(),
            format!("{intro} Enter on a row adjusts it."),
        );
        self.open(Dialog::menu("The chapter split", items, preview.row).introduced(&intro));
    }

    fn adjust_row(&mut self, preview: Rc<Preview>, number: usize) {
        let (row, own) = (&preview.outcome.rows[number - 1], preview.clone());
        let role = |(role, label): (Role, &str)| {
            let (mut import, into) = (preview.import.clone(), preview.into.clone());
            import.adjustments.set(number, role);
            Item::run(label, "", move |app| app.preview_import(import.clone(), into.clone(), number))
        };
        let roles = [
            (Role::Joined, "Join it to the one before"),
            (Role::Chapter, "Make it a chapter"),
            (Role::Matter, "Keep it outside the chapters"),
        ];
        let offered = roles.into_iter().filter(|it| it.0 != row.role && (it.0 != Role::Joined || number > 1));
        let split = Item::run("Split it at a paragraph", "", move |app| app.choose_split(&own, number));
        let dialog = Dialog::menu(&row.name, offered.map(role).chain([split]).collect(), 0).numbered();
        self.open(Dialog { on_close: Choice::run(move |app| app.show_preview(preview.clone())), ..dialog });
    }

    fn choose_split(&mut self, preview: &Rc<Preview>, number: usize) {
        let item = |(_, words): (usize, String)| {
            let (preview, label) = (preview.clone(), words[..words.floor_char_boundary(160)].to_owned());
            Item::run(label, "", move |app| {
                let mut import = preview.import.clone();
                import.adjustments.split(number, words.clone());
                app.preview_import(import, preview.into.clone(), number + 1)
            })
        };
        let (items, preview) =
            (preview.outcome.rows[number - 1].paragraphs().into_iter().map(item).collect(), preview.clone());
        let dialog = Dialog::pick("The new chapter starts at", items, 0);
        self.open(Dialog { on_close: Choice::run(move |app| app.show_preview(preview.clone())), ..dialog });
    }

    /// A report of more than one sentence would not fit the status line.
    pub fn tell_of_import(&mut self, said: &[String], can_undo: bool) {
        let undo = can_undo.then(|| format!("{} takes it back.", self.key_for(Action::Undo)));
        let text = said.iter().cloned().chain(undo).collect::<Vec<_>>().join(" ");
        if said.len() > 1 { self.alert = Some(text.trim_end_matches('.').into()) } else { self.say(text) }
    }
}
