//! The field as a protocol describes it, and its translation into fixed point.

mod compile;
mod landscape;
mod nodes;
mod preset;
mod shapes;
#[cfg(test)]
mod tests;

pub use compile::compile;
pub use nodes::{
    Caves, Clamp, Field, Gaussian, Noise, Sine, SineCosine, Smoothstep, Terrace, VolumeNoise, Warp,
};
pub use preset::Preset;
