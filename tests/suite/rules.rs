//! Runs the short stories in `fixtures/rules/RULE.txt`.
//!
//! Each starts with `=== name`. Carets under some words, then part of the message, mark the one finding expected
//! there. A story with no carets is innocent: no rule may find anything in it.

use crate::support::{Desk, list};

struct Case {
    name: String,
    story: String,
    /// Files of the record, each given as a line `story/canon.toml: TEXT`.
    record: Vec<(String, String)>,
    /// The line, the column and part of the message.
    expected: Vec<(u64, u64, String)>,
}

fn cases(rule: &str) -> Vec<Case> {
    let path = format!("{}/fixtures/rules/{rule}.txt", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).unwrap_or_else(|_| panic!("{path} is missing"));
    let case = |block: &str| {
        let mut lines = block.lines();
        let mut case =
            Case { name: lines.next().unwrap().into(), story: String::new(), record: Vec::new(), expected: Vec::new() };
        for line in lines {
            if let Some((name, text)) = line.split_once(".toml: ") {
                case.record.push((format!("story.md.throughline/{name}.toml"), text.into()));
                continue;
            }
            match line.find('^') {
                Some(column) => {
                    let message = line.trim_start_matches([' ', '^']).to_owned();
                    case.expected.push((case.story.lines().count() as u64 - 1, column as u64 + 1, message));
                }
                None => case.story += &format!("{line}\n\n"),
            }
        }
        case
    };
    text.split("=== ").skip(1).map(case).collect()
}

#[test]
fn every_rule_catches_its_guilty_stories_and_passes_as_many_innocent_ones() {
    let desk = Desk::with(&[]);
    let mut failures = Vec::new();
    for rule in desk.run("explain").out.lines().filter_map(|line| line.split(' ').next()) {
        assert!(desk.run(&format!("explain {rule}")).out.contains("Lets pass"), "{rule} has a page");
        let cases = cases(rule);
        let guilty = cases.iter().filter(|case| !case.expected.is_empty()).count();
        assert!(guilty > 0 && cases.len() >= 2 * guilty, "{rule} needs as many innocent cases as guilty ones");
        for case in cases {
            let desk = Desk::with(&[("story.md", &case.story)]);
            for (name, text) in case.record.iter() {
                desk.write(name, desk.read(name) + text + "\n");
            }
            let found = desk.run("check story.md --format short").out;
            let is_found = |((line, column, message), row): (&(u64, u64, String), &str)| {
                row.starts_with(&format!("story.md:{line}:{column}:")) && row.contains(message) && row.contains(rule)
            };
            if found.lines().count() != case.expected.len() || !case.expected.iter().zip(found.lines()).all(is_found) {
                failures.push(format!("{rule}: {}: expected {:?}, found:\n{found}", case.name, case.expected));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn one_root_cause_is_one_finding() {
    let desk =
        Desk::with(&[("story.md", "Mara died.\n\n* * *\n\n“Go,” said Mara.\n\nTom waited.\n\nMara opened the door.")]);
    let report = desk.json("check story.md");
    assert_eq!((list(&report["findings"]).len(), list(&report["findings"][0]["further"]).len()), (1, 1));
}
