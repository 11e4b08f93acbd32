//! Divides a file into chapters and the matter around them. Every position here is in its prose.

use std::ops::Range;

use rayon::prelude::*;

use super::heading::{self, Heading, Kind};
use super::layout::{Layout, ends_sentence, lines};
use super::words::{count_words, one_line};
use super::{Form, Listing, Prose, SourceFile};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    Chapter,
    /// It goes on with the chapter of the file before.
    Scene,
    #[default]
    Matter,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Division {
    pub role: Role,
    pub bytes: Range<usize>,
    pub heading: Option<Range<usize>>,
    pub body: usize,
    pub title: String,
    /// Set where the heading is not a plain chapter number: "Prologue", "Letter 2".
    pub label: Option<String>,
    pub number: Option<u32>,
    /// The part that begins here.
    pub part: Option<String>,
    /// It has no heading, and the number in its file's name only puts it in order.
    pub is_numbered_by_place: bool,
}

/// A line that could be a heading.
#[derive(Clone, Debug)]
struct Mark {
    heading: Heading,
    line: Range<usize>,
    /// Just after the heading and its underline.
    end: usize,
    /// Blank lines stand around it, or the file has none anywhere.
    apart: bool,
}

/// Comments that say where the story is in a file, which is then not guessed.
pub const STORY_STARTS: &str = "<!-- the story starts here -->";
pub const STORY_ENDS: &str = "<!-- the story ends here -->";

/// An entry in a contents list may carry a synopsis of up to this many words.
const LONGEST_SYNOPSIS: usize = 60;
/// In bytes, of an entry in a list of chapters.
const LONGEST_LISTED: usize = 400;
/// In bytes, of a chapter whose headings are only its scenes'.
const LONGEST_CHAPTER: usize = 150_000;
/// Unheaded text of this length, before chapters that have only titles, is itself a chapter.
const SHORTEST_UNHEADED_CHAPTER: usize = 150;

fn matter(bytes: Range<usize>, title: &str) -> Division {
    Division { body: bytes.start, bytes, title: title.into(), ..Division::default() }
}

/// Gives a chapter the name that its folder, its index or its front matter has for it.
fn name_after(division: &mut Division, name: &str) {
    let Some(Heading { kind, label, title, .. }) = heading::parse(&format!("# {name}"), "") else { return };
    division.label = match kind {
        Kind::Chapter(number) => Some(format!("chapter {number}")),
        _ => Some(label).filter(|label| !label.is_empty()),
    };
    division.is_numbered_by_place = matches!(kind, Kind::Number(_));
    division.title = title;
}

fn is_chapter_mark(mark: &&Mark) -> bool {
    matches!(mark.heading.kind, Kind::Chapter(_) | Kind::Counted(_) | Kind::Unnumbered)
}

/// Whether one of a book's several files holds more than one chapter. Headings below its first are a chapter's scenes.
fn holds_several(text: &str, marks: &[Mark]) -> bool {
    let Some(first) = marks.first() else { return false };
    let is_peer = |mark: &&Mark| {
        let is_titled = matches!(mark.heading.kind, Kind::Title | Kind::Number(_)) && mark.heading.level > 0;
        is_titled && mark.heading.level == first.heading.level && !names_scene(&mark.heading.title)
    };
    let opens_file = text[..first.line.start].trim().is_empty();
    let numbers_scenes =
        first.heading.level > 1 && first.heading.kind == Kind::Number(1) && first.heading.title.is_empty();
    let is_worded = |mark: &&Mark| is_chapter_mark(mark) && !names_scene(&mark.heading.title);
    let has_later_chapter = marks.iter().filter(is_worded).any(|mark| is_prose(&text[..mark.line.start]));
    let is_book_long = marks.iter().filter(|mark| mark.heading.level > 0).count() > 4 && text.len() > LONGEST_CHAPTER;
    has_later_chapter
        || is_book_long
        || marks.iter().filter(is_worded).count() > 1
        || marks
            .iter()
            .any(|mark| matches!(mark.heading.kind, Kind::Part(_)) && mark.heading.level <= first.heading.level)
        || opens_file && !numbers_scenes && marks.iter().filter(is_peer).count() > 1
        || opens_file
            && first.heading.level == 0
            && counting_up(text, text.len(), marks).len() > 1
            && !is_chapter_mark(&first)
}

