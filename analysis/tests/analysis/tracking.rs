//! Gaze quality, on checks whose means are worked out by hand.

use std::{collections::HashMap, path::Path};

use tempfile::tempdir;
use terragaze_recording::{
    EventKind::{ValidationAccepted, ValidationOverridden},
    Purpose::{Calibration, Closing, Drift},
    *,
};

use crate::{
    assert_near, assert_warns,
    made_up::{COARSE, FULL, MadeUp},
    read, results, table,
};

fn tracked(participant: &str, slot: u32) -> MadeUp {
    let mut session = MadeUp::new(participant, slot);
    session.header.tracker =
        Some(Tracker { rate_hz: Some(120.0), can_calibrate: true, precalibrated: false });
    session.header.display.size_mm = [1200.0, 336.0];
    session.header.lab.as_mut().unwrap().eye_to_photon_ms = Some(41.5);
    session
}

/// Ends at ten times `number` seconds. The left eye errs twice as far as both, and the right is never seen.
/// RMS-S2S is a tenth of the error, STD a fifth, and the loss ten times.
fn check(session: &mut MadeUp, number: u32, purpose: Purpose, passed: bool, errors_deg: &[Option<f64>]) {
    for (error_deg, point) in errors_deg.iter().zip(1..) {
        let eyes =
            [(MeasuredEye::Left, Some(2.0)), (MeasuredEye::Right, None), (MeasuredEye::Both, Some(1.0))];
        for (eye, factor) in eyes {
            let times = |scale: f64| Some(error_deg.as_ref()? * factor? * scale);
            session.records.push(Record::Validation(ValidationRow {
                check: number,
                purpose,
                t_us: i64::from(number) * 10_000_000,
                passed,
                point,
                eye,
                accuracy_deg: times(1.0),
                rms_s2s_deg: times(0.1),
                std_deg: times(0.2),
                data_loss_percent: times(10.0).unwrap_or(100.0),
                ..ValidationRow::default()
            }));
        }
    }
}

fn decide(session: &mut MadeUp, t_ms: i64, event: EventKind) {
    session.records.push(Record::Event(EventRow::new(t_ms * 1000, event)));
}

fn two_people(study: &Path) {
    let a = &mut tracked("a", 1);
    // Within the limits, and still redone.
    check(a, 1, Calibration, true, &[Some(0.9), Some(0.9)]);
    check(a, 2, Calibration, true, &[Some(0.2), Some(0.4)]);
    decide(a, 19_990, ValidationAccepted);
    check(a, 3, Drift, true, &[Some(0.1)]);
    check(a, 4, Drift, false, &[Some(4.0)]);
    check(a, 5, Drift, false, &[None]);
    check(a, 6, Calibration, false, &[Some(1.2), None]);
    decide(a, 62_000, ValidationOverridden);
    check(a, 7, Closing, false, &[Some(1.0), Some(3.0)]);
    a.flight(COARSE, &[]).save(study);

    let b = &mut tracked("b", 2);
    check(b, 1, Calibration, true, &[Some(0.5), Some(0.5)]);
    decide(b, 11_000, ValidationAccepted);
    check(b, 2, Calibration, false, &[Some(4.0), Some(4.0)]);
    b.flight(FULL, &[]).save(study);
}

/// The named columns of each row that starts with `wanted` in them.
fn lines(study: &Path, name: &str, columns: &str, wanted: &str) -> Vec<String> {
    let line = |row: &HashMap<String, String>| {
        columns.split(' ').map(|column| row[column].as_str()).collect::<Vec<_>>().join(",")
    };
    table(study, name).iter().map(line).filter(|line| line.starts_with(wanted)).collect()
}

#[test]
fn only_validations_that_trials_rest_on_are_reported_as_accepted() {
    let study = tempdir().unwrap();
    two_people(study.path());
    let results = results(study.path());
    assert_eq!(
        lines(study.path(), "gaze_checks", "eye participant check decision", "both"),
        [
            "a,1,discarded",
            "a,2,accepted",
            "a,3,",
            "a,4,",
            "a,5,",
            "a,6,overridden",
            "a,7,",
            "b,1,accepted",
            "b,2,discarded"
        ]
        .map(|line| format!("both,{line}"))
    );
    assert_eq!(
        lines(
            study.path(),
            "validations_by_participant",
            "eye stage participant validations targets targets_without_gaze",
            "both"
        ),
        ["both,accepted,a,2,4,1", "both,accepted,b,1,2,0", "both,closing,a,1,2,0"]
    );

    let validations = &results.groups[0].validations;
    let a = &validations.by_participant[4].quality;
    // (0.2 + 0.4 + 1.2) / 3, and a loss of (2 + 4 + 12 + 100) / 4.
    assert_near(a.accuracy_deg, 0.6);
    assert_near(a.worst_accuracy_deg, 1.2);
    assert_near(a.data_loss_percent, 29.5);

    let [left, right, both, _, _, closing] = &validations.summary[..] else {
        panic!("two stages, three eyes")
    };
    // Each person weighs the same: 0.6 and 0.5, with a standard error of 0.05 and t(1) = 12.7062.
    assert_near(both.accuracy_deg.value, 0.55);
    assert_near(both.accuracy_deg.low, 0.0);
    assert_near(both.accuracy_deg.high, 1.18531);
    assert_near(both.accuracy_min_deg, 0.5);
    assert_near(both.accuracy_max_deg, 0.6);
    assert_near(both.rms_s2s_deg.value, 0.055);
    assert_near(both.std_deg.value, 0.11);
    assert_near(both.data_loss_percent.value, 17.25);
    assert_near(both.data_loss_percent.high, 100.0);
    assert_near(left.accuracy_deg.value, 1.1);
    assert_eq!((right.participants, right.accuracy_deg.value), (0, None));
    assert_near(right.data_loss_percent.value, 100.0);
    assert_near(closing.accuracy_deg.value, 2.0);
    assert!(read(study.path(), "report.html").contains("<td>0.55 [0.00, 1.19]</td><td>0.50 to 0.60</td>"));
}

