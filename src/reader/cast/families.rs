//! Groups the forms of names by who bears them, keeping apart relatives who share a surname.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::forms::{NameForm, is, kind};
use crate::ledger::{EntityKind, Gender};
use crate::reader::Given;
use crate::reader::lexicon::{self, Class};

#[derive(Debug, Default)]
pub struct Bearer {
    pub forms: Vec<usize>,
    pub declared: Option<usize>,
}

impl Bearer {
    pub fn gender(&self, forms: &[NameForm]) -> Option<Gender> {
        gender(self.forms.iter().map(|&form| &forms[form]))
    }
}

/// A title settles it; otherwise pronouns and well-known given names vote.
fn gender<'a>(forms: impl Iterator<Item = &'a NameForm>) -> Option<Gender> {
    let (mut female, mut male) = (0, 0);
    for form in forms {
        let weight = |title_class, name_class| {
            let by_word = form.title.is_none() && form.last_is(title_class) && form.last_is(Class::Human);
            1000 * u32::from(form.title.is_some_and(|title| is(title_class, title)))
                + 5 * u32::from(form.given_name_is(name_class) || by_word)
        };
        female += form.female + weight(Class::Female, Class::FemaleName);
        male += form.male + weight(Class::Male, Class::MaleName);
    }
    if female * 2 > male * 3 {
        Some(Gender::Female)
    } else if male * 2 > female * 3 {
        Some(Gender::Male)
    } else {
        None
    }
}

struct Grouping<'a> {
    forms: &'a [NameForm],
    bearers: Vec<Bearer>,
    /// The bearers of each word of a name, and of each title.
    by_word: FxHashMap<&'a str, Vec<usize>>,
    /// The forms that are one word with no title.
    bare: FxHashMap<&'a str, usize>,
}

/// The bearers, and for each form those whom it could mean, likeliest first. None means that it is no name.
pub fn group(forms: &[NameForm], given: &Given) -> (Vec<Bearer>, Vec<Vec<usize>>) {
    let is_bare = |form: &NameForm| form.title.is_none() && form.parts.len() == 1;
    let bare =
        forms.iter().enumerate().filter(|(_, form)| is_bare(form)).map(|(at, form)| (form.parts[0].as_str(), at));
    let mut grouping = Grouping { forms, bearers: Vec::new(), by_word: FxHashMap::default(), bare: bare.collect() };
    let mut order: Vec<usize> = (0..forms.len()).collect();
    order.sort_by_key(|&at| {
        let form = &forms[at];
        (form.declared.is_none(), Reverse(form.parts.len()), is_bare(form), Reverse(form.count))
    });
    let mut meanings = vec![Vec::new(); forms.len()];
    let mut declared = vec![None; given.entities.len()];
    for at in order {
        let form = &forms[at];
        let mut meaning = match form.declared {
            Some(entry) => Vec::from_iter(declared[entry]),
            None => grouping.candidates(form),
        };
        if form.declared.is_none() && !grouping.is_name(form, &meaning) {
            continue;
        }
        if meaning.is_empty() {
            meaning.push(grouping.bearers.len());
            grouping.bearers.push(Bearer { forms: Vec::new(), declared: form.declared });
            if let Some(entry) = form.declared {
                declared[entry] = Some(meaning[0]);
            }
        }
        grouping.bearers[meaning[0]].forms.push(at);
        for word in form.parts.iter().map(|part| part.as_str()).chain(form.title) {
            let bearers = grouping.by_word.entry(word).or_default();
            if !bearers.contains(&meaning[0]) {
                bearers.push(meaning[0]);
            }
        }
        meanings[at] = meaning;
    }
    (grouping.bearers, meanings)
}

fn full_names(nickname: &str) -> impl Iterator<Item = &'static str> {
    lexicon::value(Class::Nickname, nickname).into_iter().flat_map(|names| names.split('/'))
}

fn same_given_name(a: &str, b: &str) -> bool {
    a == b || full_names(a).any(|full| full == b) || full_names(b).any(|full| full == a)
}

/// How a shorter form fits a longer one, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Given,
    Surname,
    Loose,
}

