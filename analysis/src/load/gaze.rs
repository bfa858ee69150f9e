//! Counts the gaze samples that fell while terrain was on screen.

use std::{collections::BTreeMap, iter::Sum};

use polars::prelude::*;
use terragaze_recording::{GazeRow, Recording, RecordingError};

use super::{
    frames::Clip,
    log::{Wanted::*, reduce_log},
};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Samples {
    pub span_us: i64,
    pub all: i64,
    /// Neither eye had a position.
    pub lost: i64,
}

impl Samples {
    pub fn rate_hz(&self) -> Option<f64> {
        (self.span_us > 0).then(|| self.all as f64 * 1e6 / self.span_us as f64)
    }
}

impl Sum for Samples {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            span_us: a.span_us + b.span_us,
            all: a.all + b.all,
            lost: a.lost + b.lost,
        })
    }
}

/// By condition, from each clip's first frame to its last. The clips must be in the order shown.
pub(super) fn samples(
    recording: &Recording,
    clips: &[&Clip],
) -> Result<BTreeMap<String, Samples>, RecordingError> {
    let columns = [
        Required("t_us", DataType::Int64),
        MayBeEmpty("left_x_px", DataType::Float32),
        MayBeEmpty("right_x_px", DataType::Float32),
    ];
    let mut by_clip: Vec<Samples> = clips
        .iter()
        .map(|clip| Samples { span_us: clip.last_us - clip.first_us, ..Samples::default() })
        .collect();
    reduce_log::<GazeRow, _>(recording, &columns, |gaze| {
        let eyes = gaze.column("left_x_px")?.f32()?.iter().zip(gaze.column("right_x_px")?.f32()?.iter());
        for (t_us, (left, right)) in gaze.column("t_us")?.i64()?.iter().flatten().zip(eyes) {
            let index = clips.partition_point(|clip| clip.last_us <= t_us);
            if clips.get(index).is_some_and(|clip| clip.first_us <= t_us) {
                by_clip[index].all += 1;
                by_clip[index].lost += i64::from(left.or(right).is_none());
            }
        }
        Ok(())
    })?;
    let mut by_condition = BTreeMap::<String, Samples>::new();
    for (clip, samples) in clips.iter().zip(by_clip) {
        let total = by_condition.entry(clip.condition.clone()).or_default();
        *total = [*total, samples].into_iter().sum();
    }
    Ok(by_condition)
}
