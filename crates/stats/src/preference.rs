//! Thurstone scaling of paired preferences, in just-objectionable differences (JOD).

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use serde::Serialize;

use crate::{
    Bootstrap, Estimate,
    normal::log_phi,
    optimise::{Likelihood, maximise},
};

/// Makes one JOD a preference of 75%.
const SPREAD_JOD: f64 = 1.4826;
const PRIOR_FLOOR: f64 = 0.1;
/// A standard error this large means that nothing stopped the value from growing.
const OPEN_ERROR_JOD: f64 = 30.0;

/// How often each condition was preferred to each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Preferences(DMatrix<f64>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum JodPrior {
    /// Maximum likelihood. Unanimous preferences can make values infinite.
    None,
    /// pwcmp's prior, which favours distances like the others in the experiment.
    Gaussian,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no chain of comparisons links {} of the conditions to the reference", unlinked.len())]
pub struct Disconnected {
    pub unlinked: Vec<usize>,
}

impl Preferences {
    pub fn new(conditions: usize) -> Self {
        Self(DMatrix::zeros(conditions, conditions))
    }

    /// A tie can be added as half a vote each way. A condition's comparison with itself is ignored.
    pub fn add(&mut self, preferred: usize, other: usize, count: f64) {
        if preferred != other {
            self.0[(preferred, other)] += count;
        }
    }

    /// Each condition's value, with the reference at 0. The 95% intervals take every vote as independent.
    pub fn scale(&self, reference: usize, prior: JodPrior) -> Result<Vec<Estimate>, Disconnected> {
        let wins = &self.0;
        let linked = reachable(&(wins + wins.transpose()), reference);
        let unlinked: Vec<usize> = (0..wins.nrows()).filter(|&condition| !linked[condition]).collect();
        if !unlinked.is_empty() {
            return Err(Disconnected { unlinked });
        }
        // Without a prior, a value is finite only if chains of wins lead both to and from the reference.
        let (below, above) = (reachable(wins, reference), reachable(&wins.transpose(), reference));
        let finite = |condition: usize| below[condition] && above[condition];
        let mut scale: Vec<Estimate> = (0..wins.nrows())
            .map(|condition| match (below[condition], above[condition]) {
                (true, true) => Some(0.0),
                (true, false) => Some(f64::NEG_INFINITY),
                (false, true) => Some(f64::INFINITY),
                (false, false) => None,
            })
            .map(|value| Estimate::wald(value, None))
            .collect();
        let others = (0..wins.nrows()).filter(|&other| other != reference);
        let free: Vec<usize> = others.filter(|&other| prior == JodPrior::Gaussian || finite(other)).collect();
        let mut model = Thurstone::new(wins, &[&free[..], &[reference]].concat(), prior);
        let start = DVector::zeros(free.len());
        let guess = model.information_of_votes();
        let fit = maximise(&mut model, start, guess);
        // The prior's objective counts every vote twice, once in each ordered pair.
        let repeats = if prior == JodPrior::Gaussian { 2.0 } else { 1.0 };
        for (index, &condition) in free.iter().enumerate() {
            let error = (repeats * fit.covariance[(index, index)]).sqrt();
            if finite(condition) || error < OPEN_ERROR_JOD {
                scale[condition] =
                    Estimate::wald(Some(fit.at[index]), Some(error).filter(|&e| e < OPEN_ERROR_JOD));
            }
        }
        Ok(scale)
    }

    /// The scale of everyone's votes together, with intervals from a bootstrap of participants.
    pub fn scale_group(
        people: &[Self],
        reference: usize,
        prior: JodPrior,
        rng: &mut impl Rng,
    ) -> Result<Vec<Estimate>, Disconnected> {
        Self::scale_group_with_progress(people, reference, prior, rng, |_| ())
    }

    /// Calls `step` for each fit, with their number.
    pub fn scale_group_with_progress(
        people: &[Self],
        reference: usize,
        prior: JodPrior,
        rng: &mut impl Rng,
        step: impl Fn(usize),
    ) -> Result<Vec<Estimate>, Disconnected> {
        let Some(conditions) = people.first().map(|person| person.0.nrows()) else { return Ok(Vec::new()) };
        let scale = |sample: &[&Self]| {
            step(Bootstrap::default().resamples + 2);
            let together = sample.iter().fold(Self::new(conditions), |sum, person| Self(sum.0 + &person.0));
            together.scale(reference, prior)
        };
        scale(&people.iter().collect::<Vec<_>>())?;
        Ok(Bootstrap::default().intervals(people, rng, |sample| match scale(sample) {
            Ok(scale) => scale.iter().map(|estimate| estimate.value).collect(),
            Err(_) => vec![None; conditions],
        }))
    }
}

fn reachable(links: &DMatrix<f64>, start: usize) -> Vec<bool> {
    let (mut reached, mut open) = (vec![false; links.nrows()], vec![start]);
    while let Some(from) = open.pop() {
        if !std::mem::replace(&mut reached[from], true) {
            open.extend((0..links.ncols()).filter(|&to| links[(from, to)] > 0.0));
        }
    }
    reached
}

