//! How the camera moves: along scripted paths, or steered by the participant.

mod path;
mod roam;
mod route;

pub use path::{Path, PathSpec};
pub use roam::{RoamSettings, Roamer, Steering};
pub use route::Route;
