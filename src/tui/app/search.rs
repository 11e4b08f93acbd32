//! Find and replace. The list of matches is the preview: what it shows is what is replaced.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use super::App;
use crate::manuscript::diff::Wording;
use crate::manuscript::{Edit, Query, grouped, one_line};
use crate::project::Splice;
use crate::revision::files::sparing_links;
use crate::tui::actions::{Action, Scope};
use crate::tui::dialog::{Body, Choice, Dialog, Field, Item, List};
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
    /// While the text is being replaced: where the selected match ends, and then each skipped one.
    pub(super) ends: Vec<Spot>,
}

/// It holds no place in the outline, which a reading may replace at any time.
struct Hit {
    file: String,
    bytes: Range<usize>,
    found: String,
    /// The name and the bytes of its chapter.
    part: Rc<(String, Range<usize>)>,
}

fn matches(count: usize) -> String {
    format!("{} match{}", grouped(count), if count == 1 { "" } else { "es" })
}

impl App {
    pub(super) fn start_search(&mut self, replacing: bool) {
        let selected = &self.text()[self.draft.selection()];
        if (1..200).contains(&selected.len()) && !one_line(selected).eq_ignore_ascii_case(&self.search.query.text) {
            self.search.query.text = one_line(selected);
        }
        let mut fields = vec![Field::offering("Find ›", &self.search.query.text)];
        fields.extend(replacing.then(|| Field::offering("With ›", &self.search.replacement)));
        let dialog = Dialog::new(if replacing { "Replace" } else { "Find" }, fields, Body::Pick(List::default()));
        self.open(dialog.within(Scope::Search).watched(App::follow_fields));
        self.search_again();
    }

    /// For the vi keymap, which names what it seeks in its own ways.
    pub(super) fn seek(&mut self, query: Query, replacement: Option<(&str, bool)>) {
        self.search.query = query;
        self.draft.place(self.draft.cursor);
        let Some((with, in_chapter)) = replacement else { return self.find_again(true) };
        (self.search.replacement, self.search.in_chapter) = (with.into(), in_chapter);
        self.start_search(true);
    }

    fn follow_fields(&mut self) {
        let Some(dialog) = &self.dialog else { return };
        let (text, with) = (dialog.text(0), Some(dialog.text(1)).filter(|_| dialog.fields.len() > 1));
        if text != self.search.query.text {
            self.search.query.text = text;
            self.search_again();
        } else if let Some(with) = with.filter(|with| *with != self.search.replacement) {
            self.search.replacement = with;
            self.list_hits(self.selected_hit());
        }
    }

    fn find_hits(&mut self) {
        self.renew_outline();
        let (find, mut hits) = (self.search.query.finder(), Vec::new());
        for (at, part) in self.outline.parts.iter().enumerate() {
            if self.search.in_chapter && at != self.part {
                continue;
            }
            let name = one_line(part.name.split(':').next().unwrap_or_default());
            let (text, own) = (self.contents.text(&part.file), Rc::new((name, part.bytes.clone())));
            for bytes in find(text, part.bytes.clone()) {
                hits.push(Hit { file: part.file.clone(), found: text[bytes.clone()].into(), bytes, part: own.clone() });
            }
        }
        drop(find);
        (self.search.hits, self.search.revision) = (hits, self.revision);
    }

    /// How many matches start before a position in the draft.
    fn hits_before(&self, byte: usize) -> usize {
        let earlier: BTreeSet<&String> = self.outline.parts.iter().take(self.part).map(|part| &part.file).collect();
        let is_before =
            |hit: &Hit| if hit.file == self.draft.file { hit.bytes.start < byte } else { earlier.contains(&hit.file) };
        self.search.hits.partition_point(is_before)
    }

    /// Notes the matches that must be known again in the text that is about to come.
    pub(super) fn mark_hits(&mut self) {
        let is_open = self.dialog.as_ref().is_some_and(|dialog| dialog.scope == Some(Scope::Search));
        let marked = [self.selected_hit()].into_iter().chain(self.search.skipped.iter().copied()).filter(|_| is_open);
        let hits = marked.map_while(|at| self.search.hits.get(at));
        self.search.ends = hits.map(|hit| Spot { file: hit.file.clone(), byte: hit.bytes.end }).collect();
    }

    /// Once the text has changed under the list, what was skipped stays skipped and the same match stays selected.
    pub(super) fn renew_search(&mut self) {
        let ends = std::mem::take(&mut self.search.ends);
        self.search_again();
        let place =
            |end: &Spot| self.search.hits.iter().position(|hit| hit.bytes.end == end.byte && hit.file == end.file);
        let places: Vec<Option<usize>> = ends.iter().map(place).collect();
        self.search.skipped = places.iter().skip(1).flatten().copied().collect();
        if places.iter().skip(1).any(Option::is_none) {
            self.alert = Some("A match that you skipped has been edited. Look over the list again".into());
        }
        self.list_hits(places.first().copied().flatten().unwrap_or(self.selected_hit()));
    }

