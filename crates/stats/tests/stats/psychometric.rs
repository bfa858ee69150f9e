//! Psychometric functions.

use rand::RngExt;
use terragaze_stats::{Block, Link, Psychometric, PsychometricError, PsychometricTask, Sigmoid};

use crate::{assert_near, seeded, successes};

const TWO_INTERVALS: PsychometricTask = PsychometricTask::ForcedChoice(2);

/// Threshold 2, width 1.5.
fn rise(level: f64) -> f64 {
    Link::Probit.chance((level - 2.0) / 1.5 * 3.2897)
}

fn blocks(trials: u32, seed: u64, chance: impl Fn(f64) -> f64) -> Vec<Block> {
    let mut rng = seeded(seed);
    let block = |level| Block { level, successes: successes(trials, chance(level), &mut rng), trials };
    (0..9).map(|step| f64::from(step) / 2.0).map(block).collect()
}

#[test]
fn many_trials_give_back_every_parameter() {
    let blocks = blocks(4000, 8, |level| 0.1 + 0.85 * rise(level));
    let fit = Psychometric::fit(&blocks, PsychometricTask::YesNo, Sigmoid::Norm).unwrap();
    assert_near(fit.map.threshold, 2.0, 0.03);
    assert_near(fit.map.width, 1.5, 0.1);
    assert_near(fit.map.gamma, 0.1, 0.01);
    assert_near(fit.map.lambda, 0.05, 0.01);
    assert!(fit.deviance < 20.0 && fit.warnings.is_empty(), "{fit:?}");
}

#[test]
fn width_spans_the_same_rise_for_every_sigmoid() {
    for sigmoid in [Sigmoid::Norm, Sigmoid::Logistic, Sigmoid::Gumbel] {
        let fit = Psychometric::fit(&blocks(50, 9, |level| 0.5 + 0.48 * rise(level)), TWO_INTERVALS, sigmoid)
            .unwrap();
        assert_near(fit.level_at(0.95) - fit.level_at(0.05), fit.map.width, 1e-9);
        assert_near(fit.chance(fit.level_at(0.8)), 0.5 + 0.8 * (0.5 - fit.map.lambda), 1e-9);
        let [low, high] = fit.credible_95.threshold;
        assert!(low < 2.0 && 2.0 < high && high - low < 1.0, "{fit:?}");
    }
}

#[test]
fn trials_at_scattered_levels_are_pooled_without_moving_the_threshold() {
    let mut rng = seeded(10);
    let blocks = Block::pool((0..5000).map(|_| {
        let level = rng.random_range(0.0..4.0);
        (level, rng.random_bool(0.5 + 0.48 * rise(level)))
    }));
    assert!(blocks.len() <= 60 && blocks.iter().map(|block| block.trials).sum::<u32>() == 5000);
    assert_near(Psychometric::fit(&blocks, TWO_INTERVALS, Sigmoid::Norm).unwrap().mean.threshold, 2.0, 0.08);
}

#[test]
fn weak_data_are_flagged_and_impossible_data_refused() {
    let fit = |blocks: &[Block]| Psychometric::fit(blocks, TWO_INTERVALS, Sigmoid::Norm);
    assert!(fit(&blocks(40, 11, |_| 0.5)).unwrap().threshold_outside_range);
    let perfect = fit(&blocks(2, 11, |_| 1.0)).unwrap();
    assert!(perfect.threshold_outside_range && perfect.too_little_data && perfect.deviance.is_finite());
    assert_eq!(fit(&blocks(40, 11, rise)[..1]), Err(PsychometricError::TooFewLevels));
    assert_eq!(
        fit(&[Block { level: 0.0, successes: 3, trials: 2 }]),
        Err(PsychometricError::ImpossibleBlock)
    );
}