impl<'a> Grouping<'a> {
    fn own(&self, bearer: usize) -> impl Iterator<Item = &'a NameForm> {
        self.bearers[bearer].forms.iter().map(|&form| &self.forms[form])
    }

    /// A full name stands with the uses of its given name alone, which are grouped last.
    fn with_given(&self, form: &'a NameForm) -> impl Iterator<Item = &'a NameForm> {
        let given = form.parts.first().filter(|_| form.parts.len() > 1).and_then(|first| self.bare.get(first.as_str()));
        std::iter::once(form).chain(given.map(|&at| &self.forms[at]))
    }

    fn is_name(&self, form: &NameForm, meaning: &[usize]) -> bool {
        match &form.parts[..] {
            // "Father", in speech, is whoever the speaker's father is; "the Major" may be one of several.
            [] => {
                form.certain > 0
                    && form.narrated > 0
                    && (meaning.len() == 1
                        || meaning.is_empty() && !self.by_word.contains_key(form.title.unwrap_or_default()))
            }
            [only] if form.title.is_none() && is(Class::NotName, only) => {
                form.articles == 0
                    && meaning.iter().any(|&it| kind(&self.own(it).collect::<Vec<_>>()) == EntityKind::Character)
            }
            [only] if form.title.is_none() && is(Class::Kin, only) => form.certain > 0 && form.narrated > 0,
            [only]
                if form.articles * 2 > form.count
                    && only
                        .strip_suffix('s')
                        .is_some_and(|one| self.by_word.contains_key(one) || self.bare.contains_key(one)) =>
            {
                false
            }
            [only] if form.certain == 0 => {
                !meaning.is_empty() && (form.person > 0 || !lexicon::look_up(only).is_ordinary_word())
            }
            _ => form.certain > 0,
        }
    }

    fn candidates(&self, form: &'a NameForm) -> Vec<usize> {
        let Some(word) = form.parts.last().map(|part| part.as_str()).or(form.title) else { return Vec::new() };
        let words = std::iter::once(word).chain(full_names(word).map(|name| -> &str { name }));
        let near = words.flat_map(|word| self.by_word.get(word)).flatten().copied();
        let mut fits: Vec<(Fit, usize)> = near.filter_map(|bearer| Some((self.fit(form, bearer)?, bearer))).collect();
        let weight = |bearer| {
            self.own(bearer)
                .flat_map(|form| self.with_given(form).take(1 + usize::from(form.title.is_none())))
                .map(|form| form.count)
                .sum::<u32>()
        };
        let is_female = |bearer: usize| self.bearers[bearer].gender(self.forms) == Some(Gender::Female);
        // A surname alone is more often a man's.
        fits.sort_by_cached_key(|&(fit, bearer)| {
            (fit, fit == Fit::Surname && form.title.is_none() && is_female(bearer), Reverse(weight(bearer)), bearer)
        });
        fits.dedup();
        let titled_so = |bearer| self.own(bearer).any(|other| other.title == form.title);
        if form.title.is_some() && fits.iter().any(|&(_, bearer)| titled_so(bearer)) {
            fits.retain(|&(_, bearer)| titled_so(bearer));
        } else if matches!(form.title, Some("mrs" | "lady")) && fits.len() > 1 && fits[0].0 == Fit::Surname {
            fits.clear();
        }
        fits.into_iter().map(|(_, bearer)| bearer).collect()
    }

    fn fit(&self, form: &'a NameForm, bearer: usize) -> Option<Fit> {
        let fit = self.own(bearer).filter_map(|other| fit_words(form, other)).min()?;
        let theirs = gender(self.own(bearer).flat_map(|other| self.with_given(other)));
        let ours = gender(self.with_given(form));
        let sure = form.title.is_some() || form.parts.len() > 1 || form.female + form.male >= 6;
        let titles_clash = self.own(bearer).any(|other| {
            let apart = |a, b| {
                form.title == Some(a) && other.title == Some(b) || form.title == Some(b) && other.title == Some(a)
            };
            apart("mrs", "miss") || apart("lady", "miss") && form.parts.len() < 2 || apart("mr", "sir")
        });
        // King George is no relation of George Merry's.
        let is_royal = |form: &NameForm| matches!(form.title, Some("king" | "queen" | "emperor" | "empress"));
        let titles_clash = titles_clash
            || is_royal(form)
                && self.own(bearer).all(|it| it.parts.len() > 1 && it.title != form.title)
                && form.parts.len() == 1;
        // A woman who is always "Mrs Hall" is neither the "Hall" who speaks nor "Captain Hall".
        let titles_clash = titles_clash
            || (form.title.is_some() || form.speaks > 0)
                && ours != Some(Gender::Female)
                && self.own(bearer).all(|it| it.title == Some("mrs") && it.parts.len() == 1);
        let unmarked_wife = form.title == Some("mrs") && theirs.is_none();
        if sure && ours.is_some() && theirs.is_some() && ours != theirs || titles_clash || unmarked_wife {
            return None;
        }
        let own: Vec<&NameForm> = self.own(bearer).collect();
        let is_site = |form: &NameForm| {
            form.parts.len() > 1
                && form.title.is_none()
                && (form.last_is(Class::PlaceWord) || form.last_is(Class::OrganisationWord))
        };
        let kinds = (kind(&[form]), self.bearers[bearer].declared.map_or_else(|| kind(&own), |_| EntityKind::Other));
        let person_and_place = matches!(kinds, (EntityKind::Character, EntityKind::Place | EntityKind::Organisation))
            && own.iter().any(|it| is_site(it))
            || matches!(kinds, (EntityKind::Place, EntityKind::Character)) && form.place > 5 + form.person;
        let generic = fit == Fit::Surname
            && form.parts.len() == 1
            && own.iter().any(|it| is_site(it))
            && kinds.1 != EntityKind::Character
            && form.articles == 0;
        let together = form.title.is_some()
            && fit == Fit::Surname
            && own.iter().flat_map(|it| self.with_given(it)).any(|other| appear_together(form, other));
        (!person_and_place && !generic && !together).then_some(fit)
    }
}

