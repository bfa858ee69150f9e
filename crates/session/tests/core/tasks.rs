//! The tasks with right answers, adaptive tracks, pursuits and questionnaires.

use glam::Vec2;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use serde_json::{Value, json};
use terragaze_gaze::{Eye, Sample};
use terragaze_protocols::{Catch, Key};
use terragaze_recording::{Action, EventKind, Input, Record, Response, TargetRow, TrialStatus};
use terragaze_session::{BACKSPACE, Page, Screen};

use crate::{FRAME_US, Script};

impl Script {
    pub fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        for _ in 0..1000 {
            if holds(self) {
                return;
            }
            self.frame(FRAME_US);
        }
        panic!("it never came; the page is {:?}", self.page());
    }

    /// Waits for a pair's question, and chooses the degraded clip or the other.
    pub fn choose(&mut self, rightly: bool) {
        self.until(|script| matches!(script.page(), Some(Page::Pair { .. })));
        let degraded = self.session.trial().unwrap().task.pair().unwrap().degraded_clip.unwrap();
        self.tap(if (degraded == 1) == rightly { Key::F } else { Key::J });
    }

    /// Returns the text of the message that it leaves.
    pub fn read(&mut self) -> String {
        self.until(|script| matches!(script.page(), Some(Page::Message { hint: Some(_), .. })));
        let text = self.page().unwrap().texts().0.into();
        self.tap(Key::Enter);
        text
    }

    /// One frame, with a sample of gaze before it.
    fn gaze_at(&mut self, at_px: Vec2) {
        let eye = Eye { position_px: Some(at_px), ..Eye::default() };
        let (t_us, arrival_us) = (self.t_us, self.t_us);
        self.session.handle(Input::Gaze(Sample { t_us, device_us: None, arrival_us, left: eye, right: eye }));
        self.frame(FRAME_US);
    }

    fn in_wide_world(steps: Value) -> Self {
        Self::new(None, json!({ "world": { "seed": 1, "size_m": [768, 256, 768] }, "steps": steps }))
    }
}

pub fn choices(task: &str, repeats: u32, more: Value) -> Value {
    let mut pairs = json!({ "contrasts": [["gaze", "reference"]], "repeats": repeats, "clip_s": 0.1 });
    pairs.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({ task: pairs })
}

#[test]
fn a_forced_choice_is_scored_and_its_answer_is_recorded_only_with_its_confidence() {
    let mut script = Script::of(json!([choices("forced_choice", 1, json!({ "confidence": true }))]));
    for rightly in [true, false] {
        let before = rows!(script, Response).len();
        script.choose(rightly);
        script.wait(0.1);
        assert_eq!(rows!(script, Response).len(), before);
        [Key::Digit3, Key::Enter].into_iter().for_each(|key| script.tap(key));
    }
    assert_eq!(
        rows!(script, Trial).iter().map(|row| row.correct).collect::<Vec<_>>(),
        [Some(true), Some(false)]
    );
    let confidence = rows!(script, Response)[1];
    assert_eq!((confidence.response, confidence.rating), (Response::Confidence, Some(3)));
    for trial in rows!(script, Trial) {
        let frames = rows!(script, Frame);
        let degraded =
            frames.iter().find(|row| (row.trial, Some(row.clip)) == (trial.trial, trial.degraded_clip));
        assert_eq!(degraded.unwrap().condition, "gaze");
    }
}

#[test]
fn a_preference_is_right_or_wrong_only_in_a_catch_trial() {
    let mut script = Script::of(json!([choices("preference", 1, json!({ "catch_percent": 50 }))]));
    (0..3).for_each(|_| script.choose(false));
    for row in rows!(script, Trial) {
        assert_eq!(row.correct, (row.catch == Some(Catch::Obvious)).then_some(true));
    }
    let most = |name: &str| {
        rows!(script, Frame).iter().filter(|row| row.condition == name).map(|row| row.triangles).max()
    };
    assert!(most("catch").unwrap() < most("reference").unwrap());
}

