//! The whole of each reply that something was cut from.

use crate::tui::actions::Action;
use crate::tui::command::Message;
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};

#[derive(Default)]
pub struct CutReplies;

pub enum Msg {
    Fetch,
    /// When each came, and all of it.
    List(Vec<(String, String)>),
    Show(String),
    Copy(String),
}

impl Message for Msg {}

impl Component for CutReplies {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        match msg {
            Msg::Fetch => cx.on_store(|store| Ok(Msg::List(store.folder().cut_replies()))),
            Msg::List(replies) if replies.is_empty() => cx.say("Nothing has been cut from a reply in this story."),
            Msg::List(replies) => {
                let item = |(when, reply): &(String, String)| {
                    Item::new(&reply[..reply.floor_char_boundary(200)], when, Msg::Show(reply.clone()))
                };
                cx.open(Dialog::pick("Replies that were cut", replies.iter().map(item).collect(), 0));
            }
            Msg::Show(reply) => {
                let copy = Item::new("Copy it", "", Msg::Copy(reply.clone()));
                cx.open(Dialog::menu("The whole reply", vec![copy], 0).showing_text(reply));
            }
            Msg::Copy(reply) => {
                cx.copy(reply.clone());
                cx.say(format!("Copied. {} pastes it.", cx.key_for(Action::Paste)));
            }
        }
    }
}
