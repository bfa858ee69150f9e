//! How often pops were reported in flights or free roam.

use std::collections::HashSet;

use terragaze_protocols::TaskKind;
use terragaze_recording::Response;

use crate::{ParticipantRows, contrasts::planned_conditions, series::Series};

/// The end of the `measure` of an answer about press rates.
pub const PRESSES_A_MINUTE: &str = "pop presses a minute";
/// Counts that differ put somebody at least half a press from the mean.
const FINEST_STEP_PRESSES: f64 = 0.25;

pub(crate) fn series(people: &[ParticipantRows], task: TaskKind) -> Vec<Series> {
    let in_condition = |condition: &str| {
        let counts: Vec<_> =
            people.iter().map(|person| presses_and_minutes(person, task, condition)).collect();
        let rates = counts.iter().map(|&(presses, minutes)| (minutes > 0.0).then(|| presses / minutes));
        // Trials differ in length by a frame or so, which must not pass for a spread between people.
        let resolution = FINEST_STEP_PRESSES / counts.iter().fold(0.0, |most, count| count.1.max(most));
        Series { resolution, ..Series::new(condition, PRESSES_A_MINUTE, rates) }
    };
    planned_conditions(people, task).into_iter().map(in_condition).collect()
}

fn presses_and_minutes(person: &ParticipantRows, task: TaskKind, condition: &str) -> (f64, f64) {
    let (mut trials, mut minutes) = (HashSet::new(), 0.0);
    for row in person.counted(task).filter(|row| row.condition == condition) {
        if let Some(start_us) = row.start_us {
            trials.insert(row.trial);
            minutes += (row.end_us - start_us) as f64 / 60e6;
        }
    }
    let presses =
        person.responses.iter().filter(|row| row.response == Response::Pop && trials.contains(&row.trial));
    (presses.count() as f64, minutes)
}
