//! The author's secrets, threads and story times, once they have been placed in the book.

use std::ops::Range;

use super::{Claim, EntityId, Moment, Passage, Placed, Record, SceneDate, SceneKind};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    pub secrets: Vec<PlacedSecret>,
    pub threads: Vec<PlacedThread>,
    pub scenes: Vec<TimedScene>,
    /// Each world rule, with the passages that have a phrase which breaks it.
    pub breaches: Vec<(String, bool, Vec<Passage>)>,
    /// Where the story changes: the rule that is not to object, the subject and the paragraph.
    pub changes: Vec<(String, EntityId, u32)>,
    /// Those that a model has read in the prose.
    pub dependencies: Vec<super::Dependency>,
    pub is_finished: bool,
    /// Places in `Record::claims`, in order of story time. Empty if that is the order of telling.
    pub order: Vec<u32>,
    /// Entries whose words have left the text, or whose names are in doubt. They are kept, in case the text changes.
    pub lost: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedSecret {
    pub name: String,
    pub established: Option<Placed>,
    /// `None` for someone who has not learnt it.
    pub known: Vec<(EntityId, Option<Placed>)>,
    pub mentions: Vec<Passage>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlacedThread {
    pub id: String,
    pub text: String,
    pub planted: Placed,
    pub earliest: Option<u32>,
    pub deadline: Option<u32>,
    pub paid: Option<Placed>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TimedScene {
    pub paragraphs: Range<u32>,
    pub kind: SceneKind,
    pub date: Option<SceneDate>,
    /// The paragraph that it takes place just before, if it is told out of order. 0 is before the story.
    pub before: Option<u32>,
}

impl Plot {
    pub fn scene_at(&self, paragraph: u32) -> Option<&TimedScene> {
        self.scenes.iter().find(|scene| scene.paragraphs.contains(&paragraph))
    }

    /// The paragraph of the main story that is the present, for one that may be told out of order.
    pub fn time_of(&self, paragraph: u32) -> u32 {
        self.scene_at(paragraph).and_then(|scene| scene.before).map_or(paragraph, |next| next.saturating_sub(1))
    }

    pub fn is_dream(&self, paragraph: u32) -> bool {
        self.scene_at(paragraph).is_some_and(|scene| scene.kind == SceneKind::Dream)
    }
}

impl Record {
    /// What holds for a paragraph, at its own story time.
    pub fn moment(&self, paragraph: u32) -> Moment {
        let time = self.plot.time_of(paragraph);
        Moment { told: paragraph.max(time), story_time: (!self.plot.order.is_empty()).then_some(time) }
    }

    pub fn in_story_order(&self) -> impl Iterator<Item = &Claim> {
        (0..self.claims.len()).map(|at| &self.claims[self.plot.order.get(at).map_or(at, |&own| own as usize)])
    }
}
