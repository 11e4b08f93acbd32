//! Story material as a prompt shows it: fenced as data, and cut to fit only at known places.

use std::ops::Range;

use crate::brief::Held;
use crate::manuscript::{Manuscript, Span, one_line};

/// What the tags of a prompt's parts may add to it.
pub const FENCES: usize = 260;

/// Text between tags that the text itself cannot close. Nothing at all if it is empty.
pub fn fenced(tag: &str, text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let (lower, mut own) = (text.to_lowercase(), tag.to_owned());
    while lower.contains(&format!("</{own}")) {
        own = format!("{tag}-{}", crate::ledger::stable_id(&[&own, text]));
    }
    format!("<{own}>\n{}\n</{own}>\n\n", text.trim())
}

fn size(span: &Span) -> usize {
    (span.end - span.start) as usize + 2
}

/// Some paragraphs in pieces of about one size, none over `room` bytes unless a single sentence is.
pub fn pieces(book: &Manuscript, paragraphs: Range<u32>, room: usize) -> Vec<Vec<Span>> {
    let (total, room) = (book.size(paragraphs.clone()), room.max(300));
    let aim = total.div_ceil(total.div_ceil(room).max(1));
    let whole_or_sliced = |at| {
        if book.text(at).len() < room / 2 || total <= room {
            vec![book.whole(at)]
        } else {
            book.slices(at, (room / 2).saturating_sub(260).max(40))
        }
    };
    let (mut all, mut used) = (Vec::<Vec<Span>>::new(), 0);
    for span in paragraphs.flat_map(whole_or_sliced) {
        match all.last_mut().filter(|_| used < aim && used + size(&span) <= room) {
            Some(piece) => piece.push(span),
            None => (used, ()) = (0, all.push(vec![span])),
        }
        used += size(&span);
    }
    all
}

/// Spans in the book's order, as prose. With `labelled`, each chapter is named and each gap is marked.
pub fn prose(book: &Manuscript, spans: &[Span], labelled: bool) -> String {
    let (mut text, mut last) = (String::new(), None::<Span>);
    for &span in spans {
        let (own, before) =
            (&book.paragraphs[span.paragraph as usize], last.map(|it| &book.paragraphs[it.paragraph as usize]));
        let goes_on = last.is_some_and(|it| it.paragraph == span.paragraph && span.start <= it.end + 8);
        let follows = last.is_some_and(|it| {
            it.paragraph + 1 == span.paragraph && span.start == 0 && it.end == book.whole(it.paragraph).end
        });
        text += &match before {
            _ if goes_on => " ".into(),
            _ if labelled && before.is_none_or(|it| it.chapter != own.chapter) => {
                format!("\n\n[ch {}]\n", own.chapter + 1)
            }
            Some(_) if labelled && !follows => "\n[…]\n".into(),
            Some(before) if before.scene != own.scene => "\n***\n".into(),
            _ => if labelled { "\n" } else { "\n\n" }.into(),
        };
        text += &one_line(book.quote(span));
        last = Some(span);
    }
    text.trim_start().into()
}

/// A passage with about `reach` bytes of its chapter on each side.
pub fn surroundings(book: &Manuscript, span: Span, reach: usize) -> Vec<Span> {
    let chapter = &book.chapter_of(span.paragraph).paragraphs;
    let near = span.paragraph.saturating_sub(6).max(chapter.start)..(span.paragraph + 7).min(chapter.end);
    let all: Vec<Span> = near.flat_map(|at| book.slices(at, 60)).collect();
    let (Some(first), Some(last)) =
        (all.iter().position(|it| it.overlaps(span)), all.iter().rposition(|it| it.overlaps(span)))
    else {
        return vec![span];
    };
    let within = |side: &mut dyn Iterator<Item = &Span>| {
        let sizes = side.scan(0, |total, it| Some(*total + size(it)).inspect(|sum| *total = *sum));
        sizes.take_while(|total| *total <= reach).count()
    };
    all[first - within(&mut all[..first].iter().rev())..=last + within(&mut all[last + 1..].iter())].to_vec()
}

impl Held {
    /// The most that it adds to a listing.
    pub fn size(&self) -> usize {
        self.text.len() + self.source.len() + 10
    }
}

/// Facts under their headings, numbered from 1 if `numbered`.
pub fn listing(facts: &[&Held], numbered: bool) -> String {
    let line = |(at, fact): (usize, &&Held)| {
        let is_first = at == 0 || facts[at - 1].heading != fact.heading;
        let heading = if is_first { format!("{}\n", fact.heading) } else { String::new() };
        if numbered {
            format!("{heading}F{} {} ({})\n", at + 1, fact.text, fact.source)
        } else {
            format!("{heading}- {}\n", fact.text)
        }
    };
    facts.iter().enumerate().map(line).collect()
}

/// All the facts, in as few lots of `room` bytes as will hold them. There is always one lot.
pub fn lots(facts: &[Held], room: usize) -> Vec<Vec<&Held>> {
    let (mut all, mut used) = (vec![Vec::<&Held>::new()], 0);
    for fact in facts {
        let heading = |lot: &[&Held]| {
            if lot.last().is_some_and(|it| it.heading == fact.heading) { 0 } else { fact.heading.len() + 1 }
        };
        if all.last().is_some_and(|lot| !lot.is_empty() && used + heading(lot) + fact.size() > room) {
            (used, ()) = (0, all.push(Vec::new()));
        }
        if let Some(lot) = all.last_mut() {
            used += heading(lot) + fact.size();
            lot.push(fact);
        }
    }
    all
}

/// The first lines that fit in `room` bytes.
pub fn first_lines(lines: impl Iterator<Item = String>, mut room: usize) -> Vec<String> {
    lines.take_while(|line| room.checked_sub(line.len() + 1).map(|left| room = left).is_some()).collect()
}

pub fn clipped(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    one_line(kept.rsplit_once(' ').filter(|_| kept.len() < text.len()).map_or(kept, |(words, _)| words))
}
