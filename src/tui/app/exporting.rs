//! Choosing what to export, and where.

use super::App;
use crate::exchange::export::{Export, Exported, Form};
use crate::manuscript::capitalise;
use crate::tui::dialog::{Choice, Dialog, Item, typed_path};
use crate::tui::jobs::Task;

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

fn again(label: &str, order: Export) -> Item {
    Item::run(label, "", move |app| app.await_task("Exporting", Task::Export(order.clone())))
}

impl App {
    pub(super) fn ask_export(&mut self) {
        let item = |(form, label, suffix): (Form, &'static str, &'static str)| {
            Item::run(label, "", move |app| app.ask_where(form, suffix))
        };
        self.open(Dialog::menu("Export", FORMS.map(item).into(), 0).numbered());
    }

    /// A title page needs a name, which is asked for here and kept.
    fn ask_where(&mut self, form: Form, suffix: &str) {
        let words = self.title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty()).take(6);
        let name = format!("{}{suffix}.{}", words.collect::<Vec<_>>().join("-").to_lowercase(), form.extension());
        let (known, is_signed) =
            (self.contents.work().byline.author.unwrap_or_default(), matches!(form, Form::Docx | Form::Epub));
        let fields: Vec<_> =
            std::iter::once(("File", name)).chain(is_signed.then(|| ("Author", known.clone()))).collect();
        self.open(Dialog::form("Export", "A file that exists is not overwritten unasked.", &fields, move |answers| {
            let (to, author) =
                (typed_path(&answers[0]), answers.get(1).cloned().filter(|it| !it.is_empty() && *it != known));
            Choice::run(move |app| {
                let Some(to) = to.clone() else { return };
                author.iter().for_each(|it| {
                    _ = app.change("Name the author", |contents| Ok(contents.set_in_manifest("author", it.into())?))
                });
                let order = Export { to, form: Some(form), author: author.clone(), ..Export::default() };
                if app.play.is_none() || !form.is_prose() {
                    return app.await_task("Exporting", Task::Export(order));
                }
                let items = vec![
                    again("With your moves", order.clone()),
                    again("Without them", Export { omits_moves: true, ..order }),
                ];
                app.open(Dialog::menu("Export", items, 0).numbered())
            })
        }));
    }

    pub(super) fn take_export(&mut self, order: Export, exported: Exported) {
        let (intro, items) = match exported {
            Exported::Done(said) => return self.say(said),
            Exported::Refused(why) => {
                let as_draft = again("Export it as a draft, skipping the gate", Export { is_draft: true, ..order });
                (capitalise(&why), vec![Item::run("Go to the reader's pass", "", App::list_receptions), as_draft])
            }
            Exported::Exists => {
                let (intro, anew) = (
                    format!("{} already exists.", order.to.display()),
                    Item::run("Choose another name", "", App::ask_export),
                );
                (intro, vec![anew, again("Overwrite it", Export { overwrites: true, ..order })])
            }
        };
        self.open(Dialog::menu("Not exported", items, 0).introduced(&intro));
    }
}
