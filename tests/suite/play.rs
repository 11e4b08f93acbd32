//! Played stories: cards, triggers, going back and corrections, against a scripted server.

use serde_json::{Value, json};

use crate::models::claim;
use crate::server::{Answer, Sent, Server};
use crate::support::{Desk, SOUND, column, list};

const CAPTAIN: &str = "Sera Quill, your captain, coils the rope.";
const SHATTERED: &str = "The gale shatters the lamp.";

/// Tells a scene from the last move and its count, and reads the two sentences above for the journal.
pub fn narrator(tell: impl Fn(&str, usize) -> Option<&'static str> + Send + Sync + 'static) -> Server {
    let told = std::sync::atomic::AtomicUsize::new(0);
    Server::start(move |sent| {
        if sent.asks() == "prose" {
            let (story, count) = (sent.part("story"), told.fetch_add(1, std::sync::atomic::Ordering::SeqCst));
            let last = story.lines().rfind(|line| line.starts_with('>')).unwrap_or_default();
            return Some(Answer::text(&tell(last, count).map_or(format!("Wave {count} breaks."), Into::into)));
        }
        let claims = [
            claim("Sera Quill", "relationships", "relation to You", "captain", "your captain"),
            claim("the lamp", "objects", "condition", "destroyed", "shatters the lamp"),
        ];
        let is_here = |it: &&Value| sent.part("chapter").contains(it["quote"].as_str().unwrap());
        Some(Answer::text(&sent.listing(json!(claims.iter().filter(is_here).collect::<Vec<_>>()))))
    })
}

fn story(server: &Server) -> Desk {
    let desk = server.desk("", "");
    assert_eq!(desk.run("new tale --play").code, 0);
    desk
}

