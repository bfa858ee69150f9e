//! The one kind of figure: a row for each condition, with every participant beside the group's estimate.

use std::{io, ops::Range};

use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use terragaze_stats::Estimate;

use super::format;
use crate::{Cell, Measure};

const WIDTH_PX: u32 = 940;
const PANELS_ACROSS: usize = 2;
const ROW_PX: u32 = 44;
const TITLE_PX: u32 = 28;
const AXIS_PX: u32 = 42;
const MARK_PX: u32 = 28;
/// Plotters shrinks this by a fifth in SVG.
const FONT_SIZE: u32 = 16;
/// The backend cannot measure text.
const LETTER_PX: u32 = 7;
/// Okabe and Ito's blue. Shape tells the marks apart as well, so the figure works in grey.
const PERSON: RGBColor = RGBColor(0, 114, 178);
const GRID: RGBColor = RGBColor(228, 228, 228);
/// Of the finite values' range: the margin, and how far beyond them infinity is drawn.
const MARGIN: f64 = 0.05;
const INFINITY_GAP: f64 = 0.14;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn<T> = Result<T, DrawingAreaErrorKind<io::Error>>;

pub(super) struct Panel {
    pub title: String,
    pub axis: String,
    /// Values that the axis shows, whatever the data.
    pub covers: [f64; 2],
    pub rows: Vec<Row>,
}

pub(super) struct Row {
    pub label: String,
    pub people: Vec<f64>,
    pub group: Estimate,
}

impl Panel {
    pub fn is_empty(&self) -> bool {
        self.rows.iter().all(|row| row.people.is_empty())
    }

    /// One panel for flights and one for free roam, on the same axis.
    pub fn by_task<Summary, Person>(
        axis: &str,
        measure: &Measure<Summary, Person>,
        summary: fn(&Summary) -> (&Cell, Estimate),
        person: fn(&Person) -> (&Cell, Option<f64>),
    ) -> Vec<Self> {
        let row = |(cell, group): (&Cell, Estimate)| {
            let people = measure.by_participant.iter().map(person).filter(|(theirs, _)| *theirs == cell);
            Row {
                label: cell.condition.clone(),
                people: people.filter_map(|(_, value)| value).collect(),
                group,
            }
        };
        let panel = |rows: &[Summary]| Self {
            title: format::task(summary(&rows[0]).0.task).into(),
            axis: axis.into(),
            covers: [0.0; 2],
            rows: rows.iter().map(summary).map(row).collect(),
        };
        let mut panels: Vec<Self> =
            measure.summary.chunk_by(|a, b| summary(a).0.task == summary(b).0.task).map(panel).collect();
        let covers = extent(panels.iter().flat_map(Self::values));
        panels.iter_mut().for_each(|panel| panel.covers = covers);
        panels
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        let in_row = |row: &Row| {
            [&row.people[..], row.group.value.as_slice(), row.group.low.as_slice(), row.group.high.as_slice()]
                .concat()
        };
        self.rows.iter().flat_map(in_row).chain(self.covers)
    }
}

fn extent(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values
        .filter(|value| value.is_finite())
        .fold([f64::MAX, f64::MIN], |[low, high], value| [low.min(value), high.max(value)])
}

pub(super) fn draw(panels: &[Panel], mark: &str) -> Drawn<String> {
    let rows = panels.iter().map(|panel| panel.rows.len()).max().unwrap_or_default() as u32;
    let lines = panels.len().div_ceil(PANELS_ACROSS);
    let mark_px = if mark.is_empty() { 0 } else { MARK_PX };
    let height_px = lines as u32 * (TITLE_PX + rows * ROW_PX + AXIS_PX);
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, (WIDTH_PX, height_px + mark_px)).into_drawing_area();
        root.fill(&WHITE)?;
        let (above, below) = root.split_vertically(height_px);
        for (panel, area) in panels.iter().zip(above.split_evenly((lines, panels.len().min(PANELS_ACROSS)))) {
            draw_panel(panel, &area)?;
        }
        if !mark.is_empty() {
            below.draw_text(mark, &text(FontStyle::Italic, HPos::Left), (0, MARK_PX as i32 / 2))?;
        }
        root.present()?;
    }
    Ok(svg)
}

