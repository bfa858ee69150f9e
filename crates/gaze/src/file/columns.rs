//! A file's samples, column by column, so that what a file lacks takes no memory.

use glam::Vec2;

use crate::memory::large_vec;
use crate::{Eye, Sample, Samples};

/// 16 bytes a sample for a time and one gaze point, where a [`Sample`] takes 88.
#[derive(Clone, Debug, Default)]
pub struct SampleColumns {
    t_us: Vec<i64>,
    /// From which index on which stamp counts as time 0.
    zeros_us: Vec<(usize, i64)>,
    eyes: [EyeColumns; 2],
    /// The left eye's positions stand for both.
    combined: bool,
}

/// Each ends at its last value, and holds NaN for what is missing before that.
#[derive(Clone, Debug, Default)]
struct EyeColumns {
    positions_px: Vec<Vec2>,
    pupils_mm: Vec<f32>,
    distances_mm: Vec<f32>,
}

impl SampleColumns {
    pub(super) fn new(combined: bool, capacity: usize) -> Self {
        Self { t_us: large_vec(capacity), combined, ..Self::default() }
    }

    pub(super) fn last_stamp_us(&self) -> Option<i64> {
        Some(self.t_us.last()?.saturating_add(self.zeros_us.last()?.1))
    }

    /// Makes `stamp_us`, from a clock that has started again, follow the last sample by `pause_us`.
    pub(super) fn restart_clock(&mut self, stamp_us: i64, pause_us: i64) {
        let t_us = self.t_us.last().map_or(0, |last_us| last_us.saturating_add(pause_us));
        self.zeros_us.push((self.t_us.len(), stamp_us.saturating_sub(t_us)));
    }

    #[inline(always)]
    pub(super) fn push(&mut self, stamp_us: i64, [left, right]: [Option<Vec2>; 2]) -> Result<(), String> {
        if self.zeros_us.is_empty() {
            self.restart_clock(stamp_us, 0);
        }
        let t_us = stamp_us.saturating_sub(self.zeros_us.last().map_or(0, |&(_, zero_us)| zero_us));
        if let Some(last_us) = self.t_us.last().filter(|&&last_us| last_us > t_us) {
            let back_ms = last_us.abs_diff(t_us) as f64 / 1000.0;
            return Err(format!(
                "time goes back by {back_ms} ms; a file must hold one recording, in time order"
            ));
        }
        self.t_us.push(t_us);
        set_last(&mut self.eyes[0].positions_px, left, Vec2::NAN, &self.t_us);
        if !self.combined {
            set_last(&mut self.eyes[1].positions_px, right, Vec2::NAN, &self.t_us);
        }
        Ok(())
    }

    /// Completes the left (0) or the right eye of the sample that was pushed last.
    pub(super) fn set_lengths(&mut self, eye: usize, pupil_mm: Option<f32>, distance_mm: Option<f32>) {
        set_last(&mut self.eyes[eye].pupils_mm, pupil_mm, f32::NAN, &self.t_us);
        set_last(&mut self.eyes[eye].distances_mm, distance_mm, f32::NAN, &self.t_us);
    }

    pub(super) fn transform(&mut self, to_px: impl Fn(Vec2) -> Vec2) {
        for position in self.eyes.iter_mut().flat_map(|eye| &mut eye.positions_px) {
            *position = to_px(*position);
        }
    }
}

/// Gives a column its value for the last of the samples at `t_us`.
#[inline(always)]
fn set_last<T: Copy>(column: &mut Vec<T>, value: Option<T>, missing: T, t_us: &Vec<i64>) {
    #[cold]
    fn catch_up<T: Copy>(column: &mut Vec<T>, missing: T, count: usize, capacity: usize) {
        if column.is_empty() {
            *column = large_vec(capacity);
        }
        column.resize(count, missing);
    }
    let Some(value) = value else { return };
    if column.is_empty() || column.len() + 1 < t_us.len() {
        catch_up(column, missing, t_us.len() - 1, t_us.capacity());
    }
    column.push(value);
}

impl Samples for SampleColumns {
    fn count(&self) -> usize {
        self.t_us.len()
    }

    // Once inlined, the fields that a caller ignores cost nothing.
    #[inline(always)]
    fn at(&self, index: usize) -> Sample {
        let t_us = self.t_us[index];
        let length_mm = |column: &[f32]| column.get(index).copied().filter(|length_mm| !length_mm.is_nan());
        let eye = |columns: &EyeColumns, positions_px: &[Vec2]| Eye {
            position_px: positions_px.get(index).copied().filter(|position_px| !position_px.x.is_nan()),
            pupil_mm: length_mm(&columns.pupils_mm),
            distance_mm: length_mm(&columns.distances_mm),
        };
        let zero = self.zeros_us.iter().rfind(|&&(from, _)| from <= index);
        let [left, right] = &self.eyes;
        Sample {
            t_us,
            device_us: zero.map(|&(_, zero_us)| t_us.saturating_add(zero_us)),
            arrival_us: t_us,
            left: eye(left, &left.positions_px),
            right: eye(right, if self.combined { &left.positions_px } else { &right.positions_px }),
        }
    }
}
