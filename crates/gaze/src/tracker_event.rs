//! What a tracker reports besides samples.

#[derive(Clone, Debug, PartialEq)]
pub enum TrackerEvent {
    /// The connection is gone. The source keeps trying to get it back.
    Disconnected {
        cause: String,
    },
    Reconnected,
    /// The device says that samples were dropped; `None` if it does not say how many.
    Gap {
        samples: Option<u32>,
    },
    /// The calibration target with this index is to be shown from now on.
    Target {
        index: usize,
    },
    /// The calibration is over, and in use unless it failed.
    Calibrated {
        failure: Option<String>,
    },
    /// Anything else that the device reports and that belongs in the log.
    Notice(String),
}