#[test]
fn practice_gives_feedback_repeats_until_its_criterion_and_then_calls_the_experimenter() {
    let practice = json!({ "practice": {
        "criterion": { "least_right_percent": 100, "most_attempts": 2 },
        "steps": [choices("forced_choice", 1, json!({}))],
    } });
    for (second_attempt, event) in [(true, EventKind::PracticeRepeated), (false, EventKind::CriterionFailed)]
    {
        let mut script = Script::of(json!([practice, choices("forced_choice", 1, json!({}))]));
        for (rightly, feedback) in [(true, "Right."), (false, "Wrong.")] {
            script.choose(rightly);
            assert_eq!(script.read(), feedback);
        }
        assert!(script.read().contains("once more"));
        for _ in 0..2 {
            script.choose(second_attempt);
            script.read();
        }
        script.wait(0.1);
        assert_eq!(
            (rows!(script, Event).last().unwrap().event, script.session.is_paused()),
            (event, !second_attempt)
        );
        script.order(Action::Continue);
        if !second_attempt {
            script.read();
        }
        script.choose(true);
        assert!(!rows!(script, Trial).last().unwrap().practice);
    }
}

/// A Weibull in log latency, with a slope of 3.
fn chance_right(latency_ms: f64, threshold_ms: f64) -> f64 {
    0.98 - 0.48 * (-(latency_ms / threshold_ms).powi(3)).exp()
}

#[test]
fn interleaved_quest_plus_and_staircase_recover_a_known_threshold() {
    let track = |name: &str, procedure: Value| {
        json!({
            "name": name, "task": { "forced_choice": ["gaze", "gaze"] }, "varies": "degrade_gaze.latency_ms",
            "easiest": 800, "hardest": 10, "trials": 70, "procedure": procedure,
        })
    };
    let tracks = [
        track("quest", json!("quest_plus")),
        track("stairs", json!({ "staircase": { "down": 3, "up": 1 } })),
    ];
    let steps = json!([{ "adaptive": { "clip_s": 0.1, "tracks": tracks } }]);
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut log_errors = [Vec::new(), Vec::new()];
    for threshold_ms in [40.0, 60.0, 90.0, 150.0, 250.0] {
        let mut script = Script::new(None, json!({ "blank_s": 0.1, "steps": steps }));
        while !script.session.is_finished() {
            let mut latency_ms = 0;
            while !matches!(script.page(), Some(Page::Pair { .. })) {
                script.frame(FRAME_US);
                latency_ms = latency_ms
                    .max(script.session.condition().map_or(0, |shown| shown.degrade_gaze.latency_ms));
            }
            script.choose(rng.random::<f64>() < chance_right(latency_ms.into(), threshold_ms));
            assert_eq!(rows!(script, Track).last().unwrap().value, f64::from(latency_ms));
        }
        let rows = rows!(script, Track);
        assert!(rows.windows(2).filter(|pair| pair[0].track != pair[1].track).count() > 40);
        // Both aim at about 80% right, which this responder reaches at its threshold.
        for (name, errors) in ["quest", "stairs"].into_iter().zip(&mut log_errors) {
            let found_ms = rows.iter().rfind(|row| row.track == name).unwrap().threshold.unwrap();
            errors.push((found_ms / threshold_ms).ln());
        }
    }
    for errors in log_errors {
        let bias = errors.iter().sum::<f64>() / errors.len() as f64;
        assert!(bias.abs() < 0.15 && errors.iter().all(|error| error.abs() < 0.45), "{errors:?}");
    }
}

const GAZE_PX: Vec2 = Vec2::new(960.0, 800.0);