/// “Scene 2”, which labels a scene for the author and titles nothing.
pub fn names_scene(title: &str) -> bool {
    let title = title.to_lowercase();
    title.split_once("scene ").and_then(|(_, rest)| super::numerals::leading_number(rest)).is_some()
}

/// A file that is one chapter or one scene, headed by what stands above its prose.
fn as_one(file: &SourceFile, prose: &Prose, marks: &[Mark], layout: Layout) -> Division {
    let text = prose.text.as_str();
    let mut division = Division { role: Role::Chapter, ..matter(0..text.len(), "") };
    let is_marked = |mark: &&Mark| mark.heading.level > 0 || mark.heading.kind != Kind::Capitals;
    let mut above_prose = marks.iter().take(3).filter(|mark| !is_prose(&text[..mark.line.start])).filter(is_marked);
    let is_first_line = |mark: &&Mark| text[..mark.line.start].trim().is_empty();
    let own = match file.naming.chapter {
        Some(_) => above_prose.find(is_chapter_mark),
        None => above_prose.clone().find(is_chapter_mark).or(above_prose.find(is_first_line)),
    };
    match own {
        Some(mark) if !names_scene(&mark.heading.title) => {
            let titled = Mark { heading: Heading { kind: Kind::Title, ..mark.heading.clone() }, ..mark.clone() };
            let mark = if matches!(mark.heading.kind, Kind::Matter | Kind::Contents) { &titled } else { mark };
            if let Some(headed) = headed_divisions(prose, text.len(), std::slice::from_ref(mark), layout).pop() {
                division = Division { bytes: 0..text.len(), ..headed };
            }
        }
        _ => name_after(&mut division, file.naming.chapter.as_ref().unwrap_or(&file.naming.heading)),
    }
    division
}

pub(super) fn divide(file: &SourceFile, prose: &Prose, layout: Layout, among_others: bool) -> Vec<Division> {
    let text = prose.text.as_str();
    match file.listing {
        Listing::Draft => return vec![Division { role: Role::Chapter, ..matter(0..text.len(), "Draft") }],
        Listing::Scene => return vec![Division { role: Role::Scene, ..matter(0..text.len(), &file.naming.heading) }],
        Listing::Matter => return vec![matter(0..text.len(), &file.naming.heading)],
        Listing::Played => {
            let heading = text.lines().next().filter(|line| line.starts_with("# ")).map(|line| 0..line.len());
            let title = heading.clone().and_then(|bytes| Some(text[bytes].split_once(": ")?.1)).unwrap_or_default();
            let body = heading.as_ref().map_or(0, |bytes| bytes.end);
            return vec![Division { role: Role::Chapter, heading, body, ..matter(0..text.len(), title) }];
        }
        Listing::Unlisted | Listing::Chapter(_) => {}
    }
    let listed = file.listing != Listing::Unlisted;
    let story = story_bytes(text);
    let (mut all, is_told) = (find_marks(prose, story.clone(), layout), text[..story.start].ends_with(STORY_STARTS));
    if among_others && story == (0..text.len()) && (file.naming.chapter.is_some() || !holds_several(text, &all)) {
        return vec![as_one(file, prose, &all, layout)];
    }
    // What is said to be the story is so, whatever its chapters are called.
    for mark in all.iter_mut().filter(|it| it.heading.kind == Kind::Matter && it.heading.level > 0) {
        if is_told || listed && mark.line.start == 0 {
            mark.heading.kind = Kind::Title;
        }
    }
    let marks =
        choose(text, story.end, drop_contents(text, story.end, drop_closing_list(story.end, all)), is_told || listed);
    let mut divisions = headed_divisions(prose, story.end, &marks, layout);
    let first = divisions.iter().find(|division| division.role == Role::Chapter);
    let opening = story.start..divisions.first().map_or(story.end, |division| division.bytes.start);
    let opening_is_chapter = first.is_none_or(|first| match first.number {
        Some(number) if !among_others => number == 2 && ends_sentence(&text[opening.clone()]),
        Some(1) => false,
        _ => {
            (among_others || first.label.is_none()) && count_words(&text[opening.clone()]) >= SHORTEST_UNHEADED_CHAPTER
        }
    });
    if opening_is_chapter {
        divisions.insert(0, Division { role: Role::Chapter, ..matter(opening, "") });
    }
    match divisions.first_mut() {
        Some(first) if ["", STORY_STARTS].contains(&text[..first.bytes.start].trim()) => first.bytes.start = 0,
        _ => divisions.insert(0, matter(0..divisions[0].bytes.start, "Front matter")),
    }
    if story.end < text.len() {
        divisions.push(matter(story.end..text.len(), "Back matter"));
    }
    divisions
}

