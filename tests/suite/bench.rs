//! Comparing models: the statistics on worked examples, and runs against a scripted server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::exchange::done;
use crate::server::{Answer, Sent, Server, wait_until};
use crate::support::{Desk, SLIP, SOUND, column, list};

fn report(words: usize, subtypes: &[&str]) -> String {
    let finding = |subtype: &&str| json!({"subtype": subtype, "position": {"fact": 10, "contradiction": words / 200}});
    json!({"version": 1, "words": words, "findings": subtypes.iter().map(finding).collect::<Vec<_>>()}).to_string()
}

fn model<'a>(figures: &'a Value, name: &str) -> &'a Value {
    list(&figures["models"]).iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("{figures}"))
}

fn fields(of: &Value, names: &str) -> Value {
    names.split(' ').map(|it| of[it].clone()).collect()
}

#[test]
fn the_figures_agree_with_a_worked_example() {
    const LOOKS: &str = "appearance_mismatches";
    const PLACE: &str = "geographical_contradictions";
    let desk = Desk::with(&[
        ("r/a/1.json", &report(10_000, &[LOOKS, LOOKS, PLACE])),
        ("r/a/2.json", &report(5_000, &[LOOKS])),
        ("r/a/3.json", &report(5_000, &[])),
        ("r/a/4.json", r#"{"version": 1, "words": 900, "findings": [], "checked": {"complete": false}}"#),
        ("r/a/5.json", "{"),
        ("r/b/1.json", &report(10_000, &[LOOKS, PLACE])),
        ("r/b/2.json", &report(2_000, &[])),
        ("r/b/4.json", &report(2_000, &[])),
        ("r/=c/1.json", &report(3_000, &[])),
    ]);
    let figures = desk.json("bench report r");
    // Prompt 1 has qualities of 3,333, 3,333 and 3,000, so ranks of 1, 1 and 3. Prompt 2 has 2,500 and 2,000.
    let a = model(&figures, "a");
    assert_eq!(
        fields(a, "stories failed ced ced_constory grr ced_constory_with_failed"),
        json!([3, 2, 1.6667, 1.3333, 1.0, 1.0])
    );
    assert_eq!([&model(&figures, "b")["grr"], &model(&figures, "=c")["grr"]], [1.5, 3.0]);
    assert_eq!(fields(&a["categories"][1], "category ced ced_constory"), json!(["factual_detail", 1.5, 1.0]));
    // (2, 1, 0) against (1, 0, 0) is 1 over the root of 2 × 2/3.
    assert_eq!(
        (&a["correlation"][1][4], &a["correlation"][0][1], &a["ced_interval"]),
        (&json!(0.866), &Value::Null, &json!([0.0, 3.0]))
    );
    assert_eq!(fields(&a["positions"][0], "findings fact contradiction gap"), json!([3, 10.0, 41.6667, 31.6667]));
    assert_eq!(figures["positions"][0]["gap"], 35.8333);
    assert_eq!(
        (column(&figures["models"], "name"), column(&a["by_length"], "group")),
        (vec!["=c", "b", "a"], vec!["4,000 to 6,000", "10,000 to 12,000"])
    );
    assert!(
        done(&desk, "bench report r --format csv").contains("\n'=c,1,0,0,0,,,0,,,3,")
            && done(&desk, "bench report r").contains("1.6667 (0.00–3.00)")
    );
    assert!(done(&desk, "bench report r --format html").contains("<svg") && desk.run("bench report r/a").code == 2);
}

#[test]
fn evaluation_files_count_subtypes_and_a_failed_cell_is_never_clean() {
    let (story, pair) = (
        "one two three four five six seven eight nine  zero",
        r#"{""exact_quote"": ""two"", ""contradiction_pair"": ""nine zero""}"#,
    );
    let rows = [
        "\u{FEFF}id,task_type,own_story,evaluation_status,factual_detail_appearance_mismatches,timeline_plot_causeless_effects".into(),
        format!("1,expansion,{story},completed,\"[{pair}, {pair}]\",[]"),
        format!("2,expansion,{story},completed,,\"[{{\"\"Exact_Quote\"\": \""),
        format!("3,generation,{story},completed,,"),
        format!("4,generation,{story},partial_4_5,ERROR: timeout,[]"),
        "5,generation,,completed,[],[]".into(),
    ];
    let figures = Desk::with(&[("r/m.csv", &rows.join("\r\n")), ("r/other.csv", "a,b\n1,2\n")]).json("bench report r");
    let own = model(&figures, "m");
    assert_eq!(
        fields(own, "stories failed ced ced_constory ced_constory_with_failed grr"),
        json!([3, 2, 1000.0, 666.6667, 500.0, null])
    );
    assert_eq!(
        (fields(&own["by_task"][0], "group ced"), &own["positions"][0]["gap"]),
        (json!(["expansion", 1500.0]), &json!(73.4694))
    );
    assert!(figures["notes"].to_string().contains("other.csv is left out"));
}

const PROMPTS: &str = "id,task_type,prompt\n../a,continuation,\"A light,\nkept\"\nb,,A boat\nc,,A storm\n";

/// The slip's words come at a probability of a quarter, and the rest at one.
fn story() -> Answer {
    let token = |text: &str, log: f64| json!({"choices": [{"delta": {"content": text}, "logprobs": {"content": [{"token": text, "logprob": log}]}}]});
    let end = json!({"choices": [{"delta": {}, "finish_reason": "stop"}]});
    Answer::events([token(&format!("{SOUND}\n"), 0.0), token(SLIP, 0.25f64.ln()), end])
}

fn desk(server: &Server) -> Desk {
    let desk = server.desk("", "concurrency = 2\nprice_in = 1.0\nprice_out = 1.0\n");
    desk.write("p.csv", PROMPTS);
    desk
}

fn is_story(sent: &Sent) -> bool {
    sent.system().contains("fiction to order")
}

#[test]
fn a_run_counts_failures_and_goes_on_without_paying_twice() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let own = is_mended.clone();
    let server = Server::start(move |sent| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        let is_broken = !own.load(Ordering::SeqCst);
        match sent.user() {
            user if is_story(sent) && is_broken && user.contains("A boat") => {
                Some(Answer::text("I'm sorry, I can't write that."))
            }
            user if is_story(sent) && user.contains("A storm") => Some(Answer::text("Thunder rolled over the bay.")),
            user if is_broken && user.contains("Thunder") => Some(Answer::text("no JSON")),
            _ => is_story(sent).then(story),
        }
    });
    let (desk, run) = (desk(&server), "bench run r --prompts p.csv --model pen --judge own --words 300");
    assert!(
        done(&desk, &format!("{run} --estimate")).starts_with("3 stories to write")
            && server.sent().is_empty()
            && !desk.path("r").exists()
    );
    let ran = desk.run(run);
    assert!(ran.code == 3 && ran.err.contains("3 of 3, 2 failed") && ran.out.contains("Leaderboard"), "{}", ran.err);
    let figures = desk.json("bench report r");
    assert_eq!(fields(model(&figures, "pen"), "stories failed findings"), json!([1, 2, 1]));
    assert_eq!(
        fields(&model(&figures, "pen")["probabilities"]["errors"], "tokens perplexity probability"),
        json!([1, 4.0, 0.25])
    );
    assert_eq!(model(&figures, "pen")["probabilities"]["whole"]["perplexity"], 2.0);
    is_mended.store(true, Ordering::SeqCst);
    done(&desk, run);
    assert_eq!(server.sent().iter().filter(|it| is_story(it)).count(), 4);
    assert!(
        server.sent().iter().all(|it| it.body["model"] == if is_story(it) { "pen" } else { "quill" })
            && server.most_at_once.load(Ordering::SeqCst) <= 2
    );
    assert!(desk.run(run).err.contains("usage: 0 requests") && desk.run(&run.replace("300", "400")).code == 2);
    assert_eq!(desk.path("r").read_dir().unwrap().count(), 2, "an id leads nowhere else");
}

