//! Consent, calibration, validation, drift and loss.

use glam::Vec2;
use serde_json::json;
use terragaze_gaze::{Display, Eye, Sample, TrackerEvent};
use terragaze_protocols::Key;
use terragaze_recording::{EventKind, Input, MeasuredEye, Purpose, Record, Tracker, TrialStatus::*};
use terragaze_session::{Page, Screen};

use crate::{FRAME_US, Script};

const TRACKER: Tracker = Tracker { rate_hz: Some(50.0), can_calibrate: true, precalibrated: false };
/// About 3° at the centre of the nominal display.
const FAR_OFF: Option<Vec2> = Some(Vec2::new(100.0, 0.0));
const SPOT_ON: Option<Vec2> = Some(Vec2::ZERO);

impl Script {
    fn tracked(tracker: Tracker) -> Self {
        let steps = json!([{ "each_condition": [{ "flight": { "duration_s": 3 } }] }]);
        let mut script =
            Self::new(Some(tracker), json!({ "steps": steps, "gaze": { "drift_check_every": 2 } }));
        script.look(0.1, SPOT_ON);
        script
    }

    /// Up to the first trial.
    fn calibrated() -> Self {
        let mut script = Self::tracked(TRACKER);
        script.tap(Key::Y);
        script.calibrate(SPOT_ON);
        script.tap(Key::Enter);
        script
    }

    /// The left eye follows the targets with this error; the right one is lost.
    fn look(&mut self, seconds: f64, error_px: Option<Vec2>) {
        for _ in 0..(seconds * 1e6) as i64 / FRAME_US {
            let at_px = if let Some(&Page::Target { position_px, .. }) = self.page() {
                position_px
            } else {
                Display::NOMINAL.centre_px()
            };
            let left = Eye::at(error_px.map(|error_px| at_px + error_px));
            self.session.handle(Input::Gaze(Sample {
                t_us: self.t_us,
                arrival_us: self.t_us,
                left,
                ..Sample::default()
            }));
            self.frame(FRAME_US);
        }
    }

    fn report(&mut self, event: TrackerEvent) {
        self.session.handle(Input::Tracker { t_us: self.t_us, event });
    }

    fn calibrate(&mut self, error_px: Option<Vec2>) {
        self.look(0.1, SPOT_ON);
        self.tap(Key::Enter);
        let targets_px = self.session.take_calibration_request().unwrap().targets_px;
        assert_eq!(targets_px.len(), 9);
        for (index, target_px) in targets_px.into_iter().enumerate() {
            self.report(TrackerEvent::Target { index });
            let [early, late] = [0.1, 1.0].map(|seconds| {
                self.look(seconds, SPOT_ON);
                let Some(&Page::Target { position_px, radius_px }) = self.page() else { panic!("no target") };
                assert_eq!(position_px, target_px);
                radius_px
            });
            assert!(early > 3.0 * late);
        }
        self.report(TrackerEvent::Calibrated { failure: None });
        self.look(9.0, error_px);
    }

    fn text(&self) -> &str {
        self.page().unwrap().texts().0
    }

    fn events(&self) -> Vec<EventKind> {
        rows!(self, Event).iter().map(|row| row.event).collect()
    }

    fn checks(&self) -> Vec<(Purpose, bool)> {
        let firsts =
            rows!(self, Validation).into_iter().filter(|row| row.point == 1 && row.eye == MeasuredEye::Both);
        firsts.map(|row| (row.purpose, row.passed)).collect()
    }
}

#[test]
fn no_gaze_is_stored_without_consent() {
    let mut script = Script::tracked(TRACKER);
    for key in [Key::Enter, Key::Space, Key::Escape, Key::N, Key::N] {
        assert!(!script.session.is_recording_eyes());
        script.tap(key);
        script.look(0.5, SPOT_ON);
    }
    assert_eq!(rows!(script, Gaze).len(), 0);
    assert_eq!(script.events(), [EventKind::Started, EventKind::Declined, EventKind::Aborted]);
}

#[test]
fn a_good_session_checks_drift_on_schedule_and_validates_at_the_end() {
    let mut script = Script::calibrated();
    script.look(17.0, SPOT_ON);
    assert_eq!(script.statuses(), [1, 2, 3, 4].map(|planned| (planned, Completed)));
    script.tap(Key::Enter);
    script.look(9.0, SPOT_ON);
    assert_eq!(
        script.checks(),
        [(Purpose::Calibration, true), (Purpose::Drift, true), (Purpose::Closing, true)]
    );
    assert!(matches!(script.session.screen(), Screen::Closed));
}

#[test]
fn a_poor_validation_is_measured_per_eye_and_needs_its_own_key() {
    let mut script = Script::tracked(TRACKER);
    script.tap(Key::Y);
    script.calibrate(FAR_OFF);
    let [left, right, both, ..] = rows!(script, Validation)[..] else { panic!("too few rows") };
    let expected_deg = (100.0f64 / 1920.0 * 597.0 / 600.0).atan().to_degrees();
    assert!((left.accuracy_deg.unwrap() - expected_deg).abs() < 1e-3);
    assert_eq!(
        (right.accuracy_deg, right.data_loss_percent, both.accuracy_deg),
        (None, 100.0, left.accuracy_deg)
    );

    script.tap(Key::Enter);
    script.look(0.1, SPOT_ON);
    assert!(script.text().starts_with("Outside the limits"));
    script.tap(Key::R);
    script.calibrate(None);
    assert!(script.text().contains("Mean error unknown"));
    script.tap(Key::A);
    assert_eq!(script.events().last(), Some(&EventKind::ValidationOverridden));
}

