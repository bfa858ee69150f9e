//! The lab profile: what a protocol cannot know about the room it runs in.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{FileError, Problem, check::Problems, json};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LabProfile {
    /// Width and height of the lit area of the participant's screen.
    pub screen_mm: [f32; 2],
    /// From the eyes to the middle of the screen.
    pub distance_mm: f32,
    /// From a frame's presentation to its light.
    #[serde(default)]
    pub display_delay_ms: Option<f64>,
    /// From the eye's movement to the time stamp of the sample that shows it.
    #[serde(default)]
    pub tracker_delay_ms: Option<f64>,
    /// From the eye's movement to the light of a frame that follows it.
    #[serde(default)]
    pub eye_to_photon_ms: Option<f64>,
}

impl LabProfile {
    pub const FILE: &str = "lab.json";

    pub fn load(path: &Path) -> Result<Self, FileError> {
        json::read_checked(path, |lab: &mut Self| lab.problems())
    }

    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = Problems::default();
        // The lower limits catch centimetres and inches.
        problems.within("screen_mm[0]", self.screen_mm[0], 150.0..=10_000.0);
        problems.within("screen_mm[1]", self.screen_mm[1], 100.0..=10_000.0);
        problems.within("distance_mm", self.distance_mm, 200.0..=10_000.0);
        for (place, delay_ms) in
            [("display_delay_ms", self.display_delay_ms), ("tracker_delay_ms", self.tracker_delay_ms)]
        {
            problems.within(place, delay_ms.unwrap_or_default(), 0.0..=500.0);
        }
        problems.within("eye_to_photon_ms", self.eye_to_photon_ms.unwrap_or_default(), 0.0..=1000.0);
        problems.0
    }
}
