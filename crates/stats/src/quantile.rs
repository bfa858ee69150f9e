//! Order statistics.

/// The value under which this share of them lies, interpolated as R does by default; NaN if there are none.
pub fn quantile(values: impl IntoIterator<Item = impl Into<f64>>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().map(Into::into).collect();
    values.sort_by(f64::total_cmp);
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let rank = last as f64 * share;
    let (below, above) = (values[rank.floor() as usize], values[rank.ceil() as usize]);
    if below == above { below } else { below + (above - below) * rank.fract() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_interpolates_between_the_sorted_values() {
        let quantiles = [0.0, 0.25, 0.5, 1.0].map(|share| quantile([8, 1, 4, 2], share));
        assert_eq!(quantiles, [1.0, 1.75, 3.0, 8.0]);
        assert!(quantile([0.0; 0], 0.5).is_nan());
    }
}
