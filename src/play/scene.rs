//! A narrator's reply as a scene. On the page `>` starts a move, but in a reply it may as well quote a letter.

use crate::drafting::tidied;
use crate::manuscript::{is_move, one_line};

/// A paragraph with one of these may be introducing a quotation.
const OF_WRITING: &str = "letter letters note sign read reads written writes wrote writing inscription inscribed message screen \
    page scrawl scrawled carved etched engraved painted printed stamped chalked stitched text words line lines plaque plate \
    scroll telegram card paper scrap slip parchment ink journal diary log entry verse poem song sing sings chant chants \
    epitaph notice poster label terminal display envelope headline phone radio speaker voice recording spells recites";
/// After “You” or “I”, these state something, as a letter does. Any other word there is an action.
const STATING: &str = "am are was were have had has will would shall should must may might can cannot can't could do \
    don't did didn't won't never always know knew hope fear owe love miss wish who and of took left went saw found told \
    sold made gave came thought kept lost hid said heard broke";

/// No player starts a move with one of these.
const OPENS_A_SAYING: &str = "never don't dont do beware here if dear to for no all when the a an those whoever";
/// In words.
const LONGEST_MOVE: usize = 9;

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(&word.replace('’', "'")))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphabetic() && !"'’".contains(c)).filter(|word| !word.is_empty())
}

fn unmarked(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t']).trim_end()
}

/// Whether a line that starts with `>` is the player acting, as it is unless something shows it to be a quotation.
/// `before` and `after` are the nearest lines with words.
fn is_players_move(line: &str, before: &str, after: &str) -> bool {
    let text = unmarked(line);
    let mut own = words(text);
    let [first, second] = [(); 2].map(|()| own.next().unwrap_or_default());
    let acts = has("you i we", first) && !has(STATING, second) && !second.ends_with("ed");
    let before = before.trim_end_matches(['*', '_', '"', '”', ' ']);
    if text.starts_with("((") || text.starts_with("You say, ") || text == "…" {
        true
    } else if is_move(before) || before.ends_with(':') {
        false
    } else if before.ends_with('?') {
        true
    } else if acts {
        // A diary may be in the present too, but it says more than a move does.
        !(tells_of_writing(before) && !first.eq_ignore_ascii_case("you") && words(text).count() > LONGEST_MOVE)
    } else {
        let is_addressed = !text.starts_with(['"', '“'])
            && (has("you i we", first)
                || has(OPENS_A_SAYING, first)
                || words(text).any(|word| has("you your me", word)));
        let is_shouted = !text.contains(char::is_lowercase);
        let is_epigraph = text.contains(" — ") && before.is_empty();
        let is_spoken_of = tells_of_writing(before) || words(after).take(8).any(|word| has(OF_WRITING, word));
        !(is_addressed || is_shouted || is_epigraph || is_spoken_of || is_move(after))
    }
}

fn tells_of_writing(text: &str) -> bool {
    words(text).any(|word| has(OF_WRITING, word))
}

/// A narrator that goes on to make the player's next move is cut off there. One that repeats their last has that left out.
pub fn scene_in(reply: &str, last_move: &str) -> String {
    let mut lines: Vec<&str> = Vec::new();
    let mut all = reply.lines().filter(|line| !unmarked(line).is_empty()).peekable();
    while let Some(line) = all.next() {
        let after = all.peek().copied().unwrap_or_default();
        let is_echo = one_line(unmarked(line)) == one_line(unmarked(last_move));
        match lines.last() {
            None if is_move(line) && (is_echo || is_players_move(line, "", after)) => {}
            Some(before) if is_move(line) && is_players_move(line, before, after) => break,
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
            ("The crowd takes it up.", "> Low lies the river\n> and low the land", true),
            ("A scrap flutters out.", "> I took the boat.", true),
            ("Frost forms on the glass.", "> Find me before dawn.", true),
            ("Oda waits.", "> “Yes. Take me across.”", false),
            ("She holds out the letter.", "> I open it.", false),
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