#[test]
fn an_isolated_pop_comes_alone_where_and_as_large_as_planned() {
    let pops = json!({ "eccentricities_deg": [0, 12], "displacements_deg": [0.02, 0.2], "repeats": 2, "empty_percent": 25 });
    let mut script = Script::in_wide_world(json!([{ "isolated_pops": pops }]));
    while !script.session.is_finished() {
        script.gaze_at(GAZE_PX);
        let Some(pop) = rows!(script, Injection).pop().cloned() else { continue };
        // Too soon in odd trials, and in time in even ones.
        if script.t_us - pop.presented_us == if pop.trial % 2 == 1 { 100_000 } else { 500_000 } {
            script.tap(Key::Space);
        }
    }
    let (display, trials) = (script.session.header().display, rows!(script, Trial));
    let completed: Vec<_> = trials.iter().filter(|row| row.status == TrialStatus::Completed).collect();
    assert_eq!((completed.len(), rows!(script, Injection).len(), rows!(script, Pop).len()), (10, 10, 0));
    for (trial, pop) in completed.iter().zip(rows!(script, Injection)) {
        let empty = trial.catch == Some(Catch::Empty);
        assert_eq!((trial.correct, pop.x_px.is_none()), (Some((trial.trial % 2 == 0) != empty), empty));
        assert!(
            trial.end_us - pop.presented_us >= 1_000_000
                && pop.presented_us - trial.start_us.unwrap() >= 600_000
        );
        let Some(centre_px) = pop.x_px.zip(pop.y_px) else { continue };
        assert!(
            (display.angle_deg(GAZE_PX, centre_px.into()) - pop.radius_deg - pop.eccentricity_deg).abs()
                < 0.05
        );
        assert!((pop.displacement_deg.unwrap() / pop.planned_displacement_deg - 1.0).abs() < 0.05);
    }
}

#[test]
fn a_pop_after_a_saccade_waits_for_one_and_is_given_up_without() {
    let pops = json!({ "eccentricities_deg": [4], "displacements_deg": [0.05], "after_saccade_ms": [100], "repeats": 1, "empty_percent": 0 });
    let mut script = Script::in_wide_world(json!([{ "isolated_pops": pops }]));
    while rows!(script, Trial).is_empty() {
        script.gaze_at(GAZE_PX);
    }
    (0..120).for_each(|_| script.gaze_at(GAZE_PX));
    let saccade_us = script.t_us;
    while !script.session.is_finished() {
        script.gaze_at(GAZE_PX + Vec2::X * 300.0);
    }
    assert_eq!(script.statuses(), [(1, TrialStatus::NoPop), (1, TrialStatus::Completed)]);
    let pop = rows!(script, Injection)[0];
    assert_eq!(pop.since_saccade_us, Some(pop.presented_us - saccade_us));
    assert_eq!(pop.since_saccade_us, Some(100_000 + FRAME_US));
}

#[test]
fn a_pop_in_a_fixation_is_shown_again_if_a_saccade_suppressed_it() {
    let pops =
        json!({ "eccentricities_deg": [4], "displacements_deg": [0.05], "repeats": 1, "empty_percent": 0 });
    let (mut script, mut gaze_px) = (Script::in_wide_world(json!([{ "isolated_pops": pops }])), GAZE_PX);
    for (trial, frames_to_saccade) in [(1, 1), (2, 5)] {
        while rows!(script, Injection).len() < trial {
            script.gaze_at(gaze_px);
        }
        (0..frames_to_saccade).for_each(|_| script.gaze_at(gaze_px));
        gaze_px.x -= 200.0;
    }
    while !script.session.is_finished() {
        script.gaze_at(gaze_px);
    }
    assert_eq!(script.statuses(), [(1, TrialStatus::NoPop), (1, TrialStatus::Completed)]);
}

