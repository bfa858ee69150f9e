//! Arithmetic on time stamps.

use crate::Samples;

#[inline]
pub(crate) fn elapsed_ms(from_us: i64, to_us: i64) -> f32 {
    to_us.saturating_sub(from_us) as f32 / 1000.0
}

/// The share that a new value gets in a running average, whatever the sampling rate.
#[inline]
pub(crate) fn blend_weight(step_ms: f32, memory_ms: f32) -> f32 {
    if memory_ms > 0.0 { step_ms / (step_ms + memory_ms) } else { 1.0 }
}

/// The median time from one sample to the next, measured over runs of `span` intervals. A long span
/// sees through coarse or jittery stamps. `None` if time does not advance.
pub(crate) fn median_interval_us(samples: &(impl Samples + ?Sized), span: usize) -> Option<f64> {
    let span = span.min(samples.count().checked_sub(1)?).max(1);
    let run_us = |end: usize| samples.at(end).t_us.saturating_sub(samples.at(end - span).t_us);
    let mut runs_us: Vec<i64> = (span..samples.count()).step_by(span).map(run_us).collect();
    let lower_middle = runs_us.len().checked_sub(1)? / 2;
    let even = runs_us.len().is_multiple_of(2);
    let (_, &mut lower_us, above_us) = runs_us.select_nth_unstable(lower_middle);
    let upper_us = above_us.iter().copied().min().filter(|_| even).unwrap_or(lower_us);
    (lower_us > 0).then(|| (lower_us as f64 + upper_us as f64) / 2.0 / span as f64)
}
