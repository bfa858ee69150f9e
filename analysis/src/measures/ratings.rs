//! How people rated the conditions.

use serde::Serialize;
use terragaze_outcomes::{mean_rating, scales};
use terragaze_protocols::Scale;
use terragaze_stats::{Estimate, friedman, rm_anova};

use super::{Measure, Pool, correct_family, mean_of, median};
use crate::load::Session;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Rating {
    pub scale: String,
    pub condition: String,
    pub participants: usize,
    pub median: Option<f64>,
    pub mean: Estimate,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonRating {
    pub participant: String,
    pub scale: String,
    pub condition: String,
    /// The mean, if they were asked more than once.
    pub rating: f64,
}

/// A scale, and Friedman's test on those who rated every condition on it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RatingTest {
    pub scale: String,
    pub question: String,
    pub points: u8,
    pub low_label: String,
    pub high_label: String,
    pub participants: usize,
    pub chisq: Option<f64>,
    pub df: Option<usize>,
    pub p: Option<f64>,
    /// Corrected over the scales.
    pub p_holm: Option<f64>,
    pub kendall_w: Option<f64>,
    /// A repeated-measures ANOVA of the same values, with Greenhouse and Geisser's correction.
    pub anova_f: Option<f64>,
    pub anova_df1: Option<f64>,
    pub anova_df2: Option<f64>,
    pub anova_p: Option<f64>,
    pub generalized_eta_sq: Option<f64>,
}

pub(crate) fn ratings(pool: &Pool) -> Measure<Rating, PersonRating> {
    let in_scale = |scale| pool.conditions().map(move |condition| summary(pool, scale, condition));
    scales(&pool.latest().rows()).into_iter().flat_map(in_scale).collect()
}

pub(crate) fn rating_tests(pool: &Pool, people: &[PersonRating]) -> Vec<RatingTest> {
    let test = |scale: &Scale| {
        let of_session = |session: &Session| -> Vec<f64> {
            let theirs = |person: &&PersonRating| {
                person.scale == scale.name && person.participant == session.header.participant
            };
            people.iter().filter(theirs).map(|person| person.rating).collect()
        };
        let complete: Vec<_> = pool
            .sessions
            .iter()
            .map(of_session)
            .filter(|row| row.len() == pool.conditions().count())
            .collect();
        let (test, anova) = (friedman(&complete), rm_anova(&complete));
        RatingTest {
            scale: scale.name.clone(),
            question: pool.protocol().fill_keys(&scale.question),
            points: scale.points,
            low_label: scale.low.clone(),
            high_label: scale.high.clone(),
            participants: complete.len(),
            chisq: test.map(|test| test.chisq),
            df: test.map(|test| test.df),
            p: test.map(|test| test.p),
            p_holm: None,
            kendall_w: test.map(|test| test.kendall_w),
            anova_f: anova.map(|anova| anova.f),
            anova_df1: anova.map(|anova| anova.df1 as f64 * anova.gg_epsilon),
            anova_df2: anova.map(|anova| anova.df2 as f64 * anova.gg_epsilon),
            anova_p: anova.map(|anova| anova.p_gg),
            generalized_eta_sq: anova.map(|anova| anova.generalized_eta_sq),
        }
    };
    let mut tests: Vec<_> = scales(&pool.latest().rows()).into_iter().map(test).collect();
    correct_family(&mut tests, |test| (test.p, &mut test.p_holm));
    tests
}

fn summary(pool: &Pool, scale: &Scale, condition: &str) -> (Rating, Vec<PersonRating>) {
    let person = |session: &Session| {
        let rating = mean_rating(&session.rows(), &scale.name, condition)?;
        Some(PersonRating {
            participant: session.participant(),
            scale: scale.name.clone(),
            condition: condition.into(),
            rating,
        })
    };
    let people: Vec<_> = pool.included().filter_map(person).collect();
    let summary = Rating {
        scale: scale.name.clone(),
        condition: condition.into(),
        participants: people.len(),
        median: median(people.iter().map(|person| person.rating)),
        mean: mean_of(&people, |person| person.rating).estimate.within(1.0, scale.points.into()),
    };
    (summary, people)
}
