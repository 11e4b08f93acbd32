//! What is offered when no story is open.

use std::path::PathBuf;

use crossterm::event::{Event as Input, KeyEventKind};

use super::actions::{Action, Scope};
use super::dialog::{Choice, Dialog, Item, Reply, typed_path};
use super::jobs::Event;
use super::settings::Settings;
use super::terminal::Screen;
use super::{Next, view};
use crate::exchange::import::Import;
use crate::play::{Beginning, OPENINGS};

fn ask_path(title: &str, intro: &str, next: fn(PathBuf) -> Next) -> Dialog {
    Dialog::ask_for(title, intro, "", move |text| typed_path(text).map(next).map_or(Choice::Nothing, Choice::Leave))
}

fn play() -> Dialog {
    let intro = format!(
        "Give a premise, a character card's file, or one of these openings: {}.",
        OPENINGS.map(|it| it.0).join(", ")
    );
    let fields = ["Folder", "Premise", "or card", "or opening", "Your name"].map(|prompt| (prompt, String::new()));
    Dialog::form("A story to play", &intro, &fields, |answers| {
        let [premise, opening, player] = [1, 3, 4].map(|at| Some(answers[at].clone()).filter(|it| !it.is_empty()));
        let beginning = Beginning { premise, opening, card: typed_path(&answers[2]), player };
        typed_path(&answers[0]).map_or(Choice::Nothing, |path| Choice::Leave(Next::Play(path, beginning)))
    })
}

fn import() -> Dialog {
    let intro = "Word, ODT, EPUB, RTF, Scrivener, novelWriter, Manuskript, NovelAI, Markdown or text; or lore, a card or a chat.";
    Dialog::form("Import", intro, &["File or folder", "Into a folder"].map(|it| (it, String::new())), |answers| {
        let paths = typed_path(&answers[0]).zip(typed_path(&answers[1]));
        paths.map_or(Choice::Nothing, |(source, into)| Choice::Leave(Next::Preview(Import::of(source), into)))
    })
}

pub fn menu() -> Dialog {
    let new = || ask_path("New story", "A name for its folder.", Next::New);
    let open = || ask_path("Open", "The path of a manuscript, a folder of chapters, or a project.", Next::Open);
    let items = vec![
        Item::new("Try the demo", "a short novel with slips to find", Choice::Leave(Next::Demo)),
        Item::new("Start a new story", "", Choice::Open(new)),
        Item::new("Open a file or folder", "Markdown, text, Word or EPUB", Choice::Open(open)),
        Item::new("Import into a project", "a book, lore or a chat", Choice::Open(import)),
        Item::new("Start a story to play", "with a model as narrator", Choice::Open(play)),
        Item::new("Quit", "", Choice::Leave(Next::Quit)),
    ];
    Dialog::pick("throughline", items, 0)
}

pub async fn ask(screen: &mut Screen, problem: Option<String>) -> Next {
    let first = || menu().introduced(problem.as_deref().unwrap_or("A workstation for long fiction. No story is open."));
    let (mut dialog, settings) = (first(), Settings::load());
    loop {
        screen.draw(settings.theme, |canvas| view::dialog::draw(canvas, &mut dialog));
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
                Reply::Close if dialog.title == first().title => return Next::Quit,
                Reply::Close => dialog = first(),
                Reply::Chosen(Choice::Leave(next)) => return next,
                Reply::Chosen(Choice::Open(open)) => dialog = open(),
                Reply::Chosen(_) | Reply::Stay => {}
            }
        }
    }
}