/// The file without a Project Gutenberg wrapper, or what is marked as outside the story.
fn story_bytes(text: &str) -> Range<usize> {
    let mut story = 0..text.len();
    for row in lines(text, story.clone()).filter(|row| text[row.clone()].starts_with(['*', 'E', '<'])) {
        let line = text[row.clone()].trim_start_matches(['*', ' ']).to_ascii_uppercase();
        if line.starts_with("START OF") && line.contains("GUTENBERG") || line.eq_ignore_ascii_case(STORY_STARTS) {
            story.start = row.end;
        } else if line.starts_with("END OF") && line.contains("GUTENBERG") || line.eq_ignore_ascii_case(STORY_ENDS) {
            story.end = row.start;
            break;
        }
    }
    story
}

fn find_marks(prose: &Prose, story: Range<usize>, layout: Layout) -> Vec<Mark> {
    let text = prose.text.as_str();
    let rows: Vec<Range<usize>> = lines(text, story).collect();
    let trimmed: Vec<&str> = rows.par_iter().map(|row| text[row.clone()].trim()).collect();
    let line = |at: usize| trimmed.get(at).copied().unwrap_or_default();
    let gaps = (0..rows.len()).filter(|&at| line(at).is_empty()).count();
    let unspaced = layout != Layout::Spaced && gaps * 5 < rows.len();
    // A sentence with a rule under it ends a scene, unless the book's other headings are underlined too.
    let is_long_rule = |at: usize| line(at).len() > 7 && heading::is_underline(line(at));
    let ruled = (0..rows.len())
        .filter(|&at| is_long_rule(at + 1) && !line(at).is_empty() && line(at.wrapping_sub(1)).is_empty());
    let (sentences, titles): (Vec<usize>, Vec<usize>) = ruled.partition(|&at| ends_sentence(line(at)));
    let is_ruled_title =
        |at: usize| titles.len() > 2 * sentences.len() && sentences.binary_search(&at).is_ok() && line(at).len() < 100;
    let mut marks: Vec<Mark> = Vec::new();
    for (at, row) in rows.iter().enumerate() {
        let before = line(at.wrapping_sub(1));
        let follows_mark = at > 0 && marks.last().is_some_and(|mark| mark.end == rows[at - 1].end);
        let mid_paragraph = layout != Layout::OnePerLine && !(unspaced && ends_sentence(before));
        if !before.is_empty() && mid_paragraph && !follows_mark && !line(at).starts_with('#') {
            continue;
        }
        // Some books mark thoughts as #this#, and a full line of one runs on below.
        let is_full = layout != Layout::OnePerLine && line(at).len() > 55 && !line(at + 1).is_empty();
        if is_full && line(at).strip_prefix('#').is_some_and(|it| it.starts_with(char::is_alphabetic)) {
            continue;
        }
        let hashes = if line(at + 1).starts_with('=') { "#" } else { "##" };
        let ruled = is_ruled_title(at).then(|| format!("{hashes} {}", line(at)));
        if let Some(heading) = heading::parse(ruled.as_deref().unwrap_or(line(at)), line(at + 1))
            && prose.form_at(row.end - 1) == Form::Running
        {
            let underlined = heading.level > 0 && heading::is_underline(line(at + 1));
            let titled_below = heading.title.is_empty() && line(at + 2).is_empty() && heading::is_title(line(at + 1));
            let apart = unspaced || before.is_empty() && (line(at + 1).is_empty() || titled_below);
            let apart = apart || heading.level > 0 || heading.title.is_empty() && before.is_empty();
            marks.push(Mark { heading, line: row.clone(), end: rows[at + usize::from(underlined)].end, apart });
        }
    }
    // Where the other headings have their space, `#Blessed` is a hashtag.
    let is_tight =
        |mark: &Mark| text[mark.line.clone()].strip_prefix('#').is_some_and(|it| it.starts_with(char::is_alphabetic));
    if marks.iter().any(|mark| mark.heading.level > 0 && !is_tight(mark)) {
        marks.retain(|mark| {
            mark.heading.kind != Kind::Title || !is_tight(mark) || text[mark.line.clone()].contains(' ')
        });
    }
    marks
}

