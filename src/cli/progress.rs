//! Showing on stderr that slow work is going on.

use std::io::{IsTerminal, Write, stderr};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::output::safe;

/// On a terminal each line takes the place of the last.
pub fn show(line: &str) {
    let line = if stderr().is_terminal() { format!("\r\x1b[K{}", safe(line)) } else { format!("{}\n", safe(line)) };
    let _ = stderr().write_all(line.as_bytes());
}

pub fn clear() {
    let _ = stderr().is_terminal().then(|| stderr().write_all(b"\r\x1b[K"));
}

/// Counts the seconds on a terminal, once there has been one. `work` prints nothing.
pub fn during<T>(doing: &str, work: impl FnOnce() -> T) -> T {
    if !stderr().is_terminal() {
        return work();
    }
    let (working, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let seconds =
                (1..).take_while(|_| ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout));
            if seconds.inspect(|second| show(&format!("{doing}… {second} s"))).count() > 0 {
                clear();
            }
        });
        let _working = working;
        work()
    })
}
