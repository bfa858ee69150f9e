//! Tobii Pro trackers, through the user's copy of the SDK: choosing one and setting it up.

mod calibration;
mod link;
mod sdk;
mod streams;
mod tracker;

use std::ffi::CString;

use tobii_research_sys::{Api, SdkVersion, Status};

use self::calibration::Turn;
use self::link::TobiiLink;
use self::streams::Mailbox;
use self::tracker::Tracker;
use crate::live::{Device, Feed};
use crate::spec::same_rate;
use crate::{TrackerError, TrackerOptions};

pub(crate) struct Tobii {
    api: &'static Api,
    address: CString,
    serial: String,
    rate_hz: f32,
    /// Handed to the feed once it is applied.
    saved_calibration: Option<Vec<u8>>,
    mailbox: &'static Mailbox,
    turn: Turn,
}

impl Tobii {
    pub fn find(serial_or_address: Option<&str>, options: &TrackerOptions) -> Result<Self, TrackerError> {
        let api = sdk::load()?;
        let tracker = match serial_or_address {
            Some(address) if address.contains("://") => at_address(api, address)?,
            serial => discover(api, serial)?,
        };
        Ok(Self {
            api,
            address: tracker.address().map_err(failed("read the tracker's address"))?,
            serial: tracker.serial().map_err(failed("read the tracker's serial number"))?,
            rate_hz: choose_rate_hz(tracker, options.rate_hz)?,
            saved_calibration: options.saved_calibration.clone(),
            mailbox: Mailbox::leak(api.major),
            turn: Turn::default(),
        })
    }
}

impl Device for Tobii {
    type Link = TobiiLink;

    /// A tracker that lost power may come back at another address, and without its rate and calibration.
    fn open(&mut self, feed: &mut Feed) -> Result<TobiiLink, TrackerError> {
        let tracker = match Tracker::at(self.api, &self.address) {
            Ok(tracker) if tracker.serial().is_ok_and(|serial| serial == self.serial) => tracker,
            _ => discover(self.api, Some(&self.serial))?,
        };
        if tracker.rate_hz() != Ok(self.rate_hz) {
            tracker.set_rate_hz(self.rate_hz).map_err(failed("set the tracker's rate"))?;
        }
        if let Some(saved) = self.saved_calibration.take() {
            tracker.apply_calibration(&saved).map_err(failed("apply the saved calibration"))?;
            feed.latest().calibration = Some(saved);
        } else {
            restore_calibration(tracker, feed);
        }

        let SdkVersion { major, minor, revision, .. } = self.api.version;
        let detail = format!("{}, SDK {major}.{minor}.{revision}", tracker.describe());
        let can_calibrate = tracker.can_calibrate().map_err(failed("read the tracker's capabilities"))?;
        {
            let info = &mut feed.latest().info;
            (info.detail, info.can_calibrate) = (detail, can_calibrate);
        }
        TobiiLink::open(tracker, self.mailbox, self.turn.clone(), feed)
            .map_err(failed("start the gaze stream"))
    }
}

/// A failure must not keep the tracker away: the operator can calibrate again.
fn restore_calibration(tracker: Tracker, feed: &mut Feed) {
    let calibration = feed.latest().calibration.clone();
    if let Some(Err(status)) = calibration.map(|saved| tracker.apply_calibration(&saved)) {
        feed.notice(format!("cannot restore the calibration, so calibrate again: {}", explain(status)));
    }
}

fn at_address(api: &'static Api, address: &str) -> Result<Tracker, TrackerError> {
    let text =
        CString::new(address).map_err(|_| TrackerError::Usage(format!("{address:?} is not an address")))?;
    Tracker::at(api, &text).map_err(|status| {
        TrackerError::NotFound(format!("no Tobii answers at {address}: {}", explain(status)))
    })
}

fn discover(api: &'static Api, serial: Option<&str>) -> Result<Tracker, TrackerError> {
    let all = Tracker::discover(api).map_err(failed("search for Tobii trackers"))?;
    let fits = |tracker: &&Tracker| {
        serial.is_none_or(|wanted| tracker.serial().is_ok_and(|serial| serial.eq_ignore_ascii_case(wanted)))
    };
    let list = || all.iter().map(|tracker| tracker.describe()).collect::<Vec<_>>().join("; ");
    match (all.iter().filter(fits).collect::<Vec<_>>().as_slice(), serial) {
        // One tracker can be reachable at two addresses.
        ([tracker], None) | ([tracker, ..], Some(_)) => Ok(**tracker),
        ([], Some(serial)) if !all.is_empty() => {
            Err(TrackerError::NotFound(format!("no Tobii has the serial number {serial}; found: {}", list())))
        }
        ([], _) => Err(TrackerError::NotFound(
            "no Tobii was found: check its cable and power, and that Tobii Pro Eye Tracker Manager lists it"
                .into(),
        )),
        _ => Err(TrackerError::Ambiguous(format!(
            "there are several Tobii trackers, so choose one with tobii:SERIAL_OR_ADDRESS: {}",
            list()
        ))),
    }
}

fn choose_rate_hz(tracker: Tracker, asked_hz: Option<f32>) -> Result<f32, TrackerError> {
    let Some(asked_hz) = asked_hz else {
        return tracker.rate_hz().map_err(failed("read the tracker's rate"));
    };
    let offered_hz = tracker.rates_hz().map_err(failed("read the tracker's rates"))?;
    offered_hz.iter().copied().find(|&rate_hz| same_rate(asked_hz, rate_hz)).ok_or_else(|| {
        let list = offered_hz.iter().map(f32::to_string).collect::<Vec<_>>().join(", ");
        TrackerError::Device(format!("this Tobii cannot run at {asked_hz} Hz, only at {list} Hz"))
    })
}

fn explain(status: Status) -> String {
    match status {
        Status::INSUFFICIENT_LICENCE => format!(
            "{status}. The Pro SDK needs a Pro tracker, or a licence applied with Tobii Pro Eye Tracker \
             Manager"
        ),
        _ => status.to_string(),
    }
}

fn failed(action: &'static str) -> impl Fn(Status) -> TrackerError {
    move |status| TrackerError::Device(format!("cannot {action}: {}", explain(status)))
}
