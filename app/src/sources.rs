//! The `--gaze` argument.

use std::{path::PathBuf, str::FromStr};

use terragaze_recording::GazeKind;
use terragaze_trackers::{FileSource, GazeSource, MouseSource, SimulatedSource};

#[derive(Clone)]
pub enum SourceArg {
    Mouse,
    Simulated,
    File(PathBuf),
}

impl FromStr for SourceArg {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, text.strip_prefix("file:")) {
            ("mouse", _) => Ok(Self::Mouse),
            ("simulated", _) => Ok(Self::Simulated),
            (_, Some(path)) if !path.is_empty() => Ok(Self::File(path.into())),
            _ => Err("use mouse, simulated or file:PATH".into()),
        }
    }
}

impl SourceArg {
    pub fn kind(&self) -> GazeKind {
        match self {
            Self::Mouse => GazeKind::Mouse,
            Self::Simulated => GazeKind::Simulated,
            Self::File(_) => GazeKind::File,
        }
    }

    pub fn open(&self, seed: u64) -> anyhow::Result<Box<dyn GazeSource>> {
        Ok(match self {
            Self::Mouse => Box::new(MouseSource),
            Self::Simulated => Box::new(SimulatedSource::new(seed)),
            Self::File(path) => Box::new(FileSource::open(path)?),
        })
    }
}