fn play(desk: &Desk, args: &str) -> crate::support::Ran {
    let ran = desk.run(&format!("play tale {args}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
    ran
}

fn last_scene(server: &Server) -> Sent {
    server.asked("prose").pop().unwrap()
}

/// Brings in World Info whose entries are titled by their place in the list.
fn add_lore(desk: &Desk, into: &str, entries: &[Value]) {
    let entry = |(at, it): (usize, &Value)| {
        let mut it = it.clone();
        it["comment"] = at.to_string().into();
        it["content"] = it.get("content").cloned().unwrap_or("Lore.".into());
        (at.to_string(), it)
    };
    let entries: serde_json::Map<_, _> = entries.iter().enumerate().map(entry).collect();
    desk.write("lore.json", json!({"entries": entries}).to_string());
    let ran = desk.run(&format!("import lore.json --into {into}"));
    assert_eq!(ran.code, 0, "{}", ran.err);
}

fn novel_with(entries: &[Value]) -> Desk {
    let desk = Desk::with(&[("book.md", SOUND)]);
    desk.run("import book.md --into book");
    add_lore(&desk, "book", entries);
    desk
}

fn fired(desk: &Desk, text: &str) -> Vec<usize> {
    let journal = desk.json(&format!("journal book --scan {}", text.replace(' ', "~")));
    let own = list(&journal["entries"]).iter().filter(|it| it["lore"] == true && it["active"] == true);
    let mut titles: Vec<usize> =
        own.map(|it| it["text"].as_str().unwrap().split(':').next().unwrap().parse().unwrap()).collect();
    titles.sort();
    titles
}

#[test]
fn keys_keep_to_the_edges_of_words_in_any_script() {
    let mut entries = ["Ash", "René", "Вера", "灯塔", r"/(?<!old )mill\b/i", r"/^(a|aa)+(?=b)\1$/"]
        .map(|key| json!({"key": [key]}))
        .to_vec();
    entries
        .extend([json!({"key": ["Rose"], "caseSensitive": true}), json!({"key": ["fish"], "matchWholeWords": false})]);
    let desk = novel_with(&entries);
    assert_eq!(
        fired(&desk, "Ash’s coat, Rene\u{301}, Вера. 她走向灯塔。 The Mill. Rose went fishing"),
        [0, 1, 2, 3, 4, 6, 7]
    );
    assert_eq!(fired(&desk, "She washed Renée on the Веранда of the old mill, and rose"), [0; 0]);
    assert_eq!(fired(&desk, &"a".repeat(200)), [0; 0]);
}

#[test]
fn secondary_keys_follow_all_four_logics() {
    let entry = |logic| json!({"key": ["gate"], "keysecondary": ["iron", "night"], "selectiveLogic": logic});
    let desk = novel_with(&[0, 1, 2, 3].map(entry));
    let texts = ["gate", "iron gate", "iron gate at night", "iron night"];
    assert_eq!(texts.map(|text| fired(&desk, text)), [vec![1, 2], vec![0, 1], vec![0, 3], vec![]]);
}

#[test]
fn an_entry_too_large_is_cut_alone_and_others_call_each_other_up() {
    let desk = novel_with(&[
        json!({"key": ["gate"], "order": 900, "content": "Long. ".repeat(2000)}),
        json!({"key": ["gate"], "content": "A warden guards it."}),
        json!({"key": ["warden"], "content": "He has a hound.", "preventRecursion": true}),
        json!({"key": ["hound"]}),
        json!({"key": ["warden"], "excludeRecursion": true}),
        json!({"key": ["gate"], "group": "weather"}),
        json!({"key": ["gate"], "group": "weather", "groupOverride": true}),
        json!({"key": ["gate"], "probability": 0}),
        json!({"constant": true}),
        json!({"constant": true, "disable": true}),
    ]);
    assert_eq!(fired(&desk, "the gate"), [1, 2, 6, 8]);
    let said = desk.run("journal book --scan the~gate").out;
    assert!(said.contains("it is cut: it needs 3001 tokens") && said.contains("a death needs no key"), "{said}");
}

#[test]
fn entries_stick_cool_down_and_wait() {
    let server = narrator(|_, _| None);
    let desk = story(&server);
    let bell = |content: &str, timer: &str| json!({"key": ["bell"], "content": content, timer: 4});
    let horn = json!({"key": ["horn"], "content": "Sticks.", "sticky": 4});
    add_lore(&desk, "tale", &[horn, bell("Cools.", "cooldown"), bell("Waits.", "delay")]);
    play(&desk, "ring~the~bell~and~horn ring~the~bell ring~the~bell");
    let sent = |word| server.asked("prose").iter().map(|it| it.system().contains(word)).collect::<Vec<_>>();
    assert_eq!(
        ["Sticks.", "Cools.", "Waits."].map(sent),
        [[true, true, false], [true, false, true], [false, true, true]]
    );
}

#[test]
fn a_card_is_sent_whole_with_its_macros_expanded() {
    let server = narrator(|_, _| None);
    let desk = server.desk("", "");
    let card = json!({"spec": "chara_card_v2", "data": {
        "name": "Odile", "description": "{{char}} ferries {{User}}.", "personality": "Dry{{// unseen}}.", "scenario": "A {{pick:flood,flood}}.",
        "first_mes": "*{{char}} waves at <USER>.*", "alternate_greetings": ["*{{char}} is asleep.*"],
        "mes_example": "<START>\n{{user}}: Fare?\n{{char}}: Two coins.", "system_prompt": "Be brief. {{original}}",
        "post_history_instructions": "End on {{char}}.", "creator_notes": "For people only.",
        "extensions": {"depth_prompt": {"prompt": "{{char}} limps.", "depth": 1}},
        "character_book": {"entries": [{"keys": ["river"], "name": "The Ouse", "content": "{{char}} fears it.\n\nIt is deep."}]}}});
    desk.write("card.json", card.to_string());
    assert_eq!(desk.run("new tale --play --card card.json --player Wren").code, 0);
    let own = desk.read("tale/throughline.toml").replace("note = \"\"", "note = \"Keep it wet.\"");
    desk.write(
        "tale/throughline.toml",
        own.replace("persona = \"\"", "persona = \"A tinker.\"") + "\n[play.sampler]\ntemperature = 0.5\n",
    );
    play(&desk, "look~at~the~river");
    let sent = last_scene(&server);
    let whole = sent.system() + &sent.user();
    let parts = [
        "Be brief. You are the narrator",
        "Odile ferries Wren.",
        "Dry.",
        "A flood.",
        "*Odile waves at Wren.*",
        "Wren: Fare?\nOdile: Two coins.",
        "Odile limps.",
        "[The Ouse]\nOdile fears it.\n\nIt is deep.",
        "A tinker.",
        "Keep it wet.",
        "> You look at the river.",
    ];
    for part in parts.iter() {
        assert!(whole.contains(part), "{part} is not in {whole}");
    }
    assert!(whole.ends_with("End on Odile.") && !whole.contains("{{") && !whole.contains("For people"), "{whole}");
    assert_eq!(sent.body["temperature"], 0.5);
    assert!(play(&desk, "--tree").out.contains("Odile is asleep"));
}

fn branch(desk: &Desk) -> String {
    play(desk, "--tree").out.split_once("└ ").unwrap().1.split(',').next().unwrap().into()
}

#[test]
fn the_record_is_that_of_the_take_on_the_page() {
    let server = narrator(|_, count| (count == 0).then_some(SHATTERED));
    let desk = story(&server);
    let is_broken = || ["journal tale", "card tale"].map(|it| desk.run(it).out.contains("destroyed"));
    play(&desk, "climb");
    assert_eq!(is_broken(), [true; 2]);
    play(&desk, "--retry look~at~the~lamp");
    let sent = last_scene(&server).user();
    assert!(!sent.contains("destroyed") && !sent.contains(SHATTERED) && is_broken() == [false; 2], "{sent}");
    let requests = server.sent().len();
    play(&desk, &format!("--go {}", branch(&desk)));
    assert_eq!((is_broken(), server.sent().len()), ([true; 2], requests));
    desk.run(&format!("export tale --to other.txt --no-moves --branch {}", branch(&desk)));
    let other = desk.read("other.txt");
    assert!(other.contains("Wave 1 breaks.\n\nWave 2 breaks.") && !other.contains("You climb."), "{other}");
    assert_eq!(desk.run("import tale --into novel").code, 0);
    assert!(desk.run("play novel go").err.contains("is a novel") && desk.run("facts novel").out.contains("destroyed"));
    play(&desk, "--back");
    assert_eq!(is_broken(), [false; 2]);
}

#[test]
fn a_scene_that_contradicts_the_record_is_retried_with_the_correction() {
    let server =
        narrator(|_, count| ["Sera died before dawn.", "“Hello,” Sera says, and walks in."].get(count).copied());
    let desk = story(&server);
    assert!(play(&desk, "wait I~went~home").err.contains("--retry"));
    assert!(!play(&desk, "--retry").err.contains("--retry"));
    assert!(last_scene(&server).part("correction").contains("Sera died before dawn."));
    play(&desk, "/Sera~walks~in~and~says~hello");
    assert_eq!(column(&desk.json("check tale")["findings"], "message"), [""; 0]);
}

#[test]
fn a_death_told_by_a_pronoun_is_not_guessed_at_and_moves_are_turned_to_the_player() {
    let scene = "Tomas Reed clings to the rock. Tomas shouts.\n\nHe is dead.";
    let server = narrator(move |_, count| (count == 0).then_some(scene));
    let desk = story(&server);
    play(&desk, "wait show~him~my~map,~as~I~am~lost,~and~say~“help~me”");
    let sent = last_scene(&server);
    assert!(sent.part("record").contains("Tomas") && !sent.part("record").contains("dead"), "{}", sent.user());
    assert!(sent.user().contains("> You show him your map, as you are lost, and say “help me”"), "{}", sent.user());
}

#[test]
fn the_prompt_does_not_grow_and_scenes_group_into_chapters() {
    let server = narrator(|_, _| None);
    let desk = story(&server);
    play(&desk, &"wait ".repeat(45));
    let sizes: Vec<usize> = server.asked("prose").iter().map(|it| it.body.to_string().len()).collect();
    assert_eq!((sizes[44], server.asked("facts").len()), (sizes[15], 46));
    assert_eq!(desk.json("check tale")["chapters"], 3);
}

#[test]
fn with_no_model_a_move_says_how_to_set_one_up_and_changes_nothing() {
    let desk = Desk::with(&[]);
    desk.run("new tale --play --opening caravan");
    let (before, ran) = (desk.read("tale/chapters/001.md"), desk.run("play tale wait"));
    assert!(ran.code == 2 && ran.err.contains("model") && before == desk.read("tale/chapters/001.md"), "{}", ran.err);
}

#[cfg(unix)]
mod at_the_keyboard {
    use super::*;
    use crate::server::wait_until;
    use crate::terminal::{ESC, LEFT, Terminal, ctrl};

    fn open(desk: &Desk) -> Terminal {
        let mut terminal = Terminal::open(desk, "tale", 160, 40);
        terminal.sees("Do ›").sees("Contradictions ·");
        terminal
    }

    #[test]
    fn a_correction_is_all_that_the_next_record_says() {
        let server = narrator(|last, _| last.contains("hail").then_some(CAPTAIN));
        let desk = story(&server);
        let mut terminal = open(&desk);
        terminal.send("hail her\r").sees(CAPTAIN).sees(" scene 1 ").sees("Sera Quill: your captain");
        terminal.send("wait\r").sees("Wave 1").sees("scene 2");
        assert!(last_scene(&server).part("record").contains("captain"));
        terminal
            .command("add a note")
            .sees("Used in 1")
            .send("\rSera is my sister\r")
            .sees("1 scene written with the old version: number 2");
        terminal.escape("Noted").send("hail again\r").sees("correction may not have taken");
        wait_until("the update", || server.asked("facts").iter().any(|it| it.part("chapter").contains("hail again")));
        terminal.send("wait\r").sees("Wave 3").sees(" scene 4 ");
        for record in server.asked("prose")[2..].iter().map(|it| it.part("record")) {
            assert!(record.contains("Sera is my sister") && !record.contains("captain"), "{record}");
        }
        terminal.send(&ctrl('b')).sees("Your 1 note stayed").loses("Wave 3").sees("Sera is my sister").quit();
    }

    #[test]
    fn a_move_sent_while_the_narrator_writes_follows_the_scene() {
        let gate = std::sync::Arc::<std::sync::atomic::AtomicUsize>::default();
        let own = gate.clone();
        let server = Server::start(move |sent| {
            let scene = if sent.part("story").contains("You row") { "The oars bite." } else { "Fog lifts. Gulls cry." };
            (sent.asks() == "prose").then(|| Answer { gate: Some(own.clone()), ..Answer::text(scene) })
        });
        let desk = story(&server);
        let mut terminal = open(&desk);
        terminal.send("wait\r").sees("Gulls cry").send("row\r").sees("your move follows");
        gate.store(1, std::sync::atomic::Ordering::SeqCst);
        terminal.sees("The oars bite").sees(" scene 2 ").quit();
        assert!(desk.read("tale/chapters/001.md").ends_with("Gulls cry.\n\n> You row.\n\nThe oars bite.\n"));
    }

    #[test]
    fn the_audit_a_pin_the_settings_and_the_tree_each_reach_the_next_request() {
        let server = narrator(|last, _| last.contains("hail").then_some(CAPTAIN));
        let desk = story(&server);
        add_lore(&desk, "tale", &[json!({"key": ["never said"], "content": "Eels guard the weir."})]);
        play(&desk, "hail wait");
        let mut terminal = open(&desk);
        terminal.sees("Sera Quill: your captain").command("audit the five").sees("Audit, 1 of");
        terminal.send("2").sees("Fix the entry").send(&format!("{}Sera is a smuggler\r", ctrl('u')));
        terminal.sees("The audit is done").sees("Sera is a smuggler");
        terminal.command("set your persona").sees("Persona").send("\tA tired ferryman\r").loses("Persona");
        terminal.mouse(0, "Eels guard").send("p").sees("◆").send(ESC).sees("do/say/direct");
        terminal.send(&ctrl('o')).sees("Branches").send("hail\r").sees("What you left is in the tree");
        terminal.send("row\r").sees("Wave 2").quit();
        let sent = last_scene(&server);
        assert!(sent.system().contains("A tired ferryman") && sent.system().contains("Eels guard the weir"));
        assert!(sent.part("record").contains("Sera is a smuggler") && !sent.part("story").contains("You wait"));
    }

    #[test]
    fn a_paste_waits_for_enter_and_takes_are_flipped_through() {
        let server = narrator(|_, count| (count == 0).then_some(SHATTERED));
        let desk = story(&server);
        let mut terminal = open(&desk);
        terminal.send("\x1b[200~climb up\nand look\n\x1b[201~").sees("and look");
        assert!(server.asked("prose").is_empty());
        terminal.send("\r").sees("> You climb up and look.").sees("destroyed");
        terminal.send(&ctrl('r')).sees("take 2 of 2").sees("Wave 1").loses("destroyed");
        terminal.send(LEFT).sees("take 1 of 2").sees("destroyed").quit();
    }

    #[test]
    fn the_player_does_not_wait_for_the_journal() {
        let server = Server::start(|sent| {
            Some(match sent.asks() {
                "prose" => Answer::text(&format!("After {} moves.", sent.part("story").matches("> You").count())),
                _ => Answer::ending("", None).hanging(),
            })
        });
        let desk = story(&server);
        let mut terminal = open(&desk);
        for moves in 1..=6 {
            terminal.send("wait\r").sees(&format!("After {moves} moves.")).sees(&format!(" scene {moves} "));
            terminal.sees(&format!("{} to read", moves + 1));
        }
        terminal.quit();
    }
}

#[test]
fn a_note_on_one_character_leaves_the_facts_of_another_whom_it_names() {
    let server = narrator(|_, _| {
        Some("Odile has amber eyes. Her brother Tomas comes in. Tomas has green eyes. “Well,” Odile says.")
    });
    let desk = story(&server);
    play(&desk, "wait");
    for note in ["Tomas: brown eyes; fond of Odile", "Tomas, Odile's brother, has brown eyes"] {
        desk.write("tale/story/journal.toml", format!("[[note]]\nkind = \"character\"\ntext = \"{note}\"\n"));
        let journal = desk.run("journal tale").out;
        assert!(journal.contains("amber eyes") && !journal.contains("green eyes"), "{journal}");
    }
}

#[test]
fn a_scene_that_follows_a_correction_is_right_and_one_that_goes_back_on_it_is_not() {
    let scenes = [
        "Tobin has green eyes. Tobin is your brother. “Well,” Tobin says.",
        "Tobin, your cousin, looks up. Tobin has grey eyes.",
        "Tobin has green eyes.",
    ];
    let server = narrator(move |_, count| scenes.get(count).copied());
    let desk = story(&server);
    desk.run("play tale wait look");
    let found = desk.json("check tale")["findings"].to_string();
    assert!(found.contains("were green") && found.contains("was your brother"), "{found}");
    desk.write(
        "tale/story/journal.toml",
        "[[note]]\nkind = \"character\"\ntext = \"Tobin: your cousin; grey eyes\"\nscene = 2\n",
    );
    assert_eq!(desk.json("check tale")["findings"], json!([]));
    desk.run("play tale wait");
    assert!(desk.json("check tale")["findings"].to_string().contains("are green, but they were grey"));
}

#[test]
fn a_text_that_two_books_hold_is_sent_once() {
    let desk = novel_with(&[json!({"key": ["gull"], "content": "Gulls nest here."})]);
    desk.write("copy.json", desk.read("lore.json"));
    assert_eq!(desk.run("import copy.json --into book").code, 0);
    let entries = desk.json("journal book --scan gull")["entries"].clone();
    let own: Vec<_> = list(&entries).iter().filter(|it| it["lore"] == true).map(|it| it["active"] == true).collect();
    assert!(own.len() == 2 && own[0] != own[1], "{entries}");
}
