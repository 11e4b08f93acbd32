//! Changing settings and goals from the workstation.

use crate::project::KeymapName;
use crate::tui::command::{Message, TerminalEffect};
use crate::tui::component::Component;
use crate::tui::context::Context;
use crate::tui::dialog::{Dialog, Item};
use crate::tui::theme::Theme;

#[derive(Default)]
pub struct SettingKeys;

pub enum Msg {
    ToggleShade,
    ToggleMouse,
    ToggleTypewriter,
    ToggleVi,
    AskTheme,
    /// Shows the one that is selected.
    TryTheme,
    RestoreTheme(Box<Theme>),
    /// A place among the themes.
    KeepTheme(usize),
    AskMeasure,
    SetMeasure(String),
    AskGoal {
        is_daily: bool,
    },
    /// `key` is `day` or `book`.
    SetGoal {
        key: &'static str,
        typed: String,
    },
    EditConfig,
}

impl Message for Msg {}

impl Component for SettingKeys {
    type Msg = Msg;

    fn update(&mut self, msg: &Msg, cx: &mut Context) {
        let (own, themes) = (&mut cx.settings.preferences, &cx.settings.themes);
        match msg {
            Msg::ToggleShade => tell_and_store("Shading", "shade", toggle(&mut own.shade), cx),
            Msg::ToggleMouse => tell_and_store("The mouse", "mouse", toggle(&mut own.mouse), cx),
            Msg::ToggleTypewriter => {
                tell_and_store("Typewriter scrolling", "typewriter", toggle(&mut own.typewriter), cx)
            }
            Msg::ToggleVi => {
                let is_on = own.keymap != KeymapName::Vi;
                own.keymap = if is_on { KeymapName::Vi } else { KeymapName::Default };
                cx.say(if is_on { "The vi keymap is on. Press i to type." } else { "The vi keymap is off." });
                cx.store_preference(&["keymap"], toml_edit::value(if is_on { "vi" } else { "default" }));
            }
            Msg::AskTheme => {
                let items = themes.iter().enumerate().map(|(at, (name, _))| Item::new(name, "", Msg::KeepTheme(at)));
                let selected = themes.iter().position(|(_, theme)| *theme == cx.settings.theme).unwrap_or(0);
                let dialog = Dialog::pick("Theme", items.collect(), selected).watched(Msg::TryTheme);
                cx.open(dialog.closing_with(Msg::RestoreTheme(cx.settings.theme.into())));
            }
            Msg::TryTheme => {
                if let Some(at) = cx.selected() {
                    cx.settings.theme = cx.settings.themes[at].1;
                }
            }
            Msg::RestoreTheme(theme) => cx.settings.theme = **theme,
            Msg::KeepTheme(at) => {
                let (name, theme) = themes[*at].clone();
                cx.settings.theme = theme;
                cx.store_preference(&["theme"], toml_edit::value(name));
            }
            Msg::AskMeasure => {
                let (intro, now) = ("The widest that a row of prose gets, in columns.", own.measure.to_string());
                cx.open(Dialog::ask("Measure", intro, &now, Msg::SetMeasure).replacing());
            }
            Msg::SetMeasure(typed) => match typed.parse() {
                Ok(measure @ 20..=400) => {
                    own.measure = measure;
                    cx.store_preference(&["measure"], toml_edit::value(i64::from(measure)));
                }
                _ => cx.say("The measure is a number from 20 to 400."),
            },
            Msg::AskGoal { is_daily: true } => ask_goal("day", "Words each day", cx.goal.day, cx),
            Msg::AskGoal { is_daily: false } => ask_goal("book", "Words in the book", cx.goal.book, cx),
            Msg::SetGoal { key, typed } => set_goal(key, typed, cx),
            Msg::EditConfig => cx.effects.push(TerminalEffect::EditConfig),
        }
    }

    fn offers(&self, msg: &Msg, cx: &Context) -> bool {
        !matches!(msg, Msg::ToggleShade) || cx.session.analysis().is_some_and(|it| !it.unsure.is_empty())
    }
}

fn toggle(is_on: &mut bool) -> bool {
    *is_on ^= true;
    *is_on
}

fn tell_and_store(name: &str, key: &str, is_on: bool, cx: &mut Context) {
    cx.say(format!("{name} is {}.", if is_on { "on" } else { "off" }));
    cx.store_preference(&[key], toml_edit::value(is_on));
}

fn ask_goal(key: &'static str, title: &str, now: Option<u32>, cx: &mut Context) {
    let now = now.map(|words| words.to_string()).unwrap_or_default();
    cx.open(
        Dialog::ask(title, "A number, or nothing for no goal.", &now, move |typed| Msg::SetGoal { key, typed })
            .replacing(),
    );
}

fn set_goal(key: &str, typed: &str, cx: &mut Context) {
    let Ok(words) = format!("0{}", typed.replace([',', ' '], "")).parse::<u32>() else {
        return cx.say("A goal is a number of words, such as 1,000.");
    };
    let title = cx.title.clone();
    cx.change("Set a goal", |contents| {
        contents.start_manifest(&title);
        Ok(contents.set_goal(key, Some(words).filter(|words| *words > 0))?)
    });
}
