//! The thread that reads keys. It mends sequences that a slow link has split, and stands aside for another program.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyModifiers, poll, read};

use crate::tui::event::{Event, Events};

/// How long an Esc is held in case it is the start of another key.
const SPLIT_WITHIN: Duration = Duration::from_millis(100);
/// Where no signal can wake the thread, it looks up from waiting now and then.
const LOOK_UP_EVERY: Duration = Duration::from_millis(if cfg!(unix) { 86_400_000 } else { 200 });

pub struct Keyboard {
    is_wanted: Arc<AtomicBool>,
    /// Has no buffer: the thread takes one message as it stands aside, and another to go on.
    turn: SyncSender<()>,
}

impl Keyboard {
    pub fn listen(events: Events) -> Keyboard {
        let (is_wanted, (turn, turns)) = (Arc::new(AtomicBool::new(false)), sync_channel(0));
        let keyboard = Keyboard { is_wanted: is_wanted.clone(), turn };
        #[cfg(unix)]
        notice_hang_up(events.clone());
        std::thread::spawn(move || {
            while let Ok(inputs) = next() {
                for input in inputs {
                    let _ = events.send(Event::Input(input));
                }
                if is_wanted.swap(false, Ordering::SeqCst) && turns.iter().nth(1).is_none() {
                    return;
                }
            }
            let _ = events.send(Event::Hangup);
        });
        keyboard
    }

    pub fn pause(&self) {
        self.is_wanted.store(true, Ordering::SeqCst);
        #[cfg(unix)]
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::WINCH);
        let _ = self.turn.send(());
    }

    pub fn resume(&self) {
        let _ = self.turn.send(());
    }
}

/// crossterm spins on a terminal that has gone, and no SIGHUP comes if the shell does not pass it on.
#[cfg(unix)]
fn notice_hang_up(events: Events) {
    use rustix::event::{PollFd, PollFlags};
    std::thread::spawn(move || {
        let stdin = io::stdin();
        let mut terminal = [PollFd::new(&stdin, PollFlags::empty())];
        while rustix::event::poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
        terminal[0].revents().contains(PollFlags::HUP).then(|| events.send(Event::Hangup).is_ok())
    });
}

fn next() -> io::Result<Vec<Input>> {
    let mut inputs = Vec::from_iter(poll(LOOK_UP_EVERY)?.then(read).transpose()?);
    let is_escape = |input: &Input| cfg!(unix) && input.as_key_event().is_some_and(|key| key.code == KeyCode::Esc);
    let (mut tail, mut escape) = (String::new(), 0);
    while inputs.get(escape).is_some_and(is_escape) && poll(SPLIT_WITHIN)? {
        inputs.push(read()?);
        let Some(c) = inputs.last().and_then(|input| input.as_key_event()?.code.as_char()) else {
            (tail, escape) = (String::new(), inputs.len() - 1);
            continue;
        };
        tail.push(c);
        match tail.as_bytes() {
            [b'[' | b'O'] | [b'[', .., b'0'..=b'9' | b';' | b'<'] if tail.len() < 20 => continue,
            // A mouse report, a change of focus or the start of a paste: none of them is text.
            [b'[', b'<', .., b'M' | b'm'] | b"[I" | b"[O" | b"[200~" | b"[201~" => inputs.truncate(escape),
            _ => {
                if let Some(key) = rejoined(&tail) {
                    inputs.splice(escape.., [Input::Key(key)]);
                }
            }
        }
        break;
    }
    Ok(inputs)
}

/// The key whose sequence goes on like this after its Esc.
fn rejoined(tail: &str) -> Option<KeyEvent> {
    let (numbers, last) = tail.strip_prefix(['[', 'O'])?.split_at_checked(tail.len().checked_sub(2)?)?;
    let mut numbers = numbers.split(';').map(|number| number.parse::<u8>().unwrap_or(1));
    let code = match (last, numbers.next()?) {
        ("A", _) => KeyCode::Up,
        ("B", _) => KeyCode::Down,
        ("C", _) => KeyCode::Right,
        ("D", _) => KeyCode::Left,
        ("H", _) | ("~", 1 | 7) => KeyCode::Home,
        ("F", _) | ("~", 4 | 8) => KeyCode::End,
        ("Z", _) => KeyCode::BackTab,
        ("P" | "Q" | "R" | "S", _) => KeyCode::F(last.as_bytes()[0] - b'O'),
        ("~", 3) => KeyCode::Delete,
        ("~", 5) => KeyCode::PageUp,
        ("~", 6) => KeyCode::PageDown,
        ("~", number @ 11..=24) => KeyCode::F(number - 10 - u8::from(number > 16) - u8::from(number > 22)),
        _ => return None,
    };
    let held = numbers.next().unwrap_or(1).saturating_sub(1);
    let modifiers = [(1, KeyModifiers::SHIFT), (2, KeyModifiers::ALT), (4, KeyModifiers::CONTROL)];
    Some(KeyEvent::new(code, modifiers.into_iter().filter(|(bit, _)| held & bit > 0).map(|(_, it)| it).collect()))
}
