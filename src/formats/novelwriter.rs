//! Reading a novelWriter project. Its headings, not its files, give the chapters.

use anyhow::{Result, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bundle::{Bundle, note};
use super::document::{Block, CHAPTER, Document, Left, Paragraph, part_heading};
use super::inline::{self, without_marks};
use super::xml::Element;
use crate::ledger::EntryKind;

pub const PROJECT: &str = "nwProject.nwx";
/// Marks that are dropped, and their text kept.
const PLAIN: [&str; 12] =
    ["~~", "==", "[s]", "[/s]", "[u]", "[/u]", "[m]", "[/m]", "[sup]", "[/sup]", "[sub]", "[/sub]"];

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
    below.values_mut().for_each(|own| own.sort_by_key(|it| it.get("order").parse::<i64>().unwrap_or(0)));
    let (mut all, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<_> =
        below.remove("None").into_iter().flatten().rev().map(|it| (it, field(it, "class"))).collect();
    while let Some((item, class)) = waiting.pop() {
        waiting.extend(below.remove(item.get("handle")).into_iter().flatten().rev().map(|it| (it, class.clone())));
        all.extend(seen.insert(item.get("handle")).then_some((item, class)));
    }
    all
}

fn heading(line: &str) -> Option<(&str, &str)> {
    let (marks, title) = line.split_once(' ')?;
    ["#", "##", "###", "####", "#!", "##!", "###!"].contains(&marks).then_some((marks, title.trim()))
}

fn prose(line: &str, replacements: &[(String, String)], left: &mut Left) -> Vec<Block> {
    let mut text = line.trim_start_matches('>').trim_end_matches('<').replace("[br]", "\u{2028}");
    text = replacements.iter().fold(text, |text, (key, value)| text.replace(key, value));
    text = PLAIN.iter().fold(text, |text, mark| text.replace(mark, ""));
    text = [("[i]", "*"), ("[/i]", "*"), ("[b]", "**"), ("[/b]", "**")]
        .iter()
        .fold(text, |text, it| text.replace(it.0, it.1));
    for code in ["[footnote:", "[field:", "[vspace", "[new page", "[newpage"] {
        while let Some((start, length)) =
            text.to_ascii_lowercase().find(code).and_then(|at| Some((at, text[at..].find(']')?)))
        {
            left.add("footnote", usize::from(code == "[footnote:"));
            text.replace_range(start..=start + length, "");
        }
    }
    let line = |text: &str| {
        let mut runs = inline::runs(text, &[]);
        runs.iter_mut().for_each(|run| run.style.underscored = false);
        Paragraph { runs, ..Paragraph::default() }.blocks()
    };
    text.split('\u{2028}').flat_map(line).collect()
}

/// A note for each top heading, and for each lower one that has a tag.
fn add_notes(text: &str, name: String, kind: EntryKind, document: &mut Document) {
    let mut sections: Vec<(String, bool, Vec<String>, String)> = vec![(name, true, Vec::new(), String::new())];
    for line in text.lines().map(str::trim) {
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
        document.notes.extend((!about.trim().is_empty() || !tags.is_empty()).then(|| note(kind, &names, &about)));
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
        let text =
            bundle.text(&format!("content/{handle}.nwd"))?.or(bundle.text(&oldest).ok().flatten()).unwrap_or_default();
        let name = item.at("name").map_or(["", ""], |it| [it.get("active"), it.get("exported")]);
        let is_off = name.into_iter().chain([item.text_at("exported").as_str()]).any(|it| matches!(it, "no" | "False"));
        match class.as_str() {
            "CHARACTER" => add_notes(&text, item.text_at("name"), EntryKind::Character, &mut document),
            "WORLD" => add_notes(&text, item.text_at("name"), EntryKind::Place, &mut document),
            "TRASH" | "TEMPLATE" => {}
            "NOVEL" if field(item, "layout") != "NOTE" && !is_off => {
                for line in text.lines().map(str::trim) {
                    let block = match heading(line) {
                        _ if line.starts_with("%%~") || line.starts_with('@') => continue,
                        _ if line.starts_with('%') => {
                            document.left.add("comment", usize::from(!line.to_lowercase().starts_with("%footnote")));
                            continue;
                        }
                        None => {
                            document.blocks.extend(prose(line, &replacements, &mut document.left));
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
            _ => document.left.add("other document", 1),
        }
    }
    Ok(document)
}
