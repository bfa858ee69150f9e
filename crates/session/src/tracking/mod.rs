//! What a real tracker needs between trials: positioning, calibration, validation and drift checks.

mod targets;
mod validation;

use glam::Vec2;
use terragaze_gaze::{Sample, TrackerEvent};
use terragaze_protocols::{GazeSettings, Item, Key};
use terragaze_recording::{EventKind, EventRow, Header, Purpose, Record, Tracker};
use validation::Validation;

use crate::Page;

/// A participant may simply have looked away, or blinked.
const DRIFT_ATTEMPTS: u32 = 3;
const RECENTLY_SEEN_US: i64 = 300_000;

/// For the driver to pass on to the tracker.
#[derive(Clone, Debug, PartialEq)]
pub struct CalibrationRequest {
    pub targets_px: Vec<Vec2>,
    pub settle_s: f32,
}

/// Why the head-position guide is to be shown.
#[derive(Clone, Debug, PartialEq)]
enum Need {
    /// A loaded calibration is tried before a new one is made.
    Validation,
    Calibration,
    FailedCalibration(String),
    Drifted,
    Eyes,
    Closing,
}

enum Step {
    Positioning { ready: bool },
    Calibrating { targets_px: Vec<Vec2>, shown: Option<(usize, i64)> },
    Validating(Validation),
    Reviewing { passed: bool },
}

pub(crate) struct Tracking {
    tracker: Tracker,
    /// Stays until it is met, so that Escape cannot skip it.
    need: Option<Need>,
    step: Option<Step>,
    pub page: Page,
    pub request: Option<CalibrationRequest>,
    connected: bool,
    /// Until the tracker says it is done, even if the step was left.
    calibrating: bool,
    /// Trials with terrain that may still start before the next drift check.
    unchecked_trials: u32,
    /// Set by a validation outside the limits, or every drift check after it was accepted would fail.
    drift_limits: Option<GazeSettings>,
    failed_drift_checks: u32,
    checks: u32,
    /// Of the latest check.
    pub accuracy_deg: Option<f64>,
}

impl Tracking {
    pub fn new(tracker: Tracker) -> Self {
        Self {
            tracker,
            need: Some(if tracker.precalibrated { Need::Validation } else { Need::Calibration }),
            step: None,
            page: Page::Cross,
            request: None,
            connected: true,
            calibrating: false,
            unchecked_trials: 0,
            drift_limits: None,
            failed_drift_checks: 0,
            checks: 0,
            accuracy_deg: None,
        }
    }

    /// After a break of any length, nothing is known of the tracker or the head.
    pub fn start_again(&mut self) {
        *self = Self { checks: self.checks, ..Self::new(Tracker { precalibrated: false, ..self.tracker }) };
    }

    pub fn lose_eyes(&mut self) {
        self.need.get_or_insert(Need::Eyes);
    }

    /// Drift is checked before the next terrain.
    pub fn doubt(&mut self) {
        self.unchecked_trials = 0;
    }

    pub fn order_calibration(&mut self) {
        self.need = Some(Need::Calibration);
    }

    pub fn finish_trials(&mut self, header: &Header) {
        self.need = (header.protocol.gaze.closing_validation && self.connected).then_some(Need::Closing);
    }

    /// Starts whatever must come before this item, and returns false if nothing does.
    pub fn precede(&mut self, header: &Header, item: Option<&Item>) -> bool {
        self.step = match item {
            _ if self.need.is_some() => Some(Step::Positioning { ready: false }),
            Some(Item::Trial(trial)) if trial.task.clip().is_some() => {
                let due = self.unchecked_trials == 0;
                self.unchecked_trials = self.unchecked_trials.saturating_sub(1);
                due.then(|| validating(header, Purpose::Drift))
            }
            // People move while they read or rest.
            Some(Item::Message { .. }) => {
                self.unchecked_trials = 0;
                None
            }
            _ => None,
        };
        self.is_busy()
    }

    pub fn is_busy(&self) -> bool {
        self.step.is_some()
    }

    pub fn push(&mut self, sample: &Sample) {
        if let Some(Step::Validating(validation)) = &mut self.step {
            validation.push(sample);
        }
    }

    /// Leaves the current step, which starts again later.
    pub fn interrupt(&mut self) {
        self.step = None;
    }

    pub fn event(&mut self, header: &Header, event: &TrackerEvent, t_us: i64) {
        match (event, &mut self.step) {
            (TrackerEvent::Disconnected { .. }, _) => {
                self.connected = false;
                self.lose_eyes();
                self.step.take_if(|step| matches!(step, Step::Validating(_) | Step::Reviewing { .. }));
            }
            (TrackerEvent::Reconnected, _) => self.connected = true,
            (TrackerEvent::Target { index }, Some(Step::Calibrating { targets_px, shown }))
                if *index < targets_px.len() =>
            {
                *shown = Some((*index, t_us));
            }
            (TrackerEvent::Calibrated { failure }, step) => {
                self.calibrating = false;
                if step.take_if(|step| matches!(step, Step::Calibrating { .. })).is_some() {
                    match failure {
                        Some(cause) => self.need = Some(Need::FailedCalibration(cause.clone())),
                        None => *step = Some(validating(header, Purpose::Calibration)),
                    }
                }
            }
            _ => {}
        }
    }

