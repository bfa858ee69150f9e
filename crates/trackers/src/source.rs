//! What every gaze source offers.

use glam::{Vec2, Vec3};
pub use terragaze_gaze::TrackerEvent;
use terragaze_gaze::{Display, Sample};

/// Where the drawn area lies at this moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    pub display: Display,
    /// The size of the monitor that it is on.
    pub monitor_px: Vec2,
    /// Its top left corner, from that monitor's.
    pub origin_px: Vec2,
    /// The mouse pointer, if it is over the drawn area.
    pub pointer_px: Option<Vec2>,
}

impl Placement {
    pub fn full_screen(display: Display) -> Self {
        Self { display, monitor_px: display.centre_px() * 2.0, origin_px: Vec2::ZERO, pointer_px: None }
    }

    /// Trackers count in fractions of the monitor, from its top left; sessions in pixels of the drawn area.
    pub fn position_px(&self, monitor_fraction: Vec2) -> Vec2 {
        monitor_fraction * self.monitor_px - self.origin_px
    }

    pub fn monitor_fraction(&self, position_px: Vec2) -> Vec2 {
        (position_px + self.origin_px) / self.monitor_px
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceInfo {
    /// Model and serial number, a file's name or a seed.
    pub detail: String,
    /// The rate that the device claims.
    pub rate_hz: Option<f32>,
    /// The monitor's size as the device has it, to be checked against the lab profile.
    pub monitor_mm: Option<[f32; 2]>,
    /// Likewise its resolution.
    pub monitor_px: Option<[f32; 2]>,
    pub can_calibrate: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    Sample(Sample),
    Event { t_us: i64, event: TrackerEvent },
}

/// Where each eye is in the space that the tracker sees: 0.5 is ideal on every axis, and 0 and 1 are its
/// limits. x grows to the participant's right, y downwards and z away from the tracker.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Head {
    pub left: Option<Vec3>,
    pub right: Option<Vec3>,
}

/// No method blocks: all of them are called between a frame's latch and its submission.
pub trait GazeSource: Send {
    fn info(&self) -> SourceInfo;

    /// Appends everything that has arrived since the last call, in order, however long ago that was.
    fn drain(&mut self, now_us: i64, placement: &Placement, out: &mut Vec<Reading>);

    /// Starts a calibration on these fractions of the monitor. The source sets the pace, with a
    /// [`TrackerEvent::Target`] for each, `settle_s` before it starts to measure there, and always ends with
    /// one [`TrackerEvent::Calibrated`]. Until that has been drained, further calls are ignored.
    fn calibrate(&mut self, _targets: &[Vec2], _settle_s: f32) {}

    /// `None` if the device cannot tell.
    fn head(&self) -> Option<Head> {
        None
    }

    /// The calibration in use, in the device's own format, if it can be saved.
    fn saved_calibration(&self) -> Option<Vec<u8>> {
        None
    }
}
