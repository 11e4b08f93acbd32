//! Find and replace. The list of matches is the preview: what it shows is what is replaced.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use crate::manuscript::diff::Wording;
use crate::manuscript::{Edit, Query, grouped, one_line};
use crate::project::{KeymapName, Splice};
use crate::revision::files::sparing_links;
use crate::tui::actions::{Action, Scope};
use crate::tui::command::{Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Body, Dialog, Field, Item, List};
use crate::tui::difference;
use crate::tui::outline::Spot;
use crate::tui::theme::Tone;

/// A single letter has more matches than anyone will read.
const MOST_LISTED: usize = 5000;
/// The bytes shown after a match.
const CONTEXT: usize = 90;

#[derive(Default)]
pub struct Search {
    query: Query,
    replacement: String,
    in_chapter: bool,
    hits: Vec<Hit>,
    /// The revision that they were found in.
    revision: u64,
    /// Places in `hits`.
    skipped: BTreeSet<usize>,
    first_listed: usize,
}

/// It holds no place in the outline, which a reading may replace at any time.
struct Hit {
    file: String,
    bytes: Range<usize>,
    found: String,
    /// The name and the bytes of its chapter.
    part: Rc<(String, Range<usize>)>,
}

pub enum Msg {
    Start {
        replaces: bool,
    },
    Again {
        forward: bool,
    },
    /// These two are for the vi keymap, which names what it seeks in its own ways.
    Seek(Query),
    Substitute {
        query: Query,
        with: String,
        in_chapter: bool,
    },
    FieldsChanged,
    ToggleReach,
    ToggleCase,
    ToggleWholeWords,
    AddReplacement,
    Skip,
    GoToHit(usize),
    ReplaceOne,
    ReplaceAll,
    /// Selects the first match after one that has been replaced.
    GoOnFrom(Spot),
}

impl Message for Msg {}

impl Component for Search {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let selected = self.selected_hit(cx);
        match msg {
            Msg::Start { replaces } => self.start(*replaces, cx),
            Msg::Again { forward } => self.find_again(*forward, cx),
            Msg::Seek(query) => {
                self.query = query.clone();
                cx.editor.draft.place(cx.editor.draft.cursor);
                self.find_again(true, cx);
            }
            Msg::Substitute { query, with, in_chapter } => {
                (self.query, self.replacement, self.in_chapter) = (query.clone(), with.clone(), *in_chapter);
                cx.editor.draft.place(cx.editor.draft.cursor);
                self.start(true, cx);
            }
            Msg::FieldsChanged => self.follow_fields(cx),
            Msg::ToggleReach => {
                self.in_chapter ^= true;
                self.search_again(cx);
            }
            Msg::ToggleCase => {
                self.query.match_case ^= true;
                self.search_again(cx);
            }
            Msg::ToggleWholeWords => {
                self.query.whole_words ^= true;
                self.search_again(cx);
            }
            Msg::AddReplacement => {
                self.start(true, cx);
                if let Some(dialog) = &mut cx.dialog {
                    dialog.field = 1;
                }
            }
            Msg::Skip | Msg::ReplaceOne if selected >= self.hits.len() => {}
            Msg::Skip => {
                if !self.skipped.remove(&selected) {
                    self.skipped.insert(selected);
                }
                self.list_hits(selected + 1, cx);
            }
            Msg::GoToHit(at) => self.go_to_hit(*at, cx),
            Msg::ReplaceOne => self.replace_hits(Some(selected), cx),
            Msg::ReplaceAll => self.replace_hits(None, cx),
            Msg::GoOnFrom(spot) => {
                cx.go_to(spot);
                self.list_hits(self.hits_before(spot.byte, cx) % self.hits.len().max(1), cx);
            }
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        match msg {
            Msg::Skip | Msg::ReplaceOne => is_replacing(cx),
            Msg::AddReplacement => !is_replacing(cx),
            _ => true,
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        if let News::TextReplaced(files) = news
            && cx.is_showing(Scope::Search)
        {
            self.renew(files, cx);
        }
    }
}

fn is_replacing(cx: &Context) -> bool {
    cx.dialog.as_ref().is_some_and(|dialog| dialog.fields.len() > 1)
}

fn matches(count: usize) -> String {
    format!("{} match{}", grouped(count), if count == 1 { "" } else { "es" })
}

impl Search {
    fn start(&mut self, replaces: bool, cx: &mut Context) {
        let selected = &cx.text()[cx.editor.draft.selection()];
        if (1..200).contains(&selected.len()) && !one_line(selected).eq_ignore_ascii_case(&self.query.text) {
            self.query.text = one_line(selected);
        }
        let mut fields = vec![Field::offering("Find ›", &self.query.text)];
        if replaces {
            fields.push(Field::offering("With ›", &self.replacement));
        }
        let dialog = Dialog::new(if replaces { "Replace" } else { "Find" }, fields, Body::Pick(List::default()));
        cx.open(dialog.within(Scope::Search).watched(Msg::FieldsChanged));
        self.search_again(cx);
    }

