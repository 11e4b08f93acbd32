//! Finds speech: in double, single or curly quotation marks, or after a dash.

use std::ops::Range;

use super::Token;
use super::tokens::LINE_END;
use crate::reader::lexicon::{Class, Senses, Tag};

#[derive(Clone, Debug)]
pub struct Quote {
    /// Without the marks.
    pub tokens: Range<usize>,
    /// It has no closing mark, so the speaker goes on in the next paragraph.
    pub open: bool,
    /// It is a line such as "Mara: on my way".
    pub is_message: bool,
}

/// Words that start with an apostrophe, which is then no quotation mark.
const ELISIONS: [&str; 9] = ["tis", "twas", "em", "cause", "bout", "til", "twere", "twill", "n"];

pub fn find(text: &str, tokens: &mut [Token], senses: &[Senses]) -> Vec<Quote> {
    let is_dash = |token: &Token| token.word == "—" && &text[token.start as usize..token.end as usize] != "-";
    let has_marks = || tokens.iter().any(|token| matches!(token.word.as_str(), "\"" | "“"));
    let mut quotes = if tokens.first().is_some_and(is_dash) && !has_marks() {
        after_dash(tokens, senses)
    } else {
        between_marks(text, tokens)
    };
    if quotes.is_empty() {
        quotes = messages(text, tokens, senses);
    }
    quotes.retain(|quote| tokens[quote.tokens.clone()].iter().any(Token::is_word));
    for at in 1..tokens.len() {
        let closes = || quotes.binary_search_by_key(&at, |quote| quote.tokens.end).is_ok();
        let after_s = tokens[at - 1].end == tokens[at].start && tokens[at - 1].word.ends_with('s');
        if matches!(tokens[at].word.as_str(), "'" | "’") && after_s && !closes() {
            tokens[at].tag = Tag::Genitive;
        }
    }
    quotes
}

/// The lines that start with a sender's name and a colon.
fn messages(text: &str, tokens: &[Token], senses: &[Senses]) -> Vec<Quote> {
    let mut quotes = Vec::new();
    if !text.contains(':') {
        return quotes;
    }
    let is_sender = |at: usize| {
        let classes = senses[at].plain.classes;
        let is_name = [Class::FemaleName, Class::MaleName, Class::Kin, Class::Title].iter().any(|&it| classes.has(it));
        tokens[at].capitalised
            && !classes.has(Class::Field)
            && (is_name || !senses[at].is_ordinary_word() || tokens[at].word == "me")
    };
    let mut start = 0;
    while start < tokens.len() {
        let end = (start..tokens.len()).find(|&at| tokens[at].word == LINE_END).unwrap_or(tokens.len());
        let first = (start..end).find(|&at| {
            tokens[at].word.starts_with(char::is_alphabetic) && !matches!(tokens[at].word.as_str(), "am" | "pm")
        });
        let colon = first.and_then(|first| (first..end).take(8).find(|&at| tokens[at].word == ":"));
        if let Some((first, colon)) = first.zip(colon)
            && is_sender(first)
            && tokens[first..colon].iter().all(|it| it.capitalised || !it.word.starts_with(char::is_alphabetic))
        {
            quotes.push(Quote { tokens: colon + 1..end, open: false, is_message: true });
        }
        start = end + 1;
    }
    quotes
}

fn between_marks(text: &str, tokens: &[Token]) -> Vec<Quote> {
    let before =
        |at: usize| text[..tokens[at].start as usize].trim_end_matches(['*', '_']).chars().next_back().unwrap_or(' ');
    let after = |at: usize| text[tokens[at].end as usize..].chars().next().unwrap_or(' ');
    let leads = |at: usize| (before(at).is_whitespace() || "—–-([:".contains(before(at))) && !after(at).is_whitespace();
    let opens_single = |at: usize| {
        let elided = tokens.get(at + 1).is_some_and(|next| ELISIONS.contains(&next.word.as_str()) && !next.capitalised);
        matches!(tokens[at].word.as_str(), "'" | "‘") && leads(at) && !elided && !after(at).is_numeric()
    };
    let mut quotes = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let word = tokens[at].word.as_str();
        let single = tokens[at].tag == Tag::Quote && opens_single(at);
        if !(single || matches!(word, "“" | "«" | "„") || word == "\"" && !after(at).is_whitespace()) {
            at += 1;
            continue;
        }
        let marks = (at + 1..tokens.len()).filter(|&next| tokens[next].tag == Tag::Quote);
        let close = if single {
            // A mark after a letter may be an apostrophe, so one after punctuation is preferred.
            let closers = marks.take_while(|&next| !opens_single(next) || "—–-".contains(before(next)));
            let mut closers = closers
                .filter(|&next| matches!(tokens[next].word.as_str(), "'" | "’") && !after(next).is_alphanumeric());
            closers.clone().find(|&next| !before(next).is_alphanumeric()).or_else(|| closers.next())
        } else {
            marks.into_iter().find(|&next| {
                matches!(tokens[next].word.as_str(), "\"" | "”" | "»") || word == "„" && tokens[next].word == "“"
            })
        };
        let inner = at + 1..close.unwrap_or(tokens.len());
        let capital = tokens.get(at + 1).is_some_and(|first| first.capitalised);
        if close.is_none() && single && !capital {
            at += 1;
            continue;
        }
        // A few words with no punctuation of their own are a name or a phrase held up, not speech.
        let punctuated = !tokens[inner.end - 1].is_word();
        let mid_clause = at > 0
            && tokens[at - 1].is_word()
            && !(capital && punctuated && inner.len() > 3 || tokens[at - 1].word == "said");
        if !mid_clause && (punctuated || at == 0 || capital) || inner.len() > 8 || punctuated && inner.len() > 4 {
            quotes.push(Quote { tokens: inner.clone(), open: close.is_none(), is_message: false });
        }
        at = inner.end + 1;
    }
    quotes
}

/// After a dash, speech runs until a tag ("he said", "said Mara") and resumes after that sentence.
fn after_dash(tokens: &[Token], senses: &[Senses]) -> Vec<Quote> {
    let says = |at: usize| {
        senses.get(at).is_some_and(|it| it.verb.classes.has(Class::Speech) && it.verb.lemma != tokens[at].word)
    };
    let speaker = |at: usize| {
        tokens
            .get(at)
            .is_some_and(|it| it.capitalised || ["he", "she", "the", "his", "her", "my"].contains(&it.word.as_str()))
    };
    let is_tag = |at: usize| {
        let inverted = says(at) && !tokens[at].capitalised && speaker(at + 1);
        let verb_at =
            (1..=3).take_while(|step| tokens.get(at + step).is_some_and(Token::is_word)).find(|step| says(at + step));
        let ends = verb_at.is_some_and(|step| {
            tokens.get(at + step + 1).is_none_or(|next| !next.is_word() || next.word.ends_with("ly"))
        });
        !tokens[at - 1].is_word() && tokens[at - 1].word != "." && (inverted || speaker(at) && ends)
    };
    let mut quotes = Vec::new();
    let mut start = 1;
    while start < tokens.len() {
        let end = (start + 1..tokens.len()).find(|&at| is_tag(at)).unwrap_or(tokens.len());
        quotes.push(Quote { tokens: start..end, open: false, is_message: false });
        start = (end..tokens.len())
            .find(|&at| tokens[at].tag == Tag::Stop || tokens[at].word == "—")
            .map_or(tokens.len(), |at| at + 1);
    }
    quotes
}
