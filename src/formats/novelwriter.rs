//! Reading a novelWriter project. Its headings, not its files, give the chapters.

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bundle::{Bundle, folder_for, note};
use super::document::{Aside, Asides, Block, CHAPTER, Document, Paragraph, Sheet, part_heading};
use super::inline::{self, Run, Style, without_marks};
use super::xml::Element;
use crate::ledger::EntryKind;
use crate::manuscript::{capitalise, front_matter};

pub const PROJECT: &str = "nwProject.nwx";
/// Marks that are dropped, and their text kept.
const PLAIN: [&str; 9] = ["==", "[u]", "[/u]", "[m]", "[/m]", "[sup]", "[/sup]", "[sub]", "[/sub]"];
const AS_MARKDOWN: [(&str, &str); 6] =
    [("[i]", "*"), ("[/i]", "*"), ("[b]", "**"), ("[/b]", "**"), ("[s]", "~~"), ("[/s]", "~~")];

/// Before format 1.4, an item has its fields as elements.
fn field(item: &Element, name: &str) -> String {
    Some(item.get(name).to_owned()).filter(|it| !it.is_empty()).unwrap_or_else(|| item.text_at(name))
}

/// Each item with its root's class, in the order of the tree.
fn in_order(tree: &Element) -> Vec<(&Element, String)> {
    let mut below: FxHashMap<&str, Vec<&Element>> = FxHashMap::default();
    for item in tree.at("novelWriterXML/content").into_iter().flat_map(|it| it.each("item")) {
        below.entry(item.get("parent")).or_default().push(item);
    }
    for own in below.values_mut() {
        own.sort_by_key(|it| it.get("order").parse::<i64>().unwrap_or(0));
    }
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<_> =
        below.remove("None").into_iter().flatten().rev().map(|it| (it, field(it, "class"))).collect();
    while let Some((item, class)) = waiting.pop() {
        waiting.extend(below.remove(item.get("handle")).into_iter().flatten().rev().map(|it| (it, class.clone())));
        if seen.insert(item.get("handle")) {
            all.push((item, class));
        }
    }
    all
}

fn heading(line: &str) -> Option<(&str, &str)> {
    let (marks, title) = line.split_once(' ')?;
    ["#", "##", "###", "####", "#!", "##!", "###!"].contains(&marks).then_some((marks, title.trim()))
}

/// Format 1.6 opens a document with TOML, and earlier ones with lines of their own.
fn body(text: &str) -> impl Iterator<Item = &str> {
    let start = front_matter(text).filter(|_| text.starts_with('+')).map_or(0, |block| block.end);
    text[start..].lines().map(str::trim).filter(|line| !line.starts_with("%%~"))
}

/// The key and the words of a line such as `%Footnote.a1: Words`.
fn footnote(line: &str) -> Option<(&str, &str)> {
    let (label, words) = line.strip_prefix('%')?.split_once(':')?;
    let (kind, key) = label.trim().split_once('.')?;
    kind.eq_ignore_ascii_case("footnote").then(|| (key, words.trim()))
}

/// One document being read.
struct Text<'a> {
    whole: &'a str,
    replacements: &'a [(String, String)],
    asides: &'a mut Asides,
}

impl Text<'_> {
    fn runs(&self, line: &str) -> Vec<Run> {
        let mut text = line.to_owned();
        let replacements = self.replacements.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        for (from, to) in replacements.chain(PLAIN.map(|mark| (mark, ""))).chain(AS_MARKDOWN) {
            text = text.replace(from, to);
        }
        let (pieces, mut all) = (text.split("~~").count(), Vec::new());
        for (at, piece) in text.split("~~").enumerate() {
            let struck = at % 2 == 1 && at + 1 < pieces;
            inline::push(&mut all, if piece.starts_with(' ') { " " } else { "" }, Style::default());
            for run in inline::runs(piece, &[]) {
                inline::push(&mut all, &run.text, Style { underscored: false, struck, ..run.style });
            }
        }
        all
    }

    fn prose(&mut self, line: &str) -> Vec<Block> {
        let mut text = line.trim_start_matches('>').trim_end_matches('<').to_owned();
        for code in ["[footnote:", "[field:", "[vspace", "[new page", "[newpage"] {
            while let Some((start, length)) =
                text.to_ascii_lowercase().find(code).and_then(|at| Some((at, text[at..].find(']')?)))
            {
                let key = text.get(start + code.len()..start + length).filter(|_| code == "[footnote:");
                let words = body(self.whole).filter_map(footnote).find(|(own, _)| Some(*own) == key);
                let aside = words.map(|(_, words)| Aside::Footnote(inline::markdown(&self.runs(words))));
                text.replace_range(start..=start + length, &aside.map(|it| self.asides.add(it)).unwrap_or_default());
            }
        }
        text.split("[br]")
            .flat_map(|line| Paragraph { runs: self.runs(line), ..Paragraph::default() }.blocks())
            .collect()
    }

    /// A line that is no heading. Tags and comments are for the author alone.
    fn blocks(&mut self, line: &str) -> Vec<Block> {
        match footnote(line) {
            Some((key, _)) if self.whole.contains(&format!(":{key}]")) => Vec::new(),
            _ if line.starts_with(['%', '@']) => vec![Block::Comment(line.trim_start_matches(['%', '@', '~']).into())],
            _ => self.prose(line),
        }
    }

    /// As a note, in which a tag gives other names and a summary is worth reading.
    fn sheet(&mut self, folder: &str, name: &str) -> Sheet {
        let mut blocks = Vec::new();
        for line in body(self.whole) {
            let (label, words) =
                line.split_once(':').map_or((String::new(), ""), |it| (it.0.replace(' ', "").to_lowercase(), it.1));
            match (heading(line), label.as_str()) {
                (Some((_, title)), _) if blocks.is_empty() && title == name => {}
                (Some((marks, title)), _) => blocks.push(Block::Heading(marks.matches('#').count(), title.into())),
                (_, "@tag") => {
                    blocks.extend(self.prose(&format!("Also called: {}", words.replace(" |", ",").replace('|', ","))))
                }
                (_, "%short" | "%synopsis") => blocks.extend(self.prose(words.trim())),
                _ => blocks.extend(self.blocks(line)),
            }
        }
        Sheet::new(folder, name, blocks, self.asides)
    }
}

