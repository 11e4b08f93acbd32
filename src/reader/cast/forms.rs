//! Adds up the sightings of each distinct way of writing a name.

use rustc_hash::FxHashMap;

use super::sighting::key_of;
use crate::ledger::{EntityKind, Term};
use crate::manuscript::one_line;
use crate::reader::Given;
use crate::reader::Parsed;
use crate::reader::lexicon::{self, Class};

#[derive(Debug, Default)]
pub struct NameForm {
    pub key: Term,
    pub text: String,
    pub title: Option<&'static str>,
    pub parts: Vec<Term>,
    /// The author's cast entry that lists it.
    pub declared: Option<usize>,
    /// The first paragraph that uses it.
    pub debut: Option<usize>,
    pub count: u32,
    pub certain: u32,
    pub narrated: u32,
    pub called: u32,
    pub called_by_narrator: u32,
    pub self_named: u32,
    pub articles: u32,
    pub italics: u32,
    pub person: u32,
    pub place: u32,
    pub surely_person: u32,
    pub handled: u32,
    pub speaks: u32,
    /// Called by name in a turn next to one of the narrator's.
    pub answered_by_narrator: u32,
    pub female: u32,
    pub male: u32,
    /// The sentences of narration that use it, in order.
    pub sentences: Vec<(u32, u32)>,
}

impl NameForm {
    fn new(key: Term, title: Option<&'static str>, text: &str) -> NameForm {
        let parts = key.split(['|', ' ']).skip(1).filter(|part| !part.is_empty()).map(Term::from).collect();
        NameForm { text: one_line(&text.replace(['*', '_'], "")), key, title, parts, ..NameForm::default() }
    }

    pub fn last_is(&self, class: Class) -> bool {
        let head = self.parts.iter().take_while(|part| *part != "of").last();
        head.is_some_and(|part| is(class, part) || lexicon::look_up(part).noun.classes.has(class))
    }

    pub fn given_name_is(&self, class: Class) -> bool {
        let takes_given = self.parts.len() > 1 || self.title.is_none_or(|title| is(Class::GivenTitle, title));
        takes_given && self.parts.first().is_some_and(|part| is(class, part))
    }
}

pub fn is(class: Class, word: &str) -> bool {
    lexicon::value(class, word).is_some()
}

/// In order of first appearance, after those that the author lists.
pub fn tally(paragraphs: &[&Parsed], given: &Given) -> Vec<NameForm> {
    let mut forms: Vec<NameForm> = Vec::new();
    let mut places: FxHashMap<Term, usize> = FxHashMap::default();
    for (index, entity) in given.entities.iter().enumerate() {
        for text in std::iter::once(&entity.name).chain(&entity.aliases) {
            let (key, title) = key_of(text);
            if *places.entry(key.clone()).or_insert(forms.len()) == forms.len() {
                forms.push(NameForm { declared: Some(index), certain: 1, ..NameForm::new(key, title, text) });
            }
        }
    }
    for (number, paragraph) in paragraphs.iter().enumerate().filter(|(_, paragraph)| !paragraph.is_heading) {
        for sighting in &paragraph.sightings {
            let place = places.get(&sighting.key).copied().unwrap_or_else(|| {
                places.insert(sighting.key.clone(), forms.len());
                forms.push(NameForm::new(sighting.key.clone(), sighting.title, paragraph.text_at(&sighting.bytes)));
                forms.len() - 1
            });
            let form = &mut forms[place];
            if form.declared.is_none() && !form.text.contains(char::is_lowercase) {
                form.text = NameForm::new(Term::default(), None, paragraph.text_at(&sighting.bytes)).text;
            }
            form.debut.get_or_insert(number);
            form.count += 1;
            form.certain += u32::from(sighting.certain);
            form.narrated += u32::from(!sighting.in_speech);
            form.called += u32::from(sighting.called && !paragraph.spoken_by_i);
            form.called_by_narrator += u32::from(sighting.called && paragraph.spoken_by_i);
            form.self_named += u32::from(sighting.self_named);
            form.articles += u32::from(sighting.has_article);
            form.italics += u32::from(sighting.italic);
            form.person += u32::from(sighting.person);
            form.place += u32::from(sighting.place);
            form.surely_person += u32::from(sighting.surely_person);
            form.speaks += u32::from(sighting.speaks);
            form.handled += u32::from(sighting.handled);
            let beside_i = [number.wrapping_sub(1), number + 1]
                .into_iter()
                .any(|at| paragraphs.get(at).is_some_and(|it| it.spoken_by_i));
            form.answered_by_narrator += u32::from(sighting.called && beside_i && !paragraph.spoken_by_i);
            form.female += sighting.gender.max(0) as u32;
            form.male += (-sighting.gender).max(0) as u32;
            if !sighting.in_speech {
                form.sentences.push((number as u32, sighting.sentence as u32));
            }
        }
    }
    forms
}

pub fn kind(forms: &[&NameForm]) -> EntityKind {
    let sum = |count: fn(&NameForm) -> u32| forms.iter().map(|form| count(form)).sum::<u32>();
    let (count, person, place) = (sum(|it| it.count), sum(|it| it.person), sum(|it| it.place));
    let titled = forms.iter().any(|form| form.title.is_some());
    let given = forms.iter().any(|form| form.given_name_is(Class::FemaleName) || form.given_name_is(Class::MaleName));
    let with_article = sum(|it| it.articles) * 2 > count;
    let clearly_person = person >= 4 && person > place && person * 2 >= count + 2 * u32::from(with_article) * count / 3;
    let ends_in = |class| {
        forms.iter().any(|form| {
            form.last_is(class) && (form.parts.len() > 1 || with_article)
                || class == Class::PlaceWord
                    && form.parts.len() > 1
                    && matches!(form.parts[0].as_str(), "port" | "mount" | "lake" | "fort" | "cape" | "loch")
        })
    };
    if sum(|it| it.italics) * 2 > count && sum(|it| it.called) == 0 && !titled
        || !titled
            && !given
            && sum(|it| it.surely_person) == 0
            && sum(|it| it.handled) * 3 >= count
            && (sum(|it| it.handled) > 1 || sum(|it| it.female + it.male) < 2)
            && place <= 1
            && !ends_in(Class::Human)
            && !ends_in(Class::PlaceWord)
    {
        EntityKind::Object
    } else if titled && !ends_in(Class::PlaceWord)
        || clearly_person && !ends_in(Class::OrganisationWord)
        || ends_in(Class::Human) && (person > 0 || forms[0].parts.len() > 2)
    {
        EntityKind::Character
    } else if ends_in(Class::OrganisationWord) {
        EntityKind::Organisation
    } else if ends_in(Class::PlaceWord) && (!given || place > person) {
        EntityKind::Place
    } else if given && !with_article && place <= person + 2 {
        EntityKind::Character
    } else if place > person {
        EntityKind::Place
    } else if with_article {
        EntityKind::Object
    } else if person > 0 {
        EntityKind::Character
    } else {
        EntityKind::Other
    }
}
