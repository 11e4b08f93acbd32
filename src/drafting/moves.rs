//! Each change that the loop makes to a story. A move is one operation, and checks its own gate.

use anyhow::{Result, anyhow, bail, ensure};

use super::roles::Proposal;
use crate::engine::{DraftStatus, Stage, assemble, draft_file, flashback_marks, outline_file};
use crate::ledger::{CanonEntity, CanonFact, Drafting, Gate, Pass, Pin, Written, hex_marks, stable_id, text_id};
use crate::manuscript::{Manuscript, one_line};
use crate::project::{Actor, Contents, Folder, LOG, PLAN, PROPOSAL, clock};
use crate::revision::{Reshape, reshape};

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Propose(String),
    ApprovePlan,
    /// `base` is a fingerprint of the outline that it takes the place of.
    Outline {
        number: u32,
        base: String,
        text: String,
    },
    Approve {
        delegated: bool,
    },
    /// The gate that now stops the chapter in hand.
    Waive(String),
    /// The reader's gate, for a chapter from 0.
    WaiveReader(usize, String),
    /// `base` is a fingerprint of the draft that it takes the place of.
    Draft {
        base: String,
        text: String,
        drafting: Drafting,
    },
    /// The author says that an unfinished draft is whole.
    Finished,
    Discard,
    /// `checked` is a fingerprint of the draft that passed.
    Accept {
        checked: String,
        log: String,
    },
    /// With `None`, a fact is neither pinned nor dropped.
    Pin {
        fact: String,
        text: String,
        keep: Option<bool>,
    },
}

fn pass(gate: Gate, chapter: u32, text: String) -> Pass {
    let key = if gate == Gate::Reader { text.clone() } else { chapter.to_string() };
    Pass {
        id: stable_id(&[gate.id_part(), &key]),
        gate,
        chapter,
        text,
        day: clock::today(),
        delegated: false,
        waived: None,
    }
}

fn waiver(pass: Pass, reason: &str) -> Result<Pass> {
    ensure!(!reason.trim().is_empty(), "a waiver needs its reason, which is recorded");
    // A waiver is kept for good, and not replaced by a later pass of the same gate.
    Ok(Pass { id: stable_id(&[&pass.id, &pass.text]), waived: Some(one_line(reason)), ..pass })
}

impl Move {
    pub fn actor(&self) -> Actor {
        if matches!(self, Move::Propose(_) | Move::Outline { .. } | Move::Draft { .. } | Move::Accept { .. }) {
            Actor::Model
        } else {
            Actor::Author
        }
    }

    /// Changes `contents`, and says what it did. On an error they are not to be used.
    pub fn make(&self, contents: &mut Contents, folder: &Folder) -> Result<String> {
        contents.start_manifest(&contents.work().title);
        let (_, book, draft_status) = assemble(&contents.without_draft());
        let (number, outline) = (draft_status.number, text_id(&draft_status.outline));
        Ok(match self {
            Move::Propose(text) => {
                contents.set(PROPOSAL, text.clone());
                "Propose a cast, rules and a plan".into()
            }
            Move::ApprovePlan => approve_plan(contents).map(|()| "Approve the cast, rules and plan".into())?,
            Move::Outline { number, base, text } => {
                ensure!(
                    text_id(contents.text(&outline_file(*number))) == *base,
                    "the outline was edited meanwhile, so it is left as you have it"
                );
                contents.set(&outline_file(*number), format!("{}\n", text.trim()));
                format!("Outline chapter {number}")
            }
            Move::Approve { delegated } => {
                ensure!(!draft_status.outline.trim().is_empty(), "chapter {number} has no outline to approve");
                contents.keep(&Pass { delegated: *delegated, ..pass(Gate::Outline, number, outline) })?;
                format!("Approve the outline of chapter {number}")
            }
            Move::Waive(reason) => {
                let (gate, text, name) = match draft_status.stage {
                    Stage::NoOutline | Stage::Unapproved => (Gate::Outline, outline, "outline"),
                    Stage::Drafted => (Gate::Continuity, text_id(&draft_status.draft), "continuity check"),
                    Stage::Unfinished => bail!("the draft of chapter {number} is unfinished. Finish it first"),
                    Stage::Proposed | Stage::Undrafted => bail!("no gate stands in the way of chapter {number} now"),
                };
                contents.keep(&waiver(pass(gate, number, text), reason)?)?;
                format!("Waive the {name} of chapter {number}")
            }
            Move::WaiveReader(chapter, reason) => {
                ensure!(*chapter < book.chapters.len(), "there is no such chapter");
                contents.keep(&waiver(pass(Gate::Reader, *chapter as u32 + 1, book.fingerprint(*chapter)), reason)?)?;
                format!("Waive the reader's pass of {}", book.chapters[*chapter].label)
            }
            Move::Draft { base, text, drafting } => {
                let (file, number) = (draft_file(drafting.chapter), drafting.chapter);
                ensure!(
                    text_id(contents.text(&file)) == *base,
                    "the draft was edited meanwhile, so it is left as you have it"
                );
                contents.set(&file, format!("{}\n", text.trim()));
                contents.keep(&Drafting { text: text_id(text), ..drafting.clone() })?;
                if drafting.rounds == 0 {
                    format!("Draft chapter {number}")
                } else {
                    format!("Draft chapter {number}, round {}", drafting.rounds + 1)
                }
            }
            Move::Finished => {
                ensure!(draft_status.stage == Stage::Unfinished, "there is no unfinished draft");
                contents.keep(&Drafting { unfinished: false, ..draft_status.drafting })?;
                format!("Say that the draft of chapter {number} is finished")
            }
            Move::Discard => {
                ensure!(
                    contents.texts.remove(&draft_file(number)).is_some(),
                    "chapter {number} has no draft to discard"
                );
                contents.discard(&draft_status.drafting.id)?;
                format!("Discard the draft of chapter {number}")
            }
            Move::Accept { checked, log } => {
                ensure!(
                    draft_status.stage == Stage::Drafted && text_id(&draft_status.draft) == *checked,
                    "the draft or its outline has changed since it was checked. Check it again"
                );
                accept(contents, folder, &draft_status)?;
                contents.set(&format!("{LOG}{number:02}.md"), log.clone());
                format!(
                    "Accept {}chapter {number}",
                    if draft_status.drafting.revises.is_some() { "the revision of " } else { "" }
                )
            }
            Move::Pin { fact, text, keep } => {
                let id = stable_id(&["pin", fact]);
                contents.discard(&id)?;
                keep.iter().try_for_each(|keep| {
                    contents.keep(&Pin { id: id.clone(), fact: fact.clone(), text: text.clone(), dropped: !keep })
                })?;
                format!("{} “{text}” in briefs", keep.map_or("Release", |keep| if keep { "Pin" } else { "Drop" }))
            }
        })
    }
}

