//! Times a turn of play as the story grows: `cargo bench --bench play`. The narrator is scripted, so the time is ours.

use std::io::{BufRead, BufReader, Read, Result, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Sender, channel};
use std::time::Instant;

use serde_json::{Value, json};

const TURNS: usize = 1000;
const SPAN: usize = 50;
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
            format!("The vault{turn} floods. {}", FILLER.repeat(8))
        }
    };
    let event = json!({"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]});
    write!(stream, "HTTP/1.1 200 X\r\nConnection: close\r\nContent-Type: text/event-stream\r\n\r\ndata: {event}\n\n")
}

fn main() -> Result<()> {
    let (home, listener, (asked, requests)) = (tempfile::tempdir()?, TcpListener::bind("127.0.0.1:0")?, channel());
    let (address, mut turn) = (format!("http://{}/v1", listener.local_addr()?), 0);
    std::thread::spawn(move || listener.incoming().flatten().for_each(|it| _ = answer(it, &mut turn, &asked)));
    for args in [vec!["new", "tale", "--play"], [vec!["play", "tale"], vec!["wait"; TURNS]].concat()] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_throughline"));
        command.args(args).current_dir(&home).env("HOME", home.path()).stdout(Stdio::null());
        command.envs([("THROUGHLINE_MODEL", "scripted"), ("THROUGHLINE_BASE_URL", &address)]);
        let output = command.output()?;
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let requests: Vec<(Instant, usize)> = requests.try_iter().collect();
    for end in [SPAN + 10, TURNS / 4, TURNS / 2, TURNS] {
        let own = &requests[end - SPAN - 1..end];
        let (time, bytes) = ((own[SPAN].0 - own[0].0) / SPAN as u32, own.iter().map(|it| it.1).max().unwrap_or(0));
        println!("the {SPAN} turns up to {end:>4}: {:>4} ms a turn, largest request {bytes} bytes", time.as_millis());
    }
    Ok(())
}
