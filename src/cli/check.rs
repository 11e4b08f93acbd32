//! `throughline check`.

use std::io::{IsTerminal, Write, stdout};
use std::sync::mpsc::channel;

use anyhow::Result;
use crossterm::cursor::MoveTo;
use crossterm::execute;
use crossterm::terminal::{Clear, ClearType};
use serde_json::{Value, json};

use super::args::{CheckArgs, FailOn, ReportFormat};
use super::models::Run;
use super::{FINDINGS, MODEL_FAILED, Output, report, rounded};
use crate::check::{Finding, Severity};
use crate::ledger::Passage;
use crate::project::{Folder, Watch, clock};
use crate::reader::Reader;
use crate::workflow::{Analysis, CANNOT_SEE};

pub fn run(args: &CheckArgs) -> Result<Output> {
    let (folder, analysis) = super::analyse(&args.path)?;
    output(args, &folder, analysis, None)
}

pub fn deep(args: &CheckArgs) -> Result<Output> {
    let (mut subject, models) = super::models::open(&args.path)?;
    match super::models::study(&mut subject, &models, true, &args.run)? {
        Ok(run) => output(args, &subject.folder, &subject.analysis, Some(&run)),
        Err(estimate) => Ok(estimate),
    }
}

/// Reports after every change, until it is interrupted or its output is closed.
pub fn watch(args: &CheckArgs) -> Result<Output> {
    let folder = crate::workflow::locate(&args.path)?;
    folder.read()?;
    let (stir, stirred) = channel();
    let _watch = Watch::start(folder.clone(), move || stir.send(()).unwrap_or_default());
    let (mut reader, mut last) = (Reader::default(), None);
    for () in stirred {
        let read = folder.read().map_err(|error| error.to_string());
        if last.replace(read.clone()).as_ref() == Some(&read) {
            continue;
        }
        if stdout().is_terminal() {
            execute!(stdout(), Clear(ClearType::All), MoveTo(0, 0))?;
        }
        let analysis = read.map_err(anyhow::Error::msg).and_then(|it| super::analyse_with(&folder, &it, &mut reader));
        match analysis.and_then(|analysis| output(args, &folder, &analysis, None)) {
            Ok(output) if stdout().write_all(output.text.as_bytes()).is_err() => break,
            Ok(_) => {}
            Err(error) => super::tell("error", &error.to_string()),
        }
        super::tell("note", &format!("checked {}. Watching for changes; Ctrl+C stops", clock::when(clock::now())));
    }
    Ok(Output::default())
}

fn output(args: &CheckArgs, folder: &Folder, analysis: &Analysis, run: Option<&Run>) -> Result<Output> {
    let shown: Vec<&Finding> =
        analysis.findings.iter().filter(|it| it.decision.is_none() && (args.all || !it.is_doubtful)).collect();
    let text = match args.format {
        ReportFormat::Text => report::full(analysis, folder, &shown, run),
        ReportFormat::Short => {
            super::tell("note", &report::summary(analysis, &shown, run).join(" "));
            report::short(analysis, folder, &shown)
        }
        ReportFormat::Json => super::json(&as_json(analysis, &shown, run))?.text,
    };
    let least = match args.fail_on {
        FailOn::Minor => Some(Severity::Minor),
        FailOn::Major => Some(Severity::Major),
        FailOn::Critical => Some(Severity::Critical),
        FailOn::Never => None,
    };
    let fails = least.is_some_and(|least| shown.iter().any(|it| it.stands() && it.severity >= least));
    let is_partial = run.is_some_and(|it| !it.studied.is_complete());
    Ok(Output {
        text,
        code: if is_partial {
            MODEL_FAILED
        } else if fails {
            FINDINGS
        } else {
            0
        },
    })
}

fn as_json(analysis: &Analysis, shown: &[&Finding], run: Option<&Run>) -> Value {
    let book = &analysis.book;
    let spans = |passages: &[Passage]| passages.iter().map(|it| book.locate(it.quote)).collect::<Vec<_>>();
    let evidence = |it: &Finding| {
        let earlier = it.cited.iter().filter_map(|cited| {
            let mut span = json!(cited.location.as_ref()?);
            span["book"] = json!(cited.book);
            Some(span)
        });
        earlier.chain(spans(&it.evidence).into_iter().map(|span| json!(span))).collect::<Vec<_>>()
    };
    let finding = |it: &&Finding| {
        json!({
            "id": it.id, "rule": it.rule.name, "source": if it.rule.is_judged() { "model" } else { "rule" },
            "category": it.rule.subtype.category, "subtype": it.rule.subtype.key,
            "severity": it.severity, "confidence": rounded(it.confidence.into()), "doubtful": it.is_doubtful,
            "message": it.message(), "reasoning": it.reasoning(book),
            "passage": book.locate(it.passage.quote), "evidence": evidence(it), "further": spans(&it.further),
        })
    };
    let numbers = |chapters: &std::collections::BTreeSet<usize>| chapters.iter().map(|at| at + 1).collect::<Vec<_>>();
    let [read, judged] = analysis.covered().map(|it| {
        let own = || json!({"models": it.models, "changed": numbers(&it.changed), "never": numbers(&it.untouched), "dropped": it.dropped});
        (!it.models.is_empty()).then(own)
    });
    let standing = shown.iter().filter(|it| it.stands()).count();
    json!({
        "version": 1, "words": book.words(), "chapters": book.chapters.len(),
        "ced": rounded(standing as f64 * 10_000.0 / book.words().max(1) as f64),
        "findings": shown.iter().map(finding).collect::<Vec<_>>(),
        "checked": {
            "rules": analysis.rules_run(), "model": run.map(|it| &it.model), "english": analysis.ledger.is_english,
            "words_outside_chapters": book.words_outside_chapters(), "cannot_see": CANNOT_SEE,
            "read": read, "judged": judged, "complete": run.is_none_or(|it| it.studied.is_complete()),
            "unchecked": run.map_or(Vec::new(), |it| it.studied.left.keys().map(|at| at + 1).collect()),
            "usage": run.map(|it| it.usage),
        },
    })
}
