//! Binomial mixed models. Agreement with lme4 is checked through `stats glmm`.

use rand::RngExt;
use terragaze_stats::{Data, Glmm, Link, RandomComponent};

use crate::{assert_near, covers, gaussian, seeded};

const FULL: &str = "hit ~ ecc + scheme + (1 + ecc | person) + (1 | path)";

/// The slope of `ecc` is −0.8. `spread` scales the standard deviations: 0.7 and 0.3 for people, 0.4 for paths.
fn study(people: usize, trials: usize, spread: f64, link: Link, seed: u64) -> Data {
    let (mut rng, rows) = (seeded(seed), 0..people * trials);
    let mut draws =
        |count: usize, sd: f64| -> Vec<f64> { (0..count).map(|_| sd * gaussian(&mut rng)).collect() };
    let (ecc, paths) = (draws(rows.len(), 1.0), draws(11, 0.4 * spread));
    let (heights, slopes) = (draws(people, 0.7 * spread), draws(people, 0.3 * spread));
    let hit = |row: usize| {
        let eta = heights[row / trials] + paths[row % 11] + (slopes[row / trials] - 0.8) * ecc[row];
        rng.random_bool(link.chance(eta + 0.5 * f64::from(row % 3 == 1)))
    };
    Data::default()
        .with_numbers("hit", rows.clone().map(hit))
        .with_labels("scheme", rows.clone().map(|row| ["distance", "gaze", "Hybrid"][row % 3]))
        .with_labels("person", rows.clone().map(|row| format!("P{}", row / trials)))
        .with_numbers("path", rows.map(|row| (row % 11) as f64))
        .with_numbers("ecc", ecc)
}

fn fit(formula: &str, data: &Data) -> Glmm {
    Glmm::fit(&formula.parse().unwrap(), data, Link::Logit).unwrap()
}

fn sds(fit: &Glmm) -> Vec<Option<f64>> {
    let sd = |component: &RandomComponent| match component {
        RandomComponent::Variance { sd, .. } => Some(*sd),
        RandomComponent::Covariance { .. } => None,
    };
    fit.random.iter().filter_map(sd).collect()
}

#[test]
fn every_link_recovers_crossed_effects_and_a_random_slope() {
    for link in [Link::Logit, Link::Probit, Link::Cloglog] {
        let fit = Glmm::fit(&FULL.parse().unwrap(), &study(100, 100, 1.0, link, 1), link).unwrap();
        assert!(fit.converged && fit.warnings.is_empty(), "{fit:?}");
        assert_near(fit.fixed.get("ecc"), -0.8, 0.1);
        assert_near(fit.fixed.get("schemegaze"), 0.5, 0.15);
        sds(&fit).into_iter().zip([0.7, 0.3, 0.4]).for_each(|(sd, truth)| assert_near(sd, truth, 0.2));
    }
}

#[test]
fn intervals_cover_the_truth_and_small_studies_converge() {
    let covered = (0..200).filter(|&seed| {
        let fit = fit(FULL, &study(24, 30, 1.0, Link::Logit, seed));
        assert!(fit.converged, "{seed}: {fit:?}");
        covers(fit.wald[1].estimate, -0.8)
    });
    assert_near(covered.count() as f64 / 200.0, 0.95, 0.04);
}

#[test]
fn units_order_and_notation_do_not_change_the_fit() {
    let data = study(20, 60, 1.0, Link::Logit, 2);
    let plain = fit(FULL, &data);
    let moved = fit(
        "cbind(hit, 1 - hit) ~ (1|path) + (I(1000*ecc + 50000) | person) + I(1000*ecc + 50000) + 0 + scheme",
        &data,
    );
    assert_near(moved.log_lik, plain.log_lik, 1e-6);
    assert_near(moved.wald[0].z, plain.wald[1].z.unwrap(), 1e-3);
    let difference = moved.contrast("gaze", &[("schemegaze", 1.0), ("schemedistance", -1.0)]);
    assert_near(difference.z, plain.wald[2].z.unwrap(), 1e-3);
    let split = fit("hit ~ ecc + (1 | person) + (0 + ecc | person)", &data);
    assert_eq!(split, fit("hit ~ ecc + (ecc || person)", &data));
}

#[test]
fn coefficients_are_named_and_ordered_as_in_r() {
    let data = study(6, 30, 1.0, Link::Logit, 3);
    for (formula, names) in [
        ("ecc * scheme", "(Intercept) ecc schemegaze schemeHybrid ecc:schemegaze ecc:schemeHybrid"),
        (
            "scheme / ecc - 1",
            "schemedistance schemegaze schemeHybrid schemedistance:ecc schemegaze:ecc schemeHybrid:ecc",
        ),
        ("(ecc + path)^2 - ecc + I(ecc^2) + offset(ecc)", "(Intercept) path I(ecc^2) ecc:path"),
    ] {
        let fit = fit(&format!("hit ~ {formula}"), &data);
        assert_eq!(fit.wald.iter().map(|test| &*test.name).collect::<Vec<_>>().join(" "), names);
    }
}

