//! The density field: positive or zero in the air, negative in the ground, and defined at whole metres.
//!
//! It is `y - elevation(x, y, z)`, where the elevation is an expression. All arithmetic is on 32-bit
//! integers, with operations that WGSL defines in the same way.

mod column;
mod expr;
mod fixed;
mod noise;
#[cfg(test)]
mod tests;
mod volume;

pub use column::{Column, LAYER_SAMPLES, ROW_SAMPLES};
pub use expr::{Builder, Density, Expr};
pub use fixed::{ONE, mul, ratio};
