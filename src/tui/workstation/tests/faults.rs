//! The workstation and its saver, driven in any order that their threads could run in, through seeded faults.
//!
//! `FAULTS=10000 cargo test --lib no_word` goes further.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers};

use super::settings;
use crate::engine::{Analysis, Job, JobReport, ReadJob, Saver, WriteJob};
use crate::project::{Contents, Folder, Moment, TRIP, Writer};
use crate::reader::Reader;
use crate::tui::actions::{Action, Scope};
use crate::tui::workstation::Workstation;

const FAULTS_A_STORY: usize = 20;

/// Every word that is written is a new one, such as `w17x`.
fn words_in(text: &str) -> BTreeSet<String> {
    let is_ours = |word: &&str| {
        word.strip_prefix('w').and_then(|it| it.strip_suffix('x')).is_some_and(|it| it.parse::<u32>().is_ok())
    };
    text.split(|c: char| !c.is_alphanumeric()).filter(is_ours).map(String::from).collect()
}

fn prose(contents: &Contents) -> String {
    contents
        .texts
        .iter()
        .filter(|it| it.0.ends_with(".md"))
        .map(|(_, it)| it.text.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[derive(Default)]
struct Disk {
    words: u32,
    /// What must be found in the end.
    saved: BTreeSet<String>,
    /// Each is a number of steps of writing from now.
    dies_in: Option<u32>,
    edited_in: Option<u32>,
    is_full: bool,
}

impl Disk {
    fn word(&mut self) -> String {
        self.words += 1;
        format!("w{}x", self.words)
    }

    fn is_dead(&self) -> bool {
        self.dies_in == Some(0)
    }

    /// Another program adds a paragraph, or a chapter before all that is in a file.
    fn edit_outside(&mut self, path: &Path, adds_chapter: bool) {
        let (word, old) = (self.word(), fs::read_to_string(path).unwrap_or_default());
        let new = if adds_chapter {
            format!("# T{word}\n\n{word} boat.\n\n{old}")
        } else {
            format!("{old}\n\n{word} boat.\n")
        };
        if fs::write(path, new).is_ok() {
            self.saved.insert(word);
        }
    }

    fn before_write(&mut self, path: &Path, moment: Moment) -> std::io::Result<()> {
        let place = path.to_string_lossy();
        self.dies_in = self.dies_in.map(|left| left.saturating_sub(1));
        if self.is_dead() || self.is_full && !place.contains("rescues") && !place.contains(".throughline/store") {
            return Err(std::io::ErrorKind::StorageFull.into());
        }
        let is_chapter =
            place.ends_with(".md") && !["conflicts", "rescues", ".throughline"].iter().any(|it| place.contains(it));
        if is_chapter
            && moment == Moment::Drafting
            && self
                .edited_in
                .take_if(|left| {
                    *left -= 1;
                    *left == 0
                })
                .is_some()
        {
            self.edit_outside(path, false);
        }
        Ok(())
    }
}

struct Window {
    app: Workstation,
    saver: Saver,
    events: Receiver<JobReport>,
    undelivered: VecDeque<JobReport>,
    writes: VecDeque<WriteJob>,
    reading: Option<(u64, Contents)>,
    /// Of the saves that have failed: all their words, the last text of each file, and whether those are rescued.
    unsaved: BTreeSet<String>,
    last_unsaved: BTreeMap<String, String>,
    is_rescued: bool,
}

struct Story {
    scratch: tempfile::TempDir,
    /// The folder that may be renamed, and the story's path within it.
    root: PathBuf,
    own: &'static str,
    disk: Rc<RefCell<Disk>>,
    random: fastrand::Rng,
}

impl Story {
    /// By turns a project, a loose folder and one loose file.
    fn new(seed: u64) -> Story {
        let (scratch, mut disk) = (tempfile::tempdir().unwrap(), Disk::default());
        let root = scratch.path().canonicalize().unwrap().join("novel");
        fs::create_dir_all(root.join("chapters")).unwrap();
        fs::create_dir(scratch.path().join("rescues")).unwrap();
        for number in 1..5 {
            let name = if seed % 3 == 2 { "book.md".into() } else { format!("chapters/0{number}.md") };
            disk.edit_outside(&root.join(name), true);
        }
        if seed.is_multiple_of(3) {
            fs::write(root.join("throughline.toml"), "format = 1\n").unwrap();
        }
        let (own, disk) = (if seed % 3 == 2 { "book.md" } else { "." }, Rc::new(RefCell::new(disk)));
        let tripped = disk.clone();
        TRIP.set(Some(Box::new(move |path, moment| tripped.borrow_mut().before_write(path, moment))));
        Story { scratch, root, own, disk, random: fastrand::Rng::with_seed(seed) }
    }

    fn folder(&self) -> Folder {
        let mut folder = Folder::locate(&self.root.join(self.own).components().collect::<PathBuf>()).unwrap();
        folder.rescue_places = ["absent", "rescues"].map(|it| self.scratch.path().join(it)).into();
        folder
    }

    fn open(&self) -> Window {
        let (folder, (sender, events)) = (self.folder(), channel());
        let contents = folder.read().unwrap();
        let app = Workstation::new(folder.clone(), contents.clone(), settings(), false);
        let mut saver = Saver::new(folder, contents, false, Arc::new(move |report| drop(sender.send(report))));
        saver.start();
        let (undelivered, writes, reading, unsaved, last_unsaved, is_rescued) = Default::default();
        Window { app, saver, events, undelivered, writes, reading, unsaved, last_unsaved, is_rescued }
    }

    fn write_one(&self, window: &mut Window) {
        let Some(job) = window.writes.pop_front() else { return };
        if let WriteJob::Save { change, .. } = &job {
            for (name, text) in &change.files {
                let text = text.as_ref().map_or("", |it| &it.text);
                window.unsaved.extend(words_in(text));
                window.last_unsaved.insert(name.clone(), text.into());
            }
        }
        window.saver.attend(job);
        while let Ok(event) = window.events.try_recv() {
            if let JobReport::Saved { failure, .. } = &event {
                window.is_rescued = failure.as_ref().is_some_and(|it| it.rescue.is_some());
                if failure.is_none() {
                    self.disk.borrow_mut().saved.append(&mut window.unsaved);
                    window.last_unsaved.clear();
                }
            }
            window.undelivered.push_back(event);
        }
    }

    /// One step of one of the other threads.
    fn go_on(&mut self, window: &mut Window) {
        match self.random.u8(..7) {
            0 => window.app.tick(Instant::now() + Duration::from_secs(10)),
            1 | 2 => self.write_one(window),
            3 => {
                if let Some((revision, contents)) = window.reading.take() {
                    let analysis = Analysis::of(&contents, &mut Reader::default()).into();
                    window.undelivered.push_back(JobReport::Analysed { revision, analysis });
                }
            }
            _ => window.undelivered.pop_front().into_iter().for_each(|event| window.app.take_report(event)),
        }
        window.take_jobs();
    }

    fn use_the_keyboard(&mut self, window: &mut Window) {
        let word = self.disk.borrow_mut().word();
        if window.app.cx.dialog.is_some() && !window.app.is_waiting() {
            return window.answer_dialog(&mut self.random);
        }
        window.press(KeyCode::Esc);
        let actions = [
            Action::NextChapter,
            Action::PreviousChapter,
            Action::Undo,
            Action::Redo,
            Action::Conflicts,
            Action::Chapters,
        ];
        match self.random.usize(..14) {
            0..6 => {
                window.app.input(Input::Key(KeyEvent::new(KeyCode::End, KeyModifiers::CONTROL)));
                match self.random.u8(..3) {
                    0 => window.app.input(Input::Paste(format!("\n\n# T{word}\n\n{word} boat.\n"))),
                    _ => window.type_in(&format!(" {word}.")),
                }
            }
            _ if window.app.is_waiting() || window.app.cx.dialog.is_some() => {}
            6 => window.app.act(Action::Chapters),
            7 => {
                window.app.act(Action::Replace);
                window.type_in(["boat\tskiff", "skiff\tboat"][self.random.usize(..2)]);
            }
            other => window.app.act(actions[other - 8]),
        }
    }

    fn close(&mut self, mut window: Window, is_killed: bool) {
        if !is_killed {
            window.app.finish(false);
            window.take_jobs();
            while !window.writes.is_empty() {
                self.write_one(&mut window);
            }
        }
        let mut disk = self.disk.borrow_mut();
        if window.is_rescued {
            disk.saved.extend(window.last_unsaved.values().flat_map(|text| words_in(text)));
        }
        drop(window);
        (disk.dies_in, disk.is_full) = (None, false);
    }

    fn fault(&mut self, mut window: Window) -> Window {
        let (kind, count) = (self.random.u8(..12), self.random.u32(1..12));
        let files = Vec::from_iter(window.app.cx.editor.outline.parts.iter().map(|part| self.root.join(&part.file)));
        match kind {
            0..3 => {
                let file = self.random.choice(files).unwrap_or(self.root.join("chapters/new.md"));
                self.disk.borrow_mut().edit_outside(&file, kind == 0);
                window.writes.push_back(WriteJob::Poll);
            }
            3 => self.disk.borrow_mut().edited_in = Some(count % 3 + 1),
            4 => self.disk.borrow_mut().is_full = true,
            5..9 => self.disk.borrow_mut().dies_in = Some(count),
            9 => {
                // A kill before the window has noticed would part a loose folder from its record.
                let moved = self.root.with_file_name(self.disk.borrow_mut().word().replace('w', "novel"));
                fs::rename(&self.root, &moved).unwrap();
                let old = std::mem::replace(&mut self.root, moved);
                window.writes.push_back(WriteJob::Poll);
                self.write_one(&mut window);
                assert!(!old.exists());
            }
            _ => {
                self.close(window, kind == 10);
                return self.open();
            }
        }
        window
    }

    fn run(&mut self) {
        let mut window = self.open();
        for _ in 0..FAULTS_A_STORY {
            window = self.fault(window);
            for _ in 0..if self.disk.borrow().dies_in.is_some() { 400 } else { self.random.usize(..120) } {
                if self.random.u8(..7) == 0 {
                    self.use_the_keyboard(&mut window)
                } else {
                    self.go_on(&mut window)
                }
                if self.disk.borrow().is_dead() {
                    self.close(window, true);
                    // The author may well go on in another editor.
                    let files = files_below(&self.root)
                        .into_iter()
                        .filter(|it| it.parent().is_some_and(|it| it.ends_with("chapters")) || it.ends_with("book.md"));
                    for file in files.filter(|_| self.random.bool()).collect::<Vec<_>>() {
                        self.disk.borrow_mut().edit_outside(&file, false);
                    }
                    window = self.open();
                    break;
                }
            }
            self.disk.borrow_mut().is_full &= self.random.u8(..4) == 0;
        }
        self.close(window, false);
        TRIP.set(None);
    }

    /// In the story's files, in any copy that is kept for the author, and in the history.
    fn words_kept(&self) -> BTreeSet<String> {
        let folder = self.folder();
        let mut writer = Writer::open(&folder, &folder.read().unwrap()).unwrap();
        writer.verify().unwrap();
        let mut texts = Vec::new();
        for operation in writer.operations().unwrap() {
            texts.extend(writer.revisions(operation.id).unwrap().into_iter().flat_map(|it| [it.old, it.new]));
        }
        let is_for_the_author = |path: &PathBuf| {
            !["/store/", "/bases/", "/.throughline-"].iter().any(|it| path.to_string_lossy().contains(it))
        };
        texts.extend(
            files_below(self.scratch.path()).into_iter().filter(is_for_the_author).flat_map(fs::read_to_string),
        );
        texts.iter().flat_map(|text| words_in(text)).collect()
    }
}

impl Window {
    fn take_jobs(&mut self) {
        for job in self.app.take_jobs() {
            match job {
                Job::Write(job) => self.writes.push_back(job),
                Job::Read(ReadJob::Analyse { revision, contents }) => self.reading = Some((revision, contents)),
                _ => {}
            }
        }
    }

    fn press(&mut self, key: KeyCode) {
        self.app.input(Input::Key(key.into()));
    }

    fn type_in(&mut self, text: &str) {
        text.chars().for_each(|c| self.press(if c == '\t' { KeyCode::Tab } else { KeyCode::Char(c) }));
    }

    /// Whatever has happened since a dialog opened, it must change only what it shows.
    fn answer_dialog(&mut self, random: &mut fastrand::Rng) {
        (0..random.u8(..4)).for_each(|_| self.press(KeyCode::Down));
        let (before, dialog) = (prose(self.app.cx.contents()), self.app.cx.dialog.as_ref().unwrap());
        match (dialog.scope, &dialog.body, dialog.selected()) {
            (Some(Scope::Search), ..) => {
                self.press(KeyCode::Enter);
                assert_eq!(prose(self.app.cx.contents()).replace("skiff", "boat"), before.replace("skiff", "boat"));
            }
            (Some(Scope::Chapters), crate::tui::dialog::Body::Pick(list), Some(at)) => {
                let shown = list.items[at].label[0].0.clone();
                self.press(KeyCode::Char(random.choice(['d', 'd', 'm', 'J', 'K']).unwrap()));
                let after = prose(self.app.cx.contents());
                let titles = before.lines().filter_map(|line| line.strip_prefix("# T")?.split([' ', '.']).next());
                let gone = |word: &&str| !words_in(&after).contains(*word);
                // Its heading's word is in its first line too.
                assert!(
                    !shown.contains("Tw")
                        || titles
                            .filter(gone)
                            .all(|word| shown.contains(word) || !shown.contains(": ") && shown.contains("scene")),
                    "{shown}\n{before}\n---\n{after}"
                );
                self.press(KeyCode::Esc);
            }
            _ => self.press(KeyCode::Enter),
        }
    }
}

#[test]
fn no_word_that_was_saved_is_lost_whatever_happens() {
    let setting = |name: &str, usual: u64| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (first, mut checked) = (setting("SEED", 0), 0);
    for seed in first..first + setting("FAULTS", 180) / FAULTS_A_STORY as u64 {
        println!("SEED={seed}");
        let mut story = Story::new(seed);
        story.run();
        let (kept, saved) = (story.words_kept(), &story.disk.borrow().saved);
        assert_eq!(saved.difference(&kept).collect::<Vec<_>>(), Vec::<&String>::new(), "SEED={seed}");
        checked += saved.len();
    }
    println!("{checked} words");
    assert!(checked as u64 > setting("FAULTS", 180));
}
