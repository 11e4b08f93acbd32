//! Adding, renaming, splitting, merging, moving and deleting chapters, in one file or many.

use anyhow::{Result, bail};

use crate::manuscript::files::{self, Arrangement, Role, folder_of, last_part};
use crate::manuscript::{
    Headline, Manuscript, Section, front_matter_as_comment, line_ending, one_line, prose_of, with_footnotes_apart, yaml,
};
use crate::project::{Contents, Folder};

#[derive(Clone, Debug, PartialEq)]
pub enum Reshape {
    /// A new chapter after this one, with a title that may be blank.
    Add(String),
    /// New chapters, in order, with their headings as they are given. No other heading changes.
    Insert(Vec<NewChapter>),
    Rename(String),
    /// The text from a byte of one of its files onward becomes a new chapter.
    Split {
        file: String,
        at: usize,
        title: String,
    },
    /// Its prose becomes this.
    Fill(String),
    MergeWithNext,
    /// To another chapter's place.
    Move(usize),
    Delete,
    /// One of its later files.
    DeleteScene(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewChapter {
    /// The chapter that it follows.
    pub after: usize,
    pub heading: String,
    pub prose: String,
}

/// A section of the book, in parts that add up to its bytes.
#[derive(Clone)]
struct Slot {
    file: String,
    role: Role,
    /// The front matter and comments that its file opens with.
    preamble: String,
    /// The heading of a part that starts here, or all the text of a section that starts no chapter.
    lead: String,
    /// Chapters are numbered afresh from here.
    restarts: bool,
    headline: Headline,
    /// Attributes or a comment on the heading's line.
    after_headline: String,
    prose: String,
    /// The white space before the next section.
    gap: String,
    /// What a new chapter is called in an index.
    title: String,
}

impl Slot {
    fn blank(file: &str) -> Slot {
        Slot {
            file: file.into(),
            role: Role::Chapter,
            preamble: String::new(),
            lead: String::new(),
            restarts: false,
            headline: Headline::default(),
            after_headline: String::new(),
            prose: String::new(),
            gap: String::new(),
            title: String::new(),
        }
    }

    fn of(book: &Manuscript, at: usize, section: &Section) -> Slot {
        let (file, view, bytes) = (&book.files[section.file], &book.prose[section.file], section.bytes.clone());
        let piece = |from: usize, to: usize| file.text[from..to].to_owned();
        let mut end = bytes.start + file.text[bytes.clone()].trim_end().len();
        let mut slot = Slot::blank(&file.name);
        match section.chapter.map(|at| &book.chapters[at]) {
            None => (slot.role, slot.lead) = (Role::Matter, piece(bytes.start, end)),
            Some(chapter) if chapter.sections.start < at => {
                (slot.role, slot.prose) = (Role::Scene, piece(bytes.start, end))
            }
            Some(chapter) => {
                let body = chapter.body.clamp(bytes.start, bytes.end);
                let start = chapter
                    .heading
                    .map_or(body, |at| book.paragraphs[at as usize].bytes.start.clamp(bytes.start, body));
                let words_end = view.source_end(section.body).clamp(start, body);
                let words_end = if file.text[words_end..body].starts_with(' ') { words_end } else { body };
                end = end.max(body);
                slot.lead = piece(bytes.start, start);
                if bytes.start == 0 && prose_of(&slot.lead).trim().is_empty() {
                    slot.preamble = std::mem::take(&mut slot.lead);
                }
                let (text, title) = (piece(start, words_end), chapter.title.clone());
                slot.headline = Headline { text, number: chapter.written_number, title };
                (slot.after_headline, slot.prose) = (piece(words_end, body), piece(body, end));
                slot.restarts = chapter.starts_part && chapter.written_number == Some(1);
            }
        }
        Slot { gap: piece(end, bytes.end), ..slot }
    }

    fn is_chapter(&self) -> bool {
        self.role == Role::Chapter
    }

    /// Its preamble and the rest of its heading's line, in a form that stays private in the middle of a file.
    fn private_words(&self) -> String {
        let mut words = front_matter_as_comment(&self.preamble);
        if prose_of(&self.after_headline).trim().is_empty() {
            words += &self.after_headline;
        }
        words.trim().into()
    }
}

struct Plan<'a> {
    slots: Vec<Slot>,
    contents: &'a mut Contents,
    folder: &'a Folder,
    old: Arrangement,
}

/// Reshapes the book around one chapter, and gives the place of the chapter to show next. Headings that counted up
/// without a fault are numbered again. On an error, `contents` is not to be used.
pub fn reshape(contents: &mut Contents, folder: &Folder, chapter: usize, how: &Reshape) -> Result<usize> {
    let work = contents.work();
    let book = Manuscript::new(work.files);
    anyhow::ensure!(
        !book.options().has_moves,
        "A played story's chapters follow its turns. Make a novel of it to reshape them"
    );
    let slots = book.sections.iter().enumerate().map(|(at, section)| Slot::of(&book, at, section)).collect();
    let mut plan = Plan { slots, contents, folder, old: work.arrangement };
    let places = plan.chapters();
    let Some(&at) = places.get(chapter) else { bail!("There is no chapter here. Go to one first") };
    let (own, last) = (&book.chapters[chapter], plan.scenes_of(at).end - 1);
    let mut first_number = plan.regular_start();
    let shown = match how {
        Reshape::Add(title) => {
            plan.add(last, title, String::new());
            chapter + 1
        }
        Reshape::Insert(chapters) => {
            // From the last, so that the places of the others hold.
            for new in chapters.iter().rev() {
                plan.insert(places[new.after.min(places.len() - 1)], new);
            }
            first_number = None;
            chapter
        }
        Reshape::Rename(title) if plan.is_named_by_its_file(at) && !title.trim().is_empty() => {
            return super::files::retitle(contents, &book.files[own.file].name, title).map(|()| chapter);
        }
        Reshape::Rename(title) => plan.rename(at, title).map(|()| chapter)?,
        Reshape::Split { file, at: byte, title } => {
            let mut comments =
                book.files.iter().zip(&book.prose).filter(|it| it.0.name == *file).flat_map(|it| it.1.private());
            if comments.any(|bytes| bytes.start < *byte && *byte < bytes.end) {
                bail!("The cursor is inside a comment. Put it before or after");
            }
            let scene = plan.scenes_of(at).find(|&scene| plan.slots[scene].file == *file).unwrap_or(at);
            let (prose, start) = (&plan.slots[scene].prose, if scene == at { own.body } else { 0 });
            let cut = byte.checked_sub(start).and_then(|cut| prose.split_at_checked(cut));
            let Some((kept, moved)) = cut.filter(|(kept, moved)| !kept.trim().is_empty() && !moved.is_empty()) else {
                bail!("Put the cursor inside the chapter, where the new one is to start")
            };
            let (kept, moved) = (kept.trim_end().to_owned(), moved.trim_start().to_owned());
            plan.slots[scene].prose = kept;
            plan.add(scene, title, moved);
            chapter + 1
        }
        Reshape::Fill(prose) if !own.paragraphs.is_empty() => {
            for (name, text) in book.chapter_reworded(chapter, prose) {
                contents.set(name, text);
            }
            return Ok(chapter);
        }
        Reshape::Fill(prose) => {
            let (blank, is_last) =
                (plan.blank_line(at), plan.slots.get(at + 1).is_none_or(|it| it.file != plan.slots[at].file));
            let (slot, end) = (&mut plan.slots[at], &blank[..blank.len() / 2]);
            let prose = prose.trim().replace("\r\n", "\n").replace('\n', end);
            let is_first = slot.headline.text.is_empty() && slot.prose.is_empty();
            slot.prose += &if is_first { prose } else { blank.clone() + &prose };
            slot.gap = if is_last { end.into() } else { blank };
            chapter
        }
        Reshape::MergeWithNext => {
            let Some(&next) = places.get(chapter + 1) else { bail!("No chapter follows this one") };
            plan.merge(at, next);
            chapter
        }
        &Reshape::Move(to) if to >= places.len() => bail!("The chapter can go no further that way"),
        &Reshape::Move(to) => {
            for step in (chapter..to).chain((to..chapter).rev()) {
                let places = plan.chapters();
                plan.swap(places[step], places[step + 1])?;
            }
            to
        }
        Reshape::Delete if places.len() == 1 => bail!("A story needs one chapter. Delete its text instead"),
        Reshape::Delete => {
            for scene in plan.scenes_of(at).rev() {
                plan.remove(scene);
            }
            // A book of one file may have all its footnotes at its end.
            let (file, gone) = (&book.files[own.file], &book.sections_of(chapter)[0].prose);
            let is_others = |at: usize, own: &std::ops::Range<usize>| {
                gone.contains(&own.start) && !(gone.start + 1..=gone.end).contains(&at)
            };
            if let Some(last) = plan.slots.iter_mut().rfind(|it| it.file == file.name && it.is_chapter()) {
                for footnote in book.prose[own.file].footnotes_where(&file.text, is_others) {
                    last.prose += &(line_ending(&file.text).repeat(2) + &footnote);
                }
            }
            chapter.min(places.len() - 2)
        }
        Reshape::DeleteScene(file) => {
            let Some(scene) = plan.scenes_of(at).skip(1).find(|&scene| plan.slots[scene].file == *file) else {
                bail!("That scene is not there any more")
            };
            plan.remove(scene);
            chapter
        }
    };
    plan.head_unheaded();
    if let Some(first) = first_number {
        plan.renumber(first);
    }
    plan.write()?;
    if Manuscript::new(plan.contents.work().files).chapters.len() != plan.chapters().len() {
        bail!("This book's headings would be misread after that, so nothing was changed. Start each with “# ” first");
    }
    if let (Reshape::Rename(title), Some(index)) = (how, &plan.old.index) {
        let file = &book.files[own.file].name;
        let listed = index.entry_of(file).map_or("", |entry| &entry.title);
        let retitled = listed.replace(&own.title, &one_line(title));
        let text = index.renamed(plan.contents.text(&index.file), file, file, Some(&retitled));
        if let Some(text) = text
            && !own.title.is_empty()
            && !retitled.is_empty()
            && retitled != listed
        {
            plan.contents.set(&index.file, text);
        }
    }
    Ok(shown)
}

impl Plan<'_> {
    fn chapters(&self) -> Vec<usize> {
        (0..self.slots.len()).filter(|&at| self.slots[at].is_chapter()).collect()
    }

