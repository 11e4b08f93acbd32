//! Examining a story and the models' set-up, and repairing what can be repaired without losing anything.

use serde::Serialize;

use crate::engine::Analysis;
use crate::manuscript::counted;
use crate::models::Models;
use crate::project::{Contents, Error, Folder, ModelSettings, ROLES, Writer};
use crate::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Fine,
    Repaired,
    /// It needs the user.
    Fault,
}

#[derive(Clone, Debug, Serialize)]
pub struct Remark {
    pub part: &'static str,
    pub health: Health,
    pub text: String,
}

impl Health {
    pub fn of(self, part: &'static str, text: impl ToString) -> Remark {
        Remark { part, health: self, text: text.to_string() }
    }

    pub fn key(self) -> &'static str {
        ["fine", "repaired", "fault"][self as usize]
    }
}

/// Each fault of a part or, if it has none, that it is fine.
pub fn unless_errors(part: &'static str, errors: Vec<String>, fine: impl ToString) -> Vec<Remark> {
    let is_fine = errors.is_empty().then(|| Health::Fine.of(part, fine));
    errors.into_iter().map(|it| Health::Fault.of(part, it)).chain(is_fine).collect()
}

fn history(folder: &Folder, writer: &mut Writer) -> Vec<Remark> {
    let mut remarks = vec![match writer.verify() {
        Ok(count) => Health::Fine.of("history", format!("{}, and each can be restored", counted(count, "change"))),
        Err(error @ Error::Store(_)) => Health::Fault.of(
            "history",
            format!("older changes cannot be restored, though the text is whole. To start afresh, delete .throughline/store ({error})"),
        ),
        Err(error) => Health::Fault.of("history", error),
    }];
    remarks.splice(0..0, writer.notices.drain(..).map(|it| Health::Repaired.of("history", it)));
    remarks.extend(match folder.gather_abandoned_drafts() {
        Ok(place) => {
            place.map(|it| Health::Repaired.of("files", format!("moved half-written files to {}", it.display())))
        }
        Err(error) => Some(Health::Fault.of("files", error)),
    });
    remarks
}

fn text_and_record(folder: &Folder, contents: &Contents) -> Vec<Remark> {
    let analysis = Analysis::of(contents, &mut Reader::default());
    let size = [counted(analysis.book.chapters.len(), "chapter"), counted(analysis.book.words(), "word")].join(", ");
    let waiting = folder.conflicts(contents).into_iter().map(|it| {
        format!("{} has a second version in {}. F12 in the workstation compares them", it.file, it.copy.display())
    });
    let errors = waiting.chain(folder.try_writing().err().map(|it| it.to_string())).collect();
    [unless_errors("files", errors, size), unless_errors("record", analysis.problems(), "read whole")].concat()
}

/// `writer` is the caller's, if it has the story open.
pub fn story(folder: &Folder, writer: Option<&mut Writer>) -> Vec<Remark> {
    let contents = match folder.read() {
        Ok(contents) => contents,
        Err(error) => return vec![Health::Fault.of("files", error)],
    };
    let was_cut_short = folder.has_unfinished_change();
    let of_history = match writer {
        Some(writer) => history(folder, writer),
        None if !folder.has_store() => vec![Health::Fine.of("history", "none yet. It starts with the first change")],
        None => match Writer::open(folder, &contents) {
            Ok(mut writer) => history(folder, &mut writer),
            Err(Error::Held(holder)) => {
                vec![Health::Fine.of("history", format!("not examined, since it is open in {holder}"))]
            }
            Err(error) => vec![Health::Fault.of("history", error)],
        },
    };
    let finished = (was_cut_short && !folder.has_unfinished_change())
        .then(|| Health::Repaired.of("files", "finished a change that had been cut short"));
    finished.into_iter().chain(text_and_record(folder, &contents)).chain(of_history).collect()
}

/// Contacts nothing. `named` is the profile that the story asks for.
pub fn models(settings: &ModelSettings, named: Option<String>) -> Vec<Remark> {
    if !settings.is_set_up() {
        return vec![Health::Fine.of("models", "none is set up, so nothing leaves this machine")];
    }
    let (models, mut errors, mut sound) = (Models::new(settings.clone(), named), Vec::new(), Vec::new());
    for role in ROLES {
        // A key's command may ask for a password, so it is not run.
        let profile = models.profile(role).and_then(|it| it.key_env.as_ref().map(|_| it.key()).transpose().map(|_| it));
        let (list, text) = match profile {
            Ok(it) => (&mut sound, format!("{} at {}", it.model, it.host())),
            Err(failure) => (&mut errors, failure.message),
        };
        if !list.contains(&text) {
            list.push(text);
        }
    }
    unless_errors(
        "models",
        errors,
        format!("{}. Nothing was sent; `throughline models --test` tries it", sound.join(", ")),
    )
}
