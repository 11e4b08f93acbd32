//! A chart as data, for the workstation to draw, and as SVG. Each is rows against one axis.

use super::xml::escaped;
use crate::check::Severity;
use crate::ledger::Passage;

#[derive(Clone, Debug, Default)]
pub struct Chart {
    pub title: String,
    /// How to read it.
    pub note: String,
    /// What to say if it has no rows.
    pub advice: &'static str,
    /// The axis runs from 0 to this.
    pub most: f64,
    pub ticks: Vec<(f64, String)>,
    pub rows: Vec<Lane>,
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub label: String,
    pub aside: String,
    /// A lane with a bar does not draw its marks, which are what the bar counts.
    pub bar: Option<f64>,
    /// From, to, and whether it is only dotted.
    pub lines: Vec<(f64, f64, bool)>,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub struct Mark {
    pub at: f64,
    pub shape: Shape,
    pub text: String,
    pub passage: Option<Passage>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Ring,
    Dot,
    Presence,
    Death,
    Finding(Severity),
}

impl Shape {
    pub fn glyph(self) -> char {
        match self {
            Shape::Ring => '○',
            Shape::Dot | Shape::Finding(Severity::Minor) => '●',
            Shape::Presence => '■',
            Shape::Death => '†',
            Shape::Finding(Severity::Major) => '▲',
            Shape::Finding(Severity::Critical) => '✖',
        }
    }

    /// Drawn about its own centre.
    fn svg(self) -> &'static str {
        match self {
            Shape::Ring => r#"<circle class="ring" r="4.5"/>"#,
            Shape::Dot => r#"<circle class="plain" r="5"/>"#,
            Shape::Presence => r#"<rect class="plain" x="-2" y="-6" width="4" height="12" rx="1"/>"#,
            Shape::Death => r#"<path class="critical line" d="M0-9V9M-5-3H5"/>"#,
            Shape::Finding(Severity::Minor) => r#"<circle class="minor" r="5"/>"#,
            Shape::Finding(Severity::Major) => r#"<path class="major" d="M0-6.5L6.5 5.5H-6.5Z"/>"#,
            Shape::Finding(Severity::Critical) => r#"<path class="critical line" d="M-5-5L5 5M5-5L-5 5"/>"#,
        }
    }
}

impl Chart {
    /// Its axis fits its longest bar or line, with round ticks.
    pub fn fitted(title: &str, note: &str, rows: Vec<Lane>) -> Chart {
        let ends = rows.iter().flat_map(|it| it.bar.into_iter().chain(it.lines.iter().map(|it| it.1)));
        let longest = Some(ends.fold(0.0, f64::max)).filter(|it| *it > 0.0).unwrap_or(1.0);
        let unit = 10f64.powf((longest / 4.0).log10().floor());
        let step =
            [1.0, 2.0, 5.0].into_iter().map(|it| it * unit).find(|it| it * 4.0 >= longest).unwrap_or(10.0 * unit);
        let count = (longest / step).ceil() as u32;
        let ticks =
            (0..=count).map(|at| f64::from(at) * step).map(|at| (at, ((at * 1e4).round() / 1e4).to_string())).collect();
        Chart { title: title.into(), note: note.into(), advice: "", most: f64::from(count) * step, ticks, rows }
    }

    /// Labels are HTML beside the drawing, so that they stay readable on a narrow screen. `link` gives a mark's anchor.
    pub fn html(&self, link: &mut dyn FnMut(&Mark) -> Option<String>) -> String {
        let (head, x) =
            (format!("<h2>{}</h2>\n", escaped(&self.title)), |at: f64| format!("{:.2}%", 100.0 * at / self.most));
        if self.rows.is_empty() {
            return format!("{head}<p class=\"quiet\">{}</p>\n", escaped(self.advice));
        }
        let mut linked = |mark: Option<&Mark>, drawing: String| {
            let drawing = format!(
                "<g>{}{drawing}</g>",
                mark.map_or(String::new(), |it| format!("<title>{}</title>", escaped(&it.text)))
            );
            mark.and_then(&mut *link).map_or(drawing.clone(), |anchor| format!("<a href=\"#{anchor}\">{drawing}</a>"))
        };
        let grid: String = self
            .ticks
            .iter()
            .map(|(at, _)| format!(r#"<line class="grid" x1="{0}" x2="{0}" y2="100%"/>"#, x(*at)))
            .collect();
        let lane = |lane: &Lane| {
            let mut svg = grid.clone();
            // A bar is a piece for each thing that it counts, and each leads to its own.
            let pieces = lane
                .bar
                .filter(|it| *it > 0.0)
                .map(|bar| (bar / lane.marks.len().max(1) as f64, lane.marks.len().max(1)));
            for (width, at) in pieces.into_iter().flat_map(|(width, count)| (0..count).map(move |at| (width, at))) {
                svg += &linked(
                    lane.marks.get(at),
                    format!(
                        r#"<rect class="bar" x="{}" y="4" width="{}" height="16"/>"#,
                        x(width * at as f64),
                        x(width)
                    ),
                );
            }
            for (from, to, is_dotted) in &lane.lines {
                svg += &format!(
                    r#"<line class="{}" x1="{}" x2="{}" y1="12" y2="12"/>"#,
                    if *is_dotted { "dotted" } else { "solid" },
                    x(*from),
                    x(*to)
                );
            }
            if lane.bar.is_none() {
                for mark in &lane.marks {
                    svg += &linked(
                        Some(mark),
                        format!(
                            r#"<svg x="{}" y="12"><circle r="7" fill="transparent"/>{}</svg>"#,
                            x(mark.at),
                            mark.shape.svg()
                        ),
                    );
                }
            }
            let [label, aside] = [&lane.label, &lane.aside].map(|it| escaped(it));
            format!(
                "<div class=\"lane\"><span title=\"{label}\">{label}</span><svg height=\"24\">{svg}</svg><small>{aside}</small></div>\n"
            )
        };
        let lanes: String = self.rows.iter().map(lane).collect();
        let ticks: String = self
            .ticks
            .iter()
            .map(|(at, text)| format!(r#"<text x="{}" y="14">{}</text>"#, x(*at), escaped(text)))
            .collect();
        let axis =
            format!(r#"<div class="lane axis"><span></span><svg height="20">{ticks}</svg><small></small></div>"#);
        format!("{head}<p class=\"quiet\">{}</p>\n<div class=\"chart\">\n{lanes}{axis}</div>\n", escaped(&self.note))
    }
}
