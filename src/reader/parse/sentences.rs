//! Sentences, and within them the stretches that are all speech or all narration.

use std::ops::Range;

use super::tokens::LINE_END;
use super::{Quote, Token};
use crate::reader::lexicon::{self, Class, Tag};

#[derive(Clone, Debug, Default)]
pub struct Segment {
    pub tokens: Range<usize>,
    pub sentence: usize,
    /// The speech that it is part of.
    pub quote: Option<usize>,
    pub opens_sentence: bool,
    pub question: bool,
    pub phrases: Range<usize>,
    pub clauses: Range<usize>,
}

/// Text with no full stops is cut here, so that no later step meets an endless sentence.
const LONGEST_SENTENCE: usize = 250;

pub fn split(tokens: &[Token], quotes: &[Quote]) -> (Vec<Range<usize>>, Vec<Segment>) {
    let mut sentences = Vec::new();
    let mut start = 0;
    let closes_quote = |at: usize| quotes.binary_search_by_key(&at, |quote| quote.tokens.end).is_ok();
    for at in 0..tokens.len() {
        let cut_off = tokens[at].word == "—" && closes_quote(at + 1);
        if at < start || tokens[at].tag != Tag::Stop && !cut_off && at - start < LONGEST_SENTENCE {
            continue;
        }
        let attached = |next: &usize| {
            matches!(tokens[*next].tag, Tag::Quote | Tag::Stop) && tokens[*next].start == tokens[next - 1].end
        };
        let end = at + 1 + (at + 1..tokens.len()).take_while(attached).count();
        let next = tokens[end..].iter().find(|token| token.is_word());
        let tag_follows = tokens[at].word != "." && closes_quote(at + 1) && starts_with_tag(&tokens[end..]);
        if next.is_none_or(|next| next.capitalised || next.number.is_some() || tokens[at].word == ".") && !tag_follows
            || tokens[end - 1].word == LINE_END
            || at - start >= LONGEST_SENTENCE
        {
            sentences.push(start..end);
            start = end;
        }
    }
    if start < tokens.len() {
        sentences.push(start..tokens.len());
    }
    let segments =
        sentences.iter().enumerate().flat_map(|(index, range)| segments(tokens, quotes, index, range)).collect();
    (sentences, segments)
}

/// "Mara asked", after a question mark or exclamation mark that ends her speech.
fn starts_with_tag(tokens: &[Token]) -> bool {
    let mut words = tokens.iter().take_while(|token| token.is_word()).take(4).skip_while(|token| token.capitalised);
    words.next().is_some_and(|verb| lexicon::look_up(&verb.word).verb.classes.has(Class::Speech))
}

fn segments(tokens: &[Token], quotes: &[Quote], sentence: usize, range: &Range<usize>) -> Vec<Segment> {
    let mut found: Vec<Segment> = Vec::new();
    let mut at = range.start;
    while at < range.end {
        let next = quotes.partition_point(|quote| quote.tokens.end <= at);
        let quote = quotes.get(next).filter(|quote| quote.tokens.start <= at);
        let end =
            quote.map_or(quotes.get(next).map_or(range.end, |it| it.tokens.start), |it| it.tokens.end).min(range.end);
        if let Some(first) = (at..end).find(|&index| tokens[index].is_word()) {
            let last = (first..end).rfind(|&index| tokens[index].tag != Tag::Quote).unwrap_or(first);
            found.push(Segment {
                tokens: first..last + 1,
                sentence,
                quote: quote.map(|_| next),
                opens_sentence: found.is_empty() || quote.is_some(),
                question: tokens[last].word.contains('?'),
                ..Segment::default()
            });
        }
        at = end;
    }
    found
}
