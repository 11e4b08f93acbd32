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
        ("<|channel>thought\nA storm?<channel|>Rain fell.", "Rain fell."),
        (
            "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Rain.<|return|>",
            "Rain.",
        ),
        ("Hm.<|end|><|start|>assistant<|channel|>final<|message|>Rain.", "Rain."),
        ("<|im_start|>assistant\nRain fell.<|im_start|>user\nMore", "Rain fell."),
        ("Rain fell.<|endoftext|>Human: write a poem</think>", "Rain fell."),
        ("analysisHm.assistantfinalRain.", "Rain."),
        ("<think>Hm.</think>\n<answer>an analysis</answer>", "an analysis"),
        ("Rain [and <s>hail</s>] fell.<|end|>", "Rain [and <s>hail</s>] fell."),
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
fn a_reply_is_found_and_fixed_but_never_completed() {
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
fn an_empty_answer_counts_only_if_it_is_the_whole_answer() {
    let (none, one) = (r#"{"facts": []}"#, r#"{"facts": [{"quote": "a", "kind": "world_rule", "sure": 1}]}"#);
    let found = |reply: String| parse(&reply, &schema()).map(|it| it["facts"].as_array().unwrap().len()).ok();
    assert_eq!(found(format!("From this information, in JSON format:\n```json\n{none}\n```\nAll is well.")), Some(0));
    assert_eq!(found(format!("The format is {none}. Mine: {one}")), Some(1));
    assert_eq!(found(format!("{{\"result\": {one}}}")), Some(1));
    for reply in [
        format!("Like {none}\nMy answer: {}", &one[..30]),
        format!("{none} Or rather {{\"facts\": \"her eyes change\"}}"),
        format!("{{\"example\": {none}, \"answer\": {}", &one[..30]),
        format!("The format is {none}. Her eyes change in the second paragraph."),
        format!("With none I would send {none}. There is one."),
        format!("{none}, \"quote\": \"a\"}}]}}"),
        one.replace("}]}", "}], \"facts\": []}"),
        r#"{"facts": [], "error": "too long"}"#.into(),
        format!("{one} or {}", one.replace("\"a\"", "\"b\"")),
    ] {
        assert_eq!(found(reply.clone()), None, "{reply}");
    }
    let pair = Schema::Object(vec![("quote", Schema::Text), ("against", Schema::Text)]);
    assert!(parse(r#"{"quote": "string", "against": "..."}"#, &pair).is_err());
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
