//! How well a target was followed.

use std::collections::HashSet;

use serde::Serialize;
use terragaze_protocols::TaskKind;
use terragaze_recording::PursuitRow;
use terragaze_stats::{mean, quantile};

use crate::{ParticipantRows, contrasts::planned_conditions, series::Series};

/// One person in one condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Following {
    pub targets: usize,
    pub targets_reached: usize,
    /// The median over the targets that were reached.
    pub time_to_reach_ms: Option<f64>,
    /// The mean over those targets.
    pub error_deg: Option<f64>,
    pub on_target_percent: Option<f64>,
}

/// Each condition that has pursuits, with one entry for each person.
pub fn following<'a>(people: &[ParticipantRows<'a>]) -> Vec<(&'a str, Vec<Following>)> {
    let of_all =
        |condition| (condition, people.iter().map(|person| Following::new(person, condition)).collect());
    planned_conditions(people, TaskKind::Pursuit).into_iter().map(of_all).collect()
}

impl Following {
    fn new(person: &ParticipantRows, condition: &str) -> Self {
        let trials = person.counted(TaskKind::Pursuit).filter(|row| row.condition == condition);
        let trials: HashSet<u32> = trials.map(|row| row.trial).collect();
        let rows: Vec<_> = person.pursuits.iter().filter(|row| trials.contains(&row.trial)).collect();
        let times_ms: Vec<f64> = rows.iter().filter_map(|row| Some(row.reaction_us? as f64 / 1e3)).collect();
        let errors_deg: Vec<f64> = rows.iter().filter_map(|row| row.mean_error_deg.map(f64::from)).collect();
        let total = |count: fn(&PursuitRow) -> u32| rows.iter().map(|row| f64::from(count(row))).sum::<f64>();
        let samples = total(|row| row.samples);
        Self {
            targets: rows.len(),
            targets_reached: times_ms.len(),
            time_to_reach_ms: (!times_ms.is_empty()).then(|| quantile(times_ms, 0.5)),
            error_deg: mean(&errors_deg).estimate.value,
            on_target_percent: (samples > 0.0).then(|| 100.0 * total(|row| row.samples_on_target) / samples),
        }
    }
}

pub(crate) fn series(people: &[ParticipantRows]) -> Vec<Series> {
    let conditions = following(people);
    let of = |measure: &'static str, value: fn(&Following) -> Option<f64>| {
        conditions
            .iter()
            .map(move |(condition, people)| Series::new(condition, measure, people.iter().map(value)))
    };
    of("time to reach a target (ms)", |one| one.time_to_reach_ms)
        .chain(of("following error (°)", |one| one.error_deg))
        .collect()
}
