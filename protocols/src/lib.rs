//! Study protocols: types, checks and counterbalancing, and the ready studies.

mod check;
mod condition;
mod gaze;
mod json;
mod key;
mod lab;
mod look;
mod orders;
mod protocol;
mod ready;
mod schedule;
mod step;
mod texts;
mod warnings;

pub use check::{Problem, is_plain_name};
pub use condition::{Blur, Condition, Degradation, SaccadeGate};
pub use gaze::GazeSettings;
pub use json::FileError;
pub use key::Key;
pub use lab::LabProfile;
pub use look::{Look, TextureFile, Textures};
pub use orders::williams_orders;
pub use protocol::{Keys, PROTOCOL_FILE, Protocol, SCHEMA_FILE};
pub use ready::{READY_STUDIES, ready_study};
pub use schedule::{Clip, Item, Schedule, Task, Trial};
pub use step::{Scale, Step};
pub use texts::Texts;
