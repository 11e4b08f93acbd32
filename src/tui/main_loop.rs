//! Opening a story, and the loop that joins the workstation to the terminal and to other threads.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crossterm::event::{Event as Input, KeyEventKind};
use tempfile::TempDir;

use super::actions::{Action, Scope};
use super::command::{Command, Next, TerminalEffect};
use super::components::{import_form, own_editor, welcome};
use super::dialog::Response;
use super::event::Event;
use super::external;
use super::settings::Settings;
use super::tasks::threads::{Lingering, TaskThreads};
use super::terminal::Screen;
use super::workstation::Workstation;
use crate::engine::{Workers, panics};
use crate::exchange;
use crate::exchange::import::Import;
use crate::project::{Contents, Error, Folder, Preferences};

/// After being told to close: the time for keys still on their way, and for an answer that keys are waiting on.
const LAST_KEYS: Duration = Duration::from_millis(150);
const LAST_ANSWER: Duration = Duration::from_secs(5);

/// A story that is ready to be shown.
struct Opened {
    folder: Folder,
    contents: Contents,
    /// The demo's folder, which is removed when this is dropped.
    scratch: Option<TempDir>,
    /// What the import that made it had to say.
    said: Vec<String>,
    to_preview: Option<(Import, PathBuf)>,
}

pub fn open(path: Option<&Path>) -> Result<()> {
    let here = Path::new(".");
    run(path.or(Folder::is_project(here).then_some(here)).map(|path| Next::Open(path.to_owned())))
}

pub fn open_demo() -> Result<()> {
    run(Some(Next::Demo))
}

fn run(first: Option<Next>) -> Result<()> {
    // A path that is wrong is the more useful thing to be told of, so it comes before the lack of a terminal.
    let mut opened = first.as_ref().map(prepare).transpose()?;
    Screen::require_terminal()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    panics::keep_quiet();
    let mut lingering = Vec::new();
    let outcome = runtime.block_on(survive_panic(async {
        let mut screen = Screen::take()?;
        let mut problem = None;
        loop {
            let next = match opened.take() {
                Some(story) => work_on(story, &mut screen, &mut lingering).await?,
                None => ask_what_to_open(&mut screen, problem.take()).await,
            };
            if next == Next::Quit {
                return Ok(());
            }
            opened = prepare(&next).map_err(|error| problem = Some(error.to_string())).ok();
        }
    }));
    for task in lingering {
        task.wait();
    }
    outcome
}

fn prepare(next: &Next) -> Result<Opened> {
    let (mut scratch, mut said, mut to_preview) = (None, Vec::new(), None);
    let folder = match next {
        Next::Open(path) => exchange::locate(path)?,
        Next::New(path) => exchange::new_story(path, None, None)?,
        Next::Play(path, beginning) => exchange::new_story(path, None, Some(beginning))?,
        Next::Preview(import, into) if !import.preview(into)?.rows.is_empty() => {
            to_preview = Some((import.clone(), into.clone()));
            exchange::locate(&import.source)?
        }
        Next::Preview(import, into) | Next::Import(import, into) => {
            let (folder, imported) = import.run(into)?;
            said = imported.describe(true);
            folder
        }
        Next::Demo | Next::Quit => {
            let made = tempfile::Builder::new().prefix("throughline-demo-").tempdir();
            exchange::demo(
                scratch.insert(made.context("cannot make a scratch folder for the demo. Check TMPDIR")?).path(),
            )?
        }
    };
    let contents = folder.read()?;
    // A manuscript that the author has emptied here must still open, so that they can undo.
    if contents.is_blank() && folder.is_loose() && !folder.has_store() {
        return Err(Error::Empty(folder.given.clone()).into());
    }
    folder.store_format()?;
    Ok(Opened { folder, contents, scratch, said, to_preview })
}

async fn ask_what_to_open(screen: &mut Screen, problem: Option<String>) -> Next {
    let intro = problem.as_deref().unwrap_or("A workstation for long fiction. No story is open.");
    let first = || welcome::Page::Menu.dialog().introduced(intro);
    let (mut dialog, mut is_first, settings) = (first(), true, Settings::load());
    loop {
        screen.draw(settings.theme, |canvas| crate::tui::dialog::view::draw(canvas, &mut dialog));
        for event in screen.events(None).await {
            let key = match event {
                Event::Hangup | Event::Interrupt => return Next::Quit,
                Event::Input(Input::Key(key)) if key.kind != KeyEventKind::Release => key,
                Event::Input(Input::Paste(text)) => {
                    dialog.paste(&text);
                    continue;
                }
                _ => continue,
            };
            match dialog.key(key) {
                _ if settings.keymap.action(key, Scope::Everywhere) == Some(Action::Quit) => return Next::Quit,
                Response::Close if is_first => return Next::Quit,
                Response::Close => (dialog, is_first) = (first(), true),
                Response::Chosen(Command::Leave(next)) => return *next,
                Response::Chosen(Command::Send(message)) => {
                    if let Some(page) = message.downcast_ref::<welcome::Page>() {
                        (dialog, is_first) = (page.dialog(), false);
                    }
                }
                Response::Chosen(_) | Response::Stay => {}
            }
        }
    }
}

