//! The renderer's end of the queue.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use glam::Vec2;

use super::feed::{Queued, SharedLatest};
use super::supervisor::supervise;
use super::{CalibrationPlan, Device, Feed};
use crate::{Clock, GazeSource, Head, Placement, Reading, SourceInfo, TrackerError, TrackerEvent};

/// How long dropping waits for the tracker to be released. A thread that is stuck in a driver's call is left
/// to stop by itself afterwards.
const RELEASE: Duration = Duration::from_millis(500);

pub(crate) struct LiveSource {
    /// Unbounded, so that a stalled renderer loses nothing.
    queue: Receiver<Queued>,
    latest: SharedLatest,
    /// Dropping it stops the thread.
    requests: Option<Sender<CalibrationPlan>>,
    calibrating: bool,
    thread: JoinHandle<()>,
}

impl LiveSource {
    /// Fails if the first connection does. Later failures are events.
    pub fn start(mut device: impl Device, clock: Clock) -> Result<Self, TrackerError> {
        let (to_queue, queue) = channel();
        let (requests, requested) = channel();
        let latest = SharedLatest::default();
        let mut feed = Feed::new(clock, to_queue, latest.clone());
        let link = device.open(&mut feed)?;
        let thread = thread::Builder::new()
            .name("tracker".into())
            .spawn(move || supervise(device, link, feed, requested))
            .map_err(|error| TrackerError::Device(format!("cannot start the tracker's thread: {error}")))?;
        Ok(Self { queue, latest, requests: Some(requests), calibrating: false, thread })
    }
}

impl GazeSource for LiveSource {
    fn info(&self) -> SourceInfo {
        self.latest.lock().info.clone()
    }

    fn drain(&mut self, _now_us: i64, placement: &Placement, out: &mut Vec<Reading>) {
        for queued in self.queue.try_iter() {
            self.calibrating &=
                !matches!(queued, Queued::Event { event: TrackerEvent::Calibrated { .. }, .. });
            out.push(queued.place(placement));
        }
    }

    fn calibrate(&mut self, targets: &[Vec2], settle_s: f32) {
        if let (false, Some(requests)) = (self.calibrating, &self.requests) {
            let settle = Duration::try_from_secs_f32(settle_s).unwrap_or_default();
            self.calibrating = requests.send(CalibrationPlan { targets: targets.to_vec(), settle }).is_ok();
        }
    }

    fn head(&self) -> Option<Head> {
        self.latest.lock().head
    }

    fn saved_calibration(&self) -> Option<Vec<u8>> {
        self.latest.lock().calibration.clone()
    }
}

impl Drop for LiveSource {
    fn drop(&mut self) {
        self.requests = None;
        let dropped_at = Instant::now();
        while !self.thread.is_finished() && dropped_at.elapsed() < RELEASE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
