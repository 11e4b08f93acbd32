//! A session and its workers, as any front end would drive them.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::*;
use crate::manuscript::Edit;
use crate::project::{Actor, Change, Error, Folder, Step, Writer};

const BOOK: &str = "# Chapter 1\n\nMara died before dawn.\n\n# Chapter 2\n\nTom waited.\n";
const SLIP: &str = "\n“Close the door,” said Mara.\n";

struct Open {
    session: Session,
    workers: Workers,
    reports: Receiver<JobReport>,
    said: Vec<String>,
    scratch: tempfile::TempDir,
}

impl Open {
    fn new() -> Open {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::write(scratch.path().join("book.md"), BOOK).unwrap();
        let (folder, (sender, reports)) = (Folder::locate(&scratch.path().join("book.md")).unwrap(), channel());
        let contents = folder.read().unwrap();
        let report = Arc::new(move |report| drop(sender.send(report)));
        let workers = Workers::start(folder.clone(), contents.clone(), false, report).unwrap();
        Open { session: Session::new(folder, contents), workers, reports, said: Vec::new(), scratch }
    }

    fn until(&mut self, holds: impl Fn(&mut Session) -> bool) {
        while !holds(&mut self.session) {
            self.session.tick(Instant::now() + Duration::from_secs(10));
            for job in self.session.take_jobs() {
                self.workers.submit(job);
            }
            for update in self.session.receive(self.reports.recv_timeout(Duration::from_secs(60)).unwrap()) {
                if let Update::Said(said) = update {
                    self.said.push(said);
                }
            }
        }
    }

    fn append(&mut self, text: &str, group: u64) -> Result<(), Refusal> {
        let end = self.session.contents().text("book.md").len();
        let edit = Edit { bytes: end..end, insert: text.into() };
        self.session.apply(Command::Edit { file: "book.md".into(), edit, what: "Typing".into(), group }).map(drop)
    }

    fn undo(&mut self) {
        self.session.apply(Command::Step { step: Step::Undo, confirmed: false }).unwrap();
        self.until(|session| !session.is_waiting());
    }

    fn on_disk(&self) -> String {
        std::fs::read_to_string(self.scratch.path().join("book.md")).unwrap()
    }
}

#[test]
fn typing_is_analysed_and_saved_and_a_group_is_one_undo_step() {
    let mut open = Open::new();
    for (text, group) in [(&SLIP[..10], 1), (&SLIP[10..], 1), ("Tom did.", 2)] {
        open.append(text, group).unwrap();
    }
    open.until(|session| session.is_saved() && session.current_analysis().is_some());
    assert_eq!(open.session.analysis().unwrap().findings.iter().filter(|it| it.stands()).count(), 1);
    open.undo();
    assert_eq!(open.on_disk(), format!("{BOOK}{SLIP}"));
    open.undo();
    assert_eq!(open.session.contents().text("book.md"), BOOK);
}

#[test]
fn an_analysis_or_a_change_from_an_earlier_revision_is_not_taken() {
    let mut open = Open::new();
    let (revision, before) = (open.session.revision(), open.session.contents().clone());
    open.append(SLIP, 1).unwrap();
    let analysis = Analysis::of(&before, &mut Default::default()).into();
    assert!(open.session.receive(JobReport::Analysed { revision, analysis }).is_empty());
    let stale = Command::Change { what: "Late".into(), revision, after: before.into() };
    assert_eq!(open.session.apply(stale).err(), Some(Refusal::Stale));
    let edit = Edit { bytes: 9000..9001, insert: String::new() };
    let outside = Command::Edit { file: "book.md".into(), edit, what: String::new(), group: 2 };
    assert_eq!(open.session.apply(outside).err(), Some(Refusal::Stale));
    assert!(open.session.analysis().is_none() && open.session.contents().text("book.md").ends_with(SLIP));
}

#[test]
fn a_stream_is_shown_and_never_saved() {
    let mut open = Open::new();
    open.session.apply(Command::OpenStream { file: "book.md".into(), is_passage: true }).unwrap();
    open.session.apply(Command::Stream(format!("{BOOK}{SLIP}"))).unwrap();
    assert_eq!(open.append("Mine.", 1), Err(Refusal::Streaming));
    open.until(|session| session.current_analysis().is_some_and(|it| !it.findings.is_empty()));
    assert_eq!(open.on_disk(), BOOK);
    open.session.apply(Command::EndStream { actor: Actor::Model, change: None }).unwrap();
    assert_eq!(open.session.contents().text("book.md"), BOOK);
}

#[test]
fn the_holder_makes_another_writers_change_unless_it_is_stale() {
    let mut open = Open::new();
    open.append(SLIP, 1).unwrap();
    open.until(|session| session.is_saved());
    let folder = Folder::locate(&open.scratch.path().join("book.md")).unwrap();
    let before = folder.read().unwrap();
    let renamed = |name: &str| {
        let mut after = before.clone();
        after.set("book.md", before.text("book.md").replace("Tom", name));
        commit(&folder, &before, &Change::between(&before, &after, format!("Rename Tom to {name}")))
    };
    renamed("Ivo").unwrap();
    assert!(renamed("Abe").unwrap_err().to_string().contains("changed meanwhile"));
    open.until(|session| session.contents().text("book.md").contains("Ivo"));
    assert_eq!(open.said, ["From the command line: Rename Tom to Ivo."]);
    open.undo();
    assert_eq!(open.on_disk(), format!("{BOOK}{SLIP}"));
    // A holder that reads no inbox, such as a long `write`, is only named.
    open.workers.finish().unwrap();
    std::fs::remove_dir_all(open.scratch.path().join("book.md.throughline/.throughline/inbox")).unwrap();
    let _holder = Writer::open(&folder, &before).unwrap();
    assert!(matches!(renamed("Abe"), Err(Error::Held(_))));
}
