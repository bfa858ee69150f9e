//! Keeps count of the gaze stream's health.

use terragaze_gaze::Sample;

/// A step of this many periods means a missing sample, and not jitter.
const GAP_PERIODS: f32 = 1.75;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StreamCounts {
    pub samples: u32,
    pub lost: u32,
    pub gaps: u32,
    pub late: u32,
}

impl StreamCounts {
    /// The share of the samples due in this time that had no position or never came.
    pub fn loss_percent(&self, rate_hz: Option<f32>, duration_us: i64) -> f64 {
        // One fewer, since a span can just miss a sample at either end.
        let due = (f64::from(rate_hz.unwrap_or(0.0)) * duration_us as f64 / 1e6).floor() - 1.0;
        100.0 * (1.0 - f64::from(self.samples - self.lost) / due.max(self.samples.into()).max(1.0))
    }
}

impl std::ops::Sub for StreamCounts {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            samples: self.samples - earlier.samples,
            lost: self.lost - earlier.lost,
            gaps: self.gaps - earlier.gaps,
            late: self.late - earlier.late,
        }
    }
}

pub struct StreamWatch {
    pub counts: StreamCounts,
    /// Of the newest sample that had a position.
    pub seen_us: Option<i64>,
    gap_us: Option<i64>,
    late_us: i64,
    previous_us: Option<i64>,
    gap_reported: bool,
}

impl StreamWatch {
    pub fn new(rate_hz: Option<f32>, late_ms: f64) -> Self {
        Self {
            counts: StreamCounts::default(),
            seen_us: None,
            gap_us: rate_hz.map(|rate_hz| (GAP_PERIODS * 1e6 / rate_hz) as i64),
            late_us: (late_ms * 1e3) as i64,
            previous_us: None,
            gap_reported: false,
        }
    }

    /// The next sample's stamp may show the same gap, which then counts once.
    pub fn report_gap(&mut self) {
        self.gap_reported = true;
    }

    pub fn push(&mut self, sample: &Sample) {
        // The device's own stamps are free of the jitter that mapping them to our clock adds.
        let stamp_us = sample.device_us.unwrap_or(sample.t_us);
        let step_us = self.previous_us.replace(stamp_us).map(|previous_us| stamp_us - previous_us);
        let skipped = step_us.zip(self.gap_us).is_some_and(|(step_us, gap_us)| step_us > gap_us);
        self.counts.samples += 1;
        self.counts.gaps += u32::from(std::mem::take(&mut self.gap_reported) || skipped);
        self.counts.late += u32::from(sample.arrival_us - sample.t_us > self.late_us);
        match sample.position_px() {
            Some(_) => self.seen_us = Some(sample.t_us),
            None => self.counts.lost += 1,
        }
    }
}
