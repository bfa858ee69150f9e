//! Gaze samples, display geometry, eye movements and gaze files.

mod display;
mod sample;

pub use display::{Display, angle_between_deg};
pub use sample::{Eye, Sample};
