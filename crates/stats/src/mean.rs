//! A mean with its t interval and t test.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::Estimate;

/// A difference below this share of the largest value is rounding.
const ROUNDING: f64 = 1e-12;

/// One value, or values that are all the same, give no interval and no t.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Mean {
    pub n: usize,
    /// With the 95% interval.
    pub estimate: Estimate,
    pub standard_error: Option<f64>,
    /// Against 0, with n − 1 degrees of freedom.
    pub t: Option<f64>,
    /// Two-sided. For several values that are all the same, it is the exact sign test's.
    pub p: Option<f64>,
}

pub fn mean(values: &[f64]) -> Mean {
    mean_at_resolution(values, ROUNDING * values.iter().fold(0.0, |largest, value| value.abs().max(largest)))
}

/// Values within `resolution` of their mean count as the same. Otherwise equal counts over all but equal
/// times would give a tiny spread, and a certainty that the counts do not hold.
pub fn mean_at_resolution(values: &[f64], resolution: f64) -> Mean {
    let (n, count) = (values.len(), values.len() as f64);
    if n == 0 {
        return Mean::default();
    }
    let mean = values.iter().sum::<f64>() / count;
    if values.iter().all(|value| (value - mean).abs() <= resolution) {
        let p = (n > 1).then(|| if mean.abs() > resolution { 0.5f64.powi(n as i32 - 1) } else { 1.0 });
        let estimate = Estimate { value: Some(mean), ..Estimate::default() };
        return Mean { n, estimate, p, ..Mean::default() };
    }
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    let df = count - 1.0;
    let standard_error = (squares / df / count).sqrt();
    let (t, margin) = (mean / standard_error, t_975(df) * standard_error);
    let estimate = Estimate { value: Some(mean), low: Some(mean - margin), high: Some(mean + margin) };
    Mean {
        n,
        estimate,
        standard_error: Some(standard_error),
        t: Some(t),
        p: Some(2.0 * student(df).sf(t.abs())),
    }
}

pub(crate) fn t_975(df: f64) -> f64 {
    student(df).inverse_cdf(0.975)
}

pub(crate) fn student(df: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, df).expect("two values or more give a degree of freedom")
}
