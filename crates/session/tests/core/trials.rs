//! Trials and messages.

use serde_json::{Value, json};
use terragaze_protocols::Key;
use terragaze_recording::{EventKind, FrameRow, Input, Record, Response, ResponseRow, TrialRow, TrialStatus};
use terragaze_session::{Page, Screen};

use crate::{FRAME_US, Script};

fn flights(duration_s: f64) -> Value {
    json!([{ "each_condition": [{ "flight": { "duration_s": duration_s } }] }])
}

#[test]
fn only_fresh_presses_during_the_terrain_report_pops() {
    let mut script = Script::of(flights(1.0));
    script.wait(0.2);
    script.tap(Key::Space);
    script.wait(0.6);
    for _ in 0..3 {
        script.session.handle(Input::Key { t_us: script.t_us, key: Key::Space, down: true });
        script.wait(0.1);
    }
    script.tap(Key::F);
    script.wait(0.6);
    script.tap(Key::Space);
    assert_eq!(rows!(script, Response), [&ResponseRow { trial: 1, t_us: 800_000, ..ResponseRow::default() }]);
    let TrialRow { start_us, end_us, .. } = rows!(script, Trial)[0];
    assert_eq!((*start_us, *end_us), (Some(520_000), 1_520_000));
}

#[test]
fn the_camera_goes_by_the_clock_and_missed_refreshes_are_counted() {
    let frames = |frame_us: i64| -> Vec<FrameRow> {
        let mut script = Script::of(flights(2.0));
        (0..2_000_000 / frame_us).for_each(|_| script.frame(frame_us));
        rows!(script, Frame).into_iter().cloned().collect()
    };
    let (smooth, slow) = (frames(FRAME_US), frames(5 * FRAME_US));
    assert_eq!((smooth[50].latch_us, smooth[50].camera_x_m), (slow[10].latch_us, slow[10].camera_x_m));
    assert_ne!(smooth[50].camera_x_m, smooth[49].camera_x_m);
    assert_eq!((smooth[50].dropped, slow[10].dropped), (Some(0), Some(4)));
}

#[test]
fn a_pair_shows_one_stretch_twice_and_takes_no_early_answer() {
    let pairs =
        json!([{ "same_different": { "contrasts": [["gaze", "reference"]], "repeats": 1, "clip_s": 0.4 } }]);
    let mut script = Script::of(pairs);
    for _ in 0..4 {
        script.wait(1.7);
        script.tap(Key::F);
        script.wait(0.5);
        script.tap(Key::J);
    }
    assert!(script.session.is_finished());
    let frames = rows!(script, Frame);
    for (trial, response) in rows!(script, Trial).into_iter().zip(rows!(script, Response)) {
        assert_eq!((response.response, response.response_time_us), (Response::Different, Some(380_000)));
        let [first, second] = [1, 2].map(|clip| {
            frames.iter().filter(|row| (row.trial, row.clip) == (trial.trial, clip)).collect::<Vec<_>>()
        });
        assert_eq!(
            (&first[0].condition, Some(&second[0].condition)),
            (&trial.condition, trial.second_condition.as_ref())
        );
        assert!(
            first.len() == 20
                && first.iter().map(|row| row.camera_x_m).eq(second.iter().map(|row| row.camera_x_m))
        );
        assert!(rows!(script, Pop).iter().all(|pop| pop.presented_us != second[0].presented_us));
    }
}

#[test]
fn a_rating_needs_a_point_on_its_scale() {
    let scale = json!({ "name": "q", "question": "?", "points": 5, "low": "", "high": "" });
    let mut script = Script::of(json!([{ "each_condition": [{ "rating": scale }] }]));
    for keys in [
        &[Key::Enter, Key::Digit9, Key::Enter, Key::Digit2, Key::Digit5, Key::Right, Key::Enter][..],
        &[Key::Left, Key::Left, Key::Enter],
    ] {
        script.wait(0.1);
        keys.iter().for_each(|&key| script.tap(key));
    }
    assert_eq!(rows!(script, Response).iter().map(|row| row.rating).collect::<Vec<_>>(), [Some(5), Some(2)]);
}

#[test]
fn a_break_cannot_be_cut_short() {
    let mut script = Script::of(json!([{ "break": { "at_least_s": 2 } }, flights(1.0)[0]]));
    for (seconds, resting) in [(1.9, true), (0.5, false)] {
        script.wait(seconds);
        script.tap(Key::Enter);
        script.wait(0.1);
        assert_eq!(matches!(script.page(), Some(Page::Message { .. })), resting);
    }
}

#[test]
fn an_interrupted_trial_is_marked_and_shown_again() {
    let mut script = Script::of(flights(1.0));
    script.wait(1.0);
    script.tap(Key::Escape);
    script.wait(5.0);
    script.tap(Key::N);
    script.wait(1.0);
    script.session.handle(Input::Focus { t_us: script.t_us, focused: false });
    script.wait(5.0);
    script.tap(Key::Enter);
    script.wait(2.0);
    script.tap(Key::Escape);
    script.tap(Key::Y);
    use TrialStatus::*;
    assert_eq!(script.statuses(), [(1, Interrupted), (1, FocusLost), (1, Completed), (2, Interrupted)]);
    assert_eq!(rows!(script, Event).last().unwrap().event, EventKind::Aborted);
    assert!(matches!(script.session.screen(), Screen::Closed));
}

#[test]
fn a_trial_that_keeps_stalling_is_given_up_after_its_repeats() {
    let mut script = Script::of(flights(1.0));
    for _ in 0..3 {
        script.wait(0.8);
        script.frame(4_000_000);
    }
    script.wait(1.6);
    use TrialStatus::*;
    assert_eq!(script.statuses(), [(1, Stalled), (1, Stalled), (1, Stalled), (2, Completed)]);
}
