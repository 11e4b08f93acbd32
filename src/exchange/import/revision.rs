//! Merging a revised copy: its changes since the book went out, on top of ours since then.

use std::collections::BTreeSet;

use anyhow::Result;
use similar::DiffTag;

use super::Imported;
use super::decisions::keep_decisions;
use super::markup::MarkedUp;
use super::moved::{Versions, carry_rewordings};
use super::pairing::{Pairing, pair};
use super::split::{Role, Row, as_chapter, file_for, joined};
use crate::formats::edition::{Kind, Piece, heading_of, scene_pieces};
use crate::formats::inline;
use crate::manuscript::{
    Edit, Layout, Manuscript, SCENE_BREAK, Section, as_markdown, counted, diff, files, likeness, line_ending,
    paragraph_gap, prose_of, shared_out, wrap,
};
use crate::project::{Contents, Exchange, Exchanged, Folder};
use crate::revision::{NewChapter, Reshape, reshape};

/// Starts a heading's line, so that a split or a join merges as any other change does. No printable text has it.
const HEADING: char = '\u{1}';
/// The share of its words that a sentence keeps while it is still the one that a decision was about.
pub(super) const SAME_SENTENCE: f32 = 0.6;

/// The same for the same words and emphasis, however they were wrapped or marked.
fn line(piece: &Piece) -> String {
    let marks = match piece.kind {
        Kind::Section => "### ",
        _ if piece.is_quoted => "> ",
        _ => "",
    };
    format!("{marks}{}", inline::markdown(&inline::runs(&piece.text, &[])))
}

/// The lines of each of a chapter's sections.
fn scene_lines(book: &Manuscript, chapter: usize) -> Vec<Vec<String>> {
    let lines = |section| {
        let mut lines: Vec<String> = scene_pieces(book, section).iter().map(line).collect();
        lines.dedup_by(|a, b| a == SCENE_BREAK && b == SCENE_BREAK);
        lines
    };
    book.sections_of(chapter).iter().map(lines).collect()
}

pub fn as_exchanged(book: &Manuscript, chapter: usize) -> Exchanged {
    let mut text = String::new();
    for lines in scene_lines(book, chapter) {
        if !text.is_empty() && lines.first().is_some_and(|first| !first.starts_with("### ")) {
            text.extend([SCENE_BREAK, "\n"]);
        }
        text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }
    let heading = inline::without_marks(&heading_of(book, chapter).0);
    Exchanged { id: book.chapters[chapter].id.clone(), heading, text }
}

fn run_on<'a>(chapters: impl IntoIterator<Item = &'a Exchanged>) -> String {
    chapters.into_iter().map(|it| format!("{HEADING}{}\n{}", it.heading, it.text)).collect()
}

/// Each chapter's heading and lines.
fn parted(merged: &str) -> Vec<(String, String)> {
    let own = |chapter: &str| {
        chapter
            .replace(HEADING, "")
            .split_once('\n')
            .map_or((chapter.replace(HEADING, ""), String::new()), |it| (it.0.into(), it.1.into()))
    };
    merged.split(&format!("\n{HEADING}")).map(own).collect()
}

/// A line as the file would have it, wrapped as its other paragraphs are.
fn wrapped(line: &str, layout: Layout, ending: &str) -> String {
    let width = match layout {
        Layout::OnePerLine => return line.into(),
        Layout::Spaced => 72,
        Layout::Packed(width) => width + 4,
    };
    let mut rows: Vec<String> = Vec::new();
    for row in wrap(line, width).into_iter().map(|row| &line[row]) {
        // A line that ended at a hyphen would gain a space when it is read again.
        match rows.last_mut().filter(|last| !last.ends_with(' ')) {
            Some(last) => last.push_str(row),
            None => rows.push(row.into()),
        }
    }
    rows.iter().map(|it| it.trim_end()).collect::<Vec<_>>().join(ending)
}

