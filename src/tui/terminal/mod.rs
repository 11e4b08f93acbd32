//! Taking over the terminal, listening to it, and always giving it back.

mod input;
mod output;
mod painter;

use std::io::{IsTerminal, stdin, stdout};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use crossterm::clipboard::CopyToClipboard;
use crossterm::terminal::{disable_raw_mode, enable_raw_mode};
use ratatui::layout::Rect;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::canvas::Canvas;
use super::event::{Event, Events};
use super::theme::{Theme, Tone};
use input::Keyboard;
use output::FrameWriter;
use painter::Painter;

const LARGEST_BATCH: usize = 512;
/// The other screen, no wrapping at the edge, bracketed paste and reports of focus.
const ENTER: &str = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[?1004h";
const LEAVE: &str = "\x1b[m\x1b[?1004l\x1b[?2004l\x1b[?7h\x1b[?1049l\x1b[?25h";
/// Clicks, drags and the wheel, but not every movement, which would flood a slow link.
const MOUSE: [&str; 2] = ["\x1b[?1006l\x1b[?1002l\x1b[?1000l", "\x1b[?1000h\x1b[?1002h\x1b[?1006h"];

pub struct Screen {
    painter: Painter,
    output: FrameWriter,
    keyboard: Keyboard,
    has_mouse: bool,
    /// Another program has the terminal.
    is_lent: bool,
    sender: Events,
    receiver: UnboundedReceiver<Event>,
}

impl Screen {
    pub fn require_terminal() -> Result<()> {
        if !stdin().is_terminal() || !stdout().is_terminal() {
            bail!(
                "the workstation needs a terminal. Run it in one (over SSH, with `ssh -t`), or use `throughline check PATH`"
            );
        }
        Ok(())
    }

    pub fn take() -> Result<Screen> {
        let (sender, receiver) = unbounded_channel();
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            for kind in [SignalKind::hangup(), SignalKind::terminate(), SignalKind::interrupt(), SignalKind::quit()] {
                let (mut signal, sender) = (signal(kind)?, sender.clone());
                let is_key = kind == SignalKind::interrupt() || kind == SignalKind::quit();
                tokio::spawn(async move {
                    while signal.recv().await.is_some() {
                        let _ = sender.send(if is_key { Event::Interrupt } else { Event::Hangup });
                    }
                });
            }
            // Heard and ignored, so that a limit on file size fails the write instead of ending the program.
            drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        }
        let output = FrameWriter::open(sender.clone()).context("cannot write to the terminal")?;
        enable_raw_mode().context("cannot take over the terminal")?;
        output.send(ENTER.into());
        let keyboard = Keyboard::listen(sender.clone());
        Ok(Screen { painter: Painter::default(), output, keyboard, has_mouse: false, is_lent: false, sender, receiver })
    }

    pub fn sender(&self) -> Events {
        self.sender.clone()
    }

    /// Waits for events, and returns with none if the deadline comes first.
    pub async fn events(&mut self, deadline: Option<Instant>) -> Vec<Event> {
        let mut events = Vec::new();
        let arrival = self.receiver.recv_many(&mut events, LARGEST_BATCH);
        match deadline {
            Some(deadline) => drop(tokio::time::timeout_at(deadline.into(), arrival).await),
            None => drop(arrival.await),
        }
        events
    }

    /// Drops what a closed story's jobs reported too late, which the next story would take for answers to its own.
    pub fn drop_reports(&mut self) {
        let waiting: Vec<Event> = std::iter::from_fn(|| self.receiver.try_recv().ok()).collect();
        let is_terminals = |event: &Event| matches!(event, Event::Input(_) | Event::Hangup | Event::Interrupt);
        for event in waiting.into_iter().filter(is_terminals) {
            let _ = self.sender.send(event);
        }
    }

    /// Frames are skipped while the terminal is behind, so a slow link shows the latest and not a backlog.
    pub fn draw(&mut self, theme: Theme, paint: impl FnOnce(&mut Canvas)) {
        let Some((width, height)) = crossterm::terminal::size().ok().filter(|_| self.output.is_ready()) else { return };
        let mut canvas = Canvas::new(Rect::new(0, 0, width.min(2000), height.min(1000)), theme);
        paint(&mut canvas);
        self.output.send(self.painter.paint(canvas.buffer, theme[Tone::Text], canvas.cursor));
    }

    /// Forgets what the terminal shows, so that the next frame is drawn whole.
    pub fn forget(&mut self) {
        self.painter = Painter::default();
    }

    pub fn use_mouse(&mut self, wanted: bool) {
        if std::mem::replace(&mut self.has_mouse, wanted) != wanted {
            self.output.send(MOUSE[usize::from(wanted)].into());
        }
    }

    /// Offers text to the clipboard of the machine that the terminal is on. Not every terminal takes it.
    pub fn copy(&self, text: &str) {
        let mut sequence = String::new();
        let _ = crossterm::Command::write_ansi(&CopyToClipboard::to_clipboard_from(text), &mut sequence);
        self.output.send(sequence);
    }

    pub fn is_lent(&self) -> bool {
        self.is_lent
    }

    fn give_back(&mut self) {
        if std::mem::replace(&mut self.is_lent, true) {
            return;
        }
        self.use_mouse(false);
        self.output.send(LEAVE.into());
        self.output.drain();
        // After a hang-up there is no terminal left to put right.
        let _ = disable_raw_mode();
    }

    /// Lends the terminal to a program until it ends or, with `None`, until we are told to close.
    pub async fn lend(&mut self, mut command: Command) -> Option<std::io::Result<ExitStatus>> {
        self.keyboard.pause();
        self.give_back();
        let sender = self.sender();
        std::thread::spawn(move || drop(sender.send(Event::Returned(command.status()))));
        let mut others = Vec::new();
        let status = loop {
            match self.receiver.recv().await {
                Some(Event::Returned(status)) => break Some(status),
                Some(Event::Hangup) | None => break None,
                // Ctrl+C is meant for the other program.
                Some(Event::Interrupt) => {}
                Some(other) => others.push(other),
            }
        };
        for it in others.into_iter().chain(status.is_none().then_some(Event::Hangup)) {
            let _ = self.sender.send(it);
        }
        if status.is_some() {
            self.is_lent = false;
            let _ = enable_raw_mode();
            self.output.send(ENTER.into());
            self.keyboard.resume();
        }
        self.forget();
        status
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.give_back();
    }
}
