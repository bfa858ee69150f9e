//! One gaze point from two eyes that come and go.

use glam::Vec2;

use crate::timing::blend_weight;

const OFFSET_MEMORY_MS: f32 = 200.0;

/// Merges the eyes so that losing one does not move the result, which would pass for a saccade.
#[derive(Clone, Debug, Default)]
pub(crate) struct EyeMerger {
    /// From the left eye's point to the midpoint.
    half_offset_px: Option<Vec2>,
}

impl EyeMerger {
    #[inline]
    pub fn merge(&mut self, eyes_px: [Option<Vec2>; 2], step_ms: f32) -> Option<Vec2> {
        match eyes_px.map(|eye_px| eye_px.filter(|position_px| position_px.is_finite())) {
            [Some(left), Some(right)] => {
                let half_px = (right - left) / 2.0;
                let mean_px = self.half_offset_px.get_or_insert(half_px);
                // With a single gaze point nothing changes, and a sample need not wait for the one before.
                if half_px != *mean_px {
                    *mean_px += (half_px - *mean_px) * blend_weight(step_ms, OFFSET_MEMORY_MS);
                }
                Some(left + half_px)
            }
            [Some(left), None] => Some(left + self.half_offset_px.unwrap_or_default()),
            [None, right] => Some(right? - self.half_offset_px.unwrap_or_default()),
        }
    }
}
