//! The workstation: one loop of event, action, update, draw. Reading and saving are jobs that report back as events.

mod actions;
mod app;
mod commands;
mod dialog;
mod draft;
mod jobs;
mod menus;
mod outline;
mod rows;
mod terminal;
mod theme;
mod view;
mod welcome;

use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::project::{Contents, Error, Folder, Writer};
use crate::workflow;
use app::App;
use jobs::{Event, Jobs};
use terminal::Screen;

/// What to open next.
#[derive(Clone, Debug, PartialEq)]
enum Next {
    Demo,
    Open(PathBuf),
    New(PathBuf),
    Import { source: PathBuf, into: PathBuf },
    Quit,
}

/// A story that is ready to be shown.
struct Opened {
    folder: Folder,
    contents: Contents,
    /// A loose manuscript gets its store at the first change.
    writer: Option<Writer>,
    /// The demo's folder, which is removed when this is dropped.
    scratch: Option<TempDir>,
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
    if let Some(Next::Open(path)) = &first {
        read(&Folder::locate(path)?)?;
    }
    Screen::require_terminal()?;
    let mut opened = first.as_ref().map(prepare).transpose()?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let mut screen = Screen::take()?;
        let mut problem = None;
        loop {
            let next = match opened.take() {
                Some(story) => work_on(story, &mut screen).await?,
                None => welcome::ask(&mut screen, problem.take()).await?,
            };
            if next == Next::Quit {
                return Ok(());
            }
            opened = prepare(&next).map_err(|error| problem = Some(error.to_string())).ok();
        }
    })
}

fn read(folder: &Folder) -> Result<Contents> {
    let contents = folder.read()?;
    // A manuscript that the author has emptied here must still open, so that they can undo.
    if contents.is_blank() && folder.is_loose() && !folder.has_store() {
        return Err(Error::Empty(folder.given.clone()).into());
    }
    Ok(contents)
}

fn prepare(next: &Next) -> Result<Opened> {
    let mut scratch = None;
    let folder = match next {
        Next::Open(path) => Folder::locate(path)?,
        Next::New(path) => workflow::new_story(path, None)?,
        Next::Import { source, into } => workflow::import(source, into)?.folder,
        Next::Demo | Next::Quit => {
            let made = tempfile::Builder::new().prefix("throughline-demo-").tempdir();
            workflow::demo(
                scratch.insert(made.context("cannot make a scratch folder for the demo. Check TMPDIR")?).path(),
            )?
        }
    };
    let contents = read(&folder)?;
    let writer = match (folder.has_store() || !folder.is_loose()).then(|| Writer::open(&folder, &contents)).transpose()
    {
        // A story that cannot be written can still be read; the first save says what is wrong.
        Err(Error::Unwritable { .. }) => None,
        other => other?,
    };
    Ok(Opened { folder, contents, writer, scratch })
}

async fn work_on(story: Opened, screen: &mut Screen) -> Result<Next> {
    let Opened { folder, contents, writer, scratch } = story;
    let mut app = App::new(&folder, contents.clone(), scratch.is_some());
    let jobs = Jobs::start(folder, contents, writer, screen.sender());
    // Whatever goes wrong in here, the text is saved below.
    let outcome = survive_panic(show(&mut app, &jobs, screen)).await;
    app.finish();
    app.take_jobs().into_iter().for_each(|job| jobs.submit(job));
    jobs.finish()?;
    outcome
}

async fn survive_panic(work: impl Future<Output = Result<Next>>) -> Result<Next> {
    let mut work = std::pin::pin!(work);
    std::future::poll_fn(|context| {
        let step = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work.as_mut().poll(context)));
        step.unwrap_or_else(|_| {
            Err(anyhow::anyhow!("the workstation met a fault of its own and closed. Your text was saved")).into()
        })
    })
    .await
}

async fn show(app: &mut App, jobs: &Jobs, screen: &mut Screen) -> Result<Next> {
    loop {
        app.tick(Instant::now());
        app.take_jobs().into_iter().for_each(|job| jobs.submit(job));
        if let Some(next) = app.leaving.take() {
            return Ok(next);
        }
        if let Some(text) = app.copied.take() {
            screen.copy(&text);
        }
        screen.draw(|frame| view::draw(frame, app))?;
        // Events are taken in a batch, so a burst of keys costs one frame.
        for event in screen.events(app.deadline()).await {
            match event {
                Event::Hangup => return Ok(Next::Quit),
                event => app.update(event),
            }
        }
    }
}