/// The edits to a file that make one of its pieces read as a line. Its links, its comments and its wrapping stay.
fn rewording(book: &Manuscript, file: usize, piece: &Piece, new: &str) -> Vec<Edit> {
    let (source, prose) = (&book.files[file].text, &book.prose[file]);
    let old = &prose.text[piece.prose.clone()];
    let (is_quoted, words) = new.strip_prefix("> ").map_or((false, new), |words| (true, words));
    let layout = if is_quoted || piece.is_line { Layout::OnePerLine } else { book.layouts[file] };
    let mut edits = if old.contains(['\n', '\r']) && likeness(old, words) >= SAME_SENTENCE {
        let flat = old.replace(['\n', '\r'], " ");
        let changes = diff::edits(&flat, words)
            .into_iter()
            .filter(|it| !(flat[it.bytes.clone()].trim().is_empty() && !it.bytes.is_empty() && it.insert == " "));
        prose.rewording(source, piece.prose.clone(), &diff::edited(old, 0..old.len(), &changes.collect::<Vec<_>>()))
    } else {
        prose.rewording(source, piece.prose.clone(), &wrapped(words, layout, line_ending(source)))
    };
    if is_quoted && !piece.is_quoted {
        let at = prose.outer_source(&piece.prose).start;
        edits.insert(0, Edit { bytes: at..at, insert: "> ".into() });
    }
    edits
}

/// The edits that give a section these lines. A paragraph that stays keeps every byte.
fn rewriting(book: &Manuscript, marked_up: &MarkedUp, section: &Section, merged: &str) -> Vec<Edit> {
    let (text, prose, layout) = (&book.files[section.file].text, &book.prose[section.file], book.layouts[section.file]);
    let mut pieces = scene_pieces(book, section);
    pieces.dedup_by(|a, b| a.kind == Kind::Break && b.kind == Kind::Break);
    let old: Vec<String> = pieces.iter().map(line).collect();
    let new: Vec<String> = merged.lines().filter(|it| !it.trim().is_empty()).map(Into::into).collect();
    let (ending, gap) = (line_ending(text), paragraph_gap(&prose.text, layout));
    let mut edits = Vec::new();
    for step in diff::steps(&old, &new, None).into_iter().filter(|it| it.tag() != DiffTag::Equal) {
        let (gone, mut come) = (step.old_range(), new[step.new_range()].iter());
        for (at, piece) in gone.clone().zip(&pieces[gone.clone()]) {
            // Of several paragraphs, one that is like this one may be further on, or none may be.
            let is_cut = gone.end - at > come.len()
                && come.as_slice().first().is_none_or(|it| likeness(it, &old[at]) < SAME_SENTENCE / 2.0);
            match if is_cut { None } else { come.next() } {
                Some(line) => edits.extend(rewording(book, section.file, piece, line)),
                None => edits.push(removal(book, section, piece)),
            }
        }
        let come = come.map(|line| marked_up.restored(line, text).unwrap_or_else(|| wrapped(line, layout, ending)));
        let (at, insert) = match (gone.end.checked_sub(1), pieces.first()) {
            (None, Some(first)) => (prose.outer_source(&first.prose).start, come.map(|it| it + &gap).collect()),
            (before, _) => {
                let end = before.map_or(section.body, |at| pieces[at].prose.end);
                (prose.source_line_end(end), come.map(|it| gap.clone() + &it).collect())
            }
        };
        edits.push(Edit { bytes: at..at, insert });
    }
    edits
}

