//! The contents of each dialog.

use super::actions::{Action, BINDINGS, Pane};
use super::app::App;
use super::dialog::{Choice, Dialog, Item, Question};
use super::outline::Spot;
use crate::check::{Finding, RULES, Rule};
use crate::ledger::{EntityId, EntryKind, Moment, Passage};
use crate::manuscript::{capitalise, counted};
use crate::workflow::{Analysis, CANNOT_SEE};

const INTRODUCTION: &str = "Type in the Draft; it saves itself. The State card and the Journal show what is true at \
                            the cursor. Contradictions are underlined, and listed with both passages.";
const EDITING: &str = "  Arrows        Move; with Ctrl by word or paragraph; with Shift, select\n  \
                       Home, End     Go to the row's edge; with Ctrl, the chapter's\n  \
                       Ctrl+W        Delete the word before the cursor\n";

pub fn help() -> Dialog {
    let mut text = format!("{INTRODUCTION}\n");
    for pane in std::iter::once(None).chain(Pane::ALL.map(Some)) {
        text += &format!("\n{}\n", pane.map_or("Everywhere", Pane::title));
        let bound = BINDINGS.iter().filter(|it| it.pane == pane && !it.keys.is_empty());
        text.extend(bound.map(|it| format!("  {:<14}{}\n", it.key(), it.help)));
        text += if pane == Some(Pane::Draft) { EDITING } else { "" };
    }
    Dialog::page("Help", format!("{text}\n{CANNOT_SEE}"))
}

pub fn palette(app: &App) -> Dialog {
    let mut offered: Vec<_> =
        BINDINGS.iter().filter(|it| app.offers(it.action) && it.action != Action::Palette).collect();
    offered.sort_by_key(|it| it.pane.is_some_and(|pane| pane != app.focus || pane == Pane::Draft));
    let item = |it: &&super::actions::Binding| {
        Item::new(
            it.help,
            if it.pane.is_none_or(|pane| pane == app.focus) { it.key() } else { "" },
            Choice::Do(it.action),
        )
    };
    Dialog::pick("Commands", offered.iter().map(item).collect(), 0)
}

pub fn chapters(app: &App) -> Dialog {
    let item = |(at, part): (usize, &super::outline::Part)| {
        let aside = part.words.map_or("not checked".into(), |words| counted(words, "word"));
        Item::new(&part.name, aside, app.outline.opening(at).map_or(Choice::Nothing, Choice::GoTo))
    };
    Dialog::pick("Chapters", app.outline.parts.iter().enumerate().map(item).collect(), app.part)
}

pub fn note_kinds() -> Dialog {
    let item =
        |kind: EntryKind| Item::new(capitalise(kind.key()), "", Choice::Ask(Question::Note { kind, entry: None }));
    Dialog::pick("What kind of note?", EntryKind::ALL.map(item).into(), EntryKind::Fact as usize)
}

pub fn explain(rule: &Rule) -> Dialog {
    Dialog::page("Rule", rule.explanation())
}

pub fn rules() -> Dialog {
    let items = RULES.iter().map(|rule| Item::new(rule.summary, rule.severity.key(), Choice::Explain(rule)));
    Dialog::pick("Rules", items.collect(), 0).introduced(CANNOT_SEE)
}

fn go_to(analysis: &Analysis, passage: Option<Passage>) -> Choice {
    passage.map_or(Choice::Nothing, |passage| Choice::GoTo(Spot::of(&analysis.book, passage)))
}

pub fn passages(analysis: &Analysis, finding: &Finding) -> Dialog {
    let all = finding.evidence.iter().chain([&finding.passage]).chain(&finding.further);
    let item = |it: &Passage| {
        Item::new(analysis.book.quote(it.quote), analysis.book.place(it.quote), go_to(analysis, Some(*it)))
    };
    Dialog::pick("Passages", all.map(item).collect(), 0).introduced(&finding.summary)
}

pub fn facts(analysis: &Analysis, paragraph: u32, borderline: bool) -> Dialog {
    let (ledger, moment) = (&analysis.ledger, Moment::after(paragraph));
    let mut facts = if borderline { ledger.borderline_facts(moment) } else { ledger.facts(moment) };
    facts.sort_by_key(|fact| (fact.claim.subject == EntityId::WORLD, fact.claim.subject));
    let items = facts.iter().map(|fact| {
        let label =
            format!("{}: {}, {}", ledger.name(fact.claim.subject), fact.attribute.replace('_', " "), fact.value);
        let source = fact.claim.paragraph().map_or("your record", |at| &analysis.book.chapter_of(at).label);
        Item::new(label, source, go_to(analysis, fact.claim.passage))
    });
    Dialog::pick(
        if borderline { "Borderline facts, as of the cursor" } else { "Facts, as of the cursor" },
        items.collect(),
        0,
    )
}

pub fn cast(analysis: &Analysis) -> Dialog {
    let ledger = &analysis.ledger;
    let mut firsts: Vec<_> = ledger.mentions.iter().collect();
    firsts.sort_by_key(|it| (std::cmp::Reverse(ledger.entity(it.entity).mentions), it.entity));
    firsts.dedup_by_key(|it| it.entity);
    let items = firsts.into_iter().map(|first| {
        let entity = ledger.entity(first.entity);
        let aside = format!("{}, {}", entity.kind.key(), entity.mentions);
        Item::new(entity.names().collect::<Vec<_>>().join(", "), aside, go_to(analysis, Some(first.passage)))
    });
    Dialog::pick("Cast", items.collect(), 0)
        .introduced("Enter goes to the first mention. story/canon.toml can correct this list.")
}

pub fn problems(analysis: &Analysis) -> Dialog {
    let problems = analysis.problems();
    Dialog::page(
        "Problems",
        if problems.is_empty() { "None. The record was read whole.".into() } else { problems.join("\n\n") },
    )
}

pub fn history(lines: &[String]) -> Dialog {
    Dialog::page("History", if lines.is_empty() { "No changes yet.".into() } else { lines.join("\n") })
}

pub fn confirm_outside_undo(what: &str) -> Dialog {
    let items = vec![
        Item::new("Keep it", "", Choice::Nothing),
        Item::new("Undo it", "Ctrl+Y brings it back", Choice::UndoOutsideEdit),
    ];
    Dialog::pick("Undo an outside edit?", items, 0)
        .introduced(&format!("The last change was made by another program: {what}."))
}
