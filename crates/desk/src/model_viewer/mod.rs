//! A window in which to open a model, look at it and into it, light it and convert it.

mod browser;
mod controls;
mod convert;
mod orbit;
mod painter;
mod window;

pub use window::show;
