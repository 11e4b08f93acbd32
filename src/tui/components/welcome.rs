//! Opening another story, or starting one. It is also what is offered when none is open.

use std::path::PathBuf;

use crate::exchange::import::Import;
use crate::play::{Beginning, OPENINGS};
use crate::tui::command::{Command, Message, Next};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item, typed_path};

#[derive(Default)]
pub struct Welcome;

pub enum Page {
    Menu,
    New,
    Open,
    Import,
    Play,
}

impl Message for Page {}

impl Component for Welcome {
    type Msg = Page;

    fn update(&mut self, page: &Page, cx: &mut Context) {
        cx.open(page.dialog());
    }
}

impl Page {
    pub fn dialog(&self) -> Dialog {
        match self {
            Page::Menu => menu(),
            Page::New => ask_path("New story", "A name for its folder.", Next::New),
            Page::Open => ask_path("Open", "The path of a manuscript, a folder of chapters, or a project.", Next::Open),
            Page::Import => import(),
            Page::Play => play(),
        }
    }
}

fn menu() -> Dialog {
    let items = vec![
        Item::new("Try the demo", "a short novel with slips to find", Next::Demo),
        Item::new("Start a new story", "", Page::New),
        Item::new("Open a file or folder", "Markdown, text, Word or EPUB", Page::Open),
        Item::new("Import into a project", "a book, lore or a chat", Page::Import),
        Item::new("Start a story to play", "with a model as narrator", Page::Play),
        Item::new("Quit", "", Next::Quit),
    ];
    Dialog::pick("throughline", items, 0)
}

fn ask_path(title: &str, intro: &str, next: fn(PathBuf) -> Next) -> Dialog {
    Dialog::ask(title, intro, "", move |text| typed_path(&text).map(next).map_or(Command::Nothing, Command::from))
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
        typed_path(&answers[0]).map_or(Command::Nothing, |path| Next::Play(path, beginning).into())
    })
}

fn import() -> Dialog {
    let intro = "Word, ODT, EPUB, RTF, Scrivener, novelWriter, Manuskript, NovelAI, Markdown or text; or lore, a card or a chat.";
    Dialog::form("Import", intro, &["File or folder", "Into a folder"].map(|it| (it, String::new())), |answers| {
        let paths = typed_path(&answers[0]).zip(typed_path(&answers[1]));
        paths.map_or(Command::Nothing, |(source, into)| Next::Preview(Import::of(source), into).into())
    })
}
