//! A group's d′, with an interval over its participants.

use rand::Rng;

use crate::{
    Bootstrap, Differencing, Estimate, FEWEST_TO_RESAMPLE, PairCounts,
    differencing::{bounds_d_prime, profile_log_lik},
    search::index_of_largest,
};

/// Resamples are fitted on a grid, so that each person's likelihood is computed only once.
const GRID_STEPS_PER_UNIT: f64 = 100.0;
const GRID_POINTS: u32 = 1201;

/// One d′ with a criterion for each person, and its 95% interval.
///
/// The interval is a bootstrap of participants. It is never narrower than the profile likelihood interval,
/// because resamples that all land on 0 or on infinity would claim a certainty that the trials cannot give.
pub fn group_d_prime(people: &[PairCounts], rng: &mut impl Rng) -> Estimate {
    group_d_prime_at(people, 0.95, rng)
}

/// At another level. Equivalence needs the upper limit at 0.9.
pub fn group_d_prime_at(people: &[PairCounts], level: f64, rng: &mut impl Rng) -> Estimate {
    let Some(fit) = Differencing::fit(people) else { return Estimate::default() };
    if fit.people().len() < FEWEST_TO_RESAMPLE {
        return Estimate { value: Some(fit.d_prime), ..Estimate::default() };
    }
    let (profile, resampled) = (fit.profile(level), resample(fit.people(), level, rng));
    Estimate {
        low: profile.low.zip(resampled.low).map(|(a, b)| a.min(b)),
        high: profile.high.zip(resampled.high).map(|(a, b)| a.max(b)),
        ..profile
    }
}

fn resample(people: &[PairCounts], level: f64, rng: &mut impl Rng) -> Estimate {
    let curve = |counts| -> Vec<f64> {
        (0..GRID_POINTS).map(|step| profile_log_lik(counts, f64::from(step) / GRID_STEPS_PER_UNIT)).collect()
    };
    let curves: Vec<_> = people.iter().map(|counts| (curve(counts), bounds_d_prime(counts))).collect();
    Bootstrap { level, ..Bootstrap::default() }.interval(&curves, rng, |sample| {
        let mut joint = vec![0.0; GRID_POINTS as usize];
        for (curve, _) in sample {
            joint.iter_mut().zip(curve).for_each(|(sum, log_lik)| *sum += log_lik);
        }
        let best = index_of_largest(joint.into_iter()) as f64 / GRID_STEPS_PER_UNIT;
        Some(if sample.iter().any(|(_, bounds)| *bounds) { best } else { f64::INFINITY })
    })
}