    /// The slots of the chapter that starts at one.
    fn scenes_of(&self, at: usize) -> std::ops::Range<usize> {
        at..at + 1 + self.slots[at + 1..].iter().take_while(|it| it.role == Role::Scene).count()
    }

    /// As in Obsidian, where a note's name is its title.
    fn is_named_by_its_file(&self, at: usize) -> bool {
        let slot = &self.slots[at];
        let has_title_in_name = slot.headline.title.len() > 1 && !files::title_in(&slot.file).is_empty();
        let is_titled_otherwise = self.old.find(&slot.file).is_some_and(|it| it.naming.chapter.is_some());
        slot.headline.text.is_empty() && self.has_own_file(at) && has_title_in_name && !is_titled_otherwise
    }

    fn has_own_file(&self, at: usize) -> bool {
        !self.folder.is_one_file() && self.slots.iter().filter(|it| it.file == self.slots[at].file).count() == 1
    }

    fn blank_line(&self, at: usize) -> String {
        line_ending(self.contents.text(&self.slots[at].file)).repeat(2)
    }

    /// The first chapter's number, if the numbers count up from it without a fault. One with no heading counts too.
    fn regular_start(&self) -> Option<u32> {
        let chapters = self.slots.iter().filter(|it| it.is_chapter()).zip(1..);
        let number = |(slot, place): (&Slot, u32)| {
            Some((slot.headline.number.or(slot.headline.text.is_empty().then_some(place))?, slot.restarts))
        };
        let numbered: Vec<(u32, bool)> = chapters.filter_map(number).collect();
        let regular = numbered.windows(2).all(|pair| pair[1].1 || pair[1].0 == pair[0].0 + 1);
        regular.then(|| numbered.first().map_or(1, |(first, _)| *first))
    }

