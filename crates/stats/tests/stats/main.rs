//! Tests of the estimators through the public interface.

mod adaptive;
mod fixtures;
mod same_different;
mod simple;
mod window;

#[track_caller]
fn assert_near(actual: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let actual = actual.into().expect("the value is defined");
    assert!(actual == expected || (actual - expected).abs() <= tolerance, "{actual} is not {expected}");
}
