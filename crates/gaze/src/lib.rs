//! Gaze samples, display geometry, eye movements and gaze files.

mod display;
mod file;
mod filter;
mod label;
mod sample;
mod synthetic;

pub use display::{Display, angle_between_deg};
pub use file::{GazeFile, GazeFileError};
pub use filter::{Estimate, FilterSettings, GazeFilter, GazeState};
pub use label::Label;
pub use sample::{Eye, Sample};
pub use synthetic::SyntheticGaze;
