//! A set of charts, over the whole screen.

use ratatui::layout::{Constraint, Direction, Layout, Rect};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Axis, Bar, BarChart, Block, BorderType, Clear, Dataset, GraphType, Padding};
use unicode_width::UnicodeWidthStr;

use super::charts::Charts;
use crate::formats::chart::{Chart, Lane, Shape};
use crate::manuscript::one_line;
use crate::tui::canvas::{Canvas, Region};
use crate::tui::text::{cut, first_shown};
use crate::tui::theme::{self, Tone};

/// Bars are drawn in whole numbers, of which the axis has this many.
const STEPS: f64 = 10_000.0;

fn tabs(canvas: &mut Canvas, charts: &Charts, mut row: Rect) {
    let fits = charts.all.iter().map(|it| it.title.width() + 4).sum::<usize>() <= usize::from(row.width);
    for (at, chart) in charts.all.iter().enumerate() {
        let is_shown = at == charts.place[0];
        let text = if fits || is_shown { format!(" {} {} ", at + 1, chart.title) } else { format!(" {} ", at + 1) };
        let tab = Span::styled(text, canvas.theme[if is_shown { Tone::Selected } else { Tone::Quiet }]);
        canvas.put_next(&mut row, tab.into(), Some(Region::Mark([at, 0, 0])));
    }
}

fn column(chart: &Chart, plot: Rect, at: f64) -> u16 {
    plot.x + ((at / chart.most).clamp(0.0, 1.0) * f64::from(plot.width.saturating_sub(1))).round() as u16
}

fn tone(shape: Shape) -> Tone {
    match shape {
        Shape::Finding(severity) => theme::severity(severity).1,
        Shape::Death => Tone::Critical,
        Shape::Ring | Shape::Dot | Shape::Presence => Tone::Accent,
    }
}

fn lane(canvas: &mut Canvas, chart: &Chart, lane: &Lane, plot: Rect) {
    let theme = canvas.theme;
    if let Some(value) = lane.bar {
        // Whatever is more than nothing gets at least a cell.
        let least = if value > 0.0 { STEPS / f64::from(plot.width.max(1)) + 1.0 } else { 0.0 };
        let bar = Bar::new((value / chart.most * STEPS).max(least) as u64)
            .text_value(String::new())
            .style(theme[Tone::Accent]);
        return canvas
            .put(BarChart::new(vec![bar]).direction(Direction::Horizontal).bar_gap(0).max(STEPS as u64), plot);
    }
    let lines = lane.lines.iter().map(|it| (vec![(it.0, 0.0), (it.1, 0.0)], if it.2 { '·' } else { '─' }, Tone::Quiet));
    let mut marks: Vec<_> = lane.marks.iter().collect();
    // Where two share a cell, the one that matters more is on top.
    marks.sort_by_key(|it| matches!(it.shape, Shape::Death | Shape::Finding(_)));
    let all: Vec<_> =
        lines.chain(marks.iter().map(|it| (vec![(it.at, 0.0)], it.shape.glyph(), tone(it.shape)))).collect();
    let datasets = all.iter().map(|(points, glyph, tone)| {
        Dataset::default().data(points).graph_type(GraphType::Line).marker(Marker::Custom(*glyph)).style(theme[*tone])
    });
    let (x, y) = (Axis::default().bounds([0.0, chart.most]), Axis::default().bounds([-1.0, 1.0]));
    canvas.put(ratatui::widgets::Chart::new(datasets.collect()).x_axis(x).y_axis(y), plot);
}

