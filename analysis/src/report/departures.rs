//! The report's sections on exclusions and on departures from the plan.

use maud::{Markup, html};

use super::{
    Sheet,
    format::{UNDEFINED, number},
};
use crate::{Conclusion, Departure, DepartureKind};

pub(super) fn section(conclusion: &Conclusion, sheet: &mut Sheet) -> Markup {
    let of = |kinds: &[DepartureKind]| -> Vec<&Departure> {
        conclusion.departures.iter().filter(|departure| kinds.contains(&departure.kind)).collect()
    };
    let (excluded, of_plan) =
        (of(&[DepartureKind::Exclusion]), of(&[DepartureKind::Plan, DepartureKind::Amendment]));
    let in_sessions = of(&[DepartureKind::Operator, DepartureKind::Incident]);
    let words = |text: &Option<String>| text.clone().unwrap_or_default();
    html! {
        (sheet.heading("Exclusions"))
        p {
            "The plan excludes a session with under " (conclusion.plan.least_completed_percent) "% of its trials completed, or under "
            (conclusion.plan.least_catch_percent) "% of at least four catch trials right. Nobody is excluded for an outcome. "
            @if excluded.is_empty() { "No session was excluded." } @else { (excluded.len()) " of " (conclusion.sessions) " sessions were excluded." }
        }
        @if !excluded.is_empty() {
            (sheet.table("departures", "Excluded sessions.", &excluded, &[("Participant", &|row| words(&row.participant)), ("Reason", &|row| words(&row.detail))], &[]))
        }
        (sheet.heading("Departures from the plan"))
        @if !of_plan.is_empty() {
            ul { @for departure in &of_plan { li { (departure.what) @if let Some(reason) = &departure.detail { " The reason given: “" (reason) "”" } } } }
        }
        @if of(&[DepartureKind::Amendment]).is_empty() { p { "No session ran under an amended protocol." } }
        @if in_sessions.is_empty() { p { "No operator stepped in, and no incident was logged." } } @else {
            (sheet.table(
                "departures",
                "What operators did, and what else happened in sessions.",
                &in_sessions,
                &[("Participant", &|row| words(&row.participant)), ("What", &|row| row.what.clone()), ("Note", &|row| words(&row.detail))],
                &[
                    ("Minute", &|row| number(row.time_s.map(|time_s| time_s / 60.0), 1)),
                    ("Trial", &|row| row.trial.map_or(UNDEFINED.into(), |trial| trial.to_string())),
                ],
            ))
        }
    }
}
