//! Keeps a click on the console from taking the keyboard away from the participant.

/// Tells the window manager whether the console may have the keyboard. If that fails, a click spoils the trial
/// under way as any other window's would.
#[cfg(target_os = "linux")]
pub fn accept_keyboard(frame: &eframe::Frame, accepts: bool) -> Option<()> {
    use raw_window_handle::{HasWindowHandle, RawWindowHandle};
    let RawWindowHandle::Xlib(handle) = frame.window_handle().ok()?.as_raw() else { return None };
    let (connection, _) = x11rb::connect(None).ok()?;
    let hints = x11rb::properties::WmHints { input: Some(accepts), ..Default::default() };
    hints.set(&connection, handle.window as u32).ok()?.check().ok()
}

#[cfg(not(target_os = "linux"))]
pub fn accept_keyboard(_: &eframe::Frame, _: bool) -> Option<()> {
    None
}
