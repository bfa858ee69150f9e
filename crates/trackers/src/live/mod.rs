//! What all real trackers share: a thread that keeps the connection alive, and a queue to the renderer.
//!
//! A family of trackers supplies a [`Device`], which opens a [`Link`], which writes to the [`Feed`].

mod feed;
mod source;
mod supervisor;
mod timeline;

use std::time::Duration;

use glam::Vec2;

pub(crate) use feed::{Feed, RawEye, RawSample, Space};
pub(crate) use source::LiveSource;
pub(crate) use timeline::{ClockOffset, missing_samples};

use crate::TrackerError;

/// The longest that [`Link::poll`] waits.
pub(crate) const POLL: Duration = Duration::from_millis(20);

/// A chosen tracker, whether or not it is connected at the moment.
pub(crate) trait Device: Send + 'static {
    type Link: Link;

    /// Starts the stream and describes the tracker to the feed. Called again after each disconnection.
    fn open(&mut self, feed: &mut Feed) -> Result<Self::Link, TrackerError>;
}

/// One connection. Dropping it closes the connection and abandons any calibration.
pub(crate) trait Link: Send {
    /// Passes on what arrives within [`POLL`]. An error is the cause of a disconnection.
    fn poll(&mut self, feed: &mut Feed) -> Result<(), String>;

    /// Starts a calibration, which [`Self::poll`] carries on. Returns how long one step of it may take.
    fn calibrate(&mut self, _plan: CalibrationPlan) -> Result<Duration, String> {
        Err("this tracker is calibrated in its own software".into())
    }
}

pub(crate) struct CalibrationPlan {
    /// Fractions of the monitor.
    pub targets: Vec<Vec2>,
    pub settle: Duration,
}
