//! Gaze on an even time grid, cleaned enough to take speeds from.

use std::ops::Range;

use glam::{Vec2, Vec3A};

use super::{around, runs};
use crate::eyes::EyeMerger;
use crate::memory::large_vec;
use crate::spike::{DESPIKED_PERIOD_MS, despike};
use crate::timing::{elapsed_ms, median_interval_us};
use crate::{Display, Label, Samples};

/// Faster recordings are averaged down to about this period, which the constants were fitted at.
const FINEST_PERIOD_MS: f32 = 2.0;
/// Smoothing is repeated until noise is this slow, or the kernel's standard deviation this wide.
const QUIET_DEG_PER_S: f32 = 12.0;
const WIDEST_KERNEL_MS: f32 = 4.5;
/// Shorter losses are bridged by a straight line.
const DROPOUT_MS: f32 = 20.0;
/// A pause in the stamps counts as a loss of at most this length.
const LONGEST_PAUSE_MS: f32 = 2000.0;
/// Noise is the median speed over this long: saccades fill well under half of it.
const NOISE_WINDOW_MS: f32 = 400.0;
const NOISE_PROBES: usize = 33;

pub(super) struct Trace {
    pub period_ms: f32,
    /// Rays as from [`Display::ray_deg`]; NaN where gaze is lost.
    pub points_deg: Vec<Vec3A>,
    /// How many samples each point stands for; 0 in a pause.
    pub sample_counts: Vec<u8>,
    /// The indices of the samples that had no position.
    lost_samples: Vec<usize>,
    /// From each point to the next; NaN beside a loss and at the end.
    pub speeds_deg_per_s: Vec<f32>,
    /// The median speed around each half of a noise window.
    noise_deg_per_s: Vec<f32>,
}

impl Trace {
    pub fn new(samples: &(impl Samples + ?Sized), display: Display) -> Self {
        let mut trace = Self::resample(samples, display);
        trace.bridge_dropouts();
        if trace.period_ms < DESPIKED_PERIOD_MS {
            trace.convolve(despike);
        }
        // Each pass of the binomial kernel adds half a squared period to its variance.
        let most_passes = (2.0 * (WIDEST_KERNEL_MS / trace.period_ms).powi(2)).min(16.0) as usize;
        for pass in 0..most_passes {
            if pass > 0 && trace.is_quiet() {
                break;
            }
            trace.convolve(|a, b, c| (a + c) * 0.25 + b * 0.5);
        }
        let mut speeds_deg_per_s = large_vec(trace.len());
        speeds_deg_per_s.extend((0..trace.len()).map(|at| trace.velocity_deg_per_s(at).length()));
        trace.speeds_deg_per_s = speeds_deg_per_s;
        let block = trace.noise_block();
        let noise = |start: usize| {
            trace.median_speed_deg_per_s(around(start + block / 2, block, trace.len()), NOISE_PROBES)
        };
        trace.noise_deg_per_s = (0..trace.len()).step_by(block).map(noise).collect();
        trace
    }

    pub fn len(&self) -> usize {
        self.points_deg.len()
    }

    /// The number of points nearest to a duration.
    pub fn count(&self, duration_ms: f32) -> usize {
        (duration_ms / self.period_ms + 0.5) as usize
    }

    pub fn duration_ms(&self, points: &Range<usize>) -> f32 {
        points.len() as f32 * self.period_ms
    }

    /// From a point to the next.
    #[inline]
    pub fn velocity_deg_per_s(&self, at: usize) -> Vec3A {
        let next_deg = self.points_deg.get(at + 1).unwrap_or(&Vec3A::NAN);
        (*next_deg - self.points_deg[at]) * (1000.0 / self.period_ms)
    }

    /// The usual speed near a point: the tracker's noise, and pursuit if there is any.
    pub fn noise_deg_per_s(&self, at: usize) -> f32 {
        self.noise_deg_per_s[at / self.noise_block()]
    }