fn rows(canvas: &mut Canvas, charts: &Charts, chart: &Chart, area: Rect) {
    let widest = |text: fn(&Lane) -> &String| chart.rows.iter().map(|it| text(it).width()).max().unwrap_or(0) as u16;
    let widths = [
        Constraint::Length(widest(|it| &it.label).min(area.width / 3)),
        Constraint::Fill(1),
        Constraint::Length(widest(|it| &it.aside).min(area.width / 4)),
    ];
    let (columns, theme, [shown, selected, mark]) = (Layout::horizontal(widths).spacing(2), canvas.theme, charts.place);
    let (height, mut places) = (usize::from(area.height.saturating_sub(1)), area.rows());
    for ((at, own), row) in
        chart.rows.iter().enumerate().skip(first_shown(selected, height)).take(height).zip(&mut places)
    {
        let [label, plot, aside] = columns.areas(row);
        canvas.put(
            Line::styled(
                cut(&one_line(&own.label), label.width.into()),
                theme[if at == selected { Tone::Selected } else { Tone::Text }],
            ),
            label,
        );
        canvas.put(Line::styled(one_line(&own.aside), theme[Tone::Quiet]), aside);
        canvas.regions.push((row, Region::Mark([shown, at, 0])));
        lane(canvas, chart, own, plot);
        if own.bar.is_none() {
            for (place, own) in own.marks.iter().enumerate() {
                let cell = Rect { x: column(chart, plot, own.at), width: 1, ..plot }.intersection(plot);
                canvas.regions.push((cell, Region::Mark([shown, at, place])));
                if (at, place) == (selected, mark) {
                    canvas.put(
                        Span::styled(
                            own.shape.glyph().to_string(),
                            theme[tone(own.shape)].patch(theme[Tone::Selected]),
                        ),
                        cell,
                    );
                }
            }
        }
    }
    let Some(row) = places.next() else { return };
    let [label, plot, _] = columns.areas(row);
    let count =
        if chart.rows.len() > height { format!("{} of {}", selected + 1, chart.rows.len()) } else { String::new() };
    canvas.put(Line::styled(count, theme[Tone::Quiet]), label);
    let mut free = 0;
    for (x, text) in chart.ticks.iter().map(|(at, text)| (column(chart, plot, *at), format!("╵{text}"))) {
        if x >= free {
            free = x + text.width() as u16 + 1;
            canvas.put(Span::styled(text, theme[Tone::Quiet]), Rect { x, width: row.right().saturating_sub(x), ..row });
        }
    }
}

pub fn draw(canvas: &mut Canvas, title: &str, charts: &Charts) {
    let (screen, theme) = (canvas.area(), canvas.theme);
    let area = Rect { height: screen.height.saturating_sub(1), ..screen };
    let block = Block::bordered()
        .border_type(BorderType::Thick)
        .border_style(theme[Tone::Focus])
        .padding(Padding::horizontal(1));
    let inner = block.inner(area);
    canvas.put(Clear, area);
    canvas.put(
        block.title(Span::styled(format!(" {} ", cut(&one_line(title), inner.width.into())), theme[Tone::Heading])),
        area,
    );
    let Some(chart) = charts.chart() else { return };
    let (width, detail_rows) = (usize::from(inner.width), (inner.height / 5).min(6));
    let note = canvas.wrap(&[(chart.note.clone(), Tone::Quiet)], width, 0, 3);
    let heights = [
        Constraint::Length(1),
        Constraint::Length(note.len() as u16 + 1),
        Constraint::Fill(1),
        Constraint::Length(detail_rows + 1),
    ];
    let [top, above, body, below] = Layout::vertical(heights).areas(inner);
    tabs(canvas, charts, top);
    canvas.lines(note, above);
    if chart.rows.is_empty() {
        return canvas.advise(chart.advice.into(), body);
    }
    rows(canvas, charts, chart, body);
    let count = charts.lane().map_or(0, |it| it.marks.len());
    let detail = charts.mark().map_or(Vec::new(), |mark| {
        let place = if count > 1 { format!("← {} of {count} → ", charts.place[2] + 1) } else { String::new() };
        vec![(place, Tone::Accent), (one_line(&mark.text) + " ", Tone::Strong), ((charts.quote)(mark), Tone::Text)]
    });
    let lines = canvas.wrap(&detail, width, 0, detail_rows.into());
    canvas.lines(std::iter::once(Line::styled("─".repeat(width), theme[Tone::Border])).chain(lines), below);
}