    pub fn frame(&mut self, header: &Header, seen_us: Option<i64>, t_us: i64, records: &mut Vec<Record>) {
        let (settings, display) = (&header.protocol.gaze, header.display);
        match &mut self.step {
            Some(Step::Positioning { ready }) => {
                // Some trackers give no gaze until they are calibrated.
                let seen = self.need != Some(Need::Eyes)
                    || seen_us.is_some_and(|seen_us| t_us - seen_us < RECENTLY_SEEN_US);
                *ready = self.connected && !self.calibrating && seen;
                let ready = *ready;
                self.page = self.positioning_page(header, ready);
            }
            Some(Step::Calibrating { targets_px, shown }) => {
                let target = |(index, since_us): (usize, i64)| {
                    targets::shrinking(display, targets_px[index], t_us - since_us, settings.settle_s)
                };
                self.page = shown.map_or(Page::Cross, target);
            }
            Some(Step::Validating(validation)) => {
                match validation.frame(settings, display, self.tracker.rate_hz, t_us) {
                    Some(page) => self.page = page,
                    None => self.conclude(header, t_us, records),
                }
            }
            Some(Step::Reviewing { .. }) | None => {}
        }
    }

    fn positioning_page(&self, header: &Header, ready: bool) -> Page {
        let (protocol, texts) = (&header.protocol, &header.protocol.texts);
        let mut text = match &self.need {
            _ if !self.connected => texts.disconnected.clone(),
            Some(Need::FailedCalibration(cause)) => {
                format!("{} {cause}\n{}", texts.calibration_failed, texts.position)
            }
            Some(Need::Drifted) => texts.drifted.clone(),
            Some(Need::Eyes) => texts.eyes_lost.clone(),
            Some(Need::Closing) => texts.last_validation.clone(),
            _ => texts.position.clone(),
        };
        if self.connected && self.tracker.can_calibrate {
            text = format!("{text}\n{}", texts.rings);
        }
        let mut hint = if ready { texts.next.clone() } else { String::new() };
        if self.offers_calibration() {
            hint = format!("{hint}          {}", texts.calibrate_key);
        }
        Page::Positioning { text: protocol.fill_keys(&text), hint: protocol.fill_keys(hint.trim()) }
    }

    fn offers_calibration(&self) -> bool {
        let optional = matches!(self.need, Some(Need::Eyes | Need::Validation));
        optional && self.tracker.can_calibrate && self.connected && !self.calibrating
    }

    fn conclude(&mut self, header: &Header, t_us: i64, records: &mut Vec<Record>) {
        let Some(Step::Validating(validation)) = self.step.take() else { return };
        let settings = &header.protocol.gaze;
        let drift_limits = self.drift_limits.as_ref().filter(|_| validation.purpose == Purpose::Drift);
        let passed = validation.passed(drift_limits.unwrap_or(settings));
        self.checks += 1;
        let errors_deg = validation.points.iter().map(|point| point.quality[2].accuracy_deg);
        self.accuracy_deg =
            errors_deg.sum::<Option<f64>>().map(|sum_deg| sum_deg / validation.points.len() as f64);
        records.extend(validation.rows(self.checks, t_us, passed).map(Record::Validation));
        match validation.purpose {
            Purpose::Calibration => {
                let hint = if passed {
                    "{next}: accept          R: redo"
                } else {
                    "R: redo          A: accept all the same"
                };
                let (text, hint) = (validation.verdict(settings), header.protocol.fill_keys(hint));
                self.drift_limits = (!passed).then(|| validation.loosened(settings));
                self.page = Page::Review { text, points: validation.points, hint };
                self.step = Some(Step::Reviewing { passed });
            }
            Purpose::Drift if passed => self.trust(header),
            Purpose::Drift => {
                self.failed_drift_checks += 1;
                self.need = (self.failed_drift_checks >= DRIFT_ATTEMPTS).then_some(Need::Drifted);
            }
            Purpose::Closing => self.need = None,
        }
    }

    fn trust(&mut self, header: &Header) {
        (self.need, self.step, self.failed_drift_checks) = (None, None, 0);
        self.unchecked_trials = header.protocol.gaze.drift_check_every;
    }

    pub fn press(&mut self, header: &Header, key: Key, t_us: i64, records: &mut Vec<Record>) {
        let next = key == header.protocol.keys.next;
        match self.step {
            Some(Step::Positioning { .. }) if key == Key::C && self.offers_calibration() => {
                self.calibrate(header)
            }
            Some(Step::Positioning { ready: true }) if next => match self.need {
                Some(Need::Eyes) => (self.need, self.step, self.unchecked_trials) = (None, None, 0),
                Some(Need::Closing) => self.step = Some(validating(header, Purpose::Closing)),
                Some(Need::Validation) => self.step = Some(validating(header, Purpose::Calibration)),
                _ => self.calibrate(header),
            },
            Some(Step::Reviewing { .. }) if key == Key::R => {
                (self.need, self.step) = (Some(Need::Calibration), None)
            }
            Some(Step::Reviewing { passed }) if if passed { next } else { key == Key::A } => {
                let event =
                    if passed { EventKind::ValidationAccepted } else { EventKind::ValidationOverridden };
                records.push(Record::Event(EventRow::new(t_us, event)));
                self.trust(header);
            }
            _ => {}
        }
    }

    fn calibrate(&mut self, header: &Header) {
        let settings = &header.protocol.gaze;
        self.need = Some(Need::Calibration);
        self.step = Some(if self.tracker.can_calibrate {
            let targets_px = targets::positions_px(
                header.display,
                settings.calibration_points,
                targets::CALIBRATION_REACH,
            );
            self.request =
                Some(CalibrationRequest { targets_px: targets_px.clone(), settle_s: settings.settle_s });
            self.calibrating = true;
            Step::Calibrating { targets_px, shown: None }
        } else {
            validating(header, Purpose::Calibration)
        });
    }
}

fn validating(header: &Header, purpose: Purpose) -> Step {
    Step::Validating(Validation::new(purpose, &header.protocol.gaze, header.display))
}
