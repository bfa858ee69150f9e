//! Live gaze sources and their calibration.

mod clock;
mod error;
mod gazepoint;
mod live;
mod lsl;
mod source;
mod spec;
mod stand_ins;
mod tobii;

pub use clock::Clock;
pub use error::TrackerError;
pub use lsl::MarkerOutlet;
pub use source::{GazeSource, Head, Placement, Reading, SourceInfo, TrackerEvent};
pub use spec::{TrackerOptions, TrackerSpec};
pub use stand_ins::{FileSource, MouseSource, SimulatedSource};
