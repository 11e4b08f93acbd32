//! Reading an EPUB. Its table of contents gives the chapters, and failing that its headings do.

use anyhow::{Result, anyhow, ensure};

use super::page::{Book, Page};
use crate::formats::archive::{Archive, resolve};
use crate::formats::document::{Block, CHAPTER, Document, SECTION, joined_heading, part_heading};
use crate::formats::inline::without_marks;
use crate::formats::xml::Element;
use crate::manuscript::{HeadingKind, count_words, heading_kind, likeness, one_line};

/// In words. Before the first chapter and after the last, what is shorter is matter unless its name says otherwise.
const SHORTEST_CHAPTER: usize = 150;

struct ContentsEntry {
    label: String,
    file: String,
    anchor: String,
    depth: usize,
}

/// What lies between one entry of the contents and the next.
#[derive(Default)]
struct Division {
    label: String,
    depth: usize,
    is_story: Option<bool>,
    blocks: Vec<Block>,
}

/// An entry is `li` in a navigation document and `navPoint` in an NCX.
fn list(parent: &Element, from: &str, depth: usize, all: &mut Vec<ContentsEntry>) {
    for child in &parent.children {
        let (label, link) = match child.name.as_str() {
            "li" => child
                .each("a")
                .chain(child.all("a"))
                .next()
                .map_or((String::new(), ""), |it| (one_line(&it.inner_text()), it.get("href"))),
            "navPoint" => (child.text_at("navLabel/text"), child.at("content").map_or("", |it| it.get("src"))),
            _ => {
                list(child, from, depth, all);
                continue;
            }
        };
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        all.push(ContentsEntry { label, file: resolve(from, file), anchor: anchor.into(), depth });
        list(child, from, depth + 1, all);
    }
}

fn contents(archive: &mut Archive, items: &[(&Element, String)]) -> Vec<ContentsEntry> {
    let mut all = Vec::new();
    let navigation = items.iter().filter(|it| it.0.get("properties").split(' ').any(|it| it == "nav"));
    for (_, path) in navigation.chain(items.iter().filter(|it| it.0.get("media-type").contains("dtbncx"))) {
        let Some(tree) = archive.xml(path).ok().filter(|_| all.is_empty()) else { continue };
        let lists = [tree.all("nav"), tree.all("navMap")].concat();
        let own = lists.iter().find(|it| it.get("type").contains("toc")).or(lists.first());
        if let Some(own) = own {
            list(own, path, 0, &mut all);
        }
    }
    all
}

impl Division {
    fn words(&self) -> usize {
        self.blocks.iter().map(|it| if let Block::Prose(text) = it { count_words(text) } else { 0 }).sum()
    }

    fn is_gutenbergs(&self) -> bool {
        self.blocks
            .iter()
            .take(3)
            .any(|it| matches!(it, Block::Prose(text) if text.to_lowercase().contains("project gutenberg")))
    }

    /// Takes its heading out of its text, where that has it as one or two headings, or as a plain line.
    fn take_heading(&mut self) -> String {
        self.blocks.drain(..self.blocks.iter().take_while(|it| matches!(it, Block::Break(_))).count());
        let mut lines: Vec<String> = Vec::new();
        for block in self.blocks.iter().take(2) {
            let is_label = |text: &str| {
                lines.first().is_some_and(|it| it == text)
                    || count_words(text) < 15
                        && likeness(&lines.iter().fold(text.to_owned(), |all, it| all + " " + it), &self.label) >= 0.99
                        && likeness(text, &self.label) > 0.0
            };
            let wants_title =
                lines.first().is_none_or(|it| heading_kind(it) != HeadingKind::Title && it.split(' ').count() <= 2);
            match block {
                Block::Heading(_, text)
                    if wants_title && (lines.is_empty() || heading_kind(text) == HeadingKind::Title) =>
                {
                    lines.push(text.clone())
                }
                Block::Prose(text)
                    if without_marks(text).eq_ignore_ascii_case(&self.label) && lines.is_empty() || is_label(text) =>
                {
                    lines.push(without_marks(text))
                }
                Block::Prose(text)
                    if lines.is_empty()
                        && text.len() < 30
                        && matches!(heading_kind(text), HeadingKind::Numbered(_)) =>
                {
                    lines.push(without_marks(text))
                }
                _ => break,
            }
        }
        self.blocks.drain(..lines.len());
        lines.dedup();
        // The contents' own words are the surer sign of a chapter, where the page's heading has a caption run into it.
        let (own, is_numbered) =
            (joined_heading(&lines.join("\n")), |text: &str| matches!(heading_kind(text), HeadingKind::Numbered(_)));
        if own.is_empty() || is_numbered(&self.label) && !is_numbered(&own) && own.contains(&self.label) {
            let caption = one_line(&own.replacen(&self.label, "", 1));
            self.blocks.splice(..0, caption.contains(char::is_alphanumeric).then_some(Block::Comment(caption)));
            self.label.clone()
        } else {
            own
        }
    }
}

