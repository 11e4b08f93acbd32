//! One XHTML file of a book, as blocks.

use rustc_hash::FxHashMap;

use super::{QUOTATION, TITLE_PAGE, UNDERSCORED};
use crate::formats::document::{Block, Left, Paragraph};
use crate::formats::inline::{self, Style};
use crate::formats::xml::Element;

const BLOCKS: [&str; 19] = [
    "p",
    "div",
    "section",
    "article",
    "blockquote",
    "li",
    "dt",
    "dd",
    "tr",
    "pre",
    "header",
    "footer",
    "center",
    "table",
    "ul",
    "ol",
    "body",
    "address",
    "hgroup",
];
const MATTER: [&str; 13] = [
    "frontmatter",
    "backmatter",
    "titlepage",
    "halftitlepage",
    "cover",
    "toc",
    "copyright-page",
    "dedication",
    "colophon",
    "imprint",
    "acknowledgments",
    "foreword",
    "preface",
];
const STORY: [&str; 6] = ["chapter", "prologue", "epilogue", "part", "volume", "bodymatter"];
const NOTES: [&str; 7] = ["footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "pagebreak"];

/// Whether each class of a book's style sheets sets italics, and whether bold.
#[derive(Default)]
pub struct Classes(FxHashMap<String, [Option<bool>; 2]>);

fn declared(css: &str) -> [Option<bool>; 2] {
    let value = |property: &str| {
        css.split(';').filter_map(|it| it.split_once(':')).rfind(|it| it.0.trim() == property).map(|it| it.1.trim())
    };
    [
        value("font-style").map(|it| it.starts_with("italic") || it.starts_with("oblique")),
        value("font-weight").map(|it| it.starts_with("bold") || it.parse().is_ok_and(|weight: u32| weight >= 600)),
    ]
}

impl Classes {
    /// Only a selector that is one class counts.
    pub fn add(&mut self, css: &str) {
        for (selectors, body) in css.split('}').filter_map(|rule| rule.rsplit_once('{')) {
            let selectors = selectors.rsplit("*/").next().unwrap_or_default().split(',').map(str::trim);
            let classes =
                selectors.filter(|it| !it.contains([' ', '>', ':', '+'])).filter_map(|it| Some(it.split_once('.')?.1));
            for class in classes {
                let (known, own) = (self.0.entry(class.into()).or_default(), declared(body));
                *known = [own[0].or(known[0]), own[1].or(known[1])];
            }
        }
    }
}

#[derive(Default)]
pub struct Page {
    pub blocks: Vec<Block>,
    /// Each id, with the number of blocks before it.
    pub anchors: FxHashMap<String, usize>,
    /// What its markup says that it is, if it says.
    pub is_story: Option<bool>,
    open: Paragraph,
}

impl Page {
    pub fn read(tree: &Element, classes: &Classes, left: &mut Left) -> Page {
        let mut page = Page::default();
        page.visit(tree, Style::default(), classes, left);
        page.close();
        page
    }

    fn close(&mut self) {
        self.blocks.extend(std::mem::take(&mut self.open).blocks());
    }

    fn visit(&mut self, element: &Element, mut style: Style, classes: &Classes, left: &mut Left) {
        let (name, class) = (element.name.as_str(), element.get("class"));
        let roles = element.get("type").split(' ').chain(element.get("role").strip_prefix("doc-")).collect::<Vec<_>>();
        let (has_role, has_class) = (
            |any: &[&str]| roles.iter().any(|it| any.contains(it)),
            |any: &[&str]| class.split(' ').any(|it| any.contains(&it)),
        );
        let id = Some(element.get("id")).filter(|it| !it.is_empty()).unwrap_or(if name == "a" {
            element.get("name")
        } else {
            ""
        });
        self.anchors.entry(id.into()).or_insert(self.blocks.len());
        if ["body", "section", "div"].contains(&name) && self.blocks.is_empty() {
            self.is_story =
                if has_role(&MATTER) { Some(false) } else { self.is_story.or(has_role(&STORY).then_some(true)) };
        }
        let is_note_mark = name == "sup" && element.at("a").is_some() || name == "a" && element.at("sup").is_some();
        match name {
            "" if element.children.is_empty() => {
                return inline::push(&mut self.open.runs, &element.text.replace(['\n', '\r'], " "), style);
            }
            "br" => return inline::push(&mut self.open.runs, "\n", style),
            "img" | "svg" | "figure" if element.all("p").len() < 2 => return left.add("picture", 1),
            "head" | "script" | "style" | "nav" | "rt" | "figcaption" => return,
            _ if is_note_mark || has_role(&["noteref"]) || has_class(&["fnanchor"]) => return left.add("footnote", 1),
            _ if has_role(&NOTES)
                || has_class(&NOTES[..6])
                || has_class(&["pagenum", "pageno", "caption", TITLE_PAGE]) =>
            {
                return;
            }
            "hr" => {
                self.close();
                return self.blocks.push(Block::Break(String::new()));
            }
            "td" | "th" => inline::push(&mut self.open.runs, " ", style),
            "i" | "em" | "cite" => (style.italic, style.underscored) = (true, has_class(&[UNDERSCORED])),
            "b" | "strong" => style.bold = true,
            _ => {}
        }
        for [italic, bold] in
            class.split(' ').filter_map(|it| classes.0.get(it).copied()).chain([declared(element.get("style"))])
        {
            (style.italic, style.bold) = (italic.unwrap_or(style.italic), bold.unwrap_or(style.bold));
        }
        let level = name.strip_prefix('h').and_then(|digit| digit.parse().ok()).filter(|level| (1..=6).contains(level));
        let level = level.or((name == "hgroup").then_some(2)).filter(|_| self.open.level.is_none());
        let is_block = self.open.level.is_none() && (BLOCKS.contains(&name) || level.is_some());
        if is_block {
            self.close();
            self.open.level = level;
            let is_break = class.contains("scene") && class.contains("break") && element.inner_text().trim().is_empty();
            self.blocks.extend(is_break.then(|| Block::Break(String::new())));
            inline::push(&mut self.open.runs, if has_class(&[QUOTATION]) { "> " } else { "" }, Style::default());
        }
        for child in &element.children {
            self.visit(child, style, classes, left);
            inline::push(&mut self.open.runs, if name == "hgroup" { "\n" } else { "" }, style);
        }
        is_block.then(|| self.close());
    }
}