#[test]
fn a_failed_or_escaped_calibration_must_be_made_again() {
    let mut script = Script::tracked(TRACKER);
    script.tap(Key::Y);
    script.look(0.1, SPOT_ON);
    script.tap(Key::Enter);
    script.report(TrackerEvent::Calibrated { failure: Some("no eyes".into()) });
    script.look(0.1, SPOT_ON);
    assert!(script.text().contains("failed: no eyes"));
    [Key::Enter, Key::Escape, Key::N].into_iter().for_each(|key| script.tap(key));
    script.session.take_calibration_request().unwrap();
    script.look(0.1, SPOT_ON);
    script.tap(Key::Enter);
    assert_eq!(script.session.take_calibration_request(), None, "the tracker is still busy");
    script.report(TrackerEvent::Calibrated { failure: None });
    script.calibrate(SPOT_ON);
    assert!(script.text().starts_with("Within") && script.statuses().is_empty());
}

#[test]
fn a_loaded_or_foreign_calibration_is_only_validated() {
    for tracker in [Tracker { precalibrated: true, ..TRACKER }, Tracker { can_calibrate: false, ..TRACKER }] {
        let mut script = Script::tracked(tracker);
        script.tap(Key::Y);
        script.look(0.1, SPOT_ON);
        script.tap(Key::Enter);
        script.look(9.0, SPOT_ON);
        assert_eq!(
            (script.session.take_calibration_request(), script.checks()),
            (None, vec![(Purpose::Calibration, true)])
        );
    }
}

#[test]
fn three_failed_drift_checks_lead_to_a_calibration() {
    let mut script = Script::calibrated();
    script.look(20.0, FAR_OFF);
    assert_eq!(script.checks()[1..], [(Purpose::Drift, false); 3]);
    assert_eq!(script.statuses().len(), 2);
    script.calibrate(SPOT_ON);
}

#[test]
fn a_blink_spoils_nothing_but_loss_and_disconnection_repeat_the_trial() {
    let mut script = Script::calibrated();
    for (seconds, error_px) in [(1.0, SPOT_ON), (0.4, None), (3.0, SPOT_ON), (1.5, None)] {
        script.look(seconds, error_px);
    }
    script.tap(Key::Enter);
    script.look(0.5, SPOT_ON);
    assert!(script.text().contains("lost your eyes"), "it waits for the eyes");
    script.tap(Key::Enter);
    script.look(3.0, SPOT_ON);

    script.report(TrackerEvent::Disconnected { cause: "=unplugged\nagain".into() });
    script.wait(2.0);
    script.tap(Key::Enter);
    assert!(script.text().contains("disconnected"));
    script.report(TrackerEvent::Reconnected);
    script.look(0.2, SPOT_ON);
    script.tap(Key::Enter);
    script.look(5.5, SPOT_ON);

    assert_eq!(script.statuses(), [(1, Completed), (2, GazeLost), (2, Disconnected), (2, Completed)]);
    assert_eq!(script.checks()[1..], [(Purpose::Drift, true); 2]);
    assert_eq!((rows!(script, Trial)[0].gaze_lost, script.session.gaze_counts().gaps), (20, 1));
    assert!(rows!(script, Input).iter().any(|row| row.detail.as_deref() == Some("'=unplugged again")));
}

#[test]
fn samples_that_never_come_count_as_lost_in_validations_and_trials() {
    let sparse = |script: &mut Script, seconds: u32| {
        for _ in 0..seconds * 5 {
            script.look(0.04, SPOT_ON);
            script.wait(0.16);
        }
    };
    let mut script = Script::calibrated();
    sparse(&mut script, 4);
    assert_eq!(script.statuses(), [(1, GazeLost)]);
    script.tap(Key::Enter);
    sparse(&mut script, 2);
    let check = *rows!(script, Validation).last().unwrap();
    assert!(!check.passed && (70.0..90.0).contains(&check.data_loss_percent), "{check:?}");
}

#[test]
fn a_validation_that_was_accepted_all_the_same_sets_the_limit_for_drift() {
    let mut script = Script::tracked(TRACKER);
    script.tap(Key::Y);
    script.calibrate(FAR_OFF);
    script.tap(Key::A);
    script.look(10.0, FAR_OFF);
    script.report(TrackerEvent::Disconnected { cause: String::new() });
    script.report(TrackerEvent::Reconnected);
    script.look(0.1, FAR_OFF);
    script.tap(Key::Enter);
    script.look(2.0, FAR_OFF.map(|error_px| error_px * 2.0));
    assert_eq!(script.checks()[1..], [(Purpose::Drift, true), (Purpose::Drift, false)]);
}

#[test]
fn a_resumed_session_asks_for_consent_and_calibrates_again() {
    let mut script = Script::calibrated();
    script.look(5.0, SPOT_ON);
    script.session.handle(Input::Resume { t_us: script.t_us });
    let stored = rows!(script, Gaze).len();
    for key in [Key::Enter, Key::Y] {
        script.look(0.5, SPOT_ON);
        script.tap(key);
    }
    assert_eq!(rows!(script, Gaze).len(), stored);
    script.calibrate(SPOT_ON);
    script.tap(Key::Enter);
    script.look(4.0, SPOT_ON);
    assert_eq!(script.statuses(), [(1, Completed), (2, Interrupted), (2, Completed)]);
    assert_eq!(rows!(script, Validation).last().unwrap().check, 2);
}
