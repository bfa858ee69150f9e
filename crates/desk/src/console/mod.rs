//! The operator's console. It is a process of its own, so that nothing it does can stall or end a session.
//!
//! Reports go to its standard input and orders come from its standard output, one JSON object a line.

mod focus;
mod link;
mod panels;
mod sketch;
mod view;
mod window;

pub use link::Link;
use serde::{Deserialize, Serialize};
pub use sketch::Scene;
use terragaze_recording::Action;
use terragaze_session::Progress;
pub use window::show;

/// In physical pixels on the desktop.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Place {
    pub corner_px: [i32; 2],
    pub size_px: [u32; 2],
}

/// It names no condition and tells no answer. Positions are shares of the participant's screen.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub place: Place,
    /// Whether there is only one screen.
    pub covers_participant: bool,
    pub participant: String,
    pub cohort: String,
    pub size_px: [u32; 2],
    /// 0 when the system does not tell.
    pub refresh_hz: f64,
    pub progress: Progress,
    pub disk_trouble: Option<String>,
    /// Of a screen without terrain.
    pub text: String,
    /// Of one with terrain: its width, and its pixels in sRGB.
    pub sketch: Option<(usize, Vec<u8>)>,
    /// Each with whether it is the one to look at.
    pub targets: Vec<([f32; 2], bool)>,
    pub gaze: Option<[f32; 2]>,
    /// Each eye in the tracker's box, from 0 to 1 on each axis, if the tracker tells.
    pub head: Option<[Option<[f32; 3]>; 2]>,
    pub eyes_seen: [bool; 2],
    pub distance_mm: Option<f32>,
    /// Of the last two seconds' samples.
    pub rate_hz: f64,
    pub lost_percent: f64,
    pub late_percent: f64,
    /// Since the last report.
    pub frames_ms: Vec<f32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Order {
    Act(Action),
    Abort,
}
