//! Having the narrator answer a move, and then the journal brought up to the page.

use std::cell::RefCell;
use std::sync::Arc;

use anyhow::Result;

use super::narrator::{self, Staging};
use super::scene::scene_in;
use crate::check::Severity;
use crate::deep_check::{Studied, Study};
use crate::drafting::{Ending, Rewording, Violation, Watcher, receive};
use crate::engine::{Analysis, character_of};
use crate::ledger::{Passage, Telling, stable_id};
use crate::manuscript::{Manuscript, line_ending};
use crate::models::{Model, Models, Subject};
use crate::project::{Contents, Folder};

/// The turns that a narrator always sees, with the one that it is to answer.
const RECENT_TURNS: usize = 4;
/// Turns that are not yet in the record are sent whole, as far back as this.
const MOST_TURNS: usize = 16;

impl Analysis {
    /// What the last scene gets wrong by the record.
    pub fn last_scenes_errors(&self) -> Vec<Violation> {
        let Some(scene) = self.book.turns().pop().map(|it| it.scene).filter(|it| !it.is_empty()) else {
            return Vec::new();
        };
        let (is_here, chapter) =
            (|it: &Passage| scene.contains(&it.quote.paragraph), self.book.chapter_number(scene.start) as usize - 1);
        let own = self.findings.iter().filter(|it| {
            it.stands() && it.severity >= Severity::Major && (is_here(&it.passage) || it.further.iter().any(is_here))
        });
        own.map(|it| Violation::of(self, it, chapter)).collect()
    }
}

/// What a narrator is to answer.
pub struct Cue {
    /// Of the page before `new_move`. A move is only an attempt, so the record need not be derived again for it.
    pub analysis: Arc<Analysis>,
    /// Without one, the page's last move is answered, or an empty story opened.
    pub new_move: Option<String>,
    /// What the last take got wrong.
    pub correction: String,
}

/// `contents` have the move in them.
pub async fn narrate(
    folder: &Folder,
    contents: &Contents,
    cue: &Cue,
    models: &Models,
    watcher: &dyn Watcher,
) -> Result<Rewording> {
    let Cue { analysis, new_move, correction } = cue;
    let (recall, settings) = (analysis.recall(), analysis.work.play.clone().unwrap_or_default());
    let (turns, (card, macros)) = (&recall.turns, character_of(&analysis.work));
    let waiting =
        turns.last().filter(|it| it.scene.is_empty()).map(|it| it.own_move.map_or("", |at| analysis.book.text(at)));
    let (Some(file), Some(own_move)) = (contents.work().files.pop(), new_move.as_deref().or(waiting)) else {
        anyhow::bail!("there is no move to answer")
    };
    let count = turns.len() + new_move.iter().len();
    let unread = recall.unread.iter().copied().find(|at| at + MOST_TURNS >= count);
    let mut messages =
        analysis.messages(&turns[count.saturating_sub(RECENT_TURNS).min(unread.unwrap_or(usize::MAX))..]);
    messages.extend(new_move.clone());
    let outcomes = recall.scan(&[&recall.messages, new_move.as_slice()].concat(), &settings).outcomes;
    let entries: Vec<_> =
        outcomes.iter().filter(|(_, it)| it.is_active).map(|(place, _)| recall.entry(*place)).collect();
    let told = entries.iter().map(|it| it.id.as_str()).collect::<Vec<_>>().join(" ");
    let staging = Staging {
        settings: &settings,
        card: &card,
        macros: &macros,
        entries,
        messages: &messages,
        turn: count - 1,
        correction,
    };
    let whole = |text: &str| match scene_in(text, own_move) {
        scene if scene.is_empty() => file.text.to_string(),
        scene => file.text.trim_end().to_owned() + &format!("\n\n{scene}\n").replace('\n', line_ending(&file.text)),
    };
    watcher.status("Narrating");
    let key = format!(
        "scene-{}",
        stable_id(&[&file.text, &super::takes(&analysis.work.branches, count - 1).1.to_string(), &told])
    );
    let ask = async |on_text: &dyn Fn(&str)| {
        let client = models.sampling_client("narrator", &settings.sampler).await?;
        narrator::narrate(Model { client: &client, memory: folder }, &staging, on_text).await
    };
    let arrived = receive(
        folder,
        &key,
        &models.profile("narrator")?.model,
        watcher,
        &|text| watcher.text(&file.name, &whole(text)),
        ask,
    )
    .await;
    let (text, scene) = (arrived.story(), scene_in(arrived.story(), own_move));
    arrived.account_for(&scene, folder, &models.meter);
    arrived.tell_if_cut_off(&models.meter);
    let turn = Manuscript::of_prose(&format!("{own_move}\n\n{scene}"));
    // Without it, only a count in the journal is short.
    let _ = folder.store_work(&Telling { text: turn.fingerprint(0), entries: told });
    let (ending, spent) = (arrived.ending(&scene), arrived.spent(key));
    Ok(Rewording {
        file: file.name.clone(),
        old: file.text.to_string(),
        new: whole(text),
        ending,
        is_fragment: false,
        spent,
    })
}

/// One request for each turn that is not yet in the record. Of a long backlog, only the last chapters are read unasked.
pub async fn update(subject: &mut Subject, models: &Models, watcher: &dyn Watcher) -> Ending {
    let (mut study, chapters) =
        (Study { keeps_others: true, ..Study::default() }, subject.analysis.book.chapters.len());
    if study.estimate(&subject.analysis, models).is_ok_and(|it| it.is_large()) {
        study.only = Some((chapters.saturating_sub(2)..chapters).collect());
    }
    let state = RefCell::<Studied>::default();
    let is_stopped = watcher
        .unless_stopped(Box::pin(study.run(subject, models, &state, &|_| watcher.status("Updating the journal"))))
        .await;
    if is_stopped { Ending::Stopped } else { state.into_inner().failure().map_or(Ending::Done, Ending::Failed) }
}
