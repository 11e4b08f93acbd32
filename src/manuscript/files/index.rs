//! A file that lists a book's chapters: Obsidian Longform's, mdBook's, MkDocs's, Quarto's, bookdown's or Leanpub's.

use std::ops::Range;
use std::sync::Arc;

use super::Texts;
use super::names::{folder_of, is_prose_name, last_part, stem};
use crate::manuscript::layout::lines;
use crate::manuscript::links::{self, Targets, joined};
use crate::manuscript::{Prose, front_matter, one_line, prose_of, yaml};

/// Files other than prose that list a book's chapters, or give its title.
pub const SETTINGS_FILES: [&str; 8] = [
    "mkdocs.yml",
    "mkdocs.yaml",
    "_quarto.yml",
    "_quarto.yaml",
    "_bookdown.yml",
    "book.toml",
    "metadata.yaml",
    "metadata.yml",
];

#[derive(Clone, Debug, Default)]
pub struct IndexEntry {
    /// A part or a section may have none.
    pub file: Option<String>,
    pub title: String,
    pub depth: usize,
    /// In the index.
    pub line: Range<usize>,
    /// It comes under Leanpub's `frontmatter:` or `backmatter:`, or Quarto's `appendices`.
    pub is_matter: bool,
    /// Its line makes no sense without the next or the one before.
    pub is_fixed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub file: String,
    pub entries: Vec<IndexEntry>,
    /// It names files by their stems, and lists nothing but the story.
    pub is_longform: bool,
}

fn longform(name: &str, text: &str) -> Vec<IndexEntry> {
    let values = yaml::properties(text);
    let folder = joined(folder_of(name), yaml::find(&values, &["longform.sceneFolder"]).unwrap_or_default());
    let entry = |value: &yaml::Value| IndexEntry {
        file: Some(joined(&folder, &format!("{}.md", value.text))),
        depth: value.depth,
        line: value.line.clone(),
        ..IndexEntry::default()
    };
    values.iter().filter(|value| value.is_at("longform.scenes")).map(entry).collect()
}

fn mdbook(name: &str, text: &Arc<String>, targets: &Targets) -> Vec<IndexEntry> {
    let (mut all, mut under_heading) = (Vec::new(), 0);
    let prose = Prose::of(text);
    for line in lines(text, 0..text.len()) {
        let written = &text[line.clone()];
        if let Some(link) = links::find(written).first() {
            let title = link.words.clone().map_or(String::new(), |words| one_line(&prose_of(&written[words])));
            let is_item =
                written.trim_start().starts_with(['-', '*', '+']) || written.trim_start().starts_with(char::is_numeric);
            let indent = written[..written.len() - written.trim_start().len()].replace('\t', "    ").len();
            // A chapter is taken out of the book by making its line a comment.
            if !prose.is_private(line.start + link.bytes.start) {
                let file = targets.resolve(name, written, link).map(String::from);
                all.push(IndexEntry {
                    file,
                    title,
                    depth: if is_item { under_heading + indent } else { 0 },
                    line,
                    ..IndexEntry::default()
                });
            }
        } else if written.starts_with('#') && (!all.is_empty() || text[..line.start].contains('#')) {
            all.push(IndexEntry { title: one_line(written.trim_matches('#')), line, ..IndexEntry::default() });
            under_heading = 1;
        }
    }
    all
}

fn leanpub(name: &str, text: &str, texts: &Texts) -> Vec<IndexEntry> {
    let (mut all, mut is_matter) = (Vec::new(), false);
    for line in lines(text, 0..text.len()) {
        // A listed file may hold nothing but such a mark.
        let listed = text[line.clone()].trim();
        let own = texts
            .get(&*joined(folder_of(name), listed))
            .map(|it| it.trim())
            .filter(|it| it.len() < 20 && it.ends_with("matter}"));
        match own.unwrap_or(listed) {
            "frontmatter:" | "backmatter:" | "{frontmatter}" | "{backmatter}" => is_matter = true,
            "mainmatter:" | "{mainmatter}" => is_matter = false,
            path if is_prose_name(path) && !path.starts_with('#') => all.push(IndexEntry {
                file: Some(joined(folder_of(name), path)),
                line,
                is_matter,
                ..IndexEntry::default()
            }),
            _ => {}
        }
    }
    all
}

