//! A narrator's reply as a scene. On the page `>` starts a move, but in a reply it may as well quote a letter.

use crate::manuscript::{is_move, one_line};
use crate::workflow::writing::tidied;

/// A paragraph with one of these may be introducing a quotation.
const OF_WRITING: &str = "letter note sign read reads written writes wrote writing inscription inscribed message screen page \
    scrawl scrawled carved etched engraved painted printed text words plaque scroll telegram card paper parchment ink \
    journal diary entry verse poem song sings epitaph notice poster label terminal display envelope headline";
/// After “You” or “I”, these state something, as a letter does. Any other word there is an action.
const STATING: &str = "am are was were have had has will would shall should must may might can cannot can't could do \
    don't did didn't won't never always know knew hope fear owe love miss wish who and of";
const COMMANDS: &str = "go look open close take get drop ask tell say talk use examine search walk run climb enter leave \
    follow attack wait read give put push pull knock light pick turn continue north south east west inventory";

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(&word.replace('’', "'")))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && !"'’".contains(c)).filter(|word| !word.is_empty())
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}

/// Whether a line that starts with `>` is the player acting. `before` is the line above it that has words.
fn is_players_move(line: &str, before: &str) -> bool {
    let text = unmarked(line);
    let mut own = words(text);
    let [first, second] = [(); 2].map(|()| own.next().unwrap_or_default());
    let acts = has("you i we", first) && !has(STATING, second) && !second.ends_with("ed");
    let is_announced = is_move(before) || before.trim_end_matches(['*', '_', ' ']).ends_with(':');
    if text.starts_with("((") || text.starts_with("You say, ") || text == "…" {
        true
    } else if is_announced || text.starts_with(['*', '_']) {
        false
    } else if words(before).any(|word| has(OF_WRITING, word)) {
        acts && first.eq_ignore_ascii_case("you")
    } else {
        acts || has(COMMANDS, first) && !text.starts_with(['"', '“']) || text.starts_with(char::is_lowercase)
    }
}

/// A narrator that goes on to make the player's next move is cut off there. One that repeats their last has that left out.
pub fn scene_in(reply: &str, last_move: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    for line in reply.lines().filter(|line| !unmarked(line).is_empty()) {
        let is_echo = one_line(unmarked(line)) == one_line(unmarked(last_move));
        match lines.last() {
            None if is_move(line) && (is_echo || is_players_move(line, "")) => {}
            Some(before) if is_move(line) && is_players_move(line, before) => break,
            _ => lines.push(line),
        }
    }
    tidied(&lines.into_iter().map(unmarked).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quotation_stays_and_a_move_ends_the_scene() {
        for (lead, line, stays) in [
            ("Oda hands you a note.", "> Meet me at the weir.", true),
            ("The letter is short.", "> You must not come.\n>\n> I sold the boat.", true),
            ("Chalked on the door:", "> Go home.", true),
            ("The phone buzzes with a text.", "> where r u", true),
            ("The crowd takes it up.", "> Low lies the river", true),
            ("Oda hands you a note.", "> You unfold it.", false),
            ("Oda waits.", "> I draw my knife.", false),
            ("Oda waits.", "> open the door", false),
            ("Oda waits.", "> Ask about the weir.", false),
            ("She asks:", "> You say, “No.”", false),
        ] {
            let scene = scene_in(&format!("> You wait.\n\n{lead}\n\n{line}\n\nShe leaves."), "> You wait.");
            assert!(scene.starts_with(lead) && !scene.contains('>'), "{scene}");
            assert_eq!(scene.ends_with("She leaves."), stays, "{line}");
        }
    }
}