fn body<'a>(text: &'a str, end: usize, marks: &[Mark], at: usize) -> &'a str {
    text[marks[at].end..marks.get(at + 1).map_or(end, |next| next.line.start)].trim()
}

fn has_words(text: &str, more_than: usize) -> bool {
    text.split_whitespace().nth(more_than).is_some() || !text.is_ascii() && count_words(text) > more_than
}

fn is_prose(body: &str) -> bool {
    has_words(body, 25) || ends_sentence(body) && body.contains(|c: char| c.is_alphabetic() && !c.is_uppercase())
}

/// A few lines on who may copy the book, whatever they are headed.
fn is_rights_notice(body: &str) -> bool {
    if has_words(body, SHORTEST_UNHEADED_CHAPTER) {
        return false;
    }
    let text = one_line(body).to_lowercase();
    let has_any = |phrases: &[&str]| phrases.iter().any(|it| text.contains(it));
    has_any(&["licen", "copyright", "rights reserved", "creative commons", "public domain"])
        && has_any(&["this novel", "this book", "this work", "this story", "©"])
}

fn number(kind: Kind) -> Option<u32> {
    match kind {
        Kind::Chapter(number) | Kind::Number(number) | Kind::Counted(number) => Some(number),
        _ => None,
    }
}

/// A contents list is a run of headings with next to no text between them, which the book then repeats.
fn drop_contents(text: &str, end: usize, marks: Vec<Mark>) -> Vec<Mark> {
    let (capitals, mut marks): (Vec<_>, Vec<_>) = marks.into_iter().partition(|it| it.heading.kind == Kind::Capitals);
    if marks.iter().all(|mark| matches!(mark.heading.kind, Kind::Contents | Kind::Matter)) {
        marks.extend(capitals);
        marks.sort_by_key(|mark| mark.line.start);
    }
    let announced = marks.iter().position(|mark| mark.heading.kind == Kind::Contents);
    let Some(start) = announced.or_else(|| marks.iter().position(|mark| number(mark.heading.kind).is_some())) else {
        return marks;
    };
    let same = |a: &Mark, b: &Mark| match number(a.heading.kind) {
        Some(value) => {
            let is_counted = |it: &Mark| matches!(it.heading.kind, Kind::Counted(_));
            number(b.heading.kind) == Some(value) && is_counted(a) == is_counted(b)
        }
        None => {
            a.heading.kind == b.heading.kind
                && (&a.heading.label, &a.heading.title) == (&b.heading.label, &b.heading.title)
        }
    };
    let seen = |at: usize| marks[start..at].iter().any(|earlier| same(earlier, &marks[at]));
    let ends_list = |at: usize| {
        let body = body(text, end, &marks, at);
        has_words(body, LONGEST_SYNOPSIS) || is_prose(body) && (announced.is_none() || seen(at))
    };
    let Some(last) = (start..marks.len()).find(|&at| ends_list(at)) else { return marks };
    let opens_book = number(marks[last].heading.kind).is_none_or(|value| value <= 1);
    let recurs = |at: usize| marks[at + 1..].iter().any(|later| same(later, &marks[at]));
    // A list of only the parts has ended where the first of them comes again.
    let has_begun = last > start && marks[last - 1].heading.kind == Kind::Part(1) && seen(last - 1);
    let is_listed = recurs(last) && (!opens_book || announced.is_some() && !seen(last) && !has_begun);
    let mut stop = last + usize::from(is_listed);
    while stop > start && matches!(marks[stop - 1].heading.kind, Kind::Part(1)) {
        stop -= 1;
    }
    let repeated = (start..stop).take(64).filter(|&at| recurs(at)).count();
    if repeated * 2 >= (stop - start).min(64) && repeated >= 2 - usize::from(announced.is_some()) {
        marks.drain(start + usize::from(announced.is_some() && stop > start)..stop);
    }
    marks
}

