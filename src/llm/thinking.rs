//! Keeps a model's reasoning and its template's tokens out of its answer, where the server leaves them in the text.

const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";
/// How reasoning opens and closes.
const REASONING: [(&str, &str); 12] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<seed:think>", "</seed:think>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>", "<channel|>"),
    ("<|channel|>analysis", FINAL_CHANNEL),
    ("<|channel|>commentary", FINAL_CHANNEL),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
];
/// The same in plain words, which count only at the very start.
const WORDED_REASONING: [(&str, &str); 3] = [
    ("analysis", "assistantfinal"),
    ("Here is my thought process:", "Here is my response:"),
    ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
];
/// What may stand before the answer's first word.
const OPENINGS: &str = "<|start|>assistant <|im_start|>assistant <start_of_turn>model <|turn>model <|assistant|> \
    <|start_header_id|>assistant<|end_header_id|> <|START_RESPONSE|> <|begin_of_solution|> <|begin_of_text|> <bos> \
    <answer> <response> <|begin_of_box|>";
/// The model's turn ends at one of these. What follows is a turn that it made up.
const ENDINGS: &str = "<|endoftext|> <|end_of_text|> <|im_end|> <|eot_id|> <|eom_id|> <|end|> <|return|> <|call|> \
    <end_of_turn> <turn|> </s> <eos> <｜end▁of▁sentence｜> <|END_RESPONSE|> <|END_OF_TURN_TOKEN|> <|end_of_solution|> \
    <|im_start|> <|start_header_id|> <start_of_turn> <|turn> <|user|> <|assistant|> <｜User｜> [INST] <|eot|> <seed:eos> \
    [|endofturn|] </answer> </response> <|end_of_box|>";

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Opening,
    /// With the tag that will close it.
    Reasoning(&'static str),
    EndOfReasoning,
    Ending,
}

#[derive(Default)]
pub struct Answer {
    shown: String,
    /// Not yet looked through, or perhaps the start of a tag.
    held: String,
    /// The tag that ends the reasoning now under way.
    awaited: Option<&'static str>,
    has_reasoned: bool,
    has_ended: bool,
}

impl Answer {
    /// The answer so far. It can shrink: some templates supply the opening tag, so only the closing one tells.
    pub fn text(&self) -> &str {
        self.shown.trim_start()
    }

    /// The token that some text starts with, or is the start of.
    fn token_at(&self, rest: &str) -> Option<(&'static str, Token)> {
        let fits = |(tag, _): &(&str, Token)| rest.starts_with(tag) || tag.starts_with(rest);
        if let Some(awaited) = self.awaited {
            return Some((awaited, Token::EndOfReasoning)).filter(fits);
        } else if !rest.starts_with(['<', '[', '◁']) {
            let is_start = self.text().is_empty() && !self.has_reasoned;
            let worded = WORDED_REASONING.into_iter().filter(|_| is_start);
            return worded.map(|(open, close)| (open, Token::Reasoning(close))).find(fits);
        }
        let openings = OPENINGS.split(' ').filter(|_| self.text().is_empty()).map(|tag| (tag, Token::Opening));
        let reasoning = REASONING
            .into_iter()
            .flat_map(|(open, close)| [(open, Token::Reasoning(close)), (close, Token::EndOfReasoning)]);
        let is_struck_text =
            |tag: &&str| *tag == "</s>" && rest.starts_with("</s") && self.text().rfind("<s>") > Some(0);
        let endings = ENDINGS.split(' ').filter(|tag| !is_struck_text(tag)).map(|tag| (tag, Token::Ending));
        openings.chain(reasoning).chain(endings).chain([("[END FINAL RESPONSE]", Token::Ending)]).find(fits)
    }

    pub fn push(&mut self, chunk: &str) {
        self.held += chunk;
        let mut done = 0;
        while let Some(next) = self.held[done..].chars().next().filter(|_| !self.has_ended) {
            let Some((tag, token)) = self.token_at(&self.held[done..]) else {
                if self.awaited.is_none() {
                    self.shown.push(next);
                }
                done += next.len_utf8();
                continue;
            };
            if self.held.len() - done < tag.len() {
                break;
            }
            done += tag.len();
            match token {
                Token::Opening => {}
                Token::Reasoning(closing) => (self.awaited, self.has_reasoned) = (Some(closing), true),
                Token::EndOfReasoning => {
                    if !self.has_reasoned {
                        self.shown.clear();
                    }
                    (self.awaited, self.has_reasoned) = (None, true);
                }
                // This one also ends reasoning whose opening the template supplied.
                Token::Ending if tag == "<|end|>" && !self.has_reasoned => self.awaited = Some(FINAL_CHANNEL),
                Token::Ending => self.has_ended = true,
            }
        }
        self.held.drain(..done);
    }

    pub fn finish(mut self) -> String {
        if self.awaited.is_none() && !self.has_ended && !self.held.starts_with("<|") {
            self.shown += &self.held;
        }
        self.shown.trim().to_owned()
    }
}
