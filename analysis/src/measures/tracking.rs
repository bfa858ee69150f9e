//! What tracked each participant, on what screen, and how the checks and the stream went.

use serde::Serialize;
use terragaze_recording::{Purpose, TrialRow};

use super::{Pool, percent};
use crate::load::{Check, Decision, Session};

/// The protocol's limits for a validation.
#[derive(Clone, Debug, Serialize)]
pub struct GazeLimits {
    pub max_mean_error_deg: f64,
    pub max_point_error_deg: f64,
    pub max_noise_deg: f64,
    pub max_loss_percent: f64,
    pub late_ms: f64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Setup {
    pub tracker: String,
    /// As the device claims it.
    pub nominal_rate_hz: Option<f64>,
    pub width_px: u32,
    pub height_px: u32,
    /// These are undefined without a lab profile, since nobody measured them.
    pub width_mm: Option<f64>,
    pub height_mm: Option<f64>,
    pub distance_mm: Option<f64>,
    pub width_deg: Option<f64>,
    pub height_deg: Option<f64>,
    pub eye_to_photon_ms: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Tracking {
    pub participant: String,
    #[serde(flatten)]
    pub setup: Setup,
    /// Within the limits; the overridden are not among them.
    pub validations_accepted: usize,
    pub validations_overridden: usize,
    pub validations_discarded: usize,
    pub drift_checks_passed: usize,
    pub drift_checks_failed: usize,
    /// Undefined if there was no closing validation.
    pub closing_passed: Option<bool>,
    /// These are over the analysed trials, blanks and questions included.
    pub samples: i64,
    pub lost_samples: i64,
    pub gaps: i64,
    pub late_samples: i64,
    pub late_percent: Option<f64>,
}

pub(crate) fn gaze_limits(pool: &Pool) -> GazeLimits {
    let settings = &pool.protocol().gaze;
    GazeLimits {
        max_mean_error_deg: settings.max_mean_error_deg,
        max_point_error_deg: settings.max_point_error_deg,
        max_noise_deg: settings.max_noise_deg,
        max_loss_percent: settings.max_loss_percent,
        late_ms: settings.late_ms,
    }
}

/// Empty unless the gaze was tracked.
pub(crate) fn tracking(pool: &Pool) -> Vec<Tracking> {
    pool.sessions.iter().filter_map(Tracking::new).collect()
}

impl Tracking {
    pub(crate) fn new(session: &Session) -> Option<Self> {
        let checks =
            |test: &dyn Fn(&Check) -> bool| session.checks.iter().filter(|check| test(check)).count();
        let decided = |decision| checks(&|check| check.decision == Some(decision));
        let drift = |passed| checks(&|check| check.purpose == Purpose::Drift && check.passed == passed);
        let total = |count: fn(&TrialRow) -> u32| -> i64 {
            session.trials.iter().map(|trial| i64::from(count(&trial.row))).sum()
        };
        let closing = session.checks.iter().rfind(|check| check.purpose == Purpose::Closing);
        let (samples, late_samples) = (total(|row| row.gaze_samples), total(|row| row.gaze_late));
        Some(Self {
            participant: session.participant(),
            setup: setup(session)?,
            validations_accepted: decided(Decision::Accepted),
            validations_overridden: decided(Decision::Overridden),
            validations_discarded: decided(Decision::Discarded),
            drift_checks_passed: drift(true),
            drift_checks_failed: drift(false),
            closing_passed: closing.map(|check| check.passed),
            samples,
            lost_samples: total(|row| row.gaze_lost),
            gaps: total(|row| row.gaze_gaps),
            late_samples,
            late_percent: percent(late_samples, samples),
        })
    }
}

fn setup(Session { header, .. }: &Session) -> Option<Setup> {
    // To a hundredth, which drops the digits that widening an f32 makes up.
    let rounded = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
    let measured = |value: f32| header.lab.as_ref().map(|_| rounded(value));
    let display = header.display;
    let [width_deg, height_deg] = display.field_of_view_deg().map(measured);
    Some(Setup {
        tracker: header.gaze_source.detail.clone(),
        nominal_rate_hz: header.tracker?.rate_hz.map(rounded),
        width_px: display.size_px[0],
        height_px: display.size_px[1],
        width_mm: measured(display.size_mm[0]),
        height_mm: measured(display.size_mm[1]),
        distance_mm: measured(display.distance_mm),
        width_deg,
        height_deg,
        eye_to_photon_ms: header.lab.as_ref().and_then(|lab| lab.eye_to_photon_ms),
    })
}
