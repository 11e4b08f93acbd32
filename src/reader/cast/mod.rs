//! The book's named entities, and which names belong to which.

mod families;
mod forms;
mod sighting;

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

pub use sighting::{Sighting, sightings};

use super::Parsed;
use super::lexicon::{self, Class};
use crate::ledger::{Entity, EntityId, EntityKind, Name, Term};
use crate::reader::Given;
use families::Bearer;
use forms::NameForm;

#[derive(Clone, Debug, Default)]
pub struct Cast {
    pub entities: Vec<Entity>,
    pub names: Vec<Name>,
    /// For each entity, the titles it goes by: "doctor", "captain".
    pub titles: Vec<Vec<&'static str>>,
    /// For each entity, the hash of the paragraph that first names it.
    pub debuts: Vec<u64>,
    /// Whoever the narration calls "I", or "you".
    pub narrator: EntityId,
    pub told_as_you: bool,
    /// Changes whenever anything that resolving depends on does.
    pub fingerprint: u64,
    /// A sighting's key gives its place in `names`, and everyone it could mean, likeliest first.
    meanings: FxHashMap<Term, (u32, Vec<EntityId>)>,
}

impl Cast {
    pub fn gather(paragraphs: &[&Parsed], given: &Given) -> Cast {
        let forms = forms::tally(paragraphs, given);
        let (bearers, meanings) = families::group(&forms, given);
        let world = Entity {
            name: "The story".into(),
            short_name: "the story".into(),
            kind: EntityKind::Other,
            ..Entity::default()
        };
        let mut cast = Cast { entities: vec![world], titles: vec![Vec::new()], debuts: vec![0], ..Cast::default() };
        // Order of first appearance keeps ids steady while the author types.
        let mut order: Vec<usize> = (0..bearers.len()).collect();
        order.sort_by_key(|&at| bearers[at].forms.iter().min().copied());
        let mut ids = vec![EntityId::WORLD; bearers.len()];
        for &at in &order {
            ids[at] = EntityId::new(cast.entities.len());
            cast.entities.push(entity(&bearers[at], &forms, given));
            cast.debuts.push(
                bearers[at]
                    .forms
                    .iter()
                    .filter_map(|&form| forms[form].debut)
                    .min()
                    .map_or(0, |first| paragraphs[first].hash),
            );
            cast.titles.push(bearers[at].forms.iter().filter_map(|&form| forms[form].title).collect());
        }
        let mut hasher = FxHasher::default();
        for (form, meaning) in forms.iter().zip(meanings).filter(|(_, meaning)| !meaning.is_empty()) {
            let meaning: Vec<EntityId> = meaning.into_iter().map(|at| ids[at]).collect();
            (&form.key, &meaning).hash(&mut hasher);
            cast.names.push(name(form, meaning[0]));
            cast.meanings.insert(form.key.clone(), (cast.names.len() as u32 - 1, meaning));
        }
        cast.find_narrator(paragraphs, order.iter().map(|&at| (ids[at], &bearers[at])), &forms);
        for entity in &cast.entities {
            (entity.kind, entity.gender).hash(&mut hasher);
        }
        (cast.narrator, cast.told_as_you, &cast.titles, &cast.debuts).hash(&mut hasher);
        cast.fingerprint = hasher.finish();
        cast
    }

    /// This cast with its ids as they are, and after them whatever names only the newer one has.
    pub fn with_names_from(&self, newer: &Cast) -> Cast {
        let mut cast = self.clone();
        let mut added: Vec<_> = newer.meanings.iter().filter(|(key, _)| !self.meanings.contains_key(*key)).collect();
        added.sort_by_key(|(_, (name, _))| *name);
        for (key, (name, meaning)) in added {
            let (at, entity) = (meaning[0].index(), newer.entity(meaning[0]));
            let known = cast.entities.iter().position(|it| entity.names().any(|name| name == it.name));
            let id = EntityId::new(known.unwrap_or(cast.entities.len()));
            if known.is_none() {
                cast.entities.push(entity.clone());
                cast.titles.push(newer.titles[at].clone());
                cast.debuts.push(newer.debuts[at]);
            }
            cast.meanings.insert(key.clone(), (cast.names.len() as u32, vec![id]));
            cast.names.push(Name { entity: id, ..newer.names[*name as usize].clone() });
        }
        cast
    }

