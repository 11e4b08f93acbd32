//! The player's hand in the narrator's memory: corrections, pins, the audit, and the story's own settings.

use super::App;
use crate::drafting::Move;
use crate::ledger::{Entry, Note, Play, Sampler};
use crate::manuscript::{counted, one_line};
use crate::play::{Remembered, better_form};
use crate::tui::Next;
use crate::tui::dialog::{Choice, Dialog, Item, typed_path};
use crate::tui::outline::Spot;

const AUDITED: usize = 5;

impl App {
    pub fn remembered(&self, at: usize) -> Option<&Remembered> {
        self.play.as_ref()?.memory.entries.get(at)
    }

    /// Marks a note with what it corrects, and gives the turns that were written with that.
    pub(super) fn as_correction(&self, note: &mut Note, entry: Option<&Entry>) -> Vec<usize> {
        let Some((play, analysis)) = self.play.as_ref().zip(self.analysis.as_ref()) else { return Vec::new() };
        let (was, ids) =
            entry.map_or_else(|| analysis.overruled_by(&note.text), |it| (it.text.clone(), vec![it.id.clone()]));
        (note.was, note.scene) =
            (Some(was).filter(|it| !it.is_empty() && !note.text.is_empty()), Some(play.memory.turn + 1));
        let mut turns: Vec<usize> = play
            .memory
            .entries
            .iter()
            .filter(|it| ids.contains(&it.entry.id))
            .flat_map(|it| it.turns.clone())
            .collect();
        turns.sort_unstable();
        turns.dedup();
        turns
    }

    /// The note is already kept. This only offers what may follow from it, and takes no key unless there is a better form.
    pub(super) fn after_correcting(&mut self, note: &Note, turns: &[usize]) {
        let listed = turns.iter().rev().take(8).rev().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let resting = format!(
            "{} written with the old version: number {}{listed}.",
            counted(turns.len(), "scene"),
            if turns.len() > 8 { "… " } else { "" }
        );
        let resting = if turns.is_empty() {
            String::new()
        } else {
            format!(" {resting} “Scenes that rest on” in the palette goes to them.")
        };
        self.play.iter_mut().for_each(|play| play.resting = turns.to_vec());
        match better_form(&note.text) {
            None => self.say(format!("Noted, for every scene from now on.{resting}")),
            Some((why, start)) => {
                let (own, intro) = (
                    Entry::of_note(note),
                    format!("Your note is kept. {why} Enter takes this in its place, and Esc leaves yours."),
                );
                self.open(Dialog::ask("A better form?", &intro, &start.clone(), move |app, text| {
                    (!text.ends_with(" is") && !text.is_empty()).then(|| app.put_note(own.kind, Some(&own), text));
                }));
            }
        }
    }

    pub(super) fn show_resting(&mut self) {
        self.once_read(|app, analysis| {
            let (book, turns) = (&analysis.book, analysis.book.turns());
            let item = |&at: &usize| {
                let first = turns.get(at)?.scene.clone().next()?;
                let spot = Spot::of(book, crate::ledger::Passage::whole(book.whole(first)));
                Some(Item::run(format!("{at}: {}", one_line(book.quote(book.opening(first)))), "", move |app| {
                    app.jump(spot.clone())
                }))
            };
            let items = app.play.iter().flat_map(|play| &play.resting).filter_map(item).collect();
            app.open(Dialog::menu("Scenes written with the old version", items, 0));
        });
    }

    pub(super) fn pin_entry(&mut self) {
        let Some(own) = self.remembered(self.selected_entry) else { return };
        let (text, keep) =
            (own.entry.text[..own.entry.text.floor_char_boundary(60)].to_owned(), (!own.is_pinned).then_some(true));
        self.make_move(&Move::Pin { fact: own.entry.id.clone(), text, keep });
    }

    /// Those in the next prompt that the player has not written: the newly changed first, then the most relied on.
    pub(super) fn start_audit(&mut self) {
        let mut all: Vec<&Remembered> = self
            .play
            .iter()
            .flat_map(|play| &play.memory.entries)
            .filter(|it| it.cued.tier > 0 && !it.entry.by_author)
            .collect();
        all.sort_by_key(|it| std::cmp::Reverse((it.is_active, it.is_fresh, it.turns.len())));
        self.audit(all.into_iter().take(AUDITED).map(|it| it.entry.clone()).collect(), 0);
    }

    fn audit(&mut self, entries: Vec<Entry>, at: usize) {
        let Some(entry) = entries.get(at).cloned() else {
            return self.say(if at == 0 { "The journal has nothing to audit yet." } else { "The audit is done." });
        };
        let title = format!("Audit, {} of {}", at + 1, entries.len());
        let next = move |app: &mut App| {
            if app.dialog.is_none() {
                app.audit(entries.clone(), at + 1)
            }
        };
        let (intro, after_fixing) = (entry.text.clone(), next.clone());
        let fix = Item::run("Fix it", "", move |app| {
            let (entry, next) = (entry.clone(), after_fixing.clone());
            app.open(Dialog::ask(
                "Fix the entry",
                "Say what is so. With no words, it is deleted.",
                &entry.text.clone(),
                move |app, text| {
                    app.put_note(entry.kind, Some(&entry), text);
                    next(app)
                },
            ))
        });
        self.open(Dialog::menu(&title, vec![Item::run("Keep it", "", next), fix], 0).numbered().introduced(&intro));
    }

    pub(super) fn ask_play_settings(&mut self) {
        let now = self.contents.work().play.unwrap_or_default();
        const SAMPLERS: [Sampler; 3] = [Sampler::Temperature, Sampler::TopP, Sampler::MinP];
        let [temperature, top_p, min_p] = SAMPLERS.map(|it| now.sampler.get(&it).map_or(String::new(), f64::to_string));
        let fields = [
            ("Your name", now.player.clone()),
            ("Persona", now.persona.clone()),
            ("Author's note", now.note.clone()),
            ("Premise", now.premise.clone()),
            ("Budget in tokens", now.budget.to_string()),
            ("Temperature", temperature),
            ("Top P", top_p),
            ("Min P", min_p),
        ];
        self.open(Dialog::form("Play", "A sampler that is left blank is not sent.", &fields, move |answers| {
            let [player, persona, note, premise] = [0, 1, 2, 3].map(|at| answers[at].clone());
            let mut own = answers[4].replace(',', "").parse().ok().map(|budget| Play {
                player,
                persona,
                note,
                premise,
                budget,
                ..now.clone()
            });
            for (sampler, answer) in SAMPLERS.into_iter().zip(&answers[5..]) {
                own = own.filter(|_| answer.is_empty() || answer.parse().is_ok_and(f64::is_finite));
                own.iter_mut().for_each(|own| {
                    _ = answer
                        .parse()
                        .ok()
                        .map_or(own.sampler.remove(&sampler), |value| own.sampler.insert(sampler, value))
                });
            }
            Choice::run(move |app| match &own {
                Some(own) => {
                    _ = app.change("Change the settings of play", |contents| Ok(contents.set_table("play", own)?))
                }
                None => app.say("The budget and the samplers are numbers, so nothing was changed."),
            })
        }));
    }

    pub(super) fn ask_for_a_novel(&mut self) {
        self.open(Dialog::ask(
            "Make a novel of it",
            "A name for a new project folder. This branch is copied there, without your moves.",
            "",
            |app, answer| {
                app.leaving = typed_path(answer)
                    .map(|into| Next::Import(crate::exchange::import::Import::of(app.folder.given.clone()), into));
            },
        ));
    }
}
