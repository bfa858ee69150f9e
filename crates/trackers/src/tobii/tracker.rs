//! The SDK's calls, made safe.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use glam::Vec2;
use tobii_research_sys::{Api, CAPABILITY_SCREEN_CALIBRATION, CalibrationData, EyeTracker, Status};

/// What stands in for a status when the SDK reports success and returns a null pointer.
const NULL_RESULT: Status = Status(200);

#[derive(Clone, Copy)]
pub(super) struct Tracker {
    pub api: &'static Api,
    handle: NonNull<EyeTracker>,
}

// SAFETY: handles are never freed, and the SDK is made to be called while its own threads use them.
unsafe impl Send for Tracker {}

/// # Safety
/// `call` must be safe to run, and all zeros must be a valid `T`.
unsafe fn output<T>(call: impl FnOnce(*mut T) -> Status) -> Result<T, Status> {
    let mut value = MaybeUninit::zeroed();
    call(value.as_mut_ptr()).ok()?;
    // SAFETY: it is zeroed or filled in.
    Ok(unsafe { value.assume_init() })
}

/// Copies out of a result that the SDK allocates, and frees it.
///
/// # Safety
/// `call` must be safe to run, and `free` must be the function that frees its result.
unsafe fn allocated<T, R>(
    call: impl FnOnce(*mut *mut T) -> Status,
    free: unsafe extern "C" fn(*mut T),
    copy: impl FnOnce(*mut T) -> R,
) -> Result<R, Status> {
    // SAFETY: a pointer may be zero.
    let result = NonNull::new(unsafe { output(call) }?).ok_or(NULL_RESULT)?;
    let value = copy(result.as_ptr());
    // SAFETY: it is freed once, after its last use.
    unsafe { free(result.as_ptr()) };
    Ok(value)
}

/// # Safety
/// `first` must be null or point to `count` values.
unsafe fn to_vec<T: Copy>(first: *const T, count: usize) -> Vec<T> {
    // SAFETY: as the caller promised.
    if first.is_null() { Vec::new() } else { unsafe { std::slice::from_raw_parts(first, count) }.to_vec() }
}

/// The clock of the samples' system time stamps.
pub(super) fn system_now_us(api: &Api) -> i64 {
    // SAFETY: it writes one integer. A failure gives times that the timeline sets aside.
    unsafe { output(|out| (api.get_system_time_stamp)(out)) }.unwrap_or(0)
}

// SAFETY, for every block below: the handle is live, outputs are plain C data, and each allocated result is
// read with its own count and paired with its own `free` function.
impl Tracker {
    pub fn discover(api: &'static Api) -> Result<Vec<Self>, Status> {
        let handles = unsafe {
            allocated(
                |out| (api.find_all_eyetrackers)(out),
                api.free_eyetrackers,
                |all| to_vec((*all).trackers, (*all).count),
            )
        }?;
        Ok(handles.into_iter().filter_map(NonNull::new).map(|handle| Self { api, handle }).collect())
    }

    pub fn at(api: &'static Api, address: &CStr) -> Result<Self, Status> {
        let handle = unsafe { output(|out| (api.get_eyetracker)(address.as_ptr(), out)) }?;
        Ok(Self { api, handle: NonNull::new(handle).ok_or(NULL_RESULT)? })
    }

    pub fn handle(self) -> *mut EyeTracker {
        self.handle.as_ptr()
    }

    fn string(
        self,
        get: unsafe extern "C" fn(*mut EyeTracker, *mut *mut c_char) -> Status,
    ) -> Result<CString, Status> {
        unsafe {
            allocated(
                |out| get(self.handle(), out),
                self.api.free_string,
                |text| CStr::from_ptr(text).to_owned(),
            )
        }
    }

    pub fn address(self) -> Result<CString, Status> {
        self.string(self.api.get_address)
    }

    pub fn serial(self) -> Result<String, Status> {
        Ok(self.string(self.api.get_serial_number)?.to_string_lossy().into_owned())
    }

    /// Model, serial number, address and firmware, as far as the tracker tells them.
    pub fn describe(self) -> String {
        let api = self.api;
        let [model, serial, address, firmware] =
            [api.get_model, api.get_serial_number, api.get_address, api.get_firmware_version].map(|get| {
                self.string(get).map_or("unknown".into(), |text| text.to_string_lossy().into_owned())
            });
        format!("{model} {serial} at {address}, firmware {firmware}")
    }

    pub fn can_calibrate(self) -> Result<bool, Status> {
        let capabilities = unsafe { output(|out| (self.api.get_capabilities)(self.handle(), out)) }?;
        Ok(capabilities & CAPABILITY_SCREEN_CALIBRATION != 0)
    }

    pub fn rates_hz(self) -> Result<Vec<f32>, Status> {
        unsafe {
            allocated(
                |out| (self.api.get_all_gaze_output_frequencies)(self.handle(), out),
                self.api.free_gaze_output_frequencies,
                |all| to_vec((*all).frequencies_hz, (*all).count),
            )
        }
    }

    pub fn rate_hz(self) -> Result<f32, Status> {
        unsafe { output(|out| (self.api.get_gaze_output_frequency)(self.handle(), out)) }
    }

    pub fn set_rate_hz(self, rate_hz: f32) -> Result<(), Status> {
        unsafe { (self.api.set_gaze_output_frequency)(self.handle(), rate_hz) }.ok()
    }

    pub fn monitor_mm(self) -> Result<[f32; 2], Status> {
        let area = unsafe { output(|out| (self.api.get_display_area)(self.handle(), out)) }?;
        Ok([area.width_mm, area.height_mm])
    }

    pub fn enter_calibration(self) -> Result<(), Status> {
        unsafe { (self.api.screen_based_calibration_enter_calibration_mode)(self.handle()) }.ok()
    }

    pub fn leave_calibration(self) -> Result<(), Status> {
        unsafe { (self.api.screen_based_calibration_leave_calibration_mode)(self.handle()) }.ok()
    }

    /// Blocks for up to 10 s.
    pub fn collect(self, target: Vec2) -> Result<(), Status> {
        unsafe { (self.api.screen_based_calibration_collect_data)(self.handle(), target.x, target.y) }.ok()
    }

    /// Returns the calibration's own status.
    pub fn compute_and_apply(self) -> Result<i32, Status> {
        unsafe {
            allocated(
                |out| (self.api.screen_based_calibration_compute_and_apply)(self.handle(), out),
                self.api.free_screen_based_calibration_result,
                |result| (*result).status,
            )
        }
    }

    /// `None` if the tracker has none or will not part with it.
    pub fn retrieve_calibration(self) -> Option<Vec<u8>> {
        let bytes = unsafe {
            allocated(
                |out| (self.api.retrieve_calibration_data)(self.handle(), out),
                self.api.free_calibration_data,
                |saved| to_vec((*saved).data.cast::<u8>(), (*saved).size),
            )
        };
        bytes.ok().filter(|bytes| !bytes.is_empty())
    }

    pub fn apply_calibration(self, bytes: &[u8]) -> Result<(), Status> {
        let saved = CalibrationData { data: bytes.as_ptr().cast_mut().cast(), size: bytes.len() };
        unsafe { (self.api.apply_calibration_data)(self.handle(), &saved) }.ok()
    }
}
