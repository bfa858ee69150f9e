//! Forced choices and preferences, contrast by contrast.

use serde::Serialize;
use terragaze_outcomes::ChoiceContrast;
use terragaze_protocols::TaskKind;
use terragaze_stats::{ChoiceCounts, Estimate, ForcedChoice};

use super::{Measure, Pool};
use crate::load::Session;

/// To choose `contrast_a` is to call it the degraded one, or in a preference the better-looking.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Choice {
    pub contrast_a: String,
    pub contrast_b: String,
    pub participants: usize,
    pub trials: u32,
    pub share_chose_a: Estimate,
    pub d_prime: Estimate,
    pub d_prime_90: Estimate,
    pub t: Option<f64>,
    pub p: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonChoice {
    pub participant: String,
    pub contrast_a: String,
    pub contrast_b: String,
    pub trials: u32,
    pub chose_a: u32,
    /// With the profile likelihood interval.
    pub d_prime: Estimate,
    pub log_linear_d_prime: Option<f64>,
    /// Of the exact binomial test.
    pub p: Option<f64>,
}

pub(crate) fn choices(pool: &Pool, task: TaskKind) -> Measure<Choice, PersonChoice> {
    let margin = pool.protocol().plan.margin_d_prime;
    let summary = |ChoiceContrast { a, b, people }: ChoiceContrast| {
        let person = |(session, &counts): (&Session, &ChoiceCounts)| {
            let test = ForcedChoice::of_person(counts, margin);
            PersonChoice {
                participant: session.participant(),
                contrast_a: a.into(),
                contrast_b: b.into(),
                trials: counts.trials,
                chose_a: counts.correct,
                d_prime: test.d_prime,
                log_linear_d_prime: counts.log_linear_d_prime(),
                p: test.p,
            }
        };
        let test = ForcedChoice::of_group(&people, margin);
        let all = Choice {
            contrast_a: a.into(),
            contrast_b: b.into(),
            participants: test.people,
            trials: people.iter().map(|counts| counts.trials).sum(),
            share_chose_a: test.proportion_correct,
            d_prime: test.d_prime,
            d_prime_90: test.d_prime_90,
            t: test.t,
            p: test.p,
        };
        (all, pool.included().zip(&people).filter(|(_, counts)| counts.trials > 0).map(person).collect())
    };
    terragaze_outcomes::choices(&pool.people(), task).into_iter().map(summary).collect()
}
