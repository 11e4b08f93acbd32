//! Browsing the story bible, and what each of its keys does to the selected row.

use super::amendments::{self, open_aside};
use super::bible_forms;
use crate::bible::{self, Amendment, Row, Target, View};
use crate::engine::WORLD;
use crate::tui::actions::{Action, Scope};
use crate::tui::command::{Message, News};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::fuzzy;
use crate::tui::outline::Spot;
use crate::tui::theme::Tone;

#[derive(Default)]
pub struct BibleBrowser {
    /// The pages gone through. The last is the one shown.
    trail: Vec<Visit>,
    rows: Vec<Row>,
    /// It stays so while a form or a question has taken its place, and leads back to it.
    is_open: bool,
}

struct Visit {
    view: View,
    selected: usize,
    search: String,
}

pub enum Msg {
    Toggle,
    /// Shows the page last looked at, as it now is.
    Show,
    TurnTo(View),
    TurnBack,
    /// What follows is not to lead back here.
    Leave,
    /// Holds further keys until the new findings are there.
    AwaitFindings,
    Selected,
    GoTo(Spot),
    AskSearch,
    Search(String),
    Row(RowKey),
}

impl Message for Msg {}

pub enum RowKey {
    Add,
    Confirm,
    Modify,
    Remove,
    RemoveGroup,
    RemoveListed,
    Lock,
    WhatDepends,
    RestsOn,
    CharacterState,
    Between,
    CastChanges,
}

impl Component for BibleBrowser {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Toggle if cx.dialog.take().is_some() => self.is_open = false,
            Msg::Toggle => cx.send(Msg::Show),
            Msg::Show => self.show(cx),
            Msg::TurnTo(view) => {
                if !self.is_open {
                    self.trail = if *view == View::Index { Vec::new() } else { vec![Visit::of(View::Index)] };
                }
                self.trail.push(Visit::of(view.clone()));
                cx.send(Msg::Show);
            }
            Msg::TurnBack => {
                if let Some(visit) = self.trail.pop()
                    && !visit.search.is_empty()
                {
                    self.trail.push(Visit::of(visit.view));
                }
                self.is_open = !self.trail.is_empty();
                if self.is_open {
                    cx.send(Msg::Show);
                }
            }
            Msg::Leave => self.is_open = false,
            Msg::AwaitFindings => _ = cx.analysis_or_retry(),
            Msg::Selected => self.show_row(cx),
            Msg::GoTo(spot) => {
                self.is_open = false;
                cx.jump(spot);
                cx.say(format!("{} goes back to the bible.", cx.key_for(Action::Bible)));
            }
            Msg::AskSearch => open_aside(Dialog::ask("Search", "Words to look for, or “new”.", "", Msg::Search), cx),
            Msg::Search(words) => {
                if self.view() == Some(&View::Index) {
                    self.trail.push(Visit::of(View::Facts { category: None }));
                }
                if let Some(visit) = self.trail.last_mut() {
                    (visit.selected, visit.search) = (0, words.clone());
                }
                cx.send(Msg::Show);
            }
            Msg::Row(key) => self.take_key(key, cx),
        }
    }

    fn offers(&self, msg: &Msg, _cx: &Context) -> bool {
        let Msg::Row(key) = msg else { return true };
        let target = self.target();
        let (is_fact, is_review) = (matches!(target, Target::Fact { .. }), matches!(target, Target::Review { .. }));
        let is_plot = matches!(self.view(), Some(View::Secrets | View::Threads)) && self.row().is_some();
        let is_queued = is_review || matches!(target, Target::Finding { .. });
        match key {
            RowKey::Confirm => is_review,
            RowKey::Modify => {
                matches!(target, Target::Fact { attribute, .. } if !attribute.starts_with("promise "))
                    || is_review
                    || is_plot
            }
            RowKey::Remove => is_fact || self.row().is_some_and(|row| row.id().is_some()),
            RowKey::Lock | RowKey::WhatDepends | RowKey::RestsOn => is_fact,
            RowKey::RemoveGroup | RowKey::RemoveListed => is_queued,
            RowKey::CharacterState | RowKey::Between | RowKey::CastChanges => {
                self.subject().is_some_and(|it| it != WORLD) && !is_queued
            }
            RowKey::Add => !is_queued,
        }
    }

    fn hint(&self, msg: &Msg) -> Option<&'static str> {
        match (msg, self.target(), self.view()) {
            (Msg::Row(RowKey::Remove), Target::Fact { .. }, _) => Some("retire"),
            (Msg::Row(RowKey::Remove), Target::Entry(_), Some(View::Decisions)) => Some("reverse"),
            (Msg::Row(RowKey::Remove), Target::Entry(_), _) => Some("delete"),
            (Msg::Row(RowKey::Lock), Target::Fact { locked: true, .. }, _) => Some("unlock"),
            _ => None,
        }
    }

    fn notify(&mut self, news: &News, cx: &mut Context) {
        match news {
            News::TextReplaced(_) if cx.is_showing(Scope::Bible) => cx.send(Msg::Show),
            News::Amended => {
                cx.dialog = None;
                cx.send(if self.is_open { Msg::Show } else { Msg::AwaitFindings });
            }
            _ => {}
        }
    }
}

