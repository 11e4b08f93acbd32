//! Sending out the book, its bible, its journal or its findings.

mod journal;
mod style_sheet;
mod warnings;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use super::import::as_exchanged;
use crate::check::Finding;
use crate::deep_check::chapter_list;
use crate::drafting::reader_verdicts;
use crate::engine::Analysis;
use crate::formats::edition::{Edition, Imprint, Remark};
use crate::formats::{self, docx, epub, inline};
use crate::manuscript::{Manuscript, capitalise, counted, one_line};
use crate::play::{self, PageChange};
use crate::project::{Contents, Exchange, Folder, Work, clock, write_file};
use crate::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Form {
    /// Word, in standard manuscript format
    #[value(alias = "word")]
    Docx,
    /// EPUB 3
    Epub,
    /// Markdown
    #[value(alias = "md")]
    Markdown,
    /// Plain text
    #[value(alias = "txt")]
    Text,
    /// Word, with each finding as a comment on its passage
    #[value(alias = "findings")]
    Comments,
    /// The bible as a style sheet: Markdown, HTML or JSON, by the file's extension
    #[value(alias = "bible")]
    StyleSheet,
    /// The journal and the lore as World Info
    WorldInfo,
    /// The charts and the findings as one HTML page
    Report,
}

impl Form {
    pub fn extension(self) -> &'static str {
        ["docx", "epub", "md", "txt", "docx", "html", "json", "html"][self as usize]
    }

    /// Whether it is the book itself, which the reader's gate guards.
    pub fn is_prose(self) -> bool {
        matches!(self, Form::Docx | Form::Epub | Form::Markdown | Form::Text)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    pub to: PathBuf,
    /// Without one, the file's extension tells.
    pub form: Option<Form>,
    /// It skips the reader's gate.
    pub is_draft: bool,
    pub overwrites: bool,
    /// In place of the project's.
    pub author: Option<String>,
    /// For World Info: only this imported book, with its edits.
    pub book: Option<String>,
    /// For a played story: a branch other than the page, and whether the player's moves are left out.
    pub branch: Option<String>,
    pub omits_moves: bool,
}

pub enum Exported {
    Done(String),
    /// By the gate, naming the chapters that have not passed.
    Refused(String),
    Exists,
}

/// Which chapters lack a reader's pass, if any does.
fn refusal(book: &Manuscript, work: &Work) -> Option<String> {
    let all = reader_verdicts(book, work);
    let those = |has_report: bool| {
        all.iter()
            .filter(|it| !it.is_clear() && it.report.is_some() == has_report)
            .map(|it| it.chapter)
            .collect::<BTreeSet<_>>()
    };
    let lacks =
        [("Not yet read", those(false)), ("Failed", those(true))].into_iter().filter(|(_, own)| !own.is_empty());
    let lacks = lacks.map(|(words, own)| format!(" {words}: {}.", chapter_list(book, &own))).collect::<String>();
    (!lacks.is_empty()).then(|| format!("no export before a reader's pass.{lacks}"))
}

fn remarks(analysis: &Analysis) -> Vec<Remark> {
    let book = &analysis.book;
    let remarks = |it: &Finding| {
        let quoted = it
            .evidence
            .iter()
            .map(|own| format!("{}: {}", book.place(own.quote), inline::without_marks(book.quote(own.quote))));
        let first = format!("{}: {}", capitalise(it.severity.key()), it.summary);
        let lines =
            std::iter::once(first).chain(it.earlier_book()).chain(quoted).chain([it.argument.clone()]).collect();
        let again =
            |own: &crate::ledger::Passage| Remark { span: own.quote, lines: vec![format!("As at {}", it.message())] };
        std::iter::once(Remark { span: it.passage.quote, lines })
            .chain(it.further.iter().map(again))
            .collect::<Vec<_>>()
    };
    analysis.findings.iter().filter(|it| it.stands()).flat_map(remarks).collect()
}

