//! Turns a frame into the fewest bytes that bring the terminal from the last frame to this one.
//!
//! ratatui's own backend sends bytes for an unchanged frame, and repaints a whole row when a letter is typed at its
//! start. On a slow link that is most of the traffic, so rows are shifted in the terminal instead.

use std::fmt::Write;

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier, Style};
use unicode_width::UnicodeWidthStr;

/// The longest word that is looked for as having moved between rows.
const WIDEST_SHIFT: usize = 24;
const TALLEST_SHIFT: usize = 3;
/// About the bytes that shifting costs, and so the cells that it must save.
const SHIFT_COST: usize = 16;
/// A frame of more bytes is sent as one synchronised update, so that it does not flicker.
const LARGE_FRAME: usize = 600;
/// The codes that turn each effect on and off.
const EFFECTS: [(Modifier, u8, u8); 6] = [
    (Modifier::BOLD, 1, 22),
    (Modifier::DIM, 2, 22),
    (Modifier::ITALIC, 3, 23),
    (Modifier::UNDERLINED, 4, 24),
    (Modifier::REVERSED, 7, 27),
    (Modifier::CROSSED_OUT, 9, 29),
];

#[derive(Clone, Copy, Default, PartialEq)]
struct Ink {
    fg: Color,
    bg: Color,
    effects: Modifier,
}

impl Ink {
    fn of(cell: &Cell) -> Ink {
        Ink { fg: cell.fg, bg: cell.bg, effects: cell.modifier }
    }
}

#[derive(Default)]
pub struct Painter {
    /// What the terminal shows. The second half of a wide character is a cell with no symbol.
    shown: Vec<Cell>,
    width: usize,
    pen: Ink,
    /// The terminal's cursor as column and row, where that is certain.
    at: Option<(usize, usize)>,
    cursor_is_shown: bool,
    out: String,
}

