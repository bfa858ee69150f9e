//! The settings of the tasks that show one stretch of a path twice.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Pairs {
    /// The pairs of conditions to compare.
    pub contrasts: Vec<[String; 2]>,
    pub repeats: u32,
    pub clip_s: f64,
    /// Adds this share of pairs in which one clip is obviously degraded, to test attention.
    #[serde(default)]
    pub catch_percent: f64,
    /// Asks after each answer how sure it was.
    #[serde(default)]
    pub confidence: bool,
    /// Offers a break after this many pairs.
    #[serde(default)]
    pub break_every: Option<u32>,
}