    fn renumber(&mut self, first: u32) {
        let mut next = first;
        for slot in self.slots.iter_mut().filter(|it| it.is_chapter()) {
            next = if slot.restarts { 1 } else { next };
            slot.headline.renumber(next);
            next += u32::from(slot.headline.number.is_some() || slot.headline.text.is_empty());
        }
    }

    /// A heading for a chapter after this slot, in the style of the nearest that has a number, or else only a title.
    fn headline_after(&self, at: usize, title: &str) -> Headline {
        let nearest = || self.slots[..=at].iter().rev().chain(&self.slots[at..]).map(|slot| &slot.headline);
        let titled = nearest().find(|it| !it.title.is_empty() && it.text.trim_matches(['#', ' ']) == it.title);
        let place = self.slots[..=at].iter().filter(|it| it.is_chapter()).count() as u32;
        let mut headline = match (nearest().find(|it| it.number.is_some()), titled) {
            (Some(numbered), _) => numbered.clone(),
            (None, Some(titled)) => titled.clone(),
            (None, None) => Headline::plain(place),
        };
        // A title on a line of its own is only known for one once prose follows it.
        if headline.number.is_some() && headline.text.contains(['\n', '\r']) {
            headline.retitle("");
        }
        if let Some(number) = headline.number {
            headline.renumber(number + 1);
        }
        headline.retitle(&one_line(if title.trim().is_empty() && headline.number.is_none() {
            "Untitled"
        } else {
            title
        }));
        headline
    }

