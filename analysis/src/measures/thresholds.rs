//! The thresholds that adaptive tracks found.

use serde::Serialize;
use terragaze_outcomes::Threshold;
use terragaze_protocols::{Procedure, TaskKind, TrackTask};
use terragaze_recording::TrackRow;
use terragaze_stats::Estimate;

use super::{Measure, Pool, wide};
use crate::load::Session;

#[derive(Clone, Debug, Default, Serialize)]
pub struct TrackThreshold {
    pub track: String,
    pub task: TaskKind,
    /// The setting, which gives the values their unit.
    pub varies: String,
    pub procedure: String,
    pub easiest: f64,
    pub hardest: f64,
    pub linear: bool,
    /// Of a track of pops that does not vary them.
    pub eccentricity_deg: Option<f64>,
    pub after_saccade_ms: Option<u32>,
    pub participants: usize,
    /// Those whose threshold may lie beyond the range.
    pub participants_at_edge: usize,
    /// The mean, which is geometric unless the track is linear.
    pub threshold: Estimate,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonThreshold {
    pub participant: String,
    pub track: String,
    pub threshold: Option<f64>,
    /// Of QUEST+: one posterior standard deviation either way.
    pub threshold_harder: Option<f64>,
    pub threshold_easier: Option<f64>,
    pub reversals: Option<u32>,
    pub at_edge: bool,
}

pub(crate) fn thresholds(pool: &Pool) -> Measure<TrackThreshold, PersonThreshold> {
    terragaze_outcomes::thresholds(&pool.people()).iter().map(|found| summary(pool, found)).collect()
}

fn summary(pool: &Pool, found: &Threshold) -> (TrackThreshold, Vec<PersonThreshold>) {
    let track = found.track;
    let person = |(session, row): (&Session, &Option<&TrackRow>)| {
        row.map(|row| PersonThreshold {
            participant: session.participant(),
            track: track.name.clone(),
            threshold: row.threshold,
            threshold_harder: row.threshold_harder,
            threshold_easier: row.threshold_easier,
            reversals: row.reversals,
            at_edge: found.is_at_edge(row),
        })
    };
    let people: Vec<_> = pool.included().zip(&found.people).filter_map(person).collect();
    let pop = |setting: &str| match &track.task {
        TrackTask::IsolatedPop { pop, .. } if track.varies != setting => Some(*pop),
        _ => None,
    };
    let summary = TrackThreshold {
        track: track.name.clone(),
        task: found.task,
        varies: track.varies.clone(),
        procedure: match track.procedure {
            Procedure::QuestPlus => "QUEST+".into(),
            Procedure::Staircase { down, up } => format!("{down}-down {up}-up staircase"),
        },
        easiest: track.easiest,
        hardest: track.hardest,
        linear: track.linear,
        eccentricity_deg: pop("eccentricity_deg").map(|pop| wide(pop.eccentricity_deg)),
        after_saccade_ms: pop("after_saccade_ms").and_then(|pop| pop.after_saccade_ms),
        participants: people.iter().filter(|person| person.threshold.is_some()).count(),
        participants_at_edge: people.iter().filter(|person| person.at_edge).count(),
        threshold: found.mean(),
    };
    (summary, people)
}