fn text(style: FontStyle, side: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", FONT_SIZE, style).into_font()).pos(Pos::new(side, VPos::Center))
}

/// The axis, the last finite value on it, and where infinity is drawn if there is any.
fn axis(panel: &Panel) -> (Range<f64>, f64, Option<f64>) {
    let [low, high] = extent(panel.values());
    let high = if high > low { high } else { low + 1.0 };
    let infinity = panel.values().any(f64::is_infinite).then_some(high + INFINITY_GAP * (high - low));
    let margin = MARGIN * (high - low);
    (low - margin..infinity.unwrap_or(high) + margin, high + margin, infinity)
}

fn draw_panel(panel: &Panel, area: &Area) -> Drawn<()> {
    let (range, last_finite, infinity) = axis(panel);
    let longest = panel.rows.iter().map(|row| row.label.chars().count()).max().unwrap_or_default() as u32;
    let labels_px = (longest * LETTER_PX + 16).min(area.dim_in_pixel().0 * 2 / 3);
    let rows = panel.rows.len() as f64;
    let mut chart = ChartBuilder::on(area)
        .margin_top(TITLE_PX)
        .margin_left(labels_px)
        .margin_right(20)
        .x_label_area_size(AXIS_PX)
        .build_cartesian_2d(range.clone(), 0.0..rows)?;
    let tick = |&x: &f64| {
        let digits = format::number(x, 6);
        if x > last_finite {
            String::new()
        } else {
            digits.trim_end_matches('0').trim_end_matches('.').into()
        }
    };
    chart
        .configure_mesh()
        .disable_y_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .x_labels(8)
        .x_label_formatter(&tick)
        .x_desc(&panel.axis)
        .label_style(("sans-serif", FONT_SIZE))
        .draw()?;
    let plot = chart.plotting_area();
    let (left_px, top_px) = area.get_base_pixel();
    let write = |words: &str, at: (f64, f64), (right_px, down_px): (i32, i32), style: TextStyle| {
        let (x_px, y_px) = plot.map_coordinate(&at);
        area.draw_text(words, &style, (x_px - left_px + right_px, y_px - top_px + down_px))
    };
    write(&panel.title, (range.start, rows), (0, -14), text(FontStyle::Bold, HPos::Left))?;
    if range.contains(&0.0) {
        plot.draw(&PathElement::new([(0.0, 0.0), (0.0, rows)], BLACK.mix(0.5)))?;
    }
    if let Some(x) = infinity {
        write("∞", (x, 0.0), (0, 15), text(FontStyle::Normal, HPos::Center))?;
    }
    let place = |value: f64| value.min(infinity.unwrap_or(f64::MAX));
    for (row, above) in panel.rows.iter().zip(0..) {
        let middle = rows - f64::from(above) - 0.5;
        let top = middle + 0.5;
        plot.draw(&PathElement::new([(range.start, top), (range.end, top)], GRID))?;
        write(&row.label, (range.start, middle), (-8, 0), text(FontStyle::Normal, HPos::Right))?;
        if row.people.is_empty() {
            write(
                "no value",
                ((range.start + range.end) / 2.0, middle),
                (0, 0),
                text(FontStyle::Italic, HPos::Center),
            )?;
        }
        for (&value, index) in row.people.iter().zip(0..) {
            // Spread out, so that equal values do not hide each other.
            let y = middle - 0.05 + 0.42 * (f64::from(index) + 0.5) / row.people.len() as f64;
            let (at, style) = ((place(value), y), PERSON.mix(0.55).filled());
            if value.is_finite() {
                plot.draw(&Circle::new(at, 3, style))?
            } else {
                plot.draw(&TriangleMarker::new(at, 4, style))?
            }
        }
        let y = middle - 0.2;
        if let (Some(low), Some(high)) = (row.group.low, row.group.high) {
            plot.draw(&PathElement::new([(place(low), y), (place(high), y)], BLACK.stroke_width(2)))?;
        }
        if let Some(value) = row.group.value {
            let diamond = Polygon::new([(-5, 0), (0, -5), (5, 0), (0, 5)], BLACK.filled());
            plot.draw(&(EmptyElement::at((place(value), y)) + diamond))?;
        }
    }
    Ok(())
}