    fn give_heading(&mut self, at: usize, title: &str) {
        let (mut headline, blank) = (self.headline_after(at, title), self.blank_line(at));
        headline.renumber(self.slots[..=at].iter().filter(|it| it.is_chapter()).count() as u32);
        let slot = &mut self.slots[at];
        let prose = slot.prose.trim_start_matches(['\r', '\n']);
        slot.lead += &slot.prose[..slot.prose.len() - prose.len()];
        (slot.prose, slot.headline) = (blank + prose, headline);
    }

    /// Only a heading can part two chapters of one file.
    fn head_unheaded(&mut self) {
        for at in self.chapters() {
            let shares =
                || self.slots.iter().filter(|it| it.is_chapter() && it.file == self.slots[at].file).count() > 1;
            if self.slots[at].headline.text.is_empty() && shares() {
                self.give_heading(at, "");
            }
        }
    }

    /// A file for a chapter after a slot, named as its neighbours are. If each has a folder, so does this.
    fn file_after(&self, after: usize, title: &str) -> String {
        let starts = self.chapters();
        let place = starts.partition_point(|&start| start <= after);
        let has_own_folder = |at: usize| {
            let folder = folder_of(&self.slots[at].file);
            let shares = starts.iter().any(|&other| other != at && folder_of(&self.slots[other].file) == folder);
            let has_peer = starts.len() == 1
                || starts.iter().any(|&it| it != at && folder_of(folder_of(&self.slots[it].file)) == folder_of(folder));
            !shares && has_peer && (self.scenes_of(at).len() > 1 || files::is_numbered(folder)) && !folder.is_empty()
        };
        let path = |at: usize| if has_own_folder(at) { folder_of(&self.slots[at].file) } else { &self.slots[at].file };
        let (before, next) = (starts[place - 1], starts.get(place).copied());
        let mut nearest = starts[..place].iter().rev().copied().chain(next);
        let pattern = nearest.find(|&at| files::is_numbered(path(at))).unwrap_or(before);
        let first_scene = last_part(&self.slots[pattern].file);
        let like = if files::is_numbered(first_scene) { files::retitled(first_scene, "") } else { "01.md".into() };
        let inside = format!("{}{}", files::stem(&like), files::extension_like(first_scene));
        let whole = |path: &str| if has_own_folder(pattern) { format!("{path}/{inside}") } else { path.to_owned() };
        let is_taken = |path: &str| {
            let name = whole(path);
            self.contents.has_file(&name) || self.slots.iter().any(|it| it.file.eq_ignore_ascii_case(&name))
        };
        whole(&files::name_between(path(before), next.map(path), path(pattern), title, is_taken))
    }

