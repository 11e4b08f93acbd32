//! Choosing what to export, and where.

use std::path::PathBuf;

use super::reader_pass;
use crate::exchange::export::{Export, Exported, Form};
use crate::manuscript::capitalise;
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item, typed_path};
use crate::tui::tasks::task::Task;

/// Each with its label, and what its file's name ends with.
const FORMS: [(Form, &str, &str); 8] = [
    (Form::Docx, "Word, in standard manuscript format", ""),
    (Form::Epub, "EPUB", ""),
    (Form::Markdown, "Markdown", ""),
    (Form::Text, "Plain text", ""),
    (Form::Comments, "Word, with the findings as comments", "-findings"),
    (Form::StyleSheet, "The bible as a style sheet (.html, .md or .json)", "-style-sheet"),
    (Form::WorldInfo, "The journal as World Info", "-world-info"),
    (Form::Report, "The charts and the findings as a web page", "-report"),
];

#[derive(Default)]
pub struct ExportForm;

pub enum Msg {
    AskForm,
    AskWhere(Form, &'static str),
    /// `author` is set if it is new.
    Named {
        form: Form,
        to: PathBuf,
        author: Option<String>,
    },
    Run(Export),
    Exported(Export, Exported),
}

impl Message for Msg {}

impl Component for ExportForm {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::AskForm => {
                let items = FORMS.map(|(form, label, suffix)| Item::new(label, "", Msg::AskWhere(form, suffix)));
                cx.open(Dialog::menu("Export", items.into(), 0).numbered());
            }
            Msg::AskWhere(form, suffix) => ask_where(*form, suffix, cx),
            Msg::Named { form, to, author } => {
                if let Some(author) = author {
                    cx.change("Name the author", |contents| Ok(contents.set_in_manifest("author", author.into())?));
                }
                let order = Export { to: to.clone(), form: Some(*form), author: author.clone(), ..Export::default() };
                if !cx.focus.is_played || !form.is_prose() {
                    return cx.send(Msg::Run(order));
                }
                let items = vec![
                    Item::new("With your moves", "", Msg::Run(order.clone())),
                    Item::new("Without them", "", Msg::Run(Export { omits_moves: true, ..order })),
                ];
                cx.open(Dialog::menu("Export", items, 0).numbered());
            }
            Msg::Run(order) => cx.await_task("Exporting", Task::Export(order.clone())),
            Msg::Exported(order, exported) => take_export(order.clone(), exported, cx),
        }
    }
}

/// A title page needs a name, which is asked for here and kept.
fn ask_where(form: Form, suffix: &str, cx: &mut Context) {
    let words = cx.title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).take(6);
    let name = format!("{}{suffix}.{}", words.collect::<Vec<_>>().join("-").to_lowercase(), form.extension());
    let (known, mut fields) = (cx.contents().work().byline.author.unwrap_or_default(), vec![("File", name)]);
    if matches!(form, Form::Docx | Form::Epub) {
        fields.push(("Author", known.clone()));
    }
    cx.open(Dialog::form("Export", "A file that exists is not overwritten unasked.", &fields, move |answers| {
        let author = answers.get(1).cloned().filter(|it| !it.is_empty() && *it != known);
        typed_path(&answers[0]).map_or(Command::Nothing, |to| Msg::Named { form, to, author }.into())
    }));
}

fn take_export(order: Export, exported: &Exported, cx: &mut Context) {
    let (intro, first, second) = match exported {
        Exported::Done(said) => return cx.say(said),
        Exported::Refused(why) => (
            capitalise(why),
            Item::new("Go to the reader's pass", "", reader_pass::Msg::List),
            Item::new("Export it as a draft, skipping the gate", "", Msg::Run(Export { is_draft: true, ..order })),
        ),
        Exported::Exists => (
            format!("{} already exists.", order.to.display()),
            Item::new("Choose another name", "", Msg::AskForm),
            Item::new("Overwrite it", "", Msg::Run(Export { overwrites: true, ..order })),
        ),
    };
    cx.open(Dialog::menu("Not exported", vec![first, second], 0).introduced(&intro));
}
