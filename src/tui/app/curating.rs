//! What each key of the bible does, and the forms that it fills in.

use super::App;
use super::triage::amending;
use crate::bible::{Amendment, Target, View};
use crate::engine::WORLD;
use crate::ledger::{EntityKind, Point};
use crate::tui::actions::Action;
use crate::tui::dialog::{Choice, Dialog, Item};

const CHAPTERS: &str = "A chapter is its number, some words in it, or “here”.";

impl App {
    /// The fields come back in the order given.
    fn form<const N: usize>(
        &mut self,
        title: &str,
        intro: &str,
        fields: [(&'static str, String); N],
        make: impl Fn([String; N]) -> Amendment + 'static,
    ) {
        self.open_aside(Dialog::form(title, intro, &fields, move |answers| {
            let amendment = make(std::array::from_fn(|at| answers[at].clone()));
            Choice::run(move |app| app.amend(amendment.clone()))
        }));
    }

    pub(super) fn pick_entity(
        &mut self,
        title: &str,
        people_only: bool,
        then: impl Fn(&mut App, String) + Clone + 'static,
    ) {
        let named = self.analysis.iter().flat_map(|it| &it.record.entities).filter(|it| it.is_named);
        let mut named: Vec<_> = named.filter(|it| !people_only || it.kind == EntityKind::Character).collect();
        named.sort_by_key(|it| std::cmp::Reverse(it.mentions));
        let item = |it: &crate::ledger::Entity| {
            let (name, then) = (it.name.clone(), then.clone());
            Item::run(it.names().collect::<Vec<_>>().join(", "), it.kind.key(), move |app| then(app, name.clone()))
        };
        let dialog = Dialog::pick(title, named.into_iter().map(item).collect(), 0);
        self.open_aside(dialog);
    }

    /// Whoever the selected row or the page is about.
    fn subject(&self) -> Option<String> {
        match (self.row().map(|row| &row.target), self.view()) {
            _ if !self.bible.is_open => None,
            (
                Some(
                    Target::Entity(entity)
                    | Target::Fact { entity, .. }
                    | Target::Review { entity, .. }
                    | Target::Finding { entity, .. },
                ),
                _,
            )
            | (_, Some(View::About { entity } | View::State { entity } | View::Between { one: entity, .. })) => {
                Some(entity.clone())
            }
            _ => None,
        }
    }

    pub(super) fn offers_in_bible(&self, action: Action) -> bool {
        let target = self.row().map_or(&Target::Nothing, |row| &row.target);
        let (is_fact, is_review) = (matches!(target, Target::Fact { .. }), matches!(target, Target::Review { .. }));
        let is_plot = matches!(self.view(), Some(View::Secrets | View::Threads)) && self.row().is_some();
        let is_queued = is_review || matches!(target, Target::Finding { .. });
        match action {
            Action::Confirm => is_review,
            Action::Modify => {
                matches!(target, Target::Fact { attribute, .. } if !attribute.starts_with("promise "))
                    || is_review
                    || is_plot
            }
            Action::Remove => is_fact || self.row().is_some_and(|row| row.id().is_some()),
            Action::LockFact | Action::WhatDepends | Action::RestsOn => is_fact,
            Action::RemoveGroup | Action::RemoveListed => is_queued,
            Action::CharacterState | Action::Between | Action::CastChanges => {
                self.subject().is_some_and(|it| it != WORLD) && !is_queued
            }
            Action::Add => !is_queued,
            _ => true,
        }
    }

    /// The footer's word for an action, which in the bible depends on the row.
    pub fn hint(&self, action: Action) -> &'static str {
        match (action, self.row().map(|row| &row.target), self.view()) {
            (Action::Remove, Some(Target::Fact { .. }), _) => "retire",
            (Action::Remove, Some(Target::Entry(_)), Some(View::Decisions)) => "reverse",
            (Action::Remove, Some(Target::Entry(_)), _) => "delete",
            (Action::LockFact, Some(Target::Fact { locked: true, .. }), _) => "unlock",
            _ => action.binding().hint,
        }
    }

    pub(super) fn act_in_bible(&mut self, action: Action) {
        let (target, subject) =
            (self.row().map(|row| row.target.clone()).unwrap_or_default(), self.subject().unwrap_or_default());
        let ids = |app: &App, is_wanted: &dyn Fn(&str) -> bool| {
            let queued = app.bible.rows.iter().filter_map(|row| match &row.target {
                Target::Review { id, entity, .. } | Target::Finding { id, entity } => {
                    is_wanted(entity).then(|| id.clone())
                }
                _ => None,
            });
            Amendment::Dismiss { ids: queued.collect() }
        };
        match (action, target, self.view().cloned()) {
            (Action::SearchBible, ..) => {
                self.open_aside(Dialog::ask("Search", "Words to look for, or “new”.", "", App::search_bible))
            }
            (Action::Add, _, Some(View::Secrets)) => self.secret_form(""),
            (Action::Add, _, Some(View::Threads)) => self.thread_form(""),
            (Action::Add, _, Some(View::Facts { category: Some(category) })) if category == "world_rules" => {
                self.rule_form("rule".into(), String::new())
            }
            (Action::Add, _, Some(View::Between { one, other })) => {
                self.fact_form(one, format!("relation to {other}"), String::new())
            }
            (Action::Add, ..) => self.fact_form(subject, String::new(), String::new()),
            (Action::Confirm, Target::Review { id, .. }, _) => {
                self.amend(Amendment::Confirm { id, value: String::new(), replace: false })
            }
            (Action::Modify, Target::Review { id, value, .. }, _) => {
                self.form("Confirm as", "", [("›", value)], move |[value]| Amendment::Confirm {
                    id: id.clone(),
                    value,
                    replace: false,
                })
            }
            (Action::Modify, Target::Fact { attribute, value, .. }, _) if attribute.starts_with("rule ") => {
                self.rule_form(attribute, value)
            }
            (Action::Modify, Target::Fact { entity, attribute, value, .. }, _) => {
                self.fact_form(entity, attribute, value)
            }
            (Action::Modify, Target::Entry(id), Some(View::Secrets)) => self.secret_form(&id),
            (Action::Modify, Target::Entry(id), _) => self.thread_form(&id),
            (Action::Remove, Target::Fact { entity, attribute, .. }, _) => {
                self.amend(Amendment::Retire { entity, attribute })
            }
            (Action::Remove, Target::Entry(id), _) => self.amend(Amendment::Reverse { id }),
            (Action::Remove, Target::Review { id, .. } | Target::Finding { id, .. }, _) => {
                self.amend(Amendment::Dismiss { ids: vec![id] })
            }
            (Action::RemoveGroup, ..) => self.amend(ids(self, &|entity| entity == subject)),
            (Action::RemoveListed, ..) => self.amend(ids(self, &|_| true)),
            (Action::LockFact, Target::Fact { entity, attribute, locked, .. }, _) => {
                self.amend(Amendment::Lock { entity, attribute, off: locked })
            }
            (Action::WhatDepends, Target::Fact { entity, attribute, .. }, _) => {
                self.turn_to(View::Depends { entity, attribute })
            }
            (Action::RestsOn, Target::Fact { entity, attribute, .. }, _) => {
                self.pick_ground(format!("{entity}: {attribute}"))
            }
            (Action::CharacterState, ..) => self.turn_to(View::State { entity: subject }),
            (Action::Between, ..) => self.pick_entity("And whom?", true, move |app, other| {
                app.turn_to(View::Between { one: subject.clone(), other })
            }),
            (Action::CastChanges, ..) => self.offer_cast_changes(subject),
            _ => {}
        }
    }

    pub(super) fn fact_form(&mut self, entity: String, attribute: String, value: String) {
        let intro = format!("Such as eye color, status, age, location, wants, or relation to NAME. {CHAPTERS}");
        let fields =
            [("About    ", entity), ("Attribute", attribute), ("Value    ", value), ("From     ", String::new())];
        let first = fields[..3].iter().position(|(_, text)| text.is_empty()).unwrap_or(2);
        self.form("Fact", &intro, fields, |[entity, attribute, value, from]| Amendment::Fact {
            entity,
            attribute,
            value,
            lock: false,
            from,
            broken_by: String::new(),
            replace: false,
        });
        self.dialog.iter_mut().for_each(|dialog| dialog.field = first);
    }

    pub(super) fn rule_form(&mut self, attribute: String, rule: String) {
        let old = self.analysis.iter().flat_map(|it| &it.work.canon.facts).find(|it| it.value == rule);
        let broken_by = old.map(|it| it.broken_by.join("; ")).unwrap_or_default();
        let fields = [("Rule     ", rule), ("Broken by", broken_by)];
        self.form(
            "World rule",
            "One line, and any phrases that would break it, separated by semicolons.",
            fields,
            move |[value, broken_by]| Amendment::Fact {
                entity: WORLD.into(),
                attribute: attribute.clone(),
                value,
                lock: false,
                from: String::new(),
                broken_by,
                replace: false,
            },
        );
    }

    fn chapter_of(&self, point: Option<&Point>) -> String {
        point
            .zip(self.analysis.as_ref())
            .map_or(String::new(), |(point, it)| point.place(&it.book, &mut Vec::new()).chapter.to_string())
    }

    fn secret_form(&mut self, id: &str) {
        let old = self
            .analysis
            .iter()
            .flat_map(|it| &it.work.canon.secrets)
            .find(|it| it.id == id)
            .cloned()
            .unwrap_or_default();
        let known = old.known.iter().map(|(who, point)| format!("{who} {}", self.chapter_of(Some(point))));
        let known = known.chain(old.unaware.iter().map(|who| format!("{who} never"))).collect::<Vec<_>>().join("; ");
        let fields = [
            ("Secret     ", old.name),
            ("Phrases    ", old.phrases.join("; ")),
            ("Known to   ", known),
            ("Established", self.chapter_of(old.established.as_ref())),
        ];
        self.form(
            "Secret",
            "Separate with semicolons. Known to: “Mara 0; Ionescu 14; Tom never”.",
            fields,
            |[name, phrases, known, established]| Amendment::Secret {
                name,
                phrases: Some(phrases),
                known: Some(known),
                established: Some(established),
            },
        );
    }

    fn thread_form(&mut self, id: &str) {
        let old = self
            .analysis
            .iter()
            .flat_map(|it| &it.work.canon.threads)
            .find(|it| it.id == id)
            .cloned()
            .unwrap_or_default();
        let [earliest, deadline] =
            [old.earliest, old.deadline].map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        let planted = if id.is_empty() { "here".into() } else { self.chapter_of(old.planted.as_ref()) };
        let paid = self.chapter_of(old.paid.as_ref());
        let fields = [
            ("Thread  ", old.text),
            ("Planted ", planted),
            ("Earliest", earliest),
            ("Deadline", deadline),
            ("Paid off", paid),
            ("Phrases ", old.phrases.join("; ")),
        ];
        self.form(
            "Promise or thread",
            &format!("{CHAPTERS} A phrase in a later chapter pays it off."),
            fields,
            |[text, rest @ ..]| {
                let [planted, earliest, deadline, paid, phrases] = rest.map(Some);
                Amendment::Thread { text, planted, earliest, deadline, paid, phrases }
            },
        );
    }

    pub(super) fn scene_form(&mut self) {
        let old =
            self.analysis.as_ref().zip(self.paragraph()).and_then(|(it, at)| it.record.plot.scene_at(at).cloned());
        let (kind, date) = old.map_or(("flashback", None), |it| (it.kind.key(), it.date.map(String::from)));
        let fields =
            [("Kind       ", kind.into()), ("Date       ", date.unwrap_or_default()), ("Just before", String::new())];
        let intro = "present, flashback, dream or flash-forward. A date such as 1953-03-02, or a chapter, places it.";
        self.form("This scene's time", intro, fields, |[kind, date, before]| Amendment::Scene {
            scene: "here".into(),
            kind,
            date,
            before,
        });
    }

    pub(super) fn series_form(&mut self) {
        let intro = "The earlier books in order, separated by semicolons, as paths from this project: ../book-one";
        self.form("Series", intro, [("›", self.contents.work().earlier_books.join("; "))], |[books]| {
            Amendment::Series {
                books: books.split(';').map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect(),
            }
        });
    }

    pub(super) fn rename_form(&mut self, entity: String) {
        let intro = "Names of as many words are changed word by word. Every change is shown first.";
        self.form("Rename", intro, [("To ›", entity.clone())], move |[to]| Amendment::Rename {
            entity: entity.clone(),
            to,
        });
    }

    fn pick_ground(&mut self, fact: String) {
        let all = self.analysis.as_ref().and_then(|it| crate::bible::page(it, &View::Facts { category: None }).ok());
        let item = |row: crate::bible::Row| {
            let Target::Fact { entity, attribute, .. } = row.target else { return None };
            let amendment = Amendment::RestsOn { fact: fact.clone(), on: format!("{entity}: {attribute}") };
            Some(amending(row.label, amendment))
        };
        self.open_aside(Dialog::pick(
            "It rests on",
            all.into_iter().flat_map(|page| page.rows).filter_map(item).collect(),
            0,
        ));
    }

    fn offer_cast_changes(&mut self, name: String) {
        let with = |label: &str, then: fn(&mut App, String)| {
            let name = name.clone();
            Item::run(label, "", move |app| then(app, name.clone()))
        };
        let mut items = vec![
            with("Merge into someone else", |app, entity| {
                app.pick_entity("Merge into", false, move |app, into| {
                    app.amend(Amendment::Merge { entity: entity.clone(), into })
                })
            }),
            with("Add an alias", |app, entity| {
                app.form("Alias", "", [("›", String::new())], move |[alias]| Amendment::Alias {
                    entity: entity.clone(),
                    alias,
                })
            }),
            with("Rename in the prose and the record", App::rename_form),
        ];
        let own = self
            .analysis
            .as_ref()
            .and_then(|it| Some(it.record.entity(it.entity(&name).ok()?).clone()))
            .unwrap_or_default();
        let mut offer = |label: String, amendment: Amendment| items.push(amending(label, amendment));
        for kind in
            ["character", "place", "organisation", "object", "other"].into_iter().filter(|it| *it != own.kind.key())
        {
            offer(format!("Its kind is {kind}"), Amendment::Kind { entity: name.clone(), kind: kind.into() });
        }
        own.aliases
            .into_iter()
            .for_each(|alias| offer(format!("Split off {alias}, who is someone else"), Amendment::Split { alias }));
        self.open_aside(Dialog::menu(&name, items, 0).numbered());
    }
}
