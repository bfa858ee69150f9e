//! The report's section on the eye tracker, with what a paper has to say about it.

use maud::{Markup, html};
use terragaze_recording::MeasuredEye;

use super::{
    Sheet,
    format::{UNDEFINED, estimate, number},
};
use crate::{GazeLimits, Group, Stage, Tracking};

pub(super) fn section(group: &Group, sheet: &mut Sheet) -> Markup {
    let GazeLimits { max_mean_error_deg, max_point_error_deg, max_noise_deg, max_loss_percent, .. } =
        group.gaze_limits;
    html! {
        (sheet.heading("How well was gaze tracked?"))
        (setups(group, sheet))
        p {
            "Accuracy is the angle between a target and the mean gaze on it. Precision is the root mean square of the steps between samples (RMS-S2S), "
            "and the standard deviation (STD). All are of raw gaze, and averaged over targets. “Both” is the mean of the eyes that were tracked, which the schemes use. "
            "For it the protocol allows " (max_mean_error_deg) "° on average, " (max_point_error_deg) "° at any target, an RMS-S2S of "
            (max_noise_deg) "° and a loss of " (max_loss_percent) "%. Accepted validations were picked for passing, unless overridden; "
            "the closing one, after the last trial, was not."
        }
        @if group.validations.summary.is_empty() { p { "No validation was accepted." } } @else { (validations(group, sheet)) }
        (checks(group, sheet))
    }
}

fn setups(group: &Group, sheet: &mut Sheet) -> Markup {
    let size = |width: Option<f64>, height, decimals| match width {
        Some(_) => format!("{} × {}", number(width, decimals), number(height, decimals)),
        None => UNDEFINED.into(),
    };
    sheet.table(
        "tracking",
        "Tracker and screen. Sizes are of the drawn area. The rate is the one that the device claims; the \
         table of sessions has the one delivered. Eye to photon is the lab profile's time from an eye \
         movement to the light of a frame that follows it.",
        &group.tracking,
        &[("Participant", &|row| row.participant.clone()), ("Tracker", &|row| row.setup.tracker.clone())],
        &[
            ("Rate, Hz", &|row| number(row.setup.nominal_rate_hz, 0)),
            ("Screen, px", &|row| format!("{} × {}", row.setup.width_px, row.setup.height_px)),
            ("Screen, mm", &|row| size(row.setup.width_mm, row.setup.height_mm, 0)),
            ("Screen, °", &|row| size(row.setup.width_deg, row.setup.height_deg, 1)),
            ("Distance, mm", &|row| number(row.setup.distance_mm, 0)),
            ("Eye to photon, ms", &|row| number(row.setup.eye_to_photon_ms, 1)),
        ],
    )
}

fn validations(group: &Group, sheet: &mut Sheet) -> Markup {
    let mut people: Vec<_> = group.validations.by_participant.iter().collect();
    people.sort_by_key(|row| &row.participant);
    html! {
        (sheet.table(
            "validations_summary",
            "Gaze on the validation targets: means over the participants who are analysed. Overridden validations count as accepted.",
            &group.validations.summary,
            &[("Validation", &|row| stage(row.stage).into()), ("Eye", &|row| eye(row.eye).into())],
            &[
                ("People", &|row| row.participants.to_string()),
                ("Accuracy, °", &|row| estimate(row.accuracy_deg, 2)),
                ("Its range, °", &|row| match row.accuracy_min_deg {
                    Some(least_deg) => format!("{} to {}", number(least_deg, 2), number(row.accuracy_max_deg, 2)),
                    None => UNDEFINED.into(),
                }),
                ("RMS-S2S, °", &|row| estimate(row.rms_s2s_deg, 3)),
                ("STD, °", &|row| estimate(row.std_deg, 3)),
                ("Loss, %", &|row| estimate(row.data_loss_percent, 1)),
            ],
        ))
        details open[group.sessions.len() == 1] {
            summary { "Each participant and eye" }
            (sheet.table(
                "validations_by_participant",
                "Gaze on the validation targets. A target without gaze counts only towards the loss.",
                &people,
                &[
                    ("Participant", &|row| row.participant.clone()),
                    ("Validation", &|row| stage(row.stage).into()),
                    ("Eye", &|row| eye(row.eye).into()),
                ],
                &[
                    ("Targets with gaze", &|row| {
                        format!("{} of {}", row.quality.targets - row.quality.targets_without_gaze, row.quality.targets)
                    }),
                    ("Accuracy, °", &|row| number(row.quality.accuracy_deg, 2)),
                    ("Worst target, °", &|row| number(row.quality.worst_accuracy_deg, 2)),
                    ("RMS-S2S, °", &|row| number(row.quality.rms_s2s_deg, 3)),
                    ("STD, °", &|row| number(row.quality.std_deg, 3)),
                    ("Loss, %", &|row| number(row.quality.data_loss_percent, 1)),
                ],
            ))
        }
    }
}

fn checks(group: &Group, sheet: &mut Sheet) -> Markup {
    let closing = |row: &Tracking| match row.closing_passed {
        Some(true) => "passed".into(),
        Some(false) => "failed".into(),
        None => "none".into(),
    };
    sheet.table(
        "tracking",
        &format!(
            "Checks and the stream. An overridden validation was accepted outside the limits, and a \
             discarded one was redone or abandoned. Samples are those of the analysed trials. In a gap, \
             samples are missing; a late one took over {} ms to arrive.",
            group.gaze_limits.late_ms
        ),
        &group.tracking,
        &[("Participant", &|row| row.participant.clone())],
        &[
            ("Validations accepted", &|row| row.validations_accepted.to_string()),
            ("Overridden", &|row| row.validations_overridden.to_string()),
            ("Discarded", &|row| row.validations_discarded.to_string()),
            ("Drift checks passed", &|row| row.drift_checks_passed.to_string()),
            ("Drift checks failed", &|row| row.drift_checks_failed.to_string()),
            ("Closing validation", &closing),
            ("Samples", &|row| row.samples.to_string()),
            ("Gaps", &|row| row.gaps.to_string()),
            ("Late samples", &|row| row.late_samples.to_string()),
            ("Late, %", &|row| number(row.late_percent, 2)),
        ],
    )
}

fn stage(stage: Stage) -> &'static str {
    match stage {
        Stage::Accepted => "accepted",
        Stage::Closing => "closing",
    }
}

fn eye(eye: MeasuredEye) -> &'static str {
    match eye {
        MeasuredEye::Left => "left",
        MeasuredEye::Right => "right",
        MeasuredEye::Both => "both",
    }
}
