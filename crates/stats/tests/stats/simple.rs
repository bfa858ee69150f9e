//! Means, ranks and corrections, on cases that can be worked on paper.

use terragaze_stats::{Estimate, friedman, holm, mean};

use crate::assert_near;

#[test]
fn a_mean_has_a_t_interval() {
    // With 2 degrees of freedom, the two-sided p is 1 − t/√(2 + t²), and 95% takes t = 4.302653.
    let test = mean(&[1.0, 2.0, 6.0]);
    let standard_error = (7.0f64 / 3.0).sqrt();
    let t = 3.0 / standard_error;
    assert_near(test.estimate.low, 3.0 - 4.302653 * standard_error, 1e-5);
    assert_near(test.estimate.high, 3.0 + 4.302653 * standard_error, 1e-5);
    assert_near(test.p, 1.0 - t / (2.0 + t * t).sqrt(), 1e-9);
    assert_eq!(
        test.estimate.within(0.0, 7.0),
        Estimate { value: Some(3.0), low: Some(0.0), high: Some(7.0) }
    );
}

#[test]
fn values_without_spread_give_no_interval_and_a_sign_test() {
    assert_eq!(mean(&[]).estimate, Estimate::default());
    for (values, p) in [(&[0.3][..], None), (&[0.0, 0.0], Some(1.0)), (&[0.3, 0.1 + 0.2, 0.3], Some(0.25))] {
        let test = mean(values);
        assert_near(test.estimate.value, values[0], 1e-12);
        assert_eq!((test.estimate.low, test.t, test.p), (None, None, p));
    }
}

#[test]
fn friedman_corrects_for_ties() {
    // Rank sums 3.5, 5.5 and 9 give 31/6, and one tie divides that by 11/12.
    let test = friedman(&[[1.0, 2.0, 3.0], [4.0, 4.0, 7.0], [2.0, 5.0, 6.0]]).unwrap();
    assert_near(test.chisq, 62.0 / 11.0, 1e-12);
    assert_near(test.p, (-31.0f64 / 11.0).exp(), 1e-9);
    assert_near(test.kendall_w, 31.0 / 33.0, 1e-12);
}

#[test]
fn friedman_is_undefined_without_people_or_differences() {
    assert_eq!(friedman(&[[1.0, 2.0]]), None);
    assert_eq!(friedman(&[[1.0, 1.0], [4.0, 4.0]]), None);
    assert_eq!(friedman(&[vec![1.0, 2.0], vec![4.0]]), None);
}

#[test]
fn holm_keeps_the_order_and_skips_undefined_tests() {
    let adjusted = holm(&[Some(0.625), None, Some(0.125), Some(0.15625), Some(0.75)]);
    assert_eq!(adjusted, [Some(1.0), None, Some(0.5), Some(0.5), Some(1.0)]);
}

#[test]
fn unbounded_and_undefined_are_written_apart() {
    let estimate = Estimate { value: None, low: Some(1.5), high: Some(f64::INFINITY) };
    assert_eq!(serde_json::to_string(&estimate).unwrap(), r#"{"value":null,"low":1.5,"high":"inf"}"#);
}
