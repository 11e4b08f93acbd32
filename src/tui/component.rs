//! A part of the workstation. It owns its state, takes its own messages, and answers with commands.

use std::any::Any;

use ratatui::layout::Rect;

use super::actions::{Action, Pane};
use super::canvas::Canvas;
use super::command::{Command, Message, News};
use super::context::Context;

pub trait Component: Any {
    type Msg: Message;

    /// It reaches other components only through `cx.send`.
    fn update(&mut self, msg: &Self::Msg, cx: &mut Context);

    /// Whether a key that sends this would do anything now. If not, the footer and the palette leave it out.
    fn offers(&self, _msg: &Self::Msg, _cx: &Context) -> bool {
        true
    }

    /// The footer's word for such a key, if it is not the usual one.
    fn hint(&self, _msg: &Self::Msg) -> Option<&'static str> {
        None
    }

    fn notify(&mut self, _news: &News, _cx: &mut Context) {}

    fn as_pane(&mut self) -> Option<&mut dyn PaneView> {
        None
    }
}

/// For a component that has a pane. The workstation draws its border, and Tab reaches it.
pub trait PaneView {
    fn pane(&self) -> Pane;

    fn draw(&mut self, canvas: &mut Canvas, cx: &mut Context, area: Rect);

    /// Follows the title.
    fn detail(&self, _cx: &Context) -> String {
        String::new()
    }

    /// For the bottom border.
    fn foot(&self, _cx: &Context, _width: usize) -> String {
        String::new()
    }

    /// Moves its selection by some rows.
    fn step(&mut self, _by: isize, _cx: &mut Context) {}

    /// What a double click on a row does.
    fn row_action(&self) -> Option<Action> {
        None
    }
}

/// A component as the workstation sees it, whatever its messages. Each method gives `None` for another's message.
pub trait AnyComponent {
    fn handle(&mut self, message: &dyn Any, cx: &mut Context) -> Option<Vec<Command>>;
    fn would_act(&self, message: &dyn Any, cx: &Context) -> Option<bool>;
    fn hint_for(&self, message: &dyn Any) -> Option<&'static str>;
    fn hear(&mut self, news: &News, cx: &mut Context) -> Vec<Command>;
    fn view(&mut self) -> Option<&mut dyn PaneView>;
}

impl<C: Component> AnyComponent for C {
    fn handle(&mut self, message: &dyn Any, cx: &mut Context) -> Option<Vec<Command>> {
        self.update(message.downcast_ref()?, cx);
        Some(cx.take_commands())
    }

    fn would_act(&self, message: &dyn Any, cx: &Context) -> Option<bool> {
        Some(self.offers(message.downcast_ref()?, cx))
    }

    fn hint_for(&self, message: &dyn Any) -> Option<&'static str> {
        self.hint(message.downcast_ref()?)
    }

    fn hear(&mut self, news: &News, cx: &mut Context) -> Vec<Command> {
        self.notify(news, cx);
        cx.take_commands()
    }

    fn view(&mut self) -> Option<&mut dyn PaneView> {
        self.as_pane()
    }
}