/// Takes a paragraph out with the gap before it, and leaves any comment that was in it.
fn removal(book: &Manuscript, section: &Section, piece: &Piece) -> Edit {
    let (text, prose) = (&book.files[section.file].text, &book.prose[section.file]);
    let (outer, kept) = (prose.outer_source(&piece.prose), prose.private_in(text, &piece.prose));
    let is_alone = text[..outer.start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r'])
        && prose.source_line_end(piece.prose.end) == outer.end;
    let start = if kept.is_empty() && is_alone { text[..outer.start].trim_end().len() } else { outer.start };
    Edit { bytes: start.max(section.bytes.start)..outer.end, insert: kept }
}

/// It keeps its level.
fn reheading(book: &Manuscript, chapter: usize, heading: &str) -> Edit {
    let (file, heading) = (book.chapters[chapter].file, as_markdown(heading));
    let (text, prose, bytes) = (&book.files[file].text, &book.prose[file], heading_of(book, chapter).1);
    let level = prose.text[bytes.clone()].bytes().take_while(|it| *it == b'#').count().max(1);
    let gap = if bytes.is_empty() { line_ending(text).repeat(2) } else { String::new() };
    let start = prose.source_line_start(bytes.start);
    let end = if bytes.is_empty() { start } else { prose.source(&bytes).end };
    Edit { bytes: start..end, insert: format!("{} {heading}{gap}", "#".repeat(level)) }
}

/// Lines of the copy's front and back matter that ours lacks.
fn has_other_matter(book: &Manuscript, rows: &[Row], title: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let own = book
        .sections
        .iter()
        .filter(|it| it.chapter.is_none())
        .map(|it| letters(&book.prose[it.file].text[it.prose.clone()]));
    let own = own.collect::<String>() + &letters(title);
    let theirs: String = rows.iter().filter(|it| it.role == Role::Matter).map(|it| prose_of(&it.text) + "\n").collect();
    theirs.lines().any(|line| !line.starts_with("<!--") && !own.contains(&letters(line)))
}

fn footnotes(book: &Manuscript) -> BTreeSet<String> {
    let texts = book.prose.iter().flat_map(|prose| prose.footnotes.iter().map(|it| &prose.text[it.bytes.clone()]));
    texts.map(|text| text.replace(|c: char| !c.is_alphanumeric(), "")).collect()
}

/// Of the earlier versions, the base is the nearest to theirs.
fn versions(ours: &[Exchanged], theirs: &[Exchanged], pairing: &Pairing) -> Versions {
    let sides =
        [(ours, &pairing.ours), (theirs, &pairing.theirs)].map(|(all, own)| run_on(own.iter().map(|&at| &all[at])));
    let distance =
        |base: &String| diff::edits(base, &sides[1]).iter().map(|it| it.bytes.len() + it.insert.len()).sum::<usize>();
    Versions { base: pairing.bases.iter().map(|it| run_on(it.iter().copied())).min_by_key(distance), sides }
}

/// Adds chapters of the copy's, in order, each after so many of ours.
fn add_chapters(contents: &mut Contents, folder: &Folder, added: &[(usize, &Row)]) -> Result<()> {
    let book = Manuscript::new(contents.work().files);
    if !folder.is_loose() && book.files.iter().all(|file| files::folder_of(&file.name) == files::CHAPTERS) {
        let (mut old, mut order, mut passed) = (contents.order().into_iter(), Vec::new(), 0);
        for &(place, row) in added {
            let before = place.checked_sub(1).and_then(|at| book.chapters.get(at));
            let after = before.map(|it| book.sections[it.sections.end - 1].file + 1);
            let at = after.or(book.chapters.first().map(|first| first.file)).unwrap_or(0).max(passed);
            order.extend(old.by_ref().take(at - passed));
            passed = at;
            let (name, text, role) = file_for(contents, row, place + 1, 2);
            contents.set(&name, text);
            order.push((name, role));
        }
        order.extend(old);
        return Ok(contents.list_files(&order)?);
    }
    let mut chapters = Vec::new();
    for &(place, row) in added {
        let own = as_chapter(&row.text);
        let headed = own.chapters.first().filter(|it| it.heading.is_some());
        let (heading, body) = headed.map_or((row.name.clone(), 0), |it| (heading_of(&own, 0).0, it.body));
        let (heading, prose) = (as_markdown(&heading), row.text[body..].trim().into());
        chapters.push(NewChapter { after: place.saturating_sub(1), heading, prose });
    }
    reshape(contents, folder, 0, &Reshape::Insert(chapters))?;
    // Those that open the book have been put after its first chapter.
    let opening = added.partition_point(|(place, _)| *place == 0);
    if opening > 0 {
        reshape(contents, folder, 0, &Reshape::Move(opening))?;
    }
    Ok(())
}

/// What a merge comes to, before any file is changed.
#[derive(Default)]
struct Changes {
    /// For each of the book's files.
    edits: Vec<Vec<Edit>>,
    /// New chapters, in order, each with the chapter that it follows.
    added: Vec<(Option<usize>, Row)>,
    /// The chapters that were joined to the one before.
    joined: Vec<usize>,
    changed: usize,
    /// The chapters that each remark is about.
    remarks: Vec<(&'static str, String)>,
}

impl Changes {
    /// Chapters of ours and of theirs that share their text are merged as one run.
    fn merge(
        &mut self,
        book: &Manuscript,
        marked_up: &MarkedUp,
        ours: &[Exchanged],
        pairing: &Pairing,
        versions: &Versions,
    ) {
        let Versions { sides: [mine, their], base } = versions;
        let (merged, clashes) = diff::merge(base.as_ref().unwrap_or(mine), mine, their);
        let (label, mut merged) = (&book.chapters[pairing.ours[0]].label, parted(&merged).into_iter());
        let before = self.changed;
        for &at in &pairing.ours {
            let (chapter, sections) = (&book.chapters[at], book.sections_of(at));
            let mut edits: Vec<(usize, Edit)> = Vec::new();
            if let Some((heading, text)) = merged.next() {
                if heading != ours[at].heading {
                    edits.push((chapter.file, reheading(book, at, &heading)));
                }
                let old: Vec<String> = scene_lines(book, at).iter().map(|lines| lines.join("\n")).collect();
                if text.trim() != ours[at].text.trim() {
                    for (section, own) in sections.iter().zip(shared_out(&old, "\n", &text)) {
                        edits.extend(
                            rewriting(book, marked_up, section, own).into_iter().map(|edit| (section.file, edit)),
                        );
                    }
                }
            } else {
                self.remarks.push(("Joined to the chapter before", chapter.label.clone()));
                self.joined.push(at);
                for section in sections {
                    let (text, prose) = (&book.files[section.file].text, &book.prose[section.file]);
                    let is_first = section.file == chapter.file;
                    let bytes = if is_first { heading_of(book, at).1.start } else { 0 }..section.prose.end;
                    let start = if is_first { prose.source_line_start(bytes.start) } else { 0 };
                    let mut kept = vec![prose.private_in(text, &bytes)];
                    // Paragraphs that go to another file take their footnotes along.
                    if book.chapters[pairing.ours[0]].file == section.file {
                        kept.extend(prose.footnotes_where(text, |_, own| bytes.contains(&own.start)));
                    }
                    let blank = line_ending(text).repeat(2);
                    let insert = kept.into_iter().filter(|it| !it.is_empty()).map(|it| it + &blank).collect();
                    edits.push((section.file, Edit { bytes: start..section.bytes.end, insert }));
                }
            }
            self.changed += usize::from(!edits.is_empty());
            for (file, edit) in edits {
                self.edits[file].push(edit);
            }
        }
        for (heading, text) in merged {
            self.remarks.push(("Split off", heading.clone()));
            let into = if let [only] = &book.files[..] { only.text.as_str() } else { "" };
            let restored =
                |line: &str| marked_up.restored(line, into).map_or(line.into(), |it| it.replace("\r\n", "\n"));
            let text =
                format!("# {heading}\n\n{}\n", text.trim().lines().map(restored).collect::<Vec<_>>().join("\n\n"));
            self.added.push((pairing.ours.last().copied(), Row::new(Role::Chapter, &heading, &heading, text)));
        }
        if clashes > 0 {
            self.remarks.push({
                (
                    "Both sides changed the same words. Find “[[” and keep one side of each [[yours || theirs]], in",
                    format!("{label} ({clashes})"),
                )
            });
        }
        let is_blind = base.is_none() && self.changed > before;
        if is_blind {
            self.remarks.push({
                ("The text as it went out is not on record, so the copy's wording replaces yours in", label.clone())
            });
        }
    }

    fn make(&mut self, contents: &mut Contents, folder: &Folder, book: &Manuscript) -> Result<()> {
        let roles: Vec<files::Role> = contents.order().into_iter().map(|(_, role)| role).collect();
        for (file, edits) in book.files.iter().zip(&mut self.edits).filter(|it| !it.1.is_empty()) {
            edits.sort_by_key(|it| (it.bytes.start, it.bytes.end));
            let mut reached = 0;
            for edit in edits.iter_mut() {
                edit.bytes = edit.bytes.start.max(reached)..edit.bytes.end.max(reached);
                reached = edit.bytes.end;
            }
            contents.set(&file.name, diff::edited(&file.text, 0..file.text.len(), &*edits));
        }
        let (old, mut order) = (contents.arrangement(), Vec::new());
        let joined: BTreeSet<&str> = self
            .joined
            .iter()
            .flat_map(|&at| book.sections_of(at))
            .map(|it| book.files[it.file].name.as_str())
            .collect();
        let was_emptied =
            |name: &str, contents: &Contents| joined.contains(name) && prose_of(contents.text(name)).trim().is_empty();
        for (file, role) in book.files.iter().zip(roles) {
            if !was_emptied(&file.name, contents) {
                order.push((file.name.clone(), role, String::new()));
            } else if contents.text(&file.name).trim().is_empty() {
                contents.texts.remove(&file.name);
            } else {
                // The author's comments are all that is left of it.
                contents.choose_role(&file.name, Some(files::Role::Note))?;
            }
        }
        if !folder.is_one_file() {
            contents.put_in_order(&old, &order)?;
        }
        self.added.sort_by_key(|it| it.0);
        self.joined.sort_unstable();
        let place = |at: usize| (at + 1).saturating_sub(self.joined.partition_point(|&it| it <= at));
        let added: Vec<_> = self.added.iter().map(|(after, row)| (after.map_or(0, place), row)).collect();
        if !added.is_empty() {
            add_chapters(contents, folder, &added)?;
        }
        keep_decisions(contents, book)
    }

    fn said(&mut self) -> Vec<String> {
        self.remarks.sort_by_key(|it| it.0);
        let sentence = |own: &[(&str, String)]| {
            format!("{}: {}.", own[0].0, own.iter().map(|it| it.1.as_str()).collect::<Vec<_>>().join(", "))
        };
        self.remarks.chunk_by(|a, b| a.0 == b.0).map(sentence).collect()
    }
}

/// `None` unless half of these chapters are versions of ours, or half of ours are among them.
pub(super) fn merge(
    contents: &mut Contents,
    folder: &Folder,
    rows: &[Row],
    exchanges: &[Exchange],
) -> Result<Option<Imported>> {
    let (before, work) = (contents.clone(), contents.work());
    let (book, chapters) =
        (Manuscript::new(work.files), Vec::from_iter(joined(rows).into_iter().filter(|it| it.role == Role::Chapter)));
    let read = |row: &Row| {
        let book = as_chapter(&row.text);
        let own = book.chapters.first().map(|it| (as_exchanged(&book, 0), it.heading.is_some())).unwrap_or_default();
        Exchanged { id: String::new(), heading: if own.1 { own.0.heading } else { row.name.clone() }, text: own.0.text }
    };
    let (mut theirs, ours): (Vec<_>, Vec<_>) =
        (chapters.iter().map(read).collect(), (0..book.chapters.len()).map(|at| as_exchanged(&book, at)).collect());
    // A Word file's closing mark, once another program has dropped its style.
    if let Some(last) = theirs.last_mut().filter(|it| it.text.ends_with("\nEND\n"))
        && ours.last().is_some_and(|it| !it.text.ends_with("\nEND\n"))
    {
        last.text.truncate(last.text.len() - "END\n".len());
    }
    let Some(pairings) = pair(&ours, &theirs, exchanges) else { return Ok(None) };
    let (mut changes, mut after) = (Changes { edits: vec![Vec::new(); book.files.len()], ..Changes::default() }, None);
    let mut all: Vec<Versions> = pairings.iter().map(|it| versions(&ours, &theirs, it)).collect();
    carry_rewordings(&mut all);
    let marked_up = MarkedUp::of(&book);
    for (pairing, versions) in pairings.iter().zip(&all) {
        match (pairing.ours.last(), pairing.theirs.first().map(|&at| &chapters[at])) {
            (Some(&last), Some(_)) => {
                changes.merge(&book, &marked_up, &ours, pairing, versions);
                after = Some(last);
            }
            (Some(&own), None) => {
                changes.remarks.push(("Not in the copy, and left as they are", book.chapters[own].label.clone()))
            }
            (None, Some(row)) if pairing.bases.is_empty() => {
                changes.remarks.push(("New in the copy", row.name.clone()));
                changes.added.push((after, row.clone()));
            }
            (None, row) => {
                changes.remarks.extend(row.map(|it| ("Deleted here, and not brought back", it.name.clone())))
            }
        }
    }
    changes.make(contents, folder, &book)?;
    let is_in_order = pairings.iter().filter(|it| !it.theirs.is_empty()).filter_map(|it| it.ours.first()).is_sorted();
    let own_footnotes = footnotes(&book);
    let has_other_footnotes =
        chapters.iter().flat_map(|row| footnotes(&as_chapter(&row.text))).any(|it| !own_footnotes.contains(&it));
    let more = [
        (has_other_footnotes, "The copy has other footnotes, which are not merged. Yours are kept."),
        (!is_in_order, "The copy has the chapters in another order. Yours is kept."),
        (has_other_matter(&book, rows, &work.title), "The copy has other front or back matter. Yours is kept."),
    ];
    let names = contents.work().files.into_iter().chain(book.files.clone()).map(|it| it.name).collect::<BTreeSet<_>>();
    let revised = names
        .into_iter()
        .map(|name| [name.clone(), before.text(&name).into(), contents.text(&name).into()])
        .filter(|it| it[1] != it[2]);
    Ok(Some(Imported {
        came: format!("a revised copy, which changes {} of {}", changes.changed, counted(ours.len(), "chapter")),
        remarks: changes.said().into_iter().chain(more.iter().filter(|it| it.0).map(|it| it.1.into())).collect(),
        revised: Some(revised.collect()),
        exchange: Exchange { is_import: true, chapters: theirs, ..Exchange::default() },
        ..Imported::default()
    }))
}