    pub fn meaning(&self, sighting: &Sighting) -> Option<(u32, &[EntityId])> {
        self.meanings.get(&sighting.key).map(|(name, entities)| (*name, entities.as_slice()))
    }

    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.entities[id.index()]
    }

    /// A first-person narrator is the one whom others call by name and the narration does not.
    fn find_narrator<'a>(
        &mut self,
        paragraphs: &[&Parsed],
        bearers: impl Iterator<Item = (EntityId, &'a Bearer)>,
        forms: &[NameForm],
    ) {
        let share =
            |uses: fn(&Parsed) -> bool| paragraphs.iter().filter(|it| uses(it)).count() * 100 / paragraphs.len().max(1);
        let (first, second) = (share(|it| it.narrates_as_i), share(|it| it.narrates_as_you));
        self.told_as_you = second >= 20 && second > first;
        let score = |bearer: &Bearer| {
            let sum =
                |count: fn(&NameForm) -> u32| bearer.forms.iter().map(|&form| count(&forms[form])).sum::<u32>() as i32;
            // One paragraph that names the narrator may be the very slip to be caught.
            let narrated: usize =
                bearer.forms.iter().map(|&form| forms[form].sentences.chunk_by(|a, b| a.0 == b.0).count()).sum();
            2 * sum(|it| it.called) + 2 * sum(|it| it.answered_by_narrator) + 8 * sum(|it| it.self_named)
                - 2 * narrated.saturating_sub(1) as i32
                - 6 * sum(|it| it.called_by_narrator)
                - 4 * sum(|it| it.speaks)
        };
        let bearers: Vec<(EntityId, &Bearer)> = bearers.collect();
        let is_unnarrated = |bearer: &Bearer| bearer.forms.iter().all(|&form| forms[form].narrated == 0);
        let unnarrated: Vec<EntityId> =
            bearers.iter().filter(|(_, bearer)| is_unnarrated(bearer)).map(|(id, _)| *id).collect();
        let people = bearers.into_iter().filter(|(id, _)| self.entity(*id).kind == EntityKind::Character);
        let named = people
            .map(|(id, bearer)| (score(bearer), id))
            .max()
            .filter(|(score, id)| *score > 2 || *score > 0 && unnarrated.contains(id));
        self.narrator = match named.filter(|_| first >= 10 || self.told_as_you) {
            Some((_, id)) => id,
            None => {
                self.entities.push(Entity {
                    name: "Narrator".into(),
                    short_name: "the narrator".into(),
                    ..Entity::default()
                });
                self.titles.push(Vec::new());
                self.debuts.push(0);
                EntityId::new(self.entities.len() - 1)
            }
        };
    }
}

fn entity(bearer: &Bearer, forms: &[NameForm], given: &Given) -> Entity {
    let mut own: Vec<&NameForm> = bearer.forms.iter().map(|&form| &forms[form]).collect();
    own.sort_by_key(|form| std::cmp::Reverse(form.count));
    let fullness = |form: &&&NameForm| {
        (
            if form.parts.iter().any(|it| it == "of") { 3 } else { form.parts.len().min(2) },
            form.title.is_some() == (form.parts.len() < 2) && form.count * 10 >= own[0].count,
            form.count,
            std::cmp::Reverse(form.text.len()),
        )
    };
    // "Wise Scarecrow" or "Messrs. Lestrade", said once, is not the name.
    let is_chance = |form: &&&NameForm| {
        form.count * 20 < own[0].count
            && form.count < 3
            && (form.articles > 0
                || form.parts.len() > 2
                || lexicon::look_up(form.parts.first().map_or("", |it| it)).is_ordinary_word()
                    && !form.given_name_is(Class::FemaleName)
                    && !form.given_name_is(Class::MaleName)
                || form.parts.first().is_some_and(|it| {
                    forms::is(Class::NotName, it) || lexicon::look_up(it).plain.classes.has(Class::KnownName)
                }))
    };
    let fullest = own.iter().rev().filter(|form| !is_chance(form)).max_by_key(fullness).map_or("", |form| &form.text);
    let declared = bearer.declared.map(|at| &given.entities[at]);
    let name = declared.map_or(fullest, |it| &it.name).to_owned();
    Entity {
        short_name: own[0].text.clone(),
        aliases: own.iter().map(|form| form.text.clone()).filter(|text| *text != name).collect(),
        name,
        kind: declared.map_or_else(|| forms::kind(&own), |it| it.kind),
        gender: declared.and_then(|it| it.gender).or(bearer.gender(forms)),
        mentions: 0,
        is_named: true,
        is_plural: false,
        lasting_id: declared.and_then(|it| it.id.clone()),
    }
}

fn name(form: &NameForm, entity: EntityId) -> Name {
    let familiar = |part: &Term| {
        let senses = lexicon::look_up(part);
        lexicon::value(Class::NotName, part).is_some()
            || senses.is_ordinary_word()
            || lexicon::look_up(part.trim_end_matches('s')).plain.classes.has(Class::KnownName)
            || [Class::FemaleName, Class::MaleName, Class::KnownName]
                .into_iter()
                .any(|class| senses.plain.classes.has(class))
    };
    Name {
        text: form.text.clone(),
        entity,
        title: form.title.map(Term::from),
        parts: form.parts.clone(),
        generic: form.last_is(Class::PlaceWord) || form.last_is(Class::OrganisationWord),
        declared: form.declared.is_some(),
        familiar: form.parts.iter().map(familiar).collect(),
    }
}
