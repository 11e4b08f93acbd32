//! What a sheet's labelled fields say: names, gender and facts.

use rustc_hash::FxHashSet;

use super::sheets::Field;
use super::words::{as_name, has, is_a, words};
use crate::ledger::{Category, Gender};
use crate::manuscript::{capitalise, one_line, small_number};
use crate::reader::{is_colour_of, is_kinship};

/// In bytes. A longer value is a description, and no fact.
const LONGEST_VALUE: usize = 60;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Names,
    Gender,
    Age,
    Colour(&'static str),
    Status,
    /// Free words on how they look.
    Looks,
    /// A fact under this attribute.
    Plain(&'static str, Category),
}

const LABELS: [(&str, Meaning); 17] = [
    (
        "name|full name|fullname|real name|birth name|alias|aliases|nickname|nicknames|aka|a k a|also known as|known as|\
         other names|goes by|also called",
        Meaning::Names,
    ),
    ("gender|sex|pronouns|pronoun", Meaning::Gender),
    ("age|age at start|current age|age at opening", Meaning::Age),
    ("eyes|eye|eye color|eye colour|eyecolor", Meaning::Colour("eye")),
    ("hair|hair color|hair colour|haircolor", Meaning::Colour("hair")),
    ("status|fate", Meaning::Status),
    (
        "appearance|looks|description|physical description|physical appearance|physical|features|physical traits|\
         distinguishing features|distinctive features|distinguishing marks|marks|scar|scars|notes",
        Meaning::Looks,
    ),
    ("height", Meaning::Plain("height", Category::Appearance)),
    ("build|body type", Meaning::Plain("build", Category::Appearance)),
    ("handedness|dominant hand", Meaning::Plain("handedness", Category::Appearance)),
    ("species|race", Meaning::Plain("species", Category::Appearance)),
    ("occupation|job|profession", Meaning::Plain("occupation", Category::Status)),
    ("rank", Meaning::Plain("rank", Category::Status)),
    ("home|residence|lives|lives in|hometown", Meaning::Plain("home", Category::Places)),
    ("born|birthday|date of birth", Meaning::Plain("born", Category::Timeline)),
    ("population", Meaning::Plain("population", Category::Places)),
    ("region", Meaning::Plain("region", Category::Places)),
];

fn meaning(label: &str) -> Option<Meaning> {
    let label = words(&label.replace("(s)", "").replace("(es)", "")).collect::<Vec<_>>().join(" ");
    LABELS.iter().find(|(labels, _)| labels.split('|').any(|it| it == label)).map(|(_, meaning)| *meaning)
}

pub fn is_label(text: &str) -> bool {
    meaning(text).is_some() || is_kinship(text)
}

/// What one field comes to.
#[derive(Debug, PartialEq)]
pub enum Said {
    Alias(String),
    Gender(Gender),
    Fact {
        attribute: &'static str,
        value: String,
        category: Category,
    },
    /// Someone is this relation of the sheet's subject.
    Kin {
        who: String,
        relation: String,
    },
}

fn looks(attribute: &'static str, value: String) -> Said {
    Said::Fact { attribute, value, category: Category::Appearance }
}

/// “Hazel with green flecks” is either, so that the prose may call it either.
fn colour(part: &'static str, text: &str) -> Option<Said> {
    let all: Vec<String> = words(text).collect();
    let mut colours: Vec<&str> = all.iter().map(String::as_str).filter(|word| is_colour_of(part, word)).collect();
    let mut seen = FxHashSet::default();
    colours.retain(|colour| seen.insert(*colour));
    let value = match colours[..] {
        [] => return None,
        [shade @ ("dark" | "fair"), colour] => format!("{shade} {colour}"),
        _ => colours.join("-"),
    };
    Some(looks(if part == "eye" { "eye_color" } else { "hair_color" }, value))
}

/// “Brown (his sister has blue)” is brown.
fn without_relatives(value: &str) -> String {
    value.split(['(', ')', ';']).filter(|part| !words(part).any(|word| is_kinship(&word))).collect::<Vec<_>>().join(" ")
}

fn age(value: &str) -> Option<u32> {
    let all: Vec<String> = words(value.split(['(', ',']).next()?).collect();
    let number = |word: &String| word.parse().ok().or(small_number(word).map(|(number, _)| number));
    let has_only_one = value.split(|c: char| !c.is_ascii_digit()).filter(|it| (1..4).contains(&it.len())).count() <= 1;
    let is_exact = has_only_one && !value.contains(['~', '+', '?']);
    let (numbers, rest) = all.split_at(all.iter().take_while(|word| number(word).is_some()).count());
    let is_years =
        rest.iter().all(|word| ["years", "year", "old", "yo", "at", "the", "start"].contains(&word.as_str()));
    (is_exact && is_years && !numbers.is_empty())
        .then(|| numbers.iter().filter_map(number).fold(0, u32::saturating_add))
}

/// Looks in a list with no verb: “tall, 34, grey eyes, hair in a black plait”.
fn scraps(value: &str, is_description: bool) -> Vec<Said> {
    let mut all = Vec::new();
    let is_clause = |text: &&str| words(text).any(|word| is_a("clause", &word) || is_kinship(&word));
    let lists = value.split(['.', ';']).filter(|text| !is_clause(text));
    for scrap in
        lists.flat_map(|it| it.split([',', '(', ')'])).flat_map(|it| it.split(" and ")).filter(|it| !has("hedge", it))
    {
        let own: Vec<String> = words(scrap).collect();
        let is_bare = own.len() <= 5
            && !own.iter().any(|word| ["her", "his", "their", "s", "has", "had", "with"].contains(&word.as_str()));
        match own.last().map(String::as_str) {
            Some("eyes" | "eyed") if is_bare => all.extend(colour("eye", scrap)),
            Some("hair" | "haired") if is_bare => all.extend(colour("hair", scrap)),
            _ if is_description && own.len() <= 3 && scrap.contains(|c: char| c.is_ascii_digit()) => {
                let years = age(scrap.trim().trim_start_matches("aged ").trim_start_matches("age "));
                all.extend(years.filter(|years| *years < 120).map(|years| looks("age", years.to_string())));
            }
            _ => {}
        }
    }
    all
}

fn kin(field: &Field) -> Vec<Said> {
    let relation_in = |text: &str| {
        let own: Vec<String> = words(text)
            .filter(|it| !["her", "his", "their", "older", "younger", "elder", "twin"].contains(&it.as_str()))
            .collect();
        own.first().filter(|word| own.len() == 1 && is_kinship(word)).cloned()
    };
    if let Some(relation) = relation_in(&field.label) {
        let who = as_name(field.value.split(['(', ',']).next().unwrap_or_default()).map(|(name, _)| name);
        let is_anyone =
            |who: &String| !has("hedge", &field.value) && !["None", "Deceased", "Dead"].contains(&who.as_str());
        return Vec::from_iter(who.filter(is_anyone).map(|who| Said::Kin { who, relation }));
    }
    let who = field.label.split(' ').map(capitalise).collect::<Vec<_>>().join(" ");
    let is_someone = !field.label.is_empty() && !super::words::is_in_plain_words(&who);
    Vec::from_iter(relation_in(&field.value).filter(|_| is_someone).map(|relation| Said::Kin { who, relation }))
}

impl Field {
    /// Whether it is free words, which may be sentences.
    pub fn is_description(&self) -> bool {
        self.label.is_empty() || meaning(&self.label) == Some(Meaning::Looks)
    }

    /// Whether only a person has it.
    pub fn is_personal(&self) -> bool {
        matches!(
            meaning(&self.label),
            Some(Meaning::Gender | Meaning::Colour(_) | Meaning::Plain("occupation" | "build", _))
        )
    }

    pub fn said(&self) -> Vec<Said> {
        let value = self.value.trim_end_matches([']', '.']);
        let is_blank = value.starts_with(['[', '{', '<', '?'])
            || ["tbd", "n/a", "none", "unknown"].contains(&value.to_lowercase().as_str());
        let is_plain = !has("hedge", value) && !value.contains('?');
        let short = Some(one_line(value)).filter(|it| it.len() <= LONGEST_VALUE && !it.contains('?'));
        match meaning(&self.label) {
            _ if is_blank => Vec::new(),
            None if self.label.is_empty() => scraps(value, false),
            None => kin(self),
            Some(Meaning::Looks) => scraps(value, true),
            Some(Meaning::Names) => {
                let unexplained: String = value.split(['(', ')']).step_by(2).collect();
                let names = unexplained.split([',', '/', ';']).flat_map(|it| it.split(" or ")).filter_map(as_name);
                names.flat_map(|(name, nickname)| std::iter::once(name).chain(nickname)).map(Said::Alias).collect()
            }
            Some(Meaning::Gender) => match words(value).next().unwrap_or_default().as_str() {
                "female" | "f" | "woman" | "girl" | "she" => vec![Said::Gender(Gender::Female)],
                "male" | "m" | "man" | "boy" | "he" => vec![Said::Gender(Gender::Male)],
                _ => Vec::new(),
            },
            Some(Meaning::Age) => Vec::from_iter(age(value).map(|years| looks("age", years.to_string()))),
            // Every colour that it names is allowed, so a hedge does no harm.
            Some(Meaning::Colour(part)) => Vec::from_iter(
                colour(part, &without_relatives(value))
                    .filter(|_| !value.contains('?') && !words(value).any(|it| it == "not")),
            ),
            // A sheet tells how someone ends, so a death holds from the first page only if it says so.
            Some(Meaning::Status)
                if words(value).any(|it| ["dead", "deceased", "died", "dies"].contains(&it.as_str())) =>
            {
                let is_from_the_start =
                    ["before the", "prior to the", "at the start"].iter().any(|it| value.to_lowercase().contains(it))
                        && ["story", "book", "novel", "start"].iter().any(|it| value.to_lowercase().contains(it));
                let (attribute, value) =
                    if is_from_the_start { ("status", Some("dead".into())) } else { ("fate", short) };
                Vec::from_iter(value.map(|value| Said::Fact { attribute, value, category: Category::Status }))
            }
            Some(Meaning::Status) => Vec::new(),
            Some(Meaning::Plain(attribute, category)) => {
                let is_checked = category == Category::Appearance && attribute != "species";
                let first =
                    value.split([',', '(']).next().map(one_line).filter(|it| is_plain && it.split(' ').count() <= 3);
                Vec::from_iter(if is_checked { first } else { short }.map(|value| Said::Fact {
                    attribute,
                    value,
                    category,
                }))
            }
        }
    }
}
