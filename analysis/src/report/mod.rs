//! The report: one HTML file that needs no other.

mod findings;
mod format;
mod gaze;
mod pairs;
mod plot;
mod pops;
mod quality;
mod ratings;
mod sheet;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::sheet::Sheet;
pub(crate) use self::{findings::findings, format::counted};
use crate::{AnalysisError, Group, Results, output::File};

type Section = Result<Markup, AnalysisError>;

/// The page, and its figures as files of their own.
pub(crate) fn render(results: &Results) -> Result<(String, Vec<File>), AnalysisError> {
    let title = results.groups.first().map_or("", |group| &group.title);
    let mut sheet = Sheet::default();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                h1 { (title) }
                @if !results.left_out.is_empty() {
                    div.caution {
                        strong { "Left out of the analysis" }
                        ul { @for session in &results.left_out { li { (session) } } }
                    }
                }
                @if results.groups.len() > 1 { (contents(&results.groups)) }
                @for group in &results.groups { (group_section(group, title, &mut sheet)?) }
                footer {
                    "Made by terragaze " (results.build) ". Every number here is also in results.json and in the tables folder."
                }
            }
        }
    };
    Ok((page.into_string(), sheet.figures))
}

fn contents(groups: &[Group]) -> Markup {
    html! {
        nav {
            p { "These sessions differ in gaze source, protocol or world, or are pilots. They are never pooled." }
            ul { @for group in groups {
                li { a href={ "#" (group.name) } { (group.name) } ": " (counted(group.sessions.len(), "session")) }
            } }
        }
    }
}

fn group_section(group: &Group, page_title: &str, sheet: &mut Sheet) -> Section {
    Ok(html! {
        section id=(group.name) {
            h2 { (group.name) ": " (counted(group.sessions.len(), "session")) }
            @if !group.marks.is_empty() { p.mark role="note" { (group.marks.join(" ")) } }
            p.small {
                @if group.title != page_title { (group.title) ". " }
                (format!("Protocol {:.12}, world {:.12}.", group.protocol_hash, group.world_hash))
            }
            ul.small { @for [name, settings] in &group.conditions { li { strong { (name) } ": " (settings) } } }
            dl { @for finding in findings(group) { dt { (finding.topic) } dd { (finding.text) } } }
            @if !group.cautions.is_empty() {
                div.caution { strong { "Before you quote a number" } ul { @for caution in &group.cautions { li { (caution) } } } }
            }
            p.small {
                "Only completed trials are analysed, and never practice. Nobody is excluded for their answers or their data quality. "
                "Brackets and bars are 95% intervals over participants, from the t distribution unless said otherwise, and are not corrected for multiple comparisons. "
                "A dash is a value that the data do not define. An interval or a t needs at least two participants whose values differ; "
                "where all agree exactly, p comes from the sign test."
            }
            @if !group.same_different.summary.is_empty() { (pairs::section(group, sheet)?) }
            @if !group.press_rates.summary.is_empty() {
                (pops::press_rates(group, sheet)?)
                (pops::window_test(group, sheet)?)
            }
            @if !group.rating_tests.is_empty() { (ratings::section(group, sheet)?) }
            @if !group.geometry.summary.is_empty() { (quality::geometry(group, sheet)?) }
            @if !group.tracking.is_empty() { (gaze::section(group, sheet)) }
            (quality::data_quality(group, sheet))
        }
    })
}