impl Visit {
    fn of(view: View) -> Visit {
        Visit { view, selected: 0, search: String::new() }
    }
}

impl BibleBrowser {
    fn view(&self) -> Option<&View> {
        self.trail.last().map(|visit| &visit.view)
    }

    fn row(&self) -> Option<&Row> {
        self.rows.get(self.trail.last()?.selected)
    }

    fn target(&self) -> &Target {
        self.row().map_or(&Target::Nothing, |row| &row.target)
    }

    /// Whoever the selected row or the page is about.
    fn subject(&self) -> Option<&str> {
        match (self.target(), self.view()) {
            _ if !self.is_open => None,
            (Target::Entity(entity) | Target::Fact { entity, .. }, _)
            | (Target::Review { entity, .. } | Target::Finding { entity, .. }, _)
            | (_, Some(View::About { entity } | View::State { entity } | View::Between { one: entity, .. })) => {
                Some(entity)
            }
            _ => None,
        }
    }

    /// A page whose subject has gone gives way to the one before.
    fn show(&mut self, cx: &mut Context) {
        (cx.dialog, self.is_open) = (None, true);
        let Some(analysis) = cx.analysis_or_retry() else { return };
        let visit = self.trail.pop().unwrap_or(Visit::of(View::Index));
        let Ok(mut page) = bible::page(&analysis, &visit.view) else { return self.show(cx) };
        let (search, seen) = (&visit.search, &cx.findings.seen);
        page.rows.retain(|row| row.matches(search) || search == "new" && row.is_new(seen));
        if visit.view == View::Cast && !search.is_empty() {
            page.rows
                .sort_by_key(|row| fuzzy::rank(&fuzzy::fold(&row.label), &fuzzy::fold(search)).unwrap_or(usize::MAX));
        }
        let item = |row: &Row| {
            let msg = match (&row.target, row.passage) {
                (Target::Page(view), _) => Msg::TurnTo(view.clone()),
                (Target::Entity(entity), _) => Msg::TurnTo(View::About { entity: entity.clone() }),
                (_, Some(passage)) => Msg::GoTo(Spot::of(&analysis.book, passage)),
                (_, None) => Msg::Show,
            };
            Item::new(&row.label, format!("{}{}", if row.is_new(seen) { "new, " } else { "" }, row.aside), msg)
        };
        let title = if search.is_empty() { page.title } else { format!("{} · {search}", page.title) };
        let advice = if search.is_empty() { page.advice } else { "Nothing matches. Esc clears the search." };
        let mut dialog = Dialog::menu(&title, page.rows.iter().map(item).collect(), visit.selected);
        if page.rows.is_empty() {
            dialog = dialog.introduced(advice);
        }
        if visit.view != View::Index {
            dialog = dialog.showing(Vec::new());
        }
        cx.open(dialog.within(Scope::Bible).watched(Msg::Selected).closing_with(Msg::TurnBack));
        self.trail.push(visit);
        self.rows = page.rows;
        self.show_row(cx);
    }

    fn show_row(&mut self, cx: &mut Context) {
        let (Some(dialog), Some(Visit { selected, .. })) = (&mut cx.dialog, self.trail.last_mut()) else { return };
        *selected = dialog.selected().unwrap_or(0);
        if let (Some(page), Some(row)) = (&mut dialog.page, self.rows.get(*selected)) {
            let detail = row.detail.iter().map(|line| {
                let focus = row.focuses.iter().find_map(|focus| Some((line.rsplit_once(focus.as_str())?, focus)));
                let ((before, after), focus) = focus.map_or(((line.as_str(), ""), ""), |(sides, focus)| (sides, focus));
                vec![(before.into(), Tone::Text), (focus.into(), Tone::Found), (after.into(), Tone::Text)]
            });
            let why = row.why.iter().map(|why| vec![(why.clone(), Tone::Quiet)]);
            *page = std::iter::once(vec![(row.label.clone(), Tone::Strong)]).chain(detail).chain(why).collect();
        }
    }

