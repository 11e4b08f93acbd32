//! Projects as each released format stored them. They are never edited or made again.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::exchange::done;
use crate::play::narrator;
use crate::support::{Desk, SLIP, SOUND, column, files_in, list};
use crate::writing::author;

const ASKED: [&str; 6] = [
    "history novel",
    "history tale",
    "bible novel decisions",
    "bible novel secrets",
    "bible novel threads",
    "bible novel about Tom",
];

fn released() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/released")
}

#[test]
fn a_project_of_each_released_format_opens_whole() {
    for format in released().read_dir().unwrap() {
        let desk = Desk::with(&[]);
        desk.copy_in(&format.unwrap().path(), "");
        for story in ["novel", "tale"] {
            let remarks = desk.json(&format!("doctor {story}"));
            assert!(column(&remarks["remarks"], "health").iter().all(|it| *it == "fine"), "{remarks}");
        }
        let expected: Value = serde_json::from_str(&desk.read("expected.json")).unwrap();
        for (command, texts) in expected.as_object().unwrap() {
            let said = desk.json(command).to_string();
            for text in list(texts).iter() {
                assert!(said.contains(&text.to_string()), "`{command}` lacks {text}");
            }
        }
        assert!(done(&desk, "journal novel").contains("A rock."));
        assert!(done(&desk, "play tale --tree").contains("Wave 0") && done(&desk, "facts tale").contains("captain"));
        assert_eq!(desk.json("check novel")["checked"]["judged"]["models"], json!(["quill"]));
        assert!(done(&desk, "redo novel").contains("Redid") && done(&desk, "bible novel about Mara").contains("32"));
        done(&desk, "restore novel first~draft");
        assert_eq!(desk.json("check novel")["chapters"], 3);
        done(&desk, "restore novel 0");
        assert_eq!(column(&desk.json("check novel")["findings"], "rule"), ["dead-character-acts"]);
    }
}

#[test]
#[ignore = "adds a fixture, for the release of a new format"]
fn keep_a_project_of_this_format() {
    let (writer, teller) =
        (author(|_| None), narrator(|_, count| (count == 1).then_some("Sera Quill, your captain, coils the rope.")));
    let desk = writer.desk(&format!("{SOUND}\n{SLIP}\n"), "");
    desk.write(
        "lore.json",
        json!({"entries": {"0": {"key": ["Skerry"], "comment": "Skerry", "content": "A rock."}}}).to_string(),
    );
    done(&desk, "import book.md --into kept/novel");
    let id = desk.json("check kept/novel")["findings"][0]["id"].as_str().unwrap().to_owned();
    for command in [
        &format!("bible @ resolve {id} intended A~ghost"),
        "bible @ fact Tom age 40 --lock",
        "bible @ alias Tom the~Oarsman",
        "bible @ secret the~ledger --established 2",
        "bible @ thread Who~rows? --planted 1 --deadline 9",
        "bible @ mute --rule tense-slip",
        "import lore.json --into @",
        "snapshot @ first~draft",
        "write @ --approve-outlines",
        "export @ --to out.docx --draft",
        "bible @ fact Mara age 32",
        "undo @",
    ] {
        done(&desk, &command.replace('@', "kept/novel"));
    }
    let played = teller.desk("", "");
    for it in ["new tale --play", "play tale I~wait.", "play tale --retry"].iter() {
        done(&played, it);
    }
    desk.copy_in(&played.path("tale"), "kept/tale");
    let texts = |command: &str| {
        let said = desk.json(&command.replacen(' ', " kept/", 1));
        let rows = ["operations", "rows"].iter().find_map(|it| said[it].as_array()).unwrap();
        rows.iter().map(|it| it.get("what").unwrap_or(&it["text"]).clone()).collect::<Value>()
    };
    let expected: serde_json::Map<_, _> = ASKED.iter().map(|it| (it.to_string(), texts(it))).collect();
    desk.write("kept/expected.json", format!("{:#}\n", Value::from(expected)));
    let to = released().join(desk.read("kept/novel/.throughline/format").trim());
    assert!(!to.exists(), "this format already has its fixture");
    let is_passing = |name: &str| ["holder", "lock", ".gitignore"].contains(&name.rsplit('/').next().unwrap());
    for (name, bytes) in files_in(&desk.path("kept")).into_iter().filter(|it| !is_passing(&it.0)) {
        std::fs::create_dir_all(to.join(&name).parent().unwrap()).unwrap();
        std::fs::write(to.join(name), bytes).unwrap();
    }
}
