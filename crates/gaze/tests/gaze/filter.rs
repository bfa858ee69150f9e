use glam::Vec2;
use terragaze_gaze::{Estimate, Eye, FilterSettings, GazeFilter, GazeState, Label, Sample};
use terragaze_stats::quantile;

use crate::{DISPLAY, Truth, simulate};

const RATES_HZ: [f32; 6] = [30.0, 60.0, 120.0, 500.0, 1200.0, 2000.0];

fn filter() -> GazeFilter {
    GazeFilter::new(&FilterSettings::default(), DISPLAY)
}

fn push(filter: &mut GazeFilter, t_ms: i64, left_px: Option<Vec2>, right_px: Option<Vec2>) -> Estimate {
    let t_us = t_ms * 1000;
    filter.push(&Sample { t_us, left: Eye::at(left_px), right: Eye::at(right_px), ..Sample::default() });
    filter.estimate(t_us)
}

fn filtered(rate_hz: f32, noise_deg: f32) -> Vec<(Truth, Estimate)> {
    let mut filter = filter();
    let estimate = |mut truth: Truth| {
        // Without the pupil, the lid shows only in the position: the harder case.
        (truth.sample.left.pupil_mm, truth.sample.right.pupil_mm) = (None, None);
        filter.push(&truth.sample);
        let estimate = filter.estimate(truth.sample.t_us);
        (truth, estimate)
    };
    simulate(7, rate_hz, noise_deg, 60.0).into_iter().map(estimate).collect()
}

fn errors_deg(run: &[(Truth, Estimate)], label: Label) -> Vec<f32> {
    let during = run.iter().filter(|(truth, _)| truth.label == label);
    during
        .map(|(truth, estimate)| DISPLAY.angle_deg(truth.position_px.unwrap(), estimate.position_px))
        .collect()
}

#[test]
fn follows_fixations_pursuit_and_saccades_at_every_rate() {
    for rate_hz in RATES_HZ {
        let run = filtered(rate_hz, 0.05);
        for (label, limit_deg) in [(Label::Fixation, 0.35), (Label::Pursuit, 0.6), (Label::Saccade, 0.7)] {
            let error_deg = quantile(errors_deg(&run, label), 0.95);
            assert!(error_deg < limit_deg, "{label} at {rate_hz} Hz: {error_deg}°");
        }
    }
}

#[test]
fn is_steady_in_fixations_even_on_a_noisy_tracker() {
    for (rate_hz, noise_deg) in [(30.0, 0.05), (60.0, 0.5), (600.0, 0.05), (600.0, 0.3), (2000.0, 0.1)] {
        let (mut raw_deg, mut filtered_deg) = (Vec::new(), Vec::new());
        for pair in filtered(rate_hz, noise_deg).windows(2) {
            let [(before, from), (after, to)] = pair else { unreachable!() };
            if before.label == Label::Fixation && after.label == Label::Fixation {
                let raw_px = |truth: &Truth| truth.sample.position_px().unwrap();
                raw_deg.push(DISPLAY.angle_deg(raw_px(before), raw_px(after)));
                filtered_deg.push(DISPLAY.angle_deg(from.position_px, to.position_px));
            }
        }
        let ratio = quantile(filtered_deg, 0.5) / quantile(raw_deg, 0.5);
        assert!(ratio < 0.35, "{rate_hz} Hz, {noise_deg}°: {ratio}");
    }
}

#[test]
fn holds_the_gaze_from_before_the_lid_moved_until_it_has_opened() {
    for rate_hz in RATES_HZ {
        let run = filtered(rate_hz, 0.05);
        let events: Vec<_> = run.chunk_by(|a, b| a.0.label == b.0.label).collect();
        let blinks: Vec<_> = events.windows(2).filter(|pair| pair[1][0].0.label == Label::Blink).collect();
        assert!(blinks.len() > 3);
        for pair in blinks {
            let before_px = pair[0].last().unwrap().0.position_px.unwrap();
            for (_, estimate) in pair[1].iter().skip_while(|(truth, _)| truth.sample.position_px().is_some())
            {
                assert_eq!(estimate.state, GazeState::Held, "{rate_hz} Hz");
                assert!(DISPLAY.angle_deg(before_px, estimate.position_px) < 0.4, "{rate_hz} Hz");
            }
        }
    }
}

#[test]
fn is_absent_before_the_first_position_and_held_in_silence() {
    let mut filter = filter();
    let absent = push(&mut filter, 0, None, Some(Vec2::NAN));
    assert_eq!(
        (absent.state, absent.position_px, absent.sample_us),
        (GazeState::Absent, DISPLAY.centre_px(), None)
    );
    let point = Vec2::new(100.0, 200.0);
    assert_eq!(push(&mut filter, 10, Some(point), None).state, GazeState::Fixation);
    let silent = filter.estimate(500_000);
    assert_eq!((silent.state, silent.position_px, silent.sample_us), (GazeState::Held, point, Some(10_000)));
}

