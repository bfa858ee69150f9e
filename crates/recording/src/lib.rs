//! A session on disk: its header and append-only logs, written, read and recovered.

mod error;
mod header;
mod input;
mod reader;
mod reopening;
mod rows;
mod writer;

pub use error::RecordingError;
pub use header::{FORMAT_VERSION, GazeKind, GazeSource, Header, Machine, Tracker};
pub use input::Input;
pub use reader::{Recording, SESSIONS_FOLDER};
pub use reopening::Claim;
pub use rows::*;
pub use writer::{Logs, Recorder, Sink};
