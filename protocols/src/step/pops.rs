//! The settings of injected pops.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Every combination of the lists is shown, `repeats` times, in shuffled order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IsolatedPops {
    /// Reference conditions, whose fade or blur applies. By default the first plain reference.
    #[serde(default)]
    pub conditions: Vec<String>,
    /// From gaze to the pop's nearest edge.
    pub eccentricities_deg: Vec<f32>,
    /// The sizes: how far the surface moves.
    pub displacements_deg: Vec<f32>,
    /// From the start of a saccade to the pop; null is a pop in a steady fixation.
    #[serde(default = "in_fixation")]
    pub after_saccade_ms: Vec<Option<u32>>,
    /// Of the patch of ground that changes.
    #[serde(default = "default_radius_deg")]
    pub radius_deg: f32,
    pub repeats: u32,
    /// A clip lasts longer if its pop had to wait for the eye.
    #[serde(default = "default_clip_s")]
    pub clip_s: f64,
    /// Adds this share of trials with no pop, to measure guessing.
    #[serde(default = "default_empty_percent")]
    pub empty_percent: f64,
    /// Adds this share of trials with an obvious pop, to test attention.
    #[serde(default)]
    pub catch_percent: f64,
    /// Asks after each clip how sure the participant was.
    #[serde(default)]
    pub confidence: bool,
    /// Offers a break after this many trials.
    #[serde(default)]
    pub break_every: Option<u32>,
}

/// One pop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PopSpec {
    /// From gaze to the pop's nearest edge.
    pub eccentricity_deg: f32,
    /// How far the surface moves.
    pub displacement_deg: f32,
    /// From the start of a saccade to the pop; null is a pop in a steady fixation.
    pub after_saccade_ms: Option<u32>,
    /// Of the patch of ground that changes.
    pub radius_deg: f32,
}

impl Default for PopSpec {
    fn default() -> Self {
        Self {
            eccentricity_deg: 5.0,
            displacement_deg: 0.1,
            after_saccade_ms: None,
            radius_deg: default_radius_deg(),
        }
    }
}

impl PopSpec {
    /// For catch trials.
    pub const OBVIOUS: Self =
        Self { eccentricity_deg: 0.0, displacement_deg: 0.3, after_saccade_ms: None, radius_deg: 3.0 };
    /// A clip shows for at least this long before its pop.
    pub const LEAD_IN_S: f64 = 0.6;
}

impl IsolatedPops {
    pub(crate) fn specs(&self) -> impl Iterator<Item = PopSpec> {
        self.after_saccade_ms.iter().flat_map(move |&after_saccade_ms| {
            self.eccentricities_deg.iter().flat_map(move |&eccentricity_deg| {
                self.displacements_deg.iter().map(move |&displacement_deg| PopSpec {
                    eccentricity_deg,
                    displacement_deg,
                    after_saccade_ms,
                    radius_deg: self.radius_deg,
                })
            })
        })
    }
}

fn in_fixation() -> Vec<Option<u32>> {
    vec![None]
}

fn default_radius_deg() -> f32 {
    2.0
}

pub(super) fn default_clip_s() -> f64 {
    2.5
}

pub(super) fn default_empty_percent() -> f64 {
    15.0
}