    fn add(&mut self, after: usize, title: &str, prose: String) {
        let (headline, blank) = (self.headline_after(after, title), self.blank_line(after));
        let old = &self.slots[after];
        let (prose, gap) =
            if prose.is_empty() { (prose, blank.clone()) } else { (blank.clone() + &prose, old.gap.clone()) };
        let title_in_index =
            if title.trim().is_empty() { headline.text.trim_matches(['#', ' ']).into() } else { one_line(title) };
        let mut slot = Slot { headline, prose, gap, title: title_in_index, ..Slot::blank(&old.file) };
        if self.has_own_file(after) {
            slot.file = self.file_after(after, title);
            self.head_as_its_neighbours(&mut slot, after, title);
        } else if slot.prose.is_empty() && self.slots.get(after + 1).is_some_and(|next| next.file == slot.file) {
            // Room to type in, before the blank line that guards the next heading.
            slot.gap += &blank;
        }
        if slot.file == old.file && old.gap.len() < blank.len() {
            self.slots[after].gap = blank;
        }
        self.slots.insert(after + 1, slot);
    }

    /// After the chapter that starts at a slot.
    fn insert(&mut self, at: usize, new: &NewChapter) {
        let (last, blank) = (self.scenes_of(at).end - 1, self.blank_line(at));
        self.add(last, &new.heading, new.prose.replace('\n', &blank[..blank.len() / 2]));
        let slot = &mut self.slots[last + 1];
        let level = slot.headline.text.bytes().take_while(|byte| *byte == b'#').count();
        let level = if slot.headline.text.is_empty() { 1 } else { level };
        let text = format!("{} {}", "#".repeat(level), new.heading).trim().into();
        slot.headline = Headline { text, ..Headline::default() };
        slot.prose = blank + slot.prose.trim_start_matches(['\r', '\n']);
    }

    /// Where chapters are titled by their front matter or their files' names, a new one has no heading either.
    fn head_as_its_neighbours(&self, slot: &mut Slot, after: usize, title: &str) {
        let Some(like) =
            self.slots[..=after].iter().rfind(|it| it.is_chapter()).filter(|it| it.headline.text.is_empty())
        else {
            return;
        };
        let (properties, ending) = (yaml::properties(&like.preamble), line_ending(&like.preamble));
        if like.preamble.starts_with("---") && yaml::find(&properties, &["title"]).is_some() {
            let layout = properties
                .iter()
                .filter(|it| it.is_at("layout"))
                .map(|it| format!("{}{ending}", &like.preamble[it.line.clone()]));
            slot.preamble = format!(
                "---{ending}{}title: {}{ending}---{ending}{ending}",
                layout.collect::<String>(),
                yaml::quoted(&slot.title)
            );
        } else if !title.trim().is_empty() && !slot.file.contains(title.trim()) {
            return;
        }
        slot.headline = Headline::default();
        slot.prose = slot.prose.trim_start_matches(['\r', '\n']).into();
        if slot.prose.is_empty() {
            slot.gap.clear();
        }
    }

