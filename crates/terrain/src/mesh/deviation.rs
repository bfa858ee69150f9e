//! How far a chunk's surface lies from that of its children.

use glam::UVec3;

use super::grid::Grid;
use super::vertex::{POSITION_BITS, POSITION_UNITS_PER_CELL, Vertex, fraction, lerp};
use crate::CHUNK_CELLS;

/// A sample of each child's vertices is enough for a mean.
const POINTS_PER_CHILD: usize = 128;
/// Distances are measured in 2^-10 of this many cells. Detail with no coarse surface nearby counts as this
/// far.
const LIMIT_CELLS: i32 = 2;
const DISTANCE_BITS: u32 = 10;

/// The root-mean-square distance, in position units of the chunk, from its children's vertices to its
/// surface. Each child comes with its place in the chunk, 0 or 1 on each axis. The grid must cover them all.
pub fn rms_deviation<'a>(grid: &Grid, children: impl Iterator<Item = (UVec3, &'a [Vertex])> + Clone) -> u32 {
    let (count, total) =
        children.clone().fold((0, 0), |(count, total), child| (count + 1, total + child.1.len()));
    let step = total.div_ceil(POINTS_PER_CHILD * count.max(1)).max(1);
    let (mut points, mut sum_of_squares) = (0, 0);
    for (octant, vertices) in children {
        for vertex in vertices.iter().step_by(step) {
            let in_child = UVec3::from(vertex.position.map(u32::from));
            let distance = distance(grid, (in_child + octant * CHUNK_CELLS * POSITION_UNITS_PER_CELL) / 2);
            sum_of_squares += distance * distance;
            points += 1;
        }
    }
    let rms = (sum_of_squares / points.max(1)).isqrt();
    (rms * LIMIT_CELLS as u32 * POSITION_UNITS_PER_CELL) >> DISTANCE_BITS
}

/// The interpolated density over the length of its gradient: the distance to the surface, to first order.
fn distance(grid: &Grid, position: UVec3) -> u32 {
    let last_cell = UVec3::new(grid.cells_across[0], grid.layers.end, grid.cells_across[1]) - 1;
    let cell = (position >> POSITION_BITS).min(last_cell);
    let within = (position - (cell << POSITION_BITS)).as_ivec3();
    let first = grid.index(cell.to_array().map(|at| at as usize));
    let [x, y, z] = grid.strides();
    let mix = |[a, b]: [i32; 2], t| lerp(a, b, t, POSITION_BITS);
    let on_face = |first: usize, u: usize, v: usize, at_u, at_v| {
        mix([first, first + v].map(|at| mix([grid.samples[at], grid.samples[at + u]], at_u)), at_v)
    };
    let along_x = [first, first + x].map(|first| on_face(first, y, z, within.y, within.z));
    let along_y = [first, first + y].map(|first| on_face(first, x, z, within.x, within.z));
    let along_z = [first, first + z].map(|first| on_face(first, x, y, within.x, within.y));
    let gradient = [along_x, along_y, along_z].map(|[a, b]| (b - a).unsigned_abs());

    // Scaled down so that the squares fit.
    let shift = 18_u32.saturating_sub((gradient[0] | gradient[1] | gradient[2]).leading_zeros());
    let length = gradient.into_iter().map(|part| (part >> shift).pow(2)).sum::<u32>().isqrt() as i32;
    let limit = (LIMIT_CELLS * length).max(1);
    fraction((mix(along_x, within.x).abs() >> shift).min(limit), limit, DISTANCE_BITS) as u32
}
