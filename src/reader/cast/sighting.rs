//! One use of a name, and what its sentence suggests about the bearer. Needs no context.

use std::ops::Range;

use crate::ledger::Term;
use crate::reader::lexicon::{Class, Tag};
use crate::reader::parse::{Parse, Segment, Shape, Token, is_calendar_word};

#[derive(Clone, Debug, Default)]
pub struct Sighting {
    pub phrase: usize,
    pub tokens: Range<usize>,
    pub bytes: Range<u32>,
    pub sentence: usize,
    /// The title, a bar, then the other words: "mr|sherlock holmes".
    pub key: Term,
    pub title: Option<&'static str>,
    /// Its capitals cannot be due to starting a sentence.
    pub certain: bool,
    pub in_speech: bool,
    pub called: bool,
    pub self_named: bool,
    pub has_article: bool,
    pub italic: bool,
    /// It speaks, is spoken to, or has a body or a family.
    pub surely_person: bool,
    pub speaks: bool,
    /// Something is physically done to it, as to a sword or a horn.
    pub handled: bool,
    /// Weights of evidence.
    pub person: u8,
    pub place: u8,
    /// Above zero for female, below for male.
    pub gender: i8,
}

pub fn sightings(parse: &Parse) -> Vec<Sighting> {
    let mut found: Vec<Sighting> = Vec::new();
    for segment in &parse.segments {
        for phrase in segment.phrases.clone() {
            let inside_last = found.last().is_some_and(|last| last.tokens.contains(&parse.phrases[phrase].head));
            if let Some(own) = sight(parse, segment, phrase)
                && !inside_last
            {
                found.push(Sighting {
                    bytes: parse.tokens[own.tokens.start].start..parse.tokens[own.tokens.end - 1].end,
                    ..own
                });
            }
        }
    }
    found
}

/// The key of a name that the author typed, and its title.
pub fn key_of(name: &str) -> (Term, Option<&'static str>) {
    let parse = Parse::new(name);
    let words: Vec<&Token> = parse.tokens.iter().filter(|token| token.is_word() && token.word != "the").collect();
    key(&words)
}

fn key(words: &[&Token]) -> (Term, Option<&'static str>) {
    let title_of = |token: &Token| crate::reader::lexicon::value(Class::Title, &token.word);
    let titles = words.iter().take_while(|token| title_of(token).is_some()).count();
    // In "Mr King" and "Mrs Bishop" the last word is the surname.
    let titles = if titles == words.len() && titles > 1 && words[0].is(Class::Honorific) { titles - 1 } else { titles };
    let gendered = words[..titles].iter().find(|token| token.is(Class::Female) || token.is(Class::Male));
    let title = gendered.or(words[..titles].last()).and_then(|token| title_of(token));
    let mut key = Term::new(title.unwrap_or_default());
    key.push('|');
    let is_initial = |token: &Token| {
        (token.word.len() == 1 || token.is(Class::Particle) && !token.capitalised) && words.len() > titles + 1
    };
    for (place, token) in words[titles..].iter().filter(|token| !is_initial(token)).enumerate() {
        key.push_str(if place == 0 { "" } else { " " });
        key.push_str(&token.word);
    }
    (key, title)
}

fn sight(parse: &Parse, segment: &Segment, index: usize) -> Option<Sighting> {
    let (phrase, head) = (&parse.phrases[index], parse.head(index));
    let lone_capital = phrase.shape == Shape::Common && head.capitalised && head.initial && phrase.start == phrase.head;
    if phrase.shape != Shape::Name && !lone_capital {
        return None;
    }
    let mut tokens = phrase.name_start..phrase.end();
    while tokens.len() > 1 && parse.tokens[tokens.start].is(Class::NamePrefix) {
        tokens.start += 1;
    }
    let lone = tokens.len() == 1;
    let dated = is_calendar_word(head.word.trim_end_matches('s'))
        && !matches!(head.word.as_str(), "may" | "june" | "april" | "august");
    let month = lone && is_calendar_word(&head.word) && phrase.preposition.is_some();
    if lone && (head.word.len() == 1 || dated || month || head.is(Class::Honorific)) {
        return None;
    }
    // "The Witch of the West", "the Duke of York".
    let takes_of = head.is(Class::Title) || phrase.determiner.is_some() && head.ordinary;
    let complement = parse
        .phrases
        .get(index + 1)
        .filter(|next| next.attached_to == Some(index) && next.shape == Shape::Name && !next.is_owner);
    if let Some(next) = complement
        && takes_of
        && parse.word(phrase.end()) == "of"
    {
        tokens.end = next.end();
    }
    let words: Vec<&Token> = parse.tokens[tokens.clone()].iter().filter(|token| token.word != "the").collect();
    let (key, title) = key(&words);
    let mut sighting = Sighting {
        phrase: index,
        sentence: segment.sentence,
        key,
        title,
        certain: phrase.shape == Shape::Name && (!head.initial || !lone),
        in_speech: segment.quote.is_some(),
        called: phrase.vocative && segment.quote.is_some() && !(head.initial && head.ordinary),
        has_article: phrase.determiner.is_some() || phrase.owner.is_some(),
        italic: head.italic && parse.tokens.get(phrase.start.wrapping_sub(1)).is_none_or(|before| !before.italic),
        tokens,
        ..Sighting::default()
    };
    weigh(parse, segment, &mut sighting);
    Some(sighting)
}

