//! Against real servers with a tiny model, which proves the plumbing only. `tools/model_servers.sh` runs these.

use crate::support::{CONFIG, Desk};

const BOOK: &str = "# Chapter 1\n\nMara Voss had grey eyes.\n\n# Chapter 2\n\nMara rowed to Skerry.\n";

fn desk(provider: &str, variable: &str, more: &str) -> Desk {
    let address =
        std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set; see tools/model_servers.sh"));
    let path = if provider == "openai" { "/v1" } else { "" };
    let config = format!(
        "[profile.real]\nprovider = \"{provider}\"\nbase_url = \"{address}{path}\"\nmodel = \"smol\"\nconcurrency = 1\n{more}"
    );
    Desk::with(&[("book.md", BOOK), (CONFIG, &config)])
}

/// So small a model may list facts until it is cut off, which must then be reported as a failure.
fn checks_deeply(desk: &Desk) {
    let ran = desk.run("check book.md --deep --format json");
    let checked = serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["checked"].clone();
    assert!(checked["usage"]["sent"].as_u64() > Some(500) && checked["usage"]["estimated"] == false, "{checked}");
    assert!(checked["complete"] == true || ran.code == 3 && ran.err.contains("cut off"), "{}", ran.err);
    if checked["complete"] == true {
        assert!(desk.run("check book.md --deep").err.contains("usage: 0 requests"));
    }
}

#[test]
#[ignore = "needs a real server"]
fn llama_cpp_answers_in_both_formats_and_tells_its_context() {
    for provider in ["openai", "anthropic"] {
        let ran = desk(provider, "LLAMA_CPP", "max_output = 20").run("models --test");
        assert!(ran.out.contains("Its context is 4,096 tokens"), "{}", ran.out);
        assert!(ran.code == 3 && ran.out.contains("cannot be the judge"), "no verdict fits in 20 tokens: {}", ran.out);
    }
}

#[test]
#[ignore = "needs a real server"]
fn llama_cpp_keeps_to_the_schemas() {
    checks_deeply(&desk("openai", "LLAMA_CPP", "max_output = 400\nparameters = { temperature = 0 }"));
}

#[test]
#[ignore = "needs a real server"]
fn ollama_answers_and_keeps_to_the_schemas() {
    let desk = desk("ollama", "OLLAMA", "max_output = 400\nparameters = { temperature = 0 }");
    let ran = desk.run("models --test");
    assert!(
        (ran.code == 0 || ran.out.contains("cut off")) && ran.out.contains("Its context is 8,192 tokens"),
        "{}",
        ran.out
    );
    checks_deeply(&desk);
}

/// Whether so small a model's chapter passes is chance. It must end at a gate or be accepted, with its text kept.
#[test]
#[ignore = "needs a real server"]
fn llama_cpp_goes_round_the_chapter_loop() {
    let desk =
        desk("openai", "LLAMA_CPP", "max_output = 160\nparameters = { seed = 7 }\n[models]\nreading = \"manual\"");
    desk.run("import book.md --into book");
    desk.write("book/story/outlines/03.md", "- Mara lands at Skerry.");
    let ran = desk.run("write book --approve-outlines --rounds 1");
    let draft = desk.read("book/story/drafts/03.md") + &desk.read("book/chapters/03.md");
    assert!(ran.code != 2 && draft.split_whitespace().count() > 5, "{}", ran.err);
    if ran.code != 0 {
        let flags = if desk.read("book/story/gates.toml").contains("unfinished") { "--finished" } else { "" };
        let ran = desk.run(&format!("write book {flags} --waive A~tiny~model"));
        assert_eq!(ran.code, 0, "{}", ran.err);
    }
    assert_eq!(desk.json("check book")["chapters"], 3);
}

#[test]
#[ignore = "needs a real server"]
fn llama_cpp_is_benchmarked() {
    let desk = desk("openai", "LLAMA_CPP", "max_output = 200\nparameters = { seed = 7 }");
    let ran = desk.run("bench run results --limit 2 --words 100-150 --judge rules");
    let model = desk.json("bench report results")["models"][0].clone();
    assert!(ran.out.contains("Leaderboard") && model["stories"].as_u64() > Some(0), "{}", ran.err);
    assert!(model["probabilities"]["whole"]["perplexity"].as_f64() > Some(1.0), "{model}");
}
