//! `throughline check`.

use std::io::{IsTerminal, Write, stdout};
use std::sync::mpsc::channel;

use anyhow::Result;
use crossterm::cursor::MoveTo;
use crossterm::execute;
use crossterm::terminal::{Clear, ClearType};

use super::args::{CheckArgs, FailOn, ReportFormat};
use super::{FINDINGS, MODEL_FAILED, Output, report};
use crate::check::{Finding, Severity};
use crate::deep_check::Run;
use crate::engine::Analysis;
use crate::insight;
use crate::insight::report::{as_json, summary};
use crate::project::{Folder, Watch, clock};
use crate::reader::Reader;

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
    let folder = crate::exchange::locate(&args.path)?;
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
            super::tell("note", &summary(analysis, &shown, run).join(" "));
            report::short(analysis, folder, &shown)
        }
        ReportFormat::Html => insight::page(analysis, &shown, &summary(analysis, &shown, run)),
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