#[test]
fn checks_are_counted_and_bad_ones_warn() {
    let study = tempdir().unwrap();
    two_people(study.path());
    let results = results(study.path());
    let columns = "validations_accepted validations_overridden validations_discarded drift_checks_passed \
                   drift_checks_failed closing_passed";
    assert_eq!(lines(study.path(), "tracking", columns, ""), ["1,1,1,1,2,false", "1,0,1,0,0,"]);
    assert_warns(&results, &["accepted all the same (a)"]);
    assert_warns(&results, &["closing validation was outside", "(a)"]);
    assert_warns(&results, &["No closing validation", "(b)"]);
    assert_eq!(results.warnings.len(), 3, "{:#?}", results.warnings);
}

#[test]
fn a_screen_that_nobody_measured_has_no_size() {
    let study = tempdir().unwrap();
    let mut sessions = [tracked("a", 1), tracked("b", 2), tracked("c", 1)];
    sessions[1].header.lab = None;
    sessions[2].header.lab.as_mut().unwrap().eye_to_photon_ms = None;
    sessions.iter_mut().for_each(|session| session.save(study.path()));
    assert_warns(&results(study.path()), &["eye-to-photon", "(c)"]);
    // 2 atan(600 / 600) and 2 atan(168 / 600).
    let columns = "nominal_rate_hz width_px width_mm distance_mm width_deg height_deg eye_to_photon_ms";
    assert_eq!(
        lines(study.path(), "tracking", columns, "")[..2],
        ["120.0,1920,1200.0,600.0,90.0,31.28,41.5", "120.0,1920,,,,,"]
    );
}

#[test]
fn stopped_trials_are_counted_by_cause_and_kept_out_of_the_stream_counts() {
    use TrialStatus::*;
    let study = tempdir().unwrap();
    let mut a = tracked("a", 1);
    for (condition, status, practice, late) in [
        (COARSE, GazeLost, true, 900),
        (COARSE, Completed, true, 900),
        (COARSE, GazeLost, false, 900),
        (COARSE, GazeLost, false, 900),
        (COARSE, Completed, false, 100),
        (FULL, FocusLost, false, 900),
        (FULL, Completed, false, 20),
    ] {
        let row = a.flight(condition, &[]).row();
        (row.status, row.practice, row.gaze_late) = (status, practice, late);
        (row.gaze_samples, row.gaze_lost, row.gaze_gaps) = (1000, 7, 2);
    }
    a.pairs([COARSE, FULL], 0, 1).row().status = Disconnected;
    a.save(study.path());
    let mut b = tracked("b", 2);
    b.pairs([FULL, FULL], 0, 2).row().status = Interrupted;
    b.save(study.path());

    assert_warns(&results(study.path()), &["arrived late (a)"]);
    let columns = "condition completed gaze_lost disconnected focus_lost interrupted stopped_percent";
    assert_eq!(
        lines(study.path(), "stopped_trials_summary", columns, ""),
        ["1,1,2,1,0,0,75.0", "02,2,0,1,1,1,60.0"]
    );
    assert_eq!(
        lines(study.path(), "stopped_trials_by_participant", &format!("participant {columns}"), "b"),
        ["b,1,0,0,0,0,0,", "b,02,1,0,0,0,1,50.0"]
    );
    let columns = "participant samples lost_samples gaps late_samples";
    assert_eq!(
        lines(study.path(), "tracking", &format!("{columns} late_percent"), "a"),
        ["a,2000,14,4,120,6.0"]
    );
    assert_eq!(lines(study.path(), "trials", columns, "a"), ["a,1000,7,2,100", "a,1000,7,2,20"]);
}

#[test]
fn gaze_that_was_not_tracked_has_no_tracker_section() {
    let study = tempdir().unwrap();
    let mut mouse = MadeUp::new("m", 1);
    mouse.header.gaze_source.kind = GazeKind::Mouse;
    mouse.flight(COARSE, &[]).save(study.path());
    results(study.path());
    assert!(table(study.path(), "tracking").is_empty());
    assert!(!read(study.path(), "report.html").contains("How well was gaze tracked?"));
}
