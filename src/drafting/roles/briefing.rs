//! The prompt for a writer or an outliner. It has a fixed budget for each part, so it does not grow with the book.

use crate::brief::{Scene, Scored, render, scored};
use crate::check::Voice;
use crate::ledger::covering;
use crate::llm::likely_tokens;
use crate::manuscript::{Span, grouped};
use crate::models::Story;
use crate::models::excerpts::{clipped, fenced, prose};

pub const WRITER: &str = include_str!("prompts/writer.md");
/// In bytes.
const RECENT_PROSE: usize = 4000;
const SUMMARY: usize = 450;
const SUMMARIES: usize = 3;

pub struct Brief {
    pub system: &'static str,
    pub user: String,
    pub facts: Vec<Scored>,
}

/// What is asked for, after all that is known.
pub struct Order<'a> {
    pub system: &'static str,
    pub scene: Scene<'a>,
    /// Each a tag and its text. These are never cut.
    pub parts: Vec<(&'static str, String)>,
    pub request: String,
}

impl Brief {
    pub fn prompt(&self) -> String {
        format!("{}\n\n{}", self.system, self.user)
    }

    pub fn tokens(&self) -> usize {
        likely_tokens(self.prompt().len())
    }
}

/// "about 2,000 words": as set, or else as long as the author's own chapters are.
pub fn length(story: Story) -> String {
    let by_model = crate::check::authorship(story.book, story.writing).0;
    let mut own: Vec<usize> = story
        .book
        .chapters
        .iter()
        .zip(by_model)
        .filter(|(it, by_model)| !by_model && it.words > 0)
        .map(|it| it.0.words)
        .collect();
    own.sort_unstable();
    let usual = own.get(own.len() / 2).map_or(2000, |words| words.clamp(&800, &4000).next_multiple_of(100));
    format!("about {} words", grouped(story.writing.instructions.words.map_or(usual, |it| it as usize)))
}

impl Order<'_> {
    fn summaries(&self, story: Story, most: usize) -> Vec<(u32, String)> {
        let (book, until) = (story.book, self.scene.before.unwrap_or(u32::MAX).min(self.scene.at));
        let chunks = book.chunks();
        let read = chunks.iter().zip(covering(&story.models.readings, book, &chunks));
        let earlier = read.rev().filter(|(it, _)| it.paragraphs.end <= until).take(most);
        let summaries =
            earlier.filter_map(|(it, own)| Some((it.chapter as u32 + 1, clipped(&own.first()?.summary, SUMMARY))));
        summaries.filter(|it| !it.1.is_empty()).collect::<Vec<_>>().into_iter().rev().collect()
    }

    /// `share` is of each part's usual budget, in hundredths.
    fn at_share(&self, story: Story, voice: Option<&Voice>, share: usize) -> Brief {
        let (book, scene, instructions) = (story.book, &self.scene, &story.writing.instructions);
        // The facts give way last.
        let budget = instructions.brief_tokens as usize * 4 * (2 * share + 10).min(100) / 100;
        let facts = scored(book, story.record, &story.canon.notes, &story.writing.pins, scene, budget);
        let present = match scene.before {
            None => format!("chapter {}", scene.chapter),
            Some(0) => format!("chapter {}, a flashback to before the story", scene.chapter),
            Some(at) => format!(
                "chapter {}, set just before chapter {}; nothing later has happened yet",
                scene.chapter,
                book.chapter_number(at)
            ),
        };
        let facts_text = render(&facts, &self.summaries(story, (SUMMARIES * share).div_ceil(100)), &present);
        let voice = voice.map_or(String::new(), |voice| {
            let examples = voice.examples.iter().take(3 * share / 100).map(|it| format!("\n\nExample: {it}"));
            voice.describe() + &examples.collect::<String>()
        });
        let earlier = (0..scene.at).rev().filter(|&at| book.paragraphs[at as usize].number > 0);
        let mut room = RECENT_PROSE * share.max(10) / 100;
        let slices = earlier.flat_map(|at| book.slices(at, 150).into_iter().rev());
        let mut recent: Vec<Span> = slices
            .take_while(|it| room.checked_sub((it.end - it.start) as usize + 2).map(|left| room = left).is_some())
            .collect();
        recent.reverse();
        let known = [("facts", facts_text), ("voice", voice), ("recent_prose", prose(book, &recent, true))];
        let asked = [("outline", scene.outline.into()), ("style", instructions.style.clone())];
        let parts = known.iter().chain(&asked).chain(&self.parts).map(|(tag, text)| fenced(tag, text));
        let instruction = if scene.instruction.is_empty() {
            String::new()
        } else {
            format!("\nThe author adds: {}", scene.instruction)
        };
        Brief { system: self.system.trim_end(), user: parts.collect::<String>() + &self.request + &instruction, facts }
    }

    /// In full if it fits in `room` bytes, and otherwise with every budget brought down until it does, if it can.
    pub fn brief(&self, story: Story, room: usize) -> Brief {
        let voice = (self.system == WRITER).then(|| Voice::of(story.book, story.writing, None)).flatten();
        let mut briefs = [100, 70, 45, 25, 10].into_iter().map(|share| self.at_share(story, voice.as_ref(), share));
        briefs.find(|it| it.user.len() <= room).unwrap_or_else(|| self.at_share(story, None, 0))
    }
}
