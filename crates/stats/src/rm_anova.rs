//! One-way repeated-measures analysis of variance.

use nalgebra::DMatrix;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct RmAnova {
    pub f: f64,
    pub df1: usize,
    pub df2: usize,
    /// Assumes sphericity.
    pub p: f64,
    pub gg_epsilon: f64,
    /// With Greenhouse and Geisser's correction.
    pub p_gg: f64,
    pub partial_eta_sq: f64,
    pub generalized_eta_sq: f64,
}

/// Each row holds one person's value in every condition.
///
/// `None` with fewer than two people or conditions, with rows of unequal length, or without residual variance.
pub fn rm_anova(rows: &[impl AsRef<[f64]>]) -> Option<RmAnova> {
    let (n, k) = (rows.len(), rows.first()?.as_ref().len());
    if n < 2 || k < 2 || rows.iter().any(|row| row.as_ref().len() != k) {
        return None;
    }
    let values = DMatrix::from_fn(n, k, |person, condition| rows[person].as_ref()[condition]);
    let values = values.add_scalar(-values.mean());
    let (people, conditions) = (values.column_mean(), values.row_mean());
    let residuals = values.map_with_location(|row, column, value| value - people[row] - conditions[column]);
    let (effect, error) = (n as f64 * conditions.norm_squared(), residuals.norm_squared());
    if error <= 1e-20 * values.norm_squared() {
        return None;
    }
    let (df1, df2) = (k - 1, (k - 1) * (n - 1));
    let f = effect / df1 as f64 / (error / df2 as f64);
    // Doubly centred values have the eigenvalues of any orthonormal contrasts, and one zero.
    let gg_epsilon = error * error / (df1 as f64 * residuals.tr_mul(&residuals).norm_squared());
    let p = |epsilon: f64| Some(FisherSnedecor::new(df1 as f64 * epsilon, df2 as f64 * epsilon).ok()?.sf(f));
    Some(RmAnova {
        f,
        df1,
        df2,
        p: p(1.0)?,
        gg_epsilon,
        p_gg: p(gg_epsilon)?,
        partial_eta_sq: effect / (effect + error),
        generalized_eta_sq: effect / values.norm_squared(),
    })
}
