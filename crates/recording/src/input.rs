//! The ordered stream that drives a session, and its form on disk.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};
use terragaze_gaze::{Eye, Sample, TrackerEvent};
use terragaze_protocols::Key;

use crate::{GazeRow, InputKind, InputRow, text_field};

/// Everything that can change a session's state. Times are on the session clock.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Gaze(Sample),
    /// Gaze is latched, and a frame is to be drawn.
    Frame {
        t_us: i64,
    },
    /// The last frame went to the GPU at `submitted_us`, and is taken to have reached the display at `t_us`.
    Presented {
        t_us: i64,
        submitted_us: i64,
    },
    Key {
        t_us: i64,
        key: Key,
        down: bool,
    },
    /// A letter of free text, or a backspace.
    Typed {
        t_us: i64,
        letter: char,
    },
    Operator {
        t_us: i64,
        action: Action,
    },
    /// The disk has run out of room, or has room again.
    Disk {
        t_us: i64,
        full: bool,
    },
    /// Mouse movement that turns the camera.
    Look {
        t_us: i64,
        counts: Vec2,
    },
    Focus {
        t_us: i64,
        focused: bool,
    },
    Tracker {
        t_us: i64,
        event: TrackerEvent,
    },
    /// An endless world's square of tiles around this one is ready.
    Tiles {
        t_us: i64,
        middle: IVec2,
    },
    /// Another run of the program takes the session up.
    Resume {
        t_us: i64,
    },
    /// The window was closed.
    Abort {
        t_us: i64,
    },
}

/// What the operator can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// Once the trial under way is over.
    Pause,
    Continue,
    /// Once the trial under way is over.
    Recalibrate,
    /// Starts the trial under way again.
    Repeat,
    /// Shows the last completed trial again, in place of its first showing.
    RepeatLast,
    /// The trial under way, or else the next.
    Skip,
    Note(String),
}

impl Input {
    /// `None` for gaze, which has a log of its own.
    pub fn to_row(&self, gaze_rows: u64) -> Option<InputRow> {
        let row = |t_us, input| InputRow { t_us, input, gaze_rows, ..InputRow::default() };
        Some(match *self {
            Self::Gaze(_) => return None,
            Self::Frame { t_us } => row(t_us, InputKind::Frame),
            Self::Presented { t_us, submitted_us } => {
                InputRow { submitted_us: Some(submitted_us), ..row(t_us, InputKind::Presented) }
            }
            Self::Key { t_us, key, down } => InputRow {
                key: Some(key),
                ..row(t_us, if down { InputKind::KeyDown } else { InputKind::KeyUp })
            },
            Self::Look { t_us, counts } => {
                InputRow { x_counts: Some(counts.x), y_counts: Some(counts.y), ..row(t_us, InputKind::Look) }
            }
            Self::Focus { t_us, focused } => {
                row(t_us, if focused { InputKind::FocusGained } else { InputKind::FocusLost })
            }
            Self::Tiles { t_us, middle } => {
                InputRow { tile_x: Some(middle.x), tile_z: Some(middle.y), ..row(t_us, InputKind::Tiles) }
            }
            Self::Typed { t_us, letter } => {
                InputRow { number: Some(letter.into()), ..row(t_us, InputKind::Typed) }
            }
            Self::Disk { t_us, full } => {
                row(t_us, if full { InputKind::DiskFull } else { InputKind::DiskFreed })
            }
            Self::Operator { t_us, ref action } => match action {
                Action::Pause => row(t_us, InputKind::Pause),
                Action::Continue => row(t_us, InputKind::Continue),
                Action::Recalibrate => row(t_us, InputKind::Recalibrate),
                Action::Repeat => row(t_us, InputKind::Repeat),
                Action::RepeatLast => row(t_us, InputKind::RepeatLast),
                Action::Skip => row(t_us, InputKind::Skip),
                Action::Note(text) => {
                    InputRow { detail: Some(text_field(text)), ..row(t_us, InputKind::Note) }
                }
            },
            Self::Resume { t_us } => row(t_us, InputKind::Resume),
            Self::Abort { t_us } => row(t_us, InputKind::Abort),
            Self::Tracker { t_us, ref event } => {
                let (input, number, detail) = match event {
                    TrackerEvent::Disconnected { cause } => (InputKind::Disconnected, None, Some(cause)),
                    TrackerEvent::Reconnected => (InputKind::Reconnected, None, None),
                    TrackerEvent::Gap { samples } => (InputKind::Gap, *samples, None),
                    TrackerEvent::Target { index } => (InputKind::Target, Some(*index as u32), None),
                    TrackerEvent::Calibrated { failure: None } => (InputKind::Calibrated, None, None),
                    TrackerEvent::Calibrated { failure } => {
                        (InputKind::CalibrationFailed, None, failure.as_ref())
                    }
                    TrackerEvent::Notice(text) => (InputKind::Notice, None, Some(text)),
                };
                InputRow { number, detail: detail.map(|text| text_field(text)), ..row(t_us, input) }
            }
        })
    }