fn differences(a: &[Cell], b: &[Cell]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

/// Gives each cell the theme's own colours where it has none, and marks the second halves of wide characters.
fn prepare(cells: &mut [Cell], width: usize, base: Style) {
    for at in 0..cells.len() {
        if cells[at].symbol().len() > 1 && cells[at].symbol().width() > 1 {
            let is_whole = (at + 1) % width > 0 && cells[at + 1].symbol() == " ";
            let (covered, symbol) = if is_whole { (at + 1, "") } else { (at, " ") };
            cells[covered].set_symbol(symbol);
        }
        let cell = &mut cells[at];
        cell.fg = base.fg.filter(|_| cell.fg == Color::Reset).unwrap_or(cell.fg);
        cell.bg = base.bg.filter(|_| cell.bg == Color::Reset).unwrap_or(cell.bg);
    }
}

impl Painter {
    pub fn paint(&mut self, frame: Buffer, base: Style, cursor: Option<Position>) -> String {
        let (width, mut wanted) = (usize::from(frame.area.width).max(1), frame.content);
        prepare(&mut wanted, width, base);
        if (self.width, self.shown.len()) != (width, wanted.len()) {
            *self = Painter { shown: vec![Cell::EMPTY; wanted.len()], width, ..Painter::default() };
            self.out += "\x1b[m\x1b[?25l\x1b[2J";
        }
        self.shift_rows(&wanted);
        for (y, row) in wanted.chunks(width).enumerate() {
            if *row != self.shown[y * width..][..width] {
                self.shift_cells(y, row);
                self.fix(y, row);
            }
        }
        self.shown = wanted;
        let is_large = self.out.len() > LARGE_FRAME;
        if is_large {
            self.out.insert_str(0, "\x1b[?2026h\x1b[?25l");
            self.cursor_is_shown = false;
        }
        if let Some(cursor) = cursor {
            self.go(cursor.x.into(), cursor.y.into());
        }
        if std::mem::replace(&mut self.cursor_is_shown, cursor.is_some()) != cursor.is_some() {
            self.out += if cursor.is_some() { "\x1b[?25h" } else { "\x1b[?25l" };
        }
        self.out += if is_large { "\x1b[?2026l" } else { "" };
        std::mem::take(&mut self.out)
    }

    fn command(&mut self, count: usize, letter: char) {
        let _ = if count == 1 { write!(self.out, "\x1b[{letter}") } else { write!(self.out, "\x1b[{count}{letter}") };
    }

    fn go(&mut self, x: usize, y: usize) {
        match self.at.replace((x, y)).filter(|at| at.1 == y).map(|at| at.0) {
            Some(from) if from == x => {}
            Some(from) if from == x + 1 => self.out.push('\x08'),
            Some(from) => self.command(from.abs_diff(x), if from < x { 'C' } else { 'D' }),
            None => drop(write!(self.out, "\x1b[{};{}H", y + 1, x + 1)),
        }
    }

    fn dip(&mut self, ink: Ink) {
        let old = std::mem::replace(&mut self.pen, ink);
        if old == ink || ink == Ink::default() {
            self.out += if old == ink { "" } else { "\x1b[m" };
            return;
        }
        let mut off: Vec<u8> =
            EFFECTS.iter().filter(|it| (old.effects - ink.effects).contains(it.0)).map(|it| it.2).collect();
        off.dedup();
        let on = EFFECTS
            .iter()
            .filter(|it| ink.effects.contains(it.0) && (!old.effects.contains(it.0) || off.contains(&it.2)));
        let mut codes: Vec<String> = off.iter().chain(on.map(|it| &it.1)).map(u8::to_string).collect();
        for (old, new, base) in [(old.fg, ink.fg, 30), (old.bg, ink.bg, 40)] {
            if old != new {
                codes.push(match new {
                    Color::Indexed(index @ ..8) => (base + index).to_string(),
                    Color::Indexed(index @ ..16) => (base + 52 + index).to_string(),
                    Color::Indexed(index) => format!("{};5;{index}", base + 8),
                    Color::Rgb(r, g, b) => format!("{};2;{r};{g};{b}", base + 8),
                    _ => (base + 9).to_string(),
                });
            }
        }
        let _ = write!(self.out, "\x1b[{}m", codes.join(";"));
    }

    /// Deletes rows at one place and inserts as many at another, if the rows between have moved.
    fn shift_rows(&mut self, wanted: &[Cell]) {
        let width = self.width;
        let differs = |y: &usize| wanted[y * width..][..width] != self.shown[y * width..][..width];
        let changed: Vec<usize> = (0..wanted.len() / width).filter(differs).collect();
        // The last to change is often the line of counts, which does not move with the text.
        let [first, _, _, _, .., last, _] = changed[..] else { return };
        let (old, new) = (&self.shown[first * width..(last + 1) * width], &wanted[first * width..(last + 1) * width]);
        let cost = |&(rows, up): &(usize, bool)| {
            let by = rows * width;
            by / 2 + if up { differences(&old[by..], new) } else { differences(old, &new[by..]) }
        };
        let shifts = (1..=TALLEST_SHIFT).flat_map(|rows| [(rows, true), (rows, false)]);
        let best = shifts.map(|shift| (cost(&shift), shift)).min();
        let Some((_, (rows, up))) = best.filter(|(cost, _)| cost + 2 * SHIFT_COST < differences(old, new)) else {
            return;
        };
        let (from, to) = if up { (first, last + 1 - rows) } else { (last + 1 - rows, first) };
        self.dip(Ink::default());
        for (y, letter) in [(from, 'M'), (to, 'L')] {
            self.go(0, y);
            self.command(rows, letter);
        }
        self.shown.drain(from * width..(from + rows) * width);
        self.shown.splice(to * width..to * width, vec![Cell::EMPTY; rows * width]);
    }

    /// The same within a row. Terminals differ in how they shift wide characters, so a row with one is left alone.
    fn shift_cells(&mut self, y: usize, new: &[Cell]) {
        let old = &self.shown[y * self.width..][..self.width];
        let Some(first) = old.iter().zip(new).position(|(a, b)| a != b) else { return };
        if old.iter().any(|cell| cell.symbol().is_empty() || cell.symbol().chars().nth(1).is_some()) {
            return;
        }
        let gain = |by: usize, right: bool| {
            let (source, target) = if right { (first, first + by) } else { (first + by, first) };
            let length = old[source..].iter().zip(&new[target..]).take_while(|(a, b)| a == b).count();
            (differences(&old[target..target + length], &new[target..]).saturating_sub(by), length, by, right)
        };
        let shifts = (1..WIDEST_SHIFT.min(old.len() - first)).flat_map(|by| [gain(by, true), gain(by, false)]);
        let Some((_, length, by, right)) = shifts.max().filter(|(gain, ..)| *gain > SHIFT_COST) else { return };
        let (from, to) = if right { (first + length, first) } else { (first, first + length) };
        for (x, letter) in [(from, 'P'), (to, '@')] {
            self.go(x, y);
            self.command(by, letter);
        }
        let row = &mut self.shown[y * self.width..][..self.width];
        let moved = &mut row[first..first + length + by];
        if right {
            moved.rotate_right(by)
        } else {
            moved.rotate_left(by)
        }
        // Some terminals fill the gap with the pen's background and some do not.
        let is_plain = self.pen.bg == Color::Reset && !self.pen.effects.contains(Modifier::REVERSED);
        row[to..to + by].fill(if is_plain { Cell::EMPTY } else { Cell::new("\0") });
    }

    fn fix(&mut self, y: usize, row: &[Cell]) {
        let mut x = 0;
        while let Some(cell) = row.get(x) {
            let differs = |x: usize| row.get(x).is_some_and(|cell| *cell != self.shown[y * self.width + x]);
            // Writing a few cells again is shorter than stepping over them.
            let bridges = self.at == Some((x, y))
                && Ink::of(cell) == self.pen
                && cell.symbol().len() == 1
                && (x + 1..x + 3).any(differs);
            if !differs(x) && !bridges || cell.symbol().is_empty() {
                x += 1;
                continue;
            }
            let blanks = row[x..].iter().take_while(|it| **it == Cell::EMPTY).count();
            let erases = (x..x + blanks).filter(|&x| differs(x)).count() > 8;
            self.go(x, y);
            self.dip(Ink::of(cell));
            if erases {
                self.command(blanks, 'X');
                x += blanks;
            } else {
                self.out += cell.symbol();
                x += 1;
                // A terminal may measure an emoji otherwise than we do, so the next cell is found by its number.
                let is_sure = cell.symbol().chars().count() == 1 && cell.symbol() < "\u{2600}" && x < row.len();
                self.at = is_sure.then_some((x + cell.symbol().width().saturating_sub(1), y));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ratatui::layout::Rect;

    use super::*;

    #[test]
    fn a_terminal_ends_up_showing_each_frame_and_an_unchanged_one_costs_nothing() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut painter, mut terminal) =
            (Painter::default(), vt100::Parser::new(12.try_into().unwrap(), 60.try_into().unwrap(), 0));
        let words = ["the ", "tide ", "went ", "out, ", "é", "x", " ", "“Stay” ", "lighthouse ", "灯"];
        let mut rows: Vec<Vec<&str>> = vec![Vec::new(); 12];
        let mut sent = String::new();
        for turn in 0..3000 {
            let (y, word) = (random.usize(..12), words[random.usize(..words.len() - usize::from(turn % 40 > 0))]);
            let at = random.usize(..=rows[y].len());
            match random.u8(..12) {
                0 => rows[y / 3..].rotate_left(random.usize(1..3)),
                1 => rows[y / 3..].rotate_right(1),
                2..6 if at < rows[y].len() => drop(rows[y].remove(at)),
                _ if rows[y].len() > 16 => rows[y].clear(),
                _ => rows[y].insert(at, word),
            }
            let mut frame = Buffer::empty(Rect::new(0, 0, 60, 12));
            for (y, row) in (0..).zip(&rows) {
                let style = |word: &str| {
                    [Style::new(), Style::new().bold(), Style::new().dim().bg(Color::Indexed(9))][word.len() % 5 / 2]
                };
                row.iter()
                    .fold(0, |x, word| frame.set_stringn(x, y, word, 58usize.saturating_sub(x.into()), style(word)).0);
                frame.set_string(59, y, "│", Style::new());
            }
            let bytes = painter.paint(frame.clone(), Style::new(), Some(Position::new(3, 4)));
            terminal.process(bytes.as_bytes());
            sent += &bytes;
            for position in frame.area.positions() {
                let (seen, cell) = (terminal.screen().cell(position.y, position.x).unwrap(), &frame[position]);
                assert_eq!(seen.contents().trim(), cell.symbol().trim(), "turn {turn} at {position}");
                assert_eq!(seen.bold(), cell.modifier.contains(Modifier::BOLD), "turn {turn} at {position}");
            }
            assert_eq!(terminal.screen().cursor_position(), (4, 3));
            assert_eq!(painter.paint(frame, Style::new(), Some(Position::new(3, 4))), "");
        }
        assert!(["\x1b[@", "\x1b[P", "\x1b[M", "\x1b[L", "X"].iter().all(|command| sent.contains(command)));
    }
}
