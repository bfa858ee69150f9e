//! The ways in which data can be too few for a model.

use super::design::{Design, RandomEffects};

const FEWEST_LEVELS: usize = 5;
const FEWEST_OUTCOMES_PER_COEFFICIENT: f64 = 5.0;

/// One level, or one trial for each, says nothing of how levels differ.
pub(super) fn has_variance(term: &RandomEffects, counts: &[[f64; 2]]) -> bool {
    term.levels > 1 && counts.iter().flatten().sum::<f64>() > term.levels as f64
}

pub(super) fn shortages(design: &Design, coefficients: usize) -> Vec<String> {
    let mut found = Vec::new();
    let [successes, failures] =
        [0, 1].map(|outcome| design.counts.iter().map(|row| row[outcome]).sum::<f64>());
    if successes.min(failures) < FEWEST_OUTCOMES_PER_COEFFICIENT * coefficients as f64 {
        found.push(format!(
            "{successes} successes and {failures} failures are too few for {coefficients} coefficients."
        ));
    }
    for term @ RandomEffects { group, levels, .. } in &design.random {
        let mut outcomes = vec![[false; 2]; *levels];
        for (&code, row) in term.codes.iter().zip(&design.counts) {
            outcomes[code as usize] = [0, 1].map(|at| outcomes[code as usize][at] || row[at] > 0.0);
        }
        let warning = if !has_variance(term, &design.counts) {
            format!("{group} has one level, or one trial for each, so its variance is left out.")
        } else if *levels < FEWEST_LEVELS {
            format!("{group} has only {levels} levels, so its variance and the standard errors are rough.")
        } else if !outcomes.contains(&[true; 2]) && successes * failures > 0.0 {
            format!("Each level of {group} has one outcome throughout, so nothing bounds its variance.")
        } else {
            continue;
        };
        found.extend((!found.contains(&warning)).then_some(warning));
    }
    found
}
