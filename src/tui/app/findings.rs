//! The list of findings, and what can be done with one.

use std::ops::Range;

use super::App;
use crate::bible::{Amendment, Resolution};
use crate::check::Finding;
use crate::tui::actions::Pane;
use crate::tui::dialog::Dialog;
use crate::tui::draft::is_finished;
use crate::tui::outline::{Mark, Role, Spot};

impl App {
    pub fn finding(&self) -> Option<(usize, &Finding)> {
        let index = *self.listed.get(self.selected_finding)?;
        Some((index, self.analysis.as_ref()?.findings.get(index)?))
    }

    /// The sentence still being typed, which may yet come right. Words put into the middle of an old one are not.
    fn unfinished_sentence(&self) -> Option<Range<usize>> {
        let (text, cursor) = (self.text(), self.draft.cursor);
        let rows = self.draft.rows(text);
        let paragraph = self.is_typing().then(|| rows.piece(cursor).0)?;
        let (before, after) = (&text[paragraph.start..cursor], text[cursor..paragraph.end].trim_start());
        let has_ended = is_finished(before) || before.trim().is_empty();
        let opens = after.is_empty() || after.starts_with(|c: char| c.is_uppercase() || "“‘\"'*_".contains(c));
        (!has_ended && opens).then(|| rows.sentence(rows.before_space(cursor)).start..cursor)
    }

    /// The marks of the draft's file that are not in the sentence being typed.
    pub fn settled_marks(&self) -> impl Iterator<Item = &Mark> {
        let unfinished = self.unfinished_sentence();
        self.outline.marks.iter().filter(move |mark| mark.file == self.draft.file && !mark.touches(&unfinished))
    }

    pub(super) fn list_findings(&mut self) {
        let Some(analysis) = &self.analysis else { return };
        let (unfinished, selected) = (self.unfinished_sentence(), self.listed.get(self.selected_finding).copied());
        let early = self.outline.marks.iter().filter(|it| it.role != Role::Further && it.file == self.draft.file);
        let early: Vec<usize> = early.filter(|mark| mark.touches(&unfinished)).map(|mark| mark.finding).collect();
        let mut listed: Vec<usize> = (0..analysis.findings.len())
            .filter(|at| {
                (self.show_all || analysis.findings[*at].stands())
                    && !early.contains(at)
                    && self.passes_filter(&analysis.findings[*at])
            })
            .collect();
        // Those of one rule about one subject stand together, at the place of the first.
        let mut firsts = rustc_hash::FxHashMap::default();
        listed.sort_by_cached_key(|&at| {
            let it = &analysis.findings[at];
            (!it.stands(), std::cmp::Reverse(it.severity), *firsts.entry((it.subject, it.rule.name)).or_insert(at))
        });
        let same = listed.iter().position(|&at| Some(at) == selected);
        self.selected_finding = same.unwrap_or(self.selected_finding.min(listed.len().saturating_sub(1)));
        self.listed = listed;
        self.select_finding_at_cursor();
    }

    pub(super) fn select_finding_at_cursor(&mut self) {
        let cursor = self.draft.cursor;
        let mut here = self.outline.marks.iter().filter(|it| {
            it.role != Role::Evidence
                && it.file == self.draft.file
                && (it.sentence.start..=it.sentence.end + 1).contains(&cursor)
        });
        let listed = here.find_map(|mark| self.listed.iter().position(|&at| at == mark.finding));
        self.selected_finding = listed.filter(|_| self.focus == Pane::Draft).unwrap_or(self.selected_finding);
    }

    pub(super) fn go_to_mark(&mut self, role: Role) {
        let selected = self.finding().map(|(index, _)| index);
        let mark = self.outline.marks.iter().find(|mark| Some(mark.finding) == selected && mark.role == role);
        mark.map(|mark| mark.spot()).into_iter().for_each(|spot| self.jump(spot));
    }

    pub(super) fn next_finding(&mut self) {
        let order = |spot: &Spot| (self.outline.part_at(spot), spot.byte);
        let marks =
            self.outline.marks.iter().filter(|mark| mark.role == Role::Passage && self.listed.contains(&mark.finding));
        let here = order(&self.spot());
        let next = marks.map(|mark| mark.spot()).min_by_key(|spot| (order(spot) <= here, order(spot)));
        next.into_iter().for_each(|spot| self.jump(spot));
    }

    pub(super) fn intend(&mut self) {
        let Some((_, finding)) = self.finding() else { return };
        let id = finding.id.clone();
        if let Some(id) = finding.decision.clone() {
            return self.amend(Amendment::Reverse { id });
        }
        let intro = "Why? A lie, an unreliable narrator, a transformation. It may be left blank.";
        self.open(Dialog::ask("Mark as intended", intro, "", move |app, reason| {
            app.amend(Amendment::Resolve {
                id: id.clone(),
                how: Resolution::Intended,
                text: reason.into(),
                evidence: false,
            })
        }));
    }
}
