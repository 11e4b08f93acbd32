//! The chapter loop's one decision: what comes next. Both front ends ask it, and differ only in their policy.

use super::{Move, Step, Violation};
use crate::engine::{DraftStatus, Stage};

/// Ends an outline that the model did not finish, which is then never approved by delegation.
pub const UNFINISHED: &str = "(unfinished)";

/// How far the loop may go without the author.
#[derive(Clone, Copy)]
pub struct Policy {
    /// How often a draft may go back to the writer.
    pub rounds: u32,
    /// Plans and outlines are approved unread.
    pub delegates: bool,
    /// A refused draft goes back to the writer unseen.
    pub sends_back: bool,
}

#[derive(Debug, PartialEq)]
pub enum Next {
    Take(Step),
    Make(Move),
    /// A plan or an outline waits for the author.
    Approval,
    /// The drafts keep being cut off.
    CutOff,
    Refused(Vec<Violation>),
}

impl Policy {
    /// `refused` is what the check has just found in the draft, if it has refused it.
    pub fn next(self, draft_status: &DraftStatus, refused: Option<Vec<Violation>>) -> Next {
        let has_rounds = draft_status.drafting.rounds < self.rounds;
        if let Some(violations) = refused {
            return if has_rounds && self.sends_back {
                Next::Take(Step::Fix(violations))
            } else {
                Next::Refused(violations)
            };
        }
        match draft_status.stage {
            Stage::Proposed | Stage::Unapproved if !self.delegates => Next::Approval,
            Stage::Proposed => Next::Make(Move::ApprovePlan),
            Stage::Unapproved if draft_status.outline.trim_end().ends_with(UNFINISHED) => Next::Take(Step::Outline),
            Stage::Unapproved => Next::Make(Move::Approve { delegated: true }),
            Stage::NoOutline => Next::Take(Step::Outline),
            Stage::Unfinished if !has_rounds => Next::CutOff,
            Stage::Undrafted | Stage::Unfinished => Next::Take(Step::Draft),
            Stage::Drafted => Next::Take(Step::Check),
        }
    }
}
