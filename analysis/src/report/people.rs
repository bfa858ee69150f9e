//! The report's sections on each participant, and on what they said about themselves.

use maud::{Markup, html};

use super::{
    Sheet,
    format::{UNDEFINED, contrast, estimate, number, significant},
};
use crate::{Group, PersonChoice};

pub(super) fn each(group: &Group, sheet: &mut Sheet) -> Markup {
    let of =
        |part: usize, whole: usize| if whole > 0 { format!("{part} of {whole}") } else { UNDEFINED.into() };
    fn choices(people: &[PersonChoice]) -> Vec<(&String, String, String)> {
        let entries = people.iter().map(|one| {
            (
                &one.participant,
                contrast(&one.contrast_a, &one.contrast_b),
                format!("{} of {}", one.chose_a, one.trials),
            )
        });
        entries.collect()
    }
    let thresholds = group.thresholds.by_participant.iter().map(|one| {
        let value = one.threshold.map_or(UNDEFINED.into(), |value| significant(value, 3, false));
        (&one.participant, one.track.clone(), value + if one.at_edge { " †" } else { "" })
    });
    let presses = group.press_rates.by_participant.iter().map(|one| {
        (
            &one.participant,
            format!("{}, {}", one.cell.condition, one.cell.task.words()),
            number(one.presses_per_min, 1),
        )
    });
    let following =
        group.following.by_participant.iter().filter(|one| !one.topic.measure.contains('%')).map(|one| {
            (
                &one.participant,
                format!("{}: {}", one.topic.measure, one.topic.subject),
                significant(one.value, 3, false),
            )
        });
    html! {
        (sheet.heading("Each participant"))
        (sheet.table(
            "sessions",
            "Attention and order. A catch trial is one that anybody who attends gets right, and a false alarm is a press in an isolated-pop trial with no pop. Neither counts in any outcome.",
            &group.sessions,
            &[
                ("Participant", &|row| row.participant.clone()),
                ("Analysed", &|row| if row.exclusion.is_some() { "no, excluded" } else { "yes" }.into()),
                ("Order", &|row| if group.press_rates.summary.is_empty() { UNDEFINED.into() } else { row.order.replace(' ', ", ") }),
            ],
            &[
                ("Catch trials right", &|row| of(row.catch_trials_right, row.catch_trials)),
                ("False alarms", &|row| of(row.empty_trials_pressed, row.empty_trials)),
            ],
        ))
        (sheet.matrix("forced_choice_by_participant", "How often each person called the first condition the degraded one.", choices(&group.forced_choice.by_participant)))
        (sheet.matrix("preference_by_participant", "How often each person preferred the first condition.", choices(&group.preference.by_participant)))
        (sheet.matrix("thresholds_by_participant", "Each person's thresholds. † marks one that may lie beyond the range tested.", thresholds.collect()))
        (sheet.matrix("following_by_participant", "How each person followed the targets.", following.collect()))
        (sheet.matrix("press_rates_by_participant", "Each person's pop presses a minute.", presses.collect()))
    }
}

pub(super) fn questionnaires(group: &Group, sheet: &mut Sheet) -> Markup {
    let rows = &group.questionnaires;
    let numbered: Vec<_> = rows.iter().enumerate().collect();
    let repeats = |index: usize| {
        index > 0
            && (&rows[index - 1].questionnaire, &rows[index - 1].name)
                == (&rows[index].questionnaire, &rows[index].name)
    };
    html! {
        (sheet.heading("Questionnaires"))
        (sheet.table(
            "questionnaires_summary",
            "The answers of the participants who are analysed. A question that came several times has a row for each.",
            &numbered,
            &[
                ("Question", &|&(index, row)| if repeats(index) { String::new() } else { row.question.clone() }),
                ("Time asked", &|(_, row)| format!("{} {}", row.occasion, row.condition)),
                ("Answer", &|(_, row)| if row.answer.is_empty() { "(left empty)".into() } else { row.answer.clone() }),
            ],
            &[("People", &|(_, row)| row.participants.to_string()), ("Mean", &|(_, row)| estimate(row.mean, 1))],
        ))
    }
}
