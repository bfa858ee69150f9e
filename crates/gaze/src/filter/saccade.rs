//! Online saccade detection, by a speed threshold that follows the tracker's noise.

use std::collections::VecDeque;

use glam::Vec3;

use super::FilterSettings;
use crate::spike::{DESPIKED_PERIOD_MS, despike};
use crate::timing::{blend_weight, elapsed_ms};

/// Speed is measured over at least this long, so that its noise does not grow with the sampling rate.
const SPEED_SPAN_MS: f32 = 5.5;
/// Holds that span at 8000 Hz, the rate of a fast mouse.
const RECENT_CAPACITY: usize = 64;
/// A longer span is a pause, which says nothing about noise.
const LONGEST_PERIOD_S: f32 = 0.035;
const NOISE_MEMORY_MS: f32 = 500.0;
/// A saccade goes on until speed falls to this share of the threshold that started it.
const OFFSET_SHARE: f32 = 0.7;

/// A saccade in flight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    /// Where the eye was just before it passed the threshold.
    pub origin_deg: Vec3,
    pub velocity_deg_per_s: Vec3,
    pub peak_deg_per_s: f32,
    /// The time over which the velocity was measured.
    pub span_s: f32,
}

#[derive(Clone, Debug)]
pub(super) struct SaccadeDetector {
    min_speed_deg_per_s: f32,
    noise_factor: f32,
    last_two_deg: Option<[Vec3; 2]>,
    recent: VecDeque<(i64, Vec3)>,
    noise_deg_per_s: f32,
    noise_deg: f32,
    observed_ms: f32,
    flight: Option<Flight>,
}

impl SaccadeDetector {
    pub fn new(settings: &FilterSettings) -> Self {
        Self {
            min_speed_deg_per_s: settings.saccade_speed_deg_per_s,
            noise_factor: settings.saccade_noise_factor,
            last_two_deg: None,
            recent: VecDeque::with_capacity(RECENT_CAPACITY),
            noise_deg_per_s: 0.0,
            noise_deg: 0.0,
            observed_ms: 0.0,
            flight: None,
        }
    }

    /// The usual distance between nearby samples of a resting eye.
    pub fn noise_deg(&self) -> f32 {
        self.noise_deg
    }

    pub fn push(&mut self, t_us: i64, ray_deg: Vec3, step_ms: f32) -> Option<Flight> {
        let [before, last] = self.last_two_deg.unwrap_or([ray_deg; 2]);
        self.last_two_deg = Some([last, ray_deg]);
        let ray_deg = if step_ms < DESPIKED_PERIOD_MS && step_ms > 0.0 {
            despike(before.into(), last.into(), ray_deg.into()).into()
        } else {
            ray_deg
        };
        while self.recent.len() == RECENT_CAPACITY
            || self.recent.get(1).is_some_and(|&(then_us, _)| elapsed_ms(then_us, t_us) >= SPEED_SPAN_MS)
        {
            self.recent.pop_front();
        }
        self.recent.push_back((t_us, ray_deg));
        let (then_us, then_deg) = self.recent[0];
        let span_s = elapsed_ms(then_us, t_us).max(SPEED_SPAN_MS) / 1000.0;
        let velocity_deg_per_s = (ray_deg - then_deg) / span_s;
        let speed_deg_per_s = velocity_deg_per_s.length();

        let onset_deg_per_s = self.min_speed_deg_per_s.max(self.noise_factor * self.noise_deg_per_s);
        let share = if self.flight.is_some() { OFFSET_SHARE } else { 1.0 };
        self.flight = (speed_deg_per_s > onset_deg_per_s * share).then(|| {
            let (origin_deg, peak_deg_per_s) =
                self.flight.map_or((then_deg, 0.0), |flight| (flight.origin_deg, flight.peak_deg_per_s));
            Flight {
                origin_deg,
                velocity_deg_per_s,
                peak_deg_per_s: peak_deg_per_s.max(speed_deg_per_s),
                span_s,
            }
        });

        // Saccades are clipped, not skipped: otherwise noise above the threshold could never raise it.
        let clipped_deg_per_s = speed_deg_per_s.min(2.0 * self.noise_deg_per_s + 2.0);
        let weight = blend_weight(step_ms, self.observed_ms.min(NOISE_MEMORY_MS));
        self.observed_ms += step_ms;
        self.noise_deg_per_s += (clipped_deg_per_s - self.noise_deg_per_s) * weight;
        self.noise_deg += (self.noise_deg_per_s * span_s.min(LONGEST_PERIOD_S) - self.noise_deg) * weight;
        self.flight
    }
}
