//! What is offered when no story is open.

use anyhow::Result;
use crossterm::event::{Event as Input, KeyEventKind};

use super::actions::{Action, Pane, binding_for};
use super::dialog::{Choice, Dialog, Item, Question, Reply, typed_path};
use super::jobs::Event;
use super::terminal::Screen;
use super::{Next, view};

pub fn menu() -> Dialog {
    let items = vec![
        Item::new("Try the demo", "a short novel with slips to find", Choice::Leave(Next::Demo)),
        Item::new("Start a new story", "", Choice::Ask(Question::NewFolder)),
        Item::new("Open a file or folder", "Markdown or plain text", Choice::Ask(Question::PathToOpen)),
        Item::new("Quit", "", Choice::Leave(Next::Quit)),
    ];
    Dialog::pick("throughline", items, 0)
}

/// Where an answer to one of the menu's questions leads.
pub fn destination(question: &Question, answer: &str) -> Option<Next> {
    let path = Some(typed_path(answer)).filter(|path| !path.as_os_str().is_empty())?;
    Some(if matches!(question, Question::NewFolder) { Next::New(path) } else { Next::Open(path) })
}

pub async fn ask(screen: &mut Screen, problem: Option<String>) -> Result<Next> {
    let first = || menu().introduced(problem.as_deref().unwrap_or("A workstation for long fiction. No story is open."));
    let mut dialog = first();
    loop {
        screen.draw(|frame| view::dialog::draw(frame, &mut dialog))?;
        for event in screen.events(None).await {
            let key = match event {
                Event::Hangup => return Ok(Next::Quit),
                Event::Input(Input::Key(key)) if key.kind != KeyEventKind::Release => key,
                Event::Input(Input::Paste(text)) => {
                    dialog.paste(&text);
                    continue;
                }
                _ => continue,
            };
            match dialog.key(key) {
                _ if binding_for(key, Pane::Draft).is_some_and(|it| it.action == Action::Quit) => {
                    return Ok(Next::Quit);
                }
                Reply::Close if dialog.title == first().title => return Ok(Next::Quit),
                Reply::Close => dialog = first(),
                Reply::Chosen(Choice::Leave(next)) => return Ok(next),
                Reply::Chosen(Choice::Ask(question)) => dialog = Dialog::ask(question),
                Reply::Answered(question, answer) => {
                    if let Some(next) = destination(&question, &answer) {
                        return Ok(next);
                    }
                }
                Reply::Chosen(_) | Reply::Stay => {}
            }
        }
    }
}
