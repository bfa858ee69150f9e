//! Forced-choice d′, equivalence and the bootstrap.

use terragaze_stats::{Bootstrap, ChoiceCounts, ForcedChoice, Link, Verdict, mean};

use crate::{assert_near, covers, gaussian, seeded, successes};

fn person(correct: u32, trials: u32) -> ForcedChoice {
    ForcedChoice::of_person(ChoiceCounts { correct, trials }, 0.5)
}

#[test]
fn a_person_gets_the_profile_interval_and_exact_test_of_r() {
    // binom.test(30, 40), and the roots of the binomial profile.
    let fit = person(30, 40);
    assert_near(fit.d_prime.value, 0.953_873, 1e-6);
    assert_near(fit.p, 0.002_221_434, 1e-9);
    for limit in [fit.proportion_correct.low, fit.proportion_correct.high].map(Option::unwrap) {
        assert_near(30.0 * (0.75 / limit).ln() + 10.0 * (0.25 / (1.0 - limit)).ln(), 1.920_729, 1e-5);
    }
    assert_eq!(person(20, 20).d_prime.high, Some(f64::INFINITY));
    assert_eq!(person(0, 0).d_prime.value, None);
}

#[test]
fn all_four_verdicts_are_reached() {
    let verdicts =
        [(30, 40), (200, 400), (560, 1000), (11, 20)].map(|(correct, of)| person(correct, of).verdict);
    assert_eq!(verdicts, [Verdict::Different, Verdict::Equivalent, Verdict::Both, Verdict::Inconclusive]);
}

#[test]
fn groups_err_one_time_in_twenty_at_chance_and_at_the_margin() {
    let mut rng = seeded(3);
    let mut share = |d_prime: f64, errs: &dyn Fn(ForcedChoice) -> bool| {
        let mut study = || {
            let people = [(); 24].map(|()| {
                let chance = Link::Probit.chance(d_prime / 2f64.sqrt()) + 0.05 * gaussian(&mut rng);
                ChoiceCounts { correct: successes(12, chance, &mut rng), trials: 12 }
            });
            ForcedChoice::of_group(&people, 0.5)
        };
        (0..2000).filter(|_| errs(study())).count() as f64 / 2000.0
    };
    assert_near(share(0.0, &|fit| fit.p.unwrap() < 0.05), 0.05, 0.015);
    assert_near(share(0.5, &|fit| fit.equivalent), 0.05, 0.015);
    assert_near(share(0.5, &|fit| !covers(fit.d_prime, 0.5)), 0.05, 0.015);
}

#[test]
fn people_who_all_agree_still_get_an_interval() {
    let fit = ForcedChoice::of_group(&[ChoiceCounts { correct: 10, trials: 10 }; 8], 0.5);
    assert_eq!((fit.verdict, fit.d_prime.value), (Verdict::Different, Some(f64::INFINITY)));
    assert_near(fit.proportion_correct.low, (-1.920_729f64 / 80.0).exp(), 1e-6);
    let alone = ForcedChoice::of_group(&[ChoiceCounts { correct: 500, trials: 1000 }], 0.5);
    assert_eq!((alone.verdict, alone.d_prime.low), (Verdict::Inconclusive, None));
}

#[test]
fn the_bootstrap_of_a_mean_repeats_and_is_near_the_t_interval() {
    let mut rng = seeded(4);
    let values = [(); 16].map(|()| gaussian(&mut rng));
    let interval = |values: &[f64]| {
        let mean = |sample: &[&f64]| Some(sample.iter().copied().sum::<f64>() / sample.len() as f64);
        Bootstrap::default().interval(values, &mut seeded(5), mean)
    };
    let (resampled, exact) = (interval(&values), mean(&values).estimate);
    assert_eq!(resampled, interval(&values));
    assert_near(resampled.low, exact.low.unwrap(), 0.06);
    assert_near(resampled.high, exact.high.unwrap(), 0.06);
    assert_eq!(interval(&values[..4]).low, None);
}
