//! XML and XHTML as a tree, without namespaces. No entity but HTML's own is ever expanded.

use anyhow::{Result, bail, ensure};
use compact_str::CompactString;
use quick_xml::escape::{resolve_html5_entity, unescape_with};
use quick_xml::events::{BytesStart, Event};

use crate::manuscript::printable;

const DEEPEST: usize = 200;
/// It bounds the tree's memory, at about 600 MiB. An attribute counts as half of one.
const MOST_ELEMENTS: usize = 4_000_000;
/// HTML needs no end tag for these.
const VOID: [&str; 4] = ["br", "hr", "img", "wbr"];

/// A run of text is an element with no name.
#[derive(Debug, Default)]
pub struct Element {
    pub name: CompactString,
    pub text: Box<str>,
    attributes: Box<[(CompactString, CompactString)]>,
    pub children: Vec<Element>,
}

fn unescaped(raw: &str) -> String {
    unescape_with(raw, resolve_html5_entity).map_or_else(|_| raw.into(), Into::into)
}

/// Text that stays text in XML or HTML, between tags or in an attribute.
pub fn escaped(text: &str) -> String {
    let legal = |c: char| if matches!(c, '\u{FFFE}' | '\u{FFFF}') { '\u{FFFD}' } else { printable(c) };
    quick_xml::escape::escape(text.chars().map(legal).collect::<String>()).into()
}

impl Element {
    fn of(tag: &BytesStart) -> Element {
        let mut attributes = tag.html_attributes();
        let own = attributes.with_checks(false).map_while(Result::ok).filter(|it| !it.key.0.starts_with("w:rsid"));
        let attributes = own.map(|it| (it.key.local_name().into_inner().into(), unescaped(&it.value).into())).collect();
        Element { name: tag.local_name().into_inner().into(), attributes, ..Element::default() }
    }

    /// The document, whose child is its root. A stray or missing end tag is let pass, but not a missing end.
    pub fn parse(text: &str) -> Result<Element> {
        let (mut reader, mut open) = (quick_xml::Reader::from_str(text), vec![Element::default()]);
        let config = reader.config_mut();
        (config.check_end_names, config.allow_unmatched_ends, config.allow_dangling_amp) = (false, true, true);
        let words = |text: &str| Element { text: text.into(), ..Element::default() };
        let mut pieces = 0;
        loop {
            let event = reader.read_event()?;
            pieces += match &event {
                Event::Start(tag) | Event::Empty(tag) => {
                    2 + tag.html_attributes().with_checks(false).map_while(Result::ok).count()
                }
                _ => 2,
            };
            ensure!(pieces <= 2 * MOST_ELEMENTS, "it has over {MOST_ELEMENTS} pieces of markup");
            let child = match event {
                Event::Start(tag) if !VOID.contains(&tag.local_name().into_inner()) => {
                    ensure!(open.len() < DEEPEST, "its markup is nested over {DEEPEST} deep");
                    open.push(Element::of(&tag));
                    continue;
                }
                Event::Start(tag) | Event::Empty(tag) => Element::of(&tag),
                Event::End(tag) => {
                    let at = open.iter().rposition(|it| it.name == tag.local_name().into_inner());
                    let closed = open.split_off(at.unwrap_or(open.len()).max(1)).into_iter().rev();
                    let whole = closed.reduce(|inner, mut outer| {
                        outer.children.push(inner);
                        outer
                    });
                    let Some(mut whole) = whole else { continue };
                    whole.children.shrink_to_fit();
                    whole
                }
                Event::Text(text) => words(&text),
                Event::CData(text) => words(&text),
                Event::GeneralRef(name) => words(&unescaped(&format!("&{};", &*name))),
                Event::Eof if open.len() > 1 => bail!("its markup ends too soon"),
                Event::Eof => return Ok(open.remove(0)),
                _ => continue,
            };
            if let Some(parent) = open.last_mut() {
                parent.children.push(child);
            }
        }
    }

    /// An attribute's value, or nothing.
    pub fn get(&self, attribute: &str) -> &str {
        self.attributes.iter().find(|it| it.0 == attribute).map_or("", |it| &it.1)
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn each<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |it| it.name == name)
    }

    /// By a path of names, such as `pPr/pStyle`.
    pub fn at(&self, path: &str) -> Option<&Element> {
        path.split('/').try_fold(self, |parent, name| parent.children.iter().find(|it| it.name == name))
    }

    /// Every element of a name, at any depth, in order.
    pub fn all(&self, name: &str) -> Vec<&Element> {
        self.children.iter().flat_map(|it| (it.name == name).then_some(it).into_iter().chain(it.all(name))).collect()
    }

    pub fn inner_text(&self) -> String {
        self.children.iter().fold(self.text.to_string(), |text, child| text + &child.inner_text())
    }

    pub fn text_at(&self, path: &str) -> String {
        self.at(path).map_or(String::new(), |it| crate::manuscript::one_line(&it.inner_text()))
    }
}