fn approve_plan(contents: &mut Contents) -> Result<()> {
    let read = toml_edit::de::from_str::<Proposal>(contents.text(PROPOSAL));
    let proposal = read
        .map_err(|error| anyhow!("{PROPOSAL} cannot be read: {}. Fix it, or delete it", one_line(error.message())))?;
    let fact = |entity: Option<&String>, attribute: &str, value: &str| {
        let (attribute, value) = (one_line(attribute), one_line(value));
        let id = stable_id(&[entity.map_or("", String::as_str), &attribute, &value]);
        Some(CanonFact { id, entity: entity.cloned(), attribute, value, ..CanonFact::default() })
            .filter(|it| !it.value.is_empty() && !it.attribute.is_empty())
    };
    let known = contents.work().canon.entities;
    for member in proposal.cast.iter().filter(|it| !it.name.trim().is_empty()) {
        let name = one_line(&member.name);
        if known.iter().all(|it| it.name != name) {
            contents.put_entity(
                &name,
                Some(&CanonEntity {
                    id: None,
                    name: name.clone(),
                    kind: member.kind,
                    aliases: Vec::new(),
                    gender: None,
                }),
            )?;
        }
        for it in member.facts.iter().filter_map(|it| fact(Some(&name), &it.attribute, &it.value)) {
            contents.keep(&it)?;
        }
    }
    for it in proposal.rules.iter().filter_map(|rule| fact(None, "rule", rule)) {
        contents.keep(&it)?;
    }
    let first = assemble(&contents.without_draft()).2.number;
    let chapters: String =
        proposal.chapters.iter().zip(first..).map(|(line, number)| format!("{number}. {}\n", one_line(line))).collect();
    let earlier =
        Some(contents.text(PLAN).trim()).filter(|it| !it.is_empty()).map_or(String::new(), |it| format!("{it}\n\n"));
    contents.set(PLAN, format!("{earlier}{}\n\n{chapters}", one_line(&proposal.premise)));
    contents.texts.remove(PROPOSAL);
    Ok(())
}

/// Puts the draft into the manuscript, in its own chapter.
pub(super) fn place(contents: &mut Contents, folder: &Folder, draft_status: &DraftStatus) -> Result<Manuscript> {
    let (book, at) = (Manuscript::new(contents.work().files), draft_status.number as usize - 1);
    if let Some(revised) = &draft_status.drafting.revises {
        ensure!(
            book.fingerprint(at) == *revised,
            "chapter {} has been edited since this revision was begun. Discard the revision",
            draft_status.number
        );
    } else if at == book.chapters.len() {
        reshape(contents, folder, at.saturating_sub(1), &Reshape::Add(draft_status.title()))?;
    } else if book.chapters[at].title.is_empty() && !draft_status.title().is_empty() {
        reshape(contents, folder, at, &Reshape::Rename(draft_status.title()))?;
    }
    reshape(contents, folder, at, &Reshape::Fill(draft_status.draft.clone()))?;
    Ok(Manuscript::new(contents.work().files))
}

fn accept(contents: &mut Contents, folder: &Folder, draft_status: &DraftStatus) -> Result<()> {
    let (old, at) = (Manuscript::new(contents.work().files), draft_status.number as usize - 1);
    let (book, is_revision) = (place(contents, folder, draft_status)?, draft_status.drafting.revises.is_some());
    let kept: Vec<u32> =
        old.chapters.get(at).into_iter().flat_map(|it| it.paragraphs.clone()).map(|at| old.mark(at)).collect();
    let own = book.chapters[at].paragraphs.clone().map(|at| book.mark(at)).filter(|mark| !kept.contains(mark));
    let (paragraphs, is_models) = (hex_marks(own), contents.discard(&draft_status.drafting.id)?);
    if is_models {
        let chapter = (!is_revision).then(|| book.chapters[at].id.clone());
        contents.keep(&Written { id: stable_id(&[&paragraphs]), chapter, paragraphs })?;
    }
    for mark in &flashback_marks(&book, at, &draft_status.outline) {
        contents.keep(mark)?;
    }
    contents.texts.remove(&draft_file(draft_status.number));
    Ok(())
}
