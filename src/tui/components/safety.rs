//! What stands between the author and a lost word: a failed save, two versions of a file, a second window.

use std::path::PathBuf;

use crate::manuscript::{capitalise, counted, diff};
use crate::project::Conflict;
use crate::tui::actions::Action;
use crate::tui::command::{Command, Message, Next};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item, typed_path};
use crate::tui::difference;
use crate::tui::theme::Tone;
use crate::{engine, exchange};

#[derive(Default)]
pub struct Safety {
    conflicts: Vec<Conflict>,
}

pub enum Msg {
    Save {
        quits: bool,
    },
    /// The save has been tried.
    Saved {
        quits: bool,
    },
    CopyChapter,
    AskElsewhere,
    SaveElsewhere(String),
    SavedElsewhere(PathBuf),
    Reload,
    OfferTakeOver,
    TakeOver,
    Conflicts(Vec<Conflict>),
    ChooseVersion,
    /// `what` is for the history.
    Settle {
        conflict: Conflict,
        version: Version,
        what: String,
    },
}

impl Message for Msg {}

#[derive(Clone, Copy)]
pub enum Version {
    Merged,
    Mine,
    Other,
}

impl Component for Safety {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            &Msg::Save { quits } => cx.await_store(move |_| Ok(Msg::Saved { quits })),
            Msg::Saved { quits } => after_saving(*quits, cx),
            Msg::CopyChapter => cx.copy(cx.text()[cx.editor.draft.bounds.clone()].to_owned()),
            Msg::AskElsewhere => {
                let intro =
                    "A new folder, on a disk with room. The prose and the record go there; the history stays here.";
                cx.open(Dialog::ask("Save elsewhere", intro, "", Msg::SaveElsewhere));
            }
            Msg::SaveElsewhere(typed) => save_elsewhere(typed, cx),
            Msg::SavedElsewhere(path) => cx.send(Next::Open(path.clone())),
            Msg::Reload => _ = cx.apply(engine::Command::Reload(None)),
            Msg::OfferTakeOver => offer_take_over(cx),
            Msg::TakeOver => {
                cx.say("Waiting for the other window to save and close…");
                cx.apply(engine::Command::TakeOver);
            }
            Msg::Conflicts(conflicts) => self.conflicts = conflicts.clone(),
            Msg::ChooseVersion => self.choose_version(cx),
            Msg::Settle { conflict, version, what } => self.settle(conflict, *version, what, cx),
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        match msg {
            Msg::ChooseVersion => !self.conflicts.is_empty(),
            Msg::OfferTakeOver => cx.session.other_holder().is_some(),
            _ => true,
        }
    }
}

impl Safety {
    /// The warning that stays on screen for as long as it holds.
    pub fn warning(&self, cx: &Context) -> Option<(String, Tone)> {
        if let Some(alert) = &cx.alert {
            return Some((format!("{}. Esc dismisses this.", capitalise(alert)), Tone::Major));
        }
        if let Some(failure) = cx.session.save_failure() {
            let kept = failure
                .rescue
                .as_ref()
                .map_or("is only on this screen".into(), |it| format!("is kept in {}", it.display()));
            let (save, cause) = (cx.key_for(Action::Save), capitalise(&failure.cause));
            return Some((format!("Not saved. {save} offers another place. {cause}. Your text {kept}"), Tone::Alarm));
        }
        if cx.session.is_read_only() {
            let palette = cx.key_for(Action::TakeOver);
            return Some((
                format!("Read-only: another window has the story. {palette} offers to take it over."),
                Tone::Major,
            ));
        }
        let (Conflict { file, is_rescued, .. }, choose) = (self.conflicts.first()?, cx.key_for(Action::Conflicts));
        let text = if *is_rescued {
            format!("{file} has text that was never saved here. {choose} compares the two.")
        } else if cx.contents().texts.contains_key(file) {
            format!("{file} also changed on disk. Both versions are kept; {choose} compares them.")
        } else {
            format!("{file} is no longer in the story, but a version is kept. {choose} shows it.")
        };
        Some((text, Tone::Major))
    }

