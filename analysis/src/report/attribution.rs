//! The report's section on the point-process model.

use maud::{Markup, html};
use terragaze_stats::Estimate;

use super::{
    Sheet,
    format::{self, UNDEFINED, number, p_value, ratio},
};
use crate::{
    Group,
    measures::{
        DEAD_TIME_S, JUST_AFTER_MS, LEAST_RECOVERED_PERCENT, SIMULATIONS, SUPPRESSION_MS, TOLERANCE_PERCENT,
    },
};

pub(super) fn section(group: &Group, sheet: &mut Sheet) -> Markup {
    let tested: Vec<_> = group
        .point_process_terms
        .iter()
        .filter(|term| term.recovered_percent.is_some() || term.log_odds.value.is_some())
        .collect();
    let odds = |log_odds: Estimate| {
        if log_odds.value.is_some() { ratio(log_odds.map(f64::exp)) } else { "withheld".into() }
    };
    let first = &group.point_process[0];
    html! {
        (sheet.heading("Which of the schemes' own pops were seen?"))
        p {
            "A press may answer any of several events, so a point-process model shares it among them. An event's size is that of its largest pop, and its eccentricity that of its nearest, "
            "from raw gaze at the moment of its light. Saccades are classified offline; an event is in one from " (SUPPRESSION_MS) " ms before its start to " (SUPPRESSION_MS)
            " ms after its end, and just after one until " (JUST_AFTER_MS) " ms. Reaction times are log-normal with a median of " (number(first.reaction_median_s, 2)) " s, "
            (if first.reaction_fitted { "fitted to the isolated pops. " } else { "which is assumed, for want of isolated pops. " })
            "The model is then put to a test: " (SIMULATIONS) " studies are simulated on these very events, with the fitted effects as the truth. An effect is given only if "
            (LEAST_RECOVERED_PERCENT) "% of them recover it within " (TOLERANCE_PERCENT) "%."
        }
        @for model in &group.point_process { @if let Some(reason) = &model.withheld {
            p.caution {
                strong { (format::task(model.task)) ": no effects are given" } ", because " (reason) ". "
                (if group.pop_model.is_some() { "Rely on the isolated pops." } else { "A block of isolated pops would answer this." })
            }
        } }
        (sheet.table(
            "point_process",
            "What the model rests on. Events in a blink or a loss of gaze have no eccentricity, and are left out. p is of the likelihood ratio against presses that ignore the events; it runs small, so the model needs it below 0.001.",
            &group.point_process,
            &[("Task", &|row| format::task(row.task).into())],
            &[
                ("People", &|row| row.participants.to_string()),
                ("Events", &|row| row.events.to_string()),
                ("Left out", &|row| row.events_without_gaze.to_string()),
                ("Events a second, at most", &|row| number(row.most_events_per_s, 2)),
                ("Presses", &|row| row.presses.to_string()),
                ("p", &|row| p_value(row.p_against_guessing)),
            ],
        ))
        @if !tested.is_empty() {
            (sheet.table(
                "point_process_terms",
                &format!(
                    "The recovery test, and the odds that an event is seen. The second fit takes {DEAD_TIME_S} s after each press out of the exposure, and is given where it agrees. \
                     Intervals are from a bootstrap of participants. Schemes differ in how many pops make up an event, and its largest \
                     is often not its nearest, so the conditions are adjusted for, and not compared."
                ),
                &tested,
                &[("Task", &|row| format::task(row.task).into()), ("Effect", &|row| row.term.clone())],
                &[
                    ("Simulations that recover it", &|row| row.recovered_percent.map_or(UNDEFINED.into(), |percent| format!("{percent:.0}%"))),
                    ("Their median over the truth", &|row| number(row.recovered_ratio, 2)),
                    ("Odds ratio", &|row| odds(row.log_odds)),
                    ("With dead time", &|row| odds(row.log_odds_with_dead_time)),
                ],
            ))
        }
    }
}
