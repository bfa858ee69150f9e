//! Naming a tracker on the command line, and connecting to it.

use std::str::FromStr;

use crate::live::LiveSource;
use crate::{Clock, GazeSource, TrackerError, gazepoint, lsl, tobii};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TrackerSpec {
    /// `tobii` or `tobii:SERIAL_OR_ADDRESS`
    Tobii { serial_or_address: Option<String> },
    /// `gazepoint` or `gazepoint:HOST:PORT`
    Gazepoint { host: String, port: u16 },
    /// `lsl` or `lsl:NAME`
    Lsl { name: Option<String> },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackerOptions {
    /// A Tobii is set to this rate. The others cannot be set, and are refused if they claim another.
    pub rate_hz: Option<f32>,
    /// From [`GazeSource::saved_calibration`]. Only a Tobii takes one.
    pub saved_calibration: Option<Vec<u8>>,
    /// Which channels of an LSL stream hold gaze, such as `x=0,y=1,unit=px`: see `docs/trackers/lsl.md`.
    pub lsl_mapping: Option<String>,
}

impl TrackerSpec {
    /// Finds the tracker, which can take some seconds, and starts its stream.
    pub fn connect(
        &self,
        options: &TrackerOptions,
        clock: Clock,
    ) -> Result<Box<dyn GazeSource>, TrackerError> {
        if options.saved_calibration.is_some() && !matches!(self, Self::Tobii { .. }) {
            return Err(TrackerError::Usage("only a Tobii can load a saved calibration".into()));
        }
        let source = match self {
            Self::Tobii { serial_or_address } => {
                LiveSource::start(tobii::Tobii::find(serial_or_address.as_deref(), options)?, clock)?
            }
            Self::Gazepoint { host, port } => {
                LiveSource::start(gazepoint::Gazepoint::at(host, *port), clock)?
            }
            Self::Lsl { name } => {
                LiveSource::start(lsl::Lsl::find(name.as_deref(), options.lsl_mapping.as_deref())?, clock)?
            }
        };
        match (options.rate_hz, source.info().rate_hz) {
            (Some(asked_hz), Some(rate_hz)) if !same_rate(asked_hz, rate_hz) => {
                Err(TrackerError::Device(format!(
                    "the tracker runs at {rate_hz} Hz, not {asked_hz} Hz: set the rate in its own software"
                )))
            }
            _ => Ok(Box::new(source)),
        }
    }
}

/// Devices quote rates such as 59.9 or 61 for 60.
pub(crate) fn same_rate(asked_hz: f32, offered_hz: f32) -> bool {
    (asked_hz - offered_hz).abs() <= 0.02 * offered_hz
}

impl FromStr for TrackerSpec {
    type Err = TrackerError;

    fn from_str(text: &str) -> Result<Self, TrackerError> {
        let usage = |forms| TrackerError::Usage(format!("`{text}` names no tracker: write {forms}"));
        let (family, choice) =
            text.split_once(':').map_or((text, None), |(family, rest)| (family, Some(rest)));
        match (family, choice) {
            ("tobii", Some("")) => Err(usage("tobii or tobii:SERIAL_OR_ADDRESS")),
            ("tobii", _) => Ok(Self::Tobii { serial_or_address: choice.map(String::from) }),
            ("gazepoint", None) => Ok(Self::Gazepoint { host: "127.0.0.1".into(), port: 4242 }),
            ("gazepoint", Some(address)) => address
                .rsplit_once(':')
                .and_then(|(host, port)| Some((host.trim_matches(['[', ']']), port.parse().ok()?)))
                .filter(|&(host, port)| !host.is_empty() && port != 0)
                .map(|(host, port)| Self::Gazepoint { host: host.into(), port })
                .ok_or_else(|| usage("gazepoint or gazepoint:HOST:PORT, where the port is usually 4242")),
            ("lsl", Some("")) => Err(usage("lsl or lsl:NAME")),
            ("lsl", _) => Ok(Self::Lsl { name: choice.map(String::from) }),
            _ => Err(usage("tobii[:SERIAL_OR_ADDRESS], gazepoint[:HOST:PORT] or lsl[:NAME]")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read() {
        let gazepoint = |host: &str, port| TrackerSpec::Gazepoint { host: host.into(), port };
        for (text, spec) in [
            ("tobii", TrackerSpec::Tobii { serial_or_address: None }),
            ("tobii:tet-tcp://lab", TrackerSpec::Tobii { serial_or_address: Some("tet-tcp://lab".into()) }),
            ("gazepoint", gazepoint("127.0.0.1", 4242)),
            ("gazepoint:booth:4243", gazepoint("booth", 4243)),
            ("gazepoint:[::1]:4242", gazepoint("::1", 4242)),
            ("lsl", TrackerSpec::Lsl { name: None }),
            ("lsl:Booth 2: gaze", TrackerSpec::Lsl { name: Some("Booth 2: gaze".into()) }),
        ] {
            assert_eq!(text.parse(), Ok(spec));
        }
    }

    #[test]
    fn a_wrong_form_is_told_the_right_one() {
        for (text, hint) in [
            ("eyelink", "gazepoint[:HOST:PORT]"),
            ("tobii:", "tobii:SERIAL_OR_ADDRESS"),
            ("gazepoint:booth", "gazepoint:HOST:PORT"),
            ("gazepoint::4242", "gazepoint:HOST:PORT"),
            ("gazepoint:booth:70000", "gazepoint:HOST:PORT"),
            ("lsl:", "lsl:NAME"),
        ] {
            let message = text.parse::<TrackerSpec>().unwrap_err().to_string();
            assert!(message.contains(hint), "{message}");
        }
    }
}
