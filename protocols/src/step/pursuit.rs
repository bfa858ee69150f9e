//! The settings of the task of following a target.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Every few seconds a new highlighted target appears, and the last one goes on as a distractor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pursuit {
    pub duration_s: f64,
    /// Crossed with `paths`, in shuffled order.
    pub shapes: Vec<Shape>,
    pub paths: Vec<TargetPath>,
    /// Averaged over a path.
    pub speed_deg_per_s: f32,
    pub radius_deg: f32,
    /// The shortest and the longest time for which a target is highlighted.
    pub target_s: [f64; 2],
    /// How many earlier targets stay on screen.
    pub distractors: u32,
    /// Gaze this near to the target's centre is on it.
    pub capture_deg: f32,
}

impl Default for Pursuit {
    fn default() -> Self {
        Self {
            duration_s: 30.0,
            shapes: vec![Shape::Disc, Shape::Ring, Shape::Square, Shape::Cross],
            paths: vec![TargetPath::Line, TargetPath::Circle, TargetPath::Eight, TargetPath::Wander],
            speed_deg_per_s: 8.0,
            radius_deg: 0.5,
            target_s: [2.0, 4.0],
            distractors: 2,
            capture_deg: 2.0,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    #[default]
    Disc,
    Ring,
    Square,
    Cross,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TargetPath {
    /// To and fro, slowing at the ends.
    #[default]
    Line,
    Circle,
    /// A figure of eight.
    Eight,
    /// A sum of sines, which is hard to predict.
    Wander,
}
