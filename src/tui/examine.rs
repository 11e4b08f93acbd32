//! What the doctor has to say of the terminal and the user's settings.

use std::io::{IsTerminal, stdin, stdout};

use super::colour::Depth;
use super::settings::Settings;
use crate::doctor::{self, Health, Remark, unless_errors};
use crate::project::Preferences;

fn terminal(preferences: &Preferences) -> Vec<Remark> {
    if !stdin().is_terminal() || !stdout().is_terminal() {
        return vec![Health::Fine.of("terminal", "not examined, since this is not one. Over SSH, use `ssh -t`")];
    }
    let variable = |name: &str| std::env::var(name).ok().filter(|it| !it.is_empty());
    let (name, locale) = (variable("TERM"), ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable));
    let is_other_encoding = |it: &String| it.contains('.') && !it.to_lowercase().replace('-', "").contains("utf8");
    let faults = [
        (name.as_deref() == Some("dumb"))
            .then(|| "TERM is dumb, which cannot show the workstation. Set it to your terminal's name".into()),
        locale
            .filter(is_other_encoding)
            .map(|it| format!("the locale is {it}, and the workstation writes UTF-8. Set LANG to C.UTF-8")),
    ];
    let depth = preferences.colors.as_deref().and_then(Depth::named).unwrap_or_else(Depth::of_terminal);
    let (colours, (columns, rows)) =
        (["no", "16", "256", "true"][depth as usize], crossterm::terminal::size().unwrap_or_default());
    let clipboard = variable("TMUX").map_or("", |_| ". In tmux, copying needs `set -g set-clipboard on`");
    let fine = format!("{}, {columns}x{rows}, {colours} colours{clipboard}", name.as_deref().unwrap_or("unnamed"));
    unless_errors("terminal", faults.into_iter().flatten().collect(), fine)
}

/// The terminal, the settings and the models. `profile` is the one that the story asks for.
pub fn surroundings(profile: Option<String>) -> Vec<Remark> {
    let (path, preferences) = (Preferences::path(), &Settings::load().preferences);
    let fine = if path.exists() { path.display().to_string() } else { "the defaults".into() };
    let settings = unless_errors("settings", preferences.warnings.clone(), fine);
    [terminal(preferences), settings, doctor::models(&preferences.models, profile)].concat()
}
