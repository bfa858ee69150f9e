//! The one interface to all the stand-ins.

use std::ffi::OsString;
use std::sync::Arc;

use crate::control::Control;
use crate::{gazepoint, lsl, tobii};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Tobii1,
    Tobii2,
    Gazepoint,
    /// Only after [`crate::enter_network_namespace`].
    Lsl,
}

/// A running stand-in, which stops when dropped. It starts out looking at the middle of the monitor, with
/// pupils of 3 mm (left) and 4 mm (right), and up to 0.001 of the monitor as noise.
pub struct Double {
    /// Declared first, so that it stops before its folder is removed.
    _running: Box<dyn Send + Sync>,
    control: Arc<Control>,
    step_us: i64,
    gaze_argument: String,
    environment: Vec<(&'static str, OsString)>,
}

impl Double {
    pub fn start(family: Family, rate_hz: u32) -> Self {
        Self::launch(family, rate_hz, None)
    }

    /// A Gazepoint server that sends these `REC` elements, once, instead of records of its own.
    pub fn replay_gazepoint(records: Vec<String>, rate_hz: u32) -> Self {
        Self::launch(Family::Gazepoint, rate_hz, Some(records))
    }

    fn launch(family: Family, rate_hz: u32, records: Option<Vec<String>>) -> Self {
        let control = Arc::new(Control::new());
        let step_us = (1e6 / f64::from(rate_hz)).round() as i64;
        let (_running, gaze_argument, environment): (Box<dyn Send + Sync>, _, _) = match family {
            Family::Tobii1 | Family::Tobii2 => {
                let library = tobii::build(if family == Family::Tobii1 { 1 } else { 2 }, rate_hz, &control);
                (Box::new(()), "tobii".into(), vec![("TERRAGAZE_TOBII_SDK", library.into())])
            }
            Family::Gazepoint => {
                let server = gazepoint::Server::start(rate_hz, step_us, records, control.clone());
                let argument = format!("gazepoint:{}", server.address);
                (Box::new(server), argument, Vec::new())
            }
            Family::Lsl => {
                let (sender, name) = lsl::start_sender(rate_hz, step_us, &control);
                (Box::new(sender), format!("lsl:{name}"), lsl::lsl_environment())
            }
        };
        Self { _running, control, step_us, gaze_argument, environment }
    }

    /// The value for `--gaze`.
    pub fn gaze_argument(&self) -> &str {
        &self.gaze_argument
    }

    /// What the product's process needs, for `Command::envs`.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        self.environment.clone()
    }

    /// From the monitor's top left. `None` loses both eyes, and `Some` finds both again.
    pub fn look_at(&self, monitor_fraction: Option<[f32; 2]>) {
        self.control.change(|state| {
            state.eye_closed = [monitor_fraction.is_none(); 2];
            state.monitor_fraction = monitor_fraction.unwrap_or(state.monitor_fraction);
        });
    }

    /// Until the next [`Self::look_at`].
    pub fn close_left_eye(&self) {
        self.control.change(|state| state.eye_closed[0] = true);
    }

    /// Breaks the connection. A Tobii also forgets its rate and its calibration, as if it had lost power.
    pub fn disconnect(&self) {
        self.control.change(|state| state.unplugged = true);
    }

    /// Stops sending, without a word.
    pub fn stall(&self) {
        self.control.change(|state| state.stalled = true);
    }

    /// Ends a disconnection or a stall. One that lasted under 10 ms or a sample interval may go unnoticed.
    pub fn reconnect(&self) {
        self.control.change(|state| (state.unplugged, state.stalled) = (false, false));
    }

    pub fn drop_samples(&self, count: u32) {
        self.control.change(|state| state.samples_to_drop += count);
    }

    pub fn fail_calibrations(&self, fail: bool) {
        self.control.change(|state| state.calibration_fails = fail);
    }

    /// Tobii only.
    pub fn refuse_licence(&self) {
        self.control.change(|state| state.unlicensed = true);
    }

    /// Tobii only: `STANDIN-2` is found beside `STANDIN-1`. Their addresses are `tobii-prp://SERIAL`.
    pub fn add_second_tracker(&self) {
        self.control.change(|state| state.second_tracker = true);
    }

    /// Tobii only: sends the warning `too warm`.
    pub fn warn(&self) {
        self.control.change(|state| state.warnings += 1);
    }

    /// What the product has asked for: a Tobii's calibration calls, and Gazepoint's commands.
    pub fn requests(&self) -> Vec<String> {
        std::fs::read_to_string(self.control.requests_path())
            .unwrap_or_default()
            .lines()
            .map(String::from)
            .collect()
    }

    /// The length of every hole in a recorded `device_us` column: empty if no sample was lost, and one entry
    /// for each outage. The stand-ins' stamps are evenly stepped, and run on during an outage.
    ///
    /// # Panics
    /// If a sample was repeated, reordered or restamped.
    pub fn missing_runs(&self, device_us: &[i64]) -> Vec<i64> {
        let missing = |pair: &[i64]| {
            let step_us = pair[1] - pair[0];
            assert!(
                step_us > 0 && step_us % self.step_us == 0,
                "stamps {pair:?} in steps of {} µs",
                self.step_us
            );
            step_us / self.step_us - 1
        };
        device_us.windows(2).map(missing).filter(|&count| count > 0).collect()
    }
}
