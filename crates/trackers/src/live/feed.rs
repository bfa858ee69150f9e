//! The tracker thread's end of the queue. It keeps the promises about time and about the order of events.

use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use glam::Vec2;
use terragaze_gaze::{Eye, Sample};

use super::timeline::Timeline;
use crate::{Clock, Head, Placement, Reading, SourceInfo, TrackerEvent};

/// How a device counts positions on the monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Space {
    pub in_pixels: bool,
    pub from_bottom: bool,
}

impl Space {
    pub const FRACTIONS: Self = Self { in_pixels: false, from_bottom: false };

    fn position_px(self, position: Vec2, placement: &Placement) -> Vec2 {
        let fraction = if self.in_pixels { position / placement.monitor_px } else { position };
        placement.position_px(if self.from_bottom { fraction.with_y(1.0 - fraction.y) } else { fraction })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct RawEye {
    /// In the sample's [`Space`].
    pub position: Option<Vec2>,
    pub pupil_mm: Option<f32>,
    pub distance_mm: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawSample {
    pub device_us: Option<i64>,
    /// On the session clock, if the device synchronises its own with the computer's.
    pub measured_us: Option<i64>,
    pub arrival_us: i64,
    pub space: Space,
    /// Left and right.
    pub eyes: [RawEye; 2],
}

/// A reading that waits for the renderer, which alone knows where the window is.
pub(super) enum Queued {
    Sample { t_us: i64, raw: RawSample },
    Event { t_us: i64, event: TrackerEvent },
}

impl Queued {
    pub fn place(self, placement: &Placement) -> Reading {
        match self {
            Self::Event { t_us, event } => Reading::Event { t_us, event },
            Self::Sample { t_us, raw: RawSample { device_us, arrival_us, space, eyes, .. } } => {
                let is_length = |mm: &f32| mm.is_finite() && *mm > 0.0;
                let [left, right] = eyes.map(|eye| Eye {
                    position_px: eye
                        .position
                        .map(|at| space.position_px(at, placement))
                        .filter(|at| at.is_finite()),
                    pupil_mm: eye.pupil_mm.filter(is_length),
                    distance_mm: eye.distance_mm.filter(is_length),
                });
                Reading::Sample(Sample { t_us, device_us, arrival_us, left, right })
            }
        }
    }
}

/// What the renderer may ask for at any time.
#[derive(Default)]
pub(crate) struct Latest {
    pub info: SourceInfo,
    pub head: Option<Head>,
    pub calibration: Option<Vec<u8>>,
}

/// Locked only to copy a value in or out.
#[derive(Clone, Default)]
pub(super) struct SharedLatest(Arc<Mutex<Latest>>);

impl SharedLatest {
    pub fn lock(&self) -> MutexGuard<'_, Latest> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Feed {
    pub clock: Clock,
    queue: Sender<Queued>,
    latest: SharedLatest,
    timeline: Timeline,
    samples: u64,
    connected: bool,
    /// When the running calibration last moved on.
    calibration_step: Option<Instant>,
}

impl Feed {
    pub(super) fn new(clock: Clock, queue: Sender<Queued>, latest: SharedLatest) -> Self {
        Self {
            clock,
            queue,
            latest,
            timeline: Timeline::default(),
            samples: 0,
            connected: true,
            calibration_step: None,
        }
    }

    pub fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock()
    }

    pub fn sample(&mut self, raw: RawSample) {
        // An open connection proves nothing: the tracker is back when its samples are.
        if !std::mem::replace(&mut self.connected, true) {
            self.event(TrackerEvent::Reconnected);
        }
        let was_distrusted = self.timeline.distrusted;
        let t_us = self.timeline.place(raw.device_us, raw.measured_us, raw.arrival_us);
        if self.timeline.distrusted && !was_distrusted {
            self.notice(
                "the tracker's time stamps do not fit this computer's clock: aligning them by arrival",
            );
        }
        self.samples += 1;
        self.push(Queued::Sample { t_us, raw });
    }

    pub fn gap(&mut self, samples: u32) {
        if samples > 0 {
            self.event(TrackerEvent::Gap { samples: Some(samples) });
        }
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        self.event(TrackerEvent::Notice(text.into()));
    }

    pub fn target(&mut self, index: usize) {
        if let Some(step) = &mut self.calibration_step {
            *step = Instant::now();
            self.event(TrackerEvent::Target { index });
        }
    }

    /// Ends the running calibration. Only the first call does.
    pub fn calibrated(&mut self, result: Result<(), String>) {
        if self.calibration_step.take().is_some() {
            self.event(TrackerEvent::Calibrated { failure: result.err() });
        }
    }

    pub(super) fn begin_calibration(&mut self) {
        self.calibration_step = Some(Instant::now());
    }

    /// How long the running calibration has been at its current step.
    pub(super) fn calibration_wait(&self) -> Option<Duration> {
        self.calibration_step.map(|step| step.elapsed())
    }

    /// Only the first call of an outage is reported.
    pub(super) fn disconnected(&mut self, cause: &str) {
        if std::mem::replace(&mut self.connected, false) {
            self.event(TrackerEvent::Disconnected { cause: cause.into() });
        }
        if let Some(head) = &mut self.latest().head {
            *head = Head::default();
        }
        self.calibrated(Err(format!("the tracker was disconnected: {cause}")));
    }

    pub(super) fn is_connected(&self) -> bool {
        self.connected
    }

    pub(super) fn restart_timeline(&mut self) {
        self.timeline.restart();
    }

    pub(super) fn sample_count(&self) -> u64 {
        self.samples
    }

    fn event(&mut self, event: TrackerEvent) {
        self.push(Queued::Event { t_us: self.clock.now_us(), event });
    }

    fn push(&mut self, queued: Queued) {
        // Fails only once the source has been dropped, which also stops this thread.
        let _ = self.queue.send(queued);
    }
}

#[cfg(test)]
mod tests {
    use glam::vec2;
    use terragaze_gaze::Display;

    use super::*;

    #[test]
    fn every_space_lands_on_the_same_pixel_of_a_window() {
        let window = Placement {
            monitor_px: vec2(2000.0, 1000.0),
            origin_px: vec2(100.0, 50.0),
            ..Placement::full_screen(Display::NOMINAL)
        };
        for (in_pixels, from_bottom, position) in [
            (false, false, vec2(0.5, 0.25)),
            (false, true, vec2(0.5, 0.75)),
            (true, false, vec2(1000.0, 250.0)),
            (true, true, vec2(1000.0, 750.0)),
        ] {
            let left = RawEye { position: Some(position), pupil_mm: Some(3.0), distance_mm: None };
            let right =
                RawEye { position: Some(Vec2::NAN), pupil_mm: Some(0.0), distance_mm: Some(f32::NAN) };
            let space = Space { in_pixels, from_bottom };
            let raw =
                RawSample { device_us: None, measured_us: None, arrival_us: 0, space, eyes: [left, right] };
            let Reading::Sample(sample) = Queued::Sample { t_us: 0, raw }.place(&window) else { panic!() };
            assert_eq!(sample.left.position_px, Some(vec2(900.0, 200.0)), "{space:?}");
            assert_eq!(sample.right, Eye::default());
        }
    }
}