/// Errata or a plan may follow a whole book, a line for each chapter. To take those for its chapters would lose it.
fn drop_closing_list(end: usize, mut marks: Vec<Mark>) -> Vec<Mark> {
    let is_worded = |mark: &Mark| matches!(mark.heading.kind, Kind::Chapter(_));
    let Some(first) = marks.iter().find(|it| is_worded(it)) else { return marks };
    let (before, after, count) =
        (first.line.start, end - first.line.start, marks.iter().filter(|it| is_worded(it)).count());
    if first.heading.kind != Kind::Chapter(2) && count >= 3 && after < count * LONGEST_LISTED && after * 20 < before {
        marks.retain(|it| !is_worded(it));
    }
    marks
}

/// Keeps the marks that belong to the file's own way of heading chapters. With `is_told`, none is the book's title.
fn choose(text: &str, end: usize, mut marks: Vec<Mark>, is_told: bool) -> Vec<Mark> {
    let worded = |mark: &&Mark| matches!(mark.heading.kind, Kind::Chapter(_));
    let by_word = marks.iter().find(worded).map(|mark| mark.heading.level);
    let has_others = marks.iter().any(|mark| !matches!(mark.heading.kind, Kind::Title | Kind::Matter | Kind::Contents));
    // A first heading that has no prose under it, or that stands above all the rest, is the book's title.
    if !is_told && marks.len() > 1 && marks[0].heading.kind == Kind::Title {
        let above =
            marks[1..].iter().all(|mark| mark.heading.level != marks[0].heading.level && mark.heading.level > 0);
        let before_first = number(marks[1].heading.kind) == Some(1) || marks[1].heading.kind == Kind::Contents;
        let lone_chapter =
            !has_others && has_words(body(text, end, &marks, 0), SHORTEST_UNHEADED_CHAPTER) && marks.len() < 3;
        if !is_prose(body(text, end, &marks, 0)) || before_first || above && !lone_chapter {
            marks.remove(0);
        }
    }
    let titles = |mark: &&Mark| mark.heading.level > 0 && matches!(mark.heading.kind, Kind::Title | Kind::Number(_));
    let with_prose = (0..marks.len()).filter(|&at| is_prose(body(text, end, &marks, at))).map(|at| &marks[at]);
    let by_level = with_prose.filter(titles).map(|mark| mark.heading.level).min().filter(|_| !is_told);
    let level = by_word.or(by_level).or_else(|| marks.iter().filter(titles).map(|mark| mark.heading.level).min());
    let counted = if level.is_none() { counting_up(text, end, &marks) } else { Vec::new() };
    let capitals = marks.iter().filter(|mark| mark.heading.kind == Kind::Capitals && mark.apart).count();
    let keep: Vec<bool> = (0..marks.len())
        .map(|at| match &marks[at].heading {
            Heading { kind: Kind::Title | Kind::Number(_), level: own, .. } if *own > 0 => level == Some(*own),
            Heading { kind: Kind::Number(_), .. } => counted.binary_search(&at).is_ok(),
            Heading { kind: Kind::Capitals, .. } => {
                capitals >= 3 && marks[at].apart && has_words(body(text, end, &marks, at), SHORTEST_UNHEADED_CHAPTER)
            }
            Heading { kind: Kind::Matter | Kind::Contents | Kind::Counted(_), .. } => marks[at].apart,
            _ => true,
        })
        .collect();
    let mut marks: Vec<Mark> = marks.into_iter().zip(keep).filter(|(_, keep)| *keep).map(|(mark, _)| mark).collect();
    // Between two chapters, "Notes" or "Introduction" is only a title.
    let is_story = |mark: &Mark| !matches!(mark.heading.kind, Kind::Matter | Kind::Contents);
    let (Some(first), Some(last)) = (marks.iter().position(is_story), marks.iter().rposition(is_story)) else {
        return Vec::new();
    };
    for mark in marks[first..last].iter_mut().filter(|mark| !is_story(mark)) {
        mark.heading.kind = Kind::Title;
    }
    marks
        .retain(|mark| mark.heading.kind != Kind::Title || mark.heading.level > 0 && Some(mark.heading.level) == level);
    marks
}

