//! The workstation: one loop of event, action, update, draw. Reading and saving are jobs that report back as events.

mod actions;
mod app;
mod charts;
mod colour;
mod dialog;
mod difference;
mod draft;
mod examine;
mod external;
mod fault;
mod fuzzy;
mod jobs;
mod keymap;
mod outline;
mod settings;
mod terminal;
mod theme;
mod view;
mod welcome;

pub use examine::surroundings;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use crate::exchange::import::Import;
use crate::play::Beginning;
use crate::project::{Contents, Error, Folder, Preferences};
use app::{App, Errand};
use jobs::{Event, Jobs, Lingering};
use settings::Settings;
use terminal::Screen;

/// After being told to close: the time for keys still on their way, and for an answer that keys are waiting on.
const LAST_KEYS: Duration = Duration::from_millis(150);
const LAST_ANSWER: Duration = Duration::from_secs(5);

/// What to open next.
#[derive(Clone, Debug, PartialEq)]
enum Next {
    Demo,
    Open(PathBuf),
    New(PathBuf),
    Play(PathBuf, Beginning),
    /// A manuscript is opened, and its split shown, before it is imported into this folder.
    Preview(Import, PathBuf),
    Import(Import, PathBuf),
    Quit,
}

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
    fault::keep_quiet();
    let mut lingering = Vec::new();
    let outcome = runtime.block_on(survive_panic(async {
        let mut screen = Screen::take()?;
        let mut problem = None;
        loop {
            let next = match opened.take() {
                Some(story) => work_on(story, &mut screen, &mut lingering).await?,
                None => welcome::ask(&mut screen, problem.take()).await,
            };
            if next == Next::Quit {
                return Ok(());
            }
            opened = prepare(&next).map_err(|error| problem = Some(error.to_string())).ok();
        }
    }));
    lingering.into_iter().for_each(Lingering::wait);
    outcome
}

fn prepare(next: &Next) -> Result<Opened> {
    let (mut scratch, mut said, mut to_preview) = (None, Vec::new(), None);
    let folder = match next {
        Next::Open(path) => crate::exchange::locate(path)?,
        Next::New(path) => crate::exchange::new_story(path, None, None)?,
        Next::Play(path, beginning) => crate::exchange::new_story(path, None, Some(beginning))?,
        Next::Preview(import, into) if !import.preview(into)?.rows.is_empty() => {
            to_preview = Some((import.clone(), into.clone()));
            crate::exchange::locate(&import.source)?
        }
        Next::Preview(import, into) | Next::Import(import, into) => {
            let (folder, imported) = import.run(into)?;
            said = imported.describe(true);
            folder
        }
        Next::Demo | Next::Quit => {
            let made = tempfile::Builder::new().prefix("throughline-demo-").tempdir();
            crate::exchange::demo(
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

async fn work_on(story: Opened, screen: &mut Screen, lingering: &mut Vec<Lingering>) -> Result<Next> {
    let Opened { folder, contents, scratch, said, to_preview } = story;
    let mut app = App::new(&folder, contents.clone(), Settings::load(), scratch.is_some());
    if !said.is_empty() {
        app.tell_of_import(&said, false);
    }
    if let Some((import, into)) = to_preview {
        app.preview_import(import, into, 0);
    }
    let mut jobs = Jobs::start(folder, contents, app.is_read_only(), screen.sender())?;
    // Whatever goes wrong in here, the text is saved below.
    let outcome = survive_panic(show(&mut app, &mut jobs, screen)).await;
    let finished = survive_panic(async {
        app.finish();
        Ok(())
    });
    let outcome = finished.await.and(outcome);
    for job in app.take_jobs() {
        jobs.submit(job);
    }
    jobs.finish(app.has_hung_up, lingering)?;
    screen.drop_reports();
    outcome.map_err(|error| anyhow!("{error}. Your text was saved"))
}

async fn survive_panic<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(|context| {
        let step = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work.as_mut().poll(context)));
        step.unwrap_or_else(|_| Err(anyhow!("the workstation closed on {}", fault::last())).into())
    })
    .await
}

async fn show(app: &mut App, jobs: &mut Jobs, screen: &mut Screen) -> Result<Next> {
    let mut told_to_close: Option<Instant> = None;
    loop {
        for errand in std::mem::take(&mut app.errands) {
            if let Err(error) = run_errand(errand, app, screen).await {
                app.say(error.to_string());
            }
        }
        let closing = told_to_close.map(|told| told + if app.is_waiting() { LAST_ANSWER } else { LAST_KEYS });
        if let Some(next) = closing.filter(|due| *due <= Instant::now()).map(|_| Next::Quit).or(app.leaving.take()) {
            return Ok(if closing.is_some() { Next::Quit } else { next });
        }
        if closing.is_none() && !screen.is_lent() {
            screen.use_mouse(app.settings.preferences.mouse);
            screen.draw(app.settings.theme, |canvas| view::draw(canvas, app));
        }
        // After the frame, so that no job takes a core from it.
        app.tick(Instant::now());
        for job in app.take_jobs() {
            jobs.submit(job);
        }
        app.unshare();
        // Events are taken in a batch, so a burst of keys costs one frame.
        for event in screen.events(app.deadline().into_iter().chain(closing).min()).await {
            match event {
                Event::Hangup | Event::Interrupt => {
                    app.has_hung_up |= matches!(event, Event::Hangup);
                    told_to_close = told_to_close.or(Some(Instant::now()))
                }
                event => app.update(event),
            }
        }
    }
}

async fn run_errand(errand: Errand, app: &mut App, screen: &mut Screen) -> Result<()> {
    match errand {
        Errand::Copy(text) => screen.copy(&text),
        Errand::Redraw => screen.forget(),
        Errand::EditFile { path, line } => {
            external::edit_file(screen, &path, line).await.map(|_| app.take_back(None))?
        }
        Errand::EditText { text, line } => app.take_back(Some(external::edit_text(screen, &text, line).await?)),
        Errand::EditConfig => {
            external::edit_config(screen, &Preferences::path(), &Settings::template()).await?;
            app.settings = Settings::load();
            app.notice = app.settings.preferences.warnings.first().cloned();
        }
    }
    Ok(())
}
