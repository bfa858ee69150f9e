//! Numbers and names as a reader sees them.

use terragaze_recording::TaskKind;
use terragaze_stats::Estimate;

pub(super) const UNDEFINED: &str = "–";

pub(super) fn number(value: impl Into<Option<f64>>, decimals: usize) -> String {
    let Some(value) = value.into() else { return UNDEFINED.into() };
    let digits = if value.is_infinite() { "∞".into() } else { format!("{:.decimals$}", value.abs()) };
    let rounds_to_zero = digits.chars().all(|digit| "0.".contains(digit));
    if value < 0.0 && !rounds_to_zero { format!("−{digits}") } else { digits }
}

pub(super) fn estimate(estimate: Estimate, decimals: usize) -> String {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|part| number(part, decimals));
    if estimate.low.is_some() { format!("{value} [{low}, {high}]") } else { value }
}

pub(super) fn thousands(estimate: Estimate) -> Estimate {
    let [value, low, high] = [estimate.value, estimate.low, estimate.high].map(|part| Some(part? / 1e3));
    Estimate { value, low, high }
}

pub(super) fn p_value(p: Option<f64>) -> String {
    if p.is_some_and(|p| p < 0.001) { "< 0.001".into() } else { number(p, 3) }
}

pub(crate) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn task(task: TaskKind) -> &'static str {
    match task {
        TaskKind::Flight => "Flights",
        TaskKind::Roam => "Free roam",
        TaskKind::Rating => "Ratings",
        TaskKind::SameDifferent => "Pairs",
        TaskKind::ForcedChoice => "Forced choices",
        TaskKind::Preference => "Preferences",
        TaskKind::IsolatedPop => "Isolated pops",
        TaskKind::Pursuit => "Pursuits",
        TaskKind::Question => "Questions",
    }
}

pub(super) fn contrast(a: &str, b: &str) -> String {
    format!("{a} vs {b}")
}
