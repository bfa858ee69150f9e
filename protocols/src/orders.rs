//! Counterbalanced and shuffled orders.

use rand::{Rng, rngs::ChaCha8Rng};

/// Written out, because rand may change its own shuffle between releases.
pub fn shuffle<T>(items: &mut [T], rng: &mut ChaCha8Rng) {
    for last in (1..items.len()).rev() {
        items.swap(last, (rng.next_u64() % (last as u64 + 1)) as usize);
    }
}

/// A Williams design: over all its rows, each condition takes each position, and directly follows each
/// other condition, equally often. An odd number of conditions needs twice as many rows.
pub fn williams_orders(conditions: usize) -> Vec<Vec<usize>> {
    let first =
        |position: usize| if position % 2 == 1 { position.div_ceil(2) } else { conditions - position / 2 };
    let mut rows: Vec<Vec<usize>> = (0..conditions)
        .map(|row| (0..conditions).map(|position| (first(position) + row) % conditions).collect())
        .collect();
    if conditions % 2 == 1 && conditions > 1 {
        rows.extend(rows.clone().into_iter().map(|row| row.into_iter().rev().collect()));
    }
    rows
}