fn weigh(parse: &Parse, segment: &Segment, sighting: &mut Sighting) {
    let (index, phrase, head) = (sighting.phrase, &parse.phrases[sighting.phrase], parse.head(sighting.phrase));
    let clause = parse.clause_led_by(segment, index);
    let verb = clause.map(|clause| parse.verb(clause));
    let beside_speech = parse.has_speech(segment.sentence);
    let speaks = verb.is_some_and(|verb| verb.is(Class::Speech)) && beside_speech && segment.quote.is_none();
    let owned = phrase.is_owner.then(|| parse.phrases.get(index + 1).filter(|it| it.owner == Some(index))).flatten();
    let owns_body = owned.is_some_and(|it| {
        [Class::Body, Class::Kin, Class::Garment].into_iter().any(|class| parse.tokens[it.head].is(class))
    });
    let restated = phrase
        .restates
        .or_else(|| parse.phrases.get(index + 1).filter(|it| it.restates == Some(index)).map(|_| index + 1));
    let described = restated.map(|other| parse.head(other));
    let acts = verb.is_some_and(|verb| !verb.is(Class::Linking) || verb.is(Class::Physical));
    let is_being = described.is_some_and(|noun| !noun.is(Class::Artifact));
    sighting.speaks = speaks;
    sighting.surely_person = speaks || owns_body || is_being || sighting.called;
    let done_to =
        parse.clauses[segment.clauses.clone()].iter().find(|it| it.object == Some(index)).map(|it| parse.verb(it));
    sighting.handled = described.is_some() && !is_being
        || verb.is_some_and(|verb| verb.is(Class::Destroying) && parse.has(segment.tokens.clone(), Class::Fragment))
        || done_to
            .is_some_and(|verb| verb.is(Class::Wielding) || verb.is(Class::Destroying) || verb.is(Class::Selling));
    sighting.person = 4 * u8::from(speaks)
        + 2 * u8::from(owns_body)
        + 3 * u8::from(is_being)
        + u8::from(acts)
        + u8::from(phrase.is_owner)
        + u8::from(sighting.called);
    sighting.place = phrase.preposition.filter(|_| !phrase.is_owner).map_or(0, |at| match parse.word(at) {
        "in" | "into" | "near" | "outside" => 3,
        _ => u8::from(parse.tokens[at].is(Class::Locative) || parse.word(at) == "to"),
    });
    let given = head.is(Class::FemaleName) || head.is(Class::MaleName);
    // An ordinary word that opens a sentence is a name only if it speaks, or acts with no article where one is due.
    let countable =
        [Class::Animal, Class::Human, Class::Artifact, Class::Plant].into_iter().any(|class| head.is(class))
            && !head.is_plural();
    let stands_as_name = if phrase.shape == Shape::Name {
        verb.is_some() || phrase.is_owner || given
    } else {
        speaks || countable && owns_body
    };
    sighting.certain |= stands_as_name;
    sighting.self_named = segment.quote.is_none()
        && (parse.reads(phrase.start.wrapping_sub(3), "my name is")
            || parse.reads(phrase.start.wrapping_sub(2), "call me")
            || parse.reads(phrase.start.wrapping_sub(2), "i am") && !phrase.is_owner
            || parse.reads(phrase.start.wrapping_sub(2), "i ,") && parse.word(phrase.end()) == ",");
    let of_word = |token: &Token| i8::from(token.is(Class::Female)) - i8::from(token.is(Class::Male));
    sighting.gender = 3 * described.map_or(0, of_word);
    if clause.is_some() && segment.quote.is_none() {
        // The next pronoun is likely to be this subject's, unless someone else comes first.
        let later = parse.tokens.iter().enumerate().skip(sighting.tokens.end).take(30);
        let narrated = later.filter(|(at, _)| !parse.quotes.iter().any(|quote| quote.tokens.contains(at)));
        let next = narrated.map(|(_, token)| token).find(|token| {
            token.tag == Tag::Name
                || token.is_noun(Class::Human)
                || of_word(token) != 0
                    && token.tag != Tag::Noun
                    && !matches!(token.word.as_str(), "him")
                    && !(token.word == "her" && token.tag == Tag::Pronoun)
        });
        // In "Noreen is his sister", the pronoun is someone else's.
        let equated =
            clause.is_some_and(|it| parse.verb(it).lemma == "be" && parse.tag(it.verb + 1) == Some(Tag::Possessive));
        let vote = next.filter(|token| matches!(token.tag, Tag::Pronoun | Tag::Possessive) && !equated);
        sighting.gender += vote.map_or(0, |token| {
            of_word(token) * if token.tag == Tag::Possessive || token.word.ends_with("self") { 2 } else { 1 }
        });
    }
}
