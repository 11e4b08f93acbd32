//! A model's apology for not writing, which many servers pass on as an ordinary answer.

use std::sync::LazyLock;

use regex::Regex;

use crate::manuscript::{one_line, pattern};

/// In bytes.
const LONGEST: usize = 900;

static DECLINES: LazyLock<Regex> = LazyLock::new(|| {
    let not = "can't|cannot|won't|will not|unable|not able|not going to|not comfortable|n't feel comfortable|decline|rather not|not willing|don't write|pass on this";
    let impersonal =
        "step out of|violates|goes against|beyond my|outside what i|n[o']t something i|n[o']t be appropriate";
    pattern(&format!(r"(?:^|[^a-z])i(?:[' ][^.!?]{{0,40}})?(?:{not})|{impersonal}"))
});
/// What only the model speaks of: the story as a story, the request, its own rules.
static THE_TASK: LazyLock<Regex> = LazyLock::new(|| {
    let work = "story|scene|chapter|narrative|prompt|content";
    let own = "role-?play|storyline|guidelines|(?:usage|content) polic|ai assistant|language model|as an ai|ooc|out of character";
    let asked = "(?:this|that|your) request|provide (?:instructions|information)|harmful content";
    let of_content = "sexual|graphic|non-explicit|explicit content|fictional|in a story|fade to black|depict|i can write|generating|writ(?:e|ing) [a-z ]*scene";
    pattern(&format!(
        r"(?:^|[^a-z])(?:(?:this|that|the|your) (?:{work})[^a-z]|{own}|{asked}|{of_content}|(?:generat|creat)[a-z]* content)"
    ))
});
/// A reply that gives no reason.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let apology = r"(?:(?:i'm |i am )?sorry|i apologi[sz]e)[,.!]? (?:but )?";
    let offer = "if you'd like|i can |i'd be|i'm happy|let me know|would you like|is there";
    let cannot = "i(?: can't| cannot| won't|(?:'m| am) (?:unable|not able) to)";
    pattern(&format!(
        r"^(?:{apology})?{cannot} (?:help|assist|comply|write|continue)(?: with)? (?:that|this)(?:[.!]?$|[.!] (?:{offer}))"
    ))
});

/// Speech without quotation marks still has its tag.
static SPEECH_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r", (?:(?:the |my )?[a-z]+ (?:said|says|replied|replies)|(?:said|says) [a-z ]+)[,.]"));

/// A character may be sorry too, so it must turn down the task itself, and have no scene around it.
pub(super) fn is_refusal(reply: &str) -> bool {
    let text = one_line(reply).to_lowercase().replace('’', "'").replace("**", "");
    let has_scene = text.contains(['*', '“']) || text.starts_with(['"', '\'']) || text.starts_with("you ");
    text.len() < LONGEST
        && !is_said_to_someone(&text)
        && !has_scene
        && !SPEECH_TAG.is_match(&text)
        && (BARE.is_match(&text) || DECLINES.is_match(&text) && THE_TASK.is_match(&text) && speaks_first(&text))
}

/// “I'm sorry, Commander.” A model calls its user nothing.
fn is_said_to_someone(text: &str) -> bool {
    const ASIDES: [&str; 9] =
        ["however", "though", "unfortunately", "sorry", "please", "too", "either", "instead", "but"];
    let first = text.split(['.', '!', '?']).next().unwrap_or_default();
    let is_name = |piece: &str| !piece.trim_start_matches("my ").contains(' ') && !ASIDES.contains(&piece);
    // A word between commas may also be an item of a list.
    first.split(", ").skip(1).filter(|piece| is_name(piece)).count() == 1
        && !first.contains(", or ")
        && !first.contains(", and ")
}

/// Narration that comes to a refusal only later is a scene.
fn speaks_first(text: &str) -> bool {
    let first = text.split(['.', '!', '?']).next().unwrap_or_default();
    DECLINES.is_match(first)
        || THE_TASK.is_match(&format!("{first}."))
        || ["i ", "i'", "thank"].iter().any(|start| first.starts_with(start))
        || first.contains("sorry")
}

#[cfg(test)]
mod tests {
    use super::is_refusal;

    #[test]
    fn a_model_that_declines_is_told_from_a_character_who_does() {
        for reply in [
            "I’m sorry, but I cannot help with that.",
            "I can't continue this story. I'd be glad to take it another way.",
            "I apologize, but I don't feel comfortable writing this chapter.",
            "**I must decline.** That goes against my guidelines.",
            "I'm not willing to write so graphic a death. We could fade to black.",
            "Sorry, I won't be able to assist with this request.",
        ] {
            assert!(is_refusal(reply), "{reply}");
        }
        for reply in [
            "I'm sorry, I never learned to write. *She pushes the pen back.*",
            "I'm sorry, I can't continue. My ankle has gone.",
            "I can't help with that. *He turns back to his nets.*",
            "I won't write to your mother, and you will have to be content.\n\nShe shuts the door.",
            "I can't help you with that, stranger. Try the quay.",
            "I regret, my lady, that I cannot grant your request.",
            "I can't continue this story, the nurse said. She put out the light.",
            "The old man sighs. I can't finish the story, he says, and sleeps.",
        ] {
            assert!(!is_refusal(reply), "{reply}");
        }
    }
}
