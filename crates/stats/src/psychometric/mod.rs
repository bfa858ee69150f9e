//! Psychometric functions with lapses and overdispersion, in the model of Schütt et al. (2016).

mod blocks;
mod grid;
mod model;

use serde::Serialize;

pub use blocks::Block;
use grid::Posterior;
use model::{ETA, GAMMA, LAMBDA, Model, THRESHOLD, WIDTH};
pub use model::{PsychometricTask, Sigmoid};

use crate::optimise::simplex_peak;

/// The work grows with the blocks, and more than this are better pooled.
const MOST_BLOCKS: usize = 1000;
const FEWEST_LEVELS: usize = 3;
const FEWEST_TRIALS: u64 = 40;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct PsychometricParameters<T = f64> {
    /// Where the function has made half its rise: about 75% correct in two-interval trials.
    pub threshold: T,
    /// From 5% to 95% of the rise.
    pub width: T,
    /// The lapse rate.
    pub lambda: T,
    /// The guess rate.
    pub gamma: T,
    /// Overdispersion: 0 for a steady observer.
    pub eta: T,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Psychometric {
    pub sigmoid: Sigmoid,
    /// The posterior's peak.
    pub map: PsychometricParameters,
    pub mean: PsychometricParameters,
    /// Equal-tailed.
    pub credible_95: PsychometricParameters<[f64; 2]>,
    /// Binomial, at the peak. Near the number of blocks if the function fits.
    pub deviance: f64,
    pub blocks: usize,
    pub trials: u64,
    /// The threshold's interval leaves the tested levels, so the prior shapes it.
    pub threshold_outside_range: bool,
    pub too_little_data: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PsychometricError {
    #[error("a psychometric function needs trials at two levels or more")]
    TooFewLevels,
    #[error("a block has more successes than trials, or a level that is not finite")]
    ImpossibleBlock,
    #[error("there are {0} blocks, and the most is {MOST_BLOCKS}; add up the blocks of each level")]
    TooManyBlocks(usize),
}

impl<T> From<[T; 5]> for PsychometricParameters<T> {
    fn from([threshold, width, lambda, gamma, eta]: [T; 5]) -> Self {
        Self { threshold, width, lambda, gamma, eta }
    }
}

impl Psychometric {
    /// Fits the levels as given; take logarithms of sizes first.
    pub fn fit(
        blocks: &[Block],
        task: PsychometricTask,
        sigmoid: Sigmoid,
    ) -> Result<Self, PsychometricError> {
        let model = Model::new(blocks, task, sigmoid)?;
        let posterior = Posterior::of(&model);
        // Rates are mirrored at 0, where their peak often lies.
        let mirror = |mut point: [f64; 5]| {
            [LAMBDA, GAMMA, ETA].into_iter().for_each(|axis| point[axis] = point[axis].abs());
            point
        };
        let climb =
            |start| mirror(simplex_peak(start, posterior.steps(), |at| model.log_density(mirror(at))));
        // A simplex can collapse early, and a fresh one goes on from there.
        let peak = climb(climb(posterior.peak));
        let axes = [THRESHOLD, WIDTH, LAMBDA, GAMMA, ETA];
        let credible_95 = axes.map(|axis| [0.025, 0.975].map(|share| posterior.quantile(axis, share)));

        let trials = model.blocks.iter().map(|block| u64::from(block.trials)).sum();
        let [low, high] = credible_95[THRESHOLD];
        let threshold_outside_range = low < model.levels[0] || high > model.levels[model.levels.len() - 1];
        let too_little_data = model.levels.len() < FEWEST_LEVELS || trials < FEWEST_TRIALS;
        let warnings = [
            (
                threshold_outside_range,
                "The threshold may lie outside the tested levels, where only the prior bounds it.",
            ),
            (too_little_data, "With fewer than 3 levels or 40 trials, the prior shapes the result."),
            (credible_95[ETA][0] > 0.1, "The blocks scatter more than a steady observer's would."),
        ];
        Ok(Self {
            sigmoid,
            map: peak.into(),
            mean: axes.map(|axis| posterior.mean(axis)).into(),
            credible_95: credible_95.into(),
            deviance: model.deviance(peak),
            blocks: model.blocks.len(),
            trials,
            threshold_outside_range,
            too_little_data,
            warnings: warnings.iter().filter(|warning| warning.0).map(|warning| warning.1.into()).collect(),
        })
    }

    /// The chance of a success, on the curve at the posterior's peak.
    pub fn chance(&self, level: f64) -> f64 {
        let PsychometricParameters { threshold, width, lambda, gamma, .. } = self.map;
        model::chance(self.sigmoid.rise((level - threshold) / width), lambda, gamma)
    }

    /// The level at which that curve has made this share of its rise.
    pub fn level_at(&self, share: f64) -> f64 {
        self.map.threshold + self.map.width * self.sigmoid.inverse(share)
    }
}
