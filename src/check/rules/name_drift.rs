use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Basis, Conflict, Fixing, Rule, Severity, Story, Subtype};
use crate::check::LEAST_CONFIDENCE;
use crate::ledger::{EntityKind, Mention, Name, Term};
use crate::manuscript::small_number;

pub static RULE: Rule = Rule {
    name: "name-drift",
    subtype: Subtype::NOMENCLATURE,
    severity: Severity::Major,
    summary: "A name's spelling drifts",
    reason: "The two spellings are close, never appear together, and the rarer is not introduced as someone new.",
    page: "\
Catches a name that is spelt another way, by a letter or two, or by more where the title or the rest of the name is
the same:

    Mrs Thistlewood was a widow.
    ...
    Mrs Thistleton had the whole story from her maid.

Lets pass: two people with similar names who appear together, have different given names or are introduced apart;
nicknames; family plurals; and any spelling that you list as an alias in story/canon.toml.",
    check,
    basis: Basis::Names,
    fix,
    ..Rule::USUAL
};

/// One word of a name, and everywhere that it is used.
struct Spelling<'a> {
    word: &'a str,
    /// A bit for each letter that it has.
    letters: u64,
    familiar: bool,
    names: Vec<&'a Name>,
    mentions: Vec<&'a Mention>,
}

/// Endings that make another word from a name: a family, a pet name, a people.
const ENDINGS: [&str; 17] =
    ["s", "es", "ies", "y", "ie", "ey", "a", "n", "an", "ian", "ish", "ese", "er", "ers", "ans", "i", "ic"];

fn check(story: &Story) -> Vec<Conflict> {
    let spellings = spellings(story);
    let mut by_initial: FxHashMap<char, Vec<&Spelling>> = FxHashMap::default();
    let initial = |word: &str| word.chars().next().map_or(' ', |c| if c == 'k' { 'c' } else { c });
    for spelling in &spellings {
        by_initial.entry(initial(spelling.word)).or_default().push(spelling);
    }
    let surest = |odd: &Spelling| {
        let usual =
            by_initial[&initial(odd.word)].iter().filter(|usual| may_be_close(usual, odd) && is_displaced(usual, odd));
        usual.filter_map(|usual| drift(story, usual, odd)).max_by(|a, b| a.confidence.total_cmp(&b.confidence))
    };
    spellings.par_iter().filter_map(surest).collect()
}

fn spellings<'a>(story: &Story<'a>) -> Vec<Spelling<'a>> {
    let mut places: FxHashMap<&str, usize> = FxHashMap::default();
    let mut found: Vec<Spelling> = Vec::new();
    // For each name, the spellings of its words.
    let mut own: Vec<Option<Vec<usize>>> = vec![None; story.record.names.len()];
    for mention in &story.record.mentions {
        let name = &story.record.names[mention.name as usize];
        let enter = |(word, &familiar): (&'a Term, &bool)| {
            let place = *places.entry(word).or_insert(found.len());
            if place == found.len() {
                let letters = crate::manuscript::letter_bits(word);
                found.push(Spelling { word, letters, familiar, names: Vec::new(), mentions: Vec::new() });
            }
            let names = &mut found[place].names;
            if names.len() < 12 && names.last().is_none_or(|last| !std::ptr::eq(*last, name)) {
                names.push(name);
            }
            place
        };
        let words = name.parts.iter().zip(&name.familiar).filter(|(word, _)| (3..40).contains(&word.len()));
        for &place in own[mention.name as usize].get_or_insert_with(|| words.map(enter).collect()).iter() {
            found[place].mentions.push(mention);
        }
    }
    found
}

/// Each letter that the other word lacks takes an edit, which rules out most pairs cheaply.
fn may_be_close(a: &Spelling, b: &Spelling) -> bool {
    let least_edits = (a.letters & !b.letters).count_ones().max((b.letters & !a.letters).count_ones()) as usize;
    let starts_alike = a.word.as_bytes()[..2] == b.word.as_bytes()[..2];
    a.word.len().abs_diff(b.word.len()) <= 3
        && (starts_alike || least_edits < 2 || least_edits * 3 + 2 <= a.word.len().min(b.word.len()))
}

