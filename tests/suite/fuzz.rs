//! Every kind of file that is read, damaged at random. `CASES=5000 SEED=7 cargo test fuzz` goes further.

use std::collections::BTreeMap;
use std::path::Path;

use fastrand::Rng;

use crate::exchange::zipped;
use crate::support::{Desk, files_in, setting};

const ODD: [&str; 40] = [
    "\n",
    "\n\n",
    "\r",
    "\t",
    " ",
    "\u{a0}",
    "é",
    "e\u{301}",
    "İ",
    "ß",
    "灯",
    "👩‍🚀",
    "\u{202e}",
    "\x1b[2J",
    "\u{9b}",
    "\\u001b[2J",
    "*",
    "**",
    "_",
    "#",
    "“",
    "”",
    "'",
    "\"",
    "—",
    ".",
    "{",
    "}",
    "{{",
    "}}",
    "[",
    "<",
    ">",
    "&",
    "\\",
    "/",
    ":",
    ",",
    "null",
    "\\\"",
];
const NUMBERS: [&str; 10] = [
    "0",
    "-1",
    "255",
    "65536",
    "2147483647",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "1e308",
    "31",
];

fn damage(text: &mut String, random: &mut Rng) {
    let start = text.floor_char_boundary(random.usize(..=text.len()));
    let near = start..text.floor_char_boundary(start + random.usize(..40));
    let run = |is_in: fn(char) -> bool| {
        let from = start + text[start..].find(is_in)?;
        Some(from..text[from..].find(|c| !is_in(c)).map_or(text.len(), |length| from + length))
    };
    let (odd, piece) = (ODD[random.usize(..ODD.len())], text[near.clone()].to_owned());
    match (random.u8(..8), run(|c| c.is_ascii_digit()), run(char::is_alphabetic)) {
        (0 | 1, Some(digits), _) => text.replace_range(digits, NUMBERS[random.usize(..NUMBERS.len())]),
        (2, _, Some(word)) => text.replace_range(word, odd),
        (3, ..) => text.replace_range(near, ""),
        (4, ..) => text.insert_str(text.floor_char_boundary(random.usize(..=text.len())), &piece),
        (5, ..) => text.insert_str(start, &piece.repeat(random.usize(..50))),
        _ => text.insert_str(start, odd),
    }
}

fn lay_out(seed: &str, parts: &BTreeMap<String, String>) -> Desk {
    let desk = Desk::with(&[]);
    if [".docx", ".epub", ".charx", ".odt"].iter().any(|it| seed.ends_with(it)) {
        let entries: Vec<_> = parts.iter().map(|(name, text)| (&name[seed.len() + 1..], text.as_str())).collect();
        desk.write(seed, zipped(&entries));
    } else {
        for (name, text) in parts.iter() {
            desk.write(name, text);
        }
    }
    desk
}

fn commands(seed: &str) -> Vec<String> {
    let all: &[&str] = match seed {
        "results" => &["bench report @", "bench report @ --format html"],
        "project" | "vault" | "book.md" => {
            &["check @ --all --format html", "bible @ facts", "brief @", "export @ --to out.docx --draft"]
        }
        _ if seed.starts_with("book") || ["novelwriter", "manuskript"].contains(&seed) => {
            &["import @ --into new --dry-run", "check @"]
        }
        _ => &["import @ --into new", "journal new --scan Mara~Tom~grey", "facts new"],
    };
    all.iter().map(|it| it.replace('@', seed)).collect()
}

#[test]
fn no_damage_to_a_file_makes_a_panic_or_reaches_the_terminal() {
    let (all, mut seeds) = (files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/seeds")), BTreeMap::new());
    for (name, bytes) in all {
        let parts: &mut BTreeMap<_, _> = seeds.entry(name.split('/').next().unwrap().to_owned()).or_default();
        parts.insert(name, String::from_utf8(bytes).unwrap());
    }
    let mut faults = Vec::new();
    for (case, (seed, parts)) in (0..setting("CASES", 170)).zip(seeds.iter().cycle()) {
        let (mut random, mut parts) = (Rng::with_seed(setting("SEED", 0) << 32 | case), parts.clone());
        let is_whole = case < seeds.len() as u64;
        for _ in 0..if is_whole { 0 } else { random.usize(1..6) } {
            let at = random.usize(..parts.len());
            damage(parts.values_mut().nth(at).unwrap(), &mut random);
        }
        let desk = lay_out(seed, &parts);
        for (step, command) in commands(seed).iter().enumerate() {
            let ran = desk.run(command);
            let is_plain = (ran.out + &ran.err).chars().all(|c| !c.is_control() || "\n\t".contains(c));
            if ran.code > 2 || !is_plain || is_whole && step == 0 && ran.code == 2 {
                faults.push(format!("case {case}, `{command}`, exit {}: {:?}", ran.code, ran.err));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
