use serde_json::json;

use super::Schema;
use super::structured::parse;
use super::thinking::Answer;

#[test]
fn reasoning_is_left_out_wherever_the_chunks_break() {
    let cases = [
        ("<think>She is dead.</think>\n\nRené rowed. 3 < 4", "René rowed. 3 < 4"),
        ("She is dead.</think>René rowed.", "René rowed."),
        ("René <thinking>or <think> not</thinking>rowed. <thin", "René rowed. <thin"),
        ("René rowed.<think>and never stops", "René rowed."),
    ];
    let mut random = fastrand::Rng::with_seed(6);
    for (sent, wanted) in cases.into_iter().cycle().take(400) {
        let (mut answer, mut rest) = (Answer::default(), sent);
        while !rest.is_empty() {
            let (chunk, after) = rest.split_at(rest.ceil_char_boundary(random.usize(1..6)));
            answer.push(chunk);
            assert!(!sent.starts_with("<think>") || wanted.starts_with(answer.text()), "{}", answer.text());
            rest = after;
        }
        assert_eq!(answer.finish(), wanted);
    }
}

fn schema() -> Schema {
    let item = vec![("quote", Schema::Text), ("kind", Schema::OneOf(vec!["world_rule"])), ("sure", Schema::Number)];
    Schema::Object(vec![("facts", Schema::list_of(item))])
}

#[test]
fn a_reply_is_found_and_mended_but_never_completed() {
    let wanted = json!({"facts": [{"quote": "a {b}", "kind": "world_rule", "sure": 0.5}]});
    for reply in [
        "Here {it} is:\n```json\n{\"facts\": [{\"quote\": \"a {b}\", \"kind\": \"World rule\", \"sure\": \"0.5\"}]}\n```",
        "{facts: [{'quote': 'a {b}', 'kind': 'world_rule', 'sure': 0.5, 'more': 1},],}",
    ] {
        assert_eq!(parse(reply, &schema()).as_ref(), Ok(&wanted), "{reply}");
    }
    let spoken = parse(
        "{\"facts\": [{\"quote\": \"He said \"go\", and\nwent\", \"kind\": \"world_rule\", \"sure\": 1}]}",
        &schema(),
    );
    assert_eq!(spoken.unwrap()["facts"][0]["quote"], "He said \"go\", and went");
    for reply in ["{}", "No problems.", r#"{"facts": [{"quote": "a", "kind": "world_rule", "sure": 1}, {"quo"#] {
        assert!(parse(reply, &schema()).is_err(), "{reply}");
    }
}

#[test]
fn no_reply_panics_the_parser() {
    let pieces = [
        "{", "}", "[", "]", "\"", "'", "“", "é", "\\", "\\u", "d800", ":", ",", "facts", "/*", "//", "\n", "-", "1e",
        " ", "+", "```", "/",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let usable = (0..30_000).filter(|_| {
        let body: String = (0..random.usize(..14)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        parse(&format!("{{facts:{body}}}"), &schema()).is_ok()
    });
    assert!(usable.count() < 3000);
    assert!(parse(&format!("{}{}", "{a:[".repeat(100_000), "]}".repeat(100_000)), &schema()).is_err());
}
