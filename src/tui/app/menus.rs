//! The dialogs that only list and explain.

use super::App;
use crate::check::{Finding, JUDGED, RULES, Rule};
use crate::engine::{Analysis, CANNOT_SEE};
use crate::ledger::{EntityId, EntityKind, Mention, Passage};
use crate::manuscript::one_line;
use crate::tui::actions::{Action, BINDINGS, Binding, Pane, Scope};
use crate::tui::dialog::{Choice, Dialog, Item};
use crate::tui::outline::Spot;

const INTRODUCTION: &str = "Type in the Draft; it saves itself. The State card and the Journal show what is true at \
                            the cursor. Contradictions are underlined, and listed with both passages.";
const VI_KEYS: &str = "
Vi keymap
  Modes           i a I A o O, v V, Esc. A “line” is a paragraph
  Moving          h j k l, w b e, W B E, 0 $, ( ), { }, gg G, f t F T ;
  Changing        d c y with a move or iw is ip i\" aw as, x s r ~ J D C, p P, .
  Other           u Ctrl+R, / n N *, :w :q :%s/old/new/
";

pub fn help(app: &App) -> Dialog {
    let mut text = format!("{INTRODUCTION}\n{}", app.vi_mode().map_or("", |_| VI_KEYS));
    let panes = Pane::ALL.map(Scope::In);
    for scope in app.play.iter().map(|_| Scope::Move).chain([Scope::Everywhere, Scope::Typing]).chain(panes).chain([
        Scope::Bible,
        Scope::Search,
        Scope::Chapters,
        Scope::History,
    ]) {
        text += &format!("\n{}\n", scope.title());
        let own = BINDINGS
            .iter()
            .filter(|it| it.scope == scope && app.suits(it.action))
            .map(|it| (app.settings.keymap.key(it.action), it.help));
        text.extend(own.filter(|(key, _)| !key.is_empty()).map(|(key, help)| format!("  {key:<14}  {help}\n")));
    }
    Dialog::page("Help", &format!("{text}\n{CANNOT_SEE}"))
}

pub fn palette(app: &App) -> Dialog {
    let is_command = |it: &&Binding| {
        !matches!(it.scope, Scope::Typing | Scope::Search | Scope::Bible | Scope::Files)
            && ![Action::Palette, Action::ListFiles].contains(&it.action)
            || it.action == Action::NewNote
    };
    let mut offered: Vec<&Binding> = BINDINGS.iter().filter(is_command).filter(|it| app.offers(it.action)).collect();
    let is_at_hand = |it: &Binding| it.scope.covers(app.scope());
    offered.sort_by_key(|it| (it.action != Action::TakeOver, !is_at_hand(it) && it.scope != Scope::Chapters));
    let item = |it: &'static Binding| {
        Item::run(it.help, if is_at_hand(it) { app.settings.keymap.key(it.action) } else { "" }, |app| {
            app.focus = if let Scope::In(pane) = it.scope { pane } else { app.focus };
            app.act(it.action);
        })
    };
    Dialog::pick("Commands", offered.into_iter().map(item).collect(), 0)
}

fn jump(spot: Spot) -> Choice {
    Choice::run(move |app| app.jump(spot.clone()))
}

/// Chapters, then the scenes of those that have several, then characters by their first mention.
pub fn go_to(app: &App) -> Dialog {
    let parts = &app.outline.parts;
    let chapter =
        |at: usize| Item::new(&parts[at].name, parts[at].size(), app.outline.opening(at).map_or(Choice::Nothing, jump));
    let mut items: Vec<Item> = (0..parts.len()).map(chapter).collect();
    for part in parts.iter().filter(|part| part.scenes.len() > 1) {
        let (text, name) = (app.contents.text(&part.file), part.name.split(':').next().unwrap_or_default());
        items.extend(part.scenes.iter().zip(1..).map(|(&byte, number)| {
            let opening = one_line(&crate::manuscript::prose_of(
                &text[text.floor_char_boundary(byte)..text.floor_char_boundary(byte + 70)],
            ));
            Item::new(
                format!("{name}, scene {number}: {opening}"),
                "scene",
                jump(Spot { file: part.file.clone(), byte }),
            )
        }));
    }
    if let Some(analysis) = &app.analysis {
        let is_character = |first: &&Mention| analysis.record.entity(first.entity).kind == EntityKind::Character;
        items.extend(first_mentions(analysis).into_iter().filter(is_character).map(|first| bearer(analysis, first)));
    }
    Dialog::pick("Go to", items, app.part)
}

pub fn explain(rule: &Rule) -> Dialog {
    Dialog::page("Rule", &rule.explanation())
}

pub fn explain_finding(finding: &Finding) -> Dialog {
    if finding.rule.is_judged() {
        Dialog::page("The model's reasoning", &format!("{}\n\n{}", finding.argument, finding.rule.explanation()))
    } else {
        explain(finding.rule)
    }
}

pub fn rules() -> Dialog {
    let items = RULES.iter().copied().chain(JUDGED).map(|rule| {
        Item::run(rule.summary, if rule.is_judged() { "model" } else { rule.severity.key() }, |app| {
            app.open(explain(rule))
        })
    });
    Dialog::pick("Rules", items.collect(), 0).introduced(CANNOT_SEE)
}

fn visit(analysis: &Analysis, passage: Option<Passage>) -> Choice {
    passage.map_or(Choice::Nothing, |passage| jump(Spot::of(&analysis.book, passage)))
}

pub fn passages(analysis: &Analysis, finding: &Finding) -> Dialog {
    let all = finding.evidence.iter().chain([&finding.passage]).chain(&finding.further);
    let item = |it: &Passage| {
        Item::new(analysis.book.quote(it.quote), analysis.book.place(it.quote), visit(analysis, Some(*it)))
    };
    Dialog::pick("Passages", all.map(item).collect(), 0).introduced(&finding.summary)
}

pub fn facts(analysis: &Analysis, paragraph: u32) -> Dialog {
    let record = &analysis.record;
    let mut facts = record.facts(record.moment(paragraph));
    facts.sort_by_key(|fact| (fact.claim.subject == EntityId::WORLD, fact.claim.subject));
    let items = facts.iter().map(|fact| {
        let label = format!("{}: {}, {}", record.name(fact.claim.subject), fact.label(), fact.value);
        let source = fact.claim.paragraph().map_or("your record", |at| &analysis.book.chapter_of(at).label);
        Item::new(label, source, visit(analysis, fact.claim.passage))
    });
    Dialog::pick("Facts, as of the cursor", items.collect(), 0)
}

/// The most mentioned first.
fn first_mentions(analysis: &Analysis) -> Vec<&Mention> {
    let (record, mut seen) = (&analysis.record, rustc_hash::FxHashSet::default());
    let mut firsts: Vec<_> = record.mentions.iter().filter(|it| seen.insert(it.entity)).collect();
    firsts.sort_by_key(|it| std::cmp::Reverse(record.entity(it.entity).mentions));
    firsts
}

fn bearer(analysis: &Analysis, first: &Mention) -> Item {
    let entity = analysis.record.entity(first.entity);
    let aside = format!("{}, {}", entity.kind.key(), entity.mentions);
    Item::new(entity.names().collect::<Vec<_>>().join(", "), aside, visit(analysis, Some(first.passage)))
}

pub fn problems(analysis: &Analysis, in_settings: &[String]) -> Dialog {
    let problems = [&analysis.problems(), in_settings].concat().join("\n\n");
    Dialog::page(
        "Problems",
        if problems.is_empty() { "None. The record and the settings were read whole." } else { &problems },
    )
}
