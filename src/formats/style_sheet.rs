//! The bible as a copy editor's style sheet.

use serde::Serialize;

use super::html;
use super::plain::escaped_for_markdown;
use super::xml::escaped;

#[derive(Default, Serialize)]
pub struct StyleSheet {
    pub version: u32,
    pub title: String,
    pub cast: Vec<Listed>,
    pub places: Vec<Listed>,
    pub spellings: Vec<Listed>,
    pub timeline: Vec<Listed>,
    pub rules: Vec<Listed>,
}

#[derive(Default, Serialize)]
pub struct Listed {
    pub name: String,
    /// Other names, or other spellings.
    pub also: Vec<String>,
    pub details: Vec<String>,
    /// Where it first stands: "chapter 3".
    pub first: Option<String>,
}

impl StyleSheet {
    /// Each section's heading, its columns' and its rows. A column that has nothing in it is left out.
    fn tables(&self) -> Vec<(&'static str, Vec<Vec<String>>)> {
        let sections = [
            ("Cast", ["Name", "Also called", "Details", "First in"], &self.cast),
            ("Places", ["Name", "Also called", "Details", "First in"], &self.places),
            ("Spellings", ["Usual form", "Also written", "Note", "First in"], &self.spellings),
            ("Timeline", ["When or what", "", "Passage", "Told in"], &self.timeline),
            ("Rules", ["Rule", "", "Note", "First in"], &self.rules),
        ];
        let table = |(name, head, listed): (_, [&str; 4], &Vec<Listed>)| {
            let row = |it: &Listed| {
                [it.name.clone(), it.also.join(", "), it.details.join("; "), it.first.clone().unwrap_or_default()]
            };
            let rows: Vec<[String; 4]> = listed.iter().map(row).collect();
            let used: Vec<usize> = (0..4).filter(|&at| rows.iter().any(|row| !row[at].is_empty())).collect();
            let all = (!rows.is_empty()).then(|| head.map(String::from)).into_iter().chain(rows);
            (name, all.map(|row| used.iter().map(|&at| row[at].clone()).collect()).collect())
        };
        sections.map(table).into()
    }

    pub fn markdown(&self) -> String {
        let row = |cells: &Vec<String>| {
            format!("| {} |\n", cells.iter().map(|it| escaped_for_markdown(it)).collect::<Vec<_>>().join(" | "))
        };
        let table = |(name, rows): (&str, Vec<Vec<String>>)| match rows.split_first() {
            None => format!("\n## {name}\n\nNone.\n"),
            Some((head, rows)) => format!(
                "\n## {name}\n\n{}{}|\n{}",
                row(head),
                "|---".repeat(head.len()),
                rows.iter().map(row).collect::<String>()
            ),
        };
        format!(
            "# Style sheet: {}\n{}",
            escaped_for_markdown(&self.title),
            self.tables().into_iter().map(table).collect::<String>()
        )
    }

    pub fn html(&self) -> String {
        let table = |(name, rows): (&str, Vec<Vec<String>>)| {
            format!("<h2>{name}</h2>\n{}", if rows.is_empty() { "<p>None.</p>".into() } else { html::table(&rows) })
        };
        let title = format!("Style sheet: {}", self.title);
        html::page(
            &title,
            &format!("<h1>{}</h1>\n{}", escaped(&title), self.tables().into_iter().map(table).collect::<String>()),
        )
    }
}
