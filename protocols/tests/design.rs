//! Counterbalancing, and the ready studies' schedules.

use std::{collections::HashMap, hash::Hash};

use serde_json::{Value, json};
use terragaze_protocols::{
    Catch, Pair, Protocol, READY_STUDIES, Task, TaskKind, ready_study, williams_orders,
};

fn study(name: &str) -> Protocol {
    serde_json::from_str(ready_study(name).unwrap()).unwrap()
}

/// Asserts that there are `kinds` different items, all equally frequent.
fn assert_balanced<T: Eq + Hash>(items: impl Iterator<Item = T>, kinds: usize) {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    assert_eq!(counts.len(), kinds);
    assert_eq!(counts.values().min(), counts.values().max());
}

#[test]
fn orders_balance_positions_and_neighbours_for_2_to_7_conditions() {
    for n in 2..=7 {
        let orders = williams_orders(n);
        assert_eq!(orders.len(), n * (1 + n % 2));
        orders.iter().for_each(|order| assert_balanced(order.iter(), n));
        assert_balanced(orders.iter().flat_map(|order| order.iter().enumerate()), n * n);
        assert_balanced(orders.iter().flat_map(|order| order.windows(2)), n * (n - 1));
    }
}

#[test]
fn a_round_of_orders_crosses_conditions_with_paths() {
    let protocol = study("terrain-lod");
    let trials: Vec<_> =
        (1..=4).flat_map(|slot| protocol.schedule(slot).trials().cloned().collect::<Vec<_>>()).collect();
    let flights = trials.iter().filter(|trial| !trial.practice).filter_map(|trial| match &trial.task {
        Task::Flight(clip) => Some((&trial.condition, &clip.path, clip.start_permille)),
        _ => None,
    });
    assert_balanced(flights, 4 * 4);
}

#[test]
fn each_contrast_has_its_four_pairs_on_the_same_scenery() {
    let schedule = study("terrain-lod").schedule(3);
    let pairs = schedule.trials().filter(|trial| !trial.practice).filter_map(|trial| match &trial.task {
        Task::Pair(Pair { asks: TaskKind::SameDifferent, clip, second, contrast, .. }) => {
            assert!(contrast.contains(second) && contrast.contains(&trial.condition));
            Some((contrast, &trial.condition, second, &clip.path, clip.start_permille))
        }
        _ => None,
    });
    assert_balanced(pairs, 6 * 4 * 2);
}

#[test]
fn the_shuffle_depends_on_seed_and_slot_alone() {
    let pairs =
        |protocol: &Protocol, slot| protocol.schedule(slot).trials().skip(22).cloned().collect::<Vec<_>>();
    let protocol = study("terrain-lod");
    assert_eq!(pairs(&protocol, 1), pairs(&protocol, 1));
    assert_ne!(pairs(&protocol, 1), pairs(&protocol, 5));
    assert_ne!(pairs(&protocol, 1), pairs(&Protocol { seed: 2, ..protocol.clone() }, 1));
}

#[test]
fn ready_studies_pass_their_checks_and_keep_their_length() {
    for (name, _) in READY_STUDIES {
        assert_eq!(study(name).problems(), [], "{name}");
    }
    let (quick, full) = (study("quick"), study("terrain-lod"));
    assert!(matches!(quick.schedule(1).trials().next().unwrap().task, Task::Flight(_)));
    assert!((100.0..140.0).contains(&quick.schedule(1).duration_s(&quick)));
    assert!(full.schedule(1).duration_s(&full) < 45.0 * 60.0);
    for (name, _) in READY_STUDIES.into_iter().filter(|(name, _)| *name != "quick") {
        assert_eq!(study(name).warnings(), [], "{name}");
    }
}

fn changed(changes: Value) -> Protocol {
    let mut protocol: Value = serde_json::from_str(ready_study("quick").unwrap()).unwrap();
    protocol.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let protocol: Protocol = serde_json::from_value(protocol).unwrap();
    assert_eq!(protocol.problems(), []);
    protocol
}

#[test]
fn forced_choice_shows_both_orders_of_six_contrasts_and_knows_the_worse_only_against_the_reference() {
    let schedule = study("terrain-lod").schedule(2);
    let trials =
        || schedule.trials().filter(|trial| !trial.practice && trial.task.kind() == TaskKind::ForcedChoice);
    assert_eq!(trials().filter(|trial| trial.catch == Some(Catch::Obvious)).count(), 8);
    let real = trials().filter(|trial| trial.catch.is_none());
    assert_balanced(real.map(|trial| (&trial.condition, &trial.task.pair().unwrap().second)), 12);
    for trial in trials() {
        let pair = trial.task.pair().unwrap();
        let reference_at = [&trial.condition, &pair.second].iter().position(|name| *name == "reference");
        assert_eq!(pair.degraded_clip, reference_at.map(|index| 2 - index as u8));
    }
}

