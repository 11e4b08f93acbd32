//! The narrator, who gets the card, a compact record and the last few turns, and never the whole transcript.

use crate::brief::Macros;
use crate::ledger::{CharacterCard, Cued, Play, Position};
use crate::llm::{Failure, Reply, Request};
use crate::models::Model;
use crate::models::excerpts::fenced;

const PROMPT: &str = include_str!("prompts/narrator.md");
const RECORD: &str = include_str!("prompts/record.md");

pub struct Staging<'a> {
    pub settings: &'a Play,
    pub card: &'a CharacterCard,
    pub macros: &'a Macros,
    /// Those that fired.
    pub entries: Vec<&'a Cued>,
    /// The last moves and scenes, the oldest first.
    pub messages: &'a [String],
    pub turn: usize,
    /// What the last take of this scene got wrong.
    pub correction: &'a str,
}

impl Staging<'_> {
    /// The lowest in order first, each word for word under its title.
    fn lore(&self, position: Position) -> String {
        let mut own: Vec<&&Cued> = self.entries.iter().filter(|it| it.position == position).collect();
        own.sort_by_key(|it| (it.tier, it.order));
        let entry = |it: &&Cued| match (position, it.title.trim()) {
            (Position::Record, _) => format!("- {}{}\n", it.title, it.content),
            (_, "") => format!("{}\n\n", self.macros.expand(&it.content, self.turn)),
            (_, title) => format!("[{title}]\n{}\n\n", self.macros.expand(&it.content, self.turn)),
        };
        fenced(
            if position == Position::Record { "record" } else { "lore" },
            &own.into_iter().map(entry).collect::<String>(),
        )
    }

    /// A card's own prompt takes the place of ours, which it can bring back with `{{original}}`.
    fn system(&self, with_examples: bool) -> String {
        let (card, part) = (self.card, |tag: &str, text: &str| fenced(tag, &self.macros.expand(text, self.turn)));
        let own = card
            .system_prompt
            .replace("{{Original}}", "{{original}}")
            .replace("{{ORIGINAL}}", "{{original}}")
            .replace("{{original}}", PROMPT.trim());
        let voice = "You also play {{char}}, who is described below, opposite {{user}}. Keep to the manner and the formatting of their first message.";
        let ours = if card.name.is_empty() { PROMPT.trim().into() } else { format!("{}\n\n{voice}", PROMPT.trim()) };
        let persona = if card.name.is_empty() && self.settings.persona.is_empty() {
            String::new()
        } else {
            format!("The player is {{{{user}}}}. {}", self.settings.persona)
        };
        [
            format!(
                "{}\n\n{RECORD}\n",
                self.macros.expand(if own.trim().is_empty() { &ours } else { &own }, self.turn).trim()
            ),
            part("premise", &self.settings.premise),
            self.lore(Position::BeforeCharacter),
            part("character", &card.description),
            part("personality", &card.personality),
            part("scenario", &card.scenario),
            self.lore(Position::AfterCharacter),
            part("player", &persona),
            self.lore(Position::BeforeExamples),
            part(
                "example_dialogue",
                &if with_examples { card.examples.replace("<START>", "* * *") } else { String::new() },
            ),
            self.lore(Position::AfterExamples),
        ]
        .concat()
    }

    fn user(&self, kept: usize) -> String {
        let (messages, part) = (&self.messages[self.messages.len() - kept..], |tag: &str, text: &str| {
            fenced(tag, &self.macros.expand(text, self.turn))
        });
        let mut depths: Vec<usize> = self
            .entries
            .iter()
            .filter_map(|it| if let Position::Depth(depth) = it.position { Some(depth) } else { None })
            .collect();
        depths.sort_unstable();
        depths.dedup();
        let inserted = |left: usize| {
            let lore = depths
                .iter()
                .rev()
                .filter(|depth| (**depth).min(kept) == left)
                .map(|&depth| self.lore(Position::Depth(depth)));
            lore.chain((self.card.note.1.min(kept) == left).then(|| part("note", &self.card.note.0)))
                .collect::<String>()
        };
        let story = messages
            .iter()
            .enumerate()
            .map(|(at, message)| format!("{}{message}\n\n", inserted(kept - at)))
            .chain([inserted(0)]);
        let request = if !self.correction.is_empty() {
            "Your last try at this scene had the faults in <correction>. Write it afresh, without them."
        } else if self.messages.is_empty() {
            "Write the opening scene."
        } else {
            "Write the next scene."
        };
        [
            self.lore(Position::Record),
            fenced("story", &story.collect::<String>()),
            self.lore(Position::AboveNote),
            part("authors_note", &self.settings.note),
            self.lore(Position::BelowNote),
            fenced("correction", self.correction),
            format!("{request}\n\n{}", self.macros.expand(&self.card.last_instructions, self.turn)).trim_end().into(),
        ]
        .concat()
    }
}

/// Where the context is small, the example dialogue gives way first and then the older turns.
pub async fn narrate(model: Model<'_>, staging: &Staging<'_>, on_text: &dyn Fn(&str)) -> Result<Reply, Failure> {
    let tell = async |_| {
        let request = |(with_examples, kept)| Request {
            turns: vec![staging.user(kept)],
            reply_room: (model.client.context() / 6).min(2000),
            ..model.request("narrator", &staging.system(with_examples), None)
        };
        let (all, least) = (staging.messages.len(), staging.messages.len().min(2));
        let mut sizes = [(true, all)].into_iter().chain((least..=all).rev().map(|kept| (false, kept))).map(request);
        let request = sizes.find(|it| model.client.room(it) > 0).unwrap_or_else(|| request((false, least)));
        model.client.send(&request, &mut |text| on_text(text)).await
    };
    model.fitting(0, tell).await
}
