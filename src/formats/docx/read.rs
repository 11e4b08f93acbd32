//! Reading a Word file, with its tracked changes accepted.

use anyhow::{Result, anyhow};
use rustc_hash::FxHashMap;

use super::{Styled, UNDERSCORED, assemble, origin_property};
use crate::formats::archive::{Archive, resolve};
use crate::formats::document::{Asides, Document, Left, Paragraph, footnote};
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
    /// The footnotes and the endnotes, by the name of the element that calls one and its id.
    notes: FxHashMap<(&'a str, &'a str), &'a Element>,
    done: Vec<Styled<'a>>,
    open: Paragraph,
    numbered_headings: usize,
    asides: Asides,
    left: Left,
}

fn has_words(element: &Element) -> bool {
    ["t", "delText"].iter().flat_map(|name| element.all(name)).any(|it| it.inner_text().contains(char::is_alphanumeric))
}

impl<'a> Walk<'a> {
    fn visit(&mut self, element: &'a Element, paragraph_style: &'a str) {
        match element.name.as_str() {
            "moveFrom" | "pPr" | "sdtPr" | "Choice" => {}
            "del" => self.left.add("tracked deletion", usize::from(has_words(element))),
            "tr" if element.at("trPr/del").is_some() => self.left.add("tracked deletion", 1),
            "altChunk" | "subDoc" => self.left.add("embedded document", 1),
            "r" => self.run(element, paragraph_style),
            "p" => self.paragraph(element),
            name => {
                self.left.add("table layout", usize::from(name == "tbl"));
                for child in &element.children {
                    self.visit(child, paragraph_style);
                }
            }
        }
    }

    fn paragraph(&mut self, element: &'a Element) {
        let id = value(element, "pPr/pStyle");
        let (level, style) = (self.styles.level(element, id), self.styles.name(id));
        self.open.starts_page |=
            flag(element, "pPr/pageBreakBefore").or(self.styles.flag(id, "pPr/pageBreakBefore")) == Some(true);
        // A heading's own italics or bold are its style's, and not the author's emphasis.
        for child in &element.children {
            self.visit(child, if level.is_some() { "" } else { id });
        }
        let frame = element.at("pPr/framePr").or_else(|| self.styles.line(id).find_map(|it| it.at("pPr/framePr")));
        let is_drop_cap = frame.is_some_and(|it| matches!(it.get("dropCap"), "drop" | "margin"));
        if is_drop_cap {
            for run in &mut self.open.runs {
                run.style.bold = false;
            }
        }
        // A drop cap runs on into the next paragraph, and so does one whose mark was deleted.
        if is_drop_cap || element.at("pPr/rPr/del").or(element.at("pPr/rPr/moveFrom")).is_some() {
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
        if style.to_lowercase().starts_with("toc") {
            return self.left.add("contents line", usize::from(!paragraph.is_blank()));
        }
        let is_spaced = element.at("pPr/spacing").is_some_and(|it| !matches!(it.get("before"), "" | "0"));
        self.done.push(Styled { style, paragraph, is_spaced });
    }

    /// The mark of a footnote, whose own paragraphs are read apart from the text.
    fn footnote(&mut self, call: &'a Element) -> String {
        let Some(note) = self.notes.remove(&(call.name.as_str(), call.get("id"))) else {
            self.left.add("footnote", 1);
            return String::new();
        };
        let (done, open) = (std::mem::take(&mut self.done), std::mem::take(&mut self.open));
        self.visit(note, "");
        let own: Vec<Paragraph> = std::mem::replace(&mut self.done, done).into_iter().map(|it| it.paragraph).collect();
        self.open = open;
        self.asides.add(footnote(&own))
    }

    fn run(&mut self, run: &'a Element, paragraph_style: &'a str) {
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
            struck: is("rPr/strike") || is("rPr/dstrike"),
        };
        if is("rPr/vanish") {
            return self.left.add("hidden passage", usize::from(has_words(run)));
        }
        for child in &run.children {
            self.within_run(child, style, paragraph_style);
        }
    }

    fn within_run(&mut self, element: &'a Element, style: Style, paragraph_style: &'a str) {
        let text = match element.name.as_str() {
            "t" => element.inner_text().replace('\n', " "),
            "br" if element.get("type") == "page" => {
                let next = Paragraph { starts_page: true, ..Paragraph::default() };
                let paragraph = std::mem::replace(&mut self.open, next);
                return self.done.extend((!paragraph.is_blank()).then_some(Styled {
                    style: "",
                    paragraph,
                    is_spaced: false,
                }));
            }
            "br" | "cr" => "\n".into(),
            "tab" | "ptab" => " ".into(),
            "noBreakHyphen" => "-".into(),
            "sym" => symbol(element).into(),
            "footnoteReference" | "endnoteReference" => self.footnote(element),
            "commentReference" => return self.left.add("comment", 1),
            "ruby" => {
                self.left.add("pronunciation guide", 1);
                for base in element.each("rubyBase") {
                    self.visit(base, paragraph_style);
                }
                return;
            }
            // Word keeps an emoji so, with the character itself as the fallback.
            "AlternateContent" if element.at("Fallback/t").is_some() => element.text_at("Fallback/t"),
            "drawing" | "pict" | "object" | "AlternateContent" => {
                return self.left.add(if element.all("txbxContent").is_empty() { "picture" } else { "text box" }, 1);
            }
            _ => return,
        };
        inline::push(&mut self.open.runs, &text, style);
    }
}

/// A character of a symbol font has no meaning outside that font, and is nearly always an ornament.
fn symbol(element: &Element) -> char {
    let own = u32::from_str_radix(element.get("char"), 16).ok().and_then(char::from_u32);
    own.filter(|c| *c > '\u{FF}' && !('\u{E000}'..='\u{F8FF}').contains(c)).unwrap_or('❖')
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
    let mut part =
        |kind: &str| related(archive, &main, kind).and_then(|name| archive.xml(&name).ok()).unwrap_or_default();
    let (footnotes, endnotes) = (part("/footnotes"), part("/endnotes"));
    let mut notes = FxHashMap::default();
    notes.extend(footnotes.all("footnote").into_iter().map(|it| (("footnoteReference", it.get("id")), it)));
    notes.extend(endnotes.all("endnote").into_iter().map(|it| (("endnoteReference", it.get("id")), it)));
    let (done, open, asides, left) = Default::default();
    let mut walk = Walk { styles, notes, done, open, numbered_headings: 0, asides, left };
    walk.visit(body, "");
    let Walk { mut done, open, asides, mut left, .. } = walk;
    done.push(Styled { style: "", paragraph: open, is_spaced: false });
    let origin = origin_property(&archive.xml("docProps/custom.xml").unwrap_or_default().all("property"));
    for name in [archive.names_in("word/header"), archive.names_in("word/footer")].concat() {
        left.add("running head", usize::from(origin.is_none() && archive.xml(&name).is_ok_and(|it| has_words(&it))));
    }
    let stated =
        archive.xml("docProps/core.xml").ok().and_then(|it| Some(one_line(&it.all("title").first()?.inner_text())));
    Ok(Document { asides, left, origin, ..assemble(done, stated) })
}
