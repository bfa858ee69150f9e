//! Stamps key presses. Drawing blocks the window's event loop, so on X11 a thread of their own takes them.

use bevy::{input::keyboard::KeyboardInput, prelude::*};
use terragaze_protocols::Key;

use super::{Stage, input::Events};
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
    Space Space 57, Enter Enter 28, Enter NumpadEnter 96, Escape Escape 1, F1 F1 59,
    Left ArrowLeft 105, Right ArrowRight 106, Up ArrowUp 103, Down ArrowDown 108,
}

#[cfg(target_os = "linux")]
pub use x11::check_display;

#[cfg(not(target_os = "linux"))]
pub fn check_display() -> Result<(), StageError> {
    Ok(())
}

pub fn plugin(app: &mut App) {
    app.add_systems(Update, forward_window_keys);
    #[cfg(target_os = "linux")]
    app.add_systems(Update, x11::listen);
}

/// Text needs the keyboard's layout, so while it is typed all keys come this way, once a frame.
fn forward_window_keys(stage: Res<Stage>, events: Res<Events>, mut inputs: MessageReader<KeyboardInput>) {
    let takes_text = stage.lock().wishes.takes_text();
    for input in inputs.read() {
        let down = input.state.is_pressed();
        // The letter goes first, so that the N that leaves the question about quitting is not typed.
        for letter in input.text.iter().filter(|_| down && takes_text).flat_map(|text| text.chars()) {
            events.send(WindowEvent::Typed { letter });
        }
        if let Some(&(key, ..)) = KEYS.iter().find(|(_, code, _)| *code == input.key_code)
            && !input.repeat
            && (takes_text || !down || !HAS_OWN_THREAD)
        {
            events.send(WindowEvent::Key { key, down });
        }
    }
}

#[cfg(target_os = "linux")]
mod x11 {
    use std::{error::Error, sync::Arc};

    use bevy::window::RawHandleWrapper;
    use raw_window_handle::RawWindowHandle;
    use x11rb::{
        connection::Connection,
        protocol::{
            Event,
            xinput::{ConnectionExt, Device, EventMask, KeyEventFlags, XIEventMask},
            xproto::{self, ConnectionExt as _},
        },
        rust_connection::RustConnection,
    };

    use super::*;

    const X11_CODE_OFFSET: u32 = 8;

    /// winit would panic where this gives an error.
    pub fn check_display() -> Result<(), StageError> {
        x11rb::connect(None).map(drop).map_err(|_| StageError::NoDisplay)
    }

    pub fn listen(
        stage: Res<Stage>,
        events: Res<Events>,
        window: Single<&RawHandleWrapper>,
        mut listener: Local<Option<Listener>>,
    ) {
        let mut state = stage.lock();
        let mut follow = || match &mut *listener {
            Some(listener) => listener.take_keys(!state.wishes.takes_text()),
            None => {
                start(window.get_window_handle(), events.clone()).map(|started| *listener = Some(started))
            }
        };
        if let Err(cause) = follow() {
            state.outcome.get_or_insert(Err(StageError::Keyboard(cause.to_string())));
        }
    }

    pub struct Listener {
        connection: Arc<RustConnection>,
        window: u32,
        takes_keys: bool,
    }

    impl Listener {
        /// The server gives winit a key only while we do not take it.
        fn take_keys(&mut self, wanted: bool) -> Result<(), Box<dyn Error>> {
            if std::mem::replace(&mut self.takes_keys, wanted) != wanted {
                let mask =
                    Vec::from_iter(wanted.then_some(XIEventMask::KEY_PRESS | XIEventMask::KEY_RELEASE));
                let masks = [EventMask { deviceid: Device::ALL_MASTER.into(), mask }];
                self.connection.xinput_xi_select_events(self.window, &masks)?.check()?;
            }
            Ok(())
        }
    }

    /// Listens to our window alone, so that what is typed into others is never seen.
    fn start(window: RawWindowHandle, events: Events) -> Result<Listener, Box<dyn Error>> {
        let window = match window {
            RawWindowHandle::Xlib(handle) => handle.window as u32,
            RawWindowHandle::Xcb(handle) => handle.window.get(),
            _ => return Err("the window is not an X11 window".into()),
        };
        let connection = Arc::new(x11rb::connect(None)?.0);
        connection.xinput_xi_query_version(2, 2)?.reply()?;
        let mut listener = Listener { connection: connection.clone(), window, takes_keys: false };
        listener.take_keys(true)?;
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
        Ok(listener)
    }
}
