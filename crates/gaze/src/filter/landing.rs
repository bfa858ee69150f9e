//! Where a saccade in flight will end.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::saccade::Flight;

const LONGEST_REMAINDER_DEG: f32 = 20.0;

/// The distance still to go, as a power law: saccades follow a main sequence, so a faster eye has further
/// to go, and one that has slowed from its peak is nearly there.
///
/// The default is `landing.json`, which `examples/events` writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LandingModel {
    /// The distance to go at 100°/s, before any slowing.
    scale_deg: f32,
    speed_exponent: f32,
    slowing_exponent: f32,
    /// Speed is a mean over the last span, so this share of the span's distance is taken as used up.
    staleness: f32,
}

impl Default for LandingModel {
    fn default() -> Self {
        serde_json::from_str(include_str!("landing.json")).expect("the fit writes this file from this type")
    }
}

impl LandingModel {
    pub(super) fn landing_deg(&self, flight: &Flight, ray_deg: Vec3) -> Vec3 {
        let heading = (ray_deg - flight.origin_deg).reject_from(ray_deg).normalize_or_zero();
        let speed_deg_per_s = flight.velocity_deg_per_s.dot(heading).max(0.0);
        let remaining_deg = self.scale_deg
            * libm::powf(speed_deg_per_s / 100.0, self.speed_exponent)
            * libm::powf(speed_deg_per_s / flight.peak_deg_per_s, self.slowing_exponent)
            - self.staleness * speed_deg_per_s * flight.span_s;
        ray_deg + heading * remaining_deg.clamp(0.0, LONGEST_REMAINDER_DEG)
    }
}
