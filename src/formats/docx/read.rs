//! Reading a Word file, with its tracked changes accepted.

use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use super::{BACK_MATTER, BYLINE, FRONT_MATTER, FURNITURE, ORIGIN, QUOTATION, UNDERSCORED};
use crate::formats::archive::{Archive, resolve};
use crate::formats::document::{Block, Document, Left, Paragraph, blocks_of};
use crate::formats::inline::{self, Style};
use crate::formats::xml::Element;
use crate::manuscript::one_line;

struct Styles<'a>(FxHashMap<&'a str, &'a Element>);

impl<'a> Styles<'a> {
    /// A style, and each that it is based on.
    fn line(&self, id: &str) -> impl Iterator<Item = &'a Element> {
        let base = |style: &&Element| self.0.get(style.at("basedOn")?.get("val")).copied();
        std::iter::successors(self.0.get(id).copied(), base).take(20)
    }

    fn name(&self, id: &'a str) -> &'a str {
        self.0.get(id).and_then(|style| style.at("name")).map_or(id, |name| name.get("val"))
    }

    fn flag(&self, id: &str, path: &str) -> Option<bool> {
        self.line(id).find_map(|style| flag(style, path))
    }

    /// A style's name is English in every language of Word, though its id is not.
    fn level(&self, paragraph: &Element, id: &'a str) -> Option<usize> {
        let outline =
            |it: &Element| it.at("pPr/outlineLvl")?.get("val").parse::<u8>().ok().map(|level| usize::from(level) + 1);
        let named = |name: &str| match name.to_lowercase().replace([' ', '-', '_'], "").as_str() {
            "chapter" | "chaptertitle" | "chapterheading" | "chapterhead" => Some(1),
            name => name.strip_prefix("heading")?.parse().ok(),
        };
        let own = || self.line(id).find_map(|style| outline(style).or_else(|| named(style.at("name")?.get("val"))));
        outline(paragraph).or_else(|| named(self.name(id))).or_else(own).filter(|level| (1..=9).contains(level))
    }
}

fn flag(element: &Element, path: &str) -> Option<bool> {
    element.at(path).map(|it| !matches!(it.get("val"), "0" | "false" | "off" | "none"))
}

fn value<'a>(element: &'a Element, path: &str) -> &'a str {
    element.at(path).map_or("", |it| it.get("val"))
}

struct Walk<'a> {
    styles: Styles<'a>,
    /// Each with its style's name.
    done: Vec<(&'a str, Paragraph)>,
    open: Paragraph,
    numbered_headings: usize,
    left: Left,
}

impl<'a> Walk<'a> {
    fn visit(&mut self, element: &'a Element, paragraph_style: &'a str) {
        match element.name.as_str() {
            "del" | "moveFrom" | "pPr" | "sdtPr" | "Choice" => {}
            "tr" if element.at("trPr/del").is_some() => {}
            "r" => self.run(element, paragraph_style),
            "p" => self.paragraph(element),
            name => {
                self.left.add("table layout", usize::from(name == "tbl"));
                element.children.iter().for_each(|child| self.visit(child, paragraph_style))
            }
        }
    }

    fn paragraph(&mut self, element: &'a Element) {
        let id = value(element, "pPr/pStyle");
        let (level, name) = (self.styles.level(element, id), self.styles.name(id));
        self.open.starts_page |=
            flag(element, "pPr/pageBreakBefore").or(self.styles.flag(id, "pPr/pageBreakBefore")) == Some(true);
        // A heading's own italics or bold are its style's, and not the author's emphasis.
        element.children.iter().for_each(|child| self.visit(child, if level.is_some() { "" } else { id }));
        // A paragraph whose mark was deleted runs on into the next.
        if element.at("pPr/rPr/del").or(element.at("pPr/rPr/moveFrom")).is_some() {
            return;
        }
        let is_numbered =
            element.at("pPr/numPr").or_else(|| self.styles.line(id).find_map(|it| it.at("pPr/numPr"))).is_some();
        if level.is_some() && is_numbered && self.open.is_blank() {
            self.numbered_headings += 1;
            inline::push(&mut self.open.runs, &format!("Chapter {}", self.numbered_headings), Style::default());
        }
        let next = Paragraph { starts_page: element.at("pPr/sectPr").is_some(), ..Paragraph::default() };
        let paragraph = Paragraph { level, ..std::mem::replace(&mut self.open, next) };
        let is_contents = name.to_lowercase().starts_with("toc");
        self.done.extend((!is_contents).then_some((name, paragraph)));
    }

