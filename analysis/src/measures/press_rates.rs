//! How often people reported a pop.

use serde::Serialize;
use terragaze_stats::{Estimate, mean_at_resolution};

use super::{Cell, Measure, Pool, correct_family, pool::duration_s};
use crate::load::Watch;

/// Counts that differ put somebody at least half a press from the mean.
const FINEST_STEP_PRESSES: f64 = 0.25;

#[derive(Clone, Debug, Default, Serialize)]
pub struct PressRate {
    #[serde(flatten)]
    pub cell: Cell,
    pub participants: usize,
    pub presses_per_min: Estimate,
    /// Those who also completed the reference condition.
    pub paired_participants: usize,
    pub above_reference_per_min: Estimate,
    pub t: Option<f64>,
    pub p: Option<f64>,
    /// Corrected over the task's conditions.
    pub p_holm: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonPressRate {
    pub participant: String,
    #[serde(flatten)]
    pub cell: Cell,
    pub duration_s: f64,
    pub presses: usize,
    pub presses_per_min: f64,
    pub above_reference_per_min: Option<f64>,
}

pub(crate) fn press_rates(pool: &Pool) -> Measure<PressRate, PersonPressRate> {
    let mut rates: Measure<_, _> = pool.cells().into_iter().map(|cell| in_cell(pool, cell)).collect();
    for task in rates.summary.chunk_by_mut(|a, b| a.cell.task == b.cell.task) {
        correct_family(task, |rate| (rate.p, &mut rate.p_holm));
    }
    rates
}

fn in_cell(pool: &Pool, cell: Cell) -> (PressRate, Vec<PersonPressRate>) {
    let reference = pool.reference().filter(|&name| name != cell.condition);
    let reference = reference.map(|name| Cell { task: cell.task, condition: name.into() });
    let mut people = Vec::new();
    for (session, watches) in pool.watchers(&cell) {
        let baseline =
            reference.as_ref().map(|cell| session.watches(cell)).filter(|watches| !watches.is_empty());
        people.push(PersonPressRate {
            participant: session.participant(),
            cell: cell.clone(),
            duration_s: duration_s(&watches),
            presses: presses(&watches),
            presses_per_min: per_min(&watches),
            above_reference_per_min: baseline.map(|baseline| per_min(&watches) - per_min(&baseline)),
        });
    }
    // Trials differ in length by a frame or so, which must not pass for a spread between people.
    let longest_s = people.iter().fold(0.0, |longest_s, person| person.duration_s.max(longest_s));
    let mean = |rate: fn(&PersonPressRate) -> Option<f64>| {
        mean_at_resolution(
            &people.iter().filter_map(rate).collect::<Vec<_>>(),
            60.0 * FINEST_STEP_PRESSES / longest_s,
        )
    };
    let difference = mean(|person| person.above_reference_per_min);
    let summary = PressRate {
        cell,
        participants: people.len(),
        presses_per_min: mean(|person| Some(person.presses_per_min)).estimate.within(0.0, f64::INFINITY),
        paired_participants: difference.n,
        above_reference_per_min: difference.estimate,
        t: difference.t,
        p: difference.p,
        p_holm: None,
    };
    (summary, people)
}

fn presses(watches: &[&Watch]) -> usize {
    watches.iter().map(|watch| watch.presses_s.len()).sum()
}

fn per_min(watches: &[&Watch]) -> f64 {
    60.0 * presses(watches) as f64 / duration_s(watches)
}
