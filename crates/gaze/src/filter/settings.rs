//! The constants of the gaze filter, as a protocol states them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How raw gaze becomes the point that drives level of detail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FilterSettings {
    /// Time constant of the average taken in a fixation. 0 passes raw positions through.
    pub smoothing_ms: f32,
    /// How far the average may trail a moving eye. It widens by itself on a noisy tracker.
    pub max_trail_deg: f32,
    /// The lowest speed that starts a saccade.
    pub saccade_speed_deg_per_s: f32,
    /// A saccade must also be this many times faster than the tracker's noise.
    pub saccade_noise_factor: f32,
    /// How long before a saccade or a loss the lid may have begun to move unnoticed.
    pub lid_closing_ms: f32,
    /// How long gaze must be steady after a blink before it is believed. 0 believes it at once.
    pub lid_opening_ms: f32,
    /// Gaze counts as held once the newest sample is this old.
    pub silence_ms: f32,
}

impl Default for FilterSettings {
    fn default() -> Self {
        Self {
            smoothing_ms: 150.0,
            max_trail_deg: 0.3,
            saccade_speed_deg_per_s: 50.0,
            saccade_noise_factor: 3.5,
            lid_closing_ms: 25.0,
            lid_opening_ms: 50.0,
            silence_ms: 100.0,
        }
    }
}

impl FilterSettings {
    /// Names the first impossible value, and says what is allowed.
    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        let limits = [
            ("smoothing_ms", self.smoothing_ms, 0.0, 2000.0),
            ("max_trail_deg", self.max_trail_deg, 0.0, 10.0),
            ("saccade_speed_deg_per_s", self.saccade_speed_deg_per_s, 5.0, 1000.0),
            ("saccade_noise_factor", self.saccade_noise_factor, 0.0, 20.0),
            ("lid_closing_ms", self.lid_closing_ms, 0.0, 500.0),
            ("lid_opening_ms", self.lid_opening_ms, 0.0, 500.0),
            ("silence_ms", self.silence_ms, 1.0, 10_000.0),
        ];
        match limits.into_iter().find(|(_, value, low, high)| !(low..=high).contains(&value)) {
            Some((field, value, low, high)) => {
                Err((field, format!("must be from {low} to {high}, not {value}")))
            }
            None => Ok(()),
        }
    }
}
