//! Transformed up/down staircases.

use serde::{Deserialize, Serialize};

use super::{ProcedureError, require};
use crate::search::boundary;

/// On an additive scale where larger is easier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StaircaseRule {
    pub start: f64,
    pub min: f64,
    pub max: f64,
    /// The step after 0, 1, 2, … reversals. The last repeats.
    pub steps: Vec<f64>,
    /// This many correct answers in a row lower the level.
    pub down: u32,
    /// This many wrong answers in a row raise it.
    pub up: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Staircase {
    rule: StaircaseRule,
    level: f64,
    /// Whether the latest answers were correct, and how many of them since the last step.
    run: (bool, u32),
    went_down: Option<bool>,
    reversals: Vec<f64>,
}

impl StaircaseRule {
    pub fn check(&self) -> Result<(), ProcedureError> {
        require(
            self.start.is_finite() && self.min < self.max && (self.min..=self.max).contains(&self.start),
            "a staircase needs min below max, and its start from min to max",
        )?;
        require(
            !self.steps.is_empty() && self.steps.iter().all(|&step| step > 0.0 && step.is_finite()),
            "a staircase needs at least one step, and steps above 0",
        )?;
        require(self.down > 0 && self.up > 0, "a staircase's down and up must be at least 1")
    }

    /// The proportion correct at which a step down is as likely as a step up: 0.707 for 2 down, 1 up.
    pub fn target_proportion(&self) -> f64 {
        // Of the runs of one answer, those that reach their full length.
        let completes = |chance: f64, length: u32| {
            let whole = libm::pow(chance, f64::from(length));
            whole * (1.0 - chance) / (1.0 - whole)
        };
        boundary(0.0, 1.0, |correct| completes(correct, self.down) <= completes(1.0 - correct, self.up))
    }
}

impl Staircase {
    /// Panics on a rule that fails [`StaircaseRule::check`].
    pub fn new(rule: StaircaseRule) -> Self {
        rule.check().expect("the rule was checked");
        Self { level: rule.start, rule, run: (true, 0), went_down: None, reversals: Vec::new() }
    }

    pub fn level(&self) -> f64 {
        self.level
    }

    pub fn update(&mut self, correct: bool) {
        let StaircaseRule { min, max, ref steps, down, up, .. } = self.rule;
        self.run = (correct, if self.run.0 == correct { self.run.1 + 1 } else { 1 });
        if self.run.1 < if correct { down } else { up } {
            return;
        }
        self.run.1 = 0;
        if self.went_down.replace(correct) == Some(!correct) {
            self.reversals.push(self.level);
        }
        let step = steps[self.reversals.len().min(steps.len() - 1)];
        self.level = (self.level + if correct { -step } else { step }).clamp(min, max);
    }

    /// The levels at which the direction changed.
    pub fn reversals(&self) -> &[f64] {
        &self.reversals
    }

    /// The mean of the reversals that were reached with the final step, once there are two.
    /// Of an odd number the first is left out, so that peaks and troughs count equally.
    pub fn threshold(&self) -> Option<f64> {
        let settled = self.reversals.get(self.rule.steps.len() - 1..)?;
        let paired = &settled[settled.len() % 2..];
        (!paired.is_empty()).then(|| paired.iter().sum::<f64>() / paired.len() as f64)
    }
}
