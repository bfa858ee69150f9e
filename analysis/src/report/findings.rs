//! The findings in a few lines, for the top of the report and for the terminal.

use super::format::{self, estimate, number};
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
    for contrast in &group.same_different.summary {
        // Without its interval, a d′ from a few pairs would mislead.
        let d_prime = contrast.d_prime.low.map(|_| format!(", d′ {}", estimate(contrast.d_prime, 2)));
        let topic =
            format!("Same or different, {}", format::contrast(&contrast.contrast_a, &contrast.contrast_b));
        add(topic, format!("{}{}", verdict(contrast), d_prime.unwrap_or_default()));
    }
    let mut add_cell = |topic: &str, cell: &Cell, value: String| {
        add(
            format!("{topic}, {}", format::task(cell.task).to_lowercase()),
            format!("{} {value}", cell.condition),
        );
    };
    for rate in &group.press_rates.summary {
        add_cell("Pop presses a minute", &rate.cell, number(rate.presses_per_min.value, 1));
        if rate.paired_participants > 0 {
            add_cell("Above the reference", &rate.cell, estimate(rate.above_reference_per_min, 1));
        }
    }
    for geometry in &group.geometry.summary {
        add_cell(
            "Thousand triangles a frame",
            &geometry.cell,
            number(format::thousands(geometry.triangles_per_frame).value, 0),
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

pub(super) fn verdict(contrast: &Contrast) -> &'static str {
    match contrast.p_holm {
        None => "too few people to test",
        Some(p) if p < ALPHA && contrast.hit_minus_false_alarm.value > Some(0.0) => "told apart",
        Some(_) => "inconclusive",
    }
}