    fn run(&mut self, run: &'a Element, paragraph_style: &str) {
        let id = value(run, "rPr/rStyle");
        // Between two styles these toggle: italics within italics are upright.
        let is = |path: &str| {
            let styled = [id, paragraph_style].map(|id| self.styles.flag(id, path) == Some(true));
            flag(run, path).unwrap_or(styled[0] != styled[1])
        };
        let style = Style {
            italic: is("rPr/i") || flag(run, "rPr/u") == Some(true),
            bold: is("rPr/b"),
            underscored: self.styles.name(id) == UNDERSCORED,
        };
        let is_hidden = is("rPr/vanish");
        for child in run.children.iter().filter(|_| !is_hidden) {
            match child.name.as_str() {
                "t" => inline::push(&mut self.open.runs, &child.inner_text().replace('\n', " "), style),
                "br" if child.get("type") == "page" => {
                    let before =
                        std::mem::replace(&mut self.open, Paragraph { starts_page: true, ..Paragraph::default() });
                    self.done.extend((!before.is_blank()).then_some(("", before)));
                }
                "br" | "cr" => inline::push(&mut self.open.runs, "\n", style),
                "tab" | "ptab" => inline::push(&mut self.open.runs, " ", style),
                "noBreakHyphen" => inline::push(&mut self.open.runs, "-", style),
                "footnoteReference" | "endnoteReference" => self.left.add("footnote", 1),
                "commentReference" => self.left.add("comment", 1),
                "drawing" | "pict" | "object" | "AlternateContent" => {
                    self.left.add(if child.all("txbxContent").is_empty() { "picture" } else { "text box" }, 1)
                }
                _ => {}
            }
        }
    }
}

fn related(archive: &mut Archive, from: &str, kind: &str) -> Option<String> {
    let list = archive.xml(&resolve(from, &format!("_rels/{}.rels", from.rsplit('/').next()?))).ok()?;
    list.all("Relationship").iter().find(|it| it.get("Type").ends_with(kind)).map(|it| resolve(from, it.get("Target")))
}

pub fn read(archive: &mut Archive) -> Result<Document> {
    let main = related(archive, "", "/officeDocument").unwrap_or("word/document.xml".into());
    let (tree, styles) = (archive.xml(&main)?, related(archive, &main, "/styles").unwrap_or("word/styles.xml".into()));
    let styles = if archive.has(&styles) { archive.xml(&styles)? } else { Element::default() };
    let body =
        tree.at("document/body").ok_or_else(|| anyhow!("it is not a Word document. Save the manuscript as .docx"))?;
    let styles = Styles(styles.all("style").into_iter().map(|it| (it.get("styleId"), it)).collect());
    let mut walk =
        Walk { styles, done: Vec::new(), open: Paragraph::default(), numbered_headings: 0, left: Left::default() };
    walk.visit(body, "");
    let Walk { mut done, open, left, .. } = walk;
    done.push(("", open));
    let first = |style: &str| {
        done.iter().find(|it| it.0.eq_ignore_ascii_case(style) && !it.1.is_blank()).map(|it| one_line(&it.1.text()))
    };
    let (title, author) = (first("Title"), first(BYLINE).map(|it| it.trim_start_matches("by ").into()));
    let starts = done
        .iter()
        .rposition(|it| [BYLINE, FRONT_MATTER].contains(&it.0) || it.0 == FURNITURE && it.1.text().contains("word"));
    let starts =
        starts.map(|at| at + 1 + done[at + 1..].iter().take_while(|it| it.0.eq_ignore_ascii_case("title")).count());
    let ends = done.iter().position(|it| it.0 == BACK_MATTER).filter(|at| Some(*at) >= starts);
    let mut blocks = Vec::new();
    let edges = [0, starts.unwrap_or(0), ends.unwrap_or(done.len()), done.len()];
    for (edge, mark) in edges.windows(2).zip([starts.map(|_| Block::StoryStarts), ends.map(|_| Block::StoryEnds), None])
    {
        let own = done[edge[0]..edge[1]].iter_mut().filter(|it| ![BYLINE, FURNITURE].contains(&it.0));
        let own = own.map(|(style, paragraph)| {
            let mark = (*style == QUOTATION).then(|| inline::Run { text: "> ".into(), ..inline::Run::default() });
            paragraph.runs.splice(0..0, mark);
            std::mem::take(paragraph)
        });
        blocks.extend(blocks_of(&own.collect::<Vec<_>>()).into_iter().chain(mark));
    }
    // Word fills in this property with the file's name or a template's.
    let mut stated = || Some(one_line(&archive.xml("docProps/core.xml").ok()?.all("title").first()?.inner_text()));
    let is_real = |it: &String| {
        !it.is_empty()
            && !["document", "untitled", "template", ".doc"].iter().any(|word| it.to_lowercase().contains(word))
    };
    let title = title.or_else(|| stated().filter(is_real));
    let properties = archive.xml("docProps/custom.xml").unwrap_or_default();
    let origin =
        properties.all("property").iter().find(|it| it.get("name") == ORIGIN).map(|it| one_line(&it.inner_text()));
    Ok(Document { title, author, blocks, left, origin, notes: Vec::new() })
}