    pub(super) fn search_again(&mut self) {
        self.find_hits();
        self.search.skipped.clear();
        let next = self.hits_before(self.draft.selection().start);
        let next = if next < self.search.hits.len() { next } else { 0 };
        self.search.first_listed =
            next.saturating_sub(MOST_LISTED / 2).min(self.search.hits.len().saturating_sub(MOST_LISTED));
        self.list_hits(next);
    }

    fn selected_hit(&self) -> usize {
        self.search.first_listed + self.dialog.as_ref().and_then(Dialog::selected).unwrap_or(0)
    }

    fn list_hits(&mut self, selected: usize) {
        let (search, replacing) = (&self.search, self.offers(Action::ReplaceOne));
        let lead = (self.width / 3).saturating_sub(4).min(30);
        let item = |(at, hit): (usize, &Hit)| {
            let ((name, part), bytes, is_skipped) = (&*hit.part, &hit.bytes, search.skipped.contains(&at));
            let text = self.contents.text(&hit.file);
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
            let choice = Choice::run(move |app| if replacing { app.replace_hits(None) } else { app.go_to_hit(at) });
            Item { label, aside, choice }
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
        if let Some(dialog) = &mut self.dialog {
            (dialog.intro, dialog.body) = (intro, Body::Pick(list));
        }
    }

    pub(super) fn act_in_search(&mut self, action: Action) {
        let (selected, search) = (self.selected_hit(), &mut self.search);
        match action {
            Action::Reach => search.in_chapter ^= true,
            Action::MatchCase => search.query.match_case ^= true,
            Action::WholeWords => search.query.whole_words ^= true,
            Action::AddReplacement => {
                self.start_search(true);
                return self.dialog.iter_mut().for_each(|dialog| dialog.field = 1);
            }
            _ if selected >= search.hits.len() => return,
            Action::ReplaceOne => return self.replace_hits(Some(selected)),
            _ => {
                if !search.skipped.remove(&selected) {
                    search.skipped.insert(selected);
                }
                return self.list_hits(selected + 1);
            }
        }
        self.search_again();
    }

    fn go_to_hit(&mut self, at: usize) {
        let Some((file, bytes)) = self.search.hits.get(at).map(|hit| (hit.file.clone(), hit.bytes.clone())) else {
            return;
        };
        self.jump(Spot { file, byte: bytes.start });
        if self.vi_mode().is_none() {
            self.draft.select(bytes);
        }
        let next = if self.vi_mode().is_some() { "n".into() } else { self.key_for(Action::FindNext) };
        self.say(format!("Match {} of {}. {next} goes to the next.", grouped(at + 1), grouped(self.search.hits.len())));
    }

    pub(super) fn find_again(&mut self, forward: bool) {
        if self.search.query.text.is_empty() {
            return self.start_search(false);
        }
        self.find_hits();
        let (count, here) = (self.search.hits.len(), self.draft.selection().start);
        if count == 0 {
            return self.say(format!("No match for “{}”.", self.search.query.text));
        }
        self.go_to_hit(if forward { self.hits_before(here + 1) } else { self.hits_before(here) + count - 1 } % count);
    }

    /// Every match that is not skipped, or only one, as one operation.
    fn replace_hits(&mut self, only: Option<usize>) {
        if self.search.revision != self.revision {
            self.start_search(true);
            return self.say("The text changed meanwhile. These are the matches now.");
        }
        let (search, mut splices) = (&self.search, Vec::new());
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
                edits = sparing_links(&self.contents, &hits[0].file, edits);
            }
            for edit in edits {
                let hit = hits[hits.partition_point(|hit| hit.bytes.start < edit.bytes.start).min(hits.len() - 1)];
                let expected = if hit.bytes == edit.bytes { hit.found.clone() } else { String::new() };
                splices.push(Splice { file: hit.file.clone(), edit, expected });
            }
        }
        let what = format!("Replace “{}” with “{}”", search.query.text, search.replacement);
        let done = self.change(&what, |contents| Ok(contents.splice(&splices)?));
        if let (Some(()), Some(_), [Splice { file, edit, .. }]) = (done, only, &splices[..]) {
            self.go_to(Spot { file: file.clone(), byte: edit.end() });
            self.list_hits(self.hits_before(edit.end()) % self.search.hits.len().max(1));
        }
        if done.is_some() {
            self.say(format!("Replaced {}. {} takes that back.", matches(splices.len()), self.key_for(Action::Undo)));
        }
    }
}
