//! How often people reported a pop.

use serde::Serialize;
use terragaze_outcomes::PRESSES_A_MINUTE;
use terragaze_stats::Estimate;

use super::{Cell, Measure, Pool, mean_of, pool::duration_s};
use crate::load::Watch;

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
    pool.cells().into_iter().map(|cell| in_cell(pool, cell)).collect()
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
    // Equal counts over all but equal times have no spread to make an interval of.
    let spread = people.iter().any(|person| person.presses != people[0].presses);
    let rate = mean_of(&people, |person| person.presses_per_min).estimate.within(0.0, f64::INFINITY);
    let test = pool.answers.iter().find(|answer| {
        (answer.task, &answer.a) == (cell.task, &cell.condition)
            && Some(answer.b.as_str()) == pool.reference()
            && answer.measure.ends_with(PRESSES_A_MINUTE)
    });
    let test = test.cloned().unwrap_or_default();
    let summary = PressRate {
        cell,
        participants: people.len(),
        presses_per_min: if spread { rate } else { Estimate { value: rate.value, ..Estimate::default() } },
        paired_participants: test.participants,
        above_reference_per_min: test.effect,
        t: test.t,
        p: test.p,
        p_holm: test.p_holm,
    };
    (summary, people)
}

fn presses(watches: &[&Watch]) -> usize {
    watches.iter().map(|watch| watch.presses_s.len()).sum()
}

fn per_min(watches: &[&Watch]) -> f64 {
    60.0 * presses(watches) as f64 / duration_s(watches)
}
