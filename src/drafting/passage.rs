//! A model's help with prose that is already there: going on, filling out, and mending one finding.

use std::ops::Range;

use anyhow::{Result, anyhow};

use super::roles::{self, Commission};
use super::steps::StepRunner;
use super::stream::{receive, tidied};
use super::{Ending, Violation, Watcher, report};
use crate::brief::Scene;
use crate::engine::outline_file;
use crate::ledger::{Written, hex_marks, stable_id};
use crate::manuscript::{Edit, Manuscript, ends_sentence, line_ending};
use crate::models::{Model, Models, Subject};
use crate::project::Contents;

/// A place for a model's words: an insertion point, or words that they are to replace.
#[derive(Clone, Debug, PartialEq)]
pub struct Site {
    pub file: String,
    pub bytes: Range<usize>,
    /// What is written must lead into what follows.
    pub is_gap: bool,
}

/// A file as a model would have it.
#[derive(Clone, Debug, Default)]
pub struct Rewording {
    pub file: String,
    pub old: String,
    pub new: String,
    pub ending: Ending,
    /// It has only part of what is to take the place of some words.
    pub is_fragment: bool,
    /// The key of a reply that can be forgotten once this is taken or left.
    pub spent: Option<String>,
}

impl Site {
    /// The file with some prose set in here, spaced to suit what is around it.
    fn filled(&self, text: &str, prose: &str) -> String {
        let (before, after, prose) = (&text[..self.bytes.start], &text[self.bytes.end..], tidied(prose));
        let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
        let ends_line = after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|c| c == '\n' || c == '\r');
        let is_blank = |side: &str| side.is_empty() || side.matches(line_ending(text)).count() >= 2;
        let (gap_before, gap_after) =
            (&before[before.trim_end().len()..], &after[..after.len() - after.trim_start().len()]);
        let lead =
            if !self.bytes.is_empty() || before.trim().is_empty() || line.trim().is_empty() && is_blank(gap_before) {
                ""
            } else if line.trim().is_empty() {
                "\n"
            } else if ends_line && (ends_sentence(line) || line.starts_with('#')) {
                "\n\n"
            } else {
                if line.ends_with(' ') { "" } else { " " }
            };
        let trail = if !self.bytes.is_empty() || after.trim().is_empty() || ends_line && is_blank(gap_after) {
            ""
        } else if ends_line {
            "\n"
        } else if line.trim().is_empty() {
            "\n\n"
        } else {
            if after.starts_with(' ') { "" } else { " " }
        };
        let set = format!("{lead}{prose}{trail}").replace('\n', line_ending(text));
        if prose.is_empty() { text.into() } else { [before, &set, after].concat() }
    }

    pub async fn write(
        &self,
        subject: &mut Subject,
        models: &Models,
        instruction: &str,
        watcher: &dyn Watcher,
    ) -> Result<Rewording> {
        let (book, old) = (&subject.analysis.book, subject.contents.text(&self.file).to_owned());
        let holds = |it: &&crate::manuscript::Section| {
            book.files[it.file].name == self.file && it.bytes.start <= self.bytes.start
        };
        let section = book.sections.iter().rfind(holds).cloned();
        let (chapter, section) = section
            .and_then(|it| Some((it.chapter?, it)))
            .ok_or_else(|| anyhow!("put the cursor in a chapter first"))?;
        let (number, file, view) = (chapter as u32 + 1, section.file, book.prose[section.file].clone());
        let site = view.of_source_range(&self.bytes);
        let body = section.body.min(site.start);
        let mut runner = StepRunner { subject, models, watcher, instruction };
        let mut own = Rewording { file: self.file.clone(), new: old.clone(), old, ..Rewording::default() };
        let client =
            match async { runner.catch_up(number).await.and(runner.finish(models.client("writer")).await) }.await {
                Ok(client) => client,
                Err(ending) => return Ok(Rewording { ending, ..own }),
            };
        watcher.status("Writing");
        let (Subject { folder, contents, analysis, .. }, old) = (&*runner.subject, own.old.as_str());
        let (before, instead_of) = (&view.text[body..site.start], &view.text[site.clone()]);
        let after = if self.is_gap || !instead_of.is_empty() {
            &view.text[site.end..section.prose.end.max(site.end)]
        } else {
            ""
        };
        let start = analysis.scene(number, contents.text(&outline_file(number)), instruction);
        // The record is as of the cursor's paragraph, and the prose before that is the recent prose.
        let here = analysis
            .book
            .paragraph_at(file, self.bytes.start)
            .filter(|&at| at >= analysis.book.chapters[chapter].paragraphs.start);
        let paragraph = here.map(|at| &analysis.book.paragraphs[at as usize]).filter(|it| it.file == file);
        let so_far = paragraph.and_then(|it| view.text.get(it.prose.start..site.start)).unwrap_or(before);
        let expected = [so_far, instead_of, &after[..after.floor_char_boundary(600)]].join(" ");
        let (at, before) = here
            .map_or((start.at, start.before), |at| (at, analysis.record.plot.scene_at(at).and_then(|it| it.before)));
        let scene = Scene { at, before, expected: &expected, ..start };
        let key = format!(
            "passage-{}",
            stable_id(&[
                &view.text[section.prose],
                &format!("{} {}", site.start - body, site.len()),
                after,
                instruction
            ])
        );
        let (model, commission) =
            (Model { client: &client, memory: folder }, Commission::Passage { before: so_far, instead_of, after });
        let show = |text: &str| watcher.text(&self.file, &self.filled(old, text));
        let ask =
            async |on_text: &dyn Fn(&str)| roles::write(model, analysis.story(), scene, commission, on_text).await;
        let arrived = receive(folder, &key, &client.profile.model, watcher, &show, ask).await;
        own.new = self.filled(old, arrived.story());
        arrived.account_for(&tidied(arrived.story()), folder, &models.meter);
        arrived.tell_if_cut_off(&models.meter);
        own.is_fragment = !arrived.is_whole && !self.bytes.is_empty();
        Ok(Rewording { ending: arrived.ending(&arrived.text), spent: arrived.spent(key), ..own })
    }
}

