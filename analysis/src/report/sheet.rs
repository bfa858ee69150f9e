//! Lays out and numbers the figures and tables.

use maud::{Markup, PreEscaped, html};

use super::{
    Section,
    plot::{self, Panel},
};
use crate::{AnalysisError, Group, output::File};

#[derive(Default)]
pub(super) struct Sheet {
    pub figures: Vec<File>,
    tables: usize,
}

/// A heading, and a row's entry under it.
pub(super) type Column<'a, Row> = (&'a str, &'a dyn Fn(&Row) -> String);

impl Sheet {
    pub fn figure(&mut self, group: &Group, name: &str, caption: &str, panels: &[Panel]) -> Section {
        if panels.iter().all(Panel::is_empty) {
            return Ok(html! { p { "There are no data to draw." } });
        }
        // A figure travels without its report, so it carries the marks itself.
        let svg = plot::draw(panels, &group.marks.join(" "))
            .map_err(|error| AnalysisError::Figure(error.to_string()))?;
        let name = format!("figures/{}_{name}.svg", group.name);
        let figure = html! {
            figure {
                div role="img" aria-label=(caption) { (PreEscaped(&svg)) }
                figcaption { strong { "Figure " (self.figures.len() + 1) ". " } (caption) " (" (name) ")" }
            }
        };
        self.figures.push(File { name, bytes: svg.into_bytes() });
        Ok(figure)
    }

    /// `labels` name a row and `values` are its numbers. `file` is the tidy table that holds them.
    pub fn table<Row>(
        &mut self,
        file: &str,
        caption: &str,
        rows: &[Row],
        labels: &[Column<Row>],
        values: &[Column<Row>],
    ) -> Markup {
        self.tables += 1;
        html! {
            div.table { table {
                caption { strong { "Table " (self.tables) ". " } (caption) " (tables/" (file) ".csv)" }
                thead { tr {
                    @for (heading, _) in labels { th.text scope="col" { (heading) } }
                    @for (heading, _) in values { th scope="col" { (heading) } }
                } }
                tbody { @for row in rows { tr {
                    @for (_, entry) in labels { td.text { (entry(row)) } }
                    @for (_, entry) in values { td { (entry(row)) } }
                } } }
            } }
        }
    }
}
