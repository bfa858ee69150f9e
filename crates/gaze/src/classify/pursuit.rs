//! Pursuit or fixation, by logistic regression on how far and how steadily gaze drifts.

use std::ops::Range;

use glam::{DVec3, Vec3A};

use super::trace::Trace;
use super::{around, runs};
use crate::Label;
use crate::memory::large_vec;

/// The measures of one bin of gaze: a constant 1, then the features.
pub type PursuitEvidence = [f32; FEATURES];
const FEATURES: usize = 7;

const BIN_MS: f32 = 20.0;
/// Reaches in bins, to each side. Drift and path are measured between two saccades; their context
/// across saccades, since pursuit carries on after a catch-up saccade.
const DRIFT_REACH: usize = 12;
const PATH_REACH: usize = 30;
const NEAR_CONTEXT: usize = 15;
const FAR_CONTEXT: usize = 75;
/// Trackers filter their output, so noise does not average out: it can shift gaze by this many usual steps.
const NOISE_STEPS: f32 = 2.5;

struct Bin {
    points: Range<usize>,
    drift_deg_per_s: Vec3A,
    /// How far gaze drifts around this bin, even if it turns back, and over what time.
    path_deg: f32,
    path_s: f32,
}

/// Calls `visit` with each bin of the points that are labelled as fixation.
pub(super) fn measure(trace: &Trace, labels: &[Label], mut visit: impl FnMut(Range<usize>, PursuitEvidence)) {
    let mut bins = large_vec(trace.len() / trace.count(BIN_MS).max(1));
    for interval in runs(labels, |&label| label == Label::Fixation) {
        push_bins(trace, interval, &mut bins);
    }
    let drifts = Sums::new(bins.iter().map(|bin| bin.drift_deg_per_s));
    // Drift well under 1°/s has no direction to speak of.
    let headings =
        Sums::new(bins.iter().map(|bin| bin.drift_deg_per_s / (bin.drift_deg_per_s.length() + 1.0)));
    for (index, bin) in bins.iter().enumerate() {
        let evidence = [
            1.0,
            libm::logf(bin.drift_deg_per_s.length() + 0.5),
            libm::logf(bin.path_deg + 0.2),
            bin.path_s,
            headings.mean_around(index, NEAR_CONTEXT).length(),
            headings.mean_around(index, FAR_CONTEXT).length(),
            libm::logf(drifts.mean_around(index, FAR_CONTEXT).length() + 0.5),
        ];
        visit(bin.points.clone(), evidence);
    }
}

fn push_bins(trace: &Trace, interval: Range<usize>, bins: &mut Vec<Bin>) {
    let (width, reach) = (trace.count(BIN_MS).max(1), trace.count(BIN_MS * DRIFT_REACH as f32));
    let points = Sums::new(trace.points_deg[interval.clone()].iter().copied());
    let period_s = trace.period_ms / 1000.0;
    let noise_deg = NOISE_STEPS * trace.noise_deg_per_s(interval.start) * period_s;
    let first = bins.len();
    for start in interval.clone().step_by(width) {
        let end = (start + width).min(interval.end);
        let window = around((start + end) / 2 - interval.start, reach, interval.len());
        let half = window.len().div_ceil(2);
        let shift_deg =
            points.mean(window.end - half..window.end) - points.mean(window.start..window.start + half);
        let signal_share = 1.0 - noise_deg * noise_deg / shift_deg.length_squared();
        let apart_s = (window.len() - half).max(1) as f32 * period_s;
        let drift_deg_per_s = shift_deg * (signal_share.max(0.0).sqrt() / apart_s);
        bins.push(Bin { points: start..end, drift_deg_per_s, path_deg: 0.0, path_s: 0.0 });
    }
    let bins = &mut bins[first..];
    let (count, bin_s) = (bins.len(), trace.duration_ms(&interval) / 1000.0 / bins.len() as f32);
    let speeds = Sums::new(bins.iter().map(|bin| Vec3A::splat(bin.drift_deg_per_s.length())));
    for (index, bin) in bins.iter_mut().enumerate() {
        let window = around(index, PATH_REACH, count);
        bin.path_s = window.len() as f32 * bin_s;
        bin.path_deg = speeds.mean(window).x * bin.path_s;
    }
}

/// Running sums, for the mean of any window in constant time.
struct Sums(Vec<DVec3>);

impl Sums {
    fn new(values: impl ExactSizeIterator<Item = Vec3A>) -> Self {
        let mut sum = DVec3::ZERO;
        let mut all = large_vec(values.len() + 1);
        all.push(sum);
        // Moved, so that the sum stays in registers.
        all.extend(values.map(move |value| {
            sum += value.as_dvec3();
            sum
        }));
        Self(all)
    }

    fn mean_around(&self, index: usize, reach: usize) -> Vec3A {
        self.mean(around(index, reach, self.0.len() - 1))
    }

    fn mean(&self, window: Range<usize>) -> Vec3A {
        (self.0[window.end] - self.0[window.start]).as_vec3a() / window.len() as f32
    }
}
