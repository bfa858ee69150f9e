//! Wilcoxon's signed-rank test, in the variants that packages default to.

use serde::Serialize;

use crate::normal::two_sided_p;

/// The exact test's work grows with the cube of the count.
const MOST_FOR_EXACT: usize = 500;

/// All p values are two-sided, and undefined if every difference is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Wilcoxon {
    pub n_nonzero: usize,
    pub n_zero: usize,
    pub w_plus: f64,
    pub rank_biserial: Option<f64>,
    /// Over every way to sign the midranks; the one to prefer. For up to 500 differences.
    pub p_exact_sign_flip: Option<f64>,
    /// The same, where there are neither ties nor zeros, as in the classical tables.
    pub p_exact_no_ties: Option<f64>,
    pub p_normal: Option<f64>,
    pub p_normal_continuity: Option<f64>,
    /// Pratt's variant, which ranks zeros before dropping them.
    pub p_pratt_normal: Option<f64>,
}

/// Differences are rounded to 9 decimals, so that 0.3 − 0.1 ties with 0.2.
pub fn wilcoxon(differences: &[f64]) -> Wilcoxon {
    let mut nonzero: Vec<f64> = differences.iter().map(|d| (d * 1e9).round()).filter(|&d| d != 0.0).collect();
    let (n_nonzero, n_zero) = (nonzero.len(), differences.len() - nonzero.len());
    if nonzero.is_empty() {
        return Wilcoxon { n_zero, ..Wilcoxon::default() };
    }
    nonzero.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let (mut ranks, mut tied) = (Vec::new(), false);
    for equals in nonzero.chunk_by(|a, b| a.abs() == b.abs()) {
        let midrank = ranks.len() as f64 + (equals.len() as f64 + 1.0) / 2.0;
        ranks.extend(equals.iter().map(|difference| midrank.copysign(*difference)));
        tied |= equals.len() > 1;
    }
    let (total, signed): (f64, f64) = (ranks.iter().map(|rank| rank.abs()).sum(), ranks.iter().sum());
    let normal = |ranks_below: f64, continuity: f64| {
        let ranks = || ranks.iter().map(|rank| rank + ranks_below.copysign(*rank));
        let distance = (ranks().sum::<f64>().abs() - continuity).max(0.0);
        Some(two_sided_p(distance / ranks().map(|rank| rank * rank).sum::<f64>().sqrt()))
    };
    let exact = (n_nonzero <= MOST_FOR_EXACT).then(|| sign_flip_p(&ranks, (total - signed.abs()) as usize));
    Wilcoxon {
        n_nonzero,
        n_zero,
        w_plus: (total + signed) / 2.0,
        rank_biserial: Some(signed / total),
        p_exact_sign_flip: exact,
        p_exact_no_ties: exact.filter(|_| !tied && n_zero == 0),
        p_normal: normal(0.0, 0.0),
        // Half a rank in W is a whole one in the signed sum.
        p_normal_continuity: normal(0.0, 1.0),
        p_pratt_normal: normal(n_zero as f64, 0.0),
    }
}

/// Counts in half ranks, so that midranks are whole.
fn sign_flip_p(ranks: &[f64], smaller_sum: usize) -> f64 {
    let mut ways = vec![0.0; smaller_sum + 1];
    ways[0] = 1.0;
    for rank in ranks.iter().map(|rank| (2.0 * rank.abs()) as usize) {
        for sum in (rank..=smaller_sum).rev() {
            ways[sum] += ways[sum - rank];
        }
    }
    (ways.iter().sum::<f64>() * 0.5f64.powi(ranks.len() as i32 - 1)).min(1.0)
}
