//! Picks what a pronoun stands for, by agreement and by its place in the clause.

use super::{Being, Reference, Resolver, Who, gender_of, is_first_person, is_second_person};
use crate::ledger::EntityKind;
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Parse, Segment, Shape};

impl Resolver<'_> {
    pub(super) fn by_pronoun(
        &self,
        parse: &Parse,
        segment: &Segment,
        index: usize,
        known: &[Option<Reference>],
    ) -> Option<Reference> {
        let token = parse.head(index);
        let word = token.word.as_str();
        if is_first_person(word) || is_second_person(word) && self.cast.told_as_you {
            return segment.quote.is_none().then(|| Reference::to(self.cast.narrator, self.cast));
        }
        let gender = gender_of(token);
        let plural = word == "them";
        if gender.is_none() && !matches!(word, "it" | "its" | "them")
            || matches!(parse.word(parse.phrases[index].head + 1), "lordship" | "ladyship")
        {
            return None;
        }
        let clause = parse.clause_at(segment, parse.phrases[index].head);
        let subject = clause
            .and_then(|clause| clause.subject)
            .filter(|&subject| subject < index)
            .and_then(|it| known[it].as_ref());
        // "Bunty, her plaits flying".
        let just_named = index.checked_sub(1).filter(|&it| {
            parse.phrases[it].shape == Shape::Name
                && parse.phrases[it].end() + 1 == parse.phrases[index].start
                && parse.phrases[it].preposition.is_none()
                && token.tag == Tag::Possessive
                && parse.word(parse.phrases[it].end()) == ","
                && !parse.phrases.get(index + 1).is_some_and(|owned| parse.tokens[owned.head].is(Class::Human))
        });
        let subject = just_named.and_then(|it| known[it].as_ref()).or(subject);
        // In "Lady Orme was her aunt", "her" is someone else.
        let is_predicate_owner = clause.is_some_and(|it| {
            parse.verb(it).lemma == "be"
                && it.object.is_some_and(|object| {
                    parse.phrases[object].owner == Some(index) && parse.head(object).is(Class::Human)
                })
        });
        let bound = token.tag == Tag::Possessive || word.ends_with("self");
        let is_object = !bound && !matches!(word, "he" | "she");
        self.most_salient(segment, |recent| {
            let is_plural = matches!(&recent.reference.who, Who::Described(it) if it.plural);
            let is_place = recent.reference.named().is_some_and(|id| self.cast.entity(id).kind != EntityKind::Object);
            let agrees = match (recent.being, gender) {
                _ if is_plural != plural
                    || recent.reference.who == Who::Named(self.cast.narrator)
                        && segment.quote.is_none()
                        && recent.narrated < 0.5 =>
                {
                    0.0
                }
                (Being::Thing, None) if is_place => {
                    if clause.is_some_and(|it| matches!(parse.verb(it).lemma, "lie" | "stand")) { 2.0 } else { 0.1 }
                }
                (Being::Thing | Being::Animal, None) => 1.0,
                (Being::Thing, Some(_)) | (Being::Person, None) => 0.0,
                (Being::Animal, _) if recent.reference.gender.is_none_or(|it| Some(it) == gender) => 0.15,
                _ if recent.reference.gender == gender => 1.0,
                _ if recent.reference.gender.is_none() => {
                    if recent.reference.named().is_some() {
                        0.6
                    } else {
                        0.3
                    }
                }
                _ => 0.0,
            };
            match subject.filter(|subject| subject.who == recent.reference.who) {
                Some(_) if is_predicate_owner => 0.0,
                Some(_) if bound => agrees * 5.0,
                Some(_) if is_object => 0.0,
                _ if !is_object
                    && !bound
                    && segment.quote.is_none()
                    && recent.narrated > 0.3
                    && self.lead.as_ref() == Some(&recent.reference.who) =>
                {
                    agrees * 1.8
                }
                _ => agrees,
            }
        })
    }
}
