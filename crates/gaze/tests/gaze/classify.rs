use glam::Vec2;
use terragaze_gaze::Label::{Blink, Fixation, Lost, Pso, Pursuit, Saccade};
use terragaze_gaze::{Eye, Label, Sample, classify};

use crate::{DISPLAY, kappa, simulate};

const PX_PER_DEG: f32 = 33.7;

/// Gaze along the horizontal, from a function of milliseconds to degrees.
fn trace(rate_hz: f32, duration_ms: f32, x_deg: impl Fn(f32) -> Option<f32>) -> Vec<Sample> {
    let sample = |index| {
        let t_ms = index as f32 * 1000.0 / rate_hz;
        let eye = Eye::at(x_deg(t_ms).map(|x_deg| DISPLAY.centre_px() + Vec2::X * x_deg * PX_PER_DEG));
        Sample { t_us: (t_ms * 1000.0) as i64, left: eye, right: eye, ..Sample::default() }
    };
    (0..(duration_ms * rate_hz / 1000.0) as usize).map(sample).collect()
}

fn events(samples: &[Sample]) -> Vec<Label> {
    let mut labels = classify(samples, DISPLAY);
    assert_eq!(labels.len(), samples.len());
    labels.dedup();
    labels
}

#[test]
fn agrees_with_synthetic_gaze_from_60_to_2000_hz() {
    for (rate_hz, noise_deg) in
        [(60.0, 0.05), (120.0, 0.1), (300.0, 0.05), (500.0, 0.02), (1200.0, 0.15), (2000.0, 0.05)]
    {
        let truths = simulate(11, rate_hz, noise_deg, 60.0);
        let samples: Vec<Sample> = truths.iter().map(|truth| truth.sample).collect();
        let pairs: Vec<_> =
            classify(&samples, DISPLAY).into_iter().zip(truths.iter().map(|truth| truth.label)).collect();
        for class in [Fixation, Saccade, Pursuit, Blink] {
            let kappa = kappa(&pairs, class);
            // A slow tracker sees a saccade in one or two samples, so each miss weighs more.
            let least = if class == Saccade && rate_hz < 200.0 { 0.7 } else { 0.9 };
            assert!(kappa > least, "{class} at {rate_hz} Hz: {kappa}");
        }
    }
}

#[test]
fn finds_the_oscillation_after_a_saccade() {
    for rate_hz in [250.0, 500.0, 2000.0] {
        let samples = trace(rate_hz, 800.0, |t_ms| {
            let (flight, since_ms) = (((t_ms - 400.0) / 40.0).clamp(0.0, 1.0), (t_ms - 440.0).max(0.0));
            let wobble_deg = (-since_ms / 15.0).exp() * (since_ms / 4.0).cos();
            Some(flight * flight * (3.0 - 2.0 * flight) * (8.0 + wobble_deg))
        });
        assert_eq!(events(&samples), [Fixation, Saccade, Pso, Fixation], "{rate_hz} Hz");
    }
}

#[test]
fn fast_pursuit_that_turns_back_is_pursuit() {
    for rate_hz in [60.0, 1000.0] {
        let samples = trace(rate_hz, 6000.0, |t_ms| Some(10.0 * (t_ms / 320.0).sin()));
        let labels = classify(&samples, DISPLAY);
        let share = labels.iter().filter(|&&label| label == Pursuit).count() as f32 / labels.len() as f32;
        assert!(share > 0.9, "{rate_hz} Hz: {share}");
    }
}

#[test]
fn a_loss_is_a_blink_only_at_the_length_of_one() {
    for (loss_ms, label) in [(2.0, Lost), (30.0, Lost), (150.0, Blink), (1500.0, Lost)] {
        let samples =
            trace(1000.0, 2500.0, |t_ms| (!(500.0..500.0 + loss_ms).contains(&t_ms)).then_some(0.0));
        assert_eq!(events(&samples), [Fixation, label, Fixation], "{loss_ms} ms");
    }
}

#[test]
fn a_pause_between_recordings_or_a_lost_eye_is_no_saccade() {
    let mut paused = trace(500.0, 1000.0, |t_ms| Some(if t_ms < 500.0 { 0.0 } else { 10.0 }));
    paused[250..].iter_mut().for_each(|sample| sample.t_us += 3_600_000_000);
    assert_eq!(events(&paused), [Fixation]);

    let mut one_eyed = trace(500.0, 1000.0, |_| Some(0.0));
    for (index, sample) in one_eyed.iter_mut().enumerate() {
        sample.right = Eye::at((index < 250).then_some(DISPLAY.centre_px() + 60.0));
    }
    assert_eq!(events(&one_eyed), [Fixation]);
}

#[test]
fn any_short_or_broken_input_gets_one_label_per_sample() {
    let wild = [Some(0.0), None, Some(9.0), Some(f32::NAN), Some(-4.0), Some(1e30), Some(3.0)];
    for step_us in [0, 1, 500, 2000, 16_667, 1_000_000_000] {
        for (count, stride) in (0..40).flat_map(|count| (0..7).map(move |stride| (count, stride))) {
            let mut samples =
                trace(1000.0, count as f32, |t_ms| wild[t_ms as usize * stride / 3 % wild.len()]);
            samples.iter_mut().zip(0..).for_each(|(sample, index)| sample.t_us = index * step_us);
            let labels = classify(&samples, DISPLAY);
            assert_eq!(labels.len(), count);
            for (sample, label) in samples.iter().zip(labels) {
                assert!(sample.position_px().is_some() || matches!(label, Blink | Lost));
            }
        }
    }
}
