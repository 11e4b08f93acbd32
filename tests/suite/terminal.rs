//! The real binary in a real pseudo-terminal.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use crate::support::{BINARY, Desk, outside_settings};

const PATIENCE: Duration = Duration::from_secs(30);

pub const ESC: &str = "\x1b";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_END: &str = "\x1b[1;5F";
pub const F1: &str = "\x1bOP";
pub const F3: &str = "\x1bOR";
pub const F4: &str = "\x1bOS";
pub const F7: &str = "\x1b[18~";
pub const F9: &str = "\x1b[20~";
pub const F10: &str = "\x1b[21~";
pub const F11: &str = "\x1b[23~";
pub const F12: &str = "\x1b[24~";
pub const LEFT: &str = "\x1b[D";
pub const BACKSPACE: &str = "\x7f";

pub fn ctrl(letter: char) -> String {
    char::from(letter as u8 & 0x1f).to_string()
}

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    pub parser: vt100::Parser,
    /// Every byte that the program has sent.
    pub sent: Vec<u8>,
    master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(desk: &Desk, args: &str, cols: u16, rows: u16) -> Terminal {
        Terminal::open_with(desk, args, (cols, rows), &[])
    }

    /// A desk with one manuscript, open and read.
    pub fn on(text: &str) -> (Desk, Terminal) {
        let desk = Desk::with(&[("book.md", text)]);
        let terminal = Terminal::on_desk(&desk, &[]);
        (desk, terminal)
    }

    pub fn on_desk(desk: &Desk, environment: &[(&str, &str)]) -> Terminal {
        let mut terminal = Terminal::open_with(desk, "book.md", (120, 36), environment);
        terminal.sees("Contradictions ·");
        terminal
    }

    pub fn open_with(desk: &Desk, args: &str, (cols, rows): (u16, u16), environment: &[(&str, &str)]) -> Terminal {
        let pty = native_pty_system().openpty(PtySize { rows, cols, pixel_width: 0, pixel_height: 0 }).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(args.split_whitespace());
        command.cwd(desk.path(""));
        command.env("HOME", desk.path(""));
        command.env("TERM", "xterm-256color");
        for name in outside_settings().chain(["NO_COLOR", "COLORTERM", "VISUAL"].map(String::from)) {
            command.env_remove(name);
        }
        for (name, value) in environment.iter() {
            command.env(name, value);
        }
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
            sent: Vec::new(),
            master: pty.master,
        }
    }

    pub fn send(&mut self, keys: &str) -> &mut Terminal {
        self.input.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn take(&mut self, within: Duration) -> bool {
        let Ok(bytes) = self.output.recv_timeout(within) else { return false };
        self.parser.process(&bytes);
        self.sent.extend(bytes);
        true
    }

    pub fn screen(&self) -> String {
        rows_of(self.parser.screen())
    }

    pub fn has_sent(&self, text: &str) -> bool {
        String::from_utf8_lossy(&self.sent).contains(text)
    }

    /// The row and column where some text starts, if no wide character stands before it.
    pub fn find(&mut self, text: &str) -> (u16, u16) {
        let screen = self.sees(text).screen();
        let place = |(row, line): (u16, &str)| Some((row, line[..line.find(text)?].chars().count() as u16));
        (0..).zip(screen.lines()).find_map(place).unwrap()
    }

    pub fn cell(&mut self, text: &str) -> vt100::Cell {
        let (row, column) = self.find(text);
        self.parser.screen().cell(row, column).unwrap().clone()
    }

    /// `button` is 0 to press, 32 to drag and 65 for the wheel.
    pub fn mouse(&mut self, button: u8, text: &str) -> &mut Terminal {
        let (row, column) = self.find(text);
        self.send(&format!("\x1b[<{button};{};{}M", column + 1, row + 1))
    }

    /// Closes a dialog, and waits until the Esc can no longer be taken for the start of another key.
    pub fn escape(&mut self, closing: &str) -> &mut Terminal {
        self.sees(closing).send(ESC).loses(closing)
    }

    pub fn go_to(&mut self, words: &str) -> &mut Terminal {
        self.send(&format!("{}{words}\r", ctrl('g')))
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Terminal {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, pixel_width: 0, pixel_height: 0 }).unwrap();
        self
    }

    /// Whether the terminal is as a shell expects it.
    pub fn is_sane(&self) -> bool {
        let (screen, modes) = (self.parser.screen(), format!("{:?}", self.master.get_termios().unwrap().local_flags));
        let has_mouse = screen.mouse_protocol_mode() != vt100::MouseProtocolMode::None;
        modes.contains("ICANON")
            && !(screen.alternate_screen() || screen.hide_cursor() || screen.bracketed_paste() || has_mouse)
    }

    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Terminal {
        let deadline = Instant::now() + PATIENCE;
        while !holds(self.parser.screen()) {
            assert!(Instant::now() < deadline, "waited in vain for {what}:\n{}", self.parser.screen().contents());
            self.take(Duration::from_millis(20));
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

    pub fn id(&self) -> String {
        self.child.process_id().unwrap().to_string()
    }

    pub fn signal(&mut self, name: &str) -> &mut Terminal {
        assert!(std::process::Command::new("kill").args([name, &self.id()]).status().unwrap().success());
        self
    }

    pub fn ends(&mut self) -> u32 {
        while self.take(PATIENCE) {}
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
        assert!(self.is_sane(), "the terminal is given back");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            let _ = self.child.kill();
        }
    }
}

pub fn rows_of(screen: &vt100::Screen) -> String {
    screen.rows(0, screen.size().1.get()).map(|row| format!("{}\n", row.trim_end())).collect()
}

pub fn underlined(screen: &vt100::Screen) -> String {
    let (rows, cols) = screen.size();
    let cells = (0..rows.get()).flat_map(|row| (0..cols.get()).filter_map(move |col| screen.cell(row, col)));
    cells.filter(|cell| cell.underline()).map(|cell| cell.contents()).collect()
}