    /// Where scenes have their own files, the next chapter's become scenes of this one.
    fn merge(&mut self, at: usize, next: usize) {
        if self.scenes_of(at).len() + self.scenes_of(next).len() > 2
            && self.has_own_file(next)
            && self.scenes_of(at).end == next
        {
            (self.slots[next].role, self.slots[next].headline.number) = (Role::Scene, None);
            return;
        }
        let (mut taken, blank, last) = (self.remove(next), self.blank_line(at), self.scenes_of(at).end - 1);
        if taken.file != self.slots[last].file {
            taken.prose = with_footnotes_apart(&taken.prose, self.contents.text(&self.slots[last].file));
        }
        for text in [&taken.private_words(), taken.prose.trim_start_matches(['\r', '\n'])] {
            if !text.is_empty() {
                self.slots[last].prose.extend([&blank, text]);
            }
        }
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

    /// A part's heading stays where it is, and a chapter that has files to itself takes them along.
    fn swap(&mut self, a: usize, b: usize) -> Result<()> {
        let (first, second) = (self.scenes_of(a), self.scenes_of(b));
        let own_files = self.has_own_file(a) && self.has_own_file(b);
        if !own_files && first.len() + second.len() > 2 {
            bail!("One of these chapters has several files and the other shares one, so they cannot change places");
        }
        let Ok([one, other]) = self.slots.get_disjoint_mut([a, b]) else { return Ok(()) };
        if own_files {
            std::mem::swap(&mut one.lead, &mut other.lead);
            std::mem::swap(&mut one.restarts, &mut other.restarts);
            let later: Vec<Slot> = self.slots.splice(second, self.slots[first.clone()].to_vec()).collect();
            self.slots.splice(first, later);
        } else {
            std::mem::swap(&mut one.headline, &mut other.headline);
            std::mem::swap(&mut one.after_headline, &mut other.after_headline);
            std::mem::swap(&mut one.prose, &mut other.prose);
        }
        Ok(())
    }

    fn remove(&mut self, at: usize) -> Slot {
        let gone = self.slots.remove(at);
        if let Some(next) = self.slots[at..].iter_mut().find(|it| it.is_chapter() && !gone.lead.trim().is_empty()) {
            next.lead.insert_str(0, &gone.lead);
            next.restarts |= gone.restarts;
        }
        if let Some(next) = self.slots.get_mut(at).filter(|next| next.file == gone.file) {
            next.preamble.insert_str(0, &gone.preamble);
        }
        let ended_file = self.slots.get(at).is_none_or(|next| next.file != gone.file);
        if let Some(last) = self.slots[..at].last_mut().filter(|it| ended_file && it.file == gone.file) {
            last.gap = gone.gap.clone();
        }
        gone
    }

    fn write(&mut self) -> Result<()> {
        let mut files: Vec<(String, Role, String)> = Vec::new();
        for slots in self.slots.chunk_by(|a, b| a.file == b.file) {
            let (name, mut text) = (&slots[0].file, String::new());
            for Slot { preamble, lead, headline, after_headline, prose, gap, .. } in slots {
                text.extend([preamble, lead, &headline.text, after_headline, prose, gap].map(String::as_str));
            }
            if text != self.contents.text(name) || !self.contents.texts.contains_key(name) {
                self.contents.set(name, text);
            }
            let role = if slots.iter().any(Slot::is_chapter) { Role::Chapter } else { slots[0].role };
            files.push((name.clone(), role, slots[0].title.clone()));
        }
        let names: rustc_hash::FxHashSet<&String> = files.iter().map(|(name, ..)| name).collect();
        for gone in self.old.book().filter(|old| !names.contains(&old.name)) {
            self.contents.texts.remove(&gone.name);
        }
        Ok(self.contents.put_in_order(&self.old, &files)?)
    }
}