    /// `None` if the row lacks a field that its kind needs.
    pub(crate) fn from_row(row: &InputRow) -> Option<Self> {
        let t_us = row.t_us;
        let tracker = |event| Self::Tracker { t_us, event };
        let operator = |action| Self::Operator { t_us, action };
        let detail = || row.detail.clone().unwrap_or_default();
        Some(match row.input {
            InputKind::Frame => Self::Frame { t_us },
            InputKind::Presented => Self::Presented { t_us, submitted_us: row.submitted_us? },
            InputKind::KeyDown | InputKind::KeyUp => {
                Self::Key { t_us, key: row.key?, down: row.input == InputKind::KeyDown }
            }
            InputKind::Look => Self::Look { t_us, counts: Vec2::new(row.x_counts?, row.y_counts?) },
            InputKind::FocusGained | InputKind::FocusLost => {
                Self::Focus { t_us, focused: row.input == InputKind::FocusGained }
            }
            InputKind::Tiles => Self::Tiles { t_us, middle: IVec2::new(row.tile_x?, row.tile_z?) },
            InputKind::Typed => Self::Typed { t_us, letter: char::from_u32(row.number?)? },
            InputKind::DiskFull | InputKind::DiskFreed => {
                Self::Disk { t_us, full: row.input == InputKind::DiskFull }
            }
            InputKind::Pause => operator(Action::Pause),
            InputKind::Continue => operator(Action::Continue),
            InputKind::Recalibrate => operator(Action::Recalibrate),
            InputKind::Repeat => operator(Action::Repeat),
            InputKind::RepeatLast => operator(Action::RepeatLast),
            InputKind::Skip => operator(Action::Skip),
            InputKind::Note => operator(Action::Note(detail())),
            InputKind::Resume => Self::Resume { t_us },
            InputKind::Abort => Self::Abort { t_us },
            InputKind::Disconnected => tracker(TrackerEvent::Disconnected { cause: detail() }),
            InputKind::Reconnected => tracker(TrackerEvent::Reconnected),
            InputKind::Gap => tracker(TrackerEvent::Gap { samples: row.number }),
            InputKind::Target => tracker(TrackerEvent::Target { index: row.number? as usize }),
            InputKind::Calibrated => tracker(TrackerEvent::Calibrated { failure: None }),
            InputKind::CalibrationFailed => tracker(TrackerEvent::Calibrated { failure: Some(detail()) }),
            InputKind::Notice => tracker(TrackerEvent::Notice(detail())),
        })
    }
}

impl From<&Sample> for GazeRow {
    fn from(&Sample { t_us, device_us, arrival_us, left, right }: &Sample) -> Self {
        Self {
            t_us,
            device_us,
            arrival_us,
            left_x_px: left.position_px.map(|at| at.x),
            left_y_px: left.position_px.map(|at| at.y),
            left_pupil_mm: left.pupil_mm,
            left_distance_mm: left.distance_mm,
            right_x_px: right.position_px.map(|at| at.x),
            right_y_px: right.position_px.map(|at| at.y),
            right_pupil_mm: right.pupil_mm,
            right_distance_mm: right.distance_mm,
        }
    }
}

impl From<&GazeRow> for Sample {
    fn from(row: &GazeRow) -> Self {
        let eye = |x: Option<f32>, y, pupil_mm, distance_mm| Eye {
            position_px: x.zip(y).map(Vec2::from),
            pupil_mm,
            distance_mm,
        };
        Self {
            t_us: row.t_us,
            device_us: row.device_us,
            arrival_us: row.arrival_us,
            left: eye(row.left_x_px, row.left_y_px, row.left_pupil_mm, row.left_distance_mm),
            right: eye(row.right_x_px, row.right_y_px, row.right_pupil_mm, row.right_distance_mm),
        }
    }
}
