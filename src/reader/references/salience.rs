//! Who is in the reader's mind, and how they came to be.

use super::{Being, By, Description, Mention, Pass, Reference, Resolver, Who, gender_of};
use crate::ledger::Term;
use crate::reader::cast::Sighting;
use crate::reader::lexicon::Class;
use crate::reader::parse::{Link, Segment, Shape};
use crate::reader::scorer::{Choice, log_odds};

/// How far the reading has got, in several units.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub scene: u32,
    pub paragraph: u32,
    pub segment: u32,
    /// Stretches of narration.
    pub narration: u32,
    pub mention: u32,
    /// People who have been named for the first time in a while.
    pub names: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Seen {
    pub at: Clock,
    pub role: &'static str,
    by: By,
    /// How sure that mention was.
    trust: f32,
}

/// Someone recently mentioned. Narration and speech each keep their own idea of who is in mind.
pub struct Recent {
    pub reference: Reference,
    pub being: Being,
    /// Mentions, each counting for less as the text goes on: quickly for the first two, and slowly for the last.
    pub narrated: f32,
    pub spoken_of: f32,
    pub standing: f32,
    /// The same for the times that the narration tells what they think, feel or see.
    pub inner_life: f32,
    pub last_narrated: Option<Seen>,
    last_spoken: Option<Seen>,
    /// The last time that they were named or described, and not just "she".
    last_named: Option<Clock>,
    pub first: Clock,
    pub mentions: usize,
    /// It came in as "a man", or the like.
    pub was_introduced: bool,
    /// How many of the mentions of someone with no name are in sentences about looks.
    pub looks: usize,
    /// The nouns that have stood for them.
    pub nouns: Vec<&'static str>,
}

const MOST_RECENT: usize = 24;
/// Of the names that follow a phrase in its paragraph.
const MOST_AHEAD: usize = 4;
/// No more than this many are weighed for one phrase.
const MOST_CANDIDATES: usize = 7;

impl Recent {
    /// A noun that nothing is claimed of. It only keeps "it" from reaching past it.
    pub fn is_other(&self) -> bool {
        matches!(&self.reference.who, Who::Described(it) if it.noun.is_empty())
    }

    fn last(&self) -> u32 {
        [self.last_narrated, self.last_spoken].iter().flatten().map(|it| it.at.mention).max().unwrap_or(0)
    }

    fn salience(&self, in_speech: bool) -> f32 {
        match in_speech {
            true => self.spoken_of + 0.1 * self.narrated + 0.005 * self.standing,
            false => self.narrated + 0.08 * self.spoken_of + 0.05 * self.standing,
        }
    }
}

/// Its part in its sentence, and how much that brings it to mind.
fn role(mention: Mention, being: Being) -> (&'static str, f32) {
    let Mention { parse, segment, index, .. } = mention;
    let (phrase, clauses) = (&parse.phrases[index], &parse.clauses[segment.clauses.clone()]);
    match clauses.iter().find(|clause| clause.subject == Some(index)).map(|clause| clause.link) {
        _ if phrase.vocative && mention.in_speech() => ("called", 0.3),
        _ if phrase.preposition.is_some_and(|at| matches!(parse.word(at), "like" | "as" | "than")) => ("simile", 0.05),
        Some(_) if mention.is_speech_tag() => ("speaker", 1.0),
        Some(Link::Main) => ("subject", 1.0),
        Some(_) => ("lesser subject", 0.7),
        None if phrase.restates.is_some() => ("restatement", 0.3),
        None if clauses.iter().any(|it| it.object == Some(index)) => {
            ("object", if being == Being::Thing { 1.2 } else { 0.55 })
        }
        None if phrase.is_owner && clauses.iter().any(|it| it.subject == Some(index + 1)) => ("subject's owner", 0.8),
        None if phrase.is_owner => ("owner", 0.5),
        None if phrase.preposition.is_some() => ("governed", 0.35),
        None => ("loose", 0.35),
    }
}

