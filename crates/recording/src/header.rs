//! `session.json`: everything about a session that is known before it starts.

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};
use terragaze_gaze::Display;
use terragaze_protocols::{LabProfile, Protocol, Schedule};

pub const FORMAT_VERSION: u32 = 1;
const NOMINAL_REFRESH_HZ: f64 = 60.0;
pub(crate) const HEADER_FILE: &str = "session.json";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub format_version: u32,
    pub participant: String,
    pub pilot: bool,
    /// The wall clock when the session began. A simulation has none, so that its bytes depend on its seed alone.
    pub started: Option<DateTime<FixedOffset>>,
    /// The program's version.
    pub build: String,
    /// A simulation has none.
    pub machine: Option<Machine>,
    /// The drawn area, to which all pixels in the logs refer.
    pub display: Display,
    /// 0 when the system does not tell.
    pub refresh_hz: f64,
    /// Without one, `display` has a nominal size, and angles are not true visual angles.
    pub lab: Option<LabProfile>,
    pub gaze_source: GazeSource,
    /// Present exactly when the gaze is tracked.
    pub tracker: Option<Tracker>,
    /// Whether a corner of the screen was white during terrain and black otherwise.
    pub photodiode: bool,
    /// The simulated observer who answered, if no person did.
    pub observer: Option<String>,
    pub protocol_hash: String,
    pub world_hash: String,
    pub protocol: Protocol,
    pub schedule: Schedule,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub os: String,
    pub gpu: String,
    pub software_drawing: bool,
    pub full_screen: bool,
    /// Whether keys were stamped as they came, and not once a frame.
    pub precise_keys: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GazeSource {
    pub kind: GazeKind,
    /// The device's model and serial number, the file's name, or the seed.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tracker {
    /// The rate that the device claims.
    pub rate_hz: Option<f32>,
    /// False if it has to be calibrated in its own software.
    pub can_calibrate: bool,
    /// Whether a saved calibration was loaded, so that the session starts by validating it.
    pub precalibrated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GazeKind {
    /// A participant's own eyes.
    Tracked,
    Mouse,
    File,
    Simulated,
}

impl Header {
    /// For a session on the nominal display; a live run goes on to fill in what it finds.
    pub fn new(
        participant: &str,
        protocol: &Protocol,
        slot: u32,
        world_hash: String,
        gaze_source: GazeSource,
    ) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            participant: participant.into(),
            pilot: false,
            started: None,
            build: env!("CARGO_PKG_VERSION").into(),
            machine: None,
            display: Display::NOMINAL,
            refresh_hz: NOMINAL_REFRESH_HZ,
            lab: None,
            gaze_source,
            tracker: None,
            photodiode: false,
            observer: None,
            protocol_hash: protocol.hash(),
            world_hash,
            protocol: protocol.clone(),
            schedule: protocol.schedule(slot),
        }
    }

    /// Sessions are pooled, and share out orders, only with those of the same cohort.
    pub fn cohort(&self) -> String {
        let gaze = match self.gaze_source.kind {
            GazeKind::Tracked => "tracked",
            GazeKind::Mouse => "mouse",
            GazeKind::File => "file",
            GazeKind::Simulated => "simulated",
        };
        let observer = self.observer.as_ref().map(|observer| format!("-{observer}")).unwrap_or_default();
        format!("{gaze}{observer}{}", if self.pilot { "-pilot" } else { "" })
    }
}
