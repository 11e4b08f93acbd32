//! Who is in the reader's mind, and how strongly.

use super::{Being, Description, Reference, Resolver, Who, gender_of};
use crate::ledger::Term;
use crate::reader::lexicon::Class;
use crate::reader::parse::{Link, Parse, Segment, Shape};

/// Someone recently mentioned. Narration and speech each keep their own idea of who is in mind.
pub struct Recent {
    pub reference: Reference,
    pub being: Being,
    pub narrated: f32,
    pub spoken_of: f32,
    /// Fades slowly, so that the scene's main people outlast a passer-by.
    pub standing: f32,
    /// A noun that nothing is claimed of. It only keeps "it" from reaching past it.
    pub is_other: bool,
    /// How sure the last mention was. A pronoun is no surer than the one that it follows on from.
    pub trust: f32,
    /// The last stretch of narration to name or describe them.
    pub named_at: u32,
}

const MOST_RECENT: usize = 24;

impl Resolver<'_> {
    pub(super) fn fade(&mut self, segment: &Segment) {
        self.clock += u32::from(segment.quote.is_none());
        let (narrated, spoken_of) = if segment.quote.is_some() { (0.95, 0.7) } else { (0.55, 0.8) };
        for recent in &mut self.recent {
            recent.narrated *= if recent.reference.named().is_none() { narrated * 0.8 } else { narrated };
            recent.standing *= 0.96;
            recent.spoken_of *= spoken_of;
        }
    }

    pub(super) fn notice_other(&mut self, parse: &Parse, segment: &Segment, index: usize) {
        let (phrase, head) = (&parse.phrases[index], parse.head(index));
        if phrase.shape == Shape::Common
            && phrase.body > phrase.start
            && !head.is_plural()
            && !head.is(Class::Period)
            && !head.is(Class::Body)
        {
            let other = Description {
                noun: Term::default(),
                qualifier: Term::default(),
                owner: None,
                being: Being::Thing,
                plural: false,
            };
            self.notice(
                parse,
                segment,
                index,
                &Reference { who: Who::Described(other), confidence: 0.3, gender: None },
            );
        }
    }

    pub(super) fn notice(&mut self, parse: &Parse, segment: &Segment, index: usize, reference: &Reference) {
        let (phrase, head) = (&parse.phrases[index], parse.head(index));
        let is_narrator = reference.who == Who::Named(self.cast.narrator);
        if is_narrator && (phrase.shape != Shape::Name || phrase.vocative) && gender_of(head).is_none()
            || is_narrator && phrase.shape == Shape::Common
        {
            return;
        }
        let clauses = &parse.clauses[segment.clauses.clone()];
        let being = reference.being(self.cast);
        let weight = match clauses.iter().find(|clause| clause.subject == Some(index)).map(|clause| clause.link) {
            Some(Link::Main) => 1.0,
            Some(_) => 0.7,
            None if clauses.iter().any(|clause| clause.object == Some(index)) => {
                if being == Being::Thing {
                    1.2
                } else {
                    0.55
                }
            }
            None if phrase.is_owner && being != Being::Thing => 0.5,
            None => 0.35,
        };
        let passing =
            matches!(reference.who, Who::Described(_)) && being == Being::Person && reference.gender.is_none();
        let simile = phrase.preposition.is_some_and(|at| matches!(parse.word(at), "like" | "as" | "than"));
        let scenery =
            being == Being::Person && reference.named().is_none() && (phrase.is_owner || phrase.preposition.is_some());
        let weight = weight
            * if simile {
                0.05
            } else if scenery {
                0.35
            } else if passing {
                0.7
            } else {
                1.0
            };
        let is_other = matches!(&reference.who, Who::Described(it) if it.noun.is_empty());
        if being == Being::Person
            && segment.quote.is_none()
            && clauses.iter().any(|it| it.subject == Some(index) && it.link == Link::Main)
        {
            self.lead = Some(reference.who.clone());
        }
        // A name that leads a sentence takes the reader's eye off everyone else.
        if weight >= 1.0 && being == Being::Person && phrase.shape != Shape::Pronoun && segment.quote.is_none() {
            for it in self.recent.iter_mut().filter(|it| it.being == Being::Person) {
                it.narrated *= 0.35;
            }
        }
        let place = self.recent.iter().position(|recent| recent.reference.who == reference.who).unwrap_or_else(|| {
            if self.recent.len() >= MOST_RECENT {
                let keep = |it: &Recent| {
                    (it.narrated + it.spoken_of)
                        * if it.reference.named().is_some() && it.being == Being::Person { 1e6 } else { 1.0 }
                };
                let faintest =
                    (0..self.recent.len()).min_by(|&a, &b| keep(&self.recent[a]).total_cmp(&keep(&self.recent[b])));
                self.recent.swap_remove(faintest.unwrap_or_default());
            }
            self.recent.push(Recent {
                reference: Reference { confidence: 1.0, ..reference.clone() },
                being,
                narrated: 0.0,
                spoken_of: 0.0,
                standing: 0.0,
                is_other,
                trust: 1.0,
                named_at: 0,
            });
            self.recent.len() - 1
        });
        let recent = &mut self.recent[place];
        if segment.quote.is_none() {
            recent.trust = reference.confidence;
            recent.named_at = if phrase.shape == Shape::Pronoun || simile { recent.named_at } else { self.clock };
        }
        let weight = if phrase.shape == Shape::Pronoun && reference.named().is_none() && being == Being::Person {
            0.7 * weight
        } else {
            weight
        };
        if phrase.shape == Shape::Pronoun && reference.confidence > 0.6 {
            recent.reference.gender = recent.reference.gender.or(gender_of(head));
        }
        if reference.named().is_some() && being == Being::Person && (segment.quote.is_none() || phrase.vocative) {
            recent.standing = (recent.standing + weight * reference.confidence).min(6.0);
        }
        match segment.quote {
            Some(_) if phrase.vocative => recent.narrated += 0.3,
            Some(_) => recent.spoken_of += weight,
            None => recent.narrated += weight * reference.confidence,
        }
    }

    /// The most salient of those that `weigh` allows, as sure as its lead over the next is wide.
    pub(super) fn most_salient(&self, segment: &Segment, weigh: impl Fn(&Recent) -> f32) -> Option<Reference> {
        let (mut best, mut second): (Option<(&Recent, f32)>, f32) = (None, 0.0);
        for recent in &self.recent {
            let salience = match segment.quote {
                Some(_) => recent.spoken_of + 0.1 * recent.narrated,
                None => recent.narrated + 0.08 * recent.spoken_of + 0.05 * recent.standing,
            };
            let score = weigh(recent) * (salience + 1e-4);
            if score > best.map_or(0.0, |(_, top)| top) {
                (second, best) = (best.map_or(0.0, |(_, top)| top), Some((recent, score)));
            } else {
                second = second.max(score);
            }
        }
        let (recent, score) = best.filter(|(recent, _)| !recent.is_other)?;
        let unheard = segment.quote.is_some() && recent.spoken_of < 0.05;
        let faint = if unheard {
            0.6
        } else if score < 0.01 {
            0.8
        } else {
            1.0
        };
        // Someone else who fits has just been named, or was named since: the reader too could take it either way.
        let is_rival = |other: &Recent| {
            !std::ptr::eq(other, recent)
                && other.being == Being::Person
                && weigh(other) >= 0.27 * weigh(recent)
                && other.named_at + 2 >= self.clock
                && other.named_at >= recent.named_at
        };
        let ceiling = if segment.quote.is_some() || recent.being != Being::Person {
            1.0
        } else if self.recent.iter().any(is_rival) {
            0.76
        } else {
            recent.trust.max(0.76) + 0.02
        };
        Some(recent.reference.less_sure((0.98 * faint * score.powi(2) / (score.powi(2) + second.powi(2))).min(ceiling)))
    }
}
