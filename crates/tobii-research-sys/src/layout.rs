//! The SDK's structures. Lengths are millimetres and time stamps microseconds.

use std::ffi::{c_char, c_void};

/// Declares a C structure, and fails the build unless it has the size and offsets that were measured on
/// 64-bit SDKs.
macro_rules! layout {
    ($($(#[$doc:meta])* $name:ident, $size:literal { $($field:ident @ $offset:literal: $type:ty),+ })+) => {$(
        $(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name {
            $(pub $field: $type),+
        }

        const _: () = {
            assert!(size_of::<$name>() == $size);
            $(assert!(std::mem::offset_of!($name, $field) == $offset);)+
        };
    )+};
}

/// Opaque. No function frees one.
#[repr(C)]
pub struct EyeTracker {
    _private: [u8; 0],
}

/// Stands for [`GazeDataV1`] or [`GazeDataV2`], whichever the loaded version sends.
#[repr(C)]
pub struct GazeData {
    _private: [u8; 0],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union NotificationValue {
    pub frequency_hz: f32,
    pub display_area: DisplayArea,
    pub text: [u8; 512],
}

layout! {
    SdkVersion, 16 { major @ 0: i32, minor @ 4: i32, revision @ 8: i32, build @ 12: i32 }
    EyeTrackers, 16 { trackers @ 0: *mut *mut EyeTracker, count @ 8: usize }
    Frequencies, 16 { frequencies_hz @ 0: *mut f32, count @ 8: usize }
    DisplayArea, 56 {
        bottom_left_mm @ 0: [f32; 3],
        bottom_right_mm @ 12: [f32; 3],
        height_mm @ 24: f32,
        top_left_mm @ 28: [f32; 3],
        top_right_mm @ 40: [f32; 3],
        width_mm @ 52: f32
    }

    GazePoint, 24 { display_fraction @ 0: [f32; 2], user_mm @ 8: [f32; 3], validity @ 20: i32 }
    Pupil, 8 { diameter_mm @ 0: f32, validity @ 4: i32 }
    GazeOriginV1, 28 { user_mm @ 0: [f32; 3], track_box_fraction @ 12: [f32; 3], validity @ 24: i32 }
    GazeOriginV2, 16 { user_mm @ 0: [f32; 3], validity @ 12: i32 }
    EyeDataV1, 60 { point @ 0: GazePoint, pupil @ 24: Pupil, origin @ 32: GazeOriginV1 }
    EyeDataV2, 48 { point @ 0: GazePoint, pupil @ 24: Pupil, origin @ 32: GazeOriginV2 }
    GazeDataV1, 136 { left @ 0: EyeDataV1, right @ 60: EyeDataV1, device_us @ 120: i64, system_us @ 128: i64 }
    /// `system_us` is `device_us` on the computer's clock, not the time of arrival.
    GazeDataV2, 112 { left @ 0: EyeDataV2, right @ 48: EyeDataV2, device_us @ 96: i64, system_us @ 104: i64 }

    EyePosition, 16 { fraction @ 0: [f32; 3], validity @ 12: i32 }
    PositionGuide, 32 { left @ 0: EyePosition, right @ 16: EyePosition }
    TimeSynchronization, 24 { request_us @ 0: i64, device_us @ 8: i64, response_us @ 16: i64 }
    Notification, 528 { system_us @ 0: i64, kind @ 8: i32, value @ 12: NotificationValue }
    StreamError, 24 { system_us @ 0: i64, error @ 8: i32, source @ 12: i32, message @ 16: *const c_char }

    CalibrationEye, 12 { display_fraction @ 0: [f32; 2], validity @ 8: i32 }
    CalibrationSample, 24 { left @ 0: CalibrationEye, right @ 12: CalibrationEye }
    CalibrationPoint, 24 { target @ 0: [f32; 2], samples @ 8: *mut CalibrationSample, count @ 16: usize }
    CalibrationResult, 24 { points @ 0: *mut CalibrationPoint, count @ 8: usize, status @ 16: i32 }
    CalibrationData, 16 { data @ 0: *mut c_void, size @ 8: usize }
}

/// 2.x only dropped the track box, so callers need handle one layout.
impl From<GazeDataV1> for GazeDataV2 {
    fn from(data: GazeDataV1) -> Self {
        let [left, right] = [data.left, data.right].map(|EyeDataV1 { point, pupil, origin }| EyeDataV2 {
            point,
            pupil,
            origin: GazeOriginV2 { user_mm: origin.user_mm, validity: origin.validity },
        });
        Self { left, right, device_us: data.device_us, system_us: data.system_us }
    }
}
