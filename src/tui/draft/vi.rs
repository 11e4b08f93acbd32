//! The grammar of the vi keymap: a count, an operator, and a movement or an object. A "line" is a paragraph.

use std::ops::Range;

use super::Motion;
use super::rows::Rows;
use crate::manuscript::graphemes;

const LARGEST_COUNT: usize = 9999;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Move(Motion),
    /// `w`, `b` and `e`, or their capitals.
    Word(char),
    /// `f`, `F`, `t` or `T`, and the character sought.
    Seek(char, char),
    /// `i` or `a`, and `w`, `s`, `p`, a quote or a bracket.
    Object {
        around: bool,
        kind: char,
    },
    Paragraphs,
    Selection,
}

#[derive(Debug, PartialEq)]
pub enum ViCommand {
    Unfinished,
    Unknown,
    Go(Target),
    /// `d`, `c`, `y` or `~`.
    Operate(char, Target),
    Overwrite(char),
    /// A key that is a whole command.
    Plain(char),
}

fn counted(keys: &str) -> (usize, &str) {
    let rest = if keys.starts_with('0') { keys } else { keys.trim_start_matches(|c: char| c.is_ascii_digit()) };
    let count = if rest.len() == keys.len() { Ok(1) } else { keys[..keys.len() - rest.len()].parse() };
    (count.unwrap_or(LARGEST_COUNT).min(LARGEST_COUNT), rest)
}

fn target(keys: &[char], takes_object: bool) -> Result<Target, ViCommand> {
    let motion = match *keys {
        [] | ['g' | 'f' | 'F' | 't' | 'T'] => return Err(ViCommand::Unfinished),
        ['i' | 'a'] if takes_object => return Err(ViCommand::Unfinished),
        [side @ ('i' | 'a'), kind] => return Ok(Target::Object { around: side == 'a', kind }),
        [way @ ('f' | 'F' | 't' | 'T'), sought] => return Ok(Target::Seek(way, sought)),
        [key @ ('w' | 'b' | 'e' | 'W' | 'B' | 'E')] => return Ok(Target::Word(key)),
        ['h'] => Motion::Left,
        ['l' | ' '] => Motion::Right,
        ['j'] | ['g', 'j'] => Motion::Down,
        ['k'] | ['g', 'k'] => Motion::Up,
        ['0' | '^'] => Motion::ParagraphStart,
        ['$'] => Motion::ParagraphEnd,
        ['g', '0' | '^'] => Motion::RowStart,
        ['g', '$'] => Motion::RowEnd,
        ['('] => Motion::SentenceBack,
        [')'] => Motion::SentenceOn,
        ['{' | '-'] => Motion::ParagraphBack,
        ['}' | '+'] => Motion::ParagraphOn,
        ['g', 'g'] => Motion::Start,
        ['G'] => Motion::End,
        _ => return Err(ViCommand::Unknown),
    };
    Ok(Target::Move(motion))
}

/// The command that some keys make, and its count.
pub fn parse(keys: &str, is_selecting: bool) -> (usize, ViCommand) {
    let (count, keys) = counted(keys);
    let keys = match keys {
        "x" | "X" | "D" if is_selecting => "d",
        "s" | "S" | "C" if is_selecting => "c",
        "x" => "dl",
        "X" => "dh",
        "s" => "cl",
        "S" => "cc",
        "D" => "d$",
        "C" => "c$",
        "Y" => "yy",
        "~" if !is_selecting => "~l",
        keys => keys,
    };
    let command = match keys.chars().collect::<Vec<_>>()[..] {
        [operator @ ('d' | 'c' | 'y' | '~')] if is_selecting => ViCommand::Operate(operator, Target::Selection),
        [operator @ ('d' | 'c' | 'y' | '~'), ..] => {
            let (times, rest) = counted(&keys[1..]);
            let rest: Vec<char> = rest.chars().collect();
            let target = if rest == [operator] { Ok(Target::Paragraphs) } else { target(&rest, true) };
            return (
                (count * times).min(LARGEST_COUNT),
                target.map_or_else(|it| it, |it| ViCommand::Operate(operator, it)),
            );
        }
        ['r' | 'Z'] => ViCommand::Unfinished,
        ['r', with] => ViCommand::Overwrite(with),
        ['Z', 'Z'] => ViCommand::Plain('Z'),
        ref keys => match (target(keys, is_selecting), keys) {
            (Err(ViCommand::Unknown), &[key]) => ViCommand::Plain(key),
            (target, _) => target.map_or_else(|it| it, ViCommand::Go),
        },
    };
    (count, command)
}

