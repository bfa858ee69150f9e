//! Lays out and numbers the figures and tables.

use maud::{Markup, PreEscaped, html};

use super::{
    Section,
    format::UNDEFINED,
    plot::{self, Plot},
};
use crate::{
    AnalysisError, Group,
    output::{File, data_frame, table_files},
};

#[derive(Default)]
pub(super) struct Sheet {
    /// Each figure, and its table.
    pub files: Vec<File>,
    /// Those since they were last taken, each with its anchor.
    pub headings: Vec<(String, String)>,
    anchors: usize,
    figures: usize,
    tables: usize,
}

/// A heading, and a row's entry under it.
pub(super) type Column<'a, Row> = (&'a str, &'a dyn Fn(&Row) -> String);

impl Sheet {
    pub fn heading(&mut self, title: &str) -> Markup {
        self.anchors += 1;
        let anchor = format!("part-{}", self.anchors);
        self.headings.push((anchor.clone(), title.into()));
        html! { h3 id=(anchor) { (title) } }
    }

    pub fn figure(&mut self, group: &Group, name: &str, caption: &str, panels: &[impl Plot]) -> Section {
        let data: Vec<_> = panels.iter().flat_map(Plot::data).collect();
        if data.is_empty() {
            return Ok(html! { p { "There are no data to draw." } });
        }
        // A figure travels without its report, so it carries the marks itself.
        let svg = plot::draw(panels, &group.marks.join(" "))
            .map_err(|error| AnalysisError::Figure(error.to_string()))?;
        let stem = format!("figures/{}_{name}", group.name);
        self.figures += 1;
        let figure = html! {
            figure {
                div role="img" aria-label=(caption) { (PreEscaped(&svg)) }
                figcaption { strong { "Figure " (self.figures) ". " } (caption) " " span.file { (stem) ".svg, .csv, .parquet" } }
            }
        };
        self.files.extend(table_files(&stem, data_frame(data.into_iter())?)?);
        self.files.push(File { name: format!("{stem}.svg"), bytes: svg.into_bytes() });
        Ok(figure)
    }

    /// `labels` name a row and `values` are its numbers. `file` is the tidy table that holds them, or another file.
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
                caption { strong { "Table " (self.tables) ". " } (caption) " " span.file { @if file.contains('.') { (file) } @else { "tables/" (file) ".csv" } } }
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

    /// A row for each participant, from entries that are a participant, a column's heading and its text.
    pub fn matrix(&mut self, file: &str, caption: &str, entries: Vec<(&String, String, String)>) -> Markup {
        let mut people: Vec<&String> = entries.iter().map(|entry| entry.0).collect();
        people.sort();
        people.dedup();
        let mut headings: Vec<&String> = Vec::new();
        for (_, heading, _) in &entries {
            headings.extend((!headings.contains(&heading)).then_some(heading));
        }
        let entries = &entries;
        let cell = |heading| {
            move |person: &&String| {
                let entry = entries.iter().find(|entry| entry.0 == *person && &entry.1 == heading);
                entry.map_or(UNDEFINED.into(), |entry| entry.2.clone())
            }
        };
        let cells: Vec<_> = headings.iter().map(|&heading| (heading, cell(heading))).collect();
        let columns: Vec<Column<&String>> =
            cells.iter().map(|(heading, cell)| (heading.as_str(), cell as _)).collect();
        if people.is_empty() {
            html! {}
        } else {
            self.table(file, caption, &people, &[("Participant", &|person| person.to_string())], &columns)
        }
    }
}
