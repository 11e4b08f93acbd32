//! Taking over the terminal, listening to it, and always giving it back.

use std::io::{IsTerminal, stdin, stdout};
use std::time::Instant;

use anyhow::{Context, Result, bail};
use crossterm::event::{DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange};
use crossterm::execute;
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::jobs::Event;

const LARGEST_BATCH: usize = 512;

pub struct Screen {
    // Never dropped: ratatui's own clean-up prints, and so panics, if the link has gone.
    terminal: std::mem::ManuallyDrop<DefaultTerminal>,
    sender: UnboundedSender<Event>,
    receiver: UnboundedReceiver<Event>,
}

fn give_back() {
    // After a hang-up there is no terminal left to put right.
    let _ = execute!(stdout(), DisableBracketedPaste, DisableFocusChange, crossterm::cursor::Show);
    let _ = ratatui::try_restore();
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
        let terminal = ratatui::try_init().context("cannot take over the terminal")?;
        execute!(stdout(), EnableBracketedPaste, EnableFocusChange)?;
        let (sender, receiver) = unbounded_channel();
        let input = sender.clone();
        std::thread::spawn(move || {
            while crossterm::event::read().is_ok_and(|event| input.send(Event::Input(event)).is_ok()) {}
            let _ = input.send(Event::Hangup);
        });
        #[cfg(unix)]
        {
            use tokio::signal::unix::{SignalKind, signal};
            for kind in [SignalKind::hangup(), SignalKind::terminate(), SignalKind::interrupt()] {
                let (mut signal, sender) = (signal(kind)?, sender.clone());
                tokio::spawn(async move { signal.recv().await.map(|()| sender.send(Event::Hangup)) });
            }
        }
        Ok(Screen { terminal: std::mem::ManuallyDrop::new(terminal), sender, receiver })
    }

    pub fn sender(&self) -> UnboundedSender<Event> {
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

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> Result<()> {
        self.terminal.draw(paint).map(drop).context("the terminal has gone")
    }

    /// Offers text to the clipboard of the machine that the terminal is on. Not every terminal takes it.
    pub fn copy(&self, text: &str) {
        let _ = execute!(stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}
