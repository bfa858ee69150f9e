//! Sensitivity in two-interval forced choice, where d′ = √2 · z(proportion correct).

use std::f64::consts::SQRT_2;

use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::{
    Estimate, Tost, Verdict,
    equivalence::ALPHA,
    mean,
    normal::{phi, z},
    search::boundary,
    tost,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ChoiceCounts {
    pub correct: u32,
    pub trials: u32,
}

/// d′ is negative when the other interval was chosen more often, so tests and margins are two-sided.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ForcedChoice {
    pub people: usize,
    /// With the 95% interval.
    pub proportion_correct: Estimate,
    /// With the 95% interval.
    pub d_prime: Estimate,
    /// With the 90% interval, which decides equivalence.
    pub d_prime_90: Estimate,
    /// Of a group against guessing, with `people` − 1 degrees of freedom.
    pub t: Option<f64>,
    /// Two-sided, against guessing.
    pub p: Option<f64>,
    /// Of a group's proportions, against those at d′ = ±margin.
    pub tost: Option<Tost>,
    pub equivalent: bool,
    /// At 0.05, before any correction for a family of tests.
    pub verdict: Verdict,
}

impl ChoiceCounts {
    pub fn add(&mut self, correct: bool) {
        self.correct += u32::from(correct);
        self.trials += 1;
    }

    pub fn proportion(&self) -> Option<f64> {
        (self.trials > 0).then(|| f64::from(self.correct) / f64::from(self.trials))
    }

    /// From counts with half an answer added to both cells, so always finite.
    pub fn log_linear_d_prime(&self) -> Option<f64> {
        (self.trials > 0).then(|| d_prime((f64::from(self.correct) + 0.5) / (f64::from(self.trials) + 1.0)))
    }

    /// The proportion with its profile likelihood interval.
    fn profile(&self, level: f64) -> Estimate {
        let Some(best) = self.proportion() else { return Estimate::default() };
        let term = |count: u32, chance: f64| if count == 0 { 0.0 } else { f64::from(count) * chance.ln() };
        let log_lik = |chance| term(self.correct, chance) + term(self.trials - self.correct, 1.0 - chance);
        let floor = log_lik(best) - z((1.0 + level) / 2.0).powi(2) / 2.0;
        let limit = |end| Some(boundary(best, end, |chance| log_lik(chance) >= floor));
        Estimate { value: Some(best), low: limit(0.0), high: limit(1.0) }
    }
}

impl ForcedChoice {
    /// Profile likelihood intervals and the exact binomial test. `margin` is on d′.
    pub fn of_person(counts: ChoiceCounts, margin: f64) -> Self {
        let p = counts.proportion().map(|_| {
            let guesses = Binomial::new(0.5, counts.trials.into()).expect("a half is a probability");
            (2.0 * guesses.cdf(counts.correct.min(counts.trials - counts.correct).into())).min(1.0)
        });
        Self::new(usize::from(counts.trials > 0), [0.95, 0.9].map(|level| counts.profile(level)), p, margin)
    }

    /// d′ of the mean proportion, with t intervals and tests over people, who count equally.
    pub fn of_group(people: &[ChoiceCounts], margin: f64) -> Self {
        let proportions: Vec<f64> = people.iter().filter_map(ChoiceCounts::proportion).collect();
        let excess = mean(&proportions.iter().map(|proportion| proportion - 0.5).collect::<Vec<_>>());
        let at_95 = excess.estimate.map(|excess| excess + 0.5).within(0.0, 1.0);
        let tost = tost(&proportions, [-margin, margin].map(|d_prime| phi(d_prime / SQRT_2)));
        let intervals = match tost {
            Some(Tost { ci_90: [low, high], .. }) => {
                [at_95, Estimate { low: Some(low), high: Some(high), ..at_95 }.within(0.0, 1.0)]
            }
            // People who all agree leave only the trials' own uncertainty.
            None if excess.n > 1 => {
                let sum = |count: fn(&ChoiceCounts) -> u32| people.iter().map(count).sum();
                let all = ChoiceCounts { correct: sum(|one| one.correct), trials: sum(|one| one.trials) };
                [0.95, 0.9].map(|level| all.profile(level))
            }
            None => [at_95; 2],
        };
        Self { t: excess.t, tost, ..Self::new(excess.n, intervals, excess.p, margin) }
    }

    fn new(people: usize, proportions: [Estimate; 2], p: Option<f64>, margin: f64) -> Self {
        let [d_prime, d_prime_90] = proportions.map(|proportion| proportion.map(d_prime));
        let equivalent =
            [d_prime_90.low, d_prime_90.high].iter().all(|end| end.is_some_and(|end| end.abs() < margin));
        let verdict = Verdict::of(p.is_some_and(|p| p < ALPHA), equivalent);
        let proportion_correct = proportions[0];
        Self { people, proportion_correct, d_prime, d_prime_90, t: None, p, tost: None, equivalent, verdict }
    }
}

fn d_prime(proportion: f64) -> f64 {
    // Adding zero turns −0 into 0.
    SQRT_2 * z(proportion) + 0.0
}
