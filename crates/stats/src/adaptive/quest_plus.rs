//! QUEST+ (Watson 2017) for a Weibull psychometric function.

use std::{f64::consts::LN_10, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{ProcedureError, require};
use crate::{search::index_of_largest, sums::dot};

/// Stimuli times parameter points. A table of this size takes 160 MB.
const LARGEST_TABLE: f64 = 2e7;
/// An answer that the whole grid holds impossible must not empty the posterior.
const SMALLEST_CHANCE: f64 = 1e-100;
/// Keeps products clear of subnormal numbers, which are slow.
const SMALLEST_MASS: f64 = 1e-180;

/// The unit of stimuli and thresholds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    Log10,
    /// 20 times log10.
    Decibel,
    Linear,
}

/// The prior is uniform over every combination of the four parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QuestPlusGrid {
    pub stimuli: Vec<f64>,
    /// Where the function has made 63% of its rise.
    pub thresholds: Vec<f64>,
    pub slopes: Vec<f64>,
    pub guess_rates: Vec<f64>,
    pub lapse_rates: Vec<f64>,
    pub scale: Scale,
}

/// Posterior means.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct QuestPlusEstimate {
    pub threshold: f64,
    pub threshold_sd: f64,
    pub slope: f64,
    pub guess_rate: f64,
    pub lapse_rate: f64,
    /// The posterior mass on the lowest and the highest threshold. If it is large, the grid is too narrow.
    pub edge_mass: f64,
}

#[derive(Clone, Debug)]
pub struct QuestPlus {
    tables: Arc<Tables>,
    /// For each curve, for each pair of asymptotes.
    posterior: Vec<f64>,
}

#[derive(Debug)]
struct Tables {
    grid: QuestPlusGrid,
    /// Threshold and slope.
    curves: Vec<[f64; 2]>,
    /// Guess rate and lapse rate.
    asymptotes: Vec<[f64; 2]>,
    /// For each stimulus, the share of each curve's rise that is still to come.
    shortfalls: Vec<f64>,
    /// For each stimulus, the entropy of the answer at each parameter point.
    answer_entropies: Vec<f64>,
}

impl QuestPlusGrid {
    pub fn check(&self) -> Result<(), ProcedureError> {
        let lists = [&self.stimuli, &self.thresholds, &self.slopes, &self.guess_rates, &self.lapse_rates];
        require(lists.iter().all(|list| !list.is_empty()), "each list of the QUEST+ grid needs a value")?;
        require(lists.iter().copied().flatten().all(|x| x.is_finite()), "QUEST+ needs finite values")?;
        require(
            lists.iter().map(|list| list.len() as f64).product::<f64>() <= LARGEST_TABLE,
            "the QUEST+ grid has more than 20 million combinations of stimulus and parameters",
        )?;
        require(self.slopes.iter().all(|&slope| slope > 0.0), "slopes must be above 0")?;
        require(
            pairs(&self.guess_rates, &self.lapse_rates)
                .iter()
                .all(|&[guess, lapse]| guess >= 0.0 && lapse >= 0.0 && guess + lapse < 1.0),
            "guess and lapse rates must be at least 0 and add up to less than 1",
        )?;
        require(
            self.scale != Scale::Linear
                || (self.thresholds.iter().all(|&x| x > 0.0) && self.stimuli.iter().all(|&x| x >= 0.0)),
            "on a linear scale, thresholds must be above 0 and stimuli at least 0",
        )
    }
}

impl Scale {
    fn shortfall(self, stimulus: f64, [threshold, slope]: [f64; 2]) -> f64 {
        libm::exp(-match self {
            Self::Log10 => libm::exp(LN_10 * slope * (stimulus - threshold)),
            Self::Decibel => libm::exp(LN_10 * slope * (stimulus - threshold) / 20.0),
            Self::Linear => libm::pow(stimulus.max(0.0) / threshold, slope),
        })
    }
}

impl QuestPlus {
    /// Panics on a grid that fails [`QuestPlusGrid::check`]. Clones share the tables, so they are cheap.
    pub fn new(grid: &QuestPlusGrid) -> Self {
        grid.check().expect("the grid was checked");
        let curves = pairs(&grid.thresholds, &grid.slopes);
        let asymptotes = pairs(&grid.guess_rates, &grid.lapse_rates);
        let shortfalls: Vec<f64> = (grid.stimuli.iter())
            .flat_map(|&stimulus| curves.iter().map(move |&curve| grid.scale.shortfall(stimulus, curve)))
            .collect();
        let answer_entropies = (shortfalls.iter())
            .flat_map(|&left| asymptotes.iter().map(move |&pair| answer_entropy(chance_wrong(left, pair))))
            .collect();
        let points = curves.len() * asymptotes.len();
        Self {
            tables: Arc::new(Tables { grid: grid.clone(), curves, asymptotes, shortfalls, answer_entropies }),
            posterior: vec![1.0 / points as f64; points],
        }
    }

