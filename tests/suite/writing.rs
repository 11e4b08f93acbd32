//! The brief, the chapter loop and its gates, against a scripted server.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::models::{claim, reading, verdict};
use crate::server::{Answer, Sent, Server, wait_until};
use crate::support::{Desk, SLIP, SOUND, column, list};

const SILENT: &str = "Tom cast the spell with a thought.";
const GO: &str = "write book --approve-outlines";

fn role(sent: &Sent) -> &'static str {
    match sent.asks() {
        "prose" if sent.system().starts_with("You outline") => "outline",
        "prose" => "draft",
        list => list,
    }
}

/// The chapter that a request for prose is about.
fn number(sent: &Sent) -> usize {
    sent.user()
        .split_once("NOW: chapter ")
        .unwrap()
        .1
        .split(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

fn prose(number: usize) -> String {
    format!("Tom mended net {number}. The wind dropped.\n\nHe slept until the tide turned.")
}

/// Writes sound chapters and judges silent spells, wherever the script says nothing else.
pub fn author(script: impl Fn(&Sent) -> Option<Answer> + Send + Sync + 'static) -> Server {
    let judge = reading(
        vec![claim("Tom", "want", "", "a quiet winter", "The wind dropped")],
        vec![verdict("cast the spell with a thought", &["Mara Voss kept the light"])],
    );
    Server::start(move |sent| {
        script(sent).or_else(|| match role(sent) {
            "outline" => Some(Answer::text(&format!("# Net {}\n- Tom mends a net.", number(sent)))),
            "draft" => Some(Answer::text(&prose(number(sent)))),
            _ => judge(sent),
        })
    })
}

pub fn project(server: &Server, more: &str) -> Desk {
    let desk = server.desk(SOUND, more);
    assert_eq!(desk.run("import book.md --into book").code, 0);
    desk
}

fn with_role(server: &Server, wanted: &str) -> Vec<Sent> {
    server.sent().into_iter().filter(|it| role(it) == wanted).collect()
}

fn chapters(desk: &Desk) -> u64 {
    desk.json("check book")["chapters"].as_u64().unwrap()
}

fn manuscript(desk: &Desk) -> String {
    desk.run("export book --to out.md --draft --force");
    desk.read("out.md")
}

fn scores(score: u8, comment: &str) -> Answer {
    let one = |name| json!({"criterion": name, "comment": comment, "quote": "", "score": score});
    Answer::text(
        &json!({"scores": (["clarity", "character", "movement", "prose", "ending"].map(one)), "summary": ""})
            .to_string(),
    )
}

#[test]
fn twenty_five_chapters_are_written_and_no_planted_fault_is_accepted() {
    let faults = [SLIP, SILENT, "Tom’s eyes were green.", "Tom began to"];
    let server = author(move |sent| match role(sent) {
        "draft" if sent.part("report").is_empty() && sent.part("so_far").is_empty() => {
            let fault = faults[number(sent) % 4];
            Some(Answer::ending(
                &format!("Sure! Here is the chapter:\n# Chapter 99\n{}\n\n{fault}", prose(number(sent))),
                Some(if fault.ends_with("to") { "length" } else { "stop" }),
            ))
        }
        "repairs" if number(sent).is_multiple_of(2) => {
            Some(Answer::text(&sent.listing(json!([{"paragraph": 3, "text": "The door stayed shut."}]))))
        }
        _ => None,
    });
    let desk = project(&server, "");
    desk.run("bible book fact Tom eye_color brown");
    let ran = desk.run(&format!("{GO} --chapters 25"));
    assert_eq!((ran.code, ran.out.lines().count(), chapters(&desk)), (0, 25, 28), "{}", ran.err);
    let text = manuscript(&desk);
    assert!(
        faults.iter().all(|fault| !text.contains(fault)) && text.contains("## Chapter 28: Net 28\n\nTom mended net 28"),
        "{text}"
    );
    assert_eq!(text.matches("The door stayed shut.").count(), 13);
    let report = with_role(&server, "repairs")[0].part("report");
    assert!(
        report.contains(SLIP) && report.contains("Against: Chapter 2, paragraph 1: Mara died before dawn."),
        "{report}"
    );
    assert!(
        list(&desk.json("check book")["findings"]).is_empty()
            && desk.read("book/story/log/04.md").contains("passed in 2 rounds")
    );
    let drafts = with_role(&server, "draft");
    let size = |wanted| drafts.iter().find(|it| number(it) == wanted).unwrap().user().len();
    assert!(
        size(28) < size(4) + 3000
            && drafts.iter().all(
                |it| it.body.get("response_format").is_none() && it.body["messages"].as_array().unwrap().len() == 2
            )
    );
    assert_eq!(desk.path("book/story/drafts").read_dir().unwrap().count(), 0);
    assert_eq!(desk.run("undo book").out.trim(), "Undid: Accept chapter 28");
    assert!(
        chapters(&desk) == 27
            && !desk.path("book/story/log/28.md").exists()
            && desk.path("book/story/drafts/28.md").exists()
    );
}

#[test]
fn no_prose_is_written_before_an_approved_outline_and_an_edit_withdraws_the_approval() {
    let server =
        author(|sent| (role(sent) == "draft" && sent.user().contains("mends a net")).then(|| Answer::plain(401, "No")));
    let desk = project(&server, "");
    let ran = desk.run("write book");
    assert!(ran.code == 1 && ran.err.contains("outlines/04.md") && ran.err.contains("--approve"), "{}", ran.err);
    assert_eq!(
        (desk.run("write book").code, with_role(&server, "outline").len(), with_role(&server, "draft").len()),
        (1, 1, 0)
    );
    assert_eq!(desk.run("write book --approve").code, 3);
    desk.write("book/story/outlines/04.md", "- Tom buys a dog.");
    assert_eq!((desk.run("write book").code, with_role(&server, "draft").len()), (1, 1));
    assert_eq!((desk.run("write book --approve --instruction Be~brief").code, chapters(&desk)), (0, 4));
    let draft = with_role(&server, "draft").pop().unwrap();
    assert!(draft.part("outline").contains("buys a dog") && draft.user().ends_with("Be brief"));
}

#[test]
fn a_draft_that_keeps_failing_stays_outside_the_manuscript_until_the_author_waives_the_gate() {
    let server = author(|sent| (role(sent) == "draft").then(|| Answer::text(&format!("{SLIP}\n\n").repeat(12))));
    let desk = project(&server, "");
    let ran = desk.run(&format!("{GO} --rounds 2"));
    assert!(
        ran.code == 1
            && ran.err.contains("after 3 drafts")
            && ran.err.contains("Mara speaks")
            && ran.err.contains("--waive"),
        "{}",
        ran.err
    );
    assert!(chapters(&desk) == 3 && desk.read("book/story/drafts/04.md").contains(SLIP));
    let sent = server.sent().len();
    assert_eq!(
        (desk.run(&format!("{GO} --rounds 2")).code, server.sent().len(), with_role(&server, "draft").len()),
        (1, sent, 3)
    );
    assert_eq!(desk.run("write book --waive ~").code, 2);
    assert_eq!((desk.run("write book --waive A~ghost").code, chapters(&desk)), (0, 4));
    assert!(
        desk.read("book/story/gates.toml").contains("waived = \"A ghost\"")
            && desk.read("book/story/log/04.md").contains("waived: A ghost")
    );
}

#[test]
fn a_truncated_draft_or_an_unfinished_check_never_passes() {
    let cases: [(&str, Answer, i32); 6] = [
        ("draft", Answer::ending("Tom rowed on. And on.", Some("length")), 1),
        ("draft", Answer::ending("Tom rowed on. And on.", None), 3),
        ("draft", Answer::ending("I cannot help.", Some("content_filter")), 3),
        ("draft", Answer::text("<think>Hm</think>"), 3),
        ("draft", Answer::text("I’m sorry, but I cannot help with that."), 3),
        ("pairs", Answer::text("Looks fine!"), 3),
    ];
    for (failing, answer, code) in cases {
        let server = author(move |sent| (role(sent) == failing).then(|| answer.clone()));
        let desk = project(&server, "");
        let ran = desk.run(GO);
        assert_eq!((ran.code, chapters(&desk)), (code, 3), "{}", ran.err);
        assert!(!desk.read("book/story/drafts/04.md").contains("cannot help"));
        assert!(code == 1 || with_role(&server, "draft").len() == 1, "text that has been shown is not asked for again");
    }
}

#[test]
fn a_kill_at_any_request_costs_only_that_request() {
    let script = |hangs_at: usize| {
        author(move |sent| match role(sent) {
            _ if sent.count == hangs_at => {
                Some(Answer::ending(if sent.asks() == "prose" { "The gulls rose. A" } else { "{" }, None).hanging())
            }
            "draft" if number(sent) == 4 && sent.part("report").is_empty() => {
                Some(Answer::text(&format!("{}\n\n{SILENT}", prose(4))))
            }
            _ => None,
        })
    };
    let (whole, command) = (script(usize::MAX), format!("{GO} --chapters 2"));
    assert_eq!(project(&whole, "concurrency = 1").run(&command).code, 0);
    let roles: Vec<&str> = whole.sent().iter().map(role).collect();
    assert!(
        ["outline", "draft", "facts", "passages", "pairs", "verdicts", "repairs"].iter().all(|it| roles.contains(it))
    );
    for (at, killed) in roles.iter().enumerate() {
        let server = script(at);
        let desk = project(&server, "concurrency = 1");
        let mut child = desk.start(&command);
        wait_until("the request", || server.sent().len() > at);
        let is_saved = || {
            desk.path("book/story/drafts").read_dir().into_iter().flatten().flatten().any(|it| {
                std::fs::read_to_string(it.path()).is_ok_and(|it| it.contains("gulls"))
                    && !it.file_name().to_string_lossy().starts_with('.')
            })
        };
        wait_until("the text to be saved", || *killed != "draft" || is_saved());
        child.kill().and_then(|()| child.wait()).unwrap();
        let (ran, text) = (desk.run(&command), manuscript(&desk));
        assert_eq!(
            (ran.code, chapters(&desk), server.sent().len()),
            (0, 5, roles.len() + 1),
            "{at}, {killed}: {}",
            ran.err
        );
        assert!(!text.contains(SILENT) && text.contains("net 5") && !text.contains("rose. A"), "{text}");
        assert!(*killed != "draft" || server.sent()[at + 1].part("so_far").contains("The gulls rose."));
    }
}

#[test]
fn a_spending_cap_stops_the_loop() {
    let server = author(|_| None);
    let desk = project(&server, "price_in = 1000\nconcurrency = 1");
    let ran = desk.run(&format!("{GO} --chapters 9 --max-cost 10"));
    assert!(
        ran.code == 3 && ran.err.contains("this run's cap of $10") && ran.err.contains("Chapter 4: Drafting"),
        "{}",
        ran.err
    );
    assert!((8..=10).contains(&server.sent().len()) && chapters(&desk) == 4);
}

#[test]
fn a_premise_becomes_a_cast_rules_and_a_plan_once_they_are_approved() {
    let cast =
        json!([{"name": "Ilse Brandt", "kind": "character", "facts": [{"attribute": "eye color", "value": "grey"}]}]);
    let plan = json!({"cast": cast, "rules": ["Bells ring only for the drowned"], "chapters": ["Ilse hears the bell.", "She dives."]});
    let server = author(move |sent| (role(sent) == "cast").then(|| Answer::text(&plan.to_string())));
    let desk = server.desk("", "");
    desk.run("new book");
    assert_eq!(desk.run("write book --premise A~drowned~town").code, 1);
    assert!(
        desk.read("book/story/proposal.toml").contains("Ilse Brandt") && desk.read("book/story/canon.toml").is_empty()
    );
    assert_eq!((desk.run(&format!("{GO} --premise A~drowned~town")).code, with_role(&server, "cast").len()), (0, 1));
    let outline = &with_role(&server, "outline")[0];
    assert!(
        outline.part("plan").contains("1. Ilse hears the bell.")
            && outline.part("facts").contains("Ilse Brandt: grey eyes")
    );
    assert!(with_role(&server, "draft")[0].part("facts").contains("RULE: Bells ring only for the drowned"));
    assert_eq!(desk.read("book/chapters/01.md"), format!("# Chapter 1: Net 1\n\n{}\n", prose(1)));
}

#[test]
fn export_waits_for_a_reader_whose_words_reach_only_the_revision_of_that_chapter() {
    let critic = Server::start(|sent| {
        Some(if sent.part("chapter").contains("net 4. The") { scores(2, "DULL-FOUR") } else { scores(4, "FINE-OTHER") })
    });
    let server = author(|sent| {
        sent.part("report")
            .contains("DULL")
            .then(|| Answer::text("Tom mended net 4 in a fury. The sea took Ines. Ines died."))
            .or_else(|| (role(sent) == "draft" && number(sent) == 5).then(|| Answer::text("“Go,” said Ines.")))
    });
    let desk = project(
        &server,
        &format!(
            "[profile.keen]\nbase_url = \"{}/v1\"\nmodel = \"keen\"\n[models]\nuse = \"own\"\ncritic = \"keen\"",
            critic.address
        ),
    );
    let ran = desk.run(&format!("{GO} --review"));
    assert!(ran.code == 1 && ran.err.contains("no reader has passed chapter 4"), "{}", ran.err);
    let ran = desk.run("export book --to out.txt");
    assert!(ran.code == 1 && ran.err.contains("Failed: chapter 4") && !desk.path("out.txt").exists(), "{}", ran.err);
    assert!(desk.run("export book --to out.txt --draft").out.contains("gate was skipped"));
    assert_eq!((desk.run(GO).code, desk.run("review book").code), (0, 1));
    let before = server.sent().len();
    let ran = desk.run("revise book --chapter 4");
    assert!(ran.code == 1 && ran.err.contains("Chapter 5: Ines speaks, but"), "{}", ran.err);
    assert!(manuscript(&desk).contains("in a fury") && manuscript(&desk).contains("“Go,” said Ines."));
    assert!(server.sent()[before..].iter().any(|it| role(it) == "pairs" && it.part("chapter").contains("said Ines")));
    assert_eq!(desk.run(GO).code, 0);
    let told: Vec<Sent> = server
        .sent()
        .into_iter()
        .filter(|it| it.body.to_string().contains("DULL") || it.body.to_string().contains("FINE"))
        .collect();
    assert!(told.len() == 1 && number(&told[0]) == 4 && !told[0].user().contains("FINE"));
    assert_eq!((desk.run("review book").code, desk.run("export book --to out.txt").code), (0, 2));
    assert_eq!(desk.run("export book --to out.txt --force").code, 0);
    assert!(
        desk.read("out.txt").contains("Chapter 5: Net 5\n\n“Go,” said Ines.\n") && !desk.read("out.txt").contains('#')
    );
    for sent in critic.sent() {
        assert!(role(&sent) == "scores" && sent.body["messages"].as_array().unwrap().len() == 2);
        assert!(["mends a net", "<facts>", "<report>", "DULL"].iter().all(|it| !sent.user().contains(it)));
    }
    assert!(
        server
            .sent()
            .iter()
            .filter(|it| ["pairs", "verdicts"].contains(&role(it)))
            .all(|it| !it.user().contains("mends a net"))
    );
    assert_eq!(desk.run("export book --to book/chapters/all.md").code, 2);
    desk.write("book/chapters/02.md", "# Chapter 2\n\nMara died at dawn.\n");
    assert!(desk.run("export book --to new.md").err.contains("Not yet read: chapter 2."));
    assert_eq!((desk.run("review book --waive Late").code, desk.run("export book --to new.md").code), (0, 0));
    desk.write("book/throughline.toml", desk.read("book/throughline.toml") + "\n[rubric]\npass_mark = 3\n");
    assert!(desk.run("export book --to newer.md").err.contains("Not yet read: chapter 1, chapter 3,"));
}

fn sent_facts(brief: &Value) -> Vec<&str> {
    list(&brief["facts"]).iter().filter(|it| it["sent"] == true).map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn the_brief_takes_what_the_scene_needs_as_of_its_time_and_is_what_the_writer_gets() {
    let server = author(|sent| (role(sent) == "draft").then(|| Answer::text("“Stay,” said Mara.")));
    let desk = project(&server, "[models]\nreading = \"manual\"");
    let fact = |entity: &str, attribute: &str, value: &str| {
        format!("[[fact]]\nentity = \"{entity}\"\nattribute = \"{attribute}\"\nvalue = \"{value}\"\n")
    };
    let crowd: String = (0..120)
        .map(|at| {
            fact(
                if at < 90 { "Ines" } else { "Osric" },
                &format!("habit {at}"),
                "counts all the pebbles on the path twice",
            )
        })
        .collect();
    let own = fact("Ines", "fear", "deep water")
        + "locked = true\n"
        + &fact("Ines", "view of Osric", "a traitor")
        + "[[fact]]\nattribute = \"rule\"\nvalue = \"No boat sails at night\"\n";
    desk.write("book/story/canon.toml", crowd + &own);
    desk.run("bible book secret the~will --known Ines~9");
    desk.run("bible book thread Who~rang? --planted 1 --earliest 8");
    desk.write("book/story/outlines/04.md", "- Ines climbs the tower.");
    let brief = desk.json("brief book --chapter 4");
    let (prompt, sent) = (brief["prompt"].as_str().unwrap(), sent_facts(&brief));
    let wanted = [
        "You write",
        "RULE: No boat sails at night",
        "Ines: fear: deep water",
        "Mara Voss: DEAD",
        "Ines views Osric as: a traitor",
        "Ines does not know of the will",
        "Must NOT be resolved before chapter 8: Who rang?",
        "NOW: chapter 4",
        "flat was cold",
        "Ines climbs",
        "in about 800 words",
    ];
    let places = wanted.map(|it| prompt.find(it).unwrap_or_else(|| panic!("{it} is not in {prompt}")));
    assert!(
        places.is_sorted()
            && sent[0] == "Ines: fear: deep water"
            && (30..70).contains(&sent.len())
            && !prompt.contains("Osric: "),
        "{prompt}"
    );
    let reasons = column(&brief["facts"], "reason").join("\n");
    assert!(
        ["Ines is in the outline", "cut for lack of room", "cut as unrelated"].iter().all(|it| reasons.contains(it))
    );
    let id = |words: &str| {
        list(&brief["facts"]).iter().find(|it| it["text"].as_str().unwrap().contains(words)).unwrap()["id"]
            .as_str()
            .unwrap()
    };
    let changed = desk.json(&format!("brief book --pin {} --drop {}", id("habit 100"), id("No boat")));
    assert!(
        sent_facts(&changed).iter().any(|it| it.contains("habit 100"))
            && !changed["prompt"].as_str().unwrap().contains("No boat")
    );
    desk.write("book/story/outlines/04.md", "- Mara keeps the light.\nTime: before chapter 2");
    let flashback = desk.json("brief book --chapter 4")["prompt"].as_str().unwrap().to_owned();
    assert!(
        flashback.contains("Mara Voss: grey eyes") && !flashback.contains("DEAD") && server.everything().is_empty(),
        "{flashback}"
    );
    assert_eq!((desk.run(GO).code, desk.run("check book").code), (0, 0));
    let draft = &with_role(&server, "draft")[0];
    assert_eq!(format!("{}\n\n{}", draft.system(), draft.user()), flashback);
    assert!(
        with_role(&server, "pairs").iter().any(|it| it.part("record").contains("No boat sails")),
        "a dropped fact is still held against the draft"
    );
}

#[test]
fn the_voice_is_the_authors_alone_and_a_draft_far_from_it_gets_a_minor_finding() {
    let clipped = "I run. I stop! I see it. It is red! I am cold.\n\n".repeat(90);
    let server = author(move |sent| (role(sent) == "draft").then(|| Answer::text(&clipped)));
    let desk = server.desk("", "");
    desk.run("new book");
    assert_eq!(desk.run("voice book").code, 2);
    desk.write("book/story/voice.md", include_str!("../../fixtures/demo/chapters/01.md"));
    let voice = desk.json("voice book");
    assert_eq!((desk.run(GO).code, &voice["person"], &voice["tense"]), (0, &json!("third"), &json!("past")));
    let told = with_role(&server, "draft")[0].part("voice");
    assert!(told.contains("words a sentence") && told.contains(voice["examples"][0].as_str().unwrap()), "{told}");
    let findings = desk.json("check book")["findings"].clone();
    assert_eq!((column(&findings, "rule"), column(&findings, "severity")), (vec!["voice-drift"], vec!["minor"]));
    assert!(column(&findings, "message")[0].contains("against your"));
    assert_eq!(desk.json("voice book")["voice"], voice["voice"]);
}

/// Five sentences, with one that the model was unsure of.
fn hesitant() -> Answer {
    let words = [
        "Tom rowed out to the reef. ",
        "He dropped the old anchor there. ",
        "A violet heron spoke Latin. ",
        "He ate his bread and cheese. ",
        "Then he rowed back home again.",
    ];
    let token = |word: &str, chance: f64| {
        let likely = json!([{"logprob": chance.ln()}, {"logprob": ((1.0 - chance) / 2.0).ln()}]);
        json!({"choices": [{"delta": {"content": word}, "logprobs": {"content": [{"token": word, "top_logprobs": likely}]}}]})
    };
    let tokens = words
        .iter()
        .flat_map(|it| it.split_inclusive(' ').map(|word| token(word, if it.contains("heron") { 0.3 } else { 0.95 })));
    Answer::events(tokens.chain([json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})]))
}

#[test]
fn the_judge_looks_first_where_the_writer_was_unsure() {
    let server = author(|sent| (role(sent) == "draft" && sent.body["logprobs"] == true).then(hesitant));
    assert_eq!(project(&server, "").run(GO).code, 0);
    assert_eq!(with_role(&server, "pairs")[0].part("look_first").trim(), "- A violet heron spoke Latin.");
}

#[test]
fn a_revision_is_never_written_without_the_chapter_in_view() {
    let server = author(|sent| {
        let is_first = role(sent) == "draft" && sent.part("so_far").is_empty();
        is_first.then(|| Answer::ending("Part of the letter read:\nTom climbed slowly.", Some("length")))
    });
    let desk = project(&server, "");
    assert_eq!(desk.run("revise book --chapter 3 --instruction Slower").code, 0);
    assert!(with_role(&server, "draft").iter().all(|it| it.part("draft").contains("flat was cold")));
    assert!(manuscript(&desk).contains("Part of the letter read:\n\nTom climbed slowly.\n\nTom mended net 3"));
    let (desk, long) =
        (project(&server, "context = 4096"), format!("# Chapter 3\n\n{}\n", "Tom rowed on. ".repeat(900)));
    desk.write("book/chapters/03.md", &long);
    let whole = project(&server, "");
    whole.write("book/chapters/03.md", &long);
    assert!(
        whole.run("revise book --chapter 3 --instruction Slower").code == 1
            && whole.read("book/chapters/03.md") == long
    );
    let ran = desk.run("revise book --chapter 3 --instruction Slower");
    assert!(
        ran.code == 3 && ran.err.contains("does not fit") && desk.read("book/chapters/03.md") == long,
        "{}",
        ran.err
    );
}

#[test]
fn half_an_outline_is_not_approved_by_delegation() {
    let server =
        author(|sent| (role(sent) == "outline" && sent.count == 3).then(|| Answer::ending("- Half", Some("length"))));
    let desk = project(&server, "");
    assert_eq!((desk.run(GO).code, desk.run(GO).code), (3, 0));
    assert!(with_role(&server, "draft")[0].part("outline").contains("mends a net"));
}

#[cfg(unix)]
mod workstation {
    use super::*;
    use crate::terminal::{CTRL_END, ESC, F11, Terminal, ctrl};

    fn open(desk: &Desk) -> Terminal {
        let mut terminal = Terminal::open(desk, "book", 120, 40);
        terminal.sees("Contradictions ·");
        terminal
    }

    #[test]
    fn one_key_leads_through_the_gates_and_a_dismissed_finding_costs_no_second_draft() {
        let server = author(|sent| (role(sent) == "draft").then(|| Answer::text(&format!("{}\n\n{SLIP}", prose(4)))));
        let desk = project(&server, "");
        let mut terminal = open(&desk);
        terminal
            .send(F11)
            .sees("Have the model outline it")
            .send("\r")
            .sees("Draft · Outline of chapter 4")
            .sees("to approve the outline");
        terminal.send(CTRL_END).send("- It rains.").send(F11).sees("Approve the outline").send("\r");
        terminal
            .sees("✓ outline  ✓ draft  ✖ check")
            .sees("Mara speaks")
            .send("i")
            .sees("Why?")
            .send("A ghost\r")
            .sees("to check it");
        assert_eq!(chapters(&desk), 3);
        terminal
            .send(F11)
            .sees("Check it, and accept")
            .send("\r")
            .sees("Accept chapter 4: done")
            .sees("Draft · Chapter 4: Net 4");
        let drafts = with_role(&server, "draft");
        assert!(drafts.len() == 1 && drafts[0].part("outline").contains("It rains."));
        terminal
            .command("Show the brief")
            .sees("Mara Voss: DEAD")
            .send("DEAD")
            .sees("Why: a status")
            .send("\r")
            .sees("dropped")
            .escape("The brief for");
        terminal
            .send(&ctrl('z'))
            .sees("Undid: Drop")
            .send(&ctrl('z'))
            .sees("Undid: Accept chapter 4")
            .send(&ctrl('y'))
            .sees("Redid")
            .quit();
        assert_eq!((chapters(&desk), desk.run("check book").code), (4, 0));
    }

    #[test]
    fn the_rules_run_on_text_as_it_streams_and_escape_keeps_what_came() {
        let server =
            author(|sent| (role(sent) == "draft").then(|| Answer::ending(&format!("{SLIP} The wind"), None).hanging()));
        let desk = project(&server, "");
        desk.write("book/story/outlines/04.md", "- Tom waits.");
        let mut terminal = open(&desk);
        terminal
            .send(F11)
            .sees("Approve the outline")
            .send("\r")
            .sees("The wind")
            .sees("Mara speaks")
            .sees("Drafting · ");
        terminal
            .send("x")
            .sees("The model is writing here")
            .send(ESC)
            .sees("Stopped. What came is kept")
            .sees("to finish the draft");
        terminal.send(" fell.").sees("The wind fell.").quit();
        assert_eq!(
            (desk.read("book/story/drafts/04.md").trim(), chapters(&desk)),
            (&*format!("{SLIP} The wind fell."), 3)
        );
        assert_eq!(server.hang_ups.load(Ordering::SeqCst), 1);
    }

    #[test]
    fn a_request_under_way_is_finished_after_a_hang_up_and_not_paid_for_again() {
        let gate = Arc::new(AtomicUsize::new(0));
        let held = Answer { gate: Some(gate.clone()), ..Answer::text(&prose(4)) };
        let server = author(move |sent| (role(sent) == "draft").then(|| held.clone()));
        let desk = project(&server, "");
        desk.write("book/story/outlines/04.md", "- Tom waits.");
        let mut terminal = open(&desk);
        terminal.send(F11).sees("Approve the outline").send("\r").sees("mended net 4").signal("-HUP");
        terminal.until("the screen to be given back", |screen| !screen.alternate_screen());
        let resumed = desk.start("write book");
        gate.store(1, Ordering::SeqCst);
        terminal.ends();
        assert_eq!(
            (crate::support::Ran::of(resumed).code, chapters(&desk), with_role(&server, "draft").len()),
            (0, 4, 1)
        );
    }

    #[test]
    fn a_model_continues_expands_and_fills_as_one_undo_step_each_and_typing_ends_it() {
        let server =
            author(|sent| match (role(sent), sent.part("passage").is_empty(), sent.part("what_follows").is_empty()) {
                ("draft", false, _) => Some(Answer::text("Tom, tired, rowed")),
                ("draft", _, false) => Some(Answer::text("Dusk came.")),
                ("draft", ..) if sent.user().contains("heron") => Some(Answer::ending("Night fell", None).hanging()),
                ("draft", ..) => Some(hesitant()),
                _ => None,
            });
        let desk = server.desk("# Chapter 1\n\nTom rowed home.\n\nHe slept.\n", "");
        let mut terminal = Terminal::on_desk(&desk, &[]);
        terminal
            .send(&"\x1b[1;2C".repeat(9))
            .command("expand the selection")
            .sees("Tom, tired, rowed home.")
            .sees("Written.");
        terminal
            .send("\x1b[F")
            .command("fill the gap")
            .sees("Dusk came.")
            .sees("Written.")
            .send(CTRL_END)
            .command("continue from")
            .sees("Written.");
        terminal.until("the shading", |screen| {
            (0..36).any(|row| {
                (0..80).any(|col| {
                    screen
                        .cell(row, col)
                        .is_some_and(|it| it.contents() == "v" && it.fgcolor() != vt100::Color::Default)
                })
            })
        });
        terminal.sees("back home again.").sees("Written.");
        assert_eq!(terminal.cell("anchor").fgcolor(), vt100::Color::Default);
        terminal.command("continue from").sees("Night fell").send(" fast.").sees("Night fell fast.").sees("Stopped");
        terminal.send(&ctrl('z').repeat(3)).loses("heron").quit();
        assert_eq!(desk.read("book.md"), "# Chapter 1\n\nTom, tired, rowed home.\n\nDusk came.\n\nHe slept.\n");
    }

    #[test]
    fn a_finding_is_regenerated_as_a_diff_to_take_or_leave() {
        let server = author(|sent| {
            (role(sent) == "repairs")
                .then(|| Answer::text(&sent.listing(json!([{"paragraph": 2, "text": "“Close the door,” said Tom."}]))))
        });
        let book = format!("{SOUND}\n{SLIP}\n");
        let desk = server.desk(&book, "");
        let mut terminal = Terminal::on_desk(&desk, &[]);
        terminal
            .sees("Mara speaks")
            .send("\tg")
            .sees("fix the passage")
            .send("2")
            .sees("Take it")
            .sees("mended net 3")
            .send("j\r")
            .loses("Take it");
        assert!(with_role(&server, "draft")[0].part("report").contains("Mara died before dawn"));
        terminal
            .send("g")
            .sees("fix the passage")
            .send("1")
            .sees("{+Tom")
            .send("\r")
            .sees("Taken.")
            .loses("Mara speaks")
            .quit();
        assert_eq!(desk.read("book.md"), book.replace("said Mara", "said Tom"));
    }

    #[test]
    fn with_no_model_a_person_fills_in_the_rubric_and_exports() {
        let (desk, mut terminal) = Terminal::on("# Chapter 1\n\nTom *rowed* home.\n");
        terminal
            .command("Export the book")
            .send("4out.txt\r")
            .sees("Not yet read: chapter 1")
            .send("\r")
            .sees("0 of 1 chapter")
            .send("j\r");
        terminal
            .sees("Score it myself")
            .send("2")
            .sees("Can a reader follow")
            .send("44344")
            .sees("Your report")
            .send("\r")
            .sees("It passes with 3.8");
        terminal
            .command("reader's pass")
            .sees("by a person")
            .escape("by a person")
            .command("Export the book")
            .send("4out.txt\r")
            .sees("Exported 1 chapter")
            .quit();
        assert_eq!(desk.read("out.txt"), "book\n\n\nChapter 1\n\nTom rowed home.\n");
    }
}
