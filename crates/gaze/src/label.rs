//! What the eye is doing in one sample.

use serde::{Deserialize, Serialize};

/// A class of eye movement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Fixation,
    Saccade,
    /// Post-saccadic oscillation: the wobble with which a saccade ends.
    Pso,
    Pursuit,
    /// The lid is closing, closed or opening.
    Blink,
    /// No position, for too short or too long a time to be a blink.
    Lost,
}

impl Label {
    pub const ALL: [Self; 6] =
        [Self::Fixation, Self::Saccade, Self::Pso, Self::Pursuit, Self::Blink, Self::Lost];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fixation => "fixation",
            Self::Saccade => "saccade",
            Self::Pso => "pso",
            Self::Pursuit => "pursuit",
            Self::Blink => "blink",
            Self::Lost => "lost",
        }
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}
