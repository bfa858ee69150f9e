//! The window test against its definition.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use terragaze_stats::{WindowCounts, WindowTrial};

use crate::assert_near;

const WINDOW_S: [f64; 2] = [0.2, 1.0];

fn train(count: usize, duration_s: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    (0..count).map(|_| rng.random::<f64>() * duration_s).collect()
}

#[test]
fn hits_and_chance_follow_from_trying_every_press_and_shift() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for presses in 0..12 {
        let (events_s, presses_s) = (train(20, 6.0, &mut rng), train(presses, 6.0, &mut rng));
        let hits = |shift_s: f64| {
            let answers = |event_s: f64, press_s: f64| {
                (0.2..1.0).contains(&(press_s + shift_s - event_s).rem_euclid(6.0))
            };
            events_s
                .iter()
                .filter(|&&event_s| presses_s.iter().any(|&press_s| answers(event_s, press_s)))
                .count()
        };
        let shifts_s = (1..6000).map(|ms| f64::from(ms) / 1000.0);
        let test = WindowTrial::new(6.0, &events_s, &presses_s, WINDOW_S).counts(shifts_s.clone()).test();
        let shifted: Vec<usize> = shifts_s.map(hits).collect();
        assert_eq!(test.hits, hits(0.0));
        assert_near(test.chance, shifted.iter().sum::<usize>() as f64 / 5999.0 / 20.0, 1e-3);
        assert_near(
            test.p,
            (1 + shifted.iter().filter(|&&hits| hits >= test.hits).count()) as f64 / 6000.0,
            1e-12,
        );
    }
}

#[test]
fn pooled_chance_weighs_trials_by_their_events() {
    let counts = |events_s: &[f64], presses_s: &[f64]| {
        WindowTrial::new(8.0, events_s, presses_s, WINDOW_S).counts([].into_iter())
    };
    let test = WindowCounts::pooled(&[counts(&[1.0], &[1.5]), counts(&[1.0, 3.0, 5.0], &[3.5, 7.0])]).test();
    assert_eq!((test.events, test.presses, test.hits), (4, 3, 2));
    assert_near(test.chance, (0.1 + 3.0 * 0.2) / 4.0, 1e-12);
    assert_near(test.corrected, (0.5 - 0.175) / 0.825, 1e-12);
}

#[test]
fn nothing_is_claimed_without_events_or_when_every_moment_is_covered() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut test = |events_s: &[f64], presses_s: &[f64]| {
        WindowTrial::new(2.0, events_s, presses_s, WINDOW_S).counts_at_random(99, &mut rng).test()
    };
    let empty = test(&[], &[1.0]);
    assert_eq!((empty.hit_rate, empty.p), (None, None));
    let covered = test(&[0.3, 1.1], &[0.1, 0.7, 1.4]);
    assert_eq!((covered.hits, covered.corrected, covered.p), (2, None, Some(1.0)));
}

#[test]
fn guessers_are_significant_one_time_in_twenty() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut trial = || {
        let (events_s, presses_s) = (train(150, 30.0, &mut rng), train(10, 30.0, &mut rng));
        WindowTrial::new(30.0, &events_s, &presses_s, WINDOW_S).counts_at_random(199, &mut rng)
    };
    let studies = (0..1000).map(|_| WindowCounts::pooled(&[trial(), trial(), trial()]).test());
    let significant = studies.filter(|test| test.p.unwrap() <= 0.05).count();
    assert!((25..=68).contains(&significant), "{significant} of 1000");
}
