//! Whether frames and gaze were as good in one condition as in another.

use serde::Serialize;

use super::{Measure, Pool, mean_of, percent};
use crate::load::{Samples, Session, Timing};

/// Over all analysed terrain: catch trials included.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FrameTimes {
    pub frames: i64,
    /// Refreshes missed; undefined if the refresh rate was unknown.
    pub dropped: Option<i64>,
    /// Of all refreshes.
    pub dropped_percent: Option<f64>,
    pub latch_to_submit_median_ms: Option<f64>,
    pub latch_to_submit_p95_ms: Option<f64>,
    pub gaze_age_median_ms: Option<f64>,
    pub gaze_age_p95_ms: Option<f64>,
    pub lost_samples_percent: Option<f64>,
    pub frames_without_gaze_percent: Option<f64>,
}

/// The two counts are sums, and the rest are means, over the participants who are not excluded.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FrameQuality {
    pub condition: String,
    pub participants: usize,
    #[serde(flatten)]
    pub times: FrameTimes,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonFrameQuality {
    pub participant: String,
    pub condition: String,
    #[serde(flatten)]
    pub times: FrameTimes,
}

pub(crate) fn frame_quality(pool: &Pool) -> Measure<FrameQuality, PersonFrameQuality> {
    pool.conditions().map(|condition| summary(pool, condition)).collect()
}

fn summary(pool: &Pool, condition: &str) -> (FrameQuality, Vec<PersonFrameQuality>) {
    let person = |session: &Session| {
        let times = times(session.timing.get(condition)?, session.samples.get(condition)?);
        Some(PersonFrameQuality { participant: session.participant(), condition: condition.into(), times })
    };
    let people: Vec<_> = pool.sessions.iter().filter_map(person).collect();
    let kept: Vec<_> = pool.included().filter_map(person).collect();
    let average =
        |value: fn(&FrameTimes) -> Option<f64>| mean_of(&kept, |person| value(&person.times)).estimate.value;
    let times = FrameTimes {
        frames: kept.iter().map(|person| person.times.frames).sum(),
        dropped: kept.iter().filter_map(|person| person.times.dropped).reduce(|a, b| a + b),
        dropped_percent: average(|times| times.dropped_percent),
        latch_to_submit_median_ms: average(|times| times.latch_to_submit_median_ms),
        latch_to_submit_p95_ms: average(|times| times.latch_to_submit_p95_ms),
        gaze_age_median_ms: average(|times| times.gaze_age_median_ms),
        gaze_age_p95_ms: average(|times| times.gaze_age_p95_ms),
        lost_samples_percent: average(|times| times.lost_samples_percent),
        frames_without_gaze_percent: average(|times| times.frames_without_gaze_percent),
    };
    (FrameQuality { condition: condition.into(), participants: kept.len(), times }, people)
}

fn times(timing: &Timing, samples: &Samples) -> FrameTimes {
    FrameTimes {
        frames: timing.frames,
        dropped: timing.dropped,
        dropped_percent: dropped_percent(timing.dropped, timing.frames),
        latch_to_submit_median_ms: timing.latch_to_submit_ms[0],
        latch_to_submit_p95_ms: timing.latch_to_submit_ms[1],
        gaze_age_median_ms: timing.gaze_age_ms[0],
        gaze_age_p95_ms: timing.gaze_age_ms[1],
        lost_samples_percent: percent(samples.lost, samples.all),
        frames_without_gaze_percent: percent(timing.without_gaze, timing.frames),
    }
}

pub(super) fn dropped_percent(dropped: Option<i64>, frames: i64) -> Option<f64> {
    percent(dropped?, frames + dropped?)
}