impl Rewording {
    /// Has the writer mend the paragraphs of a finding, or with `whole` write its chapter again, to meet that finding.
    pub async fn of_finding(
        id: &str,
        whole: bool,
        subject: &mut Subject,
        models: &Models,
        watcher: &dyn Watcher,
    ) -> Result<Rewording> {
        let analysis = subject.analysis.clone();
        let (book, found) = (&analysis.book, analysis.findings.iter().find(|it| it.id == id));
        let finding = found.ok_or_else(|| anyhow!("that finding is no longer there"))?;
        let at = book.paragraphs[finding.passage.quote.paragraph as usize].chapter as usize;
        // Of a chapter in several files, only the one with the passage is changed.
        let (violation, section) =
            (Violation::of(&analysis, finding, at), book.section_of(finding.passage.quote.paragraph));
        let (file, bytes, prose) = (&book.files[section.file], book.prose_bytes(section), book.section_text(section));
        let earlier = (section.paragraphs.start - book.chapters[at].paragraphs.start) as usize;
        let at_fault = violation.passages.iter().filter_map(|it| it.0.checked_sub(earlier));
        let at_fault: Vec<usize> = at_fault.filter(|&at| at < section.paragraphs.len()).collect();
        let (report, text, number) =
            (report(std::slice::from_ref(&violation)), &file.text[bytes.clone()], at as u32 + 1);
        let (mut runner, key) =
            (StepRunner { subject, models, watcher, instruction: "" }, format!("chapter-{}", stable_id(&[text, id])));
        watcher.status(if whole { "Writing the chapter again" } else { "Mending the passage" });
        let written = async {
            runner.catch_up(number).await?;
            if !whole {
                let fixed = runner.fixed(number, text, &at_fault, &report).await?;
                return Ok(fixed.map(|new| [&file.text[..bytes.start], &new, &file.text[bytes.end..]].concat()));
            }
            let (Subject { folder, contents, analysis, .. }, client) =
                (&*runner.subject, runner.finish(models.client("writer")).await?);
            let scene = analysis.scene(number, contents.text(&outline_file(number)), "");
            let (model, commission) = (
                Model { client: &client, memory: folder },
                Commission::Rewrite { draft: &prose, report: &report, is_revision: true },
            );
            folder.forget_partial(&key);
            let show = |text: &str| {
                watcher.status(&format!("Writing the chapter again, {} words", crate::manuscript::count_words(text)))
            };
            let ask =
                async |on_text: &dyn Fn(&str)| roles::write(model, analysis.story(), scene, commission, on_text).await;
            let arrived = receive(folder, &key, &client.profile.model, watcher, &show, ask).await;
            let used = if arrived.is_whole { tidied(arrived.story()) } else { String::new() };
            arrived.account_for(&used, folder, &models.meter);
            match arrived.ending(&arrived.text) {
                Ending::Done => Ok(arrived.is_whole.then(|| book.reworded(section, &used))),
                ending => Err(ending),
            }
        };
        let (new, ending) = written.await.map_or_else(|ending| (None, ending), |new| (new, Ending::Done));
        let new = new.unwrap_or_else(|| file.text.to_string());
        Ok(Rewording {
            file: file.name.clone(),
            old: file.text.to_string(),
            new,
            ending,
            is_fragment: false,
            spent: Some(key),
        })
    }

    /// Makes the change, around anything that the author has changed meanwhile, and records the new paragraphs as a model's.
    pub fn take(&self, contents: &mut Contents) -> Result<()> {
        let (text, clashes) = crate::manuscript::diff::merge(&self.old, contents.text(&self.file), &self.new);
        anyhow::ensure!(clashes == 0, "Those words have been edited meanwhile, so nothing was changed.");
        contents.set(&self.file, text);
        if contents.work().play.is_some() {
            return Ok(());
        }
        let (Edit { bytes, insert }, new) = (Edit::between(&self.old, &self.new), Manuscript::of_prose(&self.new));
        let kept: rustc_hash::FxHashSet<u32> = Some(Manuscript::of_prose(&self.old))
            .iter()
            .flat_map(|old| (0..old.paragraphs.len() as u32).map(|at| old.mark(at)))
            .collect();
        let touched = new
            .paragraphs
            .iter()
            .zip(0..)
            .filter(|(it, _)| it.bytes.start < bytes.start + insert.len() && bytes.start < it.bytes.end);
        let paragraphs = hex_marks(touched.map(|(_, at)| new.mark(at)).filter(|mark| !kept.contains(mark)));
        Ok(contents.keep(&Written { id: stable_id(&[&paragraphs]), chapter: None, paragraphs })?)
    }
}
