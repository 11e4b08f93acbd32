//! Colours as themes write them, and the nearest that a terminal can show.

use ratatui::style::Color;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Sixteen,
    Indexed,
    True,
}

const NAMES: [&str; 8] = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// The sixteen named colours come back as the first sixteen indexed ones.
pub fn parse(word: &str) -> Option<Color> {
    let named = |name: &str| NAMES.iter().position(|it| *it == name).map(|at| at as u8);
    if let Some(hex) = word.strip_prefix('#').filter(|hex| hex.len() == 6) {
        return u32::from_str_radix(hex, 16).ok().map(Color::from_u32);
    }
    let bright = || Some(named(word.strip_prefix("bright-")?)? + 8);
    named(word).or_else(bright).or_else(|| word.parse().ok()).map(Color::Indexed)
}

impl Depth {
    pub fn named(name: &str) -> Option<Depth> {
        match name {
            "none" | "0" => Some(Depth::None),
            "16" => Some(Depth::Sixteen),
            "256" => Some(Depth::Indexed),
            "true" | "truecolor" => Some(Depth::True),
            _ => None,
        }
    }

    pub fn of_terminal() -> Depth {
        let variable = |name| std::env::var(name).unwrap_or_default();
        let term = variable("TERM");
        if !variable("NO_COLOR").is_empty() || term == "dumb" || term.starts_with("vt") {
            Depth::None
        } else if matches!(variable("COLORTERM").as_str(), "truecolor" | "24bit") || term.ends_with("direct") {
            Depth::True
        } else if term.contains("256") || cfg!(windows) {
            Depth::Indexed
        } else {
            Depth::Sixteen
        }
    }

    pub fn nearest(self, colour: Color) -> Option<Color> {
        let rgb = match colour {
            _ if self == Depth::None => return None,
            Color::Rgb(r, g, b) if self != Depth::True => [r, g, b],
            Color::Indexed(index @ 16..) if self == Depth::Sixteen => rgb_of(index),
            _ => return Some(colour),
        };
        let distance =
            |index: &u8| rgb_of(*index).iter().zip(rgb).map(|(a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
        if self == Depth::Sixteen { Some(by_hue(rgb)) } else { (16..=255).min_by_key(distance) }.map(Color::Indexed)
    }
}

fn rgb_of(index: u8) -> [u8; 3] {
    match usize::from(index) {
        grey @ 232.. => [8 + 10 * (grey - 232) as u8; 3],
        index => [36, 6, 1].map(|step| CUBE[(index - 16) / step % 6]),
    }
}

/// Terminals disagree on the sixteen colours' values, so the nearest is told by hue and not by distance.
fn by_hue(rgb: [u8; 3]) -> u8 {
    let [high, low] = [rgb.iter().max(), rgb.iter().min()].map(|it| u16::from(it.copied().unwrap_or(0)));
    if high - low < 48 {
        return [0, 8, 8, 7, 15][usize::from(high / 56)];
    }
    let lit = rgb.iter().rev().fold(0, |bits, &channel| bits << 1 | u8::from(2 * u16::from(channel) > high + low));
    lit + if high > 220 { 8 } else { 0 }
}