    /// How many of `speeds` pass before they first stay under the threshold for `calm_ms`.
    pub fn busy_steps<'a>(
        &self,
        speeds: impl Iterator<Item = &'a f32>,
        threshold_deg_per_s: f32,
        calm_ms: f32,
    ) -> usize {
        let calm = self.count(calm_ms).max(1);
        let mut busy = 0;
        for (step, &speed) in speeds.enumerate() {
            if step >= busy + calm {
                break;
            }
            if speed > threshold_deg_per_s || speed.is_nan() {
                busy = step + 1;
            }
        }
        busy
    }

    /// Repeats each point's value for the samples that it stands for.
    pub fn per_sample<T: Copy + PartialEq>(&self, by_point: &[T]) -> Vec<T> {
        let mut by_sample = large_vec(self.sample_counts.iter().map(|&count| usize::from(count)).sum());
        let mut counts = self.sample_counts.iter().map(|&count| usize::from(count));
        for run in by_point.chunk_by(T::eq) {
            by_sample.resize(by_sample.len() + counts.by_ref().take(run.len()).sum::<usize>(), run[0]);
        }
        by_sample
    }

    /// As [`Self::per_sample`], but a sample that was bridged over is still lost.
    pub fn label_samples(&self, by_point: &[Label]) -> Vec<Label> {
        let mut labels = self.per_sample(by_point);
        for &index in &self.lost_samples {
            if labels[index] != Label::Blink {
                labels[index] = Label::Lost;
            }
        }
        labels
    }

    fn noise_block(&self) -> usize {
        self.count(NOISE_WINDOW_MS / 2.0).max(8)
    }

    fn is_quiet(&self) -> bool {
        self.median_speed_deg_per_s(0..self.len(), 4001) < QUIET_DEG_PER_S
    }

    fn median_speed_deg_per_s(&self, points: Range<usize>, probes: usize) -> f32 {
        let stride = (points.len() / probes).max(1);
        let speeds = points.step_by(stride).map(|at| self.velocity_deg_per_s(at).length());
        // The bits of positive floats sort as they do, and faster.
        let mut bits: Vec<u32> = speeds.map(f32::to_bits).collect();
        bits.retain(|&bits| !f32::from_bits(bits).is_nan());
        let middle = bits.len() / 2;
        if bits.is_empty() { 0.0 } else { f32::from_bits(*bits.select_nth_unstable(middle).1) }
    }

    fn resample(samples: &(impl Samples + ?Sized), display: Display) -> Self {
        let interval_ms = median_interval_us(samples, 16).map_or(FINEST_PERIOD_MS, |us| us as f32 / 1000.0);
        let per_point = ((FINEST_PERIOD_MS / interval_ms).round() as u8).max(1);
        let period_ms = interval_ms * f32::from(per_point);
        let longest_step_us = (2500.0 * period_ms) as i64;
        let capacity = samples.count() / usize::from(per_point) + 1;
        let (mut points_deg, mut sample_counts) = (large_vec(capacity), large_vec(capacity));
        let mut lost_samples = Vec::new();
        let mut eyes = EyeMerger::default();
        let (mut sum_px, mut tracked, mut count) = (Vec2::ZERO, 0u8, 0);
        for index in 0..samples.count() {
            let sample = samples.at(index);
            if let Some(position_px) =
                eyes.merge([sample.left.position_px, sample.right.position_px], interval_ms)
            {
                sum_px += position_px;
                tracked += 1;
            } else {
                lost_samples.push(index);
            }
            count += 1;
            let next_us = (index + 1 < samples.count()).then(|| samples.at(index + 1).t_us);
            let resumes_us = next_us.filter(|next_us| next_us.saturating_sub(sample.t_us) > longest_step_us);
            if count == per_point || next_us.is_none() || resumes_us.is_some() {
                points_deg.push(Vec3A::new(sum_px.x, sum_px.y, tracked.into()));
                sample_counts.push(count);
                (sum_px, tracked, count) = (Vec2::ZERO, 0, 0);
            }
            if let Some(resumes_us) = resumes_us {
                let pause_ms = elapsed_ms(sample.t_us, resumes_us);
                let missing = (pause_ms.min(LONGEST_PAUSE_MS) / period_ms.max(1.0) - 0.5).max(1.0) as usize;
                points_deg.resize(points_deg.len() + missing, Vec3A::NAN);
                sample_counts.resize(points_deg.len(), 0);
            }
        }
        // So far each holds a sum of pixels and their number. In a loop of their own, the divisions overlap.
        for point in &mut points_deg {
            *point = display.ray_deg(point.truncate() / point.z).into();
        }
        Self {
            period_ms,
            points_deg,
            sample_counts,
            lost_samples,
            speeds_deg_per_s: Vec::new(),
            noise_deg_per_s: Vec::new(),
        }
    }

    pub fn losses(&self) -> Vec<Range<usize>> {
        runs(&self.points_deg, |point_deg| point_deg.x.is_nan())
    }

    fn bridge_dropouts(&mut self) {
        for loss in self.losses() {
            if loss.start > 0 && loss.end < self.len() && self.duration_ms(&loss) < DROPOUT_MS {
                let (from_deg, to_deg) = (self.points_deg[loss.start - 1], self.points_deg[loss.end]);
                for (step, at) in loss.clone().enumerate() {
                    self.points_deg[at] = from_deg.lerp(to_deg, (step + 1) as f32 / (loss.len() + 1) as f32);
                }
            }
        }
    }

    /// Replaces each point by a function of it and its neighbours, where none of the three is lost.
    fn convolve(&mut self, kernel: impl Fn(Vec3A, Vec3A, Vec3A) -> Vec3A) {
        let mut before = Vec3A::NAN;
        for at in 0..self.len().saturating_sub(1) {
            let (here, after) = (self.points_deg[at], self.points_deg[at + 1]);
            if !(before + here + after).x.is_nan() {
                self.points_deg[at] = kernel(before, here, after);
            }
            before = here;
        }
    }
}