/// In `nav`, the keys above a page are its sections' titles and then its own.
fn mkdocs(name: &str, text: &str) -> Vec<IndexEntry> {
    let values = yaml::values(text, 0..text.len());
    let folder = joined(folder_of(name), yaml::find(&values, &["docs_dir"]).unwrap_or("docs"));
    let (mut all, mut open): (_, &[String]) = (Vec::new(), &[]);
    for value in values.iter().filter(|it| (it.is_under("nav") || it.is_under("pages")) && is_prose_name(&it.text)) {
        let (sections, title) = value.keys[1..].split_at(value.depth.saturating_sub(1).min(value.keys.len() - 1));
        let kept = open.iter().zip(sections).take_while(|(a, b)| a == b).count();
        for (depth, section) in sections.iter().enumerate().skip(kept) {
            all.push(IndexEntry { title: section.clone(), depth, ..IndexEntry::default() });
        }
        open = sections;
        let (file, line) = (Some(joined(&folder, &value.text)), value.line.clone());
        all.push(IndexEntry { file, title: title.concat(), depth: sections.len(), line, ..IndexEntry::default() });
    }
    all
}

fn quarto(name: &str, text: &str) -> Vec<IndexEntry> {
    let is_listed =
        |it: &yaml::Value| ["book.chapters", "book.appendices", "rmd_files"].iter().any(|key| it.is_under(key));
    let entry = |value: yaml::Value| {
        let file = is_prose_name(&value.text).then(|| joined(folder_of(name), &value.text));
        let is_part = value.keys.last().is_some_and(|key| key == "part");
        let title = if file.is_none() { value.text.clone() } else { String::new() };
        let is_matter = value.is_under("book.appendices");
        let is_fixed = value.keys.last().is_some_and(|key| ["part", "href", "file"].contains(&key.as_str()));
        (file.is_some() || is_part).then_some(IndexEntry {
            file,
            title,
            depth: value.depth,
            line: value.line,
            is_matter,
            is_fixed,
        })
    };
    yaml::values(text, 0..text.len()).into_iter().filter(is_listed).filter_map(entry).collect()
}

fn is_longform(text: &str) -> bool {
    front_matter(text).is_some_and(|block| lines(text, block).any(|line| text[line].starts_with("longform:")))
}

/// A warning for an index that is not valid YAML. Half of its list would be worse than none.
pub(super) fn error(name: &str, text: &str) -> Option<String> {
    let is_yaml = SETTINGS_FILES.contains(&last_part(name))
        && name.ends_with("ml")
        && !name.ends_with(".toml")
        && stem(name) != "metadata";
    let line = (is_yaml || is_longform(text)).then(|| yaml::faulty_line(text))??;
    Some(format!("{name} is not valid YAML from line {line}, so its list of chapters is not used. Fix it"))
}

impl Index {
    /// Each index among some files. An entry whose file is not there has none.
    pub(super) fn all_in(texts: &Texts, targets: &Targets) -> Vec<Index> {
        let mut all = Vec::new();
        for (&name, text) in texts {
            let is_longform = is_longform(text);
            let mut entries = match last_part(name).to_lowercase().as_str() {
                _ if error(name, text).is_some() => continue,
                _ if is_longform => longform(name, text),
                "summary.md" => mdbook(name, text, targets),
                "book.txt" => leanpub(name, text, texts),
                "mkdocs.yml" | "mkdocs.yaml" => mkdocs(name, text),
                "_quarto.yml" | "_quarto.yaml" | "_bookdown.yml" => quarto(name, text),
                _ => continue,
            };
            for entry in &mut entries {
                let Some(listed) = entry.file.take() else { continue };
                // The author's own disk may not have told capitals apart.
                let found = texts.get_key_value(&*listed).map(|it| *it.0);
                entry.file = found
                    .or_else(|| texts.keys().copied().find(|it| it.eq_ignore_ascii_case(&listed)))
                    .map(String::from);
                if entry.file.is_none() && entry.title.is_empty() {
                    entry.title = stem(&listed).into();
                }
            }
            if entries.iter().any(|entry| entry.file.is_some()) {
                all.push(Index { file: name.into(), entries, is_longform });
            }
        }
        all
    }

    pub fn entry_of(&self, file: &str) -> Option<&IndexEntry> {
        self.entries.iter().find(|entry| entry.file.as_deref() == Some(file))
    }
}
