//! Binomial mixed models, by maximum likelihood with Laplace's approximation, as lme4's `glmer` fits them.

mod arrow;
mod data;
mod design;
mod expression;
mod formula;
mod laplace;
mod layout;
mod link;
mod separation;
mod shortage;
mod variances;

use nalgebra::{DMatrix, DVector};
use serde::Serialize;

pub use data::{Column, Data, Factor};
pub use design::is_success;
use design::{Design, INTERCEPT};
pub use formula::Formula;
use laplace::Laplace;
use layout::Layout;
pub use link::Link;
use separation::{Limit, Separation, regress};
use shortage::{has_variance, shortages};
pub use variances::RandomComponent;
use variances::{LARGEST_SD, SMALLEST_SD};

use crate::{
    ByName, Estimate, LikelihoodRatio,
    normal::two_sided_p,
    optimise::{Maximum, covariance, maximise},
    whitening::Whitening,
};

/// Each random effect's standard deviation at the start of the search.
const START_SD: f64 = 0.6;

/// What is wrong with a formula, or with the data for it. Data that are merely weak give a flagged fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct GlmmError(String);

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Glmm {
    pub link: Link,
    pub fixed: ByName,
    /// From the curvature over all parameters. Intervals and tests use these.
    pub se_hessian: ByName,
    /// With the variances taken as known.
    pub se_conditional: ByName,
    pub wald: Vec<WaldTest>,
    pub random: Vec<RandomComponent>,
    /// With binomial coefficients.
    pub log_lik: f64,
    pub aic: f64,
    pub n_parameters: usize,
    pub n_rows: usize,
    /// For a missing value.
    pub n_rows_left_out: usize,
    /// A variance is 0, or random effects are perfectly correlated.
    pub singular: bool,
    pub converged: bool,
    /// The terms that predict some rows perfectly.
    pub separation: Vec<String>,
    pub too_little_data: bool,
    /// The flags, in words.
    pub warnings: Vec<String>,
    /// Of the fixed effects.
    #[serde(skip)]
    covariance: DMatrix<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WaldTest {
    pub name: String,
    /// With the 95% interval.
    pub estimate: Estimate,
    /// Only under the logit link.
    pub odds_ratio: Option<Estimate>,
    pub z: Option<f64>,
    pub p: Option<f64>,
}

impl WaldTest {
    fn new(name: &str, link: Link, value: Option<f64>, error: Option<f64>) -> Self {
        let (estimate, z) =
            (Estimate::wald(value, error), value.zip(error).map(|(value, error)| value / error));
        let odds_ratio = (link == Link::Logit).then(|| estimate.map(f64::exp));
        Self { name: name.into(), estimate, odds_ratio, z, p: z.map(two_sided_p) }
    }
}

impl Glmm {
    pub fn fit(formula: &Formula, data: &Data, link: Link) -> Result<Self, GlmmError> {
        let design = Design::new(formula, data)?;
        let all_rows = Whitening::of_matrix(&design.fixed.values);
        let mut warnings = shortages(&design, all_rows.rank());
        let Separation { rows, limits } = Separation::find(&design.fixed.values, &design.counts);
        let design = design.select(&rows);

        let varies: Vec<bool> = design.random.iter().map(|term| has_variance(term, &design.counts)).collect();
        let varying: Vec<_> =
            design.random.iter().zip(&varies).filter(|term| *term.1).map(|term| term.0).collect();
        let layout = Layout::new(&varying, rows.len())?;
        let whitening = Whitening::of_matrix(&design.fixed.values);
        let (original, columns) = (whitening.coefficients(), whitening.rank());
        let (best, conditional) = search(link, &design, &(&design.fixed.values * original), &layout);

        let (lambda, mut fitted) = (layout.lambda(&best.at.as_slice()[columns..]), layout.terms.iter());
        let (mut random, mut singular) = (Vec::new(), false);
        for (term, varies) in design.random.iter().zip(varies) {
            let fit = varies.then(|| fitted.next()).flatten().map(|place| (&lambda, place));
            let (components, spreads) = variances::components(term, fit);
            random.extend(components);
            singular |= spreads.is_some_and(|[least, _]| least < SMALLEST_SD);
            if spreads.is_some_and(|[_, greatest]| greatest > LARGEST_SD) {
                warnings.push(format!(
                    "Outcomes are all but certain within each level of {}, so no estimate can be trusted.",
                    term.group
                ));
            }
        }
        let too_little_data = !warnings.is_empty();

        let names = &design.fixed.names;
        let values = original * best.at.rows(0, columns);
        let value = |(limit, value): (&Limit, &f64)| match limit {
            Limit::Finite => Some(*value),
            Limit::Unbounded(infinity) => Some(*infinity),
            Limit::Undefined => None,
        };
        let fixed = ByName::new(names, limits.iter().zip(&values).map(value));
        let [covariance, conditional] = [best.covariance.resize(columns, columns, 0.0), conditional]
            .map(|white| original * white * original.transpose());
        let [se_hessian, se_conditional] = [&covariance, &conditional].map(|matrix| {
            let error =
                |index: usize| (limits[index] == Limit::Finite).then(|| matrix[(index, index)].sqrt());
            ByName::new(names, (0..names.len()).map(error))
        });
        let wald = |index: usize| WaldTest::new(&names[index], link, fixed.0[index].1, se_hessian.0[index].1);

        let unbounded = (0..names.len()).filter(|&index| matches!(limits[index], Limit::Unbounded(_)));
        let mut separation: Vec<String> = unbounded.map(|index| design.fixed.terms[index].clone()).collect();
        separation.dedup();
        if separation.len() > 1 {
            separation.retain(|term| term != INTERCEPT);
        }
        let repeats: Vec<&str> =
            (0..names.len()).filter(|&at| !all_rows.keeps(at)).map(|at| &*names[at]).collect();
        let flags = [
            (
                !separation.is_empty(),
                format!(
                    "Separation: {} predicts some rows perfectly, so its effect is unbounded and the rest is fitted to the other rows. Test it by likelihood ratio.",
                    separation.join(", ")
                ),
            ),
            (
                !repeats.is_empty(),
                format!(
                    "Left undefined, as constant or a sum of earlier predictors: {}.",
                    repeats.join(", ")
                ),
            ),
            (
                singular,
                "The fit is singular: a variance is 0, or random effects are perfectly correlated.".into(),
            ),
            (!best.converged, "The fit did not converge; simplify the random effects.".into()),
        ];
        warnings.extend(flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1));
        let (log_lik, n_parameters) =
            (best.log_lik + design.log_coefficients, all_rows.rank() + layout.free.len());
        Ok(Self {
            link,
            wald: (0..names.len()).map(wald).collect(),
            fixed,
            se_hessian,
            se_conditional,
            random,
            log_lik,
            aic: 2.0 * (n_parameters as f64 - log_lik),
            n_parameters,
            n_rows: design.rows_used,
            n_rows_left_out: design.rows_left_out,
            singular,
            converged: best.converged,
            separation,
            too_little_data,
            warnings,
            covariance,
        })
    }

    /// Against a model that this one contains. `None` unless that has fewer parameters and as many rows.
    pub fn likelihood_ratio(&self, null: &Self) -> Option<LikelihoodRatio> {
        let df = self.n_parameters.checked_sub(null.n_parameters).filter(|_| self.n_rows == null.n_rows)?;
        LikelihoodRatio::new(self.log_lik, null.log_lik, df)
    }

    /// A weighted sum of named coefficients, such as a difference or a prediction. It is undefined unless
    /// each of them is finite.
    pub fn contrast(&self, name: &str, weights: &[(&str, f64)]) -> WaldTest {
        let sum = || {
            let (mut value, mut mix) = (0.0, DVector::zeros(self.wald.len()));
            for &(coefficient, weight) in weights.iter().filter(|term| term.1 != 0.0) {
                let index = self.wald.iter().position(|test| test.name == coefficient && test.z.is_some())?;
                value += weight * self.fixed.0[index].1?;
                mix[index] += weight;
            }
            Some((value, mix.dot(&(&self.covariance * &mix)).sqrt()))
        };
        let (value, error) = sum().unzip();
        WaldTest::new(name, self.link, value, error)
    }
}

/// Maximises over β and Λ together. Also returns β's covariance with Λ held there.
fn search(link: Link, design: &Design, x: &DMatrix<f64>, layout: &Layout) -> (Maximum, DMatrix<f64>) {
    let [coefficients, _] = regress(link, x, &design.counts, &design.offsets);
    let sds = layout.free.iter().map(|(row, column)| if row == column { START_SD } else { 0.0 });
    let start = DVector::from_vec(coefficients.iter().copied().chain(sds).collect());
    let mut model = Laplace::new(link, &design.counts, &design.offsets, x, layout);
    let mut guess = model.conditional_information(&start).resize(start.len(), start.len(), 0.0);
    for (index, &levels) in (x.ncols()..).zip(&layout.levels) {
        guess[(index, index)] = levels as f64 / START_SD.powi(2);
    }
    let best = maximise(&mut model, start, guess);
    let conditional = covariance(model.conditional_information(&best.at));
    (best, conditional)
}
