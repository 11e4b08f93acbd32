//! Showing what an import would do, and letting the author adjust it first.

use std::path::PathBuf;
use std::sync::Arc;

use super::model_reading;
use crate::engine;
use crate::exchange::import::{Import, Imported, Role, is_a_copy};
use crate::manuscript::counted;
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message, Next};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item, typed_path};
use crate::tui::difference;

#[derive(Default)]
pub struct ImportForm;

/// An import that has been tried without writing anything.
pub struct Preview {
    import: Import,
    into: PathBuf,
    outcome: Imported,
    /// The row that was last adjusted, from 1.
    row: usize,
}

pub enum Msg {
    Ask,
    Named(String),
    Preview {
        import: Import,
        into: PathBuf,
        row: usize,
    },
    Show(Arc<Preview>),
    /// These two have a row of the split, from 1.
    AdjustRow(Arc<Preview>, usize),
    ChooseSplit(Arc<Preview>, usize),
    GoAhead(Arc<Preview>),
    Imported(Vec<String>),
    Tell {
        said: Vec<String>,
        can_undo: bool,
    },
}

impl Message for Msg {}

impl Component for ImportForm {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Ask => {
                let intro = if cx.session.folder().is_loose() {
                    "Your editor's revised copy, to merge it. Or a name for a new project folder, into which this \
                     manuscript is copied with a file for each chapter."
                } else {
                    "The file or folder: a manuscript or a revised copy of this one, lore, a character card or a chat."
                };
                cx.open(Dialog::ask("Import", intro, "", Msg::Named));
            }
            Msg::Named(typed) => {
                let (Some(path), own) = (typed_path(typed), cx.session.folder()) else { return };
                let is_new_project = own.is_loose() && !is_a_copy(&path);
                let (source, into) = if is_new_project { (own.given.clone(), path) } else { (path, own.given.clone()) };
                cx.send(Msg::Preview { import: Import::of(source), into, row: 0 });
            }
            // The preview is of the files on disk, so it waits until they have all that was typed.
            Msg::Preview { import, into, row } => {
                let (import, into, row) = (import.clone(), into.clone(), *row);
                cx.await_store(move |store| {
                    store.require_saved()?;
                    let outcome = import.preview(&into)?;
                    Ok(Msg::Show(Arc::new(Preview { import, into, outcome, row })))
                });
            }
            // Lore has nothing to adjust, and one key takes it back.
            Msg::Show(preview) if preview.outcome.rows.is_empty() => go_ahead(preview, cx),
            Msg::Show(preview) => cx.open(preview_menu(preview)),
            Msg::AdjustRow(preview, row) => cx.open(row_menu(preview, *row).closing_with(Msg::Show(preview.clone()))),
            Msg::ChooseSplit(preview, row) => {
                cx.open(split_menu(preview, *row).closing_with(Msg::Show(preview.clone())))
            }
            Msg::GoAhead(preview) => go_ahead(preview, cx),
            Msg::Imported(said) => {
                cx.send(Msg::Tell { said: said.clone(), can_undo: true });
                cx.send(model_reading::Msg::Imported);
            }
            Msg::Tell { said, can_undo } => {
                let mut text = said.join(" ");
                if *can_undo {
                    text += &format!(" {} takes it back.", cx.key_for(Action::Undo));
                }
                // More than one sentence would not fit the status line.
                if said.len() > 1 { cx.alert = Some(text.trim_end_matches('.').into()) } else { cx.say(text) }
            }
        }
    }
}

fn go_ahead(Preview { import, into, .. }: &Preview, cx: &mut Context) {
    let import = import.clone();
    if *into != cx.session.folder().given {
        return cx.send(Next::Import(import, into.clone()));
    }
    cx.apply(engine::Command::AwaitChange(Box::new(move |store| {
        let said = import.with(&store.folder().clone(), store.writer()?)?.describe(true);
        Ok(Some(Box::new(Msg::Imported(said))))
    })));
}

impl Preview {
    /// Tries it again with a change, and then selects a row.
    fn adjusted(&self, row: usize, adjust: impl FnOnce(&mut Import)) -> Msg {
        let mut import = self.import.clone();
        adjust(&mut import);
        Msg::Preview { import, into: self.into.clone(), row }
    }
}

fn preview_menu(preview: &Arc<Preview>) -> Dialog {
    let intro = preview.outcome.describe(false).join(" ");
    if let Some(revised) = &preview.outcome.revised {
        let items = vec![
            Item::new("Merge these changes", "", Msg::GoAhead(preview.clone())),
            Item::new(
                "It is another book: add its chapters after these",
                "",
                preview.adjusted(0, |it| it.appends = true),
            ),
            Item::new("Cancel", "", Command::Nothing),
        ];
        let page = revised.iter().flat_map(|[file, old, new]| difference::of(file, old, new)).collect();
        return Dialog::menu("A revised copy", items, 0).introduced(&intro).showing(page);
    }
    let mut items = vec![Item::new("Import it, split like this", "", Msg::GoAhead(preview.clone()))];
    for (row, number) in preview.outcome.rows.iter().zip(1..) {
        let opening = if row.opening.is_empty() { String::new() } else { format!(" · {}…", row.opening) };
        let size = counted(row.words, "word");
        let aside = if row.role == Role::Chapter { size } else { format!("{}, {size}", row.role.key()) };
        items.push(Item::new(format!("{}{opening}", row.name), aside, Msg::AdjustRow(preview.clone(), number)));
    }
    Dialog::menu("The chapter split", items, preview.row).introduced(&format!("{intro} Enter on a row adjusts it."))
}

fn row_menu(preview: &Arc<Preview>, number: usize) -> Dialog {
    let (row, mut items) = (&preview.outcome.rows[number - 1], Vec::new());
    let roles = [
        (Role::Joined, "Join it to the one before"),
        (Role::Chapter, "Make it a chapter"),
        (Role::Matter, "Keep it outside the chapters"),
    ];
    for (role, label) in roles {
        if role != row.role && (role != Role::Joined || number > 1) {
            items.push(Item::new(label, "", preview.adjusted(number, |it| it.adjustments.set(number, role))));
        }
    }
    items.push(Item::new("Split it at a paragraph", "", Msg::ChooseSplit(preview.clone(), number)));
    Dialog::menu(&row.name, items, 0).numbered()
}

fn split_menu(preview: &Preview, number: usize) -> Dialog {
    let mut items = Vec::new();
    for (_, words) in preview.outcome.rows[number - 1].paragraphs() {
        let label = words[..words.floor_char_boundary(160)].to_owned();
        items.push(Item::new(label, "", preview.adjusted(number + 1, |it| it.adjustments.split(number, words))));
    }
    Dialog::pick("The new chapter starts at", items, 0)
}
