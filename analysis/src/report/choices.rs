//! The report's sections on forced choices and preferences.

use maud::html;
use terragaze_stats::FEWEST_TO_RESAMPLE;

use super::{
    Section, Sheet,
    format::{contrast, estimate, number, p_value},
    plot::{Panel, Row},
};
use crate::{Choice, Group, Measure, PersonChoice};

const MARKS: &str = "Dots are participants, with half an answer added either way so that each is finite. Diamonds with bars \
                     are d′ of the mean share, and the grey band is the margin of equivalence.";

pub(super) fn forced_choice(group: &Group, margin: f64, sheet: &mut Sheet) -> Section {
    Ok(html! {
        (sheet.heading("Forced choice"))
        p {
            "People saw one stretch of a path twice and said which clip was degraded. Guessing gives a share of 0.5 and a d′ of 0. "
            "A positive d′ means that the contrast's first condition was chosen, which against full detail is the right answer."
        }
        (figure_and_table(group, "forced_choice", &group.forced_choice, "called degraded", margin, sheet)?)
    })
}

pub(super) fn preference(group: &Group, margin: f64, sheet: &mut Sheet) -> Section {
    let scale = |values: &[terragaze_outcomes::JodValue]| Panel {
        title: format!("Against {}", values[0].anchor),
        axis: "Quality (JOD)".into(),
        rows: values
            .iter()
            .map(|value| Row { label: value.condition.clone(), people: Vec::new(), group: value.jod })
            .collect(),
        ..Panel::default()
    };
    let scales: Vec<Panel> =
        group.preference_scale.chunk_by(|a, b| a.anchor == b.anchor).map(scale).collect();
    Ok(html! {
        (sheet.heading("Preference"))
        p {
            "People said which of two clips looked better. Thurstone scaling puts all the votes on one scale of just-objectionable differences (JOD), "
            "on which a condition that is 1 higher is preferred in 75% of pairs."
        }
        (sheet.figure(group, "preference_scale", &format!(
            "The scale of preference; higher is better. Bars are 95% intervals of the difference from the anchor, from a bootstrap of participants, which needs {FEWEST_TO_RESAMPLE}."
        ), &scales)?)
        (sheet.table(
            "preference_scale",
            "The scale of preference. A condition that always won or lost is unbounded.",
            &group.preference_scale,
            &[("Condition", &|row| row.condition.clone()), ("Anchor", &|row| row.anchor.clone())],
            &[("JOD", &|row| estimate(row.jod, 2))],
        ))
        (figure_and_table(group, "preference", &group.preference, "preferred", margin, sheet)?)
    })
}

fn figure_and_table(
    group: &Group,
    name: &str,
    choices: &Measure<Choice, PersonChoice>,
    verb: &str,
    margin: f64,
    sheet: &mut Sheet,
) -> Section {
    let row = |choice: &Choice| {
        let theirs = |person: &&PersonChoice| {
            (&person.contrast_a, &person.contrast_b) == (&choice.contrast_a, &choice.contrast_b)
        };
        let people =
            choices.by_participant.iter().filter(theirs).filter_map(|person| person.log_linear_d_prime);
        Row {
            label: contrast(&choice.contrast_a, &choice.contrast_b),
            people: people.collect(),
            group: choice.d_prime,
        }
    };
    let panel = Panel {
        title: "Sensitivity".into(),
        axis: format!("d′; positive where the first is {verb}"),
        band: Some([-margin, margin]),
        rows: choices.summary.iter().map(row).collect(),
        ..Panel::default()
    };
    Ok(html! {
        (sheet.figure(group, name, &format!("Each contrast. {MARKS}"), &[panel])?)
        (sheet.table(
            &format!("{name}_summary"),
            "Each contrast, without catch trials and adaptive tracks. The test is a two-sided t test of each person's share against 0.5.",
            &choices.summary,
            &[("Contrast", &|row| contrast(&row.contrast_a, &row.contrast_b))],
            &[
                ("People", &|row| row.participants.to_string()),
                ("Trials", &|row| row.trials.to_string()),
                (&format!("Share in which the first was {verb}"), &|row| estimate(row.share_chose_a, 2)),
                ("t", &|row| number(row.t, 2)),
                ("p", &|row| p_value(row.p)),
                ("d′", &|row| estimate(row.d_prime, 2)),
                ("Its 90% interval", &|row| estimate(row.d_prime_90, 2)),
            ],
        ))
    })
}
