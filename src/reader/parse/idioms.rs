//! Finds the turns of phrase listed in `words/idioms.txt`.

use std::ops::Range;

use super::Token;
use crate::reader::lexicon::{self, Idiom, Tag};

#[derive(Clone, Debug)]
pub struct IdiomMatch {
    pub idiom: Idiom,
    pub tokens: Range<usize>,
}

fn is_person(token: &Token) -> bool {
    matches!(token.tag, Tag::Pronoun | Tag::Possessive | Tag::Name) && token.word != "it"
}

pub fn find(tokens: &[Token]) -> Vec<IdiomMatch> {
    let (mut found, open) = (Vec::new(), lexicon::idioms_from("X"));
    for (start, token) in tokens.iter().enumerate() {
        for (idiom, phrase) in lexicon::idioms_from(&token.word).iter().chain(if is_person(token) { open } else { &[] })
        {
            let mut at = start;
            let fits = phrase.split('_').all(|word| {
                let fits =
                    tokens.get(at).is_some_and(|token| if word == "X" { is_person(token) } else { token.word == word });
                if word == "X" {
                    at += usize::from(tokens.get(at + 1).is_some_and(|next| next.tag == Tag::Genitive));
                }
                at += 1;
                fits
            });
            if fits {
                found.push(IdiomMatch { idiom: *idiom, tokens: start..at });
            }
        }
    }
    found
}
