//! The settings of adaptive tracks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PopSpec, pops};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Adaptive {
    /// Their trials are shuffled together.
    pub tracks: Vec<Track>,
    #[serde(default = "pops::default_clip_s")]
    pub clip_s: f64,
    /// Adds this share of trials with no pop to each track of pops, to measure guessing.
    #[serde(default = "pops::default_empty_percent")]
    pub empty_percent: f64,
    /// Adds this share of obvious trials to each track, to test attention.
    #[serde(default)]
    pub catch_percent: f64,
    /// Asks after each trial how sure the participant was.
    #[serde(default)]
    pub confidence: bool,
    /// Offers a break after this many trials.
    #[serde(default)]
    pub break_every: Option<u32>,
}

/// Homes in on the value of one number at which a participant begins to see a difference.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Track {
    /// A track that comes again under the same name goes on where it stopped.
    pub name: String,
    pub task: TrackTask,
    /// A number of the condition, such as `scheme.doubling_deg`, or of the pop, such as `displacement_deg`.
    pub varies: String,
    /// The value that is easiest to see, which may be the larger or the smaller.
    pub easiest: f64,
    pub hardest: f64,
    /// Takes equal differences, and not equal ratios, as equal steps.
    #[serde(default)]
    pub linear: bool,
    pub trials: u32,
    #[serde(default)]
    pub procedure: Procedure,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum TrackTask {
    /// The first condition is varied, and the second is not. They may be the same.
    ForcedChoice([String; 2]),
    IsolatedPop {
        /// A reference condition. By default the first plain one.
        #[serde(default)]
        condition: Option<String>,
        #[serde(default)]
        pop: PopSpec,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Procedure {
    /// Chooses the value that is expected to teach most about threshold, slope and lapse rate.
    #[default]
    QuestPlus,
    /// Starts at the easiest value.
    Staircase {
        /// This many right answers in a row make it harder.
        down: u32,
        /// This many wrong ones make it easier.
        up: u32,
    },
}

impl Track {
    /// A linear range counts as this many decades, so that one set of slopes suits both kinds.
    const LINEAR_DECADES: f64 = 2.0;

    /// The length of the scale on which the procedure works: 0 is the hardest, and this the easiest.
    pub fn span(&self) -> f64 {
        self.level(self.easiest)
    }

    pub fn level(&self, value: f64) -> f64 {
        match self.linear {
            true => Self::LINEAR_DECADES * (value - self.hardest) / (self.easiest - self.hardest),
            false => libm::log10(value / self.hardest) * (self.easiest - self.hardest).signum(),
        }
    }

    /// To four digits.
    pub fn value(&self, level: f64) -> f64 {
        let share = level / self.span();
        let value = match self.linear {
            true => self.hardest + share * (self.easiest - self.hardest),
            false => self.hardest * libm::pow(self.easiest / self.hardest, share),
        };
        format!("{value:.3e}").parse().expect("four digits are a number")
    }

    /// Whether the number is the pop's, and not the condition's.
    pub fn varies_pop(&self) -> bool {
        matches!(self.task, TrackTask::IsolatedPop { .. }) && !self.varies.contains('.')
    }
}
