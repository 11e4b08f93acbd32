//! Styles by role. Panes never name a colour, and colour never carries meaning alone.

use ratatui::style::{Modifier, Style};

use super::colour::{self, Depth};
use crate::check::Severity;
use crate::project::Source;

pub const BUILT_IN: [(&str, &str); 4] = [
    ("default", include_str!("../../themes/default.toml")),
    ("dark", include_str!("../../themes/dark.toml")),
    ("light", include_str!("../../themes/light.toml")),
    ("high-contrast", include_str!("../../themes/high-contrast.toml")),
];

macro_rules! tones {
    ($($tone:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Tone { $($tone),* }

        const TONES: &[&str] = &[$(stringify!($tone)),*];
    };
}

tones! { Text Quiet Strong Selected Accent Heading Alarm Border Focus Critical Major Minor Found Added Removed Unsure }

/// A paragraph, in pieces.
pub type Toned = Vec<(String, Tone)>;

const MODIFIERS: [(&str, Modifier); 6] = [
    ("bold", Modifier::BOLD),
    ("dim", Modifier::DIM),
    ("italic", Modifier::ITALIC),
    ("underline", Modifier::UNDERLINED),
    ("reverse", Modifier::REVERSED),
    ("strike", Modifier::CROSSED_OUT),
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Theme([Style; TONES.len()]);

impl std::ops::Index<Tone> for Theme {
    type Output = Style;

    fn index(&self, tone: Tone) -> &Style {
        &self.0[tone as usize]
    }
}

fn style(words: &str, depth: Depth) -> Result<Style, String> {
    let (mut style, mut behind) = (Style::new(), false);
    for word in words.to_lowercase().split_whitespace() {
        match (MODIFIERS.iter().find(|(name, _)| *name == word), colour::parse(word)) {
            (Some((_, modifier)), _) => style = style.add_modifier(*modifier),
            (_, Some(colour)) if behind => style.bg = depth.nearest(colour),
            (_, Some(colour)) => style.fg = depth.nearest(colour),
            _ if word == "on" => {}
            _ => return Err(format!("“{word}” is no colour or effect. Write one like \"#d8d4ca on black bold\"")),
        }
        behind = word == "on";
    }
    Ok(style)
}

impl Theme {
    /// A role that the text leaves out, or gets wrong, is as in the default theme.
    pub fn read(name: &str, text: &str, depth: Depth, warnings: &mut Vec<String>) -> Theme {
        let (mut theme, roles) = (Theme::default(), TONES.iter().map(|it| it.to_lowercase()).collect::<Vec<_>>());
        for text in [BUILT_IN[0].1, text] {
            let mut source = Source::new(name, text, warnings);
            for (role, own) in roles.iter().zip(&mut theme.0) {
                let span = source.root.get(role).and_then(|item| item.span());
                let read = source.take::<String>(role).map(|words| style(&words, depth));
                *own = read.and_then(|read| read.map_err(|cause| source.warn(span, &cause)).ok()).unwrap_or(*own);
            }
            source.refuse_the_rest(&roles.join(", "));
        }
        // With few colours, two that differed can become one, and a selection that was only a colour can vanish.
        let ground = theme[Tone::Text].bg;
        for it in theme.0.iter_mut().filter(|it| it.fg.is_some() && it.fg == it.bg.or(ground)) {
            it.fg = None;
        }
        if theme[Tone::Selected].bg.is_none_or(|own| Some(own) == ground) {
            theme.0[Tone::Selected as usize] = theme[Tone::Selected].reversed();
        }
        theme
    }
}

pub fn severity(severity: Severity) -> (&'static str, Tone) {
    match severity {
        Severity::Critical => ("✖", Tone::Critical),
        Severity::Major => ("▲", Tone::Major),
        Severity::Minor => ("●", Tone::Minor),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_theme_reads_cleanly_and_keeps_its_severities_apart() {
        for ((name, text), depth) in
            BUILT_IN.iter().flat_map(|it| [Depth::Sixteen, Depth::Indexed, Depth::True].map(|depth| (it, depth)))
        {
            let mut warnings = Vec::new();
            let theme = Theme::read(name, text, depth, &mut warnings);
            assert_eq!(warnings, [""; 0]);
            let colours = [Tone::Text, Tone::Critical, Tone::Major, Tone::Minor].map(|tone| theme[tone].fg);
            assert!((1..4).all(|at| !colours[..at].contains(&colours[at])), "{name} at {depth:?}: {colours:?}");
        }
    }
}
