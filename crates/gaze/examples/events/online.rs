//! Fits the landing model, and measures the online filter against coder RA.

use std::ops::Range;

use terragaze_gaze::{Estimate, FilterSettings, GazeFilter, GazeState, Label, LandingModel};

use crate::lund::{Case, Recording, TRACKERS, folds};
use crate::search::search;

pub fn fit(cases: &[&Case]) -> serde_json::Result<LandingModel> {
    search(include_str!("start_landing.json"), |model| {
        let cost = |(tracker, (_, _, weight)): (usize, &(f64, f32, f64))| {
            let errors = cases.iter().flat_map(|case| landing_errors(&case.versions[tracker].0, model));
            weight * f64::from(mean(errors.map(|error| error.predicted_deg)))
        };
        -TRACKERS.iter().enumerate().map(cost).sum::<f64>()
    })
}

pub fn report(cases: &[&Case]) -> serde_json::Result<()> {
    report_onsets(cases);
    report_blinks(cases);
    let mut errors = TRACKERS.map(|_| Vec::new());
    for (left_out, others) in folds(cases) {
        let model = fit(&others)?;
        for (tracker, (recording, _)) in left_out.iter().flat_map(|case| case.versions.iter().enumerate()) {
            errors[tracker].extend(landing_errors(recording, &model));
        }
    }
    println!("\nrate_hz\tnoise_deg\tmin_amplitude_deg\tsamples\tpredicted_error_deg\theld_error_deg");
    for ((rate_hz, noise_deg, _), errors) in TRACKERS.iter().zip(&errors) {
        for least_deg in [0.0, 10.0] {
            let chosen = || errors.iter().filter(|error| error.amplitude_deg >= least_deg);
            let predicted_deg = mean(chosen().map(|error| error.predicted_deg));
            let held_deg = mean(chosen().map(|error| error.held_deg));
            println!(
                "{rate_hz}\t{noise_deg}\t{least_deg}\t{}\t{predicted_deg:.2}\t{held_deg:.2}",
                chosen().count()
            );
        }
    }
    Ok(())
}

/// How soon saccades of a degree or more are flagged in the 500 Hz recordings, and how often nothing was there.
fn report_onsets(cases: &[&Case]) {
    let (mut delays_ms, mut false_alarms, mut calm_s) = (Vec::new(), 0, 0.0);
    for recording in
        cases.iter().map(|case| &case.versions[0].0).filter(|recording| recording.rate_hz > 450.0)
    {
        let flagged: Vec<bool> = filter(recording, &LandingModel::default())
            .iter()
            .map(|estimate| estimate.state == GazeState::Saccade)
            .collect();
        for (saccade, _) in saccades(recording).filter(|&(_, amplitude_deg)| amplitude_deg >= 1.0) {
            let delay_ms = |at: usize| {
                (recording.samples[at].t_us - recording.samples[saccade.start].t_us) as f32 / 1000.0
            };
            delays_ms.push(
                saccade.clone().find(|&at| flagged[at]).map_or(f32::INFINITY, |at| delay_ms(at).round()),
            );
        }
        for (at, coded) in recording.coded.iter().enumerate().skip(1) {
            if coded.iter().all(|label| matches!(label, Label::Fixation | Label::Pursuit)) {
                false_alarms += u32::from(flagged[at] && !flagged[at - 1]);
                calm_s += 1.0 / recording.rate_hz;
            }
        }
    }
    delays_ms.sort_by(f32::total_cmp);
    let share = |limit_ms: f32| mean(delays_ms.iter().map(|&delay_ms| f32::from(delay_ms <= limit_ms)));
    println!("saccades\tflagged\twithin_10_ms\tmedian_delay_ms\tfalse_alarms_per_s");
    let (count, median_ms, per_s) =
        (delays_ms.len(), delays_ms[delays_ms.len() / 2], f64::from(false_alarms) / calm_s);
    println!("{count}\t{:.3}\t{:.3}\t{median_ms}\t{per_s:.2}", share(f32::MAX), share(10.0));
}

/// How much of each blink is held, from its first lost sample on, and how far from the gaze before it.
fn report_blinks(cases: &[&Case]) {
    let (mut held, mut errors_deg) = (Vec::new(), Vec::new());
    for (recording, _) in cases.iter().map(|case| &case.versions[0]) {
        let estimates = filter(recording, &LandingModel::default());
        for blink in coded(recording, Label::Blink) {
            let position_px = |at: usize| recording.samples[at].position_px();
            let Some(shut) = blink.clone().find(|&at| position_px(at).is_none()) else { continue };
            held.extend(
                estimates[shut..blink.end]
                    .iter()
                    .map(|estimate| f32::from(estimate.state == GazeState::Held)),
            );
            let before_px = position_px(blink.start.saturating_sub(1));
            errors_deg.extend(
                before_px
                    .map(|before_px| recording.display.angle_deg(before_px, estimates[shut].position_px)),
            );
        }
    }
    errors_deg.sort_by(f32::total_cmp);
    println!("\nblinks\theld_share\tmedian_error_deg");
    println!("{}\t{:.3}\t{:.2}", errors_deg.len(), mean(held.into_iter()), errors_deg[errors_deg.len() / 2]);
}

/// How far from the end of a saccade two guesses at it were, in one of its samples.
struct LandingError {
    amplitude_deg: f32,
    predicted_deg: f32,
    held_deg: f32,
}

fn landing_errors(recording: &Recording, model: &LandingModel) -> Vec<LandingError> {
    let estimates = filter(recording, model);
    let mut errors = Vec::new();
    for (saccade, amplitude_deg) in saccades(recording) {
        // The eye has landed once its oscillation is over.
        let landed = (saccade.end..estimates.len()).find(|&at| recording.coded[at][0] != Label::Pso);
        let Some(end_px) = landed.and_then(|at| recording.samples[at].position_px()) else { continue };
        let error_deg = |position_px| recording.display.angle_deg(position_px, end_px);
        errors.extend(estimates[saccade].iter().filter_map(|estimate| {
            let predicted_deg = error_deg(estimate.landing_px?);
            Some(LandingError { amplitude_deg, predicted_deg, held_deg: error_deg(estimate.position_px) })
        }));
    }
    errors
}

fn filter(recording: &Recording, model: &LandingModel) -> Vec<Estimate> {
    let mut filter =
        GazeFilter::new(&FilterSettings::default(), recording.display).with_landing(model.clone());
    let estimate = |sample| {
        filter.push(sample);
        filter.estimate(sample.t_us)
    };
    recording.samples.iter().map(estimate).collect()
}

/// The samples of each of RA's events of one class.
fn coded(recording: &Recording, class: Label) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    recording.coded.chunk_by(|a, b| a[0] == b[0]).filter_map(move |run| {
        end += run.len();
        (run[0][0] == class).then(|| end - run.len()..end)
    })
}

/// RA's saccades, each with its amplitude in degrees.
fn saccades(recording: &Recording) -> impl Iterator<Item = (Range<usize>, f32)> {
    let position_px = |at: usize| recording.samples.get(at)?.position_px();
    coded(recording, Label::Saccade).filter_map(move |saccade| {
        let (from_px, to_px) = (position_px(saccade.start.saturating_sub(1))?, position_px(saccade.end)?);
        Some((saccade, recording.display.angle_deg(from_px, to_px)))
    })
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
