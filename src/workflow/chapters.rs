//! Adding, renaming, splitting, merging, moving and deleting chapters, in one file or many.

use anyhow::{Result, bail};

use super::create::vacant_name;
use crate::manuscript::{Headline, Listing, Manuscript, Section, line_ending, one_line};
use crate::project::{Contents, Folder};

#[derive(Clone, Debug, PartialEq)]
pub enum Reshape {
    /// A new chapter after this one, with a title that may be blank.
    Add(String),
    Rename(String),
    /// The text from a byte of its file onward becomes a new chapter.
    Split {
        at: usize,
        title: String,
    },
    /// Its prose becomes this.
    Fill(String),
    MergeWithNext,
    /// To another chapter's place.
    Move(usize),
    Delete,
}

/// A section of the book, in parts that add up to its bytes.
#[derive(Clone, Default)]
struct Slot {
    file: String,
    is_chapter: bool,
    /// The heading of a part that starts here, or all the text of a section that is no chapter.
    lead: String,
    /// Chapters are numbered afresh from here.
    restarts: bool,
    headline: Headline,
    prose: String,
    /// The white space before the next section.
    gap: String,
}

impl Slot {
    fn of(book: &Manuscript, section: &Section) -> Slot {
        let (file, bytes) = (&book.files[section.file], section.bytes.clone());
        let piece = |from: usize, to: usize| file.text[from..to].to_owned();
        let mut end = bytes.start + file.text[bytes.clone()].trim_end().len();
        let mut slot = Slot { file: file.name.clone(), lead: piece(bytes.start, end), ..Slot::default() };
        if let Some(chapter) = section.chapter.map(|at| &book.chapters[at]) {
            let start = chapter.heading.map_or(chapter.body, |at| book.paragraphs[at as usize].bytes.start);
            end = end.max(chapter.body);
            slot.lead = piece(bytes.start, start);
            let (text, title) = (piece(start, chapter.body), chapter.title.clone());
            slot.headline = Headline { text, number: chapter.written_number, title };
            slot.prose = piece(chapter.body, end);
            (slot.is_chapter, slot.restarts) = (true, chapter.starts_part && chapter.written_number == Some(1));
        }
        Slot { gap: piece(end, bytes.end), ..slot }
    }
}

struct Plan<'a> {
    slots: Vec<Slot>,
    contents: &'a mut Contents,
    folder: &'a Folder,
}

/// Reshapes the book around one chapter, and gives the place of the chapter to show next. Headings that counted up
/// without a fault are numbered again. On an error, `contents` is not to be used.
pub fn reshape(contents: &mut Contents, folder: &Folder, chapter: usize, how: &Reshape) -> Result<usize> {
    let book = Manuscript::new(contents.work().files);
    anyhow::ensure!(
        !book.is_played(),
        "A played story's chapters follow its turns. Make a novel of it to reshape them"
    );
    let slots = book.sections.iter().map(|section| Slot::of(&book, section)).collect();
    let mut plan = Plan { slots, contents, folder };
    let places = plan.chapters();
    let Some(&at) = places.get(chapter) else { bail!("There is no chapter here. Go to one first") };
    let first_number = plan.regular_start();
    let shown = match how {
        Reshape::Add(title) => {
            plan.add(at, title, String::new());
            chapter + 1
        }
        Reshape::Rename(title) => plan.rename(at, title).map(|()| chapter)?,
        Reshape::Split { at: byte, title } => {
            let prose = &plan.slots[at].prose;
            let cut = byte.checked_sub(book.chapters[chapter].body).and_then(|cut| prose.split_at_checked(cut));
            let Some((kept, moved)) = cut.filter(|(kept, moved)| !kept.trim().is_empty() && !moved.is_empty()) else {
                bail!("Put the cursor inside the chapter, where the new one is to start")
            };
            let (kept, moved) = (kept.trim_end().to_owned(), moved.trim_start().to_owned());
            plan.slots[at].prose = kept;
            plan.add(at, title, moved);
            chapter + 1
        }
        Reshape::Fill(prose) => {
            let (blank, is_last) =
                (plan.blank_line(at), plan.slots.get(at + 1).is_none_or(|it| it.file != plan.slots[at].file));
            let (slot, end) = (&mut plan.slots[at], &blank[..blank.len() / 2]);
            let prose = prose.trim().replace("\r\n", "\n").replace('\n', end);
            slot.prose = if slot.headline.text.is_empty() { prose } else { blank.clone() + &prose };
            slot.gap = if is_last { end.into() } else { blank };
            chapter
        }
        Reshape::MergeWithNext => {
            let Some(&next) = places.get(chapter + 1) else { bail!("No chapter follows this one") };
            let (taken, blank) = (plan.remove(next).prose, plan.blank_line(at));
            plan.slots[at].prose +=
                &if taken.is_empty() { taken } else { blank + taken.trim_start_matches(['\r', '\n']) };
            chapter
        }
        &Reshape::Move(to) if to >= places.len() => bail!("The chapter can go no further that way"),
        &Reshape::Move(to) => {
            (chapter..to).chain((to..chapter).rev()).for_each(|step| plan.swap(places[step], places[step + 1]));
            to
        }
        Reshape::Delete if places.len() == 1 => bail!("A story needs one chapter. Delete its text instead"),
        Reshape::Delete => {
            plan.remove(at);
            chapter.min(places.len() - 2)
        }
    };
    plan.head_unheaded();
    first_number.into_iter().for_each(|first| plan.renumber(first));
    plan.write(&book)?;
    if Manuscript::new(plan.contents.work().files).chapters.len() != plan.chapters().len() {
        bail!("This book's headings would be misread after that, so nothing was changed. Start each with “# ” first");
    }
    Ok(shown)
}