/// A note for each top heading, and for each lower one that has a tag.
fn add_notes(text: &str, name: String, kind: EntryKind, document: &mut Document) {
    let mut sections: Vec<(String, bool, Vec<String>, String)> = vec![(name, true, Vec::new(), String::new())];
    for line in body(text) {
        let (last, lower) = (sections.len() - 1, line.to_lowercase().replace("% ", "%"));
        let after_colon = line.split_once(':').map_or("", |it| it.1);
        match heading(line) {
            Some((marks, title)) => sections.push((title.into(), marks == "#", Vec::new(), String::new())),
            None if lower.starts_with("@tag") => {
                sections[last].2 = after_colon.split('|').map(|it| it.trim().into()).collect()
            }
            None if lower.starts_with("%short:") || lower.starts_with("%synopsis:") => {
                sections[last].3 += &format!("{after_colon} ")
            }
            None if line.starts_with(['%', '@']) => {}
            None => sections[last].3 += &format!("{} ", without_marks(line)),
        }
    }
    for own in sections.chunk_by(|_, (_, is_top, tags, _)| !is_top && tags.is_empty()) {
        let lower = own[1..].iter().filter(|it| !it.3.trim().is_empty()).map(|it| format!("{}: {}", it.0, it.3));
        let (about, (title, _, tags, _)) =
            (std::iter::once(own[0].3.clone()).chain(lower).collect::<String>(), &own[0]);
        let names: Vec<&str> = std::iter::once(title).chain(tags).map(String::as_str).collect();
        if !about.trim().is_empty() || !tags.is_empty() {
            document.notes.push(note(kind, &names, &about));
        }
    }
}

pub fn read(bundle: &Bundle) -> Result<Document> {
    let tree = bundle.xml(PROJECT)?;
    ensure!(
        tree.at("novelWriterXML/content").is_some(),
        "its {PROJECT} lists no documents. Open and save it in novelWriter"
    );
    let [title, author] = ["name", "author"]
        .map(|it| Some(tree.text_at(&format!("novelWriterXML/project/{it}"))).filter(|it| !it.is_empty()));
    let entries = tree.at("novelWriterXML/settings/autoReplace").into_iter().flat_map(|it| it.each("entry"));
    let replacements: Vec<_> = entries.map(|it| (format!("<{}>", it.get("key")), it.inner_text())).collect();
    let (mut document, mut parts, mut has_begun) = (Document { title, author, ..Document::default() }, 0, false);
    for (item, class) in in_order(&tree).into_iter().filter(|it| field(it.0, "type") == "FILE") {
        let (handle, is_title_page) = (item.get("handle"), field(item, "layout") == "TITLE");
        // The first releases spread the files over folders.
        let oldest =
            handle.split_at_checked(1).map_or(String::new(), |(first, rest)| format!("data_{first}/{rest}_main.nwd"));
        let text = bundle.text(&format!("content/{handle}.md"))?.or(bundle.text(&format!("content/{handle}.nwd"))?);
        let text = text.or(bundle.text(&oldest).ok().flatten()).unwrap_or_default();
        let name = item.at("name").map_or(["", ""], |it| [it.get("active"), it.get("exported")]);
        let is_off = name.into_iter().chain([item.text_at("exported").as_str()]).any(|it| matches!(it, "no" | "False"));
        let (name, mut own) =
            (item.text_at("name"), Text { whole: &text, replacements: &replacements, asides: &mut document.asides });
        match class.as_str() {
            "CHARACTER" | "WORLD" => {
                let kind = if class == "WORLD" { EntryKind::Place } else { EntryKind::Character };
                document.sheets.push(own.sheet(folder_for(kind), &name));
                add_notes(&text, name, kind, &mut document);
            }
            "TRASH" => document.left.name("trashed document", &name),
            "TEMPLATE" => document.left.name("template", &name),
            "NOVEL" if field(item, "layout") != "NOTE" && !is_off => {
                for line in body(&text) {
                    let block = match heading(line) {
                        None => {
                            document.blocks.extend(own.blocks(line));
                            continue;
                        }
                        Some((marks, title)) if !has_begun && (marks == "#!" || is_title_page) => {
                            Block::Prose(title.into())
                        }
                        Some(("#" | "#!", title)) => {
                            parts += 1;
                            part_heading(title, parts)
                        }
                        Some(("##" | "##!", title)) => Block::Heading(CHAPTER, title.trim_start_matches('*').into()),
                        Some((_, title)) => Block::Break(title.into()),
                    };
                    let begins = !matches!(block, Block::Prose(_)) && !std::mem::replace(&mut has_begun, true);
                    document.blocks.extend(begins.then_some(Block::StoryStarts).into_iter().chain([block]));
                }
            }
            "NOVEL" | "ARCHIVE" => document.sheets.push(own.sheet("Not compiled", &name)),
            other => document.sheets.push(own.sheet(&capitalise(&other.to_lowercase()), &name)),
        }
    }
    Ok(document)
}