impl Export {
    fn extension(&self) -> String {
        self.to.extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub fn form(&self) -> Result<Form> {
        let by_name = match self.extension().as_str() {
            "html" | "htm" | "json" => Some(Form::StyleSheet),
            extension => clap::ValueEnum::from_str(extension, true).ok(),
        };
        let unknown =
            || anyhow!("cannot tell a format for {}. End its name with .docx, .epub, .md or .txt", self.to.display());
        self.form.or(by_name).ok_or_else(unknown)
    }

    fn edition(&self, book: &Manuscript, work: &Work) -> Edition {
        let (byline, title) = (work.byline.clone(), Some(one_line(&work.title)).filter(|it| !it.is_empty()));
        let is_tag = |tag: &String| {
            tag.split('-').all(|it| (2..=8).contains(&it.len()) && it.chars().all(|c| c.is_ascii_alphanumeric()))
        };
        let (author, language) =
            (self.author.clone().or(byline.author).unwrap_or_default(), byline.language.filter(is_tag));
        let imprint = Imprint {
            title: title.unwrap_or("Untitled".into()),
            author: one_line(&author),
            contact: byline.contact,
            language: language.unwrap_or("en".into()),
        };
        Edition::of(book, imprint)
    }

    /// The file's bytes, and what is in it.
    fn made(
        &self,
        form: Form,
        contents: &Contents,
        book: &Manuscript,
        work: &Work,
        id: Option<String>,
    ) -> Result<(Vec<u8>, String)> {
        let (edition, analysis) = (|| self.edition(book, work), || Analysis::of(contents, &mut Reader::default()));
        let chapters = book.chapters.len() - usize::from(formats::edition::ends_unwritten(book));
        let prose = format!("{} ({})", counted(chapters, "chapter"), book.length());
        Ok(match form {
            Form::Docx => (docx::write(&edition(), &[], id.as_deref())?, prose),
            Form::Epub => (epub::write(&edition(), &clock::universal())?, prose),
            Form::Markdown => (formats::markdown(&edition()).into(), prose),
            Form::Text => (formats::text(&edition()).into(), prose),
            Form::Comments => {
                let remarks = remarks(&analysis());
                (
                    docx::write(&edition(), &remarks, id.as_deref())?,
                    format!("{prose} with {}", counted(remarks.len(), "comment")),
                )
            }
            Form::StyleSheet => {
                let sheet = style_sheet::of(&analysis());
                let text = match self.extension().as_str() {
                    "html" | "htm" => sheet.html(),
                    "json" => serde_json::to_string_pretty(&sheet)? + "\n",
                    _ => sheet.markdown(),
                };
                (text.into(), "the style sheet".into())
            }
            Form::Report => {
                let analysis = analysis();
                let shown: Vec<&Finding> = analysis.findings.iter().filter(|it| it.stands()).collect();
                (
                    crate::insight::page(&analysis, &shown, &crate::insight::report::summary(&analysis, &shown, None))
                        .into(),
                    "the report".into(),
                )
            }
            Form::WorldInfo => {
                let book = journal::as_world_info(&analysis(), self.book.as_deref())?;
                let count = counted(book["entries"].as_object().map_or(0, |it| it.len()), "entry");
                (format!("{book:#}\n").into(), format!("{count} of World Info"))
            }
        })
    }

    pub fn run(&self, folder: &Folder, contents: &Contents) -> Result<Exported> {
        let (mut contents, is_played, form) = (contents.without_draft(), contents.work().play.is_some(), self.form()?);
        ensure!(is_played || self.branch.is_none() && !self.omits_moves, "only a played story has branches and moves");
        ensure!(self.book.is_none() || form == Form::WorldInfo, "--book is for World Info. Add --as world-info");
        if let Some(id) = &self.branch {
            PageChange::To(id.clone()).make(&mut contents)?;
        }
        if self.omits_moves {
            play::strike_moves(&mut contents);
        }
        let (work, to) = (contents.work(), &self.to);
        let (book, is_gated) = (Manuscript::new(work.files.clone()), form.is_prose() && !is_played);
        if folder.would_hold(to) {
            bail!("{} would be part of the story itself. Export to another folder", to.display());
        } else if let Some(refusal) = (is_gated && !self.is_draft).then(|| refusal(&book, &work)).flatten() {
            return Ok(Exported::Refused(refusal));
        } else if to.symlink_metadata().is_ok() && !self.overwrites {
            return Ok(Exported::Exists);
        }
        let exchange = (is_gated || form == Form::Comments).then(|| {
            let mut chapters: Vec<_> = (0..book.chapters.len()).map(|at| as_exchanged(&book, at)).collect();
            // Plain text comes back without its italics, which is no change of the editor's.
            let bare = |text: &str| {
                text.lines().map(|line| inline::without_marks(line.trim_start_matches("### ")) + "\n").collect()
            };
            if form == Form::Text {
                for it in &mut chapters {
                    it.text = bare(&it.text);
                }
            }
            Exchange { chapters, ..Exchange::default() }
        });
        let (bytes, what) = self.made(form, &contents, &book, &work, exchange.as_ref().map(Exchange::id))?;
        write_file(to, &bytes)?;
        if let Some(it) = &exchange {
            folder.keep_exchange(it);
        }
        let skipped = if self.is_draft && is_gated { " It is a draft: the reader's gate was skipped." } else { "" };
        let is_unsigned =
            matches!(form, Form::Docx | Form::Epub) && self.author.is_none() && work.byline.author.is_none();
        let unsigned = if is_unsigned { " It names no author: set `author` in throughline.toml." } else { "" };
        let pictures = book.prose.iter().map(|prose| prose.pictures).sum();
        let has_pictures = form.is_prose() && pictures > 0;
        let left =
            if has_pictures { format!(" It leaves out {}.", counted(pictures, "picture")) } else { String::new() };
        let warnings = if is_gated { warnings::of(&book, &work.arrangement) } else { String::new() };
        Ok(Exported::Done(format!("Exported {what} to {}.{skipped}{unsigned}{left}{warnings}", to.display())))
    }
}
