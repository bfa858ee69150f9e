//! The standard normal distribution.

use std::f64::consts::{SQRT_2, TAU};

use statrs::function::erf::erfc_inv;

pub(crate) fn phi(x: f64) -> f64 {
    0.5 * libm::erfc(-x / SQRT_2)
}

/// The inverse of `phi`; infinite at 0 and 1.
pub(crate) fn z(p: f64) -> f64 {
    -SQRT_2 * erfc_inv(2.0 * p)
}

pub(crate) fn density(x: f64) -> f64 {
    (-x * x / 2.0).exp() / TAU.sqrt()
}

/// ln `phi` and its slope, also far out in the tail, where `phi` underflows.
pub(crate) fn log_phi(x: f64) -> (f64, f64) {
    if x > -35.0 {
        let chance = phi(x);
        return (chance.ln(), density(x) / chance);
    }
    let slope = -x - 1.0 / x + 2.0 / x.powi(3);
    (-x * x / 2.0 - (slope * TAU.sqrt()).ln(), slope)
}

pub(crate) fn two_sided_p(z: f64) -> f64 {
    2.0 * phi(-z.abs())
}
