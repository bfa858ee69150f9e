//! The standard normal distribution.

use std::f64::consts::SQRT_2;

use statrs::function::erf::{erfc, erfc_inv};

pub(crate) fn phi(x: f64) -> f64 {
    0.5 * erfc(-x / SQRT_2)
}

/// The inverse of `phi`; infinite at 0 and 1.
pub(crate) fn z(p: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * p)
}
