//! The random effects' variances and correlations, in the predictors' own units.

use nalgebra::DMatrix;
use serde::Serialize;

use super::design::RandomEffects;
use crate::whitening::Whitening;

/// A standard deviation below this, on whitened predictors, is zero.
pub(super) const SMALLEST_SD: f64 = 1e-3;
/// Beyond this one, most levels of a group are all but certain of their outcomes.
pub(super) const LARGEST_SD: f64 = 6.0;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum RandomComponent {
    Variance {
        group: String,
        term: String,
        variance: Option<f64>,
        sd: Option<f64>,
    },
    Covariance {
        group: String,
        term: String,
        term2: String,
        covariance: Option<f64>,
        correlation: Option<f64>,
    },
}

/// One term's components, and their least and greatest spread along any whitened direction. Without a fit they are all undefined.
pub(super) fn components(
    term: &RandomEffects,
    fit: Option<(&DMatrix<f64>, &(usize, Whitening))>,
) -> (Vec<RandomComponent>, Option<[f64; 2]>) {
    let names = &term.effects.names;
    let (mut covariance, mut spreads) = (DMatrix::from_element(names.len(), names.len(), None), None);
    if let Some((lambda, (first, whitening))) = fit.filter(|fit| fit.1.1.rank() > 0) {
        let mut own = lambda.view((*first, *first), (whitening.rank(), whitening.rank())).into_owned();
        let sds = own.singular_values();
        spreads = Some([sds.min(), sds.max()]);
        if own.amax() < SMALLEST_SD {
            own.fill(0.0);
        }
        let root = whitening.coefficients() * own;
        covariance = (&root * root.transpose())
            .map_with_location(|a, b, value| (whitening.keeps(a) && whitening.keeps(b)).then_some(value));
    }
    let sd = |index: usize| covariance[(index, index)].map(f64::sqrt);
    let variances = (0..names.len()).map(|index| RandomComponent::Variance {
        group: term.group.clone(),
        term: names[index].clone(),
        variance: covariance[(index, index)],
        sd: sd(index),
    });
    let correlation = |a, b| Some((covariance[(a, b)]? / (sd(a)? * sd(b)?)).clamp(-1.0, 1.0));
    let pairs = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| (a, b)));
    let covariances = pairs.map(|(a, b)| RandomComponent::Covariance {
        group: term.group.clone(),
        term: names[a].clone(),
        term2: names[b].clone(),
        covariance: covariance[(a, b)],
        correlation: correlation(a, b).filter(|correlation| !correlation.is_nan()),
    });
    (variances.chain(covariances).collect(), spreads)
}
