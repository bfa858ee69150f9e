//! The `--gaze` argument, and the options that go with it.

use std::{path::PathBuf, str::FromStr};

use anyhow::{Context, ensure};
use terragaze_recording::GazeKind;
use terragaze_trackers::{
    Clock, FileSource, GazeSource, MouseSource, SimulatedSource, TrackerOptions, TrackerSpec,
};

pub const SOURCE_HELP: &str = "tobii[:SERIAL], gazepoint[:HOST:PORT] or lsl[:NAME]; or, to try a study out, \
                               mouse, simulated, or file:PATH for a recording or a folder of them";

#[derive(Clone)]
pub enum SourceArg {
    Tracker(TrackerSpec),
    Mouse,
    Simulated,
    File(PathBuf),
}

#[derive(Default, clap::Args)]
pub struct TrackerArgs {
    /// Set a Tobii to this sampling rate, or require it of another tracker
    #[arg(long, value_name = "HZ")]
    rate: Option<f32>,
    /// Load a Tobii calibration that an earlier session saved, and validate it
    #[arg(long, value_name = "FILE")]
    pub calibration: Option<PathBuf>,
    /// The channels of an LSL stream that hold gaze, such as x=0,y=1,unit=px
    #[arg(long, value_name = "MAPPING")]
    lsl_channels: Option<String>,
}

impl FromStr for SourceArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split_once(':').unwrap_or((text, "")) {
            ("mouse", "") => Ok(Self::Mouse),
            ("simulated", "") => Ok(Self::Simulated),
            ("file", path) if !path.is_empty() => Ok(Self::File(path.into())),
            ("tobii" | "gazepoint" | "lsl", _) => {
                text.parse().map(Self::Tracker).map_err(|error| error.to_string())
            }
            _ => Err(format!("use {SOURCE_HELP}")),
        }
    }
}

impl SourceArg {
    pub fn kind(&self) -> GazeKind {
        match self {
            Self::Tracker(_) => GazeKind::Tracked,
            Self::Mouse => GazeKind::Mouse,
            Self::Simulated => GazeKind::Simulated,
            Self::File(_) => GazeKind::File,
        }
    }

    pub fn open(&self, args: &TrackerArgs, seed: u64, clock: Clock) -> anyhow::Result<Box<dyn GazeSource>> {
        let read =
            |path: &PathBuf| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
        let options = TrackerOptions {
            rate_hz: args.rate,
            saved_calibration: args.calibration.as_ref().map(read).transpose()?,
            lsl_mapping: args.lsl_channels.clone(),
        };
        let applies = self.kind() == GazeKind::Tracked || options == TrackerOptions::default();
        ensure!(applies, "--rate, --calibration and --lsl-channels need a real tracker");
        Ok(match self {
            Self::Tracker(spec) => {
                eprintln!("Connecting to the tracker...");
                spec.connect(&options, clock)?
            }
            Self::Mouse => Box::new(MouseSource),
            Self::Simulated => Box::new(SimulatedSource::new(seed)),
            Self::File(path) => Box::new(FileSource::open(path)?),
        })
    }
}