/// The odd spelling is much the rarer, or takes over once the usual one has stopped.
fn is_displaced(usual: &Spelling, odd: &Spelling) -> bool {
    let (many, few) = (usual.mentions.len(), odd.mentions.len());
    let comes_later = odd.mentions[0].passage > usual.mentions[0].passage;
    let takes_over = usual.mentions.last().is_some_and(|last| last.passage < odd.mentions[0].passage);
    usual.word != odd.word
        && (few <= 2 && (many > few + 1 || many >= few && comes_later)
            || few * 6 <= many && few < 8
            || takes_over && (few <= many + 1 || few <= 3))
}

fn drift(story: &Story, usual: &Spelling, odd: &Spelling) -> Option<Conflict> {
    let (a, b) = (usual.word, odd.word);
    let is_derived = |long: &str, short: &str| {
        let stems = [Some(short), short.strip_suffix(['e', 'a', 'y', 'o']), short.strip_suffix("ie")];
        stems.into_iter().flatten().any(|stem| long.strip_prefix(stem).is_some_and(|ending| ENDINGS.contains(&ending)))
    };
    let letters = |word: &str| word.replace(['-', '\''], "").replace("men", "man");
    let length = a.chars().count().min(b.chars().count());
    let shared_start = a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count();
    if odd.familiar && usual.familiar && usual.names.iter().any(|it| it.parts.len() > 2)
        || [a, b].iter().any(|it| it.contains(['-', '\'']) || it.contains("men")) && letters(a) == letters(b)
        || a.contains('\'') && (a.len() < 8 || !b.contains('\''))
        || is_derived(a, b)
        || is_derived(b, a)
    {
        return None;
    }
    let edits = strsim::osa_distance(a, b);
    let closeness = match edits {
        1 if length >= 5 => 0.85,
        1 if length == 4 => 0.62,
        2.. if shared_start < 2 && edits * 3 > length.saturating_sub(2) => return None,
        2 if length >= 8 => 0.75,
        2 if length >= 6 => 0.56,
        _ if shared_start >= 5 && length >= 8 => 0.4 + 0.16 * story.shortness(),
        1..=4 if length > 2 * edits || shared_start >= 4 => 0.42,
        _ if shared_start >= 4 => 0.36,
        _ if shared_start >= 2 => 0.18 + 0.06 * shared_start as f32 + 0.08 * story.shortness(),
        _ => return None,
    };
    let [ours, theirs] = [odd, usual].map(|spelling| {
        spelling.names.iter().flat_map(|name| &name.parts).filter(|part| *part != spelling.word).collect::<Vec<_>>()
    });
    let same_rest =
        ours.iter().any(|part| theirs.contains(part)) && (!odd.names[0].generic || edits <= 2 || shared_start >= 4);
    let same_title = odd.names.iter().any(|name| {
        name.title.is_some()
            && usual
                .names
                .iter()
                .any(|other| other.title == name.title || other.text.split(' ').next() == name.text.split(' ').next())
    });
    let entity = |spelling: &Spelling| story.record.entity(spelling.mentions[0].entity);
    let (known, stranger) = (entity(usual), entity(odd));
    let near = |mention: &&Mention| {
        let paragraph = mention.passage.quote.paragraph;
        let next = usual.mentions.partition_point(|it| it.passage.quote.paragraph < paragraph);
        usual.mentions[next..]
            .iter()
            .take_while(|it| it.passage.quote.paragraph == paragraph)
            .any(|it| it.passage.quote == mention.passage.quote)
    };
    let kinds = [known.kind, stranger.kind];
    let is_main = usual.mentions.len() >= 12
        && edits == 1
        && kinds == [EntityKind::Character; 2]
        && odd.mentions.iter().any(|it| !it.in_speech);
    let factors = [
        (same_rest, 1.6),
        (same_title, 1.35),
        (
            !same_title
                && !same_rest
                && odd.names[0].title.is_some()
                && kinds == [EntityKind::Character; 2]
                && shared_start >= 4
                && usual.names.iter().any(|it| it.parts.len() > 1 && it.parts.last().is_some_and(|last| last == a)),
            1.0 + 0.5 * story.shortness(),
        ),
        (!same_title && !same_rest && shared_start < 4 && edits > 2, 0.5),
        (kinds == [EntityKind::Object; 2], 0.8 + 0.9 * story.shortness()),
        // Dialect and slips of the tongue reshape the names of things.
        (
            known.kind != EntityKind::Character && odd.mentions.iter().all(|it| it.in_speech),
            0.45 + 0.6 * story.shortness(),
        ),
        (usual.mentions.iter().all(|it| it.in_speech), 0.4 + 0.65 * story.shortness()),
        (stranger.kind == EntityKind::Other && known.kind == EntityKind::Other, 0.75),
        (!ours.is_empty() && !same_rest, if theirs.is_empty() { 0.8 } else { 0.3 }),
        (
            odd.familiar,
            if kinds == [EntityKind::Object; 2] {
                0.9
            } else if same_rest || same_title {
                0.7
            } else if usual.familiar {
                0.5
            } else {
                0.62
            },
        ),
        (odd.mentions.iter().any(near), 0.35),
        (odd.mentions[0].introduces, 0.5),
        (odd.familiar && usual.familiar && !same_rest && !same_title, 0.5 + 0.5 * story.shortness()),
        (known.gender.is_some() && stranger.gender.is_some() && known.gender != stranger.gender, 0.5),
        (
            known.kind != stranger.kind && kinds.contains(&EntityKind::Character) && kinds.contains(&EntityKind::Place),
            0.7,
        ),
        (odd.mentions.len() > 2, 0.85),
        // Among hundreds of names some are bound to be alike, unless one is a main character's.
        (!same_rest && !same_title && !is_main, 1.0 / (1.0 + (story.record.names.len() as f32 / 300.0).powi(2)).sqrt()),
        (a.starts_with(char::is_numeric) || small_number(a.split('-').next().unwrap_or(a)).is_some(), 0.4),
        (usual.familiar && known.kind != EntityKind::Character && odd.mentions.iter().all(|it| it.in_speech), 0.6),
        (usual.mentions.len() < 3 || odd.mentions.iter().all(|it| it.in_speech), 0.6 + 0.42 * story.shortness()),
    ];
    let confidence = factors.iter().filter(|(holds, _)| *holds).map(|(_, factor)| factor).product::<f32>() * closeness;
    if confidence < LEAST_CONFIDENCE {
        return None;
    }
    let is_like = |mention: &Mention| {
        let (name, odd) = (&story.record.names[mention.name as usize], odd.names[0]);
        name.title == odd.title
            && name.parts.len() == odd.parts.len()
            && name.parts.iter().all(|it| it == usual.word || odd.parts.contains(it))
    };
    let like = usual.mentions.iter().find(|it| is_like(it));
    let (first, example) = (odd.mentions[0], like.unwrap_or(&usual.mentions[0]));
    // Where the rest of the two names differs, only the word itself is compared.
    let text = |mention: &Mention, word: &str| {
        let name = story.record.names[mention.name as usize].text.as_str();
        name.split(' ').find(|it| like.is_none() && it.to_lowercase() == word).unwrap_or(name)
    };
    let source = story.where_from(example.passage.quote.paragraph, first.passage.quote.paragraph);
    Some(Conflict {
        subject: example.entity,
        passage: first.passage,
        evidence: vec![example.passage],
        further: odd.mentions[1..].iter().map(|mention| mention.passage).collect(),
        message: format!(
            "“{}” looks like a misspelling of “{}”, as it is written {source}",
            text(first, b),
            text(example, a)
        ),
        confidence: confidence.min(0.97),
        breaks_lock: false,
        cited: None,
        about: None,
    })
    .filter(|_| !odd.names.iter().any(|name| name.declared))
}

/// Respells the odd word of the name as the nearest word of the usual one.
fn fix(Fixing { book, finding, .. }: &Fixing) -> Option<(String, String)> {
    let words = |span| book.quote(span).split(|c: char| !c.is_alphanumeric() && c != '-').collect::<Vec<_>>();
    let (odd, usual) = (words(finding.passage.focus), words(finding.evidence.first()?.focus));
    let pairs = odd.iter().filter(|it| !usual.contains(it)).flat_map(|odd| usual.iter().map(move |it| (*odd, *it)));
    let closest = pairs.max_by(|a, b| strsim::jaro_winkler(a.0, a.1).total_cmp(&strsim::jaro_winkler(b.0, b.1)))?;
    Some((closest.0.to_owned(), closest.1.to_owned()))
}
