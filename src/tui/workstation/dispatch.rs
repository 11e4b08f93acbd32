//! From an action to its message, and from a message to its component.

use super::Workstation;
use crate::bible::View;
use crate::manuscript::files::Role;
use crate::play::PageChange;
use crate::tui::actions::table::action_table;
use crate::tui::actions::{Action, BINDINGS, Binding, Scope};
use crate::tui::command::{Command, Next};
use crate::tui::components::bible_browser::RowKey;
use crate::tui::components::chapters::ChapterKey;
use crate::tui::components::*;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::draft::Motion;
use crate::tui::tasks::WhileWaiting;

macro_rules! dispatch {
    ($($scope:expr => { $($action:ident $name:literal $keys:literal $hint:literal $help:literal => $message:expr;)* })*) => {
        pub(super) fn command_for(action: Action) -> Command {
            match action {
                $($(Action::$action => $message.into()),*),*
            }
        }
    };
}

action_table!(dispatch);

impl Workstation {
    /// Carries out a command, and then each that comes of it.
    pub fn run(&mut self, command: Command) {
        let mut next = Vec::new();
        match &command {
            Command::Nothing => {}
            Command::Send(message) => {
                let handled = self.components.all_mut().into_iter().find_map(|it| it.handle(&**message, &mut self.cx));
                debug_assert!(handled.is_some(), "a component is missing from `components!`");
                next = handled.unwrap_or_default();
                if self.cx.take_retry() {
                    self.retry = Some(command);
                }
            }
            Command::Tell(news) => {
                for component in self.components.all_mut() {
                    next.extend(component.hear(news, &mut self.cx));
                }
            }
            Command::Act(action) => self.act(*action),
            Command::Choose(action) => {
                if let Scope::In(pane) = action.binding().scope {
                    self.cx.focus.pane = pane;
                }
                self.act(*action);
            }
            Command::Key(key) => self.key(*key),
            Command::OpenPalette => self.cx.open(self.palette()),
            Command::Jump(spot) => self.cx.jump(spot),
            Command::Leave(to) => self.leaving = Some(Next::clone(to)),
        }
        for command in next {
            self.run(command);
        }
    }

    /// For commands that were sent by the workstation's own use of the context.
    pub(super) fn run_sent(&mut self) {
        for command in self.cx.take_commands() {
            self.run(command);
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        if self.offers(action) {
            crate::log::note("action", &[("is", action.binding().help.into())]);
            self.run(command_for(action));
        } else if action == Action::Copy {
            self.cx.say(format!("Nothing is selected to copy. {} saves and quits.", self.cx.key_for(Action::Quit)));
        } else {
            self.cx.notice = None;
        }
    }

    /// Whether an action would do anything now.
    pub(super) fn offers(&self, action: Action) -> bool {
        if !action.suits(self.cx.focus.is_played) {
            return false;
        }
        let Command::Send(message) = command_for(action) else { return true };
        self.components.all().into_iter().find_map(|it| it.would_act(&*message, &self.cx)).unwrap_or(true)
    }

    /// The footer's word for an action.
    pub(super) fn hint(&self, action: Action) -> &'static str {
        let Command::Send(message) = command_for(action) else { return action.binding().hint };
        self.components.all().into_iter().find_map(|it| it.hint_for(&*message)).unwrap_or(action.binding().hint)
    }

    fn palette(&self) -> Dialog {
        let is_command = |it: &&Binding| {
            !matches!(it.scope, Scope::Typing | Scope::Search | Scope::Bible | Scope::Files)
                && ![Action::Palette, Action::ListFiles].contains(&it.action)
                || it.action == Action::NewNote
        };
        let mut offered: Vec<&Binding> =
            BINDINGS.iter().filter(is_command).filter(|it| self.offers(it.action)).collect();
        let is_at_hand = |it: &Binding| it.scope.covers(self.cx.focus.scope());
        offered.sort_by_key(|it| (it.action != Action::TakeOver, !is_at_hand(it) && it.scope != Scope::Chapters));
        let item = |it: &Binding| {
            let key = if is_at_hand(it) { self.cx.settings.keymap.key(it.action) } else { "" };
            Item::new(it.help, key, Command::Choose(it.action))
        };
        Dialog::pick("Commands", offered.into_iter().map(item).collect(), 0)
    }
}
