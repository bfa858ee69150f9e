//! Time against voxels, on logarithmic axes.

use std::{io, ops::Range};

use plotters::prelude::*;

use super::Timing;
use crate::output::SIGNATURE;

/// Okabe and Ito's blue and vermilion.
const GENERATE: RGBColor = RGBColor(0, 114, 178);
const LOAD: RGBColor = RGBColor(213, 94, 0);
const FONT: (&str, u32) = ("sans-serif", 18);

pub fn svg(rows: &[Timing]) -> io::Result<String> {
    let mut svg = String::new();
    draw(rows, &mut svg).map_err(io::Error::other)?;
    Ok(format!("<!-- {SIGNATURE} -->\n{svg}"))
}

/// Whole powers of ten.
fn decades(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let powers = values.map(|value| value.max(1e-3).log10().floor());
    let [low, high] = [f64::min, f64::max].map(|pick| powers.clone().reduce(pick).unwrap_or(0.0));
    10f64.powf(low)..10f64.powf(high + 1.0)
}

fn draw(rows: &[Timing], svg: &mut String) -> Result<(), DrawingAreaErrorKind<io::Error>> {
    let area = SVGBackend::with_string(svg, (720, 480)).into_drawing_area();
    area.fill(&WHITE)?;
    let voxels = decades(rows.iter().map(|row| row.voxels as f64));
    let times_ms = decades(rows.iter().flat_map(|row| [row.generate_ms, row.load_ms]));
    let mut chart = (ChartBuilder::on(&area).margin(20).margin_right(40))
        .x_label_area_size(50)
        .y_label_area_size(70)
        .build_cartesian_2d(voxels.log_scale(), times_ms.log_scale())?;
    let plain = |value: &f64| (*value as f32).to_string();
    (chart.configure_mesh().max_light_lines(0).label_style(FONT))
        .x_desc("Voxels")
        .y_desc("Time (ms)")
        .x_label_formatter(&plain)
        .y_label_formatter(&plain)
        .draw()?;
    let generated =
        rows.iter().map(|row| Circle::new((row.voxels as f64, row.generate_ms), 4, GENERATE.filled()));
    let loaded = rows.iter().map(|row| Cross::new((row.voxels as f64, row.load_ms), 4, LOAD.stroke_width(2)));
    chart
        .draw_series(generated)?
        .label("Generate the OBJ")
        .legend(|at| Circle::new(at, 4, GENERATE.filled()));
    chart.draw_series(loaded)?.label("Load the OBJ").legend(|at| Cross::new(at, 4, LOAD.stroke_width(2)));
    (chart.configure_series_labels().position(SeriesLabelPosition::UpperLeft))
        .label_font(FONT)
        .legend_area_size(14)
        .draw()?;
    area.present()
}
