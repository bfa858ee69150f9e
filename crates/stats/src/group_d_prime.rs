//! A group's d′, with an interval over its participants.

use rand::Rng;

use crate::{
    Differencing, Estimate, PairCounts,
    differencing::{bounds_d_prime, profile_log_lik},
    mean::t_975,
    normal::phi,
    search::index_of_largest,
};

/// With fewer people, even the range from the lowest to the highest is far from a 95% interval.
pub const FEWEST_TO_RESAMPLE: usize = 5;
const RESAMPLES: usize = 1999;
/// Resamples are fitted on a grid, so that each person's likelihood is computed only once.
const GRID_STEPS_PER_UNIT: f64 = 100.0;
const GRID_POINTS: u32 = 1201;

/// One d′ with a criterion for each person, and its 95% interval.
///
/// The interval is a bootstrap of participants. It is never narrower than the profile likelihood interval,
/// because resamples that all land on 0 or on infinity would claim a certainty that the trials cannot give.
pub fn group_d_prime(people: &[PairCounts], rng: &mut impl Rng) -> Estimate {
    let Some(fit) = Differencing::fit(people) else { return Estimate::default() };
    if fit.people().len() < FEWEST_TO_RESAMPLE {
        return Estimate { value: Some(fit.d_prime), ..Estimate::default() };
    }
    let (profile, [low, high]) = (fit.profile(0.95), bootstrap(fit.people(), rng));
    Estimate {
        low: profile.low.map(|limit| limit.min(low)),
        high: profile.high.map(|limit| limit.max(high)),
        ..profile
    }
}

fn bootstrap(people: &[PairCounts], rng: &mut impl Rng) -> [f64; 2] {
    let curve = |counts| -> Vec<f64> {
        (0..GRID_POINTS).map(|step| profile_log_lik(counts, f64::from(step) / GRID_STEPS_PER_UNIT)).collect()
    };
    let curves: Vec<_> = people.iter().map(curve).collect();
    let resample = |_| {
        let (mut joint, mut bounded) = (vec![0.0; GRID_POINTS as usize], false);
        for _ in people {
            let person = (rng.next_u64() % people.len() as u64) as usize;
            joint.iter_mut().zip(&curves[person]).for_each(|(sum, log_lik)| *sum += log_lik);
            bounded |= bounds_d_prime(&people[person]);
        }
        if bounded { index_of_largest(joint.into_iter()) as f64 / GRID_STEPS_PER_UNIT } else { f64::INFINITY }
    };
    let mut estimates: Vec<f64> = (0..RESAMPLES).map(resample).collect();
    estimates.sort_by(f64::total_cmp);
    // Plain percentiles are as narrow as a z interval with the biased variance; this tail undoes both.
    let n = people.len() as f64;
    let tail = phi(-(n / (n - 1.0)).sqrt() * t_975(n - 1.0));
    let outside = ((tail * (RESAMPLES + 1) as f64) as usize).saturating_sub(1);
    [estimates[outside], estimates[RESAMPLES - 1 - outside]]
}
