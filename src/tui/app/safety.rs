//! What stands between the author and a lost word: a failed save, two versions of a file, a second window.

use super::App;
use crate::manuscript::{capitalise, counted, diff};
use crate::project::{Conflict, Holder};
use crate::tui::actions::Action;
use crate::tui::dialog::{Choice, Dialog, Item, typed_path};
use crate::tui::jobs::{Awaited, WriteJob};
use crate::tui::theme::Tone;
use crate::tui::{Next, difference};

impl App {
    /// The warning that stays on screen for as long as it holds.
    pub fn warning(&self) -> Option<(String, Tone)> {
        let [save, choose, palette] = [Action::Save, Action::Conflicts, Action::TakeOver].map(|it| self.key_for(it));
        if let Some(alert) = &self.alert {
            return Some((format!("{}. Esc dismisses this.", capitalise(alert)), Tone::Major));
        }
        if let Some(failure) = &self.save_failure {
            let kept = failure
                .rescue
                .as_ref()
                .map_or("is only on this screen".into(), |it| format!("is kept in {}", it.display()));
            let text =
                format!("Not saved. {save} offers another place. {}. Your text {kept}", capitalise(&failure.cause));
            return Some((text, Tone::Alarm));
        }
        let conflict = self.conflicts.first().map(|conflict| match conflict.is_rescued {
            true => format!("{} has text that was never saved here. {choose} compares the two.", conflict.file),
            false if !self.contents.texts.contains_key(&conflict.file) => {
                format!("{} is no longer in the story, but a version is kept. {choose} shows it.", conflict.file)
            }
            false => format!("{} also changed on disk. Both versions are kept; {choose} compares them.", conflict.file),
        });
        let held = self
            .holder
            .as_ref()
            .map(|_| format!("Read-only: another window has the story. {palette} offers to take it over."));
        held.or(conflict).map(|text| (text, Tone::Major))
    }

    pub fn is_read_only(&self) -> bool {
        self.holder.is_some()
    }

    pub(super) fn other_window(&self) -> Option<&Holder> {
        self.holder.as_ref().or_else(|| self.save_failure.as_ref()?.holder.as_ref())
    }

    pub(super) fn may_write(&mut self) -> Option<()> {
        if self.is_read_only() {
            self.say("Nothing can be changed until you take the story over.");
        }
        (!self.is_read_only()).then_some(())
    }

    /// The prose of a Word file, say, is only read, though its record can be changed.
    pub(super) fn may_change(&mut self, file: &str) -> Option<()> {
        self.may_write()?;
        let Err(error) = self.folder.may_change(file) else { return Some(()) };
        let palette = self.key_for(Action::Palette);
        self.say(if self.folder.is_converted() {
            format!("This manuscript is only read. To edit it, choose Import in the palette ({palette}).")
        } else {
            format!("{error}.")
        });
        None
    }

    fn take_over_item() -> Item {
        Item::run("Take over", "it saves its text, then closes", |app| {
            app.say("Waiting for the other window to save and close…");
            app.wait_for(Awaited::TakeOver);
        })
    }

    pub(super) fn offer_take_over(&mut self) {
        let Some(holder) = self.other_window() else { return };
        let intro =
            format!("This story is open in another window ({holder}). After a dropped link, that is your old one.");
        let items = vec![
            App::take_over_item(),
            Item::new("Open read-only", "and follow its changes", Choice::Nothing),
            Item::new("Quit", "", Choice::Leave(Next::Quit)),
        ];
        self.open(Dialog::menu("Already open", items, 0).introduced(&intro));
    }

    /// Follows the saving that Ctrl+S or Ctrl+Q asked for. Quitting needs no question once the text is safe somewhere.
    pub(super) fn after_saving(&mut self, action: Action) {
        let Some(failure) = self.save_failure.as_ref().filter(|it| action == Action::Save || it.rescue.is_none())
        else {
            self.leaving = self.leaving.take().or((action == Action::Quit).then_some(Next::Quit));
            return;
        };
        let mut items = Vec::from_iter(failure.holder.as_ref().map(|_| App::take_over_item()));
        items.push(Item::run("Save the story in another folder, and go on there", "", App::ask_elsewhere));
        items.push(Item::run("Try again", "", move |app| app.act(action)));
        items.push(Item::run("Copy this chapter to the terminal's clipboard", "", |app| {
            app.keep(app.text()[app.draft.bounds.clone()].to_owned())
        }));
        items.extend(
            (action == Action::Quit)
                .then(|| Item::new("Quit, and lose the unsaved text", "", Choice::Leave(Next::Quit))),
        );
        let intro = format!("{}.", capitalise(&failure.cause));
        self.open(Dialog::menu("Not saved", items, 0).introduced(&intro));
    }

    pub(super) fn ask_elsewhere(&mut self) {
        let intro = "A new folder, on a disk with room. The prose and the record go there; the history stays here.";
        self.open(Dialog::ask("Save elsewhere", intro, "", |app, answer| {
            if let Some(to) = typed_path(answer) {
                app.write(WriteJob::SaveElsewhere { contents: app.contents.clone(), place: app.place(), to });
                app.wait_for(Awaited::Before(Action::Escape));
            }
        }));
    }

    pub(super) fn choose_version(&mut self) {
        let Some(conflict) = self.conflicts.first().cloned() else { return };
        let (mine, other) = (self.contents.text(&conflict.file), if conflict.is_rescued { "unsaved" } else { "other" });
        let settle = |label: String, aside: String, text: fn(&Conflict, &str) -> String| {
            let (conflict, what) = (conflict.clone(), format!("{label}: {}", conflict.file));
            Item::run(label, aside, move |app| {
                let text = text(&conflict, app.contents.text(&conflict.file));
                let made = app.change(&what, |contents| {
                    if !text.is_empty() || contents.texts.contains_key(&conflict.file) {
                        contents.set(&conflict.file, text);
                    }
                    Ok(())
                });
                if made.is_none() {
                    return;
                }
                app.write(WriteJob::Settle(conflict.clone()));
                app.conflicts.retain(|other| other.copy != conflict.copy);
                app.choose_version();
            })
        };
        let is_absent = !self.contents.texts.contains_key(&conflict.file);
        let merge = conflict.base.as_ref().map(|base| {
            let aside = match diff::merge(base, mine, &conflict.text).1 {
                0 => "no change clashes with another".into(),
                clashes => format!("{} marked [[yours || other]]", counted(clashes, "place")),
            };
            settle("Merge both versions".into(), aside, |it, mine| {
                diff::merge(it.base.as_deref().unwrap_or_default(), mine, &it.text).0
            })
        });
        let items = merge.into_iter().chain([
            settle(
                if is_absent { "Leave out this file" } else { "Keep this version" }.into(),
                String::new(),
                |_, mine| mine.to_owned(),
            ),
            settle(format!("Take the {other} version"), String::new(), |it, _| it.text.clone()),
            Item::new("Decide later", "", Choice::Nothing),
        ]);
        let intro =
            format!("[-Only in this version-], {{+only in the {other}+}}. Neither is lost, whichever you choose.");
        let page = difference::of(&conflict.file, mine, &conflict.text);
        self.open(Dialog::menu("Two versions", items.collect(), 0).introduced(&intro).showing(page));
    }
}
