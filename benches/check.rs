//! Times a cold `throughline check`: `cargo bench --bench check -- NOVEL.txt ...`. With no file, the demo.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const RUNS: usize = 11;

fn time_once(path: &str) -> Duration {
    let start = Instant::now();
    let mut check = Command::new(env!("CARGO_BIN_EXE_throughline"));
    let status = check.args(["check", path, "--fail-on", "never"]).stdout(Stdio::null()).status();
    assert!(status.is_ok_and(|status| status.success()), "`throughline check {path}` failed");
    start.elapsed()
}

fn main() {
    let mut paths: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    if paths.is_empty() {
        paths.push(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/demo").into());
    }
    for path in paths {
        let mut times: Vec<Duration> = (0..RUNS).map(|_| time_once(&path)).collect();
        times.sort();
        println!("{:>6} ms, median of {RUNS}  {path}", times[RUNS / 2].as_millis());
    }
}
