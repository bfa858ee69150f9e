//! The table of visible events, which is built by column, since it can have millions of rows.

use polars::prelude::*;

use crate::{
    Group,
    load::{Event, Session, Trial},
    measures::Pool,
};

type Place<'a> = (&'a Group, &'a Session, &'a Trial, &'a Event);

pub(super) fn events(arms: &[(&Pool, &Group)]) -> PolarsResult<DataFrame> {
    let mut all: Vec<Place> = Vec::new();
    for &(pool, group) in arms {
        for session in &pool.sessions {
            for trial in &session.trials {
                all.extend(
                    trial
                        .watch
                        .iter()
                        .flat_map(|watch| &watch.events)
                        .map(|event| (group, session, trial, event)),
                );
            }
        }
    }
    fn column<'a, T>(all: &[Place<'a>], value: impl Fn(Place<'a>) -> T) -> Vec<T> {
        all.iter().copied().map(value).collect()
    }
    df!(
        "group" => column(&all, |(group, ..)| group.name.as_str()),
        "cohort" => column(&all, |(group, ..)| group.cohort.as_str()),
        "participant" => column(&all, |(_, session, ..)| session.header.participant.as_str()),
        "trial" => column(&all, |(.., trial, _)| i64::from(trial.row.trial)),
        "condition" => column(&all, |(.., trial, _)| trial.row.condition.as_str()),
        "time_s" => column(&all, |(.., trial, event)| trial.row.start_us.map(|start_us| event.since_s(start_us))),
        "regions" => column(&all, |(.., event)| i64::from(event.regions)),
        "displacement_deg" => column(&all, |(.., event)| event.displacement_deg),
        "measured_eccentricity_deg" => column(&all, |(.., event)| event.gaze.eccentricity_deg),
        "since_saccade_start_ms" => column(&all, |(.., event)| event.gaze.since_saccade_start_ms),
        "since_saccade_end_ms" => column(&all, |(.., event)| event.gaze.since_saccade_end_ms),
        "until_next_saccade_ms" => column(&all, |(.., event)| event.gaze.until_next_saccade_ms),
    )
}
