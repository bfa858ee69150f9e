//! The sigmoids, the beta-binomial likelihood and the priors.

use std::f64::consts::{LN_2, PI};

use libm::lgamma;
use serde::Serialize;

use super::{Block, MOST_BLOCKS, PsychometricError};
use crate::normal::{phi, z};

pub(super) const THRESHOLD: usize = 0;
pub(super) const WIDTH: usize = 1;
pub(super) const LAMBDA: usize = 2;
pub(super) const GAMMA: usize = 3;
pub(super) const ETA: usize = 4;

/// Each sigmoid's distance from 5% to 95%.
const NORMAL_WIDTH: f64 = 3.289_707_253_902_945;
const LOGISTIC_WIDTH: f64 = 5.888_877_958_332_881;
const GUMBEL_WIDTH: f64 = 4.067_383_949_407_114;
/// Below this overdispersion the counts are binomial, and differences of log-gamma are mostly rounding.
const SMALLEST_ETA: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PsychometricTask {
    /// The guess rate is 1 over this number of alternatives, which is at least 2.
    ForcedChoice(u32),
    /// The guess rate is estimated.
    YesNo,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sigmoid {
    #[default]
    Norm,
    Logistic,
    /// A Weibull function, on logarithmic levels.
    Gumbel,
}

impl Sigmoid {
    /// `widths` counts from the threshold.
    pub(super) fn rise(self, widths: f64) -> f64 {
        match self {
            Self::Norm => phi(NORMAL_WIDTH * widths),
            Self::Logistic => 1.0 / (1.0 + (-LOGISTIC_WIDTH * widths).exp()),
            Self::Gumbel => -(-LN_2 * (GUMBEL_WIDTH * widths).exp()).exp_m1(),
        }
    }

    pub(super) fn inverse(self, rise: f64) -> f64 {
        match self {
            Self::Norm => z(rise) / NORMAL_WIDTH,
            Self::Logistic => (rise / (1.0 - rise)).ln() / LOGISTIC_WIDTH,
            Self::Gumbel => (-(1.0 - rise).log2()).ln() / GUMBEL_WIDTH,
        }
    }
}

pub(super) struct Model {
    pub blocks: Vec<Block>,
    /// Distinct and rising.
    pub levels: Vec<f64>,
    pub sigmoid: Sigmoid,
    /// Where each parameter's prior ends.
    pub bounds: [[f64; 2]; 5],
}

impl Model {
    pub fn new(
        blocks: &[Block],
        task: PsychometricTask,
        sigmoid: Sigmoid,
    ) -> Result<Self, PsychometricError> {
        if blocks.iter().any(|block| block.successes > block.trials || !block.level.is_finite()) {
            return Err(PsychometricError::ImpossibleBlock);
        }
        let blocks: Vec<Block> = blocks.iter().copied().filter(|block| block.trials > 0).collect();
        if blocks.len() > MOST_BLOCKS {
            return Err(PsychometricError::TooManyBlocks(blocks.len()));
        }
        let mut levels: Vec<f64> = blocks.iter().map(|block| block.level).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        let spacing = levels.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min);
        let spacing = spacing.ok_or(PsychometricError::TooFewLevels)?;
        let (lowest, highest) = (levels[0], levels[levels.len() - 1]);
        let range = highest - lowest;
        let gamma = match task {
            PsychometricTask::ForcedChoice(alternatives) => [1.0 / f64::from(alternatives.max(2)); 2],
            PsychometricTask::YesNo => [0.0, 0.5],
        };
        let threshold = [lowest - range / 2.0, highest + range / 2.0];
        let bounds = [threshold, [spacing, 3.0 * range], [0.0, 0.5], gamma, [0.0, 1.0 - 1e-10]];
        Ok(Self { blocks, levels, sigmoid, bounds })
    }

    pub fn log_prior(&self, axis: usize, value: f64) -> f64 {
        let [least, most] = self.bounds[axis];
        if !(least..=most).contains(&value) {
            return f64::NEG_INFINITY;
        }
        let range = self.bounds[WIDTH][1] / 3.0;
        let ramp = |share: f64| ((1.0 - (PI * share.min(1.0)).cos()) / 2.0).ln();
        match axis {
            THRESHOLD => ramp((value - least).min(most - value) / (range / 2.0)),
            WIDTH if value < range => ramp(value / least - 1.0),
            WIDTH => ramp((most - value) / (2.0 * range)),
            // Beta(1, 10).
            _ => 9.0 * (-value).ln_1p(),
        }
    }

    /// Of the posterior, up to a constant.
    pub fn log_density(&self, point: [f64; 5]) -> f64 {
        let log_prior: f64 = (0..5).map(|axis| self.log_prior(axis, point[axis])).sum();
        if log_prior == f64::NEG_INFINITY {
            return log_prior;
        }
        let log_lik = |block| {
            let chance = self.chance(block, point);
            Scatter::new(block, point[ETA]).log_lik([chance, 1.0 - chance])
        };
        log_prior + self.blocks.iter().map(log_lik).sum::<f64>()
    }

    pub fn deviance(&self, point: [f64; 5]) -> f64 {
        let shortfall = |block: &Block| {
            let chance = self.chance(block, point);
            saturated_log_lik(block) - Scatter::new(block, 0.0).log_lik([chance, 1.0 - chance])
        };
        2.0 * self.blocks.iter().map(shortfall).sum::<f64>()
    }

    fn chance(&self, block: &Block, [threshold, width, lambda, gamma, _]: [f64; 5]) -> f64 {
        chance(self.sigmoid.rise((block.level - threshold) / width), lambda, gamma)
    }
}

pub(super) fn chance(rise: f64, lambda: f64, gamma: f64) -> f64 {
    gamma + (1.0 - gamma - lambda) * rise
}

/// At the block's own proportion, which no curve can better.
pub(super) fn saturated_log_lik(block: &Block) -> f64 {
    let proportion = f64::from(block.successes) / f64::from(block.trials);
    Scatter::new(block, 0.0).log_lik([proportion, 1.0 - proportion])
}

/// One block's likelihood at one overdispersion.
pub(super) struct Scatter {
    counts: [f64; 2],
    /// The sum of the beta distribution's shapes, and the part of the log-likelihood that only it decides.
    beta: Option<(f64, f64)>,
}

impl Scatter {
    pub fn new(block: &Block, eta: f64) -> Self {
        let beta = (eta > SMALLEST_ETA && block.trials > 1).then(|| {
            let shapes = 1.0 / (eta * eta) - 1.0;
            (shapes, lgamma(shapes) - lgamma(shapes + f64::from(block.trials)))
        });
        Self { counts: [block.successes, block.trials - block.successes].map(f64::from), beta }
    }

    /// Takes the chances of a success and of a failure, and leaves out the binomial coefficient.
    pub fn log_lik(&self, chances: [f64; 2]) -> f64 {
        let outcomes = self.counts.into_iter().zip(chances).filter(|(count, _)| *count > 0.0);
        match self.beta {
            None => outcomes.map(|(count, chance)| count * chance.ln()).sum(),
            Some((shapes, constant)) => outcomes.fold(constant, |sum, (count, chance)| {
                sum + lgamma(count + chance * shapes) - lgamma(chance * shapes)
            }),
        }
    }
}