#[test]
fn without_random_effects_a_two_by_two_table_gives_its_odds_ratio() {
    let data =
        Data::default().with_numbers("yes", [10, 30]).with_numbers("no", [20, 15]).with_numbers("x", [0, 1]);
    let full = fit("cbind(yes, no) ~ x", &data);
    assert_near(full.wald[1].odds_ratio.unwrap().value, 4.0, 1e-5);
    assert_near(full.se_hessian.get("x"), 0.5, 1e-4);
    assert_near(full.likelihood_ratio(&fit("cbind(yes, no) ~ 1", &data)).unwrap().chisq, 8.161_371, 1e-4);
}

#[test]
fn a_separated_predictor_is_unbounded_and_the_rest_is_fitted_to_the_other_rows() {
    let mut rng = seeded(4);
    let ecc = [(); 600].map(|()| gaussian(&mut rng));
    let hits: Vec<bool> =
        (0..600).map(|row| row % 7 != 0 && rng.random_bool(Link::Logit.chance(-ecc[row]))).collect();
    let data = Data::default()
        .with_numbers("hit", hits)
        .with_numbers("ecc", ecc)
        .with_numbers("person", (0..600).map(|row| row / 50))
        .with_numbers("saccade", (0..600).map(|row| row % 7 == 0));
    let separated = fit("hit ~ ecc + saccade + (1 | person)", &data);
    assert_eq!(separated.separation, ["saccade"]);
    assert_eq!(
        (separated.fixed.get("saccade"), separated.se_hessian.get("saccade")),
        (Some(f64::NEG_INFINITY), None)
    );
    let others =
        data.clone().with_numbers("ecc", (0..600).map(|row| if row % 7 == 0 { f64::NAN } else { ecc[row] }));
    let rest = fit("hit ~ ecc + (1 | person)", &others);
    assert_near(separated.fixed.get("ecc"), rest.fixed.get("ecc").unwrap(), 1e-6);
    assert_eq!((rest.n_rows, rest.n_rows_left_out), (514, 86));

    let complete = fit(
        "hit ~ ecc + saccade + (1 | person)",
        &data.clone().with_numbers("hit", ecc.map(|ecc| ecc > 0.4)),
    );
    assert_eq!((&complete.separation[..], complete.fixed.get("saccade")), (&["ecc".to_owned()][..], None));
    let never = fit("hit ~ ecc + (1 | person)", &data.with_numbers("hit", [0; 600]));
    assert_eq!((never.fixed.get("(Intercept)"), never.fixed.get("ecc")), (Some(f64::NEG_INFINITY), None));
    assert!(never.too_little_data && sds(&never) == [None]);
}

#[test]
fn singular_fits_repeated_columns_and_few_people_are_flagged() {
    let alike = Data::default()
        .with_numbers("hit", (0..200).map(|row| row % 2))
        .with_numbers("person", (0..200).map(|row| row / 20));
    let singular = fit("hit ~ 1 + (1 | person)", &alike);
    assert!(singular.singular && singular.converged && sds(&singular) == [Some(0.0)]);
    let alone = fit("hit ~ ecc + I(2 * ecc) + (1 | person)", &study(1, 200, 1.0, Link::Logit, 5));
    assert!(alone.too_little_data && sds(&alone) == [None] && alone.separation.is_empty());
    assert_eq!((alone.n_parameters, alone.fixed.get("I(2 * ecc)")), (2, None));
}

#[test]
fn mistakes_are_named() {
    let data = study(3, 10, 1.0, Link::Logit, 6);
    for (formula, cause) in [
        ("hit", "looks like"),
        ("hit ~ ecc +", "at its end"),
        ("hit ~ ecc + 1 | person", "needs brackets"),
        ("hit ~ ecc^2", "I()"),
        ("hit ~ size", "no column \"size\""),
        ("hit ~ log(ecc)", "infinite or undefined"),
        ("hit ~ poly(ecc, 2)", "unknown"),
        ("path ~ ecc", "must be 0 or 1"),
        ("cbind(hit, hit - 1) ~ ecc", "must be a count"),
    ] {
        let error = formula.parse().and_then(|formula| Glmm::fit(&formula, &data, Link::Logit)).unwrap_err();
        assert!(error.to_string().contains(cause), "{formula}: {error}");
    }
}

#[test]
fn a_threshold_of_their_own_that_predicts_each_person_perfectly_is_flagged() {
    let data = Data::default()
        .with_numbers("hit", (0..200).map(|row| row % 20 > 4 + row / 20))
        .with_numbers("size", (0..200).map(|row| row % 20))
        .with_numbers("person", (0..200).map(|row| row / 20));
    let fit = fit("hit ~ size + (1 | person)", &data);
    assert!(fit.too_little_data && fit.warnings[0].contains("all but certain"), "{fit:?}");
}