    fn follow_fields(&mut self, cx: &mut Context) {
        let Some(dialog) = &cx.dialog else { return };
        let (text, with) = (dialog.text(0), dialog.text(1));
        if text != self.query.text {
            self.query.text = text;
            self.search_again(cx);
        } else if is_replacing(cx) && with != self.replacement {
            self.replacement = with;
            self.list_hits(self.selected_hit(cx), cx);
        }
    }

    /// Once the text has changed under the list, what was skipped stays skipped and the same match stays selected.
    fn renew(&mut self, files: &[(String, Vec<Edit>)], cx: &mut Context) {
        let marked = [self.selected_hit(cx)].into_iter().chain(self.skipped.iter().copied());
        let end = |at: usize| self.hits.get(at).map(|hit| Spot { file: hit.file.clone(), byte: hit.bytes.end });
        let mut ends: Vec<Spot> = marked.map_while(end).collect();
        for (file, edits) in files {
            for edit in edits.iter().rev() {
                for end in &mut ends {
                    end.follow(file, edit);
                }
            }
        }
        self.search_again(cx);
        let place = |end: &Spot| self.hits.iter().position(|hit| hit.bytes.end == end.byte && hit.file == end.file);
        let places: Vec<Option<usize>> = ends.iter().map(place).collect();
        self.skipped = places.iter().skip(1).flatten().copied().collect();
        if places.iter().skip(1).any(Option::is_none) {
            cx.alert = Some("A match that you skipped has been edited. Look over the list again".into());
        }
        self.list_hits(places.first().copied().flatten().unwrap_or(self.selected_hit(cx)), cx);
    }

    fn selected_hit(&self, cx: &Context) -> usize {
        self.first_listed + cx.selected().unwrap_or(0)
    }

    fn find_hits(&mut self, cx: &mut Context) {
        cx.editor.renew_outline(&cx.session);
        let (find, mut hits) = (self.query.finder(), Vec::new());
        for (at, part) in cx.editor.outline.parts.iter().enumerate() {
            if self.in_chapter && at != cx.editor.part {
                continue;
            }
            let name = one_line(part.name.split(':').next().unwrap_or_default());
            let (text, own) = (cx.contents().text(&part.file), Rc::new((name, part.bytes.clone())));
            for bytes in find(text, part.bytes.clone()) {
                hits.push(Hit { file: part.file.clone(), found: text[bytes.clone()].into(), bytes, part: own.clone() });
            }
        }
        drop(find);
        (self.hits, self.revision) = (hits, cx.session.revision());
    }

    /// How many matches start before a position in the draft.
    fn hits_before(&self, byte: usize, cx: &Context) -> usize {
        let earlier: BTreeSet<&String> =
            cx.editor.outline.parts.iter().take(cx.editor.part).map(|part| &part.file).collect();
        let is_before = |hit: &Hit| {
            if hit.file == cx.editor.draft.file { hit.bytes.start < byte } else { earlier.contains(&hit.file) }
        };
        self.hits.partition_point(is_before)
    }

    fn search_again(&mut self, cx: &mut Context) {
        self.find_hits(cx);
        self.skipped.clear();
        let next = self.hits_before(cx.editor.draft.selection().start, cx);
        let next = if next < self.hits.len() { next } else { 0 };
        self.first_listed = next.saturating_sub(MOST_LISTED / 2).min(self.hits.len().saturating_sub(MOST_LISTED));
        self.list_hits(next, cx);
    }