struct Thurstone {
    /// The last is the reference.
    conditions: usize,
    /// Ordered pairs, each with the votes for its first and for its second condition.
    pairs: Vec<([usize; 2], [f64; 2])>,
    /// For the prior: each distinct split of votes, never unanimous, and how many pairs have it.
    splits: Vec<([f64; 2], f64)>,
}

impl Thurstone {
    fn new(wins: &DMatrix<f64>, members: &[usize], prior: JodPrior) -> Self {
        let wins = wins.select_rows(members).select_columns(members);
        let pairs = (0..members.len()).flat_map(|a| (0..members.len()).map(move |b| [a, b]));
        let pairs = pairs.map(|[a, b]| ([a, b], [wins[(a, b)], wins[(b, a)]]));
        let counts = |([a, b], votes): &([usize; 2], [f64; 2])| {
            votes[0] + votes[1] > 0.0 && (a < b || prior == JodPrior::Gaussian)
        };
        let pairs: Vec<_> = pairs.filter(counts).collect();
        let softened = |[a, b]: [f64; 2]| match (a, b) {
            (0.0, _) => [b.min(1.0), (b - 1.0).max(0.0)],
            (_, 0.0) => [(a - 1.0).max(0.0), a.min(1.0)],
            _ => [a, b],
        };
        let mut votes: Vec<_> =
            pairs.iter().filter(|_| prior == JodPrior::Gaussian).map(|pair| softened(pair.1)).collect();
        votes.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let splits = votes.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len() as f64)).collect();
        Self { conditions: members.len(), pairs, splits }
    }

    /// Where all conditions are equal.
    fn information_of_votes(&self) -> DMatrix<f64> {
        let mut information = DMatrix::zeros(self.conditions, self.conditions);
        for &([a, b], votes) in &self.pairs {
            let weight = (votes[0] + votes[1]) * (log_phi(0.0).1 / SPREAD_JOD).powi(2);
            for (cell, sign) in [((a, a), 1.0), ((b, b), 1.0), ((a, b), -1.0), ((b, a), -1.0)] {
                information[cell] += sign * weight;
            }
        }
        information.resize(self.conditions - 1, self.conditions - 1, 0.0)
    }

    /// Each pair's votes are shared out among the pairs whose distance could have given them, and a
    /// distance is as plausible as its shares add up to. Adds to the slopes, and returns the log prior.
    fn log_prior(&self, chances: &[Chances], slopes: &mut [f64]) -> f64 {
        let fit = |a: usize, b: usize| chances[a].of(self.splits[b].0);
        let mut shares = DMatrix::from_fn(self.pairs.len(), self.splits.len(), |a, b| fit(a, b).0);
        for mut column in shares.column_iter_mut() {
            let best = column.max();
            column.apply(|log_lik| *log_lik = (*log_lik - best).exp());
            column /= column.sum();
        }
        let repeats = DVector::from_iterator(self.splits.len(), self.splits.iter().map(|split| split.1));
        let plausibility = (&shares * &repeats).add_scalar(PRIOR_FLOOR);
        let worth = plausibility.map(f64::recip);
        for (b, column) in shares.column_iter().enumerate() {
            let mean_worth = column.dot(&worth);
            for (a, slope) in slopes.iter_mut().enumerate() {
                *slope += repeats[b] * column[a] * (worth[a] - mean_worth) * fit(a, b).1;
            }
        }
        plausibility.map(f64::ln).sum()
    }
}

/// The log chance of a vote each way, with its slope.
struct Chances([(f64, f64); 2]);

impl Chances {
    /// The log-likelihood of these votes, and its slope along the pair's distance.
    fn of(&self, [first, second]: [f64; 2]) -> (f64, f64) {
        let [(log_first, slope_first), (log_second, slope_second)] = self.0;
        (first * log_first + second * log_second, (first * slope_first - second * slope_second) / SPREAD_JOD)
    }
}

impl Likelihood for Thurstone {
    fn evaluate(&mut self, at: &DVector<f64>) -> (f64, DVector<f64>) {
        let values = at.push(0.0);
        let chances: Vec<Chances> = (self.pairs.iter())
            .map(|&([a, b], _)| (values[a] - values[b]) / SPREAD_JOD)
            .map(|distance| Chances([log_phi(distance), log_phi(-distance)]))
            .collect();
        let (log_liks, mut slopes): (Vec<f64>, Vec<f64>) =
            chances.iter().zip(&self.pairs).map(|(chances, pair)| chances.of(pair.1)).unzip();
        let log_prior = if self.splits.is_empty() { 0.0 } else { self.log_prior(&chances, &mut slopes) };
        let mut gradient = DVector::zeros(self.conditions);
        for (&([a, b], _), slope) in self.pairs.iter().zip(slopes) {
            gradient[a] += slope;
            gradient[b] -= slope;
        }
        (log_liks.iter().sum::<f64>() + log_prior, gradient.remove_row(at.len()))
    }
}
