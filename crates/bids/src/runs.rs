//! Cuts a session's gaze into runs, each sampled regularly.

use terragaze_gaze::Sample;
use terragaze_recording::Header;

/// A longer silence starts a new run.
const LONGEST_GAP_US: i64 = 60_000_000;
/// The rate is judged over stretches of this many intervals, which evens out coarse stamps.
const STRETCH: usize = 16;

pub(crate) struct Run<'a> {
    pub samples: &'a [Sample],
    /// How many rows of missing values go before each sample.
    pub padding: Vec<u32>,
    /// Of the rows, padding included.
    pub rate_hz: f64,
}

/// `resumed_us` are the times at which the session went on after a stop.
pub(crate) fn split<'a>(samples: &'a [Sample], resumed_us: &[i64]) -> Vec<Run<'a>> {
    let joined = |before: &Sample, after: &Sample| {
        after.t_us.saturating_sub(before.t_us) <= LONGEST_GAP_US
            && !resumed_us.iter().any(|&t_us| before.arrival_us < t_us && t_us <= after.arrival_us)
    };
    samples.chunk_by(joined).filter_map(Run::new).collect()
}

impl<'a> Run<'a> {
    /// `None` if time does not advance.
    fn new(samples: &'a [Sample]) -> Option<Self> {
        let stretch = STRETCH.min(samples.len() / 4).max(1);
        let stretches = samples.windows(stretch + 1).step_by(stretch);
        let mut spans_us: Vec<i64> = stretches.map(|part| part[stretch].t_us - part[0].t_us).collect();
        spans_us.retain(|&span_us| span_us > 0);
        spans_us.sort_unstable();
        let period_us = *spans_us.get(spans_us.len() / 2)? as f64 / stretch as f64;

        // A late stamp that the next ones make up for is no gap.
        let mut padding = vec![0; samples.len()];
        for index in 1..samples.len() {
            let ahead = samples[index..].iter().take(STRETCH).zip(1..);
            let behind = samples[..index].iter().rev().take(STRETCH).zip(0..);
            let slots = |sample: &Sample| (sample.t_us - samples[index - 1].t_us) as f64 / period_us;
            // Near either end there are too few to tell.
            let is_inside = (STRETCH..samples.len().saturating_sub(STRETCH)).contains(&index);
            if slots(&samples[index]) > if is_inside { 1.5 } else { STRETCH as f64 } {
                let earliest = |least: f64, slot: f64| least.min(slot);
                let after = ahead.map(|(one, steps)| slots(one) - f64::from(steps)).fold(f64::MAX, earliest);
                let mut steps = 0.0;
                let before = behind.map(|(one, back)| {
                    let slot = slots(one) + steps;
                    steps += 1.0 + f64::from(padding[index - 1 - back]);
                    slot
                });
                padding[index] = (after - before.fold(f64::MAX, earliest)).round() as u32;
            }
        }
        let intervals = (samples.len() - 1) as f64 + padding.iter().map(|&rows| f64::from(rows)).sum::<f64>();
        let duration_us = samples.last()?.t_us - samples[0].t_us;
        let rate_hz = (intervals * 1e12 / duration_us as f64).round() / 1e6;
        (duration_us > 0).then_some(Self { samples, padding, rate_hz })
    }

    /// When the eye was where the first sample has it, on the session's clock.
    pub fn zero_us(&self, header: &Header) -> i64 {
        self.samples[0].t_us - header.tracker_delay_us()
    }
}

/// In seconds, with all six decimals.
pub(crate) struct Seconds(pub i64);

impl std::fmt::Display for Seconds {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (sign, size_us) = (if self.0 < 0 { "-" } else { "" }, self.0.unsigned_abs());
        write!(formatter, "{sign}{}.{:06}", size_us / 1_000_000, size_us % 1_000_000)
    }
}
