//! Which actions are on offer, and where each leads.

use super::{App, Errand, menus};
use crate::bible::{self, Amendment, View};
use crate::engine::Analysis;
use crate::project::Step;
use crate::tui::actions::{Action, Pane, Scope};
use crate::tui::jobs::{Awaited, WriteJob};
use crate::tui::outline::Role;
use crate::tui::welcome;

impl App {
    /// Whether an action is for this kind of story: a novel, or one that is played.
    pub fn suits(&self, action: Action) -> bool {
        use Action::*;
        match action {
            PinEntry | Audit | RestingScenes | PlaySettings | MakeNovel => self.play.is_some(),
            WriteChapter | Continue | Expand | FillGap | Regenerate | Brief | Voice | Style | ReaderPass
            | SplitChapter => self.play.is_none(),
            Files => self.play.is_none(),
            _ if matches!(action.binding().scope, Scope::Chapters | Scope::Files) => self.play.is_none(),
            _ => action.binding().scope != Scope::Move || self.play.is_some(),
        }
    }

    /// Whether an action would do anything now.
    pub fn offers(&self, action: Action) -> bool {
        let entry = self.journal.get(self.selected_entry);
        let is_replacing = self.dialog.as_ref().is_some_and(|dialog| dialog.fields.len() > 1);
        match action {
            _ if !self.suits(action) => false,
            Action::Fix => self
                .analysis
                .as_ref()
                .zip(self.finding())
                .is_some_and(|(it, (_, finding))| !bible::fixes(it, finding).is_empty()),
            Action::Resolve
            | Action::Regenerate
            | Action::Misread
            | Action::DismissMany
            | Action::GoToPassage
            | Action::Intend
            | Action::Passages
            | Action::Explain => self.finding().is_some(),
            Action::GoToEvidence => {
                self.note_cited().is_some() || self.finding().is_some_and(|(_, finding)| !finding.evidence.is_empty())
            }
            Action::FollowLink => self.is_on_a_link(),
            Action::Encoding => self.contents.texts.values().any(|text| text.encoding.is_guessed()),
            Action::NextFinding => !self.listed.is_empty(),
            Action::EditEntry | Action::DeleteEntry | Action::PinEntry => entry.is_some(),
            Action::GoToSource => entry.is_some_and(|entry| entry.source.is_some()),
            Action::Worklist => !self.bible.worklist.is_empty(),
            Action::StopModel => self.models.running.is_some(),
            Action::Shade => self.analysis.as_ref().is_some_and(|it| !it.unsure.is_empty()),
            Action::Back => !self.trail.is_empty(),
            Action::Copy | Action::Cut => !self.draft.selection().is_empty(),
            Action::Paste => !self.register.is_empty(),
            Action::Conflicts => !self.conflicts.is_empty(),
            Action::TakeOver => self.other_window().is_some(),
            Action::SkipMatch | Action::ReplaceOne => is_replacing,
            Action::AddReplacement => !is_replacing,
            _ => action.binding().scope != Scope::Bible || self.offers_in_bible(action),
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        if !self.offers(action) {
            let quit = self.key_for(Action::Quit);
            self.notice =
                (action == Action::Copy).then(|| format!("Nothing is selected to copy. {quit} saves and quits."));
            return;
        }
        crate::log::note("action", &[("is", action.binding().help.into())]);
        let turn = |by: usize| Pane::ALL[(self.focus as usize + by) % Pane::ALL.len()];
        match action {
            Action::GoToPassage => self.go_to_mark(Role::Passage),
            Action::GoToEvidence => match self.note_cited() {
                Some(spot) => self.jump(spot),
                None => self.go_to_mark(Role::Evidence),
            },
            Action::Files | Action::ListFiles => self.list_files(&self.draft.file.clone()),
            Action::FollowLink => self.follow_link(),
            Action::Encoding => self.ask_encoding(),
            Action::NextFinding => self.next_finding(),
            Action::Intend => self.intend(),
            Action::Explain => self.dialog = self.finding().map(|(_, finding)| menus::explain_finding(finding)),
            Action::ShowAll => self.show_all ^= true,
            Action::AddNote => self.add_note(),
            Action::EditEntry | Action::DeleteEntry | Action::GoToSource => self.act_on_entry(action),
            Action::Mark if self.draft.is_marking => self.draft.place(self.draft.cursor),
            Action::Mark => self.draft.is_marking = true,
            Action::SelectAll => self.draft.select(self.draft.bounds.clone()),
            Action::Copy | Action::Cut => self.copy(action == Action::Cut),
            Action::Paste => self.paste(&self.register.clone()),
            Action::Complete => self.complete(),
            Action::Back => {
                if let Some((spot, pane)) = self.trail.pop() {
                    self.go_to(spot);
                    self.focus = pane;
                }
            }
            Action::Help => self.open(menus::help(self)),
            Action::Palette => self.open(menus::palette(self)),
            Action::GoTo => self.open(menus::go_to(self)),
            Action::NextPane => self.focus = turn(1),
            Action::PreviousPane => self.focus = turn(Pane::ALL.len() - 1),
            Action::Chapters => self.list_chapters(),
            Action::NextChapter => self.outline.opening(self.part + 1).into_iter().for_each(|spot| self.go_to(spot)),
            Action::PreviousChapter => {
                self.outline.opening(self.part.wrapping_sub(1)).into_iter().for_each(|spot| self.go_to(spot))
            }
            Action::Find | Action::Replace => self.start_search(action == Action::Replace),
            Action::FindNext | Action::FindPrevious => self.find_again(action == Action::FindNext),
            // While text is arriving there is nothing of it to undo yet.
            Action::Undo if self.models.stream.is_some() => {
                self.end_passage();
                self.stop_task();
            }
            Action::Undo | Action::Redo => {
                if self.dialog.as_ref().is_some_and(|it| it.scope == Some(Scope::Chapters)) {
                    self.listed_chapters.clear();
                }
                let step = if action == Action::Undo { Step::Undo } else { Step::Redo };
                self.wait_for(Awaited::Step { step, confirmed: false })
            }
            Action::History => self.write(WriteJob::History),
            Action::Snapshot => self.name_snapshot(),
            Action::Save | Action::Quit => self.wait_for(Awaited::Before(action)),
            Action::ExternalEditor => self
                .may_change(&self.draft.file.clone())
                .into_iter()
                .for_each(|()| self.wait_for(Awaited::Before(action))),
            Action::Zoom => self.zoomed ^= true,
            Action::FocusMode => {
                (self.in_focus_mode, self.focus) = (!self.in_focus_mode, Pane::Draft);
                self.notice = self.in_focus_mode.then(|| format!("{} brings the panes back.", self.key_for(action)));
            }
            Action::Escape if self.play.is_some() => self.go_to_the_move_line(),
            Action::Escape => {
                (self.focus, self.zoomed) = (Pane::Draft, self.zoomed && self.focus == Pane::Draft);
                self.draft.place(self.draft.cursor);
            }
            Action::Redraw => self.errands.push(Errand::Redraw),
            Action::Passages | Action::Facts | Action::Problems => {
                self.once_read(move |app, analysis| app.browse(action, &analysis))
            }
            Action::Resolve | Action::Misread | Action::Fix | Action::DismissMany => self.triage(action),
            Action::Filter => self.ask_filter(),
            Action::Bible if self.dialog.take().is_some() => self.bible.is_open = false,
            Action::Bible => self.show_bible(),
            Action::Cast => self.turn_to(View::Cast),
            Action::Review => self.turn_to(View::Review),
            Action::Secrets => self.turn_to(View::Secrets),
            Action::Threads => self.turn_to(View::Threads),
            Action::ChapterLog => self.turn_to(View::Log { chapter: None }),
            Action::Decisions => self.turn_to(View::Decisions),
            Action::Worklist => self.show_worklist(),
            Action::AddFact => self.fact_form(String::new(), String::new(), String::new()),
            Action::AddRule => self.rule_form("rule".into(), String::new()),
            Action::SceneTime => self.once_read(|app, _| app.scene_form()),
            Action::RenameCharacter => self.once_read(|app, _| app.pick_entity("Rename", true, App::rename_form)),
            Action::Finished => self.amend(Amendment::Finished { off: self.contents.work().canon.is_finished }),
            Action::Series => self.series_form(),
            Action::DeepCheck if self.model_status(true).is_some() => self.offer_to_stop(),
            Action::DeepCheck => self.ask_to_study(true),
            Action::ReadWithModel => self.ask_to_study(false),
            Action::StopModel => self.stop_task(),
            Action::SetUpModel => self.choose_provider("Nothing of your story is sent until the last step has worked."),
            Action::WriteChapter => self.write_chapter(),
            Action::Continue | Action::Expand | Action::FillGap => self.ask_for_passage(action),
            Action::Regenerate => self.ask_to_reword(),
            Action::Brief => self.show_brief(0),
            Action::Voice => self.show_voice(),
            Action::Style => self.ask_style(),
            Action::ReaderPass => self.list_receptions(),
            Action::Insight => self.show_insight(),
            Action::Compare => self.offer_benches(),
            Action::Export => self.ask_export(),
            Action::PinEntry => self.pin_entry(),
            Action::Audit => self.start_audit(),
            Action::RestingScenes => self.show_resting(),
            Action::PlaySettings => self.ask_play_settings(),
            Action::MakeNovel => self.ask_for_a_novel(),
            Action::CutReplies => self.write(WriteJob::CutReplies),
            Action::Models => self.list_models(),
            Action::KeepLog => self.write(WriteJob::KeepLog),
            Action::Doctor => self.write(WriteJob::Examine),
            Action::Rules => self.open(menus::rules()),
            Action::DayGoal | Action::BookGoal => self.ask_goal(action == Action::DayGoal),
            Action::Theme | Action::Typewriter | Action::Measure | Action::ViKeys | Action::Mouse | Action::Shade => {
                self.prefer(action)
            }
            Action::EditConfig => self.errands.push(Errand::EditConfig),
            Action::Reload => self.wait_for(Awaited::Reload(None)),
            Action::Conflicts => self.choose_version(),
            Action::TakeOver => self.offer_take_over(),
            Action::SaveElsewhere => self.ask_elsewhere(),
            Action::Import => self.ask_import(),
            Action::Open => self.open(welcome::menu()),
            _ => match action.binding().scope {
                Scope::Move => self.act_in_play(action),
                Scope::Files => self.act_on_file(action),
                Scope::Search => self.act_in_search(action),
                Scope::Bible => self.act_in_bible(action),
                Scope::Typing => self.act_in_text(action, false),
                _ => self.act_on_chapter(action),
            },
        }
    }

    fn browse(&mut self, action: Action, analysis: &Analysis) {
        self.dialog = match action {
            Action::Passages => self.finding().map(|(_, finding)| menus::passages(analysis, finding)),
            Action::Problems => Some(menus::problems(analysis, &self.settings.preferences.warnings)),
            _ => self.paragraph().map(|paragraph| menus::facts(analysis, paragraph)),
        };
    }
}
