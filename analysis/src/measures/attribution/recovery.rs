//! Tests the model on the study's own events: simulated people whose truth is known press to them, and are fitted.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::{Exp1, StandardNormal};
use rayon::prelude::*;
use terragaze_stats::{PointProcess, PointProcessFit, PressTrial};

use super::DEAD_TIME_S;
use crate::measures::{detection::logistic, median};

pub(crate) const SIMULATIONS: u64 = 20;
pub(crate) const TOLERANCE_PERCENT: f64 = 15.0;
pub(crate) const LEAST_RECOVERED_PERCENT: f64 = 80.0;
/// People differ in ways that the model ignores: the standard deviations of their log odds and log reaction time.
const SENSITIVITY_SD: f64 = 0.5;
const SPEED_SD: f64 = 0.15;
/// Stands in for an unbounded coefficient.
const LARGEST_LOG_ODDS: f64 = 10.0;

pub(super) struct Recovered {
    pub percent: f64,
    pub ratio: Option<f64>,
}

pub(super) fn is_near(estimate: f64, truth: f64) -> bool {
    (estimate / truth - 1.0).abs() <= TOLERANCE_PERCENT / 100.0
}

/// For each predictor. The truth is what was fitted to the real presses.
pub(super) fn simulate(
    model: &PointProcess,
    fit: &PointProcessFit,
    people: &[Vec<PressTrial>],
    seed: u64,
) -> Vec<Recovered> {
    let bounded = |value: f64| if value.is_finite() { value } else { LARGEST_LOG_ODDS.copysign(value) };
    let mut truth: Vec<f64> =
        fit.intervals.iter().map(|estimate| estimate.value.map_or(0.0, bounded)).collect();
    truth.pop();
    let false_alarms_per_s = fit.intervals[truth.len()].value.map_or(0.0, f64::exp).min(1.0 / DEAD_TIME_S);
    let one_study = |number: u64| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(number + 1);
        let people: Vec<_> = people
            .iter()
            .map(|trials| one_person(model, &truth, false_alarms_per_s, trials, &mut rng))
            .collect();
        model.fit(&people, &mut rng).ok().filter(|fit| fit.converged)
    };
    let fits: Vec<_> = (0..SIMULATIONS).into_par_iter().filter_map(one_study).collect();
    let recovered = |index: usize| {
        let estimates = || fits.iter().filter_map(|fit| fit.intervals[index].value);
        Recovered {
            // A failed fit counts as a miss.
            percent: 100.0 * estimates().filter(|&estimate| is_near(estimate, truth[index])).count() as f64
                / SIMULATIONS as f64,
            ratio: median(estimates().map(|estimate| estimate / truth[index]))
                .filter(|ratio| ratio.is_finite()),
        }
    };
    (1..truth.len()).map(recovered).collect()
}

fn one_person(
    model: &PointProcess,
    truth: &[f64],
    false_alarms_per_s: f64,
    trials: &[PressTrial],
    rng: &mut ChaCha8Rng,
) -> Vec<PressTrial> {
    let [sensitivity, slowness] =
        [SENSITIVITY_SD, SPEED_SD].map(|sd| sd * rng.sample::<f64, _>(StandardNormal));
    let kernel = model.kernel;
    let answer = |trial: &PressTrial| {
        let mut presses_s = Vec::new();
        for (t_s, covariates) in trial.events_s.iter().zip(trial.covariates.chunks_exact(truth.len() - 1)) {
            let log_odds: f64 = covariates.iter().zip(&truth[1..]).map(|(x, slope)| x * slope).sum();
            if rng.random::<f64>() < logistic(truth[0] + sensitivity + log_odds) {
                let spread = kernel.sigma * rng.sample::<f64, _>(StandardNormal);
                presses_s.push(t_s + kernel.shift_s + (kernel.mu + slowness + spread).exp());
            }
        }
        let gaps_s = std::iter::repeat_with(|| rng.sample::<f64, _>(Exp1) / false_alarms_per_s);
        presses_s.extend(gaps_s.scan(0.0, |t_s, gap_s| {
            *t_s += gap_s;
            (*t_s < trial.duration_s).then_some(*t_s)
        }));
        presses_s.sort_by(f64::total_cmp);
        presses_s.dedup_by(|later_s, kept_s| *later_s - *kept_s < DEAD_TIME_S);
        PressTrial { presses_s, ..trial.clone() }
    };
    trials.iter().map(answer).collect()
}