#[test]
fn a_pursuit_measures_the_reaction_and_the_error_of_an_eye_with_known_ones() {
    let pursuit = json!({ "duration_s": 16, "target_s": [1, 1], "speed_deg_per_s": 5 });
    let mut script = Script::of(json!([{ "each_condition": [{ "pursuit": pursuit }] }]));
    let (display, mut highlighted) = (script.session.header().display, Vec::<TargetRow>::new());
    let at_px = |row: &TargetRow| Vec2::new(row.x_px, row.y_px);
    while rows!(script, Trial).is_empty() {
        // It takes 15 frames to turn to a new target, and then stays 20 pixels to its right.
        let noticed = highlighted
            .iter()
            .rev()
            .nth(15)
            .zip(highlighted.last())
            .filter(|(old, new)| old.target == new.target);
        let gaze_px = noticed.map_or(Vec2::ZERO, |(_, new)| at_px(new) + Vec2::X * 20.0);
        script.gaze_at(gaze_px);
        if let Screen::Terrain(sight) = script.session.screen() {
            assert_eq!(sight.targets.len(), sight.targets.last().unwrap().target.min(3) as usize);
            highlighted.extend(sight.targets.iter().filter(|target| target.highlighted).cloned());
        }
    }
    let legs = rows!(script, Pursuit);
    assert_eq!(
        legs.iter()
            .map(|leg| format!("{:?}{:?}", leg.shape, leg.path))
            .collect::<std::collections::HashSet<_>>()
            .len(),
        16
    );
    for leg in legs {
        assert_eq!(leg.reaction_us, Some(15 * FRAME_US));
        assert!((0.5..0.61).contains(&leg.mean_error_deg.unwrap()), "{leg:?}");
    }
    let steps = highlighted.windows(2).filter(|pair| pair[0].target == pair[1].target);
    let steps_deg: Vec<f32> = steps.map(|pair| display.angle_deg(at_px(&pair[0]), at_px(&pair[1]))).collect();
    let speed_deg_per_s = steps_deg.iter().sum::<f32>() / steps_deg.len() as f32 * 50.0;
    assert!((speed_deg_per_s - 5.0).abs() < 0.6, "{speed_deg_per_s}");
    assert!(
        highlighted
            .iter()
            .all(|row| at_px(row).cmpgt(Vec2::ZERO).all() && row.x_px < 1920.0 && row.y_px < 1080.0)
    );
}

#[test]
fn a_questionnaire_keeps_typed_text_as_text_through_escape_and_pauses_for_sickness() {
    let mut script = Script::of(json!([{ "questionnaire": { "name": "q", "questions": [
        { "choice": { "name": "c", "question": "?", "options": ["да", "όχι", "-"] } },
        { "text": { "name": "t", "question": "?" } },
        { "scale": { "name": "s", "question": "?", "low": "", "high": "", "pause_at": 5 } },
        { "text": { "name": "u", "question": "?" } },
    ] } }]));
    let keys = |script: &mut Script, keys: &[Key]| {
        script.wait(0.1);
        keys.iter().for_each(|&key| script.tap(key));
    };
    let write = |script: &mut Script, text: &str| {
        script.wait(0.1);
        text.chars().for_each(|letter| script.session.handle(Input::Typed { t_us: script.t_us, letter }));
    };
    keys(&mut script, &[Key::Enter, Key::Down, Key::Down, Key::Digit7, Key::Enter]);
    keys(&mut script, &[Key::Enter]);
    write(&mut script, &format!("=1+x{BACKSPACE}"));
    keys(&mut script, &[Key::Escape]);
    write(&mut script, "n");
    keys(&mut script, &[Key::N]);
    write(&mut script, "2, \"ü\"\n");
    keys(&mut script, &[Key::Enter]);
    keys(&mut script, &[Key::Digit5, Key::Enter]);
    keys(&mut script, &[Key::Enter]);
    let answers: Vec<_> =
        rows!(script, Response).iter().map(|row| (row.rating, row.text.as_deref())).collect();
    assert_eq!(answers, [(Some(2), Some("όχι")), (None, Some("'=1+2, \"ü\"")), (Some(5), None)]);
    assert!(script.session.is_paused() && rows!(script, Event).last().unwrap().event == EventKind::Unwell);
}
