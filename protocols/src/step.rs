//! The steps that a session is made of, as a protocol states them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One part of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Shows a text until the participant goes on.
    Message(String),
    /// A rest that cannot be cut short.
    Break { at_least_s: f64 },
    /// A scripted flight, during which the participant reports pops.
    Flight { duration_s: f64 },
    /// Free flight, during which the participant reports pops.
    Roam { duration_s: f64 },
    /// Rates the current condition.
    Rating(Scale),
    /// Pairs of clips, judged same or different.
    SameDifferent {
        /// The pairs of conditions to compare. Each is shown as AA, BB, AB and BA.
        contrasts: Vec<[String; 2]>,
        /// How often each of those four is shown.
        repeats: u32,
        clip_s: f64,
        /// Offers a break after this many pairs.
        #[serde(default)]
        break_every: Option<u32>,
    },
    /// Runs its steps once for each condition, in counterbalanced order.
    EachCondition(Vec<Step>),
    /// Runs its steps as practice, which is never analysed.
    Practice {
        /// The condition that flights, roams and ratings use.
        condition: String,
        steps: Vec<Step>,
    },
}

/// A rating scale from 1 upwards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    /// Names the scale in the logs and the report.
    pub name: String,
    pub question: String,
    #[serde(default = "default_points")]
    pub points: u8,
    /// Labels the lowest point.
    pub low: String,
    /// Labels the highest point.
    pub high: String,
}

fn default_points() -> u8 {
    7
}
