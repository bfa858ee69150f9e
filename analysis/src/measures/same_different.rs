//! Whether people can tell two conditions apart.

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::Serialize;
use terragaze_protocols::{Pair, Task, TaskKind};
use terragaze_recording::Response;
use terragaze_stats::{Differencing, Estimate, PairCounts, group_d_prime, serialize_unbounded};

use super::{Measure, Pool, correct_family, mean_of};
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
    let mut contrasts: Measure<_, _> =
        planned(pool).into_iter().map(|contrast| summary(pool, contrast)).collect();
    correct_family(&mut contrasts.summary, |contrast| (contrast.p, &mut contrast.p_holm));
    contrasts
}

/// In the order of the protocol's conditions. A against B and B against A are one contrast.
fn planned(pool: &Pool) -> Vec<[&str; 2]> {
    let place = |name: &str| pool.conditions().position(|condition| condition == name);
    let mut contrasts = Vec::new();
    for task in pool.planned_tasks() {
        if let Task::Pair(Pair { asks: TaskKind::SameDifferent, contrast: [a, b], .. }) = task {
            contrasts.push([a.as_str(), b.as_str()]);
        }
    }
    let unordered = |[a, b]: &[&str; 2]| (place(a).max(place(b)), place(a).min(place(b)));
    contrasts.sort_by_key(|contrast| (unordered(contrast), place(contrast[0])));
    contrasts.dedup_by_key(|contrast| unordered(contrast));
    contrasts
}

fn summary(pool: &Pool, [a, b]: [&str; 2]) -> (Contrast, Vec<PersonContrast>) {
    let people: Vec<_> = pool.sessions.iter().filter_map(|session| person(session, [a, b])).collect();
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
        t: difference.t,
        p: difference.p,
        p_holm: None,
        d_prime_participants: counts.iter().filter(|counts| counts.informs_d_prime()).count(),
        d_prime: group_d_prime(&counts, &mut ChaCha8Rng::seed_from_u64(pool.protocol().seed)),
        mean_log_linear_d_prime_independent: average(|person| person.log_linear_d_prime_independent)
            .estimate
            .value,
    };
    (summary, people)
}

/// `None` if they answered no pair of this contrast.
fn person(session: &Session, [a, b]: [&str; 2]) -> Option<PersonContrast> {
    let [mut counts, mut aa, mut bb] = [PairCounts::default(); 3];
    for trial in &session.trials {
        let contrast = [trial.row.contrast_a.as_deref(), trial.row.contrast_b.as_deref()];
        let belongs = contrast == [Some(a), Some(b)] || contrast == [Some(b), Some(a)];
        let Some(answer) = trial.answer.as_ref().filter(|_| belongs) else { continue };
        let (differs, said_different) = (trial.pair_differs(), answer.response == Response::Different);
        counts.add(differs, said_different);
        (if trial.row.condition == a { &mut aa } else { &mut bb }).add(differs, said_different);
    }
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
        hit_minus_false_alarm: counts
            .hit_rate()
            .zip(counts.false_alarm_rate())
            .map(|(hit, false_alarm)| hit - false_alarm),
        d_prime: fit.as_ref().map(|fit| fit.profile(0.95)).unwrap_or_default(),
        criterion: counts.criterion(),
        p_one_sided: fit.as_ref().map(Differencing::p_one_sided),
        log_linear_hit_rate: log_linear.map(|values| values.hit),
        log_linear_false_alarm_rate: log_linear.map(|values| values.false_alarm),
        log_linear_d_prime: log_linear.map(|values| values.differencing),
        log_linear_d_prime_independent: log_linear.map(|values| values.independent_observation),
    })
}
