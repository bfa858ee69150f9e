//! The report's sections on reaction times, confidence and target following.

use maud::html;
use terragaze_protocols::TaskKind;

use super::{
    Section, Sheet,
    format::{precise, task},
    plot::{Panel, Row},
    pops::MEANS,
};
use crate::{Average, Group, Measure, PersonValue};

pub(super) fn reaction_times(group: &Group, sheet: &mut Sheet) -> Section {
    Ok(html! {
        (sheet.heading(if group.confidence.summary.is_empty() { "Reaction times" } else { "Reaction times and confidence" }))
        p {
            @if group.reaction_times.summary.iter().any(|row| row.topic.task != TaskKind::IsolatedPop) {
                "A pair's time runs from the question, which follows both clips, so it shows hesitation and not the speed of seeing. "
            }
            @if group.pop_model.is_some() { "An isolated pop's time runs from its light to the press, for the pops that were seen." }
        }
        (figure_and_table(group, "reaction_times", "Reaction times, from each person's median.", &group.reaction_times, sheet)?)
        @if !group.confidence.summary.is_empty() {
            (figure_and_table(group, "confidence", "How sure people were of their answers.", &group.confidence, sheet)?)
        }
    })
}

pub(super) fn following(group: &Group, sheet: &mut Sheet) -> Section {
    Ok(html! {
        (sheet.heading("Target following"))
        p {
            "A target is reached when gaze comes near to it and stays for 100 ms. The error is the angle from gaze to the target from then on, so it includes the tracker's own. "
            "Time on target is over all of the time for which a target was highlighted."
        }
        (figure_and_table(group, "following", "Following a target.", &group.following, sheet)?)
    })
}

fn figure_and_table(
    group: &Group,
    name: &str,
    caption: &str,
    measure: &Measure<Average, PersonValue>,
    sheet: &mut Sheet,
) -> Section {
    let row = |average: &Average| {
        let people = measure.by_participant.iter().filter(|person| person.topic == average.topic);
        Row {
            label: average.topic.subject.clone(),
            people: people.map(|person| person.value).collect(),
            group: average.mean,
        }
    };
    let panel = |averages: &[Average]| {
        let (topic, rows) = (&averages[0].topic, averages.iter().map(row).collect::<Vec<_>>());
        // The differences matter here, so the axis need not reach 0.
        let any = rows.iter().find_map(|row| row.group.value).unwrap_or_default();
        let covers = if topic.measure.ends_with("(%)") { [90.0, 100.0] } else { [any; 2] };
        Panel {
            title: task(topic.task).into(),
            axis: topic.measure.clone(),
            covers,
            rows,
            ..Panel::default()
        }
    };
    let alike =
        |a: &Average, b: &Average| (a.topic.task, &a.topic.measure) == (b.topic.task, &b.topic.measure);
    Ok(html! {
        (sheet.figure(group, name, &format!("{caption} {MEANS}"), &measure.summary.chunk_by(alike).map(panel).collect::<Vec<_>>())?)
        details { summary { "The numbers" } (sheet.table(
            &format!("{name}_summary"),
            caption,
            &measure.summary,
            &[("Task", &|row| task(row.topic.task).into()), ("Measure", &|row| row.topic.measure.clone()), ("In", &|row| row.topic.subject.clone())],
            &[("People", &|row| row.participants.to_string()), ("Mean", &|row| precise(row.mean))],
        )) }
    })
}
