//! Every test of ratings that each person gave to each condition.

use serde::Serialize;

use crate::{Estimate, Friedman, RmAnova, Tost, Wilcoxon, friedman, holm, mean, rm_anova, tost, wilcoxon};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RatingTests {
    /// People who rated every condition. Only they are analysed.
    pub n_complete: usize,
    pub n_incomplete: usize,
    pub friedman: Option<Friedman>,
    pub rm_anova: Option<RmAnova>,
    pub pairs: Vec<RatingPair>,
}

/// Of the differences `a` − `b`. Holm's family is all pairs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RatingPair {
    pub a: String,
    pub b: String,
    /// The mean, with its 95% interval.
    pub difference: Estimate,
    #[serde(flatten)]
    pub wilcoxon: Wilcoxon,
    pub p_exact_sign_flip_holm: Option<f64>,
    pub p_normal_continuity_holm: Option<f64>,
    pub t: Option<f64>,
    pub p_t: Option<f64>,
    pub d_z: Option<f64>,
    pub tost: Option<Tost>,
}

impl RatingTests {
    /// Each row holds one person's value in each of `conditions`. A `margin`, in the ratings' unit, adds TOST.
    pub fn of(conditions: &[impl ToString], people: &[Vec<Option<f64>>], margin: Option<f64>) -> Self {
        let rows: Vec<Vec<f64>> = people.iter().filter_map(|row| row.iter().copied().collect()).collect();
        let pair = |(a, b): (usize, usize)| {
            let differences: Vec<f64> = rows.iter().map(|row| row[a] - row[b]).collect();
            let mean = mean(&differences);
            RatingPair {
                a: conditions[a].to_string(),
                b: conditions[b].to_string(),
                difference: mean.estimate,
                wilcoxon: wilcoxon(&differences),
                p_exact_sign_flip_holm: None,
                p_normal_continuity_holm: None,
                t: mean.t,
                p_t: mean.t.and(mean.p),
                d_z: mean.t.map(|t| t / (mean.n as f64).sqrt()),
                tost: margin.and_then(|margin| tost(&differences, [-margin, margin])),
            }
        };
        let count = conditions.len();
        let mut pairs: Vec<_> =
            (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).map(pair).collect();
        let family = |p: fn(&Wilcoxon) -> Option<f64>| {
            holm(&pairs.iter().map(|pair| p(&pair.wilcoxon)).collect::<Vec<_>>())
        };
        let (exact, normal) =
            (family(|test| test.p_exact_sign_flip), family(|test| test.p_normal_continuity));
        for (index, pair) in pairs.iter_mut().enumerate() {
            (pair.p_exact_sign_flip_holm, pair.p_normal_continuity_holm) = (exact[index], normal[index]);
        }
        Self {
            n_complete: rows.len(),
            n_incomplete: people.len() - rows.len(),
            friedman: friedman(&rows),
            rm_anova: rm_anova(&rows),
            pairs,
        }
    }
}
