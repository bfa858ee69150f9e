//! The rows of what drives a session.

use serde::{Deserialize, Serialize};
use terragaze_protocols::Key;

/// A raw gaze sample.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GazeRow {
    pub t_us: i64,
    pub device_us: Option<i64>,
    pub arrival_us: i64,
    pub left_x_px: Option<f32>,
    pub left_y_px: Option<f32>,
    pub left_pupil_mm: Option<f32>,
    pub left_distance_mm: Option<f32>,
    pub right_x_px: Option<f32>,
    pub right_y_px: Option<f32>,
    pub right_pupil_mm: Option<f32>,
    pub right_distance_mm: Option<f32>,
}

/// Any input but gaze, in the order in which the session took it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputRow {
    pub t_us: i64,
    pub input: InputKind,
    /// How many gaze samples the session had taken by then.
    pub gaze_rows: u64,
    pub submitted_us: Option<i64>,
    pub key: Option<Key>,
    pub x_counts: Option<f32>,
    pub y_counts: Option<f32>,
    /// The samples in a gap, the index of a calibration target, or the code point of a typed letter.
    pub number: Option<u32>,
    /// The middle tile of the square that came.
    pub tile_x: Option<i32>,
    pub tile_z: Option<i32>,
    /// What the tracker said, or the operator wrote.
    pub detail: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    #[default]
    Frame,
    Presented,
    KeyDown,
    KeyUp,
    Look,
    FocusGained,
    FocusLost,
    Abort,
    Disconnected,
    Reconnected,
    Gap,
    Target,
    Calibrated,
    CalibrationFailed,
    Notice,
    Tiles,
    Resume,
    Typed,
    DiskFull,
    DiskFreed,
    Pause,
    Continue,
    Recalibrate,
    Repeat,
    RepeatLast,
    Skip,
    Note,
}
