//! An average that is steady in a fixation and is towed along in pursuit.

use glam::Vec3;

use super::FilterSettings;
use crate::timing::blend_weight;

/// Time constant of the quick average that does the towing.
const LEAD_MS: f32 = 12.0;

#[derive(Clone, Debug)]
pub(super) struct Smoother {
    smoothing_ms: f32,
    max_trail_deg: f32,
    lead_deg: Vec3,
    steady_deg: Vec3,
    age_ms: f32,
}

impl Smoother {
    pub fn new(settings: &FilterSettings) -> Self {
        Self {
            smoothing_ms: settings.smoothing_ms,
            max_trail_deg: settings.max_trail_deg,
            lead_deg: Vec3::ZERO,
            steady_deg: Vec3::ZERO,
            age_ms: 0.0,
        }
    }

    /// Forgets everything before this sample.
    pub fn restart(&mut self, ray_deg: Vec3) -> Vec3 {
        (self.lead_deg, self.steady_deg, self.age_ms) = (ray_deg, ray_deg, 0.0);
        ray_deg
    }

    pub fn push(&mut self, ray_deg: Vec3, step_ms: f32, noise_deg: f32) -> Vec3 {
        // Memory grows with the fixation, so that its first samples do not outweigh the later ones.
        self.age_ms += step_ms;
        let memory_ms = (self.age_ms / 2.0).min(self.smoothing_ms);
        self.lead_deg += (ray_deg - self.lead_deg) * blend_weight(step_ms, memory_ms.min(LEAD_MS));
        self.steady_deg += (ray_deg - self.steady_deg) * blend_weight(step_ms, memory_ms);
        let trail_deg = (self.steady_deg - self.lead_deg).clamp_length_max(self.max_trail_deg.max(noise_deg));
        self.steady_deg = self.lead_deg + trail_deg;
        self.steady_deg
    }
}
