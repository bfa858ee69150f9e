//! A tracked session's validations and drift checks, and what became of each.

use serde::Serialize;
use terragaze_recording::{EventKind, EventRow, Purpose, Recording, RecordingError, ValidationRow};

/// A key has its own stamp, which can precede that of the frame before it. No validation is this short.
const KEY_LEAD_US: i64 = 200_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    #[default]
    Accepted,
    /// Accepted although it was outside the protocol's limits.
    Overridden,
    /// Redone or abandoned, so that no trial rests on it.
    Discarded,
}

pub(crate) struct Check {
    pub purpose: Purpose,
    pub passed: bool,
    /// Only the validation of a calibration is put to the operator.
    pub decision: Option<Decision>,
    /// At least one.
    pub rows: Vec<ValidationRow>,
}

pub(super) fn checks(recording: &Recording, events: &[EventRow]) -> Result<Vec<Check>, RecordingError> {
    let rows = recording.rows::<ValidationRow>()?;
    let check = |rows: &[ValidationRow]| Check {
        purpose: rows[0].purpose,
        passed: rows[0].passed,
        decision: (rows[0].purpose == Purpose::Calibration).then_some(Decision::Discarded),
        rows: rows.to_vec(),
    };
    let mut checks: Vec<Check> = rows.chunk_by(|a, b| a.check == b.check).map(check).collect();
    for &EventRow { t_us, event, .. } in events {
        let decision = match event {
            EventKind::ValidationAccepted => Decision::Accepted,
            EventKind::ValidationOverridden => Decision::Overridden,
            _ => continue,
        };
        let shown = checks
            .iter_mut()
            .rfind(|check| check.decision.is_some() && check.rows[0].t_us <= t_us + KEY_LEAD_US);
        if let Some(check) = shown {
            check.decision = Some(decision);
        }
    }
    Ok(checks)
}