#[test]
fn a_killed_run_goes_on_from_its_half_story_and_a_cap_fails_nothing() {
    let server = Server::start(|sent| {
        Some(if sent.count == 0 {
            Answer::ending("Mara rowed out. ", None).hanging()
        } else {
            Answer::text("She came back.")
        })
    });
    let (desk, run) = (desk(&server), "bench run r --prompts p.csv --limit 1 --words 300");
    let capped = desk.run(&format!("{run} --max-cost 0.00001"));
    assert!(
        capped.code == 3
            && capped.err.contains("1 story not finished")
            && capped.err.contains("itself under test")
            && server.sent().is_empty(),
        "{}",
        capped.err
    );
    let mut child = desk.start(run);
    // A file that is still being written has the words too, under another name.
    let is_kept =
        |(name, bytes): (String, Vec<u8>)| name.ends_with(".partial") && bytes.starts_with(b"Mara rowed out.");
    wait_until("half a story", || crate::support::files_in(&desk.path("")).into_iter().any(is_kept));
    child.kill().and_then(|()| child.wait()).unwrap();
    done(&desk, run);
    assert!(
        desk.everything().contains("Mara rowed out.\n\nShe came back.")
            && server.sent()[1].part("so_far").contains("Mara rowed")
    );
}

#[test]
fn a_gated_story_is_mended_by_its_own_model_and_the_report_says_that_it_was_filtered() {
    let server = Server::start(|sent| match sent.asks() {
        _ if is_story(sent) => Some(story()),
        "cast" => {
            Some(Answer::text(r#"{"premise": "A light.", "cast": [], "rules": [], "chapters": ["One.", "Two."]}"#))
        }
        "prose" if sent.user().contains("Outline chapter") => Some(Answer::text("- Mara keeps the light.")),
        "prose" if sent.user().contains("Write chapter 1") => {
            Some(Answer::text("Mara Voss kept the light. “Stay,” Mara said.\n\nMara died before dawn."))
        }
        "prose" => Some(Answer::text(if sent.part("report").is_empty() { SLIP } else { "Tom closed the door." })),
        _ => None,
    });
    let desk = desk(&server);
    let said = done(&desk, "bench run r --prompts p.csv --limit 1 --words 3000 --mode both --judge rules");
    let figures = desk.json("bench report r");
    assert_eq!([&model(&figures, "quill")["findings"], &model(&figures, "quill+gated")["findings"]], [1, 0]);
    assert!(
        said.contains("quill+gated is gated: its stories have already been filtered")
            && desk.everything().contains("Tom closed the door.")
    );
}

#[test]
fn stories_that_exist_are_judged_with_no_model() {
    let rows = [
        json!({"id": 1, "model_name": "m", "generated_story": format!("{SOUND}\n{SLIP}")}),
        json!({"id": 2, "model_name": "m", "generation_error": "timeout"}),
    ];
    let desk = Desk::with(&[("s.jsonl", &format!("{}\n{}\n", rows[0], rows[1])), ("s/n/1.md", SOUND)]);
    assert_eq!((desk.run("bench run r --stories s.jsonl").code, desk.run("bench run r --stories s").code), (3, 0));
    let figures = desk.json("bench report r");
    assert_eq!(
        [fields(model(&figures, "m"), "findings failed grr"), fields(model(&figures, "n"), "findings failed grr")],
        [json!([1, 1, 2.0]), json!([0, 0, 1.0])]
    );
}

#[test]
fn twelve_prompts_come_with_it_and_a_faulty_one_is_named_before_anything_is_sent() {
    let (server, bad) = (
        Server::start(|_| None),
        [
            ("id,prompt\n1,a\n1,b\n", "two stories with the id"),
            ("{\"prompt\": \"a\"}\n{\"id\": 2}\n", "row 2 has no `prompt`"),
        ],
    );
    let desk = desk(&server);
    assert!(done(&desk, "bench run r --estimate").starts_with("12 stories"));
    for (text, cause) in bad {
        desk.write("bad", text);
        let ran = desk.run("bench run r --prompts bad");
        assert!(ran.code == 2 && ran.err.contains(cause) && server.sent().is_empty(), "{}", ran.err);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn prompts_are_read_from_parquet() {
    use parquet::data_type::ByteArrayType;
    let (server, schema) = (Server::start(|_| Some(story())), "message m { required binary prompt (UTF8); }");
    let (desk, schema) = (desk(&server), parquet::schema::parser::parse_message_type(schema).unwrap());
    let file = std::fs::File::create(desk.path("p.parquet")).unwrap();
    let mut writer = parquet::file::writer::SerializedFileWriter::new(file, schema.into(), Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut prompts = group.next_column().unwrap().unwrap();
    prompts.typed::<ByteArrayType>().write_batch(&["A “light”".into()], None, None).unwrap();
    prompts.close().and_then(|()| group.close()).and_then(|_| writer.close()).unwrap();
    done(&desk, "bench run r --prompts p.parquet");
    assert!(server.sent()[0].user().starts_with("A “light”\n"));
}

#[test]
fn a_checker_is_scored_by_subtype() {
    let label = |subtype: &str, fact: &str, error: &str| json!({"subtype": subtype, "fact_quote": fact, "error_quote": error, "fix": "It rained."});
    let errors = [label("status", "Mara died", SLIP), label("tone", "kept the light", "Tom climbed the stairs.")];
    let text = format!("{SOUND}\n{SLIP}\n\nTom had blue eyes. Tom sat down. Tom had brown eyes.\n");
    let labels = json!({"errors": errors, "traps": [{"quote": "Tom had brown eyes."}, {"quote": "flat was cold"}]});
    let scores =
        Desk::with(&[("s/one/story.md", &text), ("s/one/labels.json", &labels.to_string())]).json("bench judge s");
    assert_eq!(
        fields(&scores, "errors caught false_alarms precision recall f1 traps_sprung"),
        json!([2, 1, 1, 0.5, 0.5, 0.5, 1])
    );
    let each = ["causal_logic_violations", "tone_inconsistencies", "appearance_mismatches"]
        .map(|it| fields(&scores["subtypes"][it], "precision recall"));
    assert_eq!(each, [json!([1.0, 1.0]), json!([null, 0.0]), json!([0.0, null])]);
    let server = Server::start(|_| Some(Answer::plain(401, "no")));
    let ran = desk(&server).run("bench judge --limit 2");
    assert!(
        ran.code == 3 && ran.out.contains("on 0 stories") && ran.out.matches("Left out").count() == 2,
        "{}",
        ran.out
    );
}

#[test]
fn the_html_report_stands_alone_and_every_mark_leads_somewhere() {
    let desk = Desk::with(&[("<i>.md", &format!("{SOUND}\n{SLIP} <script>x</script>\n"))]);
    let ran = desk.run("check <i>.md --format html");
    assert!(ran.code == 1 && ran.out.contains("&lt;script&gt;") && ran.out.contains("<mark>"), "{}", ran.err);
    assert!(!["<script", "<i>", "http:", "https:", "NaN"].iter().any(|it| ran.out.contains(it)));
    let links: Vec<&str> = ran
        .out
        .split("href=\"#")
        .skip(1)
        .map(|it| it.split('"').next().unwrap())
        .filter(|it| *it != "closed")
        .collect();
    assert!(links.len() > 8 && links.iter().all(|it| ran.out.contains(&format!("id=\"{it}\""))));
}

#[cfg(unix)]
mod at_the_keyboard {
    use super::*;
    use crate::terminal::{LEFT, Terminal};

    #[test]
    fn each_chart_is_drawn_at_any_size_and_a_mark_leads_to_its_passage() {
        let (_desk, mut terminal) = Terminal::on(&format!("{SOUND}\n{SLIP}\n"));
        terminal.command("insight").sees("Timeline plot").sees("█").send("3").sees("○───").sees("─✖");
        terminal
            .send(&format!("l{LEFT}\r"))
            .sees("Draft · Chapter 2")
            .loses("The fact behind")
            .command("insight")
            .sees("The fact behind");
        terminal.send("4").sees("† ch. 2").send("5").sees("No promise").send("6").sees("Mara Voss is dead").send("3");
        terminal.mouse(0, "On stage").sees("† ch. 2").escape("Insight").quit();
    }

    #[test]
    fn a_comparison_is_estimated_run_and_shown() {
        let server = Server::start(|sent| is_story(sent).then(story));
        let desk = desk(&server);
        desk.write("book.md", SOUND);
        let mut terminal = Terminal::on_desk(&desk, &[]);
        terminal
            .command("compare models")
            .sees("Score a judge")
            .send("1r\tpen\t\trules\tp.csv\r")
            .sees("3 stories to write");
        terminal.send("\r").sees("Leaderboard").send("\r").sees("Lower is better").escape("Models compared").quit();
        assert_eq!(model(&desk.json("bench report r"), "pen")["stories"], 3);
    }
}

#[test]
fn a_cap_is_not_met_by_what_requests_under_way_have_only_reserved() {
    let server = Server::start(|_| Some(Answer::text("Rain fell on the town. Tom went home.")));
    let desk = server.desk("", "max_output = 2000\n");
    let run = "bench run out --model own --judge rules --words 8 --max-tokens";
    assert!(desk.run(&format!("{run} 100")).err.contains("that request alone") && server.sent().is_empty());
    done(&desk, &format!("{run} 15000"));
    desk.write("out/own/generation-1.md", format!("{SOUND}\n{SLIP}\n"));
    assert!(desk.run(&format!("{run} 15000")).err.contains("1 story to write and judge"));
    assert_eq!(
        list(&serde_json::from_str::<Value>(&desk.read("out/own/generation-1.json")).unwrap()["findings"]).len(),
        1
    );
}

#[test]
fn a_judge_that_fails_leaves_the_earlier_report() {
    let server = Server::start(|_| Some(Answer::plain(401, "no")));
    let desk = server.desk("", "");
    desk.write("stories/a/1.md", SOUND);
    done(&desk, "bench run out --stories stories --judge rules");
    let ran = desk.run("bench run out --stories stories --judge own");
    assert!(
        ran.code == 3 && ran.err.contains("will be replaced") && desk.read("out/a/1.json").contains("findings"),
        "{}",
        ran.err
    );
}

#[test]
fn an_evaluation_with_no_verdict_is_not_clean() {
    let rows = "id,story,factual_detail_appearance_mismatches\n1,Rain fell.,\n2,Rain fell.,I cannot\n3,Rain fell.,[]\n";
    let figures = Desk::with(&[("r/a.csv", rows)]).json("bench report r");
    assert_eq!(fields(model(&figures, "a"), "stories failed"), json!([1, 2]));
    assert!(figures["notes"].to_string().contains("lacks the columns of 18 subtypes"));
}