fn fit_words(form: &NameForm, other: &NameForm) -> Option<Fit> {
    let (Some(first), Some(last)) = (other.parts.first(), other.parts.last()) else { return None };
    let has_of = other.parts.iter().any(|part| part == "of");
    match &form.parts[..] {
        [] => (form.title == other.title).then_some(Fit::Surname),
        [only] if has_of => {
            other.parts.iter().take_while(|part| *part != "of").last().filter(|head| *head == only).map(|_| Fit::Loose)
        }
        [only] => {
            let gives = |form: &NameForm| form.title.is_none_or(|title| is(Class::GivenTitle, title));
            let first_is_given = other.parts.len() > 1 || gives(other) && other.title != Some("miss");
            let epithet = other.articles * 2 > other.count && other.parts.len() > 1;
            if only == first && first_is_given && gives(form) && !epithet {
                Some(Fit::Given)
            } else if only == last {
                Some(Fit::Surname)
            } else if (only == first
                || other.parts.len() > 1 && form.title.is_none_or(|it| it == "miss") && other.title != Some("lady"))
                && first_is_given
                && !epithet
                && same_given_name(only, first)
                && (gives(form) || form.title == Some("mr"))
            {
                Some(Fit::Loose)
            } else {
                (other.parts.len() > 2 && other.parts.contains(only) && gives(form)).then_some(Fit::Loose)
            }
        }
        [ours, .., ours_last] => {
            let mut theirs = other.parts.iter();
            let starts_alike =
                ours == first || lexicon::look_up(first).adjective > lexicon::Odds::Never || is(Class::Human, first);
            let within = starts_alike && form.parts.iter().all(|part| theirs.any(|it| it == part));
            let alike = other.parts.len() > 1 && ours_last == last && same_given_name(ours, first) && !has_of;
            (within || alike).then_some(Fit::Given)
        }
    }
}

/// A narrator who keeps putting two names in one sentence means two people.
fn appear_together(a: &NameForm, b: &NameForm) -> bool {
    let shared = a.sentences.iter().filter(|sentence| b.sentences.binary_search(sentence).is_ok()).count();
    shared > 0 && shared * if b.title.is_some() { 60 } else { 20 } >= a.sentences.len().min(b.sentences.len())
}
