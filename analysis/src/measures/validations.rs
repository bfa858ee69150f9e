//! Accuracy, precision and loss on the validation targets.

use serde::Serialize;
use terragaze_recording::{MeasuredEye, Purpose, ValidationRow};
use terragaze_stats::Estimate;

use super::{Measure, Pool, mean_of};
use crate::load::{Check, Decision, Session};

const EYES: [MeasuredEye; 3] = [MeasuredEye::Left, MeasuredEye::Right, MeasuredEye::Both];

/// The validations that a paper reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// Those that trials went ahead on, overridden ones included.
    #[default]
    Accepted,
    Closing,
}

/// Means over targets, of those that have a value.
#[derive(Clone, Debug, Default, Serialize)]
pub struct OnTargets {
    pub targets: usize,
    /// These have no accuracy or precision, and count only towards the loss.
    pub targets_without_gaze: usize,
    pub accuracy_deg: Option<f64>,
    pub worst_accuracy_deg: Option<f64>,
    pub rms_s2s_deg: Option<f64>,
    pub std_deg: Option<f64>,
    pub data_loss_percent: Option<f64>,
}

/// One eye in one validation or drift check.
#[derive(Clone, Debug, Default, Serialize)]
pub struct GazeCheck {
    pub participant: String,
    pub check: u32,
    pub purpose: Purpose,
    /// On the session's clock.
    pub time_s: f64,
    pub passed: bool,
    pub decision: Option<Decision>,
    pub eye: MeasuredEye,
    #[serde(flatten)]
    pub quality: OnTargets,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonValidation {
    pub participant: String,
    pub stage: Stage,
    pub eye: MeasuredEye,
    pub validations: usize,
    #[serde(flatten)]
    pub quality: OnTargets,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Validation {
    pub stage: Stage,
    pub eye: MeasuredEye,
    /// Those with an accuracy: an eye that was never tracked counts only towards the loss.
    pub participants: usize,
    pub accuracy_deg: Estimate,
    /// The range of the participants' means.
    pub accuracy_min_deg: Option<f64>,
    pub accuracy_max_deg: Option<f64>,
    pub rms_s2s_deg: Estimate,
    pub std_deg: Estimate,
    pub data_loss_percent: Estimate,
}

impl OnTargets {
    fn new(checks: &[&Check], eye: MeasuredEye) -> Self {
        let rows: Vec<&ValidationRow> =
            checks.iter().flat_map(|check| &check.rows).filter(|row| row.eye == eye).collect();
        let mean = |value: fn(&ValidationRow) -> Option<f64>| mean_of(&rows, |row| value(row)).estimate.value;
        Self {
            targets: rows.len(),
            targets_without_gaze: rows.iter().filter(|row| row.accuracy_deg.is_none()).count(),
            accuracy_deg: mean(|row| row.accuracy_deg),
            worst_accuracy_deg: rows.iter().filter_map(|row| row.accuracy_deg).reduce(f64::max),
            rms_s2s_deg: mean(|row| row.rms_s2s_deg),
            std_deg: mean(|row| row.std_deg),
            data_loss_percent: mean(|row| Some(row.data_loss_percent)),
        }
    }
}

impl Stage {
    fn includes(self, check: &Check) -> bool {
        match self {
            Self::Accepted => matches!(check.decision, Some(Decision::Accepted | Decision::Overridden)),
            Self::Closing => check.purpose == Purpose::Closing,
        }
    }
}

pub(crate) fn gaze_checks(pool: &Pool) -> Vec<GazeCheck> {
    let mut lines = Vec::new();
    for session in &pool.sessions {
        for check in &session.checks {
            lines.extend(EYES.map(|eye| GazeCheck {
                participant: session.participant(),
                check: check.rows[0].check,
                purpose: check.purpose,
                time_s: check.rows[0].t_us as f64 / 1e6,
                passed: check.passed,
                decision: check.decision,
                eye,
                quality: OnTargets::new(&[check], eye),
            }));
        }
    }
    lines
}

pub(crate) fn validations(pool: &Pool) -> Measure<Validation, PersonValidation> {
    let cells = [Stage::Accepted, Stage::Closing].into_iter().flat_map(|stage| EYES.map(|eye| (stage, eye)));
    cells.map(|(stage, eye)| summary(pool, stage, eye)).filter(|(_, people)| !people.is_empty()).collect()
}

fn summary(pool: &Pool, stage: Stage, eye: MeasuredEye) -> (Validation, Vec<PersonValidation>) {
    let person = |session: &Session| {
        let checks: Vec<&Check> = session.checks.iter().filter(|check| stage.includes(check)).collect();
        (!checks.is_empty()).then(|| PersonValidation {
            participant: session.participant(),
            stage,
            eye,
            validations: checks.len(),
            quality: OnTargets::new(&checks, eye),
        })
    };
    let people: Vec<_> = pool.sessions.iter().filter_map(person).collect();
    let kept: Vec<_> = pool.included().filter_map(person).collect();
    let mean = |value: fn(&OnTargets) -> Option<f64>, most: f64| {
        mean_of(&kept, |person| value(&person.quality)).estimate.within(0.0, most)
    };
    let accuracies_deg = || kept.iter().filter_map(|person| person.quality.accuracy_deg);
    let summary = Validation {
        stage,
        eye,
        participants: accuracies_deg().count(),
        accuracy_deg: mean(|quality| quality.accuracy_deg, f64::INFINITY),
        accuracy_min_deg: accuracies_deg().reduce(f64::min),
        accuracy_max_deg: accuracies_deg().reduce(f64::max),
        rms_s2s_deg: mean(|quality| quality.rms_s2s_deg, f64::INFINITY),
        std_deg: mean(|quality| quality.std_deg, f64::INFINITY),
        data_loss_percent: mean(|quality| quality.data_loss_percent, 100.0),
    };
    (summary, people)
}
