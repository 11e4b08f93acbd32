//! What the bundled stories come to: findings, prompts and stored ids. Their claims are in `src`, which alone sees them.

use crate::server::Server;
use crate::support::{Desk, column, compare_snapshot, fixture};

fn demo(server: &Server) -> Desk {
    let desk = server.desk("", "concurrency = 1\n");
    desk.copy_in(&fixture("demo"), "demo");
    desk
}

/// Each role's instructions stand once, and a prompt that is asked again is left out.
fn prompts(server: &Server) -> String {
    let mut parts: Vec<String> = Vec::new();
    for sent in server.sent() {
        for part in [format!("==== system\n{}\n", sent.system()), format!("==== user\n{}\n", sent.user())] {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
    }
    parts.concat()
}

#[test]
fn findings_are_as_they_were() {
    let desk = Desk::with(&[]);
    desk.copy_in(&fixture("labelled"), "labelled");
    desk.copy_in(&fixture("demo"), "demo");
    let mut stories = vec!["demo".to_owned()];
    for entry in fixture("labelled").read_dir().unwrap() {
        stories.push(format!("labelled/{}/story.md", entry.unwrap().file_name().display()));
    }
    stories.sort();
    let mut text = String::new();
    for story in stories {
        text += &format!("==== {story}\n");
        for finding in desk.json(&format!("check {story} --all"))["findings"].as_array().unwrap() {
            text += &format!("{finding}\n");
        }
    }
    compare_snapshot("findings.txt", &text);
}

#[test]
fn the_prompts_for_a_novel_are_as_they_were() {
    let server = crate::writing::author(|_| None);
    let desk = demo(&server);
    for args in ["check demo --deep --chapter 2", "review demo --chapter 1"] {
        desk.run(args);
    }
    desk.write(crate::support::CONFIG, desk.read(crate::support::CONFIG) + "[models]\nreading = \"manual\"\n");
    desk.run("write demo --approve-outlines --rounds 0");
    compare_snapshot("novel-prompts.txt", &prompts(&server));
}

#[test]
fn the_prompts_for_play_are_as_they_were() {
    let server = crate::play::narrator(|_, count| (count == 0).then_some("Sera Quill, your captain, coils the rope."));
    let desk = server.desk("", "concurrency = 1\n");
    for args in ["new tale --play", "play tale look~around", "play tale hail~Sera"] {
        assert_eq!(desk.run(args).code, 0);
    }
    compare_snapshot("play-prompts.txt", &prompts(&server));
}

#[test]
fn stored_ids_are_as_they_were() {
    let desk = demo(&Server::start(|_| None));
    let findings = desk.json("check demo");
    let ids = column(&findings["findings"], "id");
    let steps = [
        format!("bible demo resolve {} misread", ids[0]),
        format!("bible demo resolve {} intended", ids[1]),
        "bible demo fact Amos wants peace".into(),
        "bible demo fact Amos wants rest --from 3 --replace".into(),
        "bible demo fact Amos wants supper --from 40 --replace".into(),
        "review demo --chapter 1 --waive known".into(),
    ];
    for args in steps {
        let ran = desk.run(&args);
        assert_eq!(ran.code, 0, "{args}: {}", ran.err);
    }
    let stored = ["canon", "decisions", "gates"].map(|name| desk.read(&format!("demo/story/{name}.toml"))).concat();
    let ids: Vec<&str> = stored.lines().filter(|line| line.starts_with("id = ")).collect();
    compare_snapshot("ids.txt", &(ids.join("\n") + "\n"));
}
