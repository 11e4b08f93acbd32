//! The values in a YAML file or in a file's front matter, each with the keys that lead to it and its line.

use std::ops::Range;

use yaml_rust2::parser::{Event, Parser};

use super::front_matter;
use super::layout::lines;
use super::prose::title_block;

const DEEPEST: usize = 32;

#[derive(Clone, Debug)]
pub struct Value {
    pub keys: Vec<String>,
    pub text: String,
    /// How many lists it is within.
    pub depth: usize,
    /// The bytes of the line that it starts on.
    pub line: Range<usize>,
}

impl Value {
    /// Whether its keys are these, parted by dots, in any letter case.
    pub fn is_at(&self, path: &str) -> bool {
        self.keys.len() == path.split('.').count() && self.is_under(path)
    }

    pub fn is_under(&self, path: &str) -> bool {
        let mut keys = self.keys.iter();
        path.split('.').all(|wanted| keys.next().is_some_and(|key| key.eq_ignore_ascii_case(wanted)))
    }
}

/// The first value that is at one of these paths.
pub fn find<'a>(values: &'a [Value], paths: &[&str]) -> Option<&'a str> {
    paths.iter().find_map(|path| values.iter().find(|it| it.is_at(path) && !it.text.is_empty())).map(|it| &*it.text)
}

enum Level {
    List,
    /// With the key whose value is being read.
    Map(Option<String>),
}

/// Those before the first fault, if some bytes of a text have one.
pub fn values(text: &str, bytes: Range<usize>) -> Vec<Value> {
    let rows: Vec<_> = lines(text, bytes.clone()).collect();
    let (mut parser, mut open, mut all) = (Parser::new_from_str(&text[bytes]), Vec::new(), Vec::new());
    while let Ok((event, place)) = parser.next_token() {
        match event {
            Event::StreamEnd | Event::DocumentEnd => break,
            _ if open.len() > DEEPEST => break,
            Event::SequenceStart(..) => open.push(Level::List),
            Event::MappingStart(..) => open.push(Level::Map(None)),
            Event::SequenceEnd | Event::MappingEnd => drop(open.pop()),
            Event::Scalar(text, ..) => {
                if let Some(Level::Map(key @ None)) = open.last_mut() {
                    *key = Some(text);
                    continue;
                }
                let keys = open.iter().filter_map(|it| if let Level::Map(key) = it { key.clone() } else { None });
                let depth = open.iter().filter(|it| matches!(it, Level::List)).count();
                let line = rows.get(place.line().saturating_sub(1)).cloned().unwrap_or_default();
                all.push(Value { keys: keys.collect(), text: text.trim().into(), depth, line });
            }
            _ => {}
        }
        if let Some(Level::Map(key)) = open.last_mut() {
            *key = None;
        }
    }
    all
}

/// The line of the first fault in a YAML document, from 1.
pub fn faulty_line(text: &str) -> Option<usize> {
    let mut parser = Parser::new_from_str(text);
    loop {
        match parser.next_token() {
            Ok((Event::StreamEnd | Event::DocumentEnd, _)) => return None,
            Ok(_) => {}
            Err(error) => return Some(error.marker().line()),
        }
    }
}

/// Of a file's front matter, whether that is YAML, TOML or Pandoc's title block.
pub fn properties(text: &str) -> Vec<Value> {
    let Some(block) = front_matter(text) else {
        let value = |(key, line): (&str, Range<usize>)| Value {
            keys: vec![key.into()],
            text: text[line.start + 1..line.end].trim().into(),
            depth: 0,
            line,
        };
        return ["title", "author"].into_iter().zip(title_block(text)).map(value).collect();
    };
    if text[block.clone()].starts_with("---") {
        return values(text, block);
    }
    let inner = block.start + 3..block.start + text[block].trim_end().len() - 3;
    toml_values(text, inner)
}

/// The same, of some bytes of TOML.
pub fn toml_values(text: &str, bytes: Range<usize>) -> Vec<Value> {
    let Ok(document) = toml_edit::Document::parse(&text[bytes.clone()]) else { return Vec::new() };
    let rows: Vec<_> = lines(text, bytes.clone()).collect();
    let mut waiting: Vec<(Vec<String>, &toml_edit::Item)> = vec![(Vec::new(), document.as_item())];
    let mut all = Vec::new();
    while let Some((keys, item)) = waiting.pop() {
        for (key, inner) in item.as_table_like().into_iter().flat_map(|table| table.iter()) {
            waiting.push(([&keys[..], &[key.to_owned()]].concat(), inner));
        }
        for value in item.as_array().into_iter().flatten().chain(item.as_value()) {
            let Some(span) = value.span().filter(|_| !value.is_array() && !value.is_inline_table()) else { continue };
            let start = bytes.start + span.start;
            let line = rows.iter().rfind(|row| row.start <= start).cloned().unwrap_or_default();
            let text = value.as_str().unwrap_or(&text[start..bytes.start + span.end]).trim().into();
            all.push(Value { keys: keys.clone(), text, depth: usize::from(item.is_array()), line });
        }
    }
    all.sort_by_key(|value| value.line.start);
    all
}

/// Text as a value that reads back the same.
pub fn quoted(value: &str) -> String {
    let is_plain =
        value.starts_with(char::is_alphanumeric) && !value.contains([':', '#']) && value.parse::<f64>().is_err();
    if is_plain { value.into() } else { format!("\"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")) }
}
