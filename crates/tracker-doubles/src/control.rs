//! What a stand-in is told to do, and what it was asked by the product. Both are files in one folder, since
//! the stand-ins are in three languages and may live in another process.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::TempDir;

#[derive(Clone, Copy, Default)]
pub(crate) struct State {
    pub unplugged: bool,
    pub stalled: bool,
    /// Left and right.
    pub eye_closed: [bool; 2],
    pub monitor_fraction: [f32; 2],
    /// A running total: the stand-in leaves samples out until it has caught up with it.
    pub samples_to_drop: u32,
    pub calibration_fails: bool,
    pub unlicensed: bool,
    pub second_tracker: bool,
    /// A running total, as for samples.
    pub warnings: u32,
}

pub(crate) struct Control {
    folder: TempDir,
    state: Mutex<State>,
}

impl Control {
    pub fn new() -> Self {
        let control = Self { folder: tempfile::tempdir().unwrap(), state: Mutex::default() };
        control.change(|state| state.monitor_fraction = [0.5, 0.5]);
        control
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn state_path(&self) -> PathBuf {
        self.folder().join("state")
    }

    pub fn requests_path(&self) -> PathBuf {
        self.folder().join("requests")
    }

    pub fn state(&self) -> State {
        *self.state.lock().unwrap()
    }

    /// The file is one line of numbers. It is replaced whole, so a reader never sees half a change.
    pub fn change(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock().unwrap();
        change(&mut state);
        let State { eye_closed: [left, right], monitor_fraction: [x, y], samples_to_drop, warnings, .. } =
            *state;
        let flags = [
            state.unplugged,
            state.stalled,
            left,
            right,
            state.calibration_fails,
            state.unlicensed,
            state.second_tracker,
        ];
        let flags = flags.map(|flag| u8::from(flag).to_string()).join(" ");
        let draft = self.folder().join("draft");
        fs::write(&draft, format!("{x} {y} {samples_to_drop} {warnings} {flags}\n")).unwrap();
        fs::rename(draft, self.state_path()).unwrap();
    }

    pub fn log_request(&self, request: &str) {
        let mut log = fs::File::options().create(true).append(true).open(self.requests_path()).unwrap();
        log.write_all(format!("{request}\n").as_bytes()).unwrap();
    }
}
