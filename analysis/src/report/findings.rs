//! The findings in a few lines, for the top of the report and for the terminal.

use super::format::{self, number};
use crate::{Cell, Contrast, Group};

const ALPHA: f64 = 0.05;

pub(crate) struct Finding {
    pub topic: String,
    pub text: String,
}

pub(crate) fn findings(group: &Group) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    let mut add =
        |topic: String, text: String| match findings.iter_mut().find(|finding| finding.topic == topic) {
            Some(finding) => finding.text += &format!("; {text}"),
            None => findings.push(Finding { topic, text }),
        };
    let mut contrasts: Vec<_> =
        group.same_different.summary.iter().map(|contrast| (verdict(contrast), contrast)).collect();
    contrasts.sort_by_key(|(verdict, _)| *verdict);
    for (verdict, contrast) in contrasts {
        let name = format::contrast(&contrast.contrast_a, &contrast.contrast_b);
        let d_prime =
            contrast.d_prime.value.map(|_| format!(", d′ {}", format::estimate(contrast.d_prime, 2)));
        add(verdict.words().into(), name + &d_prime.unwrap_or_default());
    }
    let mut add_cell = |topic: &str, cell: &Cell, value: Option<f64>, decimals: usize| {
        let topic = format!("{topic}, {}", format::task(cell.task).to_lowercase());
        add(topic, format!("{} {}", cell.condition, number(value, decimals)));
    };
    for rate in &group.press_rates.summary {
        add_cell("Pop presses a minute", &rate.cell, rate.presses_per_min.value, 1);
    }
    for geometry in &group.geometry.summary {
        add_cell(
            "Thousand triangles a frame",
            &geometry.cell,
            format::thousands(geometry.triangles_per_frame).value,
            0,
        );
    }
    for rating in &group.ratings.summary {
        add(
            format!("Mean rating, {}", rating.scale),
            format!("{} {}", rating.condition, number(rating.mean.value, 1)),
        );
    }
    findings
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    ToldApart,
    Inconclusive,
    Untested,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::ToldApart => "Told apart",
            Self::Inconclusive => "Inconclusive",
            Self::Untested => "Cannot be tested",
        }
    }
}

pub(super) fn verdict(contrast: &Contrast) -> Verdict {
    match contrast.p_holm {
        None => Verdict::Untested,
        Some(p) if p < ALPHA && contrast.hit_minus_false_alarm.value > Some(0.0) => Verdict::ToldApart,
        Some(_) => Verdict::Inconclusive,
    }
}
