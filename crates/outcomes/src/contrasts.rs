//! What the plan compares in a task.

use terragaze_protocols::TaskKind;
use terragaze_recording::TrialRow;

use crate::ParticipantRows;

/// In the order of the protocol's conditions. A against B and B against A are one contrast, in which the
/// one that is known to be the worse comes first.
pub(crate) fn planned_contrasts<'a>(people: &[ParticipantRows<'a>], task: TaskKind) -> Vec<[&'a str; 2]> {
    let Some(person) = people.first() else { return Vec::new() };
    let protocol = &person.header.protocol;
    let pairs = person.planned().filter(|trial| trial.track.is_none()).filter_map(|trial| trial.task.pair());
    let mut contrasts: Vec<_> = pairs.filter(|pair| pair.asks == task).map(|pair| &pair.contrast).collect();
    let place = |name: &String| protocol.condition_names().position(|condition| condition == name);
    let unordered = |[a, b]: &[String; 2]| (place(a).max(place(b)), place(a).min(place(b)));
    contrasts.sort_by_cached_key(|contrast| (unordered(contrast), place(&contrast[0])));
    contrasts.dedup_by_key(|contrast| unordered(contrast));
    let oriented = |contrast: &'a [String; 2]| {
        let first = protocol.degraded_in(contrast).unwrap_or(0);
        [contrast[first].as_str(), contrast[1 - first].as_str()]
    };
    contrasts.into_iter().map(oriented).collect()
}

pub(crate) fn contrast_of(row: &TrialRow, contrasts: &[[&str; 2]]) -> Option<usize> {
    let (a, b) = (row.contrast_a.as_deref()?, row.contrast_b.as_deref()?);
    contrasts.iter().position(|&contrast| contrast == [a, b] || contrast == [b, a])
}

/// Those that the task is planned in, in the protocol's order.
pub(crate) fn planned_conditions<'a>(people: &[ParticipantRows<'a>], task: TaskKind) -> Vec<&'a str> {
    let Some(person) = people.first() else { return Vec::new() };
    let is_planned =
        |name: &&str| person.planned().any(|trial| trial.task.kind() == task && trial.condition == *name);
    person.header.protocol.condition_names().filter(is_planned).collect()
}
