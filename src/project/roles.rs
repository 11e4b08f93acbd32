//! Which of a story's files are the book, and in what order: as it is found, and as the author changes it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::folder::Kind;
use super::story_files::{ChosenRole, ListedChapter, MANIFEST, Manifest};
use super::{Contents, Result};
use crate::manuscript::files::{Arrangement, CHAPTERS, Placed, Role, Sample, Texts, is_document_name, is_prose_name};

/// What was last worked out from the files. Typing does not renew it, so no file changes its role under the cursor.
#[derive(Clone, Debug, Default)]
pub(super) struct Evidence(Arc<Mutex<Gathered>>);

#[derive(Clone, Debug, Default)]
struct Gathered {
    samples: FxHashMap<String, Arc<Sample>>,
    found: Option<Arc<Arrangement>>,
}

impl PartialEq for Evidence {
    fn eq(&self, _: &Evidence) -> bool {
        true
    }
}

impl Evidence {
    fn lock(&self) -> MutexGuard<'_, Gathered> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Other copies of the story keep what they know.
    pub fn forget(&mut self, name: &str) {
        let mut gathered = self.lock().clone();
        gathered.samples.remove(name);
        gathered.found = None;
        self.0 = Arc::new(Mutex::new(gathered));
    }

    fn arrangement(&self, texts: &Texts, is_project: bool) -> Arc<Arrangement> {
        // The lock is not held meanwhile, since the threads that take the samples may be waiting for it.
        let Gathered { mut samples, found } = self.lock().clone();
        let is_current = |found: &Arc<Arrangement>| {
            found.files.len() == texts.len() && found.files.iter().all(|file| texts.contains_key(&*file.name))
        };
        if let Some(found) = found.filter(is_current) {
            return found;
        }
        let new: Vec<_> = texts
            .iter()
            .filter(|(name, _)| (is_prose_name(name) || is_document_name(name)) && !samples.contains_key(**name))
            .collect();
        samples.par_extend(new.into_par_iter().map(|(name, text)| (name.to_string(), Arc::new(Sample::of(text)))));
        let found = Arc::new(Arrangement::of(texts, &samples, is_project));
        *self.lock() = Gathered { samples, found: Some(found.clone()) };
        found
    }
}

impl Contents {
    pub fn arrangement(&self) -> Arrangement {
        self.arranged(&Manifest::read(self.text(MANIFEST), &mut Vec::new()))
    }

    pub(super) fn arranged(&self, manifest: &Manifest) -> Arrangement {
        let nothing = Arc::default();
        let decoded = self.prose_names().map(|name| (name.as_str(), &self.texts[name].text));
        let texts: Texts = decoded.chain(self.undecoded.keys().map(|name| (name.as_str(), &nothing))).collect();
        let by_name = |is_chapter: &dyn Fn(&str) -> bool, why: &str| {
            let placed = |name: &&str| {
                if is_chapter(name) {
                    Placed::new(name, Role::Chapter, why)
                } else {
                    Placed::new(name, Role::Note, "it is kept beside the story")
                }
            };
            let mut files: Vec<Placed> = texts.keys().map(placed).collect();
            files.sort_by(|a, b| natord::compare_ignore_case(&a.name, &b.name));
            Arrangement { files, ..Arrangement::default() }
        };
        let is_played = |name: &str| self.kind != Kind::Project || name.starts_with(&format!("{CHAPTERS}/"));
        let mut arrangement = match &self.kind {
            Kind::LooseFile(own) => by_name(&|name| name == own, "it is the file that was opened"),
            _ if manifest.play.is_some() => by_name(&is_played, "it holds turns of play"),
            kind => Arrangement::clone(&self.evidence.arrangement(&texts, *kind == Kind::Project)),
        };
        let listed: Vec<_> = manifest.chapters.iter().map(|it| (it.file.as_str(), it.role())).collect();
        let roles: Vec<_> = manifest.roles.iter().map(|it| (it.path.as_str(), it.role)).collect();
        arrangement.choose(&listed, &roles, MANIFEST);
        arrangement
    }

    /// The book's files in order.
    pub fn order(&self) -> Vec<(String, Role)> {
        self.arrangement().book().map(|file| (file.name.clone(), file.role)).collect()
    }

    /// Adds a chapter's file, and lists it after the others.
    pub fn add_chapter(&mut self, file: String, text: String) -> Result<()> {
        self.append_files(vec![(file, text, Role::Chapter)])
    }

    /// Adds files after the book's others.
    pub fn append_files(&mut self, new: Vec<(String, String, Role)>) -> Result<()> {
        let mut all = self.order();
        all.extend(new.iter().map(|(name, _, role)| (name.clone(), *role)));
        self.list_files(&all)?;
        for (name, text, _) in new {
            self.set(&name, text);
        }
        Ok(())
    }

