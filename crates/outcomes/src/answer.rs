//! One question of a study, with its test and verdict.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};
use terragaze_protocols::TaskKind;
use terragaze_stats::{Estimate, Verdict, holm};

pub const ALPHA: f64 = 0.05;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Answer {
    pub task: TaskKind,
    /// The participants' levels of the factors between participants. Empty without any, and between arms.
    pub arm: String,
    /// Between arms: what was compared in them, such as a contrast.
    pub within: String,
    /// The effect is that of `a` against `b`. A slope has only `a`.
    pub a: String,
    pub b: String,
    /// The effect's name and unit.
    pub measure: String,
    pub participants: usize,
    /// With the 95% interval.
    pub effect: Estimate,
    /// With the 90% interval, where there is a margin.
    pub effect_90: Estimate,
    /// 0 for a difference, and 1 for a ratio.
    pub no_effect: f64,
    /// In the effect's unit; for a ratio, either way. Without one, equivalence is never claimed.
    pub margin: Option<f64>,
    pub t: Option<f64>,
    pub df: Option<f64>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    /// Different by `p_holm`, and equivalent if the 90% interval lies within the margin.
    pub verdict: Verdict,
}

impl Default for Answer {
    fn default() -> Self {
        Self {
            task: TaskKind::default(),
            arm: String::new(),
            within: String::new(),
            a: String::new(),
            b: String::new(),
            measure: String::new(),
            participants: 0,
            effect: Estimate::default(),
            effect_90: Estimate::default(),
            no_effect: 0.0,
            margin: None,
            t: None,
            df: None,
            p: None,
            p_holm: None,
            verdict: Verdict::Inconclusive,
        }
    }
}

impl Answer {
    pub(crate) fn about(a: &str, b: &str, measure: &str, participants: usize) -> Self {
        Self { a: a.into(), b: b.into(), measure: measure.into(), participants, ..Self::default() }
    }

    /// With a two-sided t test.
    pub(crate) fn tested(self, value: Option<f64>, standard_error: Option<f64>, df: f64) -> Self {
        let error = standard_error.filter(|&error| error > 0.0 && error.is_finite());
        let (Some(value), Some(error), Ok(student)) = (value, error, StudentsT::new(0.0, 1.0, df)) else {
            return Self { effect: Estimate { value, ..Estimate::default() }, ..self };
        };
        let [effect, effect_90] = [0.975, 0.95].map(|share| {
            let reach = student.inverse_cdf(share) * error;
            Estimate { value: Some(value), low: Some(value - reach), high: Some(value + reach) }
        });
        let t = value / error;
        Self { effect, effect_90, t: Some(t), df: Some(df), p: Some(2.0 * student.sf(t.abs())), ..self }
    }

    /// From a difference of natural logarithms.
    pub(crate) fn into_ratio(self) -> Self {
        let [effect, effect_90] = [self.effect, self.effect_90].map(|estimate| estimate.map(f64::exp));
        Self { effect, effect_90, no_effect: 1.0, margin: self.margin.map(f64::exp), ..self }
    }

    /// As `gaze vs reference`.
    pub fn subject(&self) -> String {
        let within = if self.within.is_empty() { String::new() } else { format!("{}: ", self.within) };
        if self.b.is_empty() {
            format!("{within}{}", self.a)
        } else {
            format!("{within}{} vs {}", self.a, self.b)
        }
    }

    pub fn is_different(&self) -> bool {
        self.p_holm.is_some_and(|p| p < ALPHA)
    }

    pub fn is_equivalent(&self) -> bool {
        let (Some(most), Some(low), Some(high)) = (self.margin, self.effect_90.low, self.effect_90.high)
        else {
            return false;
        };
        let least = if self.no_effect == 0.0 { -most } else { most.recip() };
        least < low && high < most
    }
}

/// Corrects the family, and gives its verdicts.
pub(crate) fn judge(task: TaskKind, family: &mut [Answer]) {
    let corrected = holm(&family.iter().map(|answer| answer.p).collect::<Vec<_>>());
    for (answer, p_holm) in family.iter_mut().zip(corrected) {
        (answer.task, answer.p_holm) = (task, p_holm);
        answer.verdict = Verdict::of(answer.is_different(), answer.is_equivalent());
    }
}
