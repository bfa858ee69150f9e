//! Trial markers, for recorders of other signals such as EEG.

use std::time::Duration;

use labstream::{Format, Outlet, StreamInfo};

use super::local_clock;
use crate::{Clock, TrackerError};

/// How long the last markers are given to leave.
const FLUSH: Duration = Duration::from_millis(300);

/// An LSL stream of text, named `terragaze`, of type `Markers`. Anyone on the network can read it.
pub struct MarkerOutlet {
    outlet: Outlet,
    clock: Clock,
}

impl MarkerOutlet {
    /// The participant is part of the source ID, so that a recorder picks a resumed session up again.
    pub fn open(participant: &str, clock: Clock) -> Result<Self, TrackerError> {
        let outlet = StreamInfo::builder("terragaze", "Markers", Format::String)
            .irregular()
            .source_id(&format!("terragaze-{participant}"))
            .channel_labels(["marker"])
            .build()
            .and_then(Outlet::new)
            .map_err(|error| TrackerError::Device(format!("cannot open the LSL marker stream: {error}")))?;
        Ok(Self { outlet, clock })
    }

    /// Queues a marker for whoever is listening, stamped with the session time `t_us`. Never blocks.
    pub fn send(&self, t_us: i64, text: &str) {
        let stamp_s = local_clock(self.clock).other_us(t_us) as f64 * 1e-6;
        self.outlet.push_text_at(text, stamp_s).expect("the stream has one channel");
    }
}

impl Drop for MarkerOutlet {
    fn drop(&mut self) {
        if self.outlet.has_consumers() {
            std::thread::sleep(FLUSH);
        }
    }
}
