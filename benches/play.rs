//! Times a turn of play as the story grows: `cargo bench --bench play`. The narrator is scripted, so the time is ours.

mod terminal;

use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use terminal::{Terminal, milliseconds, report};

/// Each run of timed turns ends at one of these.
const ENDS: [usize; 4] = [30, 250, 500, 1000];
const TIMED: usize = 25;
/// For reading the scene, which no player does faster.
const PAUSE: Duration = Duration::from_millis(700);
const FILLER: &str = "The wind rises over the cove and you pull your coat closer. Sera watches the water. ";

/// Each turn leaves a new place in the journal. Reports when each scene was asked for, and in how many bytes.
fn answer(mut stream: TcpStream, turn: &mut usize, asked: &Sender<(Instant, usize)>) -> Result<()> {
    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut head)? > 2 {}
    let length = head.to_lowercase().lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let text = match request["messages"][0]["content"].as_str() {
        None => return write!(stream, "HTTP/1.1 404 X\r\nConnection: close\r\n\r\n"),
        Some(system) if system.contains("`facts`") => {
            let fact = json!({"entity": format!("the vault{turn}"), "kind": "places", "attribute": "state", "value": "flooded",
                "quote": format!("vault{turn} floods"), "frame": "narration", "confidence": 0.9, "turn": "plain", "rests_on": ""});
            json!({"summary": "", "facts": [fact]}).to_string()
        }
        Some(_) => {
            *turn += 1;
            let _ = asked.send((Instant::now(), body.len()));
            format!("{}The vault{turn} floods.", FILLER.repeat(8))
        }
    };
    let event = json!({"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]});
    write!(stream, "HTTP/1.1 200 X\r\nConnection: close\r\nContent-Type: text/event-stream\r\n\r\ndata: {event}\n\n")
}

fn main() -> anyhow::Result<()> {
    let (home, listener, (asked, requests)) = (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?, channel());
    let (address, mut turn) = (format!("http://{}/v1", listener.local_addr()?), 0);
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = answer(it, &mut turn, &asked)));
    let (environment, mut played) = ([("THROUGHLINE_MODEL", "scripted"), ("THROUGHLINE_BASE_URL", &address)], 0);
    let run = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throughline"));
        command.args(args).current_dir(&home).env("HOME", home.path()).envs(environment).stdout(Stdio::null());
        command.output().map(|it| assert!(it.status.success(), "{}", String::from_utf8_lossy(&it.stderr)))
    };
    run(&["new", "tale", "--play"])?;
    for end in ENDS {
        run(&[vec!["play", "tale"], vec!["wait"; end - TIMED - played]].concat())?;
        let mut terminal = Terminal::open(&home.path().join("tale"), &environment)?;
        terminal.time_until("", "Contradictions ·");
        let mut figures: [Vec<f64>; 4] = Default::default();
        for turn in end - TIMED + 1..=end {
            terminal.time_until("look about", "› look about");
            terminal.rest(PAUSE);
            let (used, start) = (terminal.processor_time(), Instant::now());
            let shown = terminal.time_until("\r", &format!("vault{turn}"));
            let (asked, bytes) = requests.try_iter().last().unwrap_or((start, 0));
            terminal.rest(PAUSE);
            let used = terminal.processor_time().saturating_sub(used) as f64 / 1e6;
            let own = [milliseconds(asked - start), milliseconds(shown), bytes as f64, used];
            for (all, own) in figures.iter_mut().zip(own) {
                all.push(own);
            }
        }
        terminal.quit();
        println!("the {TIMED} turns up to {end}");
        let names = [
            "Enter to the request, ms",
            "Enter to the scene on screen, ms",
            "request, bytes",
            "processor time, background too, ms",
        ];
        for (name, values) in names.into_iter().zip(figures) {
            report(name, values);
        }
        played = end;
    }
    Ok(())
}