    /// The reviews and findings that are listed about someone or, with nobody, all of them.
    fn dismissal(&self, about: Option<&str>) -> Amendment {
        let mut ids = Vec::new();
        for row in &self.rows {
            if let Target::Review { id, entity, .. } | Target::Finding { id, entity } = &row.target
                && about.is_none_or(|about| about == entity)
            {
                ids.push(id.clone());
            }
        }
        Amendment::Dismiss { ids }
    }

    fn take_key(&self, key: &RowKey, cx: &mut Context) {
        let subject = self.subject().unwrap_or_default().to_owned();
        let mut amend = |amendment| cx.send(amendments::Msg::Propose(amendment));
        match (key, self.target().clone()) {
            (RowKey::Add, _) => self.add(subject, cx),
            (RowKey::Confirm, Target::Review { id, .. }) => {
                amend(Amendment::Confirm { id, value: String::new(), replace: false })
            }
            (RowKey::Modify, Target::Review { id, value, .. }) => {
                let confirm = move |[value]: [String; 1]| Amendment::Confirm { id: id.clone(), value, replace: false };
                bible_forms::form(cx, "Confirm as", "", [("›", value)], confirm);
            }
            (RowKey::Modify, Target::Fact { attribute, value, .. }) if attribute.starts_with("rule ") => {
                bible_forms::rule_form(attribute, value, cx)
            }
            (RowKey::Modify, Target::Fact { entity, attribute, value, .. }) => {
                bible_forms::fact_form(entity, attribute, value, cx)
            }
            (RowKey::Modify, Target::Entry(id)) if self.view() == Some(&View::Secrets) => {
                bible_forms::secret_form(&id, cx)
            }
            (RowKey::Modify, Target::Entry(id)) => bible_forms::thread_form(&id, cx),
            (RowKey::Remove, Target::Fact { entity, attribute, .. }) => amend(Amendment::Retire { entity, attribute }),
            (RowKey::Remove, Target::Entry(id)) => amend(Amendment::Reverse { id }),
            (RowKey::Remove, Target::Review { id, .. } | Target::Finding { id, .. }) => {
                amend(Amendment::Dismiss { ids: vec![id] })
            }
            (RowKey::RemoveGroup, _) => amend(self.dismissal(Some(&subject))),
            (RowKey::RemoveListed, _) => amend(self.dismissal(None)),
            (RowKey::Lock, Target::Fact { entity, attribute, locked, .. }) => {
                amend(Amendment::Lock { entity, attribute, off: locked })
            }
            (RowKey::WhatDepends, Target::Fact { entity, attribute, .. }) => {
                cx.send(Msg::TurnTo(View::Depends { entity, attribute }))
            }
            (RowKey::RestsOn, Target::Fact { entity, attribute, .. }) => {
                bible_forms::pick_ground(&format!("{entity}: {attribute}"), cx)
            }
            (RowKey::CharacterState, _) => cx.send(Msg::TurnTo(View::State { entity: subject })),
            (RowKey::Between, _) => {
                let between = |other| Msg::TurnTo(View::Between { one: subject.clone(), other }).into();
                bible_forms::pick_entity("And whom?", true, &between, cx);
            }
            (RowKey::CastChanges, _) => bible_forms::offer_cast_changes(&subject, cx),
            // `offers` keeps these from any other row.
            (
                RowKey::Confirm
                | RowKey::Modify
                | RowKey::Remove
                | RowKey::Lock
                | RowKey::WhatDepends
                | RowKey::RestsOn,
                _,
            ) => {}
        }
    }

    fn add(&self, subject: String, cx: &mut Context) {
        match self.view() {
            Some(View::Secrets) => bible_forms::secret_form("", cx),
            Some(View::Threads) => bible_forms::thread_form("", cx),
            Some(View::Facts { category: Some(category) }) if category == "world_rules" => {
                bible_forms::rule_form("rule".into(), String::new(), cx)
            }
            Some(View::Between { one, other }) => {
                bible_forms::fact_form(one.clone(), format!("relation to {other}"), String::new(), cx)
            }
            _ => bible_forms::fact_form(subject, String::new(), String::new(), cx),
        }
    }
}
