//! The test of a model against one that it contains.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LikelihoodRatio {
    pub chisq: f64,
    pub df: usize,
    pub p: f64,
}

impl LikelihoodRatio {
    /// `None` unless the full model has more parameters.
    pub fn new(full_log_lik: f64, null_log_lik: f64, df: usize) -> Option<Self> {
        let chisq = (2.0 * (full_log_lik - null_log_lik)).max(0.0);
        Some(Self { chisq, df, p: ChiSquared::new(df as f64).ok()?.sf(chisq) })
    }
}
