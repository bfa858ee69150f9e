//! What is fixed about the analysis before the first participant.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{TaskKind, check::Problems};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Plan {
    /// The number of usable sessions to collect.
    pub participants: Option<u32>,
    /// The task whose result answers the study's question.
    pub primary: Option<TaskKind>,
    /// Conditions are equivalent if d′ is shown to be smaller than this.
    pub margin_d_prime: f64,
    /// A session is left out if fewer of its obvious catch trials are right. It needs four to be judged.
    pub least_catch_percent: f64,
    /// A session is left out if fewer of its trials were completed.
    pub least_completed_percent: f64,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            participants: None,
            primary: None,
            margin_d_prime: 0.5,
            least_catch_percent: 70.0,
            least_completed_percent: 70.0,
        }
    }
}

impl Plan {
    pub(crate) fn check(&self, problems: &mut Problems) {
        problems.within("plan.participants", self.participants.unwrap_or(1), 1..=10_000);
        problems.within("plan.margin_d_prime", self.margin_d_prime, 0.01..=5.0);
        problems.within("plan.least_catch_percent", self.least_catch_percent, 0.0..=100.0);
        problems.within("plan.least_completed_percent", self.least_completed_percent, 0.0..=100.0);
    }
}
