//! The forms and lists in which the author says what is to change in the record.

use super::amendments::{self, amending, open_aside};
use crate::bible::{self, Amendment, Target, View};
use crate::engine::WORLD;
use crate::ledger::{EntityKind, Point};
use crate::tui::command::{Command, Message};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};

const CHAPTERS: &str = "A chapter is its number, some words in it, or “here”.";

#[derive(Default)]
pub struct BibleForms;

pub enum Msg {
    NewFact,
    NewRule,
    SceneTime,
    Series,
    ToggleFinished,
    AskWhomToRename,
    /// These three have the name of an entity.
    Rename(String),
    Merge(String),
    Alias(String),
}

impl Message for Msg {}

impl Component for BibleForms {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::NewFact => fact_form(String::new(), String::new(), String::new(), cx),
            Msg::NewRule => rule_form("rule".into(), String::new(), cx),
            Msg::SceneTime => {
                if cx.analysis_or_retry().is_some() {
                    scene_form(cx);
                }
            }
            Msg::Series => series_form(cx),
            Msg::ToggleFinished => {
                cx.send(amendments::Msg::Propose(Amendment::Finished { off: cx.contents().work().canon.is_finished }))
            }
            Msg::AskWhomToRename => {
                if cx.analysis_or_retry().is_some() {
                    pick_entity("Rename", true, &|name| Msg::Rename(name).into(), cx);
                }
            }
            Msg::Rename(entity) => rename_form(entity.clone(), cx),
            Msg::Merge(entity) => {
                let merge = |into| amendments::Msg::Propose(Amendment::Merge { entity: entity.clone(), into }).into();
                pick_entity("Merge into", false, &merge, cx);
            }
            Msg::Alias(entity) => {
                let entity = entity.clone();
                form(cx, "Alias", "", [("›", String::new())], move |[alias]| Amendment::Alias {
                    entity: entity.clone(),
                    alias,
                });
            }
        }
    }
}