    fn list_hits(&self, selected: usize, cx: &mut Context) {
        let (search, replacing) = (self, is_replacing(cx));
        let lead = (cx.width / 3).saturating_sub(4).min(30);
        let item = |(at, hit): (usize, &Hit)| {
            let ((name, part), bytes, is_skipped) = (&*hit.part, &hit.bytes, search.skipped.contains(&at));
            let text = cx.contents().text(&hit.file);
            let flat = |text: &str| text.replace("\r\n", " ").replace(['\r', '\n'], " ").replace("  ", " ");
            let before =
                flat(&text[text.floor_char_boundary(bytes.start.saturating_sub(lead)).max(part.start)..bytes.start]);
            let before = before.split_once(' ').filter(|_| bytes.start > part.start + lead).map_or(&*before, |it| it.1);
            let (found, mut label) = (flat(&text[bytes.clone()]), vec![(before.to_owned(), Tone::Text)]);
            if replacing && !is_skipped {
                let with = search.query.replacement(&found, &search.replacement);
                label.extend([difference::piece(&found, Wording::Removed), difference::piece(&with, Wording::Added)]);
            } else {
                label.push((found, Tone::Found));
            }
            label.push((
                flat(&text[bytes.end..text.floor_char_boundary(part.end.min(bytes.end + CONTEXT))]),
                Tone::Text,
            ));
            let aside = if is_skipped { "skipped".into() } else { name.clone() };
            let command = if replacing { Msg::ReplaceAll } else { Msg::GoToHit(at) }.into();
            Item { label, aside, command }
        };
        let items: Vec<Item> =
            search.hits.iter().enumerate().skip(search.first_listed).take(MOST_LISTED).map(item).collect();
        let count = match (search.query.text.is_empty(), search.skipped.len()) {
            (true, _) => "Type what to find".into(),
            (_, 0) => matches(search.hits.len()),
            (_, skipped) => format!("{}, {skipped} skipped,", matches(search.hits.len())),
        };
        let intro = format!(
            "{count} in {}{}{}{}.{}",
            if search.in_chapter { "this chapter" } else { "the book" },
            if search.query.match_case { ", matching case" } else { "" },
            if search.query.whole_words { ", whole words" } else { "" },
            if items.len() < search.hits.len() {
                format!("; {} are listed", grouped(items.len()))
            } else {
                String::new()
            },
            if replacing { " Tab changes field; Enter replaces all." } else { "" },
        );
        let list = List::new(items, selected.saturating_sub(search.first_listed));
        if let Some(dialog) = &mut cx.dialog {
            (dialog.intro, dialog.body) = (intro, Body::Pick(list));
        }
    }

    fn go_to_hit(&self, at: usize, cx: &mut Context) {
        let Some((file, bytes)) = self.hits.get(at).map(|hit| (hit.file.clone(), hit.bytes.clone())) else {
            return;
        };
        let is_vi = cx.settings.preferences.keymap == KeymapName::Vi;
        cx.jump(&Spot { file, byte: bytes.start });
        if !is_vi {
            cx.editor.draft.select(bytes);
        }
        let next = if is_vi { "n".into() } else { cx.key_for(Action::FindNext) };
        cx.say(format!("Match {} of {}. {next} goes to the next.", grouped(at + 1), grouped(self.hits.len())));
    }

    fn find_again(&mut self, forward: bool, cx: &mut Context) {
        if self.query.text.is_empty() {
            return self.start(false, cx);
        }
        self.find_hits(cx);
        let (count, here) = (self.hits.len(), cx.editor.draft.selection().start);
        if count == 0 {
            return cx.say(format!("No match for “{}”.", self.query.text));
        }
        self.go_to_hit(
            if forward { self.hits_before(here + 1, cx) } else { self.hits_before(here, cx) + count - 1 } % count,
            cx,
        );
    }

    /// Every match that is not skipped, or only one, as one operation.
    fn replace_hits(&mut self, only: Option<usize>, cx: &mut Context) {
        if self.revision != cx.session.revision() {
            self.start(true, cx);
            return cx.say("The text changed meanwhile. These are the matches now.");
        }
        let (search, mut splices) = (&*self, Vec::new());
        let is_wanted = |at: usize| only.map_or(!search.skipped.contains(&at), |only| only == at);
        let wanted: Vec<&Hit> = search.hits.iter().enumerate().filter(|it| is_wanted(it.0)).map(|it| it.1).collect();
        for hits in wanted.chunk_by(|a, b| a.file == b.file) {
            let edit = |hit: &&Hit| Edit {
                bytes: hit.bytes.clone(),
                insert: search.query.replacement(&hit.found, &search.replacement),
            };
            let mut edits: Vec<Edit> = hits.iter().map(edit).collect();
            // One match may well be meant to be a link's target, but all of them are not.
            if only.is_none() {
                edits = sparing_links(cx.contents(), &hits[0].file, edits);
            }
            for edit in edits {
                let hit = hits[hits.partition_point(|hit| hit.bytes.start < edit.bytes.start).min(hits.len() - 1)];
                let expected = if hit.bytes == edit.bytes { hit.found.clone() } else { String::new() };
                splices.push(Splice { file: hit.file.clone(), edit, expected });
            }
        }
        let what = format!("Replace “{}” with “{}”", search.query.text, search.replacement);
        if cx.change(&what, |contents| Ok(contents.splice(&splices)?)).is_none() {
            return;
        }
        if let (Some(_), [Splice { file, edit, .. }]) = (only, &splices[..]) {
            cx.send(Msg::GoOnFrom(Spot { file: file.clone(), byte: edit.end() }));
        }
        cx.say(format!("Replaced {}. {} takes that back.", matches(splices.len()), cx.key_for(Action::Undo)));
    }
}
