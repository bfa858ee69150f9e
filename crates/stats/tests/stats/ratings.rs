//! Wilcoxon's test and the analysis of variance.

use rand::RngExt;
use terragaze_stats::{RatingTests, mean, rm_anova, wilcoxon};

use crate::{assert_near, seeded};

#[test]
fn the_exact_test_follows_from_trying_every_sign() {
    let mut rng = seeded(6);
    for _ in 0..20 {
        let differences = [(); 8].map(|()| f64::from(rng.random_range(-2..5)) / 10.0);
        let effect = |signs: u32| {
            let signed =
                differences.iter().enumerate().map(|(at, d)| if signs >> at & 1 == 1 { -d } else { *d });
            wilcoxon(&signed.collect::<Vec<_>>()).rank_biserial.unwrap().abs()
        };
        let as_large = (0..256).filter(|&signs| effect(signs) >= effect(0)).count();
        assert_near(wilcoxon(&differences).p_exact_sign_flip, as_large as f64 / 256.0, 1e-12);
    }
}

#[test]
fn differences_tie_after_rounding_and_zeros_are_counted() {
    let test = wilcoxon(&[0.3 - 0.1, -0.2, 0.1 + 0.2 - 0.3, 0.5]);
    assert_eq!((test.n_nonzero, test.n_zero, test.w_plus, test.p_exact_no_ties), (3, 1, 4.5, None));
    assert_eq!(wilcoxon(&[0.0; 5]).p_normal, None);
}

#[test]
fn with_two_conditions_the_analysis_of_variance_is_the_paired_t_test() {
    let rows = [[1.0, 3.0], [2.0, 2.5], [4.0, 7.0], [3.0, 2.0], [5.0, 6.0]];
    let (anova, t_test) = (rm_anova(&rows).unwrap(), mean(&rows.map(|[a, b]| a - b)));
    assert_near(anova.f, t_test.t.unwrap().powi(2), 1e-9);
    assert_near(anova.p_gg, t_test.p.unwrap(), 1e-9);
    assert_eq!(rm_anova(&[[1.0, 2.0], [3.0, 4.0]]), None);
}

#[test]
fn only_people_who_rated_everything_are_analysed() {
    let people = [vec![Some(1.0), Some(3.0)], vec![Some(9.0), None], vec![Some(2.0), Some(3.0)]];
    let tests = RatingTests::of(&["a", "b"], &people, Some(1.0));
    assert_eq!((tests.n_complete, tests.n_incomplete, tests.pairs[0].difference.value), (2, 1, Some(-1.5)));
    assert!(!tests.pairs[0].tost.unwrap().equivalent_at_05);
}
