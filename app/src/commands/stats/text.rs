//! Results for people to read.

use terragaze_stats::{Estimate, Verdict};

/// To four significant digits.
pub fn number(value: impl Into<Option<f64>>) -> String {
    match value.into() {
        None => "-".into(),
        Some(value) if value == 0.0 || !value.is_finite() => (value + 0.0).to_string(),
        Some(value) if !(1e-4..1e7).contains(&value.abs()) => format!("{value:.2e}"),
        Some(value) => format!("{value:.*}", (3.0 - value.abs().log10().floor()) as usize),
    }
}

pub fn interval(estimate: Estimate) -> String {
    estimate.low.map_or("-".into(), |low| format!("{} to {}", number(low), number(estimate.high)))
}

pub fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Different => "different",
        Verdict::Equivalent => "equivalent",
        Verdict::Both => "different, but within the margin",
        Verdict::Inconclusive => "inconclusive",
    }
}

/// In aligned columns. A column with no text under its heading is left out.
pub fn columns<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<[String; N]> = std::iter::once(headings.map(String::from)).chain(rows).collect();
    let shown = (0..N).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty()));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = shown.map(|column| (column, width(column))).collect();
    let line = |row: &[String; N]| {
        let cells: Vec<_> = widths.iter().map(|&(column, width)| format!("{:width$}", row[column])).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// Those that are not empty, with a blank line between them.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    let parts: Vec<String> = parts.into_iter().map(|part| part.trim_end().into()).collect();
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
