//! Evidence that a difference is too small to matter.

use serde::Serialize;
use statrs::distribution::ContinuousCDF;

use crate::{mean, mean::student};

pub(crate) const ALPHA: f64 = 0.05;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Different,
    Equivalent,
    /// Reliably above zero, and reliably below the margin.
    Both,
    Inconclusive,
}

impl Verdict {
    pub fn of(different: bool, equivalent: bool) -> Self {
        match (different, equivalent) {
            (true, false) => Self::Different,
            (false, true) => Self::Equivalent,
            (true, true) => Self::Both,
            (false, false) => Self::Inconclusive,
        }
    }
}

/// Two one-sided t tests.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Tost {
    pub bounds: [f64; 2],
    pub t_lower: f64,
    pub t_upper: f64,
    pub df: usize,
    pub p_lower: f64,
    pub p_upper: f64,
    /// The larger of the two.
    pub p: f64,
    pub ci_90: [f64; 2],
    pub equivalent_at_05: bool,
}

/// Is the mean of one value per person within the bounds? `None` unless the values differ.
pub fn tost(values: &[f64], bounds: [f64; 2]) -> Option<Tost> {
    let mean = mean(values);
    let (centre, error, df) = (mean.estimate.value?, mean.standard_error?, mean.n - 1);
    let ([t_lower, t_upper], student) = (bounds.map(|bound| (centre - bound) / error), student(df as f64));
    let (p_lower, p_upper) = (student.sf(t_lower), student.cdf(t_upper));
    let (p, reach) = (p_lower.max(p_upper), student.inverse_cdf(1.0 - ALPHA) * error);
    let ci_90 = [centre - reach, centre + reach];
    Some(Tost { bounds, t_lower, t_upper, df, p_lower, p_upper, p, ci_90, equivalent_at_05: p < ALPHA })
}