impl Rows<'_> {
    /// Space, a word, or punctuation. To the capital movements, all that is not space is a word.
    fn class(&self, at: usize, is_capital: bool) -> u8 {
        match self.text[at..self.bounds.end].chars().next() {
            Some(c) if c.is_alphanumeric() || is_capital && !c.is_whitespace() => 1,
            Some(c) if !c.is_whitespace() => 2,
            _ => 0,
        }
    }

    /// The run of one class around a position.
    pub fn run(&self, at: usize, is_capital: bool) -> Range<usize> {
        let is_like = |other: usize| self.class(other, is_capital) == self.class(at, is_capital);
        let (mut start, mut end) = (at, at);
        while start > self.bounds.start && is_like(self.before(start)) {
            start = self.before(start);
        }
        while end < self.bounds.end && is_like(end) {
            end = self.after(end);
        }
        start..end
    }

    /// Where a movement by word or to a character leads, and whether an operator takes the character there too.
    pub fn vi_target(&self, at: usize, target: Target) -> Option<(usize, bool)> {
        Some(match target {
            Target::Word(key) => match (key.to_ascii_lowercase(), key.is_uppercase()) {
                ('w', capital) => (self.past_space(self.run(at, capital).end), false),
                ('b', capital) => (self.run(self.before_space(at), capital).start, false),
                (_, capital) => (self.before(self.run(self.past_space(self.after(at)), capital).end), true),
            },
            Target::Seek(way, sought) => {
                let (paragraph, plain) = (self.paragraph(at), |c| straight(c) == sought || c == sought);
                let next = self.after(at).min(paragraph.end);
                let ahead = || self.text[next..paragraph.end].find(plain).map(|it| next + it);
                let behind = || self.text[paragraph.start..at].rfind(plain).map(|it| paragraph.start + it);
                match way {
                    'f' => (ahead()?, true),
                    't' => (self.before(ahead()?), true),
                    'F' => (behind()?, false),
                    _ => (self.after(behind()?), false),
                }
            }
            Target::Move(Motion::Left) => (self.before(at).max(self.paragraph(at).start), false),
            Target::Move(Motion::Right) => (self.after(at).min(self.paragraph(at).end), false),
            Target::Move(motion) => (self.target(at, motion), false),
            _ => return None,
        })
    }

    pub fn object(&self, at: usize, around: bool, kind: char) -> Option<Range<usize>> {
        let paragraph = self.paragraph(at);
        let inner = match kind {
            'w' | 'W' => self.run(at, kind == 'W'),
            's' => {
                let sentence = self.sentence(at);
                sentence.start..sentence.start + self.text[sentence].trim_end().len()
            }
            'p' => return Some(paragraph.start..if around { self.past_space(paragraph.end) } else { paragraph.end }),
            _ => {
                let (opens, closes) = match kind {
                    '"' => ("\"“", "\"”"),
                    '\'' => ("'‘", "'’"),
                    '(' | ')' | 'b' => ("(", ")"),
                    '*' => ("*", "*"),
                    '_' => ("_", "_"),
                    _ => return None,
                };
                let marks = || graphemes(&self.text[paragraph.clone()]).map(|(own, it)| (paragraph.start + own, it));
                let open = marks().filter(|(own, it)| *own <= at && opens.contains(it)).last()?.0;
                let close = marks().find(|(own, it)| *own > open && closes.contains(it))?.0;
                return Some(if around { open..self.after(close) } else { self.after(open)..close });
            }
        };
        Some(inner.start..if around { self.past_space(inner.end).min(paragraph.end).max(inner.end) } else { inner.end })
    }
}

fn straight(c: char) -> char {
    match c {
        '“' | '”' => '"',
        '‘' | '’' => '\'',
        _ => c,
    }
}