/// Bare numbers are headings when they count upward through the file, each with prose after it.
fn counting_up(text: &str, end: usize, marks: &[Mark]) -> Vec<usize> {
    let (mut chosen, mut previous, mut new_part) = (Vec::new(), 0, true);
    for (at, mark) in marks.iter().enumerate() {
        match mark.heading.kind {
            Kind::Part(_) => new_part = true,
            Kind::Number(value) if mark.apart => {
                let opens_file = text[..mark.line.start].trim().is_empty();
                let follows = (previous..=previous + 3).contains(&value) && previous > 0 || value == 1 && new_part;
                // One that has no prose yet, between two that have, is a new chapter and not an item of a list.
                let has_prose = |at: usize| at >= marks.len() || is_prose(body(text, end, marks, at));
                let is_new = chosen.last().is_some_and(|&last| last + 1 == at)
                    && value == previous + 1
                    && has_prose(at - 1)
                    && (has_prose(at + 1) || matches!(marks[at + 1].heading.kind, Kind::Part(_)));
                let listed = !mark.heading.title.is_empty() && !has_prose(at) && !is_new;
                if (follows || opens_file) && !listed {
                    chosen.push(at);
                    (previous, new_part) = (value, false);
                }
            }
            _ => {}
        }
    }
    let lone = chosen.len() == 1 && has_words(&text[..marks[chosen[0]].line.start], 20);
    if lone { Vec::new() } else { chosen }
}

fn headed_divisions(prose: &Prose, end: usize, marks: &[Mark], layout: Layout) -> Vec<Division> {
    let text = prose.text.as_str();
    let mut divisions = Vec::new();
    let mut open_part: Option<(usize, String)> = None;
    for (at, mark) in marks.iter().enumerate() {
        let Heading { kind, label, title, .. } = &mark.heading;
        let next = marks.get(at + 1);
        let words = body(text, end, marks, at);
        let chapters_follow =
            next.is_some_and(|next| number(next.heading.kind).is_some() || next.heading.kind == Kind::Title);
        let groups = match kind {
            Kind::Part(_) => {
                chapters_follow && !has_words(words, SHORTEST_UNHEADED_CHAPTER) || next.is_some() && !is_prose(words)
            }
            Kind::Unnumbered => label == "Epilogue" && chapters_follow && !is_prose(words),
            _ => false,
        };
        if groups {
            open_part = Some((open_part.map_or(mark.line.start, |(start, _)| start), label.clone()));
            continue;
        }
        let (start, part) = open_part.take().map_or((mark.line.start, None), |(start, name)| (start, Some(name)));
        let is_notice = *kind == Kind::Unnumbered && marks.len() > 1 && is_rights_notice(words);
        let mut division = Division {
            role: if is_notice || matches!(kind, Kind::Matter | Kind::Contents) { Role::Matter } else { Role::Chapter },
            bytes: start..next.map_or(end, |next| next.line.start),
            heading: Some(mark.line.clone()),
            body: mark.end,
            title: title.clone(),
            label: Some(label.clone()).filter(|label| !label.is_empty()),
            number: number(*kind).filter(|_| label.is_empty()),
            part: part.or_else(|| matches!(kind, Kind::Part(_)).then(|| label.clone())),
            is_numbered_by_place: false,
        };
        if title.is_empty() {
            take_title_below(prose, &mut division, layout);
        }
        divisions.push(division);
    }
    divisions
}

/// A heading with no title of its own often has one on the next line.
fn take_title_below(prose: &Prose, division: &mut Division, layout: Layout) {
    let text = prose.text.as_str();
    let window = division.body..text.floor_char_boundary(division.bytes.end.min(division.body + 400));
    let [first, _, ..] = &layout.blocks(prose, window)[..] else { return };
    let line = &text[first.clone()];
    let capitals = !line.contains(char::is_lowercase);
    let titled = line.starts_with('#')
        || heading::is_title(line) && (capitals || line.starts_with(char::is_uppercase) && !ends_sentence(line));
    let is_verse = text[first.end..].starts_with("  ") && !capitals && !line.starts_with('#');
    let is_set_off =
        prose.form_at(first.start) != Form::Running || is_verse || names_scene(line.trim_matches(['#', ' ']));
    if titled && !is_set_off && line.len() <= 120 && line.contains(char::is_uppercase) {
        division.title = one_line(line.trim_matches(['#', '*', '_', ' ']));
        division.body = first.end;
    }
}
