//! Stamps key presses. Drawing blocks the window's event loop, so on X11 a thread of their own takes them.

use bevy::prelude::*;
use terragaze_protocols::Key;

use super::input::Events;
use crate::{StageError, WindowEvent};

pub const HAS_OWN_THREAD: bool = cfg!(target_os = "linux");

macro_rules! key_table {
    ($($key:ident $winit:ident $linux:literal,)*) => {
        /// Each key with its place as winit names it, and as Linux numbers it.
        const KEYS: &[(Key, KeyCode, u32)] = &[$((Key::$key, KeyCode::$winit, $linux),)*];
    };
}

key_table! {
    Q KeyQ 16, W KeyW 17, E KeyE 18, R KeyR 19, T KeyT 20, Y KeyY 21, U KeyU 22, I KeyI 23, O KeyO 24, P KeyP 25,
    A KeyA 30, S KeyS 31, D KeyD 32, F KeyF 33, G KeyG 34, H KeyH 35, J KeyJ 36, K KeyK 37, L KeyL 38,
    Z KeyZ 44, X KeyX 45, C KeyC 46, V KeyV 47, B KeyB 48, N KeyN 49, M KeyM 50,
    Digit1 Digit1 2, Digit2 Digit2 3, Digit3 Digit3 4, Digit4 Digit4 5, Digit5 Digit5 6,
    Digit6 Digit6 7, Digit7 Digit7 8, Digit8 Digit8 9, Digit9 Digit9 10,
    Digit1 Numpad1 79, Digit2 Numpad2 80, Digit3 Numpad3 81, Digit4 Numpad4 75, Digit5 Numpad5 76,
    Digit6 Numpad6 77, Digit7 Numpad7 71, Digit8 Numpad8 72, Digit9 Numpad9 73,
    Space Space 57, Enter Enter 28, Enter NumpadEnter 96, Escape Escape 1,
    Left ArrowLeft 105, Right ArrowRight 106, Up ArrowUp 103, Down ArrowDown 108,
}

#[cfg(not(target_os = "linux"))]
pub use per_frame::{check_display, listen};
#[cfg(target_os = "linux")]
pub use x11::{check_display, listen};

#[cfg(not(target_os = "linux"))]
mod per_frame {
    use super::*;

    pub fn check_display() -> Result<(), StageError> {
        Ok(())
    }

    pub fn listen(events: Res<Events>, mut inputs: MessageReader<bevy::input::keyboard::KeyboardInput>) {
        for input in inputs.read().filter(|input| !input.repeat) {
            if let Some(&(key, ..)) = KEYS.iter().find(|(_, code, _)| *code == input.key_code) {
                events.send(WindowEvent::Key { key, down: input.state.is_pressed() });
            }
        }
    }
}

#[cfg(target_os = "linux")]
mod x11 {
    use std::error::Error;

    use bevy::window::RawHandleWrapper;
    use raw_window_handle::RawWindowHandle;
    use x11rb::{
        connection::Connection,
        protocol::{
            Event,
            xinput::{ConnectionExt, Device, EventMask, KeyEventFlags, XIEventMask},
            xproto::{self, ConnectionExt as _},
        },
    };

    use super::{super::Stage, *};

    const X11_CODE_OFFSET: u32 = 8;

    /// winit would panic where this gives an error.
    pub fn check_display() -> Result<(), StageError> {
        x11rb::connect(None).map(drop).map_err(|_| StageError::NoDisplay)
    }

    pub fn listen(
        stage: Res<Stage>,
        events: Res<Events>,
        window: Single<&RawHandleWrapper>,
        mut started: Local<bool>,
    ) {
        if !std::mem::replace(&mut *started, true)
            && let Err(cause) = start(window.get_window_handle(), events.clone())
        {
            stage.lock().outcome = Some(Err(StageError::Keyboard(cause.to_string())));
        }
    }

    /// Listens to our window alone, so that what is typed into others is never seen.
    fn start(window: RawWindowHandle, events: Events) -> Result<(), Box<dyn Error>> {
        let window = match window {
            RawWindowHandle::Xlib(handle) => handle.window as u32,
            RawWindowHandle::Xcb(handle) => handle.window.get(),
            _ => return Err("the window is not an X11 window".into()),
        };
        let (connection, _) = x11rb::connect(None)?;
        connection.xinput_xi_query_version(2, 2)?.reply()?;
        let mask = vec![XIEventMask::KEY_PRESS | XIEventMask::KEY_RELEASE];
        connection
            .xinput_xi_select_events(window, &[EventMask { deviceid: Device::ALL_MASTER.into(), mask }])?
            .check()?;
        // winit does not report that a window was minimised.
        let structure =
            xproto::ChangeWindowAttributesAux::new().event_mask(xproto::EventMask::STRUCTURE_NOTIFY);
        connection.change_window_attributes(window, &structure)?.check()?;
        std::thread::spawn(move || {
            while let Ok(event) = connection.wait_for_event() {
                let (code, down) = match event {
                    Event::XinputKeyPress(event) if !event.flags.contains(KeyEventFlags::KEY_REPEAT) => {
                        (event.detail, true)
                    }
                    Event::XinputKeyRelease(event) => (event.detail, false),
                    Event::UnmapNotify(_) if events.send(WindowEvent::Focus { focused: false }) => continue,
                    _ => continue,
                };
                if let Some(&(key, ..)) = KEYS.iter().find(|(.., linux)| linux + X11_CODE_OFFSET == code)
                    && !events.send(WindowEvent::Key { key, down })
                {
                    return;
                }
            }
        });
        Ok(())
    }
}
