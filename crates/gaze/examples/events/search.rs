//! Coordinate search over the logarithms of the numbers in a JSON object.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// What it costs, in merit, to move a constant from its start by a factor of e.
const PRIOR_COST: f64 = 0.002;

pub fn search<T: DeserializeOwned>(start_json: &str, merit: impl Fn(&T) -> f64) -> serde_json::Result<T> {
    let start: Value = serde_json::from_str(start_json)?;
    let build = |log_factors: &[f64]| {
        let mut constants = start.clone();
        for (number, log_factor) in numbers(&mut constants).into_iter().zip(log_factors) {
            *number =
                number.as_f64().map(|value| (value * log_factor.exp() * 1000.0).round() / 1000.0).into();
        }
        serde_json::from_value::<T>(constants)
    };
    let merit = |log_factors: &[f64]| {
        let cost = PRIOR_COST * log_factors.iter().map(|value| value * value).sum::<f64>();
        build(log_factors).map(|constants| merit(&constants) - cost)
    };
    let mut best = vec![0.0; numbers(&mut start.clone()).len()];
    let mut best_merit = merit(&best)?;
    for step in [0.8, 0.4, 0.4, 0.2, 0.2, 0.2, 0.1, 0.1] {
        for (index, sign) in (0..best.len()).flat_map(|index| [(index, 1.0), (index, -1.0)]) {
            let mut trial = best.clone();
            trial[index] += sign * step;
            let trial_merit = merit(&trial)?;
            if trial_merit > best_merit {
                (best, best_merit) = (trial, trial_merit);
            }
        }
    }
    build(&best)
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Object(fields) => fields.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}
