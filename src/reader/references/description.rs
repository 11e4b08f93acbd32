//! Tells unnamed people and things apart, by noun, qualifier and owner.

use super::{Being, By, Description, Reference, Who, gender_of};
use crate::reader::cast::Cast;
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Parse, Segment, Token};

pub fn describe(
    parse: &Parse,
    segment: &Segment,
    index: usize,
    known: &[Option<Reference>],
    cast: &Cast,
) -> Option<Reference> {
    let (phrase, head) = (&parse.phrases[index], parse.head(index));
    let being = match () {
        _ if head.is(Class::Human) => Being::Person,
        _ if head.is(Class::Abstract)
            || head.is(Class::Body) && !head.is(Class::Artifact)
            || head.is(Class::Period) =>
        {
            return None;
        }
        _ if head.is(Class::Animal) => Being::Animal,
        _ if [Class::Artifact, Class::Plant, Class::Vehicle, Class::PlaceWord]
            .into_iter()
            .any(|class| head.is(class))
            || head.lemma.is_empty() =>
        {
            Being::Thing
        }
        // A word with a rarer sense of something made counts when it is owned or is part of a compound.
        _ if head.is(Class::Made)
            && (phrase.owner.is_some() || phrase.body < phrase.head)
            && !head.is(Class::Event)
            && !head.is(Class::Place) =>
        {
            Being::Thing
        }
        _ => return None,
    };
    let is_look =
        |token: &Token| [Class::Color, Class::CoatColor, Class::Material].into_iter().any(|class| token.is(class));
    let qualifier = parse
        .modifiers(index)
        .last()
        .filter(|it| matches!(it.tag, Tag::Noun | Tag::Name) && !is_look(it) || it.ordinal && being == Being::Person);
    // Something new that a person has, wears or rides is theirs.
    let clause = parse
        .clause_at(segment, phrase.head)
        .filter(|_| being != Being::Person && phrase.determiner.is_some_and(|at| matches!(parse.word(at), "a" | "an")));
    let bears = clause.filter(|it| {
        it.object == Some(index)
            && matches!(parse.verb(it).lemma, "have" | "wear" | "carry" | "ride" | "own" | "drive" | "keep" | "sit")
    });
    let bearer = bears.and_then(|clause| known[clause.subject?].as_ref()).filter(|it| it.being(cast) == Being::Person);
    // "The man with the black beard" is how one man is told from another.
    let mark = parse.phrases.get(index + 1).filter(|it| {
        it.attached_to == Some(index)
            && parse.word(phrase.end()) == "with"
            && head.is(Class::GenericPerson)
            && parse.word(it.start) == "the"
    });
    let noun = match mark {
        Some(mark) => {
            parse.tokens[phrase.head..mark.end()].iter().map(|it| it.word.as_str()).collect::<Vec<_>>().join(" ").into()
        }
        None if head.word.contains('-') => head.word.clone(),
        None => head.term().into(),
    };
    let owner = root_owner(parse, index, known).or(bearer.filter(|it| it.named().is_some() && it.is_likely()));
    let description = Description {
        noun,
        qualifier: qualifier.map(|token| token.word.clone()).unwrap_or_default(),
        owner: owner.and_then(Reference::named),
        being,
        plural: head.is_plural(),
    };
    let confidence = owner.map_or(1.0, |it| it.confidence);
    Some(Reference { who: Who::Described(description), confidence, gender: gender_of(head), by: By::Noun })
}

/// The named owner nearest the head. A relation's owner must be the direct one: "her father's sister" is not hers.
pub fn root_owner<'a>(parse: &Parse, index: usize, references: &'a [Option<Reference>]) -> Option<&'a Reference> {
    let owners = std::iter::successors(parse.phrases[index].owner, |&owner| parse.phrases[owner].owner);
    let depth = if parse.head(index).is(Class::Human) { 1 } else { 3 };
    owners.take(depth).find_map(|owner| references[owner].as_ref().filter(|it| it.is_likely() && it.named().is_some()))
}
