//! The rows of each log. Field names are column names, and `None` is an empty field.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use terragaze_gaze::GazeState;
use terragaze_protocols::{Key, Task};

pub trait Row: Serialize + DeserializeOwned + Default {
    const FILE: &'static str;
}

macro_rules! logs {
    ($($name:ident($row:ident) in $file:literal,)*) => {
        /// A row of any log.
        #[derive(Clone, Debug, PartialEq)]
        pub enum Record {
            $($name($row),)*
        }

        $(impl Row for $row {
            const FILE: &'static str = $file;
        })*

        pub const LOG_FILES: &[&str] = &[$($file,)*];

        impl Record {
            pub fn file(&self) -> &'static str {
                match self {
                    $(Self::$name(_) => $file,)*
                }
            }

            /// One of each kind, from which the column names are taken.
            pub(crate) fn blanks() -> Vec<Self> {
                vec![$(Self::$name($row::default()),)*]
            }

            pub(crate) fn write_to(&self, log: &mut csv::Writer<impl std::io::Write>) -> csv::Result<()> {
                match self {
                    $(Self::$name(row) => log.serialize(row),)*
                }
            }
        }
    };
}

// In the order in which they go to disk: what a row refers to is there before it.
logs! {
    Gaze(GazeRow) in "gaze.csv",
    Input(InputRow) in "inputs.csv",
    Cut(CutRow) in "cuts.csv",
    Frame(FrameRow) in "frames.csv",
    Pop(PopRow) in "pops.csv",
    Validation(ValidationRow) in "validations.csv",
    Response(ResponseRow) in "responses.csv",
    Trial(TrialRow) in "trials.csv",
    Event(EventRow) in "events.csv",
}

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
    /// The samples in a gap, or the index of a calibration target.
    pub number: Option<u32>,
    /// The middle tile of the square that came.
    pub tile_x: Option<i32>,
    pub tile_z: Option<i32>,
    /// What the tracker said.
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
}

/// How a frame's cuts differ from the last frame's. A clip's first frame starts from the octree's roots.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CutRow {
    pub trial: u32,
    pub frame: u32,
    /// The chunks that were split or merged on screen, separated by spaces.
    pub delivered: String,
    /// The same for what the scheme asked for.
    pub requested: String,
}

/// A frame that showed terrain.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameRow {
    pub trial: u32,
    /// From 0 at the trial's first frame of terrain.
    pub frame: u32,
    /// 1, or 2 in the second clip of a pair.
    pub clip: u8,
    pub condition: String,
    pub latch_us: i64,
    pub submitted_us: i64,
    /// An estimate, without the display's delay.
    pub presented_us: i64,
    /// Refreshes missed since the frame before; empty when the refresh rate is unknown.
    pub dropped: Option<u32>,
    pub camera_x_m: f32,
    pub camera_y_m: f32,
    pub camera_z_m: f32,
    pub yaw_deg: f32,
    pub pitch_deg: f32,
    /// The filtered gaze that the scheme was given.
    pub gaze_x_px: f32,
    pub gaze_y_px: f32,
    pub gaze_state: Option<GazeState>,
    /// At the latch, of the newest sample that had a position.
    pub gaze_age_us: Option<i64>,
    pub chunks: u32,
    pub triangles: u32,
    /// In an endless world, the middle tile of the square that was at hand.
    pub tile_x: Option<i32>,
    pub tile_z: Option<i32>,
    /// Whether terrain within the view distance had not arrived yet.
    pub tiles_late: bool,
}

/// A region on screen that changed level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PopRow {
    pub trial: u32,
    pub frame: u32,
    pub presented_us: i64,
    pub chunk: u32,
    pub from_level: u8,
    pub to_level: u8,
    /// Whether the scheme's request is on the new side of the change.
    pub requested: bool,
    pub x_px: f32,
    pub y_px: f32,
    pub width_px: f32,
    pub height_px: f32,
    pub distance_m: f32,
    pub size_deg: f32,
    pub displacement_deg: f32,
    pub shading_change_deg: f32,
    /// From the participant's gaze, never a degraded or predicted one; empty during blinks and loss.
    pub eccentricity_deg: Option<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ResponseRow {
    pub trial: u32,
    pub t_us: i64,
    pub response: Response,
    pub rating: Option<u8>,
    /// From the end of the last clip, or from the start of a rating. Empty for a pop.
    pub response_time_us: Option<i64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Response {
    #[default]
    Pop,
    Rating,
    Same,
    Different,
}

/// Written when the trial ends, so a trial that a crash cut short has no row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialRow {
    /// From 1, in the order shown.
    pub trial: u32,
    /// Its number in the schedule, which a repeat shares.
    pub planned: u32,
    pub task: TaskKind,
    pub practice: bool,
    pub status: TrialStatus,
    /// The condition's place in the participant's order, from 1.
    pub position: Option<u32>,
    pub condition: String,
    /// Of a pair's second clip.
    pub second_condition: Option<String>,
    /// The two conditions whose comparison a pair belongs to, in the protocol's order.
    pub contrast_a: Option<String>,
    pub contrast_b: Option<String>,
    pub scale: Option<String>,
    pub path: Option<String>,
    pub path_start_permille: Option<u32>,
    /// When the first frame of terrain, or the rating scale, was presented.
    pub start_us: Option<i64>,
    /// When the terrain left the screen, or the answer came.
    pub end_us: i64,
    /// The samples that arrived during the trial, blanks and question included.
    pub gaze_samples: u32,
    /// Those without a position.
    pub gaze_lost: u32,
    /// Places at which samples are missing from the stream.
    pub gaze_gaps: u32,
    /// Samples that arrived later than the protocol allows.
    pub gaze_late: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TaskKind {
    #[default]
    Flight,
    Roam,
    Rating,
    SameDifferent,
}

impl From<&Task> for TaskKind {
    fn from(task: &Task) -> Self {
        match task {
            Task::Flight(_) => Self::Flight,
            Task::Roam(_) => Self::Roam,
            Task::Rating(_) => Self::Rating,
            Task::SameDifferent { .. } => Self::SameDifferent,
        }
    }
}

/// Only completed trials are analysed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TrialStatus {
    #[default]
    Completed,
    /// By Escape, or by closing the window.
    Interrupted,
    /// Another window took the keyboard.
    FocusLost,
    /// A frame lasted longer than the protocol allows.
    Stalled,
    /// More gaze was lost than the protocol allows, in a row or in all.
    GazeLost,
    Disconnected,
}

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
}
