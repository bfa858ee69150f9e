//! How gaze is filtered, and how good a tracker's gaze has to be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use terragaze_gaze::FilterSettings;

use crate::check::Problems;

/// The filter applies to every source, and the rest to real trackers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GazeSettings {
    pub filter: FilterSettings,
    /// During a saccade, give the schemes its predicted landing point instead of the newest sample.
    pub predict_landing: bool,
    /// 5, 9 or 13.
    pub calibration_points: u8,
    /// 5, 9 or 13.
    pub validation_points: u8,
    /// A target shrinks for this long before gaze is measured on it.
    pub settle_s: f32,
    /// Gaze is measured on a validation target for this long.
    pub measure_s: f32,
    /// The limit of a validation's accuracy, averaged over its points.
    pub max_mean_error_deg: f64,
    /// The limit of accuracy at any one point, and in a drift check.
    pub max_point_error_deg: f64,
    /// The limit of the root mean square step between samples, averaged over the points.
    pub max_noise_deg: f64,
    /// The limit of lost samples, averaged over the points.
    pub max_loss_percent: f64,
    /// Drift is checked after every message or break, and after this many trials with terrain.
    pub drift_check_every: u32,
    /// Validate once more after the last trial.
    pub closing_validation: bool,
    /// A trial is stopped and shown again if no eye is tracked for this long.
    pub longest_loss_s: f64,
    /// So is one in which more than this share of the tracker's samples is lost or missing.
    pub max_trial_loss_percent: f64,
    /// A sample that takes longer than this to arrive is counted as late.
    pub late_ms: f64,
}

impl Default for GazeSettings {
    fn default() -> Self {
        Self {
            filter: FilterSettings::default(),
            predict_landing: false,
            calibration_points: 9,
            validation_points: 5,
            settle_s: 1.0,
            measure_s: 0.7,
            max_mean_error_deg: 1.0,
            max_point_error_deg: 2.0,
            max_noise_deg: 0.5,
            max_loss_percent: 20.0,
            drift_check_every: 8,
            closing_validation: true,
            longest_loss_s: 1.0,
            max_trial_loss_percent: 30.0,
            late_ms: 30.0,
        }
    }
}

impl GazeSettings {
    pub(crate) fn check(&self, problems: &mut Problems) {
        if let Err((field, message)) = self.filter.validate() {
            problems.add(format!("gaze.filter.{field}"), message);
        }
        for (place, points) in [
            ("gaze.calibration_points", self.calibration_points),
            ("gaze.validation_points", self.validation_points),
        ] {
            if ![5, 9, 13].contains(&points) {
                problems.add(place, format!("{points} is impossible; use 5, 9 or 13"));
            }
        }
        problems.within("gaze.settle_s", self.settle_s, 0.3..=5.0);
        problems.within("gaze.measure_s", self.measure_s, 0.2..=5.0);
        problems.within("gaze.max_mean_error_deg", self.max_mean_error_deg, 0.1..=20.0);
        problems.within("gaze.max_point_error_deg", self.max_point_error_deg, self.max_mean_error_deg..=30.0);
        problems.within("gaze.max_noise_deg", self.max_noise_deg, 0.01..=10.0);
        problems.within("gaze.max_loss_percent", self.max_loss_percent, 0.0..=99.0);
        problems.within("gaze.drift_check_every", self.drift_check_every, 1..=10_000);
        problems.within("gaze.longest_loss_s", self.longest_loss_s, 0.3..=60.0);
        problems.within("gaze.max_trial_loss_percent", self.max_trial_loss_percent, 1.0..=100.0);
        problems.within("gaze.late_ms", self.late_ms, 1.0..=1000.0);
    }
}
