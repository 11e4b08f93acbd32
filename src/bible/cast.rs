//! Who is who: aliases, merges, splits and renaming.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::Amender;
use crate::ledger::{CanonEntity, EntityId, EntityKind, stable_id};
use crate::manuscript::files::{Role, in_words, last_part, stem};
use crate::manuscript::{Edit, Query, diff, one_line};
use crate::project::STORY_FILES;
use crate::revision::files;

impl Amender<'_> {
    /// An entity's entry in the cast list, with every name that it now goes by.
    fn listing(&self, name: &str) -> Result<CanonEntity> {
        let entity = self.analysis.record.entity(self.analysis.entity(name)?);
        if !entity.is_named {
            bail!("{} has no name of its own, so it cannot be in the cast list", entity.name);
        }
        let id = entity.lasting_id.clone().or_else(|| Some(stable_id(&["entity", &entity.name])));
        let gender =
            self.analysis.work.canon.entities.iter().find(|it| it.name == entity.name).and_then(|it| it.gender);
        Ok(CanonEntity { id, name: entity.name.clone(), kind: entity.kind, aliases: entity.aliases.clone(), gender })
    }

    fn list(&mut self, entity: &CanonEntity) -> Result<()> {
        Ok(self.contents.put_entity(&entity.name, Some(entity))?)
    }

    /// Lists someone whom the prose has not met, so that it is known whom any form of the name means.
    pub(super) fn introduce(&mut self, name: &str) -> Result<String> {
        let name = one_line(name);
        if let Some(known) = self.analysis.record.near_miss(&name) {
            bail!("nobody is called `{name}`. Is it `{known}`? If it is someone new, name them in the prose first");
        }
        if name.starts_with(char::is_uppercase) {
            let id = Some(stable_id(&["entity", &name]));
            self.list(&CanonEntity {
                id,
                name: name.clone(),
                kind: EntityKind::Character,
                aliases: Vec::new(),
                gender: None,
            })?;
        }
        Ok(name)
    }

    /// Takes a name from whoever has it as an alias, and gives back how the book writes it.
    fn take_alias(&mut self, alias: &str) -> Result<(String, EntityKind)> {
        let mut owner = self.listing(alias)?;
        let plain = |name: &str| name.to_lowercase().replace('.', "");
        let Some(at) = owner.aliases.iter().position(|it| plain(it) == plain(alias.trim())) else {
            bail!("{} is a main name, not an alias. Merge it, or name one of its aliases", owner.name)
        };
        let taken = owner.aliases.remove(at);
        self.list(&owner).map(|()| (taken, owner.kind))
    }

    pub(super) fn alias(&mut self, entity: &str, alias: &str) -> Result<String> {
        let (mut listing, mut alias) = (self.listing(entity)?, one_line(alias));
        match self.listing(&alias).ok() {
            _ if alias.is_empty() => bail!("the alias is blank"),
            Some(owner) if owner.name == listing.name => bail!("{} already goes by {alias}", listing.name),
            Some(owner) if owner.name.eq_ignore_ascii_case(&alias) => return self.merge(&alias, entity),
            Some(_) => alias = self.take_alias(&alias)?.0,
            None => {}
        }
        listing.aliases.push(alias.clone());
        self.list(&listing).map(|()| format!("Give {} the alias {alias}", listing.name))
    }

    pub(super) fn merge(&mut self, entity: &str, into: &str) -> Result<String> {
        let (gone, mut kept) = (self.listing(entity)?, self.listing(into)?);
        if gone.name == kept.name {
            bail!("{entity} and {into} are already one");
        }
        kept.aliases.extend(std::iter::once(gone.name.clone()).chain(gone.aliases));
        self.contents.put_entity(&gone.name, None)?;
        self.list(&kept).map(|()| format!("Merge {} into {}", gone.name, kept.name))
    }

    pub(super) fn split(&mut self, alias: &str) -> Result<String> {
        let (name, kind) = self.take_alias(alias)?;
        let id = Some(stable_id(&["entity", &name]));
        self.list(&CanonEntity { id, name, kind, aliases: Vec::new(), gender: None })?;
        Ok(format!("Make {alias} someone else"))
    }

    pub(super) fn set_kind(&mut self, entity: &str, kind: &str) -> Result<String> {
        let read: Result<_, serde::de::value::Error> =
            EntityKind::deserialize(kind.trim().to_lowercase().into_deserializer());
        let Ok(kind) = read else { bail!("`{kind}` is no kind. Say character, place, organisation, object or other") };
        let listing = CanonEntity { kind, ..self.listing(entity)? };
        self.list(&listing).map(|()| format!("Set {}'s kind to {}", listing.name, kind.key()))
    }

    /// A word that is this entity's alone changes everywhere. One that another shares, or that is an ordinary word
    /// too, changes only where it is read as this entity's name.
    pub(super) fn rename(&mut self, entity: &str, to: &str) -> Result<String> {
        let (analysis, to) = (self.analysis, one_line(to));
        let (id, book, record) = (analysis.entity(entity)?, &analysis.book, &analysis.record);
        let (old, new): (Vec<&str>, Vec<&str>) = (entity.split_whitespace().collect(), to.split_whitespace().collect());
        if to.is_empty() || id == EntityId::WORLD || to.contains(['"', '\\']) {
            bail!("give a character and a new name with no double quote or backslash in it");
        }
        let whole = old.join(" ");
        let pairs: Vec<(&str, &str)> =
            if old.len() == new.len() { old.into_iter().zip(new).collect() } else { vec![(&whole, &to)] };
        let rival =
            |(from, with): &(&str, &str)| record.find(with).into_iter().find(|other| from != with && *other != id);
        if let Some(other) = pairs.iter().find_map(rival) {
            bail!("{} already goes by that name. Choose another, or merge the two", record.name(other));
        }
        let mine: Vec<_> =
            record.mentions.iter().filter(|it| it.entity == id).map(|it| book.bytes(it.passage.focus)).collect();
        let arrangement = &analysis.work.arrangement;
        let is_left =
            |name: &str| name == STORY_FILES[0] || arrangement.find(name).is_some_and(|it| it.role == Role::Ignored);
        let mut notes: std::collections::BTreeMap<&str, String> = Default::default();
        let mut edits: std::collections::BTreeMap<String, Vec<Edit>> = Default::default();
        for (from, with) in pairs.into_iter().filter(|(from, with)| from != with) {
            let query = Query { text: from.into(), match_case: false, whole_words: true };
            let find = query.finder();
            let has_it = |name: &str| !find(name, 0..name.len()).is_empty();
            let is_shared = record.names.iter().any(|it| it.entity != id && has_it(&it.text))
                || book.find(from).iter().any(|&span| book.quote(span).starts_with(char::is_lowercase));
            let own_names: Vec<&str> = record.entity(id).names().filter(|name| has_it(name)).collect();
            for (name, _) in &analysis.work.notes {
                let is_theirs = record.find(&in_words(stem(name))) == [id];
                let own = notes.get(name.as_str()).cloned().unwrap_or_else(|| stem(name).to_owned());
                if let Some(bytes) = find(&own.replace('_', "-"), 0..own.len()).pop()
                    && is_theirs
                {
                    let is_slug = !own.contains(char::is_uppercase);
                    let insert = if is_slug { with.to_lowercase().replace(' ', "-") } else { with.into() };
                    notes.insert(name, diff::edited(&own, 0..own.len(), [&Edit { bytes, insert }]));
                }
            }
            for (name, file) in &self.contents.texts {
                let (text, place) = (file.text.as_str(), book.files.iter().position(|it| it.name == *name));
                let is_meant = |bytes: &std::ops::Range<usize>| match place {
                    _ if text[bytes.clone()].starts_with(char::is_lowercase) => false,
                    _ if !is_shared => true,
                    Some(place) if !book.prose[place].is_private(bytes.start) => {
                        mine.iter().any(|(file, own)| *file == place && own.contains(&bytes.start))
                    }
                    _ => own_names
                        .iter()
                        .any(|own| text.match_indices(own).any(|(at, _)| (at..at + own.len()).contains(&bytes.start))),
                };
                let edit = |bytes: std::ops::Range<usize>| Edit {
                    insert: query.replacement(&text[bytes.clone()], with),
                    bytes,
                };
                // The manifest and an index name files, and an old draft stays as it was.
                if !is_left(name) {
                    edits
                        .entry(name.clone())
                        .or_default()
                        .extend(find(text, 0..text.len()).into_iter().filter(is_meant).map(edit));
                }
            }
        }
        for (name, mut edits) in edits.into_iter().filter(|(_, edits)| !edits.is_empty()) {
            edits.sort_by_key(|edit| edit.bytes.start);
            edits.dedup_by(|later, earlier| later.bytes.start < earlier.bytes.end);
            let (text, edits) = (self.contents.text(&name), files::sparing_links(self.contents, &name, edits));
            self.contents.set(&name, diff::edited(text, 0..text.len(), &edits));
        }
        for (old, new) in notes {
            let new = format!(
                "{}{}{}",
                &old[..old.len() - last_part(old).len()],
                files::safe_name(&new)?,
                &last_part(old)[stem(old).len()..]
            );
            if !self.contents.has_file(&new) {
                files::rename(self.contents, old, &new)?;
            }
        }
        Ok(format!("Rename {entity} to {to}"))
    }
}
