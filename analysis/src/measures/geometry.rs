//! What each condition cost to draw, and how much it changed.

use serde::Serialize;
use terragaze_stats::Estimate;

use super::{Cell, Measure, Pool, mean_of, pool::duration_s};
use crate::load::Watch;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Geometry {
    #[serde(flatten)]
    pub cell: Cell,
    pub participants: usize,
    pub triangles_per_frame: Estimate,
    /// The ratio of the two means, since a participant may meet the two conditions over different ground.
    pub triangles_percent_of_reference: Option<f64>,
    pub chunk_changes_per_s: Estimate,
    pub pops_per_s: Estimate,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonGeometry {
    pub participant: String,
    #[serde(flatten)]
    pub cell: Cell,
    pub triangles_per_frame: f64,
    /// In view or not.
    pub chunk_changes_per_s: f64,
    /// In view, however small.
    pub pops_per_s: f64,
}

pub(crate) fn geometry(pool: &Pool) -> Measure<Geometry, PersonGeometry> {
    pool.cells().into_iter().map(|cell| in_cell(pool, cell)).collect()
}

fn in_cell(pool: &Pool, cell: Cell) -> (Geometry, Vec<PersonGeometry>) {
    let reference = pool.reference().and_then(|name| {
        let people = people(pool, &Cell { task: cell.task, condition: name.into() });
        mean_of(&people, |person| person.triangles_per_frame)
            .estimate
            .value
            .filter(|&triangles| triangles > 0.0)
    });
    let people = people(pool, &cell);
    let average =
        |value: fn(&PersonGeometry) -> f64| mean_of(&people, value).estimate.within(0.0, f64::INFINITY);
    let triangles_per_frame = average(|person| person.triangles_per_frame);
    let summary = Geometry {
        cell,
        participants: people.len(),
        triangles_per_frame,
        triangles_percent_of_reference: triangles_per_frame
            .value
            .zip(reference)
            .map(|(own, full)| 100.0 * own / full),
        chunk_changes_per_s: average(|person| person.chunk_changes_per_s),
        pops_per_s: average(|person| person.pops_per_s),
    };
    (summary, people)
}

fn people(pool: &Pool, cell: &Cell) -> Vec<PersonGeometry> {
    let watchers = pool.watchers(cell).into_iter();
    let person = watchers.map(|(session, watches)| {
        let total = |count: fn(&Watch) -> i64| watches.iter().map(|watch| count(watch)).sum::<i64>() as f64;
        PersonGeometry {
            participant: session.participant(),
            cell: cell.clone(),
            triangles_per_frame: total(|watch| watch.triangles) / total(|watch| watch.frames),
            chunk_changes_per_s: total(|watch| watch.chunk_changes) / duration_s(&watches),
            pops_per_s: total(|watch| watch.pops) / duration_s(&watches),
        }
    });
    person.collect()
}