impl Plan<'_> {
    fn chapters(&self) -> Vec<usize> {
        (0..self.slots.len()).filter(|&at| self.slots[at].is_chapter).collect()
    }

    fn has_own_file(&self, at: usize) -> bool {
        !self.folder.is_one_file() && self.slots.iter().filter(|it| it.file == self.slots[at].file).count() == 1
    }

    fn blank_line(&self, at: usize) -> String {
        line_ending(self.contents.text(&self.slots[at].file)).repeat(2)
    }

    /// The first chapter's number, if the numbers count up from it without a fault. One with no heading counts too.
    fn regular_start(&self) -> Option<u32> {
        let chapters = self.slots.iter().filter(|it| it.is_chapter).zip(1..);
        let number = |(slot, place): (&Slot, u32)| {
            Some((slot.headline.number.or(slot.headline.text.is_empty().then_some(place))?, slot.restarts))
        };
        let numbered: Vec<(u32, bool)> = chapters.filter_map(number).collect();
        let regular = numbered.windows(2).all(|pair| pair[1].1 || pair[1].0 == pair[0].0 + 1);
        regular.then(|| numbered.first().map_or(1, |(first, _)| *first))
    }

    fn renumber(&mut self, first: u32) {
        let mut next = first;
        for slot in self.slots.iter_mut().filter(|it| it.is_chapter) {
            next = if slot.restarts { 1 } else { next };
            slot.headline.renumber(next);
            next += u32::from(slot.headline.number.is_some() || slot.headline.text.is_empty());
        }
    }

    /// A heading for a chapter after this slot, in the style of the nearest that has a number, or else only a title.
    fn headline_after(&self, at: usize, title: &str) -> Headline {
        let nearest = || self.slots[..=at].iter().rev().chain(&self.slots[at..]).map(|slot| &slot.headline);
        let titled = nearest().find(|it| !it.title.is_empty() && it.text.trim_matches(['#', ' ']) == it.title);
        let place = self.slots[..=at].iter().filter(|it| it.is_chapter).count() as u32;
        let mut headline = match (nearest().find(|it| it.number.is_some()), titled) {
            (Some(numbered), _) => numbered.clone(),
            (None, Some(titled)) => titled.clone(),
            (None, None) => Headline::plain(place),
        };
        // A title on a line of its own is only known for one once prose follows it.
        if headline.number.is_some() && headline.text.contains(['\n', '\r']) {
            headline.retitle("");
        }
        headline.number.into_iter().for_each(|number| headline.renumber(number + 1));
        headline.retitle(&one_line(if title.trim().is_empty() && headline.number.is_none() {
            "Untitled"
        } else {
            title
        }));
        headline
    }

    fn give_heading(&mut self, at: usize, title: &str) {
        let (mut headline, blank) = (self.headline_after(at, title), self.blank_line(at));
        headline.renumber(self.slots[..=at].iter().filter(|it| it.is_chapter).count() as u32);
        let slot = &mut self.slots[at];
        let prose = slot.prose.trim_start_matches(['\r', '\n']);
        slot.lead += &slot.prose[..slot.prose.len() - prose.len()];
        (slot.prose, slot.headline) = (blank + prose, headline);
    }

    /// Only a heading can part two chapters of one file.
    fn head_unheaded(&mut self) {
        for at in self.chapters() {
            let shares = self.slots.iter().filter(|it| it.is_chapter && it.file == self.slots[at].file).count() > 1;
            if shares && self.slots[at].headline.text.is_empty() {
                self.give_heading(at, "");
            }
        }
    }

    fn add(&mut self, after: usize, title: &str, prose: String) {
        let (headline, blank) = (self.headline_after(after, title), self.blank_line(after));
        let old = &self.slots[after];
        let (prose, gap) =
            if prose.is_empty() { (prose, blank.clone()) } else { (blank.clone() + &prose, old.gap.clone()) };
        let mut slot = Slot { file: old.file.clone(), is_chapter: true, headline, prose, gap, ..Slot::default() };
        if self.has_own_file(after) {
            let folder = old.file.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
            let number = self.slots[..=after].iter().filter(|it| it.is_chapter).count() + 1;
            slot.file = vacant_name(self.contents, &format!("{folder}{number:02}"), title);
        } else if slot.prose.is_empty() && self.slots.get(after + 1).is_some_and(|next| next.file == slot.file) {
            // Room to type in, before the blank line that guards the next heading.
            slot.gap += &blank;
        }
        if slot.file == old.file && old.gap.len() < blank.len() {
            self.slots[after].gap = blank;
        }
        self.slots.insert(after + 1, slot);
    }

    fn rename(&mut self, at: usize, title: &str) -> Result<()> {
        let headline = &mut self.slots[at].headline;
        if headline.text.is_empty() {
            self.give_heading(at, title);
            return Ok(());
        }
        headline.retitle(&one_line(title));
        if !headline.text.contains(char::is_alphanumeric) {
            bail!("This chapter has no number, so it needs a title");
        }
        Ok(())
    }

    /// A part's heading stays where it is, and a chapter that has a file to itself takes the file along.
    fn swap(&mut self, a: usize, b: usize) {
        let own_files = self.has_own_file(a) && self.has_own_file(b);
        let Ok([a, b]) = self.slots.get_disjoint_mut([a, b]) else { return };
        std::mem::swap(&mut a.headline, &mut b.headline);
        std::mem::swap(&mut a.prose, &mut b.prose);
        if own_files {
            std::mem::swap(&mut a.file, &mut b.file);
            std::mem::swap(&mut a.gap, &mut b.gap);
        }
    }

    fn remove(&mut self, at: usize) -> Slot {
        let gone = self.slots.remove(at);
        if let Some(next) = self.slots[at..].iter_mut().find(|it| it.is_chapter && !gone.lead.trim().is_empty()) {
            next.lead.insert_str(0, &gone.lead);
            next.restarts |= gone.restarts;
        }
        let ended_file = self.slots.get(at).is_none_or(|next| next.file != gone.file);
        if let Some(last) = self.slots[..at].last_mut().filter(|it| ended_file && it.file == gone.file) {
            last.gap = gone.gap.clone();
        }
        gone
    }

    fn write(&mut self, old: &Manuscript) -> Result<()> {
        let mut files: Vec<(String, bool)> = Vec::new();
        for slots in self.slots.chunk_by(|a, b| a.file == b.file) {
            let (name, mut text) = (&slots[0].file, String::new());
            for slot in slots {
                text.extend([&slot.lead, &slot.headline.text, &slot.prose, &slot.gap].map(String::as_str));
            }
            if text != self.contents.text(name) {
                self.contents.set(name, text);
            }
            files.push((name.clone(), slots.iter().all(|slot| !slot.is_chapter)));
        }
        let mut gone = old.files.iter().filter(|old| !files.iter().any(|(name, _)| *name == old.name)).peekable();
        let was_listed = old.files.iter().any(|file| file.listing != Listing::Unlisted);
        let is_reshuffled =
            gone.peek().is_some() || !files.iter().map(|it| &it.0).eq(old.files.iter().map(|it| &it.name));
        gone.for_each(|file| drop(self.contents.texts.remove(&file.name)));
        let falls_in_order = self.contents.work().files.iter().map(|it| &it.name).eq(files.iter().map(|it| &it.0));
        if is_reshuffled && (was_listed || !falls_in_order) {
            self.contents.start_manifest(&self.folder.name());
            self.contents.list_files(&files)?;
        }
        Ok(())
    }
}
