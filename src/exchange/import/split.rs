//! How a manuscript is split into files, and the author's changes to that.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::{Imported, as_exchanged};
use crate::exchange::create::vacant_name;
use crate::formats::edition::heading_of;
use crate::manuscript::{
    Listing, Manuscript, SCENE_BREAK, SourceFile, as_markdown, count_words, counted, ends_sentence, files,
    front_matter_as_comment, line_ending, one_line, part_title, prose_of,
};
use crate::project::{Contents, Exchange};

/// Rows count from 1, once the splits are made.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Adjustments {
    /// A new chapter starts at the paragraph that opens with these words.
    pub splits: Vec<String>,
    /// Each becomes part of the row before it.
    pub joins: BTreeSet<usize>,
    pub as_matter: BTreeSet<usize>,
    pub as_chapters: BTreeSet<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Chapter,
    Matter,
    Joined,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub role: Role,
    pub name: String,
    title: String,
    pub text: String,
    pub words: usize,
    /// The first words of its prose.
    pub opening: String,
}

impl Adjustments {
    fn roles(&mut self) -> [(&mut BTreeSet<usize>, Role); 3] {
        [(&mut self.as_chapters, Role::Chapter), (&mut self.as_matter, Role::Matter), (&mut self.joins, Role::Joined)]
    }

    pub fn set(&mut self, row: usize, role: Role) {
        for (rows, own) in self.roles() {
            if own == role {
                rows.insert(row);
            } else {
                rows.remove(&row);
            }
        }
    }

    /// The rows after the one that is split keep what was chosen for them.
    pub fn split(&mut self, row: usize, words: String) {
        self.splits.push(words);
        for (rows, _) in self.roles() {
            *rows = rows.iter().map(|&it| it + usize::from(it > row)).collect();
        }
    }
}

impl Role {
    pub fn key(self) -> &'static str {
        ["chapter", "matter", "joined"][self as usize]
    }
}

/// A text as the one chapter that it will be in a project.
pub(super) fn as_chapter(text: &str) -> Manuscript {
    Manuscript::new(vec![SourceFile::new("", text.to_owned(), Listing::Chapter(String::new()))])
}

impl Row {
    pub(super) fn new(role: Role, name: &str, title: &str, text: String) -> Row {
        let book = as_chapter(&text);
        let first = book.chapters.iter().find_map(|it| it.paragraphs.clone().next()).map_or("", |at| book.text(at));
        let opening = first.split_whitespace().take(10).collect::<Vec<_>>().join(" ");
        let words = if role == Role::Chapter { book.words() } else { count_words(&prose_of(&text)) };
        Row { role, name: name.into(), title: title.into(), words, opening: one_line(&opening), text }
    }

    /// Each paragraph but the first, with where it starts: the places at which it can be split.
    pub fn paragraphs(&self) -> Vec<(usize, String)> {
        let book = as_chapter(&self.text);
        let (prose, layout) = (&book.prose[0], book.layouts[0]);
        let blocks = layout.blocks(prose, 0..prose.text.len()).into_iter().skip(1);
        blocks.map(|bytes| (prose.outer_source(&bytes).start, one_line(&prose.text[bytes]))).collect()
    }
}

