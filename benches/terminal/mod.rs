//! The release build in a pty, for timing.

use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

pub const SIZE: (u16, u16) = (120, 40);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    input: Box<dyn Write + Send>,
    /// Each burst of output, with the time that it came.
    output: Receiver<(Instant, Vec<u8>)>,
    pub screen: vt100::Parser,
    pub bytes: usize,
    _master: Box<dyn MasterPty + Send>,
}

impl Terminal {
    pub fn open(book: &Path, environment: &[(&str, &str)]) -> anyhow::Result<Terminal> {
        let pty = native_pty_system().openpty(PtySize { cols: SIZE.0, rows: SIZE.1, ..PtySize::default() })?;
        let mut command = CommandBuilder::new(env!("CARGO_BIN_EXE_throughline"));
        command.arg(book);
        command.env("XDG_CONFIG_HOME", book.with_extension("config"));
        for (name, value) in environment.iter() {
            command.env(name, value);
        }
        let (mut reader, (sender, output)) = (pty.master.try_clone_reader()?, channel());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send((Instant::now(), buffer[..count].to_vec()));
            }
        });
        let (child, input) = (pty.slave.spawn_command(command)?, pty.master.take_writer()?);
        let screen = vt100::Parser::new(SIZE.1.try_into()?, SIZE.0.try_into()?, 0);
        Ok(Terminal { child, input, output, screen, bytes: 0, _master: pty.master })
    }

    fn take(&mut self, within: Duration) -> Option<Instant> {
        let (when, bytes) = self.output.recv_timeout(within).ok()?;
        self.screen.process(&bytes);
        self.bytes += bytes.len();
        Some(when)
    }

    pub fn rest(&mut self, time: Duration) {
        let end = Instant::now() + time;
        while self.take(end.saturating_duration_since(Instant::now())).is_some() {}
    }

    /// Sends keys, and gives the time until the output that makes the screen as wanted.
    pub fn time(&mut self, keys: &str, is_done: impl Fn(&vt100::Screen) -> bool) -> Duration {
        let start = Instant::now();
        self.input.write_all(keys.as_bytes()).expect("the workstation takes keys");
        loop {
            let when = self.take(Duration::from_secs(20));
            let when = when.unwrap_or_else(|| panic!("waited in vain:\n{}", self.screen.screen().contents()));
            if is_done(self.screen.screen()) {
                return when.saturating_duration_since(start);
            }
        }
    }

    pub fn time_until(&mut self, keys: &str, text: &str) -> Duration {
        self.time(keys, |screen| screen.contents().contains(text))
    }

    /// Nanoseconds on a processor, over every thread. Linux only.
    pub fn processor_time(&self) -> u64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.child.process_id().unwrap_or(0)));
        let time = |thread: std::fs::DirEntry| {
            std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
        };
        threads.into_iter().flatten().flatten().filter_map(time).sum()
    }

    pub fn quit(mut self) {
        let _ = self.input.write_all(b"\x11");
        let _ = self.child.wait();
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub fn report(what: &str, mut values: Vec<f64>) {
    values.sort_by(f64::total_cmp);
    let at = |share: f64| values[((values.len() - 1) as f64 * share).round() as usize];
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    println!("  {what:<44} median {:>6.1}  mean {mean:>6.1}  p99 {:>6.1}  most {:>6.1}", at(0.5), at(0.99), at(1.0));
}
