//! The rows of each log. Field names are column names, and `None` is an empty field.

mod events;
mod frames;
mod inputs;
mod trials;

pub use events::*;
pub use frames::*;
pub use inputs::*;
use serde::{Serialize, de::DeserializeOwned};
pub use trials::*;

pub trait Row: Serialize + DeserializeOwned + Default {
    const FILE: &'static str;
}

macro_rules! logs {
    ($($name:ident($row:ident) in $file:literal,)*) => {
        /// A row of any log.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Record {
            $($name($row),)*
        }

        $(impl Row for $row {
            const FILE: &'static str = $file;
        })*

        pub const LOG_FILES: &[&str] = &[$($file,)*];

        impl Record {
            pub fn file(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => $file,)*
                }
            }

            /// One of each kind, from which the column names are taken.
            pub(crate) fn blanks() -> Vec<Self> {
                vec![$(Self::$name($row::default()),)*]
            }

            pub(crate) fn write_to(&self, log: &mut csv::Writer<impl std::io::Write>) -> csv::Result<()> {
                match self {
                    $(Self::$name(row) => log.serialize(row),)*
                }
            }
        }
    };
}

// In the order in which they go to disk: what a row refers to is there before it.
logs! {
    Gaze(GazeRow) in "gaze.csv",
    Input(InputRow) in "inputs.csv",
    Cut(CutRow) in "cuts.csv",
    Frame(FrameRow) in "frames.csv",
    Pop(PopRow) in "pops.csv",
    Injection(InjectionRow) in "injections.csv",
    Target(TargetRow) in "targets.csv",
    Validation(ValidationRow) in "validations.csv",
    Response(ResponseRow) in "responses.csv",
    Pursuit(PursuitRow) in "pursuits.csv",
    Track(TrackRow) in "tracks.csv",
    Trial(TrialRow) in "trials.csv",
    Event(EventRow) in "events.csv",
}

/// A person's or a device's words, on one line, and so that no spreadsheet takes them for a formula.
pub fn text_field(text: &str) -> String {
    let line = text.replace(char::is_control, " ");
    let line = line.trim();
    if line.starts_with(['=', '+', '-', '@']) { format!("'{line}") } else { line.into() }
}