#[test]
fn follows_a_mouse_that_jumps_or_wakes_at_once() {
    let mut filter = filter();
    for (t_ms, x_px) in [(0, 100.0), (16, 100.0), (32, 1800.0), (48, 1800.0), (5000, 1790.0), (5000, 300.0)] {
        let point = Vec2::new(x_px, 500.0);
        assert!(push(&mut filter, t_ms, Some(point), Some(point)).position_px.distance(point) < 0.01);
    }
}

#[test]
fn losing_one_eye_or_one_sample_does_not_move_gaze() {
    let (left, right) = (Some(Vec2::new(480.0, 500.0)), Some(Vec2::new(520.0, 500.0)));
    let mut filter = filter();
    for step in 0..200 {
        let both_lost = step == 100;
        let left = left.filter(|_| step % 7 != 6 && !both_lost);
        let right = right.filter(|_| step % 7 != 3 && !both_lost);
        let estimate = push(&mut filter, step * 2, left, right);
        assert_eq!(estimate.state, if both_lost { GazeState::Held } else { GazeState::Fixation });
        assert!(estimate.position_px.distance(Vec2::splat(500.0)) < 0.01);
    }
}

#[test]
fn impossible_settings_are_named() {
    assert_eq!(FilterSettings::default().validate(), Ok(()));
    for smoothing_ms in [-1.0, f32::NAN] {
        let settings = FilterSettings { smoothing_ms, ..FilterSettings::default() };
        assert_eq!(settings.validate().unwrap_err().0, "smoothing_ms");
    }
}

#[test]
fn flags_saccades_within_10_ms_on_fast_trackers_and_nothing_else() {
    for rate_hz in [500.0, 1200.0, 2000.0] {
        let run = filtered(rate_hz, 0.02);
        let (mut delays_ms, mut false_alarms) = (Vec::new(), 0);
        for event in run.chunk_by(|a, b| a.0.label == b.0.label) {
            let elapsed_ms =
                |(truth, _): &(Truth, _)| (truth.sample.t_us - event[0].0.sample.t_us) as f32 / 1000.0;
            let flagged = event.iter().filter(|(_, estimate)| estimate.state == GazeState::Saccade);
            let mut flagged_ms = flagged.map(elapsed_ms);
            match event[0].0.label {
                Label::Saccade => delays_ms.push(flagged_ms.next().unwrap_or(f32::INFINITY)),
                Label::Blink => {}
                _ => false_alarms += flagged_ms.filter(|&since_ms| since_ms > 10.0).count(),
            }
        }
        assert!(quantile(delays_ms.clone(), 0.5) <= 10.0, "{rate_hz} Hz");
        assert!(quantile(delays_ms, 0.95) <= 13.0, "{rate_hz} Hz");
        assert_eq!(false_alarms, 0, "{rate_hz} Hz");
    }
}

#[test]
fn the_predicted_landing_is_nearer_than_the_last_sample() {
    let (mut predicted_deg, mut held_deg) = (0.0, 0.0);
    let run = filtered(1000.0, 0.05);
    for saccade in
        run.chunk_by(|a, b| a.0.label == b.0.label).filter(|event| event[0].0.label == Label::Saccade)
    {
        let end_px = saccade.last().unwrap().0.position_px.unwrap();
        for (_, estimate) in saccade {
            assert_eq!(estimate.landing_px.is_some(), estimate.state == GazeState::Saccade);
            let Some(landing_px) = estimate.landing_px else { continue };
            predicted_deg += DISPLAY.angle_deg(landing_px, end_px);
            held_deg += DISPLAY.angle_deg(estimate.position_px, end_px);
        }
    }
    assert!(predicted_deg < 0.8 * held_deg, "{predicted_deg} against {held_deg}");
}

#[test]
fn a_spike_is_no_saccade_and_a_shrinking_pupil_is_a_blink() {
    let mut filter = filter();
    for step in 0..100 {
        let position_px = Some(Vec2::splat(if step == 50 { 560.0 } else { 500.0 }));
        let eye = Eye { position_px, pupil_mm: Some(if step < 95 { 4.0 } else { 2.5 }), distance_mm: None };
        filter.push(&Sample { t_us: step * 2000, left: eye, right: eye, ..Sample::default() });
        let estimate = filter.estimate(step * 2000);
        assert_eq!(estimate.state, if step < 95 { GazeState::Fixation } else { GazeState::Held });
        assert!(DISPLAY.angle_deg(estimate.position_px, Vec2::splat(500.0)) < 0.2);
    }
}
