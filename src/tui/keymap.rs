//! Keys by name, and the action of each: the table's defaults with the user's own laid over them.

use std::collections::BTreeMap;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::{Action, BINDINGS, Scope};

const MODIFIERS: [(&str, KeyModifiers); 3] =
    [("Ctrl", KeyModifiers::CONTROL), ("Alt", KeyModifiers::ALT), ("Shift", KeyModifiers::SHIFT)];
const NAMED: [(&str, KeyCode); 14] = [
    ("Enter", KeyCode::Enter),
    ("Tab", KeyCode::Tab),
    ("Esc", KeyCode::Esc),
    ("Backspace", KeyCode::Backspace),
    ("Delete", KeyCode::Delete),
    ("Insert", KeyCode::Insert),
    ("Left", KeyCode::Left),
    ("Right", KeyCode::Right),
    ("Up", KeyCode::Up),
    ("Down", KeyCode::Down),
    ("Home", KeyCode::Home),
    ("End", KeyCode::End),
    ("PageUp", KeyCode::PageUp),
    ("PageDown", KeyCode::PageDown),
];

const PAGE_ROWS: isize = 10;

/// Each action's keys, in the order of the table.
pub struct Keymap(Vec<Vec<String>>);

fn name_of(key: KeyEvent) -> String {
    let (own, held) = match key.code {
        KeyCode::BackTab => ("Tab".to_owned(), key.modifiers | KeyModifiers::SHIFT),
        KeyCode::Char(' ') => ("Space".to_owned(), key.modifiers),
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            (c.to_ascii_uppercase().into(), key.modifiers)
        }
        KeyCode::Char(c) => (c.into(), key.modifiers - KeyModifiers::SHIFT),
        KeyCode::F(number) => (format!("F{number}"), key.modifiers),
        code => (NAMED.iter().find(|it| it.1 == code).map_or("Unnamed", |it| it.0).into(), key.modifiers),
    };
    MODIFIERS.iter().rev().filter(|(_, it)| held.contains(*it)).fold(own, |name, (it, _)| format!("{it}+{name}"))
}

fn parse(written: &str) -> Option<KeyEvent> {
    let (mut rest, mut held) = (written.trim(), KeyModifiers::NONE);
    while let Some((word, after)) = rest.split_once(['+', '-']).filter(|(_, after)| !after.is_empty()) {
        held |= MODIFIERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word.trim()))?.1;
        rest = after.trim();
    }
    let function = rest.strip_prefix(['f', 'F']).and_then(|it| it.parse().ok()).filter(|it| (1..=24).contains(it));
    let code = match (rest.parse::<char>(), function) {
        (Ok(c), _) if held == KeyModifiers::SHIFT => KeyCode::Char(c.to_ascii_uppercase()),
        (Ok(c), _) => KeyCode::Char(c),
        (_, Some(number)) => KeyCode::F(number),
        _ if rest.eq_ignore_ascii_case("space") => KeyCode::Char(' '),
        _ => NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(rest))?.1,
    };
    Some(KeyEvent::new(code, held))
}

/// The character that a key types. On Windows, AltGr arrives as Ctrl and Alt together.
pub fn typed(key: KeyEvent) -> Option<char> {
    let held = key.modifiers - KeyModifiers::SHIFT;
    key.code.as_char().filter(|_| held.is_empty() || held == KeyModifiers::CONTROL | KeyModifiers::ALT)
}

/// How far a key moves through a list. `is_bare` if no text is being typed, which frees more keys.
pub fn list_step(key: KeyCode, is_bare: bool) -> Option<isize> {
    match key {
        KeyCode::Up => Some(-1),
        KeyCode::Down => Some(1),
        KeyCode::PageUp => Some(-PAGE_ROWS),
        KeyCode::PageDown => Some(PAGE_ROWS),
        KeyCode::Char('k') if is_bare => Some(-1),
        KeyCode::Char('j') if is_bare => Some(1),
        KeyCode::Home if is_bare => Some(isize::MIN),
        KeyCode::End if is_bare => Some(isize::MAX),
        _ => None,
    }
}

impl Keymap {
    pub fn new(own: &BTreeMap<String, Vec<String>>, faults: &mut Vec<String>) -> Keymap {
        let mut all: Vec<Vec<String>> =
            BINDINGS.iter().map(|it| it.keys.split_whitespace().map(Into::into).collect()).collect();
        for (name, written) in own {
            let wanted = name.to_lowercase().replace('_', "-");
            let Some(binding) = BINDINGS.iter().find(|it| it.name == wanted) else {
                let likest = BINDINGS.iter().map(|it| it.name).min_by_key(|it| strsim::osa_distance(it, &wanted));
                faults.push(format!("there is no action `{name}`. Did you mean `{}`?", likest.unwrap_or_default()));
                continue;
            };
            let in_text = binding.scope.covers(Scope::Typing)
                || matches!(binding.scope, Scope::Search | Scope::History | Scope::Move);
            let key = |written: &String| match parse(written) {
                Some(key) if in_text && typed(key).is_some() => {
                    Err(format!("`{name}` cannot have “{written}”, which types"))
                }
                Some(key) => Ok(name_of(key)),
                None => Err(format!("“{written}” is not a key. Write one like \"Ctrl+K\", \"F4\" or \"Shift+Home\"")),
            };
            match written.iter().map(key).collect::<Result<Vec<_>, _>>() {
                Ok(keys) => {
                    let rivals = BINDINGS.iter().filter(|it| binding.scope.covers(it.scope));
                    for rival in rivals {
                        all[rival.action as usize].retain(|key| !keys.contains(key));
                    }
                    all[binding.action as usize] = keys;
                }
                Err(fault) => faults.push(fault),
            }
        }
        Keymap(all)
    }

    /// The key to show for an action; empty if it has none.
    pub fn key(&self, action: Action) -> &str {
        self.0[action as usize].first().map_or("", String::as_str)
    }

    /// A key of the focused scope comes before one that works everywhere.
    pub fn action(&self, key: KeyEvent, focus: Scope) -> Option<Action> {
        let name = name_of(key);
        let bound = BINDINGS.iter().filter(|it| it.scope.covers(focus) && self.0[it.action as usize].contains(&name));
        bound.min_by_key(|it| it.scope == Scope::Everywhere).map(|it| it.action)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_default_key_is_plain_and_leads_to_its_own_action() {
        let keymap = Keymap::new(&BTreeMap::new(), &mut Vec::new());
        for (binding, key) in BINDINGS.iter().flat_map(|it| it.keys.split_whitespace().map(move |key| (it, key))) {
            assert!(!key.contains("Alt") && !key.contains("Ctrl+Shift"), "not every terminal can send {key}");
            assert_eq!(keymap.action(parse(key).unwrap(), binding.scope), Some(binding.action), "{key} is taken");
        }
    }
}
