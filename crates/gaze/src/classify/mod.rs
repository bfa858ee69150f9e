//! Offline classification: blinks first, then saccades and their oscillations, then pursuit in the rest.

mod blink;
mod pursuit;
mod saccade;
mod trace;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Display, Label, Sample, Samples};
pub use pursuit::PursuitEvidence;
use trace::Trace;

/// One label per sample, with the fitted constants. Samples must ascend in time.
pub fn classify(samples: &[Sample], display: Display) -> Vec<Label> {
    Classifier::default().label(&PreparedGaze::new(samples, display))
}

/// Samples made ready for classification, which a fit repeats with many constants.
pub struct PreparedGaze(Trace);

impl PreparedGaze {
    pub fn new(samples: &(impl Samples + ?Sized), display: Display) -> Self {
        Self(Trace::new(samples, display))
    }
}

/// The classifier's constants. The default is `fitted.json`, which `examples/events` writes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classifier {
    blink: blink::BlinkConstants,
    saccade: saccade::SaccadeConstants,
    /// A bin is pursuit if its evidence, so weighted, sums to more than 0.
    pub pursuit_weights: PursuitEvidence,
}

impl Default for Classifier {
    fn default() -> Self {
        serde_json::from_str(include_str!("fitted.json")).expect("the fit writes this file from this type")
    }
}

impl Classifier {
    pub fn label(&self, PreparedGaze(trace): &PreparedGaze) -> Vec<Label> {
        let fast = self.label_fast_events(trace);
        let mut labels = fast.clone();
        pursuit::measure(trace, &fast, |points, evidence| {
            if evidence.iter().zip(self.pursuit_weights).map(|(value, weight)| value * weight).sum::<f32>()
                > 0.0
            {
                labels[points].fill(Label::Pursuit);
            }
        });
        trace.label_samples(&labels)
    }

    /// As [`Self::label`], but pursuit counts as fixation.
    pub fn label_without_pursuit(&self, PreparedGaze(trace): &PreparedGaze) -> Vec<Label> {
        trace.label_samples(&self.label_fast_events(trace))
    }

    /// What the choice between fixation and pursuit rests on, for each sample that is one of the two.
    pub fn pursuit_evidence(&self, PreparedGaze(trace): &PreparedGaze) -> Vec<Option<PursuitEvidence>> {
        let mut by_point = vec![None; trace.len()];
        pursuit::measure(trace, &self.label_fast_events(trace), |points, evidence| {
            by_point[points].fill(Some(evidence))
        });
        trace.per_sample(&by_point)
    }

    fn label_fast_events(&self, trace: &Trace) -> Vec<Label> {
        let mut labels = vec![Label::Fixation; trace.len()];
        blink::mark(trace, &self.blink, &mut labels);
        for stretch in runs(&labels, |&label| label == Label::Fixation) {
            saccade::mark(trace, &self.saccade, stretch, &mut labels);
        }
        labels
    }
}

/// A speed that rises with the tracker's noise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Threshold {
    base_deg_per_s: f32,
    noise_factor: f32,
}

impl Threshold {
    fn at(&self, noise_deg_per_s: f32) -> f32 {
        self.base_deg_per_s + self.noise_factor * noise_deg_per_s
    }
}

/// The indices below `len` that are within `reach` of `index`.
fn around(index: usize, reach: usize, len: usize) -> Range<usize> {
    index.saturating_sub(reach)..(index + reach + 1).min(len)
}

/// The longest ranges in which every value passes the test.
fn runs<T>(values: &[T], test: impl Fn(&T) -> bool) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut end = 0;
    while let Some(skipped) = values[end..].iter().position(&test) {
        let start = end + skipped;
        end = start + values[start..].iter().take_while(|value| test(value)).count();
        found.push(start..end);
    }
    found
}
