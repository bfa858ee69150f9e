//! One connection to a gaze stream.

use std::time::Duration;

use labstream::{Inlet, StreamInfo};

use super::mapping::Mapping;
use super::{ANSWER, local_clock, to_us};
use crate::live::{Feed, Link, POLL, RawSample, missing_samples};

/// Many senders stamp a sample when they get round to sending it.
const STAMP_JITTER_US: i64 = 5_000;

pub(crate) struct LslLink {
    inlet: Inlet,
    mapping: Mapping,
    last_device_us: Option<i64>,
}

impl LslLink {
    pub(super) fn open(stream: &StreamInfo, mapping: Mapping) -> Result<Self, labstream::Error> {
        // The inlet's own recovery would hide the disconnection.
        let mut inlet = Inlet::builder(stream).recover(false).open(ANSWER)?;
        // The stream starts once the clocks are compared: earlier samples have no true time of arrival.
        inlet.wait_for_time_correction(ANSWER);
        for _ in 0..inlet.available() {
            inlet.pull::<f64>(Duration::ZERO)?;
        }
        Ok(Self { inlet, mapping, last_device_us: None })
    }
}

impl Link for LslLink {
    fn poll(&mut self, feed: &mut Feed) -> Result<(), String> {
        let Some((stamp_s, values)) = self.inlet.pull::<f64>(POLL).map_err(|error| error.to_string())? else {
            return if self.inlet.is_finished() { Err("the LSL stream was closed".into()) } else { Ok(()) };
        };
        let (arrival_us, device_us) = (feed.clock.now_us(), to_us(stamp_s));
        if let Some(last_us) = self.last_device_us.replace(device_us) {
            let rate_hz = self.inlet.info().rate() as f32;
            feed.gap(missing_samples(device_us.saturating_sub(last_us), rate_hz, STAMP_JITTER_US));
        }
        let local_us = self.inlet.time_correction().map(|correction_s| to_us(stamp_s + correction_s));
        feed.sample(RawSample {
            device_us: Some(device_us),
            measured_us: local_us.map(|local_us| local_clock(feed.clock).session_us(local_us)),
            arrival_us,
            space: self.mapping.space,
            eyes: self.mapping.eyes(&values),
        });
        Ok(())
    }
}
