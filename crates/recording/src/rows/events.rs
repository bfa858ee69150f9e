//! The rows of what happens between trials.

use serde::{Deserialize, Serialize};

/// The quality of gaze on one target of a validation or drift check.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ValidationRow {
    /// From 1, counting validations and drift checks alike.
    pub check: u32,
    pub purpose: Purpose,
    /// When the check ended.
    pub t_us: i64,
    /// Whether the check as a whole was within the protocol's limits.
    pub passed: bool,
    pub point: u32,
    pub target_x_px: f32,
    pub target_y_px: f32,
    pub eye: MeasuredEye,
    pub accuracy_deg: Option<f64>,
    pub rms_s2s_deg: Option<f64>,
    pub std_deg: Option<f64>,
    /// Samples that never came count too.
    pub data_loss_percent: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    #[default]
    Calibration,
    Drift,
    /// After the last trial.
    Closing,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MeasuredEye {
    Left,
    Right,
    /// The mean of the eyes that were tracked: what the schemes use, and the limits apply to.
    #[default]
    Both,
}

/// A turn in the session as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventRow {
    pub t_us: i64,
    pub event: EventKind,
    /// The trial that was under way, or else the last one.
    pub trial: Option<u32>,
    /// A note's text.
    pub detail: Option<String>,
}

impl EventRow {
    pub fn new(t_us: i64, event: EventKind) -> Self {
        Self { t_us, event, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    #[default]
    Started,
    /// No gaze is stored before this.
    Consented,
    Declined,
    ValidationAccepted,
    /// A validation outside the protocol's limits was accepted all the same.
    ValidationOverridden,
    /// The last trial is done.
    Finished,
    Aborted,
    /// It goes on after an abort or a crash.
    Resumed,
    /// By the operator.
    Paused,
    Continued,
    RecalibrationOrdered,
    RepeatOrdered,
    SkipOrdered,
    Note,
    /// These three pause the session.
    DiskFull,
    CriterionFailed,
    /// An answer reached a scale's `pause_at`.
    Unwell,
    /// A practice missed its criterion, and comes again.
    PracticeRepeated,
}
