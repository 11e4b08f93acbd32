//! Finding an entity by a name, without going through them all.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::{Entity, EntityId, Record};
use crate::manuscript::{letter_bits, one_line};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Directory {
    /// By each name, alias and lasting id.
    whole: FxHashMap<String, Vec<EntityId>>,
    /// By each word of a proper name.
    words: FxHashMap<String, Vec<EntityId>>,
}

fn plain(name: &str) -> String {
    let name = name.to_lowercase().replace('’', "'").replace('.', "");
    if name.is_ascii() { name } else { one_line(&name).nfc().collect() }
}

impl Directory {
    fn enter(&mut self, id: EntityId, entity: &Entity) {
        let enter = |list: &mut FxHashMap<String, Vec<EntityId>>, name: &str| {
            let bearers = list.entry(plain(name)).or_default();
            if bearers.last() != Some(&id) {
                bearers.push(id);
            }
        };
        for name in entity.names().chain(entity.lasting_id.as_deref()) {
            enter(&mut self.whole, name);
        }
        let words = entity.names().filter(|_| entity.is_named).flat_map(str::split_whitespace);
        for word in words {
            enter(&mut self.words, word);
        }
    }
}

impl Record {
    /// For once the entities have their names. Any later one comes by `add_entity`.
    pub fn index_names(&mut self) {
        for (at, entity) in self.entities.iter().enumerate() {
            self.directory.enter(EntityId::new(at), entity);
        }
    }

    pub fn add_entity(&mut self, entity: Entity) -> EntityId {
        let id = EntityId::new(self.entities.len());
        self.directory.enter(id, &entity);
        self.entities.push(entity);
        id
    }

    /// A name in the prose that an unknown one is a letter or two from.
    pub fn near_miss(&self, name: &str) -> Option<&str> {
        let (name, Directory { whole, words }) = (plain(name), &self.directory);
        let (slips, own_letters) = (1 + name.len() / 9, letter_bits(&name));
        let is_close = |known: &str| {
            known.len() > 3
                && known.len().abs_diff(name.len()) <= 4 * slips
                && (own_letters & !letter_bits(known)).count_ones() as usize <= slips
                && strsim::osa_distance(known, &name) <= slips
        };
        let bearers = whole.iter().chain(words).filter(|it| is_close(it.0)).flat_map(|it| it.1);
        let first = bearers.filter(|&&id| self.entity(id).is_named && self.entity(id).mentions > 0).min()?;
        self.entity(*first)
            .names()
            .flat_map(|own| std::iter::once(own).chain(own.split(' ')))
            .find(|own| is_close(&plain(own)))
    }

    /// The entities that go by this name, alias or id, in any letter case. Failing that, the only one with this word in
    /// a name: "Ionescu" for "Mr Ionescu".
    pub fn find(&self, name: &str) -> Vec<EntityId> {
        let wanted = plain(name.trim());
        let only_bearer = || self.directory.words.get(&wanted).filter(|bearers| bearers.len() == 1);
        self.directory.whole.get(&wanted).or_else(only_bearer).cloned().unwrap_or_default()
    }
}
