//! Tells when a name is that of the stranger who has just been described.

use super::salience::Recent;
use super::{Being, Mention, Reference, Resolver, Who};
use crate::ledger::EntityId;
use crate::reader::cast::{Cue, Sighting};
use crate::reader::scorer::Choice;
use crate::reader::unit::Line;

/// How many paragraphs a stranger can be described before being named.
const REACH: u32 = 10;
/// How many are looked at afterwards, to see whether the name takes the stranger's place.
const AHEAD: usize = 4;

pub struct Unmasking {
    pub stranger: Who,
    pub probability: f32,
    /// How far back the stranger came in.
    pub paragraphs: usize,
}

fn how_named(mention: Mention, sighting: &Sighting) -> &'static str {
    let phrase = &mention.parse.phrases[mention.index];
    let how = [(Cue::PresentsSelf, "presents self"), (Cue::Christened, "christened"), (Cue::Called, "called")];
    how.iter().find(|(cue, _)| sighting.has(*cue)).map(|(_, how)| *how).unwrap_or(match () {
        _ if mention.parse.reads(phrase.start.wrapping_sub(2), "this is") => "presented",
        _ if mention.in_speech() && mention.segment.clauses.is_empty() => "said alone",
        _ if mention.in_speech() => "spoken of",
        _ if phrase.restates.is_some() => "restates",
        _ if matches!(mention.parse.word_before(phrase.start), "be" | "was" | "as" | "recognized" | "recognised") => {
            "identified"
        }
        _ if sighting.has(Cue::Speaks) || sighting.has(Cue::Acts) => "acts",
        _ => "narrated",
    })
}

impl Resolver<'_> {
    /// The stranger just met, if this name is new to the scene and is theirs.
    pub(super) fn unmasked(
        &mut self,
        mention: Mention,
        sighting: &Sighting,
        name: &Reference,
        ahead: &[Line],
    ) -> Option<Unmasking> {
        let id = name.named().filter(|&id| id != self.context.narrator && name.being(self.cast) == Being::Person)?;
        let profile = &self.cast.profiles[id.index()];
        let known = self.recent.iter().find(|it| it.reference.who == name.who);
        let is_debut = profile.debuts.contains(&mention.line.source.hash);
        let strangers = self.candidates(mention, |it| {
            let has_met = known
                .and_then(|known| known.last_narrated)
                .is_some_and(|seen| seen.at.scene == self.now.scene && seen.at.paragraph + 1 >= it.first.paragraph);
            matches!(&it.reference.who, Who::Described(it) if it.being == Being::Person && !it.plural)
                && (is_debut && (known.is_none() || !mention.in_speech()) || it.looks > 0)
                && !has_met
                && it.last_narrated.is_some_and(|seen| self.now.paragraph - seen.at.paragraph <= REACH)
                && (it.reference.gender.is_none() || name.gender.is_none() || it.reference.gender == name.gender)
        });
        if strangers.is_empty() {
            return None;
        }
        let (how, ahead) = (how_named(mention, sighting), &ahead[..ahead.len().min(AHEAD)]);
        let mut choice = self.ask(mention, "newcomer");
        for (rank, stranger) in strangers.iter().enumerate() {
            choice.option("newcomer", || stranger.reference.answers(self.context));
            choice.word("named how", how);
            choice.pair("named how, and rank", how, Choice::band(rank));
            choice.pair("named how, and is new", how, if is_debut { "to the book" } else { "to the scene" });
            choice.flag("was spoken of", known.is_some());
            choice.flag("was on stage", known.is_some_and(|it| it.last_narrated.is_some()));
            choice.flag("gender agrees", name.gender.is_some() && stranger.reference.gender == name.gender);
            choice.count("strangers", strangers.len());
            choice.flag("is called so in the book", {
                stranger.nouns.iter().any(|noun| profile.nouns.contains(noun) || profile.titles.contains(noun))
            });
            self.weigh_stranger(&mut choice, stranger, how);
            self.weigh_sequel(&mut choice, stranger, id, ahead);
            self.weigh_history(&mut choice, mention, &strangers, rank);
        }
        let (chosen, probability) = choice.best()?;
        let (who, first) = (strangers[chosen].reference.who.clone(), strangers[chosen].first.paragraph);
        // The name takes over the stranger's place in mind.
        self.recent.retain(|it| it.reference.who != name.who);
        let stranger = self.recent.iter_mut().find(|it| it.reference.who == who)?;
        stranger.reference = Reference { gender: name.gender.or(stranger.reference.gender), ..name.clone() };
        Some(Unmasking { stranger: who, probability, paragraphs: (self.now.paragraph - first).min(2 * REACH) as usize })
    }

    fn weigh_stranger(&self, choice: &mut Choice, stranger: &Recent, how: &str) {
        let paragraphs = stranger.last_narrated.map_or(0, |it| self.now.paragraph - it.at.paragraph);
        choice.flag("is someone's", matches!(&stranger.reference.who, Who::Described(it) if it.owner.is_some()));
        choice.pair("named how, paragraphs on", how, Choice::band(paragraphs as usize));
        choice.value("paragraphs on", (paragraphs as f32).ln_1p());
        choice.pair("named how, and mentions", how, Choice::band(stranger.mentions));
        choice.count("sentences with their looks", stranger.looks);
        choice.count("names passed over", (self.now.names - stranger.first.names) as usize);
        choice.flag("has spoken", self.tagged.iter().flatten().any(|it| *it == stranger.reference.who));
        choice.flag("first met in this scene", stranger.first.scene == self.now.scene);
        choice.word("word", stranger.nouns.first().copied().unwrap_or_default());
    }

    /// Once they have a name, the narration goes on with it and drops the description.
    fn weigh_sequel(&self, choice: &mut Choice, stranger: &Recent, id: EntityId, ahead: &[Line]) {
        let (mut named, mut described) = (0, 0);
        for source in ahead.iter().map(|it| it.source) {
            let narrated = source.sightings.iter().filter(|it| !it.in_speech);
            named += narrated.filter(|it| self.cast.meaning(it).is_some_and(|(_, ids)| ids[0] == id)).count();
            for phrase in &source.parse.phrases {
                let is_definite = phrase.determiner.is_some_and(|at| source.parse.word(at) == "the");
                described +=
                    usize::from(is_definite && stranger.nouns.contains(&source.parse.tokens[phrase.head].lemma));
            }
        }
        choice.count("the name is narrated next", named);
        choice.count("the description goes on", described);
        choice.flag("the name takes over", named > 0 && described == 0);
    }
}
