//! The SDK's enumerations. They cross the boundary as integers, since a newer SDK may add values.

use std::fmt;

/// The major versions whose layouts are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Major {
    V1,
    V2,
}

#[must_use]
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Status(pub i32);

impl Status {
    pub const OK: Self = Self(0);
    pub const INSUFFICIENT_LICENCE: Self = Self(201);
    pub const CALIBRATION_ALREADY_STARTED: Self = Self(210);
    pub const ALREADY_SUBSCRIBED: Self = Self(212);
    pub const OPERATION_FAILED: Self = Self(214);

    pub fn ok(self) -> Result<(), Self> {
        if self == Self::OK { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self.0 {
            0 => "no error",
            1 => "fatal error",
            2 => "initialisation failed",
            4..=9 => "discovery failed",
            10 | 209 => "invalid parameter",
            11 => "invalid operation",
            12 | 16 | 208 => "not initialised",
            13 => "out of bounds",
            14 => "invalid display area",
            18 => "a saved licence failed",
            200 => "internal error",
            201 => "insufficient licence",
            202 => "not supported",
            203 => "not available",
            204 => "connection failed",
            205 => "timed out",
            210 => "calibration already started",
            211 => "calibration not started",
            212 => "already subscribed",
            213 => "not subscribed",
            214 => "operation failed",
            215 => "conflicting instances",
            216 => "another program is calibrating",
            218 => "too many subscribers",
            220 => "the firmware does not answer",
            _ => "error",
        };
        write!(f, "{meaning} (status {})", self.0)
    }
}

/// Of a gaze point, pupil, origin or position.
pub const VALID: i32 = 1;

pub const CAPABILITY_SCREEN_CALIBRATION: i32 = 32;

pub const CALIBRATION_SUCCESS: i32 = 1;
pub const CALIBRATION_LEFT_EYE_ONLY: i32 = 2;
pub const CALIBRATION_RIGHT_EYE_ONLY: i32 = 3;

pub const STREAM_ERROR_CONNECTION_LOST: i32 = 0;
pub const STREAM_ERROR_LICENCE: i32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotificationKind {
    ConnectionLost,
    ConnectionRestored,
    CalibrationEntered,
    CalibrationLeft,
    CalibrationChanged,
    TrackBoxChanged,
    DisplayAreaChanged,
    FrequencyChanged,
    TrackingModeChanged,
    Faults,
    Warnings,
    BufferOverflow,
    Unknown,
}

impl NotificationKind {
    pub fn from_raw(major: Major, number: i32) -> Self {
        use Major::{V1, V2};
        match (major, number) {
            (_, 0) => Self::ConnectionLost,
            (_, 1) => Self::ConnectionRestored,
            (_, 2) => Self::CalibrationEntered,
            (_, 3) => Self::CalibrationLeft,
            (_, 4) => Self::CalibrationChanged,
            (V1, 5) => Self::TrackBoxChanged,
            (V1, 6) | (V2, 5) => Self::DisplayAreaChanged,
            (V1, 7) | (V2, 6) => Self::FrequencyChanged,
            (V1, 8) | (V2, 7) => Self::TrackingModeChanged,
            (V1, 9) | (V2, 8) => Self::Faults,
            (V1, 10) | (V2, 9) => Self::Warnings,
            (V2, 10) => Self::BufferOverflow,
            _ => Self::Unknown,
        }
    }
}
