//! One connection to a Tobii: its messages, passed on to the feed.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use glam::{Vec2, Vec3};
use tobii_research_sys::{
    EyeDataV2, EyePosition, GazeDataV2, NotificationKind, STREAM_ERROR_CONNECTION_LOST, STREAM_ERROR_LICENCE,
    Status, VALID,
};

use super::calibration::{Calibration, LONGEST_STEP, Progress, Turn};
use super::explain;
use super::streams::{Mailbox, Message, Streams};
use super::tracker::{Tracker, system_now_us};
use crate::Head;
use crate::live::{
    CalibrationPlan, ClockOffset, Feed, Link, POLL, RawEye, RawSample, Space, missing_samples,
};

const CONNECTION_LOST: &str = "the Tobii SDK lost its connection to the tracker";

pub(crate) struct TobiiLink {
    tracker: Tracker,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    rate_hz: f32,
    last_device_us: Option<i64>,
    turn: Turn,
    calibration: Option<Calibration>,
    _streams: Streams,
}

impl TobiiLink {
    pub(super) fn open(
        tracker: Tracker,
        mailbox: &'static Mailbox,
        turn: Turn,
        feed: &mut Feed,
    ) -> Result<Self, Status> {
        let rate_hz = read_settings(tracker, feed)?;
        let (sender, messages) = channel();
        let _streams = Streams::subscribe(tracker, mailbox, sender.clone(), feed.clock)?;
        Ok(Self {
            tracker,
            sender,
            messages,
            rate_hz,
            last_device_us: None,
            turn,
            calibration: None,
            _streams,
        })
    }

    fn gaze(&mut self, data: GazeDataV2, arrival_us: i64, feed: &mut Feed) {
        match self.last_device_us.replace(data.device_us) {
            // A subscription that outlived a disconnection can deliver each sample a second time.
            Some(last_us) if last_us == data.device_us => return,
            Some(last_us) => {
                feed.gap(missing_samples(data.device_us.saturating_sub(last_us), self.rate_hz, 0))
            }
            None => {}
        }
        let system = ClockOffset::measure(feed.clock, || system_now_us(self.tracker.api));
        feed.sample(RawSample {
            device_us: Some(data.device_us),
            measured_us: Some(system.session_us(data.system_us)),
            arrival_us,
            space: Space::FRACTIONS,
            eyes: [data.left, data.right].map(raw_eye),
        });
    }

    fn notification(&mut self, kind: NotificationKind, text: &str, feed: &mut Feed) -> Result<(), String> {
        use NotificationKind::*;
        if matches!(kind, FrequencyChanged | DisplayAreaChanged) {
            self.rate_hz = read_settings(self.tracker, feed).map_err(explain)?;
        }
        let notice = match kind {
            ConnectionLost => return Err(CONNECTION_LOST.into()),
            ConnectionRestored | CalibrationEntered | CalibrationLeft | Unknown => return Ok(()),
            CalibrationChanged => "the tracker's calibration changed".into(),
            TrackBoxChanged => "the tracker's track box changed".into(),
            DisplayAreaChanged => "the tracker's display area changed".into(),
            FrequencyChanged => format!("the tracker's rate changed to {} Hz", self.rate_hz),
            TrackingModeChanged => "the tracker's tracking mode changed".into(),
            Faults => format!("tracker faults: {text}"),
            Warnings => format!("tracker warnings: {text}"),
            // Not a gap of its own: the device stamps show whether gaze was lost, and how much.
            BufferOverflow => "a stream buffer of the Tobii SDK overflowed".into(),
        };
        feed.notice(notice);
        Ok(())
    }
}

impl Link for TobiiLink {
    fn poll(&mut self, feed: &mut Feed) -> Result<(), String> {
        let Ok(message) = self.messages.recv_timeout(POLL) else { return Ok(()) };
        match message {
            Message::Gaze { data, arrival_us } => self.gaze(data, arrival_us, feed),
            Message::Position(guide) => {
                feed.latest().head =
                    Some(Head { left: head_position(guide.left), right: head_position(guide.right) });
            }
            Message::Notification { kind, text } => self.notification(kind, &text, feed)?,
            Message::StreamError { error: STREAM_ERROR_CONNECTION_LOST, .. } => {
                return Err(CONNECTION_LOST.into());
            }
            // It may concern another stream than gaze. If gaze stops, the silence is reported.
            Message::StreamError { error: STREAM_ERROR_LICENCE, text } => {
                feed.notice(format!("{}: {text}", explain(Status::INSUFFICIENT_LICENCE)));
            }
            Message::StreamError { error, text } => feed.notice(format!("stream error {error}: {text}")),
            Message::Calibration(Progress::Target(index)) => feed.target(index),
            Message::Calibration(Progress::Notice(text)) => feed.notice(text),
            Message::Calibration(Progress::Done(result)) => {
                let result = result.map(|saved| feed.latest().calibration = saved);
                feed.calibrated(result);
            }
        }
        Ok(())
    }

    fn calibrate(&mut self, plan: CalibrationPlan) -> Result<Duration, String> {
        let longest_step = plan.settle + LONGEST_STEP;
        self.calibration =
            Some(Calibration::start(self.tracker, plan, self.turn.clone(), self.sender.clone())?);
        Ok(longest_step)
    }
}

/// Publishes what other programs can change at any time, and returns the rate.
fn read_settings(tracker: Tracker, feed: &mut Feed) -> Result<f32, Status> {
    let rate_hz = tracker.rate_hz()?;
    // A tracker that has not been set up for a monitor has no display area.
    let monitor_mm = tracker.monitor_mm().ok().filter(|size_mm| size_mm.iter().all(|&mm| mm > 0.0));
    let info = &mut feed.latest().info;
    (info.rate_hz, info.monitor_mm) = (Some(rate_hz), monitor_mm);
    Ok(rate_hz)
}

fn raw_eye(EyeDataV2 { point, pupil, origin }: EyeDataV2) -> RawEye {
    RawEye {
        position: (point.validity == VALID).then(|| Vec2::from(point.display_fraction)),
        pupil_mm: (pupil.validity == VALID).then_some(pupil.diameter_mm),
        distance_mm: (origin.validity == VALID).then(|| Vec3::from(origin.user_mm).length()),
    }
}

/// The SDK's x grows to the participant's left.
fn head_position(EyePosition { fraction: [x, y, z], validity }: EyePosition) -> Option<Vec3> {
    Some(Vec3::new(1.0 - x, y, z)).filter(|position| validity == VALID && position.is_finite())
}