    /// The stimulus that leaves the least entropy to be expected; the first, among equals.
    pub fn next_stimulus(&self) -> f64 {
        self.tables.grid.stimuli[index_of_largest(self.information_nats())]
    }

    /// The posterior's entropy to be expected after an answer to the next stimulus.
    pub fn expected_entropy_nats(&self) -> f64 {
        let now: f64 = self.posterior.iter().map(|&mass| entropy_term(mass)).sum();
        now - self.information_nats().fold(f64::MIN, f64::max)
    }

    /// Takes the stimulus that was shown, which need not be on the grid. NaN teaches nothing.
    pub fn update(&mut self, stimulus: f64, correct: bool) {
        if stimulus.is_nan() {
            return;
        }
        let Tables { grid, curves, asymptotes, .. } = &*self.tables;
        let mut total = 0.0;
        for (masses, &curve) in self.posterior.chunks_exact_mut(asymptotes.len()).zip(curves) {
            let shortfall = grid.scale.shortfall(stimulus, curve);
            for (mass, &pair) in masses.iter_mut().zip(asymptotes) {
                let wrong = chance_wrong(shortfall, pair);
                *mass *= if correct { 1.0 - wrong } else { wrong }.max(SMALLEST_CHANCE);
                total += *mass;
            }
        }
        self.posterior.iter_mut().for_each(|mass| *mass = (*mass / total).max(SMALLEST_MASS));
    }

    pub fn estimate(&self) -> QuestPlusEstimate {
        let Tables { grid, curves, asymptotes, .. } = &*self.tables;
        let mean = |of: &dyn Fn([f64; 2], [f64; 2]) -> f64| -> f64 {
            let points = curves.iter().flat_map(|&curve| asymptotes.iter().map(move |&pair| of(curve, pair)));
            points.zip(&self.posterior).map(|(value, mass)| value * mass).sum()
        };
        let threshold = mean(&|curve, _| curve[0]);
        let edges = [f64::min, f64::max].map(|pick| grid.thresholds.iter().copied().reduce(pick));
        QuestPlusEstimate {
            threshold,
            threshold_sd: mean(&|curve, _| (curve[0] - threshold) * (curve[0] - threshold)).sqrt(),
            slope: mean(&|curve, _| curve[1]),
            guess_rate: mean(&|_, pair| pair[0]),
            lapse_rate: mean(&|_, pair| pair[1]),
            edge_mass: mean(&|curve, _| f64::from(edges.contains(&Some(curve[0])))),
        }
    }

    /// What each stimulus teaches. Mutual information is symmetric, so this is the entropy of the answer
    /// less its mean entropy given the parameters, which needs no logarithm per grid point.
    fn information_nats(&self) -> impl Iterator<Item = f64> {
        let Tables { curves, asymptotes, shortfalls, answer_entropies, .. } = &*self.tables;
        let (mut lapse, mut rises) = (0.0, vec![0.0; curves.len()]);
        for (masses, rise) in self.posterior.chunks_exact(asymptotes.len()).zip(&mut rises) {
            for (mass, [guess_rate, lapse_rate]) in masses.iter().zip(asymptotes) {
                lapse += mass * lapse_rate;
                *rise += mass * (1.0 - guess_rate - lapse_rate);
            }
        }
        shortfalls.chunks_exact(curves.len()).zip(answer_entropies.chunks_exact(self.posterior.len())).map(
            move |(shortfalls, entropies)| {
                answer_entropy(lapse + dot(&rises, shortfalls)) - dot(&self.posterior, entropies)
            },
        )
    }
}

fn pairs(first: &[f64], second: &[f64]) -> Vec<[f64; 2]> {
    first.iter().flat_map(|&a| second.iter().map(move |&b| [a, b])).collect()
}

fn chance_wrong(shortfall: f64, [guess_rate, lapse_rate]: [f64; 2]) -> f64 {
    lapse_rate + (1.0 - guess_rate - lapse_rate) * shortfall
}

fn answer_entropy(chance: f64) -> f64 {
    entropy_term(chance) + entropy_term(1.0 - chance)
}

fn entropy_term(chance: f64) -> f64 {
    if chance > 0.0 { -chance * libm::log(chance) } else { 0.0 }
}