/// The fields come back in the order given.
pub fn form<const N: usize>(
    cx: &mut Context,
    title: &str,
    intro: &str,
    fields: [(&'static str, String); N],
    make: impl Fn([String; N]) -> Amendment + 'static,
) {
    let answer =
        move |answers: Vec<String>| amendments::Msg::Propose(make(std::array::from_fn(|at| answers[at].clone())));
    open_aside(Dialog::form(title, intro, &fields, answer), cx);
}

/// `command` is given each one's name.
pub fn pick_entity(title: &str, people_only: bool, command: &dyn Fn(String) -> Command, cx: &mut Context) {
    let named = cx.session.analysis().into_iter().flat_map(|it| &it.record.entities).filter(|it| it.is_named);
    let mut named: Vec<_> = named.filter(|it| !people_only || it.kind == EntityKind::Character).collect();
    named.sort_by_key(|it| std::cmp::Reverse(it.mentions));
    let items = named
        .iter()
        .map(|it| Item::new(it.names().collect::<Vec<_>>().join(", "), it.kind.key(), command(it.name.clone())));
    open_aside(Dialog::pick(title, items.collect(), 0), cx);
}

pub fn fact_form(entity: String, attribute: String, value: String, cx: &mut Context) {
    let intro = format!("Such as eye color, status, age, location, wants, or relation to NAME. {CHAPTERS}");
    let fields = [("About    ", entity), ("Attribute", attribute), ("Value    ", value), ("From     ", String::new())];
    let first = fields[..3].iter().position(|(_, text)| text.is_empty()).unwrap_or(2);
    form(cx, "Fact", &intro, fields, |[entity, attribute, value, from]| Amendment::Fact {
        entity,
        attribute,
        value,
        lock: false,
        from,
        broken_by: String::new(),
        replace: false,
    });
    if let Some(dialog) = &mut cx.dialog {
        dialog.field = first;
    }
}

pub fn rule_form(attribute: String, rule: String, cx: &mut Context) {
    let old = cx.session.analysis().into_iter().flat_map(|it| &it.work.canon.facts).find(|it| it.value == rule);
    let broken_by = old.map(|it| it.broken_by.join("; ")).unwrap_or_default();
    let fields = [("Rule     ", rule), ("Broken by", broken_by)];
    form(
        cx,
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

fn chapter_of(cx: &Context, point: Option<&Point>) -> String {
    point
        .zip(cx.session.analysis())
        .map_or(String::new(), |(point, it)| point.place(&it.book, &mut Vec::new()).chapter.to_string())
}

pub fn secret_form(id: &str, cx: &mut Context) {
    let old = cx
        .session
        .analysis()
        .into_iter()
        .flat_map(|it| &it.work.canon.secrets)
        .find(|it| it.id == id)
        .cloned()
        .unwrap_or_default();
    let known = old.known.iter().map(|(who, point)| format!("{who} {}", chapter_of(cx, Some(point))));
    let known = known.chain(old.unaware.iter().map(|who| format!("{who} never"))).collect::<Vec<_>>().join("; ");
    let fields = [
        ("Secret     ", old.name),
        ("Phrases    ", old.phrases.join("; ")),
        ("Known to   ", known),
        ("Established", chapter_of(cx, old.established.as_ref())),
    ];
    form(
        cx,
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

pub fn thread_form(id: &str, cx: &mut Context) {
    let old = cx
        .session
        .analysis()
        .into_iter()
        .flat_map(|it| &it.work.canon.threads)
        .find(|it| it.id == id)
        .cloned()
        .unwrap_or_default();
    let [earliest, deadline] = [old.earliest, old.deadline].map(|it| it.map(|it| it.to_string()).unwrap_or_default());
    let planted = if id.is_empty() { "here".into() } else { chapter_of(cx, old.planted.as_ref()) };
    let paid = chapter_of(cx, old.paid.as_ref());
    let fields = [
        ("Thread  ", old.text),
        ("Planted ", planted),
        ("Earliest", earliest),
        ("Deadline", deadline),
        ("Paid off", paid),
        ("Phrases ", old.phrases.join("; ")),
    ];
    form(
        cx,
        "Promise or thread",
        &format!("{CHAPTERS} A phrase in a later chapter pays it off."),
        fields,
        |[text, rest @ ..]| {
            let [planted, earliest, deadline, paid, phrases] = rest.map(Some);
            Amendment::Thread { text, planted, earliest, deadline, paid, phrases }
        },
    );
}

fn scene_form(cx: &mut Context) {
    let old = cx.session.analysis().zip(cx.paragraph()).and_then(|(it, at)| it.record.plot.scene_at(at).cloned());
    let (kind, date) = old.map_or(("flashback", None), |it| (it.kind.key(), it.date.map(String::from)));
    let fields =
        [("Kind       ", kind.into()), ("Date       ", date.unwrap_or_default()), ("Just before", String::new())];
    let intro = "present, flashback, dream or flash-forward. A date such as 1953-03-02, or a chapter, places it.";
    form(cx, "This scene's time", intro, fields, |[kind, date, before]| Amendment::Scene {
        scene: "here".into(),
        kind,
        date,
        before,
    });
}

fn series_form(cx: &mut Context) {
    let intro = "The earlier books in order, separated by semicolons, as paths from this project: ../book-one";
    let books = cx.contents().work().earlier_books.join("; ");
    form(cx, "Series", intro, [("›", books)], |[books]| Amendment::Series {
        books: books.split(';').map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect(),
    });
}

fn rename_form(entity: String, cx: &mut Context) {
    let intro = "Names of as many words are changed word by word. Every change is shown first.";
    form(cx, "Rename", intro, [("To ›", entity.clone())], move |[to]| Amendment::Rename {
        entity: entity.clone(),
        to,
    });
}

/// Asks which fact this one rests on.
pub fn pick_ground(fact: &str, cx: &mut Context) {
    let all = cx.session.analysis().and_then(|it| bible::page(it, &View::Facts { category: None }).ok());
    let mut items = Vec::new();
    for row in all.into_iter().flat_map(|page| page.rows) {
        if let Target::Fact { entity, attribute, .. } = row.target {
            items.push(amending(
                row.label,
                Amendment::RestsOn { fact: fact.into(), on: format!("{entity}: {attribute}") },
            ));
        }
    }
    open_aside(Dialog::pick("It rests on", items, 0), cx);
}

pub fn offer_cast_changes(name: &str, cx: &mut Context) {
    let mut items = vec![
        Item::new("Merge into someone else", "", Msg::Merge(name.into())),
        Item::new("Add an alias", "", Msg::Alias(name.into())),
        Item::new("Rename in the prose and the record", "", Msg::Rename(name.into())),
    ];
    let own =
        cx.session.analysis().and_then(|it| Some(it.record.entity(it.entity(name).ok()?).clone())).unwrap_or_default();
    for kind in ["character", "place", "organisation", "object", "other"] {
        if kind != own.kind.key() {
            items.push(amending(
                format!("Its kind is {kind}"),
                Amendment::Kind { entity: name.into(), kind: kind.into() },
            ));
        }
    }
    for alias in own.aliases {
        items.push(amending(format!("Split off {alias}, who is someone else"), Amendment::Split { alias }));
    }
    open_aside(Dialog::menu(name, items, 0).numbered(), cx);
}
