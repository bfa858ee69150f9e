//! One gaze point from two eyes that come and go.

use glam::Vec2;

use super::blend_weight;
use crate::{Eye, Sample};

const OFFSET_MEMORY_MS: f32 = 200.0;
const PUPIL_MEMORY_MS: f32 = 100.0;
/// No pupil shrinks to this share of its recent size so fast: the lid is covering it.
const COVERED_PUPIL_SHARE: f32 = 0.75;

/// Merges the eyes so that losing one does not move the result, which would pass for a saccade.
#[derive(Clone, Debug, Default)]
pub(crate) struct EyeMerger {
    /// From the left eye's point to the midpoint.
    half_offset_px: Option<Vec2>,
    recent_pupil_mm: [Option<f32>; 2],
}

impl EyeMerger {
    pub fn merge(&mut self, sample: &Sample, step_ms: f32) -> Option<Vec2> {
        let left = open_position_px(&sample.left, &mut self.recent_pupil_mm[0], step_ms);
        let right = open_position_px(&sample.right, &mut self.recent_pupil_mm[1], step_ms);
        match (left, right) {
            (Some(left), Some(right)) => {
                let half_px = (right - left) / 2.0;
                let mean_px = self.half_offset_px.get_or_insert(half_px);
                *mean_px += (half_px - *mean_px) * blend_weight(step_ms, OFFSET_MEMORY_MS);
                Some(left + half_px)
            }
            (Some(left), None) => Some(left + self.half_offset_px.unwrap_or_default()),
            (None, right) => Some(right? - self.half_offset_px.unwrap_or_default()),
        }
    }
}

fn open_position_px(eye: &Eye, recent_pupil_mm: &mut Option<f32>, step_ms: f32) -> Option<Vec2> {
    let position_px = eye.position_px.filter(|position_px| position_px.is_finite())?;
    let Some(pupil_mm) = eye.pupil_mm.filter(|pupil_mm| pupil_mm.is_normal()) else {
        return Some(position_px);
    };
    let recent_mm = recent_pupil_mm.get_or_insert(pupil_mm);
    *recent_mm += (pupil_mm - *recent_mm) * blend_weight(step_ms, PUPIL_MEMORY_MS);
    (pupil_mm >= *recent_mm * COVERED_PUPIL_SHARE).then_some(position_px)
}