fn divide(pages: Vec<(String, Page)>, entries: &[ContentsEntry]) -> Vec<Division> {
    let mut all = vec![Division { is_story: Some(false), ..Division::default() }];
    for (path, mut page) in pages {
        let own = entries.iter().filter(|it| it.file.eq_ignore_ascii_case(&path));
        let mut starts: Vec<(usize, &ContentsEntry)> =
            own.map(|it| (page.anchors.get(&it.anchor).copied().unwrap_or(0), it)).collect();
        starts.sort_by_key(|it| it.0);
        let division = |(at, entry): (usize, &ContentsEntry)| Division {
            label: entry.label.clone(),
            depth: entry.depth,
            is_story: page.is_story,
            blocks: page.blocks.split_off(at),
        };
        let mut own: Vec<Division> = starts.into_iter().rev().map(division).collect();
        // A file that the contents leave out goes on from the one before, unless it is plainly something else.
        let is_apart = page.is_story.is_some_and(|it| Some(it) != all[all.len() - 1].is_story.or(Some(true)) || it)
            || matches!(page.blocks.first(), Some(Block::Heading(_, text)) if heading_kind(text) != HeadingKind::Title);
        match all.last_mut().filter(|_| !is_apart || page.blocks.is_empty()) {
            Some(last) => last.blocks.append(&mut page.blocks),
            None => own.push(Division { is_story: page.is_story, blocks: page.blocks, ..Division::default() }),
        }
        all.extend(own.into_iter().rev());
    }
    all
}

fn arrange(mut all: Vec<Division>, title: &str) -> Vec<Block> {
    let headings: Vec<String> = all.iter_mut().map(Division::take_heading).collect();
    let kinds: Vec<HeadingKind> = headings.iter().map(|it| heading_kind(it)).collect();
    let first_numbered = kinds.iter().position(|kind| matches!(kind, HeadingKind::Numbered(1) | HeadingKind::Part));
    let longest = all.iter().map(Division::words).max().unwrap_or(0);
    let is_story = |&at: &usize| match (all[at].is_story, kinds[at]) {
        (Some(is_story), _) => is_story,
        (_, HeadingKind::Matter) => false,
        (_, HeadingKind::Title) if headings[at].to_lowercase().contains("gutenberg") || all[at].is_gutenbergs() => {
            false
        }
        (_, HeadingKind::Title)
            if Some(at) < first_numbered && kinds[first_numbered.unwrap_or(0)] != HeadingKind::Part =>
        {
            false
        }
        (_, HeadingKind::Title) => {
            let is_title_page = likeness(&headings[at], title) > 0.8 && all[at].words() * 2 < longest;
            !is_title_page && all[at].words() >= SHORTEST_CHAPTER.min(longest / 4)
        }
        _ => true,
    };
    let story =
        (0..all.len()).find(is_story).unwrap_or(0)..(0..all.len()).rfind(is_story).map_or(all.len(), |last| last + 1);
    let (mut blocks, mut parts, mut chapter_depth) = (Vec::new(), 0, usize::MAX);
    for (at, (division, heading)) in all.iter().zip(headings).enumerate() {
        blocks.extend(
            (at == story.start)
                .then_some(Block::StoryStarts)
                .into_iter()
                .chain((at == story.end).then_some(Block::StoryEnds)),
        );
        let has_children = all.get(at + 1).is_some_and(|next| next.depth > division.depth);
        let is_group = kinds[at] == HeadingKind::Part
            || kinds[at] == HeadingKind::Title && has_children && division.words() < SHORTEST_CHAPTER;
        let is_within_a_chapter = division.depth > chapter_depth && !heading.to_lowercase().starts_with("chapter");
        blocks.extend(if heading.is_empty() {
            None
        } else if !story.contains(&at) {
            Some(Block::Prose(crate::manuscript::as_markdown(&heading)))
        } else if is_group {
            (parts, chapter_depth) = (parts + 1, usize::MAX);
            Some(part_heading(&heading, parts))
        } else if is_within_a_chapter {
            Some(Block::Heading(SECTION, heading))
        } else {
            chapter_depth = division.depth;
            Some(Block::Heading(CHAPTER, heading))
        });
        let lowered = |block: &Block| match block {
            Block::Heading(_, text) if !story.contains(&at) => Block::Prose(text.clone()),
            Block::Heading(_, text) => Block::Heading(
                if is_group && !has_children || text.to_lowercase().starts_with("chapter") { CHAPTER } else { SECTION },
                text.clone(),
            ),
            other => other.clone(),
        };
        blocks.extend(division.blocks.iter().map(lowered));
    }
    blocks
}

