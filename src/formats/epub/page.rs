//! One XHTML file of a book, as blocks.

use rustc_hash::FxHashMap;

use super::{LINE, QUOTATION, STANZA, TITLE_PAGE, UNDERSCORED};
use crate::formats::archive::resolve;
use crate::formats::document::{Aside, Asides, Block, Document, Left, Paragraph};
use crate::formats::inline::{self, Style};
use crate::formats::xml::Element;

const BLOCKS: [&str; 23] = [
    "p",
    "aside",
    "figure",
    "figcaption",
    "caption",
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
const NOTES: [&str; 3] = ["footnote", "endnote", "rearnote"];

fn roles(element: &Element) -> impl Iterator<Item = &str> {
    element.get("type").split(' ').chain(element.get("role").strip_prefix("doc-"))
}

fn is_note(element: &Element) -> bool {
    element.name != "a" && roles(element).chain(element.get("class").split(' ')).any(|it| NOTES.contains(&it))
}

/// What the pages of a book share.
#[derive(Default)]
pub struct Book {
    pub classes: Classes,
    pub asides: Asides,
    pub left: Left,
    /// The words of each footnote that has not been called yet, by its page and each id in it.
    notes: FxHashMap<String, usize>,
    uncalled: Vec<Option<String>>,
}

impl Book {
    pub fn find_notes(&mut self, path: &str, element: &Element) {
        if !is_note(element) {
            for child in &element.children {
                self.find_notes(path, child);
            }
            return;
        }
        for own in std::iter::once(element)
            .chain(element.all("a"))
            .chain(element.all("p"))
            .filter(|it| !it.get("id").is_empty())
        {
            self.notes.insert(format!("{path}#{}", own.get("id")), self.uncalled.len());
        }
        let mut page = Page::default();
        for child in element.children.iter().filter(|it| !roles(it).any(|role| role == "backlink")) {
            page.visit(child, Style::default(), &mut Book::default());
        }
        page.close();
        let lines = page
            .blocks
            .into_iter()
            .filter_map(|it| if let Block::Prose(text) | Block::Heading(_, text) = it { Some(text) } else { None });
        self.uncalled.push(Some(lines.collect::<Vec<_>>().join(" ").replace(['↩', '\u{FE0E}'], "").trim().into()));
    }

    /// The mark of the footnote that a link on a page leads to.
    fn call(&mut self, path: &str, link: &str) -> Option<String> {
        let (file, id) = link.split_once('#')?;
        let file = if file.is_empty() { path.into() } else { resolve(path, file) };
        let text = self.uncalled[*self.notes.get(&format!("{file}#{id}"))?].take()?;
        Some(self.asides.add(Aside::Footnote(text)))
    }

    pub fn uncalled_notes(&self) -> usize {
        self.uncalled.iter().flatten().count()
    }
}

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
    path: String,
    /// In a figure that has no picture, the caption is part of the text.
    is_in_quoted_figure: bool,
    open: Paragraph,
}

impl Page {
    pub fn read(path: &str, tree: &Element, book: &mut Book) -> Page {
        let mut page = Page { path: path.into(), ..Page::default() };
        page.visit(tree, Style::default(), book);
        page.close();
        page
    }

    fn close(&mut self) {
        std::mem::take(&mut self.open).add_to(&mut self.blocks);
    }

    fn visit(&mut self, element: &Element, mut style: Style, book: &mut Book) {
        let (name, class) = (element.name.as_str(), element.get("class"));
        let roles = roles(element).collect::<Vec<_>>();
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
        let mut is_quoted_figure = self.is_in_quoted_figure;
        match name {
            "" if element.children.is_empty() => {
                return inline::push(&mut self.open.runs, &element.text.replace(['\n', '\r'], " "), style);
            }
            "br" => return inline::push(&mut self.open.runs, "\n", style),
            // A drop cap may be a picture of its letter.
            "img"
                if self.open.is_blank()
                    && element.get("alt").chars().filter(|c| c.is_alphabetic()).count() == 1
                    && element.get("alt").len() < 8 =>
            {
                return inline::push(&mut self.open.runs, element.get("alt").trim(), style);
            }
            "img" | "svg" => return book.left.add("picture", 1),
            "head" | "script" | "style" | "rp" => return,
            "nav" => return book.left.add("contents line", element.all("a").len()),
            "rt" => return book.left.add("pronunciation guide", 1),
            "figure" if element.all("img").is_empty() && element.all("svg").is_empty() => is_quoted_figure = true,
            "figcaption" if !self.is_in_quoted_figure => return book.left.add("caption", 1),
            _ if has_class(&["caption"]) => return book.left.add("caption", 1),
            _ if is_note_mark || has_role(&["noteref"]) || has_class(&["fnanchor"]) => {
                let link = element.at("a").unwrap_or(element).get("href");
                return match book.call(&self.path, link) {
                    Some(mark) => inline::push(&mut self.open.runs, &mark, style),
                    None => book.left.add("footnote mark", 1),
                };
            }
            _ if is_note(element) || has_role(&["pagebreak"]) || has_class(&["pagenum", "pageno", TITLE_PAGE]) => {
                return;
            }
            "s" | "del" | "strike" => style.struck = true,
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
            class.split(' ').filter_map(|it| book.classes.0.get(it).copied()).chain([declared(element.get("style"))])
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
            if is_break {
                self.blocks.push(Block::Break(String::new()));
            }
            (self.open.is_quoted, self.open.is_stacked) =
                (has_class(&[QUOTATION]), has_class(&[LINE]) && !has_class(&[STANZA]));
        }
        let was_in_figure = std::mem::replace(&mut self.is_in_quoted_figure, is_quoted_figure);
        for child in &element.children {
            self.visit(child, style, book);
            inline::push(&mut self.open.runs, if name == "hgroup" { "\n" } else { "" }, style);
        }
        self.is_in_quoted_figure = was_in_figure;
        if is_block {
            self.close();
        }
    }
}

/// A page of HTML that is in no book.
pub fn read_alone(tree: &Element) -> Document {
    let mut book = Book::default();
    book.find_notes("", tree);
    let mut blocks = Page::read("", tree, &mut book).blocks;
    // A site's links to the pages before and after.
    let is_all_links = |it: &&Element| {
        let linked: String = it.all("a").iter().map(|link| link.inner_text()).collect();
        !linked.is_empty() && letters(&linked) == letters(&it.inner_text())
    };
    let links: Vec<String> =
        tree.all("p").into_iter().filter(is_all_links).map(|it| letters(&it.inner_text())).collect();
    blocks.retain(|block| !matches!(block, Block::Prose(text) if links.contains(&letters(text))));
    Document { blocks, asides: book.asides, left: book.left, ..Document::default() }
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