impl Resolver<'_> {
    pub(super) fn start_paragraph(&mut self, starts_scene: bool) {
        self.now.paragraph += 1;
        self.now.scene += u32::from(starts_scene);
    }

    pub(super) fn fade(&mut self, segment: &Segment) {
        self.now.segment += 1;
        self.now.narration += u32::from(segment.quote.is_none());
        let (narrated, spoken_of) = if segment.quote.is_some() { (0.95, 0.7) } else { (0.55, 0.8) };
        for recent in &mut self.recent {
            recent.narrated *= narrated;
            recent.standing *= 0.97;
            recent.inner_life *= 0.993;
            recent.spoken_of *= spoken_of;
        }
    }

    pub(super) fn notice_other(&mut self, mention: Mention) {
        let (phrase, head) = (&mention.parse.phrases[mention.index], mention.head());
        if self.pass == Pass::AfterSpeakers
            && phrase.shape == Shape::Common
            && phrase.body > phrase.start
            && !head.is_plural()
            && !head.is(Class::Period)
        {
            let (noun, qualifier) = (Term::default(), Term::default());
            let who = Who::Described(Description { noun, qualifier, owner: None, being: Being::Thing, plural: false });
            self.notice(mention, &Reference { who, confidence: 1.0, gender: None, by: By::Noun });
        }
    }

    pub(super) fn notice(&mut self, mention: Mention, reference: &Reference) {
        let (phrase, head) = (&mention.parse.phrases[mention.index], mention.head());
        let being = reference.being(self.cast);
        let (role, weight) = role(mention, being);
        if role == "speaker" && self.tagged[0].as_ref() != Some(&reference.who) {
            self.tagged = [Some(reference.who.clone()), self.tagged[0].take()];
        }
        if reference.by == By::Narrator || self.pass == Pass::BeforeSpeakers && being == Being::Thing {
            return;
        }
        if being == Being::Person && !mention.in_speech() && matches!(role, "subject" | "speaker") {
            self.lead = Some(reference.who.clone());
        }
        self.now.mention += 1;
        let (now, place) = (self.now, self.place_of(reference, being));
        let recent = &mut self.recent[place];
        let seen = Some(Seen { at: now, role, by: reference.by, trust: reference.confidence });
        let is_stranger = being == Being::Person && reference.named().is_none() && !mention.in_speech();
        let is_indefinite = phrase.determiner.is_some_and(|at| matches!(mention.parse.word(at), "a" | "an"));
        // "A man" is another man than the last, unless it is said of him.
        if is_stranger && is_indefinite && recent.last_narrated.is_some_and(|it| it.at.segment != now.segment) {
            (recent.first, recent.mentions, recent.looks) = (now, 0, 0);
        }
        recent.mentions += 1;
        recent.was_introduced |= is_indefinite;
        recent.inner_life += if mention.is_inward() { reference.confidence } else { 0.0 };
        recent.looks += usize::from(is_stranger && mention.has_looks());
        if phrase.shape != Shape::Pronoun {
            recent.last_named = Some(now);
        } else if reference.is_likely() {
            recent.reference.gender = recent.reference.gender.or(gender_of(head));
        }
        if phrase.shape == Shape::Common && being == Being::Person && !recent.nouns.contains(&head.lemma) {
            recent.nouns.push(head.lemma);
        }
        if mention.in_speech() {
            recent.last_spoken = seen;
        } else {
            recent.last_narrated = seen;
        }
        if mention.in_speech() && role != "called" {
            recent.spoken_of += weight * reference.confidence;
        } else {
            recent.narrated += weight * reference.confidence;
            recent.standing += weight * reference.confidence;
        }
    }

    /// When the list is full, the faintest makes room. People with names outlast all else.
    fn place_of(&mut self, reference: &Reference, being: Being) -> usize {
        if let Some(place) = self.recent.iter().position(|recent| recent.reference.who == reference.who) {
            return place;
        }
        if self.recent.len() >= MOST_RECENT {
            let hold = |it: &Recent| match (it.being, it.reference.named()) {
                (Being::Person, Some(_)) => it.last() + 400,
                (Being::Person, None) => it.last() + 60,
                _ => it.last(),
            };
            let faintest = (0..self.recent.len()).min_by_key(|&at| hold(&self.recent[at]));
            self.recent.swap_remove(faintest.unwrap_or_default());
        }
        self.now.names += u32::from(being == Being::Person && reference.named().is_some());
        self.recent.push(Recent {
            reference: reference.clone(),
            being,
            narrated: 0.0,
            spoken_of: 0.0,
            standing: 0.0,
            inner_life: 0.0,
            last_narrated: None,
            last_spoken: None,
            last_named: None,
            first: self.now,
            mentions: 0,
            was_introduced: false,
            looks: 0,
            nouns: Vec::new(),
        });
        self.recent.len() - 1
    }

    /// The most salient of those that fit, the most salient first.
    pub(super) fn candidates(&self, mention: Mention, fits: impl Fn(&Recent) -> bool) -> Vec<&Recent> {
        let mut found: Vec<&Recent> = self.recent.iter().filter(|it| fits(it)).collect();
        found.sort_by(|a, b| b.salience(mention.in_speech()).total_cmp(&a.salience(mention.in_speech())));
        found.truncate(MOST_CANDIDATES);
        found
    }

    /// Their share of what the narration has told from inside.
    pub(super) fn point_of_view(&self, recent: &Recent) -> f32 {
        if recent.inner_life == 0.0 {
            return 0.0;
        }
        recent.inner_life / (1.0 + self.recent.iter().map(|it| it.inner_life).sum::<f32>())
    }

    /// In "he gave Tom the cup", he is not Tom. In "as he came in, Tom smiled", he may be.
    fn weigh_sequel_in_paragraph(&self, choice: &mut Choice, mention: Mention, recent: &Recent) {
        let Mention { line, parse, segment, index } = mention;
        let Some(id) = recent.reference.named() else { return };
        let later = &line.source.sightings[line.source.sightings.partition_point(|it| it.phrase <= index)..];
        let is_theirs = |it: &&Sighting| self.cast.meaning(it).is_some_and(|(_, ids)| ids[0] == id);
        let Some(next) = later.iter().take(MOST_AHEAD).find(is_theirs) else { return };
        let clause_of = |phrase: usize| parse.clause_at(segment, parse.phrases[phrase].head).map(|it| it.verb);
        let is_subject = parse.clause_led_by(segment, next.phrase).is_some();
        let place = match () {
            _ if next.in_speech != mention.in_speech() => "in the other voice",
            _ if next.sentence == segment.sentence + 1 => "in the next sentence",
            _ if !segment.phrases.contains(&next.phrase) => "later in the paragraph",
            _ if is_subject => "as a later subject",
            _ if clause_of(next.phrase) == clause_of(index) => "in the clause",
            _ => "in the sentence",
        };
        choice.word("is named", place);
        choice.pair("is named, after", place, role(mention, Being::Person).0);
    }

    /// The features of how one of the candidates has been mentioned so far.
    pub(super) fn weigh_history(&self, choice: &mut Choice, mention: Mention, candidates: &[&Recent], rank: usize) {
        let (recent, now, in_speech) = (candidates[rank], self.now, mention.in_speech());
        choice.count("rank by salience", rank);
        choice.count("rank by nearness", candidates.iter().filter(|it| it.last() > recent.last()).count());
        choice.count(
            "rank by naming",
            candidates
                .iter()
                .filter(|it| it.last_named.map(|it| it.mention) > recent.last_named.map(|it| it.mention))
                .count(),
        );
        choice.value("narrated", (recent.narrated + 0.01).ln() / 3.0);
        choice.value("spoken of", (recent.spoken_of + 0.01).ln() / 3.0);
        choice.value("standing", recent.standing.ln_1p());
        choice.count("mentions", recent.mentions);
        choice.value("has the point of view", self.point_of_view(recent));
        self.weigh_sequel_in_paragraph(choice, mention, recent);
        choice.flag("has a name", recent.reference.named().is_some());
        choice.flag("was introduced", recent.was_introduced && recent.reference.named().is_none());
        choice.flag("leads", self.lead.as_ref() == Some(&recent.reference.who));
        let (own, other) = match in_speech {
            true => (recent.last_spoken, recent.last_narrated),
            false => (recent.last_narrated, recent.last_spoken),
        };
        match own {
            Some(Seen { at, role, by, trust }) => {
                let stretches = if in_speech { now.segment - at.segment } else { now.narration - at.narration };
                let distance = match (now.paragraph - at.paragraph, stretches) {
                    (_, 0) => "same sentence",
                    (0, 1) => "last sentence",
                    (0, _) => "same paragraph",
                    (_, 1) => "last sentence, new paragraph",
                    (1..=3, _) => "some paragraphs",
                    _ => "far",
                };
                choice.pair("last as", role, distance);
                choice.pair("last by", by.key(), distance);
                choice.word("role", role);
                choice.count("sentences since", stretches as usize);
                choice.value("trust", log_odds(trust) / 4.0);
                choice.flag("in another scene", at.scene != now.scene);
            }
            None => choice.flag("only in the other voice", true),
        }
        if let Some(Seen { at, role, .. }) = other.filter(|it| now.paragraph - it.at.paragraph <= 1) {
            let place = if at.paragraph == now.paragraph { "this paragraph" } else { "last paragraph" };
            choice.pair("in the other voice", if role == "called" || role == "speaker" { role } else { "" }, place);
        }
        if let Some(named) = recent.last_named {
            choice.count("sentences since named", (now.segment - named.segment) as usize);
        }
        if mention.is_speech_tag() || in_speech {
            let turn = self.tagged.iter().position(|it| it.as_ref() == Some(&recent.reference.who));
            let is_here = recent.last_narrated.is_some_and(|it| it.at.paragraph == now.paragraph);
            choice.pair(
                "tagged",
                ["last", "before last", "not lately"][turn.unwrap_or(2)],
                if is_here { "here" } else { "" },
            );
        }
    }
}
