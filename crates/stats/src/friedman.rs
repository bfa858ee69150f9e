//! Friedman's rank test for repeated measures.

use serde::Serialize;
use statrs::distribution::{ChiSquared, ContinuousCDF};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Friedman {
    /// Corrected for ties.
    pub chisq: f64,
    pub df: usize,
    /// From the χ² approximation.
    pub p: f64,
    pub kendall_w: f64,
}

/// Each row holds one person's value in every condition.
///
/// `None` with fewer than two people or conditions, with rows of unequal length, or if nobody's values differ.
pub fn friedman(rows: &[impl AsRef<[f64]>]) -> Option<Friedman> {
    let conditions = rows.first()?.as_ref().len();
    if rows.len() < 2 || conditions < 2 || rows.iter().any(|row| row.as_ref().len() != conditions) {
        return None;
    }
    let (n, k) = (rows.len() as f64, conditions as f64);
    let (mut rank_sums, mut ties) = (vec![0.0; conditions], 0.0);
    for row in rows.iter().map(AsRef::as_ref) {
        for (value, rank_sum) in row.iter().zip(&mut rank_sums) {
            let below = row.iter().filter(|other| *other < value).count() as f64;
            let equal = row.iter().filter(|other| *other == value).count() as f64;
            *rank_sum += below + (equal + 1.0) / 2.0;
            // Each of a tie's t members adds its share of t³ − t.
            ties += equal * equal - 1.0;
        }
    }
    let untied = 1.0 - ties / (n * (k.powi(3) - k));
    if untied <= 0.0 {
        return None;
    }
    let spread: f64 = rank_sums.iter().map(|sum| (sum - n * (k + 1.0) / 2.0).powi(2)).sum();
    let chisq = 12.0 * spread / (n * k * (k + 1.0)) / untied;
    let p = ChiSquared::new(k - 1.0).ok()?.sf(chisq);
    Some(Friedman { chisq, df: conditions - 1, p, kendall_w: chisq / (n * (k - 1.0)) })
}
