//! Live gaze sources and their calibration.

mod clock;
mod source;
mod stand_ins;

pub use clock::Clock;
pub use source::{GazeSource, Head, Placement, Reading, SourceInfo, TrackerEvent};
pub use stand_ins::{FileSource, MouseSource, SimulatedSource};
