//! Searches along one variable.

const TOLERANCE: f64 = 1e-8;

/// Where `holds` turns from true at `inside` to false at `outside`.
pub(crate) fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while (outside - inside).abs() > TOLERANCE {
        let middle = (inside + outside) / 2.0;
        *(if holds(middle) { &mut inside } else { &mut outside }) = middle;
    }
    inside
}

/// The place and height of a function's single peak, by golden section.
pub(crate) fn peak(mut low: f64, mut high: f64, f: impl Fn(f64) -> f64) -> (f64, f64) {
    let share = (5f64.sqrt() - 1.0) / 2.0;
    let probe = |from: f64, to: f64| {
        let x = from + share * (to - from);
        (x, f(x))
    };
    let (mut left, mut right) = (probe(high, low), probe(low, high));
    while high - low > TOLERANCE {
        if left.1 >= right.1 {
            high = right.0;
            (left, right) = (probe(high, low), left);
        } else {
            low = left.0;
            (left, right) = (right, probe(low, high));
        }
    }
    left
}

/// The index of the largest value; the first, among equals.
pub(crate) fn index_of_largest(values: impl Iterator<Item = f64>) -> usize {
    values.enumerate().reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |best| best.0)
}