#[test]
fn factors_cross_within_and_are_balanced_with_the_orders_between() {
    let protocol = changed(json!({
        "factors": [
            { "name": "fovea", "conditions": ["gaze", "hybrid"], "levels": [
                { "name": "narrow", "set": { "scheme.fovea_deg": 1 } }, { "name": "wide", "set": { "scheme.fovea_deg": 6 } }] },
            { "name": "texture", "between": true, "levels": [
                { "name": "on" }, { "name": "off", "set": { "look.textured": false } }] },
            { "name": "delay", "between": true, "levels": [
                { "name": "0" }, { "name": "40", "set": { "degrade_gaze.latency_ms": 40 } }] },
        ],
        "steps": [
            { "each_condition": [{ "flight": { "duration_s": 1 } }] },
            { "preference": { "contrasts": [["gaze", "hybrid"], ["gaze", "gaze"], ["hybrid", "reference"]], "repeats": 1, "clip_s": 1 } },
        ],
    }));
    assert_eq!(protocol.order_count(), 6 * 4);
    let schedules: Vec<_> = (1..=24).map(|slot| protocol.schedule(slot)).collect();
    assert_balanced(schedules.iter().map(|schedule| (&schedule.groups, &schedule.order)), 24);
    for schedule in &schedules {
        let resolved = protocol.resolved(schedule.slot);
        assert_eq!(resolved.look.textured, schedule.groups["texture"] == "on");
        let wide = resolved.condition("hybrid-wide").unwrap();
        assert!(wide.describe().contains("fovea_deg 6"));
        assert_eq!(wide.degrade_gaze.latency_ms.to_string(), schedule.groups["delay"]);
        assert_eq!(resolved.condition("reference").unwrap().degrade_gaze.latency_ms, 0);
    }
    let mut contrasts: Vec<_> =
        schedules[0].trials().filter_map(|trial| Some(trial.task.pair()?.contrast.join(" "))).collect();
    contrasts.sort();
    contrasts.dedup();
    let expected = [
        "gaze-narrow gaze-wide",
        "gaze-narrow hybrid-narrow",
        "gaze-wide hybrid-wide",
        "hybrid-narrow reference",
        "hybrid-wide reference",
    ];
    assert_eq!(contrasts, expected);
}

#[test]
fn a_shuffled_block_keeps_its_inner_blocks_whole_and_differs_between_participants() {
    let inner = |name: &str| {
        json!({ "block": { "name": name, "steps": [{ "isolated_pops": {
        "eccentricities_deg": [2], "displacements_deg": [0.1], "repeats": 2, "empty_percent": 0 } }] } })
    };
    let protocol = changed(
        json!({ "steps": [{ "block": { "repeats": 2, "shuffle": true, "steps": [inner("a"), inner("b"), inner("c")] } }] }),
    );
    let blocks =
        |slot| protocol.schedule(slot).trials().map(|trial| trial.block.clone().unwrap()).collect::<String>();
    for slot in 1..10 {
        for half in [&blocks(slot)[..6], &blocks(slot)[6..]] {
            assert!(["aa", "bb", "cc"].iter().all(|block| half.contains(block)), "{half}");
        }
    }
    assert!((2..10).any(|slot| blocks(slot) != blocks(1)));
}

#[test]
fn confounds_and_gaps_in_a_design_are_warned_of() {
    let protocol = changed(json!({
        "plan": { "participants": 3 },
        "conditions": [
            { "name": "a", "scheme": { "distance": { "cell_deg": 1 } }, "blur": {} },
            { "name": "b", "scheme": { "distance": { "cell_deg": 2 } } },
            { "name": "unused", "scheme": { "reference": {} } },
        ],
        "factors": [{ "name": "f", "between": true, "levels": [{ "name": "x" }, { "name": "y" }] }],
        "steps": [{ "forced_choice": { "contrasts": [["a", "b"]], "repeats": 150, "clip_s": 2 } }],
    }));
    let warnings: String = protocol.warnings().iter().map(ToString::to_string).collect();
    for expected in [
        "scheme and blur",
        "no step shows it",
        "catch_percent",
        "without a break",
        "motion sickness",
        "no practice of forced choice",
        "multiple of 2",
        "exactly the same",
    ] {
        assert!(warnings.contains(expected), "{expected}: {warnings}");
    }
}

#[test]
fn a_change_is_harmless_only_if_it_leaves_stimuli_and_answers_alone() {
    use terragaze_protocols::Gravity::{self, *};
    let before = study("masking");
    for (path, value, gravity) in [
        ("/steps/0/message", json!("Hello"), Harmless),
        ("/gaze/max_mean_error_deg", json!(1.5), Harmless),
        ("/plan/participants", json!(30), Harmless),
        ("/steps/1/questionnaire/questions/0/choice/options/1", json!("spectacles"), Doubtful),
        ("/confidence/low", json!("certain"), Doubtful),
        ("/plan/margin_d_prime", json!(1.0), Grave),
        ("/gaze/predict_landing", json!(true), Grave),
        ("/factors/0/levels/1/set/transition/morph/duration_ms", json!(30), Grave),
        ("/seed", json!(2), Grave),
    ] {
        let mut after = terragaze_protocols::as_written(&before);
        *after.pointer_mut(path).unwrap() = value;
        let changes = before.changes_to(&serde_json::from_value(after).unwrap());
        assert_eq!((changes.len(), Gravity::of(&changes)), (1, gravity), "{path}");
    }
}
