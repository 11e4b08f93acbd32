//! The real binary in a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Desk};

const PATIENCE: Duration = Duration::from_secs(30);

pub const ESC: &str = "\x1b";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_END: &str = "\x1b[1;5F";
pub const F1: &str = "\x1bOP";
pub const BACKSPACE: &str = "\x7f";

pub fn ctrl(letter: char) -> String {
    char::from(letter as u8 & 0x1f).to_string()
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    pub parser: vt100::Parser,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(desk: &Desk, args: &str, cols: u16, rows: u16) -> Terminal {
        let pty = native_pty_system().openpty(PtySize { rows, cols, pixel_width: 0, pixel_height: 0 }).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(args.split_whitespace());
        command.cwd(desk.path(""));
        command.env("HOME", desk.path(""));
        let child = pty.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 8192];
            while reader.read(&mut buffer).is_ok_and(|count| count > 0 && sender.send(buffer[..count].to_vec()).is_ok())
            {
            }
        });
        let input = pty.master.take_writer().unwrap();
        Terminal {
            child,
            input,
            output,
            parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
            _master: pty.master,
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Terminal {
        self.input.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Terminal {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.parser.screen()) {
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.parser.screen().contents());
            self.output
                .recv_timeout(Duration::from_millis(20))
                .into_iter()
                .for_each(|bytes| self.parser.process(&bytes));
        }
        self
    }

    pub fn sees(&mut self, text: &str) -> &mut Terminal {
        self.until(text, |screen| screen.contents().contains(text))
    }

    pub fn loses(&mut self, text: &str) -> &mut Terminal {
        self.until(&format!("the end of {text}"), |screen| !screen.contents().contains(text))
    }

    pub fn command(&mut self, words: &str) -> &mut Terminal {
        self.send(&format!("{}{words}\r", ctrl('p')))
    }

    pub fn signal(&mut self, name: &str) -> &mut Terminal {
        let id = self.child.process_id().unwrap().to_string();
        assert!(std::process::Command::new("kill").args([name, &id]).status().unwrap().success());
        self
    }

    pub fn ends(&mut self) -> u32 {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.parser.process(&bytes);
        }
        let waited = (0..3000).find_map(|_| {
            self.child.try_wait().unwrap().or_else(|| {
                std::thread::sleep(Duration::from_millis(10));
                None
            })
        });
        waited.unwrap_or_else(|| panic!("it never ended:\n{}", self.parser.screen().contents())).exit_code()
    }

    pub fn quit(&mut self) {
        assert_eq!(self.send(&ctrl('q')).ends(), 0);
        assert!(!self.parser.screen().alternate_screen(), "the terminal is given back");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}

pub fn underlined(screen: &vt100::Screen) -> String {
    let (rows, cols) = screen.size();
    let cells = (0..rows.get()).flat_map(|row| (0..cols.get()).filter_map(move |col| screen.cell(row, col)));
    cells.filter(|cell| cell.underline()).map(|cell| cell.contents()).collect()
}