fn split_at(rows: &mut Vec<Row>, words: &str) -> Result<()> {
    let plain = |text: &str| one_line(&text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "));
    let (wanted, all) = (
        plain(words),
        rows.iter().enumerate().flat_map(|(at, row)| row.paragraphs().into_iter().map(move |it| (at, it))),
    );
    let mut found: Vec<_> =
        all.filter(|(_, (_, text))| !wanted.is_empty() && plain(text).starts_with(&wanted)).collect();
    // A heading that was missed is all of its paragraph, though others may open with the same words.
    if found.iter().any(|(_, (_, text))| plain(text) == wanted) {
        found.retain(|(_, (_, text))| plain(text) == wanted);
    }
    let [(at, (byte, paragraph))] = &found[..] else {
        bail!(
            "{} inside the chapters would open with “{}”, so the split is unclear. Give the first words of just one",
            counted(found.len(), "paragraph"),
            one_line(words)
        )
    };
    let Row { role, name, title, mut text, .. } = rows[*at].clone();
    let (rest, is_heading) = (text.split_off(*byte), paragraph.len() < 80 && !ends_sentence(paragraph));
    let heading = if is_heading { paragraph.trim_matches(['#', '*', '_', ' ']) } else { "" };
    let rest = if is_heading { format!("# {}", rest.trim_start_matches(['#', ' '])) } else { rest };
    let new = Row::new(Role::Chapter, if is_heading { heading } else { "Untitled" }, heading, rest);
    rows.splice(at..=at, [Row::new(role, &name, &title, text), new]);
    Ok(())
}

/// A chapter as one text, with the headings that its folders, its index or its file's name stood for.
fn chapter_in_one(book: &Manuscript, chapter: usize) -> String {
    let (own, sections) = (&book.chapters[chapter], book.sections_of(chapter));
    let file = &book.files[own.file];
    let (mut text, gap) = (file.text[sections[0].bytes.clone()].to_owned(), line_ending(&file.text).repeat(2));
    let is_named = !own.title.is_empty() || !own.label.starts_with("chapter") || file.naming.part.is_some();
    if own.heading.is_none() && is_named {
        let at = own.body.saturating_sub(sections[0].bytes.start).min(text.len());
        text.insert_str(at, &format!("# {}{gap}", as_markdown(&heading_of(book, chapter).0)));
    }
    if let Some(part) = file.naming.part.as_ref()
        && sections[0].bytes.start == 0
    {
        let number = book.chapters[..=chapter].iter().filter(|it| it.starts_part).count();
        let part = part_title(part, number);
        text.insert_str(
            book.prose[own.file].source_line_start(0).min(text.len()),
            &format!("# {}{gap}", as_markdown(&part)),
        );
    }
    for section in &sections[1..] {
        let scene = front_matter_as_comment(&book.files[section.file].text);
        // A scene's own heading must not start a chapter.
        let lowered = |line: &str| {
            line.strip_prefix("# ").or(line.strip_prefix("## ")).map_or(line.to_owned(), |title| format!("### {title}"))
        };
        let scene: String = scene.trim_start_matches(['\r', '\n']).split_inclusive('\n').map(lowered).collect();
        text = format!("{}{gap}{SCENE_BREAK}{gap}{scene}", text.trim_end());
    }
    text
}

pub(super) fn rows(book: &Manuscript, adjustments: &Adjustments) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (at, section) in book.sections.iter().enumerate() {
        let text = &book.files[section.file].text[section.bytes.clone()];
        match section.chapter.map(|chapter| (chapter, &book.chapters[chapter])) {
            Some((chapter, own)) if own.sections.start == at => {
                rows.push(Row::new(Role::Chapter, &own.name(), &own.title, chapter_in_one(book, chapter)))
            }
            None if !text.trim().is_empty() => {
                rows.push(Row::new(Role::Matter, &section.name, &section.name, text.into()))
            }
            _ => {}
        }
    }
    for words in &adjustments.splits {
        split_at(&mut rows, words)?;
    }
    ensure!(!adjustments.joins.contains(&1), "row 1 has none before it to be joined to");
    for (numbers, role) in adjustments.clone().roles() {
        for &number in &*numbers {
            ensure!(
                (1..=rows.len()).contains(&number),
                "there is no row {number}: this split has {}. --dry-run lists them",
                rows.len()
            );
            rows[number - 1].role = role;
        }
    }
    ensure!(
        rows.iter().any(|it| it.role == Role::Chapter),
        "that leaves no chapter. Keep at least one row as a chapter"
    );
    Ok(rows)
}

/// Each row, with those that are joined to it. A joined row's heading stays, as a comment after a scene break.
pub(super) fn joined(rows: &[Row]) -> Vec<Row> {
    let whole = |own: &[Row]| {
        let add = |text: String, row: &Row| {
            let (book, gap) = (as_chapter(&row.text), line_ending(&text).repeat(2));
            let body = book.chapters.first().filter(|it| it.heading.is_some()).map_or(0, |it| it.body);
            let heading = one_line(&row.text[..body].replace(['#', '=', '<', '>', '!'], "").replace("--", ""));
            let heading = if heading.is_empty() { heading } else { format!("<!-- {heading} -->{gap}") };
            format!("{}{gap}* * *{gap}{heading}{}", text.trim_end(), row.text[body..].trim_start())
        };
        Row { text: own[1..].iter().fold(own[0].text.clone(), add), ..own[0].clone() }
    };
    rows.chunk_by(|_, next| next.role == Role::Joined).map(whole).collect()
}

/// A file for a row, under a name that is free. `number` is that of the chapter which it is, or follows.
pub(super) fn file_for(contents: &Contents, row: &Row, number: usize, width: usize) -> (String, String, files::Role) {
    (
        vacant_name(contents, &format!("chapters/{number:0width$}"), &row.title),
        row.text.clone(),
        if row.role == Role::Matter { files::Role::Matter } else { files::Role::Chapter },
    )
}

/// Gives each row a file, after those that the project has.
pub(super) fn append(contents: &mut Contents, rows: &[Row]) -> Result<Imported> {
    let (before, rows) = (Manuscript::new(contents.work().files), joined(rows));
    let (mut number, mut named, mut files) = (before.chapters.len(), contents.clone(), Vec::new());
    let width = (number + rows.iter().filter(|it| it.role == Role::Chapter).count()).to_string().len().max(2);
    for row in &rows {
        number += usize::from(row.role == Role::Chapter);
        files.push(file_for(&named, row, number, width));
        named.set(&files[files.len() - 1].0, String::new());
    }
    let matter: Vec<String> = files.iter().filter(|it| it.2 == files::Role::Matter).map(|it| it.0.clone()).collect();
    contents.append_files(files)?;
    let book = Manuscript::new(contents.work().files);
    let new = before.chapters.len()..book.chapters.len();
    Ok(Imported {
        came: format!(
            "{} ({}){}",
            counted(new.len(), "chapter"),
            counted(book.words().saturating_sub(before.words()), book.unit()),
            if before.words() > 0 { ", after those that the project has" } else { "" }
        ),
        remarks: Vec::from_iter(
            (!matter.is_empty()).then(|| format!("Kept outside the chapters: {}.", matter.join(", "))),
        ),
        exchange: Exchange { is_import: true, chapters: new.map(|at| as_exchanged(&book, at)).collect(), origin: None },
        ..Imported::default()
    })
}
