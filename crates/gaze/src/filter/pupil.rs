//! The earliest sign of a blink, on trackers that measure the pupil.

use glam::Vec2;

use crate::Eye;
use crate::timing::blend_weight;

const MEMORY_MS: f32 = 100.0;
/// No pupil shrinks to this share of its recent size so fast: the lid is covering it.
const COVERED_SHARE: f32 = 0.75;

#[derive(Clone, Debug, Default)]
pub(super) struct PupilWatch {
    recent_mm: Option<f32>,
}

impl PupilWatch {
    /// The eye's position, unless its pupil is partly hidden.
    pub fn open_position_px(&mut self, eye: &Eye, step_ms: f32) -> Option<Vec2> {
        let position_px = eye.position_px?;
        let Some(pupil_mm) = eye.pupil_mm.filter(|&pupil_mm| pupil_mm.is_finite() && pupil_mm > 0.0) else {
            return Some(position_px);
        };
        let recent_mm = self.recent_mm.get_or_insert(pupil_mm);
        *recent_mm += (pupil_mm - *recent_mm) * blend_weight(step_ms, MEMORY_MS);
        (pupil_mm >= *recent_mm * COVERED_SHARE).then_some(position_px)
    }
}
