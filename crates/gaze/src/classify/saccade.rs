//! Saccades and the oscillations after them.
//!
//! A saccade grows outwards from a peak of speed for as long as the eye keeps moving its way, so it ends
//! where the eye turns back. What wobbles on from there is the oscillation.

use std::ops::Range;

use glam::Vec3A;
use serde::{Deserialize, Serialize};

use super::Threshold;
use super::trace::Trace;
use crate::Label;

const LONGEST_PSO_MS: f32 = 60.0;
/// A saccade must stand out from the movement in this time before it.
const RUN_UP_MS: f32 = 30.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SaccadeConstants {
    peak: Threshold,
    /// How many times faster than the run-up the peak must be.
    contrast: f32,
    onset: Edge,
    offset: Edge,
    min_amplitude_deg: f32,
    /// The amplitude must also exceed the distance that noise covers in this time.
    amplitude_noise_ms: f32,
    pso: Threshold,
    pso_calm_ms: f32,
    pso_margin_ms: f32,
}

/// How one end of a saccade is found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Edge {
    speed: Threshold,
    /// The share of the peak speed that is added to the threshold.
    peak_share: f32,
    /// A slow patch this short does not end the saccade, if the eye then makes up for it.
    patience_ms: f32,
    /// Coders mark a little more than the threshold does.
    margin_ms: f32,
    /// A slower peak this near is no saccade of its own.
    refractory_ms: f32,
}

/// Marks saccades and oscillations in a stretch without blinks or losses.
pub(super) fn mark(trace: &Trace, constants: &SaccadeConstants, stretch: Range<usize>, labels: &mut [Label]) {
    let speeds = &trace.speeds_deg_per_s;
    let steps = stretch.start..stretch.end - 1;
    let is_peak = |&at: &usize| {
        speeds[at] > constants.peak.base_deg_per_s
            && !(speeds[at + 1] > speeds[at] || speeds[at.saturating_sub(1)] > speeds[at])
            && speeds[at] > constants.peak.at(trace.noise_deg_per_s(at))
    };
    let mut peaks: Vec<usize> = steps.clone().filter(is_peak).collect();
    peaks.sort_by(|&a, &b| speeds[b].total_cmp(&speeds[a]));

    let mut ends = Vec::new();
    for peak in peaks {
        if labels[peak] == Label::Saccade {
            continue;
        }
        let Some(saccade) = grow(trace, constants, peak, &steps) else { continue };
        let near = saccade.start.saturating_sub(trace.count(constants.offset.refractory_ms))
            ..(saccade.end + trace.count(constants.onset.refractory_ms)).min(stretch.end);
        if !labels[near].contains(&Label::Saccade) {
            ends.push(saccade.end);
            labels[saccade].fill(Label::Saccade);
        }
    }
    for end in ends {
        let after = speeds[..steps.end].iter().skip(end).take(trace.count(LONGEST_PSO_MS));
        let wobble =
            trace.busy_steps(after, constants.pso.at(trace.noise_deg_per_s(end - 1)), constants.pso_calm_ms);
        if wobble > 0 {
            let pso = labels[end..stretch.end].iter_mut().take(wobble + trace.count(constants.pso_margin_ms));
            pso.take_while(|label| **label == Label::Fixation).for_each(|label| *label = Label::Pso);
        }
    }
}

/// The points of the saccade around `peak`, if it is one.
fn grow(
    trace: &Trace,
    constants: &SaccadeConstants,
    peak: usize,
    within: &Range<usize>,
) -> Option<Range<usize>> {
    let SaccadeConstants { onset, offset, .. } = constants;
    let (points_deg, speeds) = (&trace.points_deg, &trace.speeds_deg_per_s);
    // The second round follows the direction of the whole movement, not of its fastest step.
    let mut steps = peak..peak + 1;
    for _ in 0..2 {
        let direction = (points_deg[steps.end] - points_deg[steps.start]).normalize_or_zero();
        steps = peak - onset.reach(trace, peak, direction, (within.start..peak).rev())
            ..peak + 1 + offset.reach(trace, peak, direction, peak + 1..within.end);
    }

    let least_deg =
        constants.min_amplitude_deg + trace.noise_deg_per_s(peak) * constants.amplitude_noise_ms / 1000.0;
    let run_up = &speeds[steps.start.saturating_sub(trace.count(RUN_UP_MS)).max(within.start)..steps.start];
    if points_deg[steps.start].distance(points_deg[steps.end]) < least_deg
        || speeds[peak] * (run_up.len() as f32) < constants.contrast * run_up.iter().sum::<f32>()
    {
        return None;
    }
    // The eye leaves during the first step and lands during the last: on average, half-way through.
    let start = (steps.start + 1).saturating_sub(trace.count(onset.margin_ms)).max(within.start);
    Some(start..(steps.end + trace.count(offset.margin_ms)).clamp(start + 1, within.end + 1))
}

impl Edge {
    /// How many steps away from the peak the eye has gained most on one moving at the threshold speed.
    fn reach(
        &self,
        trace: &Trace,
        peak: usize,
        direction: Vec3A,
        steps: impl Iterator<Item = usize>,
    ) -> usize {
        let threshold_deg_per_s =
            self.speed.at(trace.noise_deg_per_s(peak)) + self.peak_share * trace.speeds_deg_per_s[peak];
        let patience = trace.count(self.patience_ms);
        let (mut reach, mut gain) = (0, 0.0);
        for (taken, step) in steps.enumerate() {
            gain += trace.velocity_deg_per_s(step).dot(direction) - threshold_deg_per_s;
            if gain > 0.0 {
                (reach, gain) = (taken + 1, 0.0);
            } else if taken >= reach + patience {
                break;
            }
        }
        reach
    }
}
