//! Everything that draws.
//!
//! Bevy provides the window, the swapchain and text. A [`Director`] is asked for each frame only after the
//! wait for the swapchain, and its terrain is painted with plain wgpu, so gaze changes that same frame.

mod delay_probe;
mod director;
mod error;
mod live;
mod paint;
mod replay;
mod still;
mod window;

pub use delay_probe::DelayProbe;
pub use director::{Director, Shot, Venue, WindowEvent};
pub use error::StageError;
pub use live::Live;
pub use replay::{Replay, gaze_marks};
pub use still::save_still;
pub use window::{WindowOptions, has_display, perform};
