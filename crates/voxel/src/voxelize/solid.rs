//! The inside of a closed mesh, by the parity of rays along x.
//!
//! Parity alone would leave a hole wherever two parts overlap. So each shell is filled by itself, and is a
//! cavity only if it lies wholly within others; and where a shell passes through itself, its faces' directions
//! say which crossings enter it.

use std::cmp::Reverse;

use glam::UVec3;

use super::{frame::Snapped, raster::View};
use crate::{CellSet, VoxelError, grid::BRICK_SIDE};

/// Cells along x, from the one where a ray enters to the one where it leaves. Both are surface voxels.
struct Run {
    first: UVec3,
    end_x: u32,
}

/// It may hold some of the surface's voxels too.
pub fn interior(snapped: &Snapped, warnings: &mut Vec<String>) -> Result<CellSet, VoxelError> {
    let (topology, shells) = snapped.mesh.shells();
    match (topology.watertight, topology.oriented) {
        (true, _) => {}
        (false, true) => warnings.push(format!(
            "the mesh is not watertight ({}); as it has no gaps, it was filled by its faces' directions",
            topology.flaws()
        )),
        (false, false) => return Err(VoxelError::NotWatertight(topology)),
    }
    let mut shells: Vec<_> = shells.iter().map(|shell| runs(snapped, shell, topology.oriented)).collect();
    shells.sort_by_cached_key(|runs| {
        Reverse(runs.iter().map(|run| u64::from(run.end_x - run.first.x)).sum::<u64>())
    });

    let mut inside = CellSet::new(snapped.size);
    for runs in &shells {
        let mut pieces = runs.iter().flat_map(Run::pieces);
        let is_cavity = (pieces.clone())
            .all(|(cell, bits)| inside.brick(inside.place_of(cell)).0[cell.z as usize % 8] & bits == bits);
        pieces.by_ref().for_each(|(cell, bits)| {
            let word = &mut inside.brick_mut(inside.place_of(cell)).0[cell.z as usize % 8];
            *word = if is_cavity { *word & !bits } else { *word | bits };
        });
    }
    Ok(inside)
}

fn runs(snapped: &Snapped, shell: &[usize], is_oriented: bool) -> Vec<Run> {
    // z, y, x and the direction, 16 bits each, so that sorting puts each ray's crossings in order.
    let mut crossings: Vec<u64> = Vec::new();
    for view in
        shell.iter().filter_map(|&index| View::new(snapped.corners(&snapped.mesh.triangles[index]), 0))
    {
        view.fragments(snapped.size, |cell, _| {
            let fields = [cell.z, cell.y, cell.x, view.faces_forward().into()];
            crossings.push(fields.into_iter().fold(0, |key, field| key << 16 | u64::from(field)));
        });
    }
    crossings.sort_unstable();
    let cell = |key: u64| UVec3::from([16, 32, 48].map(|shift| u32::from((key >> shift) as u16)));
    let (mut runs, mut depth) = (Vec::new(), 0);
    for pair in crossings.windows(2) {
        // Each ray ends outside, so the depth is zero from one to the next.
        depth = if is_oriented { depth + if pair[0] & 1 == 0 { 1 } else { -1 } } else { 1 - depth };
        if depth != 0 {
            runs.push(Run { first: cell(pair[0]), end_x: cell(pair[1]).x });
        }
    }
    runs
}

impl Run {
    /// For each brick that it passes, a cell there and its bits in that cell's word. The last cell is left out.
    fn pieces(&self) -> impl Iterator<Item = (UVec3, u64)> + Clone {
        let (first, end_x) = (self.first, self.end_x);
        (first.x / BRICK_SIDE..end_x.div_ceil(BRICK_SIDE)).map(move |brick| {
            let x = brick * BRICK_SIDE;
            let row = (1 << (end_x - x).min(BRICK_SIDE)) - (1 << first.x.saturating_sub(x));
            (first.with_x(x), row << (first.y % BRICK_SIDE * BRICK_SIDE))
        })
    }
}
