//! Whether people can tell two conditions apart.

use serde::Serialize;
use terragaze_outcomes::{PairContrast, PersonPairs};
use terragaze_protocols::TaskKind;
use terragaze_stats::{Differencing, Estimate, PairCounts, serialize_unbounded};

use super::{Measure, Pool, mean_of};
use crate::load::Session;

/// The rates are means over the participants who have both kinds of pair.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Contrast {
    pub contrast_a: String,
    pub contrast_b: String,
    pub participants: usize,
    pub pairs: u32,
    pub hit_rate: Option<f64>,
    pub false_alarm_rate: Option<f64>,
    pub false_alarm_rate_aa: Option<f64>,
    pub false_alarm_rate_bb: Option<f64>,
    pub hit_minus_false_alarm: Estimate,
    pub t: Option<f64>,
    /// One-sided.
    pub p: Option<f64>,
    /// Corrected over the contrasts.
    pub p_holm: Option<f64>,
    /// Those who gave both answers.
    pub d_prime_participants: usize,
    /// With a criterion for each person, and an interval over participants.
    pub d_prime: Estimate,
    pub mean_log_linear_d_prime_independent: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonContrast {
    pub participant: String,
    pub contrast_a: String,
    pub contrast_b: String,
    #[serde(flatten)]
    pub counts: PairCounts,
    pub hit_rate: Option<f64>,
    pub false_alarm_rate: Option<f64>,
    pub false_alarm_rate_aa: Option<f64>,
    pub false_alarm_rate_bb: Option<f64>,
    pub hit_minus_false_alarm: Option<f64>,
    /// From the raw counts, with the profile likelihood interval.
    pub d_prime: Estimate,
    #[serde(serialize_with = "serialize_unbounded")]
    pub criterion: Option<f64>,
    pub p_one_sided: Option<f64>,
    pub log_linear_hit_rate: Option<f64>,
    pub log_linear_false_alarm_rate: Option<f64>,
    pub log_linear_d_prime: Option<f64>,
    pub log_linear_d_prime_independent: Option<f64>,
}

pub(crate) fn same_different(pool: &Pool) -> Measure<Contrast, PersonContrast> {
    terragaze_outcomes::same_different(&pool.people())
        .iter()
        .map(|contrast| summary(pool, contrast))
        .collect()
}

fn summary(
    pool: &Pool,
    &PairContrast { a, b, ref people }: &PairContrast,
) -> (Contrast, Vec<PersonContrast>) {
    let people: Vec<_> =
        pool.included().zip(people).filter_map(|(session, pairs)| person(session, [a, b], pairs)).collect();
    let test = pool.answer(TaskKind::SameDifferent, [a, b]);
    let complete: Vec<_> = people.iter().filter(|person| person.hit_minus_false_alarm.is_some()).collect();
    let average = |value: fn(&PersonContrast) -> Option<f64>| mean_of(&complete, |person| value(person));
    let counts: Vec<PairCounts> = complete.iter().map(|person| person.counts).collect();
    let difference = average(|person| person.hit_minus_false_alarm);
    let summary = Contrast {
        contrast_a: a.into(),
        contrast_b: b.into(),
        participants: complete.len(),
        pairs: counts.iter().map(|counts| counts.same_pairs() + counts.different_pairs()).sum(),
        hit_rate: average(|person| person.hit_rate).estimate.value,
        false_alarm_rate: average(|person| person.false_alarm_rate).estimate.value,
        false_alarm_rate_aa: average(|person| person.false_alarm_rate_aa).estimate.value,
        false_alarm_rate_bb: average(|person| person.false_alarm_rate_bb).estimate.value,
        hit_minus_false_alarm: difference.estimate.within(-1.0, 1.0),
        t: test.t,
        p: test.p,
        p_holm: test.p_holm,
        d_prime_participants: counts.iter().filter(|counts| counts.informs_d_prime()).count(),
        d_prime: test.effect,
        mean_log_linear_d_prime_independent: average(|person| person.log_linear_d_prime_independent)
            .estimate
            .value,
    };
    (summary, people)
}

/// `None` if they answered no pair of this contrast.
fn person(session: &Session, [a, b]: [&str; 2], pairs: &PersonPairs) -> Option<PersonContrast> {
    let PersonPairs { all: counts, a_first: aa, b_first: bb } = *pairs;
    let (fit, log_linear) = (Differencing::fit(&[counts]), counts.log_linear());
    (counts != PairCounts::default()).then(|| PersonContrast {
        participant: session.participant(),
        contrast_a: a.into(),
        contrast_b: b.into(),
        counts,
        hit_rate: counts.hit_rate(),
        false_alarm_rate: counts.false_alarm_rate(),
        false_alarm_rate_aa: aa.false_alarm_rate(),
        false_alarm_rate_bb: bb.false_alarm_rate(),
        hit_minus_false_alarm: pairs.hit_minus_false_alarm(),
        d_prime: fit.as_ref().map(|fit| fit.profile(0.95)).unwrap_or_default(),
        criterion: counts.criterion(),
        p_one_sided: fit.as_ref().map(Differencing::p_one_sided),
        log_linear_hit_rate: log_linear.map(|values| values.hit),
        log_linear_false_alarm_rate: log_linear.map(|values| values.false_alarm),
        log_linear_d_prime: log_linear.map(|values| values.differencing),
        log_linear_d_prime_independent: log_linear.map(|values| values.independent_observation),
    })
}
