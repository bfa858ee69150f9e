//! A few vertices that stand for a chunk's whole surface when asking whether it can be seen.

use crate::Vertex;

pub const MAX_PROBES: usize = 16;
/// Choosing among this many evenly taken vertices spreads the probes nearly as well as choosing among all.
const CANDIDATES: usize = 128;

/// Indices into a chunk's vertices. A chunk with fewer vertices than probes uses only the first few.
pub type Probes = [u16; MAX_PROBES];

/// The highest vertex, and then always the one that is farthest from those already chosen.
#[inline(always)]
pub fn choose(vertices: &[Vertex]) -> Probes {
    let mut probes = Probes::default();
    let Some(mut chosen) = (0..vertices.len()).max_by_key(|&index| vertices[index].position[1]) else {
        return probes;
    };
    let candidate = |slot: usize| slot * vertices.len() / CANDIDATES;
    // Coarse enough to leave room for the candidate's slot beside a squared distance.
    let place = |index: usize, axis: usize| i32::from(vertices[index].position[axis] >> 4);
    let places: [[i32; CANDIDATES]; 3] =
        std::array::from_fn(|axis| std::array::from_fn(|slot| place(candidate(slot), axis)));
    let mut nearest = [i32::MAX; CANDIDATES];
    for probe in &mut probes {
        *probe = chosen as u16;
        let at = [0, 1, 2].map(|axis| place(chosen, axis));
        for (slot, nearest) in nearest.iter_mut().enumerate() {
            let squared: i32 = (0..3).map(|axis| (places[axis][slot] - at[axis]).pow(2)).sum();
            *nearest = (*nearest).min(squared * CANDIDATES as i32 + slot as i32);
        }
        chosen = candidate(nearest.into_iter().fold(0, i32::max) as usize % CANDIDATES);
    }
    probes
}
