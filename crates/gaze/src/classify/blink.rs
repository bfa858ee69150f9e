//! Blinks: a loss of the right length, with the lid's drag on either side of it.

use super::Threshold;
use super::trace::Trace;
use crate::Label;
use serde::{Deserialize, Serialize};

const SHORTEST_BLINK_MS: f32 = 50.0;
const LONGEST_LOSS_MS: f32 = 700.0;
/// The lid is never blamed for movement further than this from the loss.
const LONGEST_DRAG_MS: f32 = 250.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct BlinkConstants {
    closing: Threshold,
    opening: Threshold,
    /// The lid has stopped once gaze stays under the threshold for this long.
    closing_calm_ms: f32,
    opening_calm_ms: f32,
}

pub(super) fn mark(trace: &Trace, constants: &BlinkConstants, labels: &mut [Label]) {
    let (reach, speeds) = (trace.count(LONGEST_DRAG_MS), &trace.speeds_deg_per_s);
    for loss in trace.losses() {
        let too_long = trace.duration_ms(&loss) > LONGEST_LOSS_MS;
        let between_recordings =
            too_long && trace.sample_counts[loss.clone()].iter().all(|&count| count == 0);
        // Noise is taken from beyond the drag, which would otherwise count as noise.
        let (first, last) = (loss.start.saturating_sub(reach), (loss.end + reach).min(trace.len() - 1));
        let noise_deg_per_s = trace.noise_deg_per_s(first).min(trace.noise_deg_per_s(last));
        let before = speeds[first..loss.start].iter().rev().skip(1);
        let closing =
            trace.busy_steps(before, constants.closing.at(noise_deg_per_s), constants.closing_calm_ms);
        let after = speeds[loss.end..].iter().take(reach);
        let opening =
            trace.busy_steps(after, constants.opening.at(noise_deg_per_s), constants.opening_calm_ms);
        let blink = loss.start - closing..loss.end + opening;
        if trace.duration_ms(&blink) >= SHORTEST_BLINK_MS && !between_recordings {
            labels[blink].fill(Label::Blink);
        }
        if too_long || labels[loss.start] != Label::Blink {
            labels[loss].fill(Label::Lost);
        }
    }
}