pub fn read(archive: &mut Archive) -> Result<Document> {
    let container = archive.xml("META-INF/container.xml")?;
    let path = container.all("rootfile").first().map(|it| resolve("", it.get("full-path")));
    let path = path.ok_or_else(|| anyhow!("it is a damaged EPUB, which names no package. Copy it again"))?;
    let package = archive.xml(&path)?;
    let items: Vec<(&Element, String)> =
        package.all("item").into_iter().map(|it| (it, resolve(&path, it.get("href")))).collect();
    let (mut book, mut trees) = (Book::default(), Vec::new());
    // Fonts are often scrambled in a book that is otherwise open.
    let locks = archive.xml("META-INF/encryption.xml").unwrap_or_default();
    let locked: Vec<String> = locks.all("CipherReference").iter().map(|it| resolve("", it.get("URI"))).collect();
    for (_, sheet) in items.iter().filter(|it| it.0.get("media-type") == "text/css") {
        book.classes.add(&archive.text(sheet).unwrap_or_default());
    }
    for reference in package.all("itemref") {
        let Some((item, path)) = items.iter().find(|it| it.0.get("id") == reference.get("idref")) else { continue };
        ensure!(!locked.contains(path), "it is encrypted (DRM). Use a copy without that");
        if !item.get("media-type").starts_with("image/") && !item.get("properties").contains("nav") {
            let tree = archive.xml(path)?;
            for style in &tree.all("style") {
                book.classes.add(&style.inner_text());
            }
            let notes = book.uncalled_notes();
            book.find_notes(path, &tree);
            if reference.get("linear") != "no" {
                trees.push((path, tree));
            } else if notes == book.uncalled_notes()
                && tree.all("body").iter().any(|it| it.inner_text().contains(char::is_alphabetic))
            {
                book.left.name("unlisted page", path);
            }
        }
    }
    let pages: Vec<(String, Page)> =
        trees.into_iter().map(|(path, tree)| (path.clone(), Page::read(path, &tree, &mut book))).collect();
    book.left.add("footnote", book.uncalled_notes());
    let [title, author] = ["title", "creator"]
        .map(|name| package.all(name).first().map(|it| one_line(&it.inner_text())).filter(|it| !it.is_empty()));
    let mut entries = contents(archive, &items);
    entries.retain(|entry| pages.iter().any(|it| it.0.eq_ignore_ascii_case(&entry.file)));
    let is_headed = pages.iter().flat_map(|it| &it.1.blocks).any(|it| matches!(it, Block::Heading(..)));
    if entries.len() < 2 && !is_headed && pages.len() > 1 {
        let entry = |(at, (path, _)): (usize, &(String, Page))| ContentsEntry {
            label: format!("Section {}", at + 1),
            file: path.clone(),
            anchor: String::new(),
            depth: 0,
        };
        entries = pages.iter().enumerate().map(entry).collect();
    }
    let blocks = if entries.len() < 2 && pages.iter().all(|it| it.1.is_story.is_none()) {
        pages.into_iter().flat_map(|it| it.1.blocks).collect()
    } else {
        arrange(divide(pages, &entries), title.as_deref().unwrap_or_default())
    };
    Ok(Document { title, author, blocks, asides: book.asides, left: book.left, ..Document::default() })
}
