//! Putting a device's time stamps on the session clock.

use std::ops::RangeInclusive;

use crate::Clock;

/// Crystals differ by less than this, in parts per million.
const MAX_DRIFT_PPM: f64 = 200.0;

/// How much earlier than its promptest arrival a device may believably say that a sample was measured.
const BELIEVABLE_DELAY_US: RangeInclusive<i64> = -20_000..=1_000_000;

/// Gives each sample a session time that is never after its arrival and never before the last sample's.
#[derive(Default)]
pub(super) struct Timeline {
    last_t_us: i64,
    envelope: Option<Envelope>,
    /// Whether the device's own account of the session time has been set aside on this connection.
    pub distrusted: bool,
}

/// The least delay seen so far, which is the best guess at the offset between the clocks.
#[derive(Clone, Copy)]
struct Envelope {
    device_us: i64,
    offset_us: f64,
}

impl Timeline {
    /// A new connection may have a new device clock.
    pub fn restart(&mut self) {
        *self = Self { last_t_us: self.last_t_us, ..Self::default() };
    }

    /// `measured_us` is the session time according to the device's own clock synchronisation, if it has one.
    pub fn place(&mut self, device_us: Option<i64>, measured_us: Option<i64>, arrival_us: i64) -> i64 {
        let promptest_us = device_us.map_or(arrival_us, |device_us| self.promptest_us(device_us, arrival_us));
        let believed_us =
            measured_us.filter(|&t_us| BELIEVABLE_DELAY_US.contains(&promptest_us.saturating_sub(t_us)));
        self.distrusted |= believed_us != measured_us;
        self.last_t_us = believed_us.unwrap_or(promptest_us).min(arrival_us).max(self.last_t_us);
        self.last_t_us
    }

    /// When the sample would have arrived with the least delay. That delay may creep up, to follow drift.
    fn promptest_us(&mut self, device_us: i64, arrival_us: i64) -> i64 {
        let seen_us = arrival_us as f64 - device_us as f64;
        let offset_us = match self.envelope {
            Some(last) if device_us > last.device_us => {
                let elapsed_us = device_us as f64 - last.device_us as f64;
                seen_us.min(last.offset_us + elapsed_us * MAX_DRIFT_PPM * 1e-6)
            }
            _ => seen_us,
        };
        self.envelope = Some(Envelope { device_us, offset_us });
        (device_us as f64 + offset_us).round() as i64
    }
}

/// The offset from another clock on this computer to the session clock.
#[derive(Clone, Copy)]
pub(crate) struct ClockOffset {
    offset_us: i64,
}

impl ClockOffset {
    /// Takes the quickest of a few readings, since the thread can be interrupted during any one.
    pub fn measure(clock: Clock, mut other_now_us: impl FnMut() -> i64) -> Self {
        let mut best = (i64::MAX, 0);
        for _ in 0..5 {
            let (before_us, other_us, after_us) = (clock.now_us(), other_now_us(), clock.now_us());
            best = best.min((after_us - before_us, before_us.midpoint(after_us) - other_us));
        }
        Self { offset_us: best.1 }
    }

    pub fn session_us(self, other_us: i64) -> i64 {
        other_us.saturating_add(self.offset_us)
    }

    pub fn other_us(self, session_us: i64) -> i64 {
        session_us - self.offset_us
    }
}

/// How many samples are missing between two stamps `step_us` apart, if the stamps jitter by `jitter_us`.
pub(crate) fn missing_samples(step_us: i64, rate_hz: f32, jitter_us: i64) -> u32 {
    let intervals = |us: i64| us as f64 * 1e-6 * f64::from(rate_hz);
    if intervals(step_us.saturating_sub(jitter_us)) > 1.5 { intervals(step_us).round() as u32 - 1 } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bursts_and_drift_do_not_reach_the_session_time() {
        for drift_ppm in [-100, 100] {
            let mut timeline = Timeline::default();
            for n in 0..60_000i64 {
                let true_us = n * 10_000;
                let device_us = 7_000_000_000 + true_us + true_us * drift_ppm / 1_000_000;
                // Five samples arrive together, 3 ms after the last of them.
                let arrival_us = (n / 5 * 5 + 4) * 10_000 + 3_000;
                let t_us = timeline.place(Some(device_us), None, arrival_us);
                assert!(n < 4 || (t_us - true_us - 3_000).abs() < 20, "sample {n} at {t_us}");
            }
        }
    }

    #[test]
    fn a_device_clock_that_restarts_is_followed() {
        let mut timeline = Timeline::default();
        let placed = [(900_000, 1_000), (910_000, 11_000), (0, 21_000), (10_000, 39_000)]
            .map(|(device_us, arrival_us)| timeline.place(Some(device_us), None, arrival_us));
        assert_eq!(placed, [1_000, 11_000, 21_000, 31_002]);
    }

    #[test]
    fn a_synchronised_time_is_used_within_its_limits() {
        for (case, measured_us, t_us, distrusted) in [
            ("believable", 5_004_000, 5_004_000, false),
            ("just after arrival", 5_011_000, 5_010_000, false),
            ("before the last sample", 4_990_000, 4_995_000, false),
            ("on another clock", 10_000, 5_010_000, true),
            ("in the future", i64::MAX, 5_010_000, true),
        ] {
            let mut timeline = Timeline::default();
            timeline.place(Some(0), Some(4_995_000), 5_000_000);
            assert_eq!(timeline.place(Some(10_000), Some(measured_us), 5_010_000), t_us, "{case}");
            assert_eq!(timeline.distrusted, distrusted, "{case}");
        }
    }

    #[test]
    fn jitter_is_not_a_gap() {
        let missing = [(1_400, 0), (2_000, 0), (6_000, 5_000), (9_000, 5_000), (-3_000, 0)]
            .map(|(step_us, jitter_us)| missing_samples(step_us, 1000.0, jitter_us));
        assert_eq!(missing, [0, 1, 0, 8, 0]);
    }
}
