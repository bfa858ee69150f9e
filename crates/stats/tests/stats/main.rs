//! Tests of the estimators through the public interface.

mod adaptive;
mod fixtures;
mod forced_choice;
mod glmm;
mod point_process;
mod preference;
mod psychometric;
mod ratings;
mod same_different;
mod simple;
mod window;

use rand::{Rng, RngExt, SeedableRng, rngs::ChaCha8Rng};

fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

fn gaussian(rng: &mut impl Rng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt() * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

fn successes(trials: u32, chance: f64, rng: &mut impl Rng) -> u32 {
    (0..trials).map(|_| u32::from(rng.random_bool(chance))).sum()
}

fn covers(estimate: terragaze_stats::Estimate, truth: f64) -> bool {
    (estimate.low.unwrap()..=estimate.high.unwrap()).contains(&truth)
}

#[track_caller]
fn assert_near(actual: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let actual = actual.into().expect("the value is defined");
    assert!(actual == expected || (actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
