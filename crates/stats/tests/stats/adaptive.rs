//! QUEST+ and staircases against responders with a known psychometric function.

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use terragaze_stats::{QuestPlus, QuestPlusGrid, Scale, Staircase, StaircaseRule};

use crate::assert_near;

const THRESHOLD: f64 = -0.43;

fn chance_correct(log_level: f64) -> f64 {
    0.98 - 0.48 * (-(10f64.powf(3.0 * (log_level - THRESHOLD)))).exp()
}

fn grid(scale: Scale, from_log: impl Fn(f64) -> f64) -> QuestPlusGrid {
    let levels: Vec<f64> = (0..41).map(|step| from_log(-1.5 + 0.05 * f64::from(step))).collect();
    QuestPlusGrid {
        stimuli: levels.clone(),
        thresholds: levels,
        slopes: vec![2.0, 3.0, 4.0],
        guess_rates: vec![0.5],
        lapse_rates: vec![0.0, 0.02, 0.04],
        scale,
    }
}

fn rule(down: u32, up: u32) -> StaircaseRule {
    StaircaseRule { start: 0.5, min: -2.0, max: 0.5, steps: vec![0.2, 0.1, 0.03], down, up }
}

#[test]
fn quest_plus_recovers_a_threshold_from_stimuli_off_its_grid() {
    let (fresh, mut rng) = (QuestPlus::new(&grid(Scale::Log10, |x| x)), ChaCha8Rng::seed_from_u64(1));
    let (mut sum, mut covered) = (0.0, 0);
    for _ in 0..100 {
        let mut quest = fresh.clone();
        for _ in 0..80 {
            let shown = quest.next_stimulus() + rng.random_range(0.0..0.1);
            quest.update(shown, rng.random_bool(chance_correct(shown)));
        }
        let estimate = quest.estimate();
        assert!(estimate.threshold_sd < 0.15 && estimate.edge_mass < 0.01, "{estimate:?}");
        sum += estimate.threshold;
        covered += u32::from((estimate.threshold - THRESHOLD).abs() < 2.0 * estimate.threshold_sd);
    }
    assert_near(sum / 100.0, THRESHOLD, 0.02);
    assert!(covered >= 88, "{covered}");
}

#[test]
fn the_three_scales_describe_one_function() {
    type FromLog = fn(f64) -> f64;
    let to_scales: [(Scale, FromLog); 3] =
        [(Scale::Log10, |x| x), (Scale::Decibel, |x| 20.0 * x), (Scale::Linear, |x| 10f64.powf(x))];
    let slopes = to_scales.map(|(scale, from_log)| {
        let mut quest = QuestPlus::new(&grid(scale, from_log));
        for (level, correct) in [(-0.2, true), (-0.6, false), (-0.45, true), (-0.5, false)] {
            quest.update(from_log(level), correct);
        }
        quest.estimate().slope
    });
    assert_near(slopes[1], slopes[0], 1e-12);
    assert_near(slopes[2], slopes[0], 1e-12);
}

#[test]
fn a_blind_responder_shows_at_the_edge_and_an_impossible_answer_does_no_harm() {
    let mut quest = QuestPlus::new(&QuestPlusGrid { lapse_rates: vec![0.0], ..grid(Scale::Log10, |x| x) });
    for trial in 0..200 {
        quest.update(quest.next_stimulus(), trial % 2 == 0);
    }
    quest.update(50.0, false);
    assert!(quest.estimate().edge_mass > 0.8, "{:?}", quest.estimate());
}

#[test]
fn staircases_settle_where_their_rule_says() {
    for (down, up, proportion) in [(1, 1, 0.5), (2, 1, 0.5f64.sqrt()), (3, 1, 0.7937), (1, 2, 0.2929)] {
        assert_near(rule(down, up).target_proportion(), proportion, 1e-4);
    }
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for (down, up) in [(2, 1), (3, 1), (4, 2)] {
        let mut run = |_| {
            let mut staircase = Staircase::new(rule(down, up));
            (0..500).for_each(|_| staircase.update(rng.random_bool(chance_correct(staircase.level()))));
            staircase.threshold().unwrap()
        };
        let threshold = (0..100).map(&mut run).sum::<f64>() / 100.0;
        assert_near(chance_correct(threshold), rule(down, up).target_proportion(), 0.02);
    }
}

#[test]
fn a_staircase_shrinks_its_step_at_reversals_and_keeps_its_bounds() {
    let steps = vec![4.0, 2.0, 1.0];
    let mut staircase =
        Staircase::new(StaircaseRule { start: 9.0, min: 0.0, max: 10.0, steps, ..rule(2, 1) });
    let answers = [(0, 10), (1, 10), (1, 8), (1, 8), (0, 9), (1, 9), (1, 8)];
    for (correct, level) in answers {
        assert_eq!(staircase.threshold(), None);
        staircase.update(correct == 1);
        assert_eq!(staircase.level(), f64::from(level));
    }
    staircase.update(false);
    assert_eq!(staircase.reversals(), [10.0, 8.0, 9.0, 8.0]);
    assert_eq!(staircase.threshold(), Some(8.5));
}

#[test]
fn bad_settings_are_named() {
    assert!(rule(0, 1).check().unwrap_err().to_string().contains("at least 1"));
    assert!(grid(Scale::Linear, |x| x).check().unwrap_err().to_string().contains("linear scale"));
}
