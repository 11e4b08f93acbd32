//! The user's preferences, made ready for use.

use super::actions::BINDINGS;
use super::colour::Depth;
use super::keymap::Keymap;
use super::theme::{BUILT_IN, Theme};
use crate::project::Preferences;

pub struct Settings {
    pub preferences: Preferences,
    pub keymap: Keymap,
    /// The default comes first.
    pub themes: Vec<(String, Theme)>,
    pub theme: Theme,
}

impl Settings {
    pub fn load() -> Settings {
        Settings::of(Preferences::load())
    }

    pub fn of(mut preferences: Preferences) -> Settings {
        let (config, mut faults) = (Preferences::path(), Vec::new());
        let keymap = Keymap::new(&preferences.keys, &mut faults);
        let depth = preferences.colors.as_deref().map(Depth::named);
        if depth == Some(None) {
            faults.push("colors must be \"none\", 16, 256 or \"true\"".to_owned());
        }
        let depth = depth.flatten().unwrap_or_else(Depth::of_terminal);
        let warnings = &mut preferences.warnings;
        let mut themes =
            BUILT_IN.map(|(name, text)| (name.to_owned(), Theme::read(name, text, depth, warnings))).to_vec();
        for (name, path) in Preferences::themes() {
            let text = Preferences::theme_text(&path).map_err(|error| warnings.push(error.to_string()));
            let own = Theme::read(&path.to_string_lossy(), &text.unwrap_or_default(), depth, warnings);
            match themes.iter_mut().find(|(known, _)| *known == name) {
                Some((_, built_in)) => *built_in = own,
                None => themes.push((name, own)),
            }
        }
        let chosen = themes.iter().find(|(name, _)| name.eq_ignore_ascii_case(&preferences.theme));
        if chosen.is_none() {
            let names: Vec<&str> = themes.iter().map(|(name, _)| name.as_str()).collect();
            faults.push(format!("there is no theme “{}”. There are {}", preferences.theme, names.join(", ")));
        }
        warnings.extend(faults.iter().map(|fault| format!("{}: {fault}", config.display())));
        Settings { theme: chosen.unwrap_or(&themes[0]).1, preferences, keymap, themes }
    }

    /// A config that changes nothing, and shows everything that can be changed.
    pub fn template() -> String {
        let settings = "# theme = \"default\"\n# keymap = \"vi\"\n# measure = 76\n# typewriter = false\n# mouse = true\n\
                        # shade = true\n# colors = 256\n\n[keys]\n";
        let key = |it: &super::actions::Binding| {
            let keys: Vec<&str> = it.keys.split_whitespace().collect();
            format!("{:<48}# {}\n", format!("# {} = {keys:?}", it.name), it.help)
        };
        BINDINGS.iter().map(key).fold(settings.to_owned(), |text, line| text + &line)
    }
}