    /// Makes the book these files, each with its title. `old` is the arrangement from before any was added or removed.
    /// The author's own index is kept in step, and `throughline.toml` lists them only if that is not enough.
    pub fn put_in_order(&mut self, old: &Arrangement, files: &[(String, Role, String)]) -> Result<()> {
        let wanted: Vec<(String, Role)> = files.iter().map(|(name, role, _)| (name.clone(), *role)).collect();
        let is_as_it_was = old.book().map(|it| (&it.name, it.role)).eq(wanted.iter().map(|(name, role)| (name, *role)));
        if let Some(index) = old.index.as_ref()
            && !is_as_it_was
        {
            let before: Vec<_> = old.book().map(|file| (file.name.as_str(), file.role)).collect();
            let after: Vec<_> = files.iter().map(|(name, _, title)| (name.as_str(), title.clone())).collect();
            if let Some(text) = index.relisted(self.text(&index.file), &before, &after) {
                let was = self.text(&index.file).to_owned();
                self.set(&index.file, text);
                // Where scenes would come under another chapter, the index is better left as it was.
                let found = self.arranged(&Manifest::default());
                let is_changed = |(name, role): &(String, Role)| {
                    let is_scene = |arrangement: &Arrangement| arrangement.find(name).map(|it| it.role == Role::Scene);
                    is_scene(old) == Some(*role == Role::Scene) && is_scene(old) != is_scene(&found)
                };
                if wanted.iter().any(is_changed) && before.iter().all(|(name, _)| self.texts.contains_key(*name)) {
                    self.set(&index.file, was);
                }
            }
        }
        let manifest = Manifest::read(self.text(MANIFEST), &mut Vec::new());
        for chosen in &manifest.roles {
            let now = wanted.iter().find(|(name, _)| *name == chosen.path).map(|(_, role)| *role);
            if now.is_some_and(|role| role != chosen.role) || !self.texts.contains_key(&chosen.path) {
                self.choose_role(&chosen.path, now)?;
            }
        }
        if !manifest.chapters.is_empty() && !is_as_it_was || self.order() != wanted {
            self.start_manifest(&self.work().title);
            self.list_files(&wanted)?;
        }
        // Whatever else has come to look like a chapter meanwhile stays what it was.
        for (name, _) in self.order().into_iter().skip(wanted.len()) {
            self.choose_role(&name, Some(old.find(&name).map_or(Role::Ignored, |file| file.role)))?;
        }
        Ok(())
    }

    /// Has any list of chapters in `throughline.toml` agree with the roles that are chosen there.
    pub fn keep_list_in_step(&mut self) -> Result<()> {
        let is_listed = !Manifest::read(self.text(MANIFEST), &mut Vec::new()).chapters.is_empty();
        if is_listed { self.list_files(&self.order()) } else { Ok(()) }
    }

    /// Records the author's word on a file or, with no role, takes it back.
    pub fn choose_role(&mut self, name: &str, role: Option<Role>) -> Result<()> {
        self.start_manifest(&self.work().title);
        let chosen = role.map(|role| ChosenRole { path: name.into(), role });
        self.put(MANIFEST, "file", |table| table.get("path").and_then(|it| it.as_str()) == Some(name), chosen.as_ref())
    }

    /// Lists exactly these files in this order. Entries keep their ids and comments.
    pub fn list_files(&mut self, files: &[(String, Role)]) -> Result<()> {
        self.rewrite(MANIFEST, "chapter", |tables| {
            let old = std::mem::take(tables);
            let first = old.iter().filter_map(toml_edit::Table::position).min();
            let by_file: FxHashMap<_, _> = old.iter().filter_map(|it| Some((it.get("file")?.as_str()?, it))).collect();
            for (file, role) in files {
                let mut table =
                    by_file.get(file.as_str()).map_or_else(|| ListedChapter::table(file, *role), |it| (*it).clone());
                for flag in [Role::Matter, Role::Scene] {
                    if flag != *role {
                        table.remove(flag.key());
                    } else if table.get(flag.key()).and_then(|it| it.as_bool()) != Some(true) {
                        table.insert(flag.key(), toml_edit::value(true));
                    }
                }
                table.set_position(first);
                tables.push(table);
            }
        })
    }

    /// Has `throughline.toml` say of a file's new name whatever it said of the old.
    pub fn rename_in_manifest(&mut self, old: &str, new: &str) -> Result<()> {
        for (list, key) in [("chapter", "file"), ("file", "path")] {
            if self.text(MANIFEST).contains(&format!("[[{list}]]")) {
                self.rewrite(MANIFEST, list, |tables| {
                    for table in tables.iter_mut().filter(|it| it.get(key).and_then(|it| it.as_str()) == Some(old)) {
                        super::source::set_keeping_comments(table, key, &toml_edit::value(new));
                    }
                })?;
            }
        }
        Ok(())
    }
}
