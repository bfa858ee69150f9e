//! How often isolated pops were seen, by where, when and how large they were.

use std::collections::BTreeMap;

use serde::Serialize;
use terragaze_outcomes::{IsolatedPop, Moment, PopModel};
use terragaze_stats::Estimate;

use super::{mean_of, wide};

/// With more eccentricities than this, they are taken in steps.
const MOST_RINGS: usize = 7;
const RING_STEP_DEG: f64 = 5.0;
pub(crate) const FEWEST_POPS_IN_SECTOR: usize = 10;
pub(crate) const SECTORS: [&str; 4] = ["right", "up", "left", "down"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Detection {
    pub condition: String,
    pub moment: Moment,
    pub eccentricity_deg: f64,
    /// As planned. Those of adaptive tracks are taken to the nearest power of two.
    pub planned_displacement_deg: f64,
    /// The geometric mean of what was shown.
    pub displacement_deg: f64,
    pub participants: usize,
    pub pops: usize,
    /// The mean over participants.
    pub share_seen: Estimate,
}

/// One part of the visual field.
#[derive(Clone, Debug, Default, Serialize)]
pub struct FieldSector {
    pub eccentricity_deg: f64,
    /// Of the pop from gaze: one of four quarters, or `all` where the pop touches the point of gaze.
    pub direction: String,
    pub pops: usize,
    pub seen: usize,
    /// The standard size: the geometric mean of all pops.
    pub displacement_deg: f64,
    /// That a pop of that size is seen at the model's own moment and condition, with its Wald interval.
    pub chance: Estimate,
}

/// A pop's log odds less those of the standard pop, and whether it was seen.
type OffsetAndSeen = (f64, bool);

fn rings_deg(pops: &[&IsolatedPop]) -> Vec<f64> {
    let mut planned: Vec<u32> = pops.iter().map(|pop| pop.injection.eccentricity_deg.to_bits()).collect();
    planned.sort_unstable();
    planned.dedup();
    let ring = |angle_deg: f32| match planned.len() > MOST_RINGS {
        true => (f64::from(angle_deg) / RING_STEP_DEG).round() * RING_STEP_DEG,
        false => wide(angle_deg),
    };
    pops.iter().map(|pop| ring(pop.injection.eccentricity_deg)).collect()
}

fn log2_size(pop: &IsolatedPop) -> f64 {
    pop.size_deg().map_or(f64::NAN, f64::log2)
}

pub(crate) fn detection(pops: &[&IsolatedPop]) -> Vec<Detection> {
    // The bits of numbers that are not negative sort as the numbers do.
    let mut cells = BTreeMap::<_, Vec<&IsolatedPop>>::new();
    for (pop, ring_deg) in pops.iter().zip(rings_deg(pops)) {
        let size_deg = match pop.trial.track {
            Some(_) => log2_size(pop).round().exp2(),
            None => wide(pop.injection.planned_displacement_deg),
        };
        let key = (&pop.trial.condition, Moment::of(pop.injection), ring_deg.to_bits(), size_deg.to_bits());
        cells.entry(key).or_default().push(pop);
    }
    let cell = |((condition, moment, ring, size), pops): ((&String, Moment, u64, u64), Vec<&IsolatedPop>)| {
        let people: Vec<_> = pops.chunk_by(|a, b| a.person == b.person).collect();
        let share = |theirs: &&[&IsolatedPop]| {
            theirs.iter().filter(|pop| pop.seen).count() as f64 / theirs.len() as f64
        };
        Detection {
            condition: condition.clone(),
            moment,
            eccentricity_deg: f64::from_bits(ring),
            planned_displacement_deg: f64::from_bits(size),
            displacement_deg: (pops.iter().map(|pop| log2_size(pop)).sum::<f64>() / pops.len() as f64).exp2(),
            participants: people.len(),
            pops: pops.len(),
            share_seen: mean_of(&people, share).estimate.within(0.0, 1.0),
        }
    };
    cells.into_iter().map(cell).collect()
}

/// Each sector gets an intercept of its own, and takes the effects of size, moment and condition from the model.
/// Raw shares would mislead, since the ground does not offer every size in every direction.
pub(crate) fn visual_field(pops: &[&IsolatedPop], model: &PopModel) -> Vec<FieldSector> {
    let standard_deg = (pops.iter().map(|pop| log2_size(pop)).sum::<f64>() / pops.len() as f64).exp2();
    let logit = |chance: f64| (chance / (1.0 - chance)).ln();
    let mut sectors = BTreeMap::<_, Vec<OffsetAndSeen>>::new();
    for (pop, ring_deg) in pops.iter().zip(rings_deg(pops)) {
        let own =
            model.chance(ring_deg, log2_size(pop).exp2(), Moment::of(pop.injection), &pop.trial.condition);
        let standard = model.chance(ring_deg, standard_deg, model.moment, &model.condition);
        let (Some(own), Some(standard), Some(direction_deg)) = (own, standard, pop.injection.direction_deg)
        else {
            continue;
        };
        let quarter = (ring_deg > 0.0).then_some((direction_deg / 90.0).round().rem_euclid(4.0) as usize);
        sectors
            .entry((ring_deg.to_bits(), quarter))
            .or_default()
            .push((logit(own) - logit(standard), pop.seen));
    }
    let sector = |((ring, quarter), pops): ((u64, Option<usize>), Vec<OffsetAndSeen>)| {
        let seen = pops.iter().filter(|pop| pop.1).count();
        let offsets: Vec<f64> = pops.iter().map(|pop| pop.0).collect();
        // Half a pop either way keeps a sector in which all or none were seen finite.
        let padded = (seen as f64 + 0.5) / (pops.len() as f64 + 1.0) * pops.len() as f64;
        let intercept = intercept_for(&offsets, padded);
        let information: f64 =
            offsets.iter().map(|offset| logistic(intercept + offset)).map(|p| p * (1.0 - p)).sum();
        let [value, low, high] = [0.0, -1.96, 1.96].map(|errors| {
            (pops.len() >= FEWEST_POPS_IN_SECTOR).then(|| logistic(intercept + errors / information.sqrt()))
        });
        FieldSector {
            eccentricity_deg: f64::from_bits(ring),
            direction: quarter.map_or("all", |quarter| SECTORS[quarter]).into(),
            pops: pops.len(),
            seen,
            displacement_deg: standard_deg,
            chance: Estimate { value, low, high },
        }
    };
    sectors.into_iter().map(sector).collect()
}

pub(super) fn logistic(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The one at which so many of the pops with these offsets are expected to be seen.
fn intercept_for(offsets: &[f64], seen: f64) -> f64 {
    let (mut low, mut high) = (-30.0, 30.0);
    while high - low > 1e-9 {
        let middle = (low + high) / 2.0;
        let expected: f64 = offsets.iter().map(|offset| logistic(middle + offset)).sum();
        *(if expected < seen { &mut low } else { &mut high }) = middle;
    }
    low
}
