//! Fits the offline classifier to both coders, and measures it against coder RA.

use std::collections::BTreeMap;

use terragaze_gaze::{Classifier, Label, PursuitEvidence};

use crate::lund::{Agreement, Case, TRACKERS, folds};
use crate::search::search;

const CLASS_WEIGHTS: [(Label, f64); 4] =
    [(Label::Saccade, 1.0), (Label::Fixation, 0.5), (Label::Pso, 0.2), (Label::Blink, 0.1)];

pub fn fit(cases: &[&Case]) -> serde_json::Result<Classifier> {
    let mut classifier =
        search(include_str!("start_classifier.json"), |classifier| agreement(classifier, cases))?;
    classifier.pursuit_weights = regress_pursuit(&classifier, cases);
    Ok(classifier)
}

/// Prints kappa against coder RA, labelling each participant with constants fitted to the others.
pub fn cross_validate(cases: &[&Case]) -> serde_json::Result<()> {
    let mut groups = BTreeMap::<(usize, &str), Agreement>::new();
    for (left_out, others) in folds(cases) {
        let classifier = fit(&others)?;
        for (tracker, (recording, prepared)) in
            left_out.iter().flat_map(|case| case.versions.iter().enumerate())
        {
            let labels = classifier.label(prepared);
            let names = ["all", &recording.stimulus, &recording.participant];
            for name in &names[..if tracker == 0 { names.len() } else { 1 }] {
                let pairs = labels.iter().zip(&recording.coded).map(|(&ours, &[ra, _])| (ours, ra));
                groups.entry((tracker, name)).or_default().add(pairs);
            }
        }
    }
    let classes = [Label::Fixation, Label::Saccade, Label::Pso, Label::Pursuit, Label::Blink];
    println!("rate_hz\tnoise_deg\tgroup\t{}", classes.map(Label::name).join("\t"));
    for ((tracker, name), agreement) in groups {
        let (rate_hz, noise_deg, _) = TRACKERS[tracker];
        let kappas = classes.map(|class| format!("{:.3}", agreement.kappa(class)));
        println!("{rate_hz}\t{noise_deg}\t{name}\t{}", kappas.join("\t"));
    }
    Ok(())
}

fn agreement(classifier: &Classifier, cases: &[&Case]) -> f64 {
    let without_pursuit = |label| if label == Label::Pursuit { Label::Fixation } else { label };
    let on_tracker = |(tracker, (_, _, weight)): (usize, &(f64, f32, f64))| {
        let mut agreement = Agreement::default();
        for (recording, prepared) in cases.iter().map(|case| &case.versions[tracker]) {
            let labels = classifier.label_without_pursuit(prepared);
            for coder in 0..2 {
                agreement.add(
                    labels
                        .iter()
                        .zip(&recording.coded)
                        .map(|(&ours, coded)| (ours, without_pursuit(coded[coder]))),
                );
            }
        }
        weight * CLASS_WEIGHTS.iter().map(|&(class, weight)| weight * agreement.kappa(class)).sum::<f64>()
    };
    TRACKERS.iter().enumerate().map(on_tracker).sum()
}

/// Ridge logistic regression, by gradient descent with momentum.
fn regress_pursuit(classifier: &Classifier, cases: &[&Case]) -> PursuitEvidence {
    const RIDGE: f32 = 1e-4;
    let mut rows = Vec::new();
    for (recording, prepared) in cases.iter().map(|case| &case.versions[0]) {
        for (evidence, coded) in
            classifier.pursuit_evidence(prepared).into_iter().zip(&recording.coded).step_by(10)
        {
            let slow = coded.iter().filter(|label| matches!(label, Label::Fixation | Label::Pursuit));
            rows.extend(slow.filter_map(|&label| Some((evidence?, f32::from(label == Label::Pursuit)))));
        }
    }
    let (mut weights, mut momentum) = (PursuitEvidence::default(), PursuitEvidence::default());
    for _ in 0..1000 {
        let mut gradient = weights.map(|weight| RIDGE * weight);
        for (evidence, outcome) in &rows {
            let logit: f32 = evidence.iter().zip(weights).map(|(value, weight)| value * weight).sum();
            let error = (1.0 / (1.0 + (-logit).exp()) - outcome) / rows.len() as f32;
            gradient.iter_mut().zip(evidence).for_each(|(slope, value)| *slope += error * value);
        }
        for ((weight, momentum), slope) in weights.iter_mut().zip(&mut momentum).zip(gradient) {
            *momentum = 0.95 * *momentum - slope;
            *weight += *momentum;
        }
    }
    weights.map(|weight| (weight * 1000.0).round() / 1000.0)
}
