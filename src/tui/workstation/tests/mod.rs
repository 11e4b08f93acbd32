//! The workstation with no terminal and no threads. Its jobs are done on the spot, so no test waits.

mod faults;
mod keys;

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers};
use ratatui::layout::Rect;
use ratatui::style::Modifier;

use super::Workstation;
use crate::engine::{Analysis, Job, JobReport, ReadJob, Saver};
use crate::project::{Folder, Preferences};
use crate::reader::Reader;
use crate::tui::actions::Action;
use crate::tui::canvas::Canvas;
use crate::tui::settings::Settings;

fn settings() -> Settings {
    let mut preferences = Preferences::read("config.toml", "", Vec::new());
    preferences.models = Default::default();
    Settings::of(preferences)
}

struct Desk {
    scratch: tempfile::TempDir,
    workstation: Workstation,
    saver: Saver,
    reports: Receiver<JobReport>,
    reader: Reader,
}

impl Desk {
    /// Opens a manuscript of one file.
    fn with(text: &str) -> Desk {
        let scratch = tempfile::tempdir().unwrap();
        std::fs::write(scratch.path().join("book.md"), text).unwrap();
        let (folder, (sender, reports)) = (Folder::locate(&scratch.path().join("book.md")).unwrap(), channel());
        let contents = folder.read().unwrap();
        let workstation = Workstation::new(folder.clone(), contents.clone(), settings(), false);
        let saver = Saver::new(folder, contents, false, Arc::new(move |report| drop(sender.send(report))));
        let mut desk = Desk { scratch, workstation, saver, reports, reader: Reader::default() };
        desk.settle();
        desk
    }

    /// Does every job that is asked for, as if the author had paused.
    fn settle(&mut self) -> &mut Desk {
        loop {
            self.workstation.tick(Instant::now() + Duration::from_secs(10));
            let jobs = self.workstation.take_jobs();
            if jobs.is_empty() {
                return self;
            }
            for job in jobs {
                match job {
                    Job::Read(ReadJob::Analyse { revision, contents }) => {
                        let analysis = Analysis::of(&contents, &mut self.reader).into();
                        self.workstation.take_report(JobReport::Analysed { revision, analysis });
                    }
                    Job::Read(ReadJob::Query(query)) => self.workstation.take_report(JobReport::Reply(query())),
                    Job::Write(job) => self.saver.attend(job),
                    Job::Read(ReadJob::Discard(_)) | Job::Follow(_) => {}
                }
                for report in self.reports.try_iter() {
                    self.workstation.take_report(report);
                }
            }
        }
    }

    fn act(&mut self, action: Action) -> &mut Desk {
        self.workstation.act(action);
        self.settle()
    }

    /// Takes keys as a terminal sends them, with a control character for Ctrl and a letter.
    fn send(&mut self, keys: &str) -> &mut Desk {
        for c in keys.chars() {
            self.workstation.input(Input::Key(match c {
                '\t' => KeyCode::Tab.into(),
                '\r' => KeyCode::Enter.into(),
                '\x1b' => KeyCode::Esc.into(),
                '\x7f' => KeyCode::Backspace.into(),
                '\x01'..='\x1a' => KeyEvent::new(KeyCode::Char((c as u8 + 0x60) as char), KeyModifiers::CONTROL),
                _ => KeyCode::Char(c).into(),
            }));
        }
        self.settle()
    }

    fn canvas(&mut self) -> Canvas {
        let mut canvas = Canvas::new(Rect::new(0, 0, 120, 36), self.workstation.cx.settings.theme);
        self.workstation.draw(&mut canvas);
        canvas
    }

    fn screen(&mut self) -> String {
        let buffer = self.canvas().buffer;
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).chain(["\n"]).collect::<String>()).collect()
    }

    fn underlined(&mut self) -> String {
        let cells = self.canvas().buffer.content;
        cells.iter().filter(|cell| cell.modifier.contains(Modifier::UNDERLINED)).map(|cell| cell.symbol()).collect()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Desk {
        let screen = self.screen();
        assert!(screen.contains(text), "no “{text}” in:\n{screen}");
        self
    }

    /// The manuscript as it is on disk.
    fn saved(&self) -> String {
        std::fs::read_to_string(self.scratch.path().join("book.md")).unwrap()
    }
}