/// The threads that work for an open story.
struct Threads {
    engine: Workers,
    models: TaskThreads,
}

impl Threads {
    fn take_jobs(&mut self, workstation: &mut Workstation) {
        for job in workstation.take_jobs() {
            self.engine.submit(job);
        }
        for job in workstation.cx.tasks.take_jobs() {
            self.models.submit(job);
        }
    }
}

async fn work_on(story: Opened, screen: &mut Screen, lingering: &mut Vec<Lingering>) -> Result<Next> {
    let Opened { folder, contents, scratch, said, to_preview } = story;
    let mut workstation = Workstation::new(folder.clone(), contents.clone(), Settings::load(), scratch.is_some());
    if !said.is_empty() {
        workstation.run(import_form::Msg::Tell { said, can_undo: false }.into());
    }
    if let Some((import, into)) = to_preview {
        workstation.run(import_form::Msg::Preview { import, into, row: 0 }.into());
    }
    let (for_engine, for_models) = (screen.sender(), screen.sender());
    let report = Arc::new(move |report| drop(for_engine.send(Event::Engine(Box::new(report)))));
    let mut threads = Threads {
        engine: Workers::start(folder, contents, workstation.cx.session.is_read_only(), report)?,
        models: TaskThreads::new(Arc::new(move |id, report| drop(for_models.send(Event::Task(id, report))))),
    };
    let mut has_hung_up = false;
    // Whatever goes wrong in here, the text is saved below.
    let outcome = survive_panic(show(&mut workstation, &mut threads, screen, &mut has_hung_up)).await;
    let finished = survive_panic(async {
        workstation.finish(has_hung_up);
        Ok(())
    });
    let outcome = finished.await.and(outcome);
    threads.take_jobs(&mut workstation);
    let saved = threads.engine.finish();
    threads.models.finish(has_hung_up, lingering);
    saved?;
    screen.drop_reports();
    outcome.map_err(|error| anyhow!("{error}. Your text was saved"))
}

async fn survive_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(|context| {
        let step = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work.as_mut().poll(context)));
        step.unwrap_or_else(|_| Err(anyhow!("the workstation closed on {}", panics::last())).into())
    })
    .await
}

/// `has_hung_up` is set if the link drops, or another window takes over.
async fn show(
    workstation: &mut Workstation,
    threads: &mut Threads,
    screen: &mut Screen,
    has_hung_up: &mut bool,
) -> Result<Next> {
    let mut told_to_close: Option<Instant> = None;
    loop {
        for effect in std::mem::take(&mut workstation.cx.effects) {
            if let Err(error) = run_effect(effect, workstation, screen).await {
                workstation.cx.say(error.to_string());
            }
        }
        let closing = told_to_close.map(|told| told + if workstation.is_waiting() { LAST_ANSWER } else { LAST_KEYS });
        if closing.is_some_and(|due| due <= Instant::now()) {
            return Ok(Next::Quit);
        }
        if let Some(next) = workstation.leaving.take() {
            return Ok(if closing.is_some() { Next::Quit } else { next });
        }
        if closing.is_none() && !screen.is_lent() {
            screen.use_mouse(workstation.cx.settings.preferences.mouse);
            screen.draw(workstation.cx.settings.theme, |canvas| workstation.draw(canvas));
        }
        // After the frame, so that no job takes a core from it.
        workstation.tick(Instant::now());
        threads.take_jobs(workstation);
        if workstation.cx.editor.run.is_some() {
            workstation.cx.session.unshare(&workstation.cx.editor.draft.file);
        }
        // Events are taken in a batch, so a burst of keys costs one frame.
        for event in screen.events(workstation.deadline().into_iter().chain(closing).min()).await {
            match event {
                Event::Input(input) => workstation.input(input),
                Event::Engine(report) => workstation.take_report(*report),
                Event::Task(id, report) => workstation.take_task_report(id, report),
                Event::Hangup | Event::Interrupt => {
                    *has_hung_up |= matches!(event, Event::Hangup);
                    told_to_close.get_or_insert_with(Instant::now);
                }
                Event::Redraw | Event::Returned(_) => {}
            }
        }
    }
}

async fn run_effect(effect: TerminalEffect, workstation: &mut Workstation, screen: &mut Screen) -> Result<()> {
    match effect {
        TerminalEffect::Copy(text) => screen.copy(&text),
        TerminalEffect::Redraw => screen.forget(),
        TerminalEffect::EditFile { path, line } => {
            external::edit_file(screen, &path, line).await?;
            workstation.run(own_editor::Msg::FileEdited.into());
        }
        TerminalEffect::EditText { text, line } => {
            let edited = external::edit_text(screen, &text, line).await?;
            workstation.run(own_editor::Msg::TextEdited(edited).into());
        }
        TerminalEffect::EditConfig => {
            external::edit_config(screen, &Preferences::path(), &Settings::template()).await?;
            workstation.cx.settings = Settings::load();
            workstation.cx.notice = workstation.cx.settings.preferences.warnings.first().cloned();
        }
    }
    Ok(())
}
