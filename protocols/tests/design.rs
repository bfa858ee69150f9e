//! Counterbalancing, and the ready studies' schedules.

use std::{collections::HashMap, hash::Hash};

use terragaze_protocols::{Protocol, READY_STUDIES, Task, ready_study, williams_orders};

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
        Task::SameDifferent { clip, second, contrast } => {
            assert!(contrast.contains(second) && contrast.contains(&trial.condition));
            Some((contrast, &trial.condition, second, &clip.path, clip.start_permille))
        }
        _ => None,
    });
    assert_balanced(pairs, 6 * 4 * 6);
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
    assert_eq!(full.warnings(), []);
}
