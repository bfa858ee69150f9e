//! Holm's correction for a family of tests.

/// The adjusted p values, in the order given. An undefined test is no part of the family.
pub fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut family: Vec<(usize, f64)> =
        p_values.iter().enumerate().filter_map(|(index, p)| Some((index, (*p)?))).collect();
    family.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut adjusted = vec![None; p_values.len()];
    let mut largest = 0.0;
    for (rank, &(index, p)) in family.iter().enumerate() {
        largest = (p * (family.len() - rank) as f64).clamp(largest, 1.0);
        adjusted[index] = Some(largest);
    }
    adjusted
}