    fn choose_version(&self, cx: &mut Context) {
        let Some(conflict) = self.conflicts.first() else { return };
        let (mine, other) = (cx.contents().text(&conflict.file), if conflict.is_rescued { "unsaved" } else { "other" });
        let item = |label: &str, aside: &str, version| {
            let what = format!("{label}: {}", conflict.file);
            Item::new(label, aside, Msg::Settle { conflict: conflict.clone(), version, what })
        };
        let mut items = Vec::new();
        if let Some(base) = &conflict.base {
            let aside = match diff::merge(base, mine, &conflict.text).1 {
                0 => "no change clashes with another".into(),
                clashes => format!("{} marked [[yours || other]]", counted(clashes, "place")),
            };
            items.push(item("Merge both versions", &aside, Version::Merged));
        }
        let is_absent = !cx.contents().texts.contains_key(&conflict.file);
        items.extend([
            item(if is_absent { "Leave out this file" } else { "Keep this version" }, "", Version::Mine),
            item(&format!("Take the {other} version"), "", Version::Other),
            Item::new("Decide later", "", Command::Nothing),
        ]);
        let intro =
            format!("[-Only in this version-], {{+only in the {other}+}}. Neither is lost, whichever you choose.");
        let page = difference::of(&conflict.file, mine, &conflict.text);
        cx.open(Dialog::menu("Two versions", items, 0).introduced(&intro).showing(page));
    }

    fn settle(&mut self, conflict: &Conflict, version: Version, what: &str, cx: &mut Context) {
        let mut after = cx.contents().clone();
        let mine = after.text(&conflict.file);
        let text = match version {
            Version::Merged => diff::merge(conflict.base.as_deref().unwrap_or_default(), mine, &conflict.text).0,
            Version::Mine => mine.to_owned(),
            Version::Other => conflict.text.clone(),
        };
        if !text.is_empty() || after.texts.contains_key(&conflict.file) {
            after.set(&conflict.file, text);
        }
        if cx.replace(what, after) {
            cx.apply(engine::Command::Settle(conflict.clone()));
            self.conflicts.retain(|other| other.copy != conflict.copy);
            self.choose_version(cx);
        }
    }
}

fn take_over_item() -> Item {
    Item::new("Take over", "it saves its text, then closes", Msg::TakeOver)
}

fn offer_take_over(cx: &mut Context) {
    let Some(holder) = cx.session.other_holder() else { return };
    let intro = format!("This story is open in another window ({holder}). After a dropped link, that is your old one.");
    let items = vec![
        take_over_item(),
        Item::new("Open read-only", "and follow its changes", Command::Nothing),
        Item::new("Quit", "", Next::Quit),
    ];
    cx.open(Dialog::menu("Already open", items, 0).introduced(&intro));
}

/// Quitting needs no question once the text is safe somewhere.
fn after_saving(quits: bool, cx: &mut Context) {
    let Some(failure) = cx.session.save_failure().filter(|it| !quits || it.rescue.is_none()) else {
        if quits {
            cx.send(Next::Quit);
        }
        return;
    };
    let mut items = Vec::new();
    if failure.holder.is_some() {
        items.push(take_over_item());
    }
    items.extend([
        Item::new("Save the story in another folder, and go on there", "", Msg::AskElsewhere),
        Item::new("Try again", "", Msg::Save { quits }),
        Item::new("Copy this chapter to the terminal's clipboard", "", Msg::CopyChapter),
    ]);
    if quits {
        items.push(Item::new("Quit, and lose the unsaved text", "", Next::Quit));
    }
    let intro = format!("{}.", capitalise(&failure.cause));
    cx.open(Dialog::menu("Not saved", items, 0).introduced(&intro));
}

fn save_elsewhere(typed: &str, cx: &mut Context) {
    let Some(to) = typed_path(typed) else { return };
    let (contents, place) = (cx.contents().clone(), cx.place());
    cx.on_store(move |store| {
        let copy = exchange::save_copy(&contents, store.folder(), &to)?;
        copy.keep_place(&place);
        store.forget_unsaved();
        Ok(Msg::SavedElsewhere(copy.given))
    });
    cx.hold_keys_until_saved();
}
