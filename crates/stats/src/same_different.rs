//! One person's same/different answers, and the values that describe them.

use std::f64::consts::SQRT_2;

use serde::Serialize;

use crate::{
    differencing::{LARGEST_D_PRIME, said_different},
    normal::{phi, z},
    search::boundary,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PairCounts {
    pub same_pair_said_same: u32,
    pub same_pair_said_different: u32,
    pub different_pair_said_same: u32,
    pub different_pair_said_different: u32,
}

/// From counts with half an answer added to every cell (Hautus 1995), so always finite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct LogLinear {
    pub hit: f64,
    pub false_alarm: f64,
    /// d′ of an observer who judges the difference between two impressions; 0 at or below chance.
    pub differencing: f64,
    /// d′ of an observer who classifies each impression; negative below chance.
    pub independent_observation: f64,
    /// z(hit) − z(false alarm), which is not d′ in this task.
    pub yes_no: f64,
}

impl PairCounts {
    pub fn add(&mut self, pair_differs: bool, said_different: bool) {
        *match (pair_differs, said_different) {
            (false, false) => &mut self.same_pair_said_same,
            (false, true) => &mut self.same_pair_said_different,
            (true, false) => &mut self.different_pair_said_same,
            (true, true) => &mut self.different_pair_said_different,
        } += 1;
    }

    pub fn same_pairs(&self) -> u32 {
        self.same_pair_said_same + self.same_pair_said_different
    }

    pub fn different_pairs(&self) -> u32 {
        self.different_pair_said_same + self.different_pair_said_different
    }

    /// The share of different pairs that were called different.
    pub fn hit_rate(&self) -> Option<f64> {
        rate(self.different_pair_said_different, self.different_pairs())
    }

    /// The share of same pairs that were called different.
    pub fn false_alarm_rate(&self) -> Option<f64> {
        rate(self.same_pair_said_different, self.same_pairs())
    }

    /// The share of all pairs that were called different.
    fn overall_rate(&self) -> Option<f64> {
        let said_different = self.same_pair_said_different + self.different_pair_said_different;
        rate(said_different, self.same_pairs() + self.different_pairs())
    }

    /// False without both kinds of pair and both answers: some criterion then fits any d′ equally well.
    pub fn informs_d_prime(&self) -> bool {
        let both_answers = self.overall_rate().is_some_and(|rate| 0.0 < rate && rate < 1.0);
        both_answers && self.same_pairs() > 0 && self.different_pairs() > 0
    }

    /// The most likely criterion τ of the differencing model.
    pub fn criterion(&self) -> Option<f64> {
        let (hit, false_alarm) = (self.hit_rate()?, self.false_alarm_rate()?);
        // At d′ = 0 the two kinds of pair are alike, and both measure the criterion.
        Some(criterion(if hit > false_alarm { false_alarm } else { self.overall_rate()? }))
    }

    /// `None` without both kinds of pair.
    pub fn log_linear(&self) -> Option<LogLinear> {
        let padded = |count: u32, of: u32| (of > 0).then(|| (f64::from(count) + 0.5) / (f64::from(of) + 1.0));
        let hit = padded(self.different_pair_said_different, self.different_pairs())?;
        let false_alarm = padded(self.same_pair_said_different, self.same_pairs())?;
        let tau = criterion(false_alarm);
        let differencing = if hit > false_alarm {
            boundary(0.0, LARGEST_D_PRIME, |d_prime| said_different(d_prime, tau) < hit)
        } else {
            0.0
        };
        let yes_no = z(hit) - z(false_alarm);
        let above_chance = 2.0 * phi(yes_no / 2.0) - 1.0;
        let independent_observation = (2.0 * z((1.0 + above_chance.abs().sqrt()) / 2.0)).copysign(yes_no);
        Some(LogLinear { hit, false_alarm, differencing, independent_observation, yes_no })
    }
}

fn rate(count: u32, of: u32) -> Option<f64> {
    (of > 0).then(|| f64::from(count) / f64::from(of))
}

fn criterion(false_alarm: f64) -> f64 {
    SQRT_2 * z(false_alarm / 2.0).abs()
}
