//! The vertex, and how it is placed on an edge that the surface crosses.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::grid::Grid;
use super::normal;

/// Steps of [`Vertex::position`] in one cell.
pub const POSITION_UNITS_PER_CELL: u32 = 1 << POSITION_BITS;
pub(super) const POSITION_BITS: u32 = 10;

/// One bit fewer, so that a seam can hold the finer level's vertices exactly.
const CROSSING_BITS: u32 = POSITION_BITS - 1;
const BATCH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// From the chunk's lowest corner, in 1/[`POSITION_UNITS_PER_CELL`] of the chunk's cell.
    pub position: [u16; 3],
    /// x and z of the normal on an octahedron with y as its pole, times 127.
    pub normal: [i8; 2],
}

impl Vertex {
    /// Of unit length, pointing into the air.
    pub fn normal(&self) -> Vec3 {
        normal::decode(self.normal)
    }
}

/// The cell edge that runs from a corner along an axis: x, y, z and the axis, a byte each from the lowest.
#[derive(Clone, Copy, Default)]
pub struct Edge(u32);

impl Edge {
    #[inline(always)]
    pub fn new([x, y, z]: [usize; 3], axis: usize) -> Self {
        Self((x | y << 8 | z << 16 | axis << 24) as u32)
    }

    #[inline(always)]
    fn byte(self, index: usize) -> u32 {
        self.0 >> (8 * index) & 255
    }
}

/// Appends a vertex for each edge. It gathers samples in batches so that the arithmetic vectorises.
#[inline(always)]
pub fn place(grid: &Grid, edges: &[Edge], vertices: &mut Vec<Vertex>) {
    let strides = grid.strides();
    // For both ends of each edge: the sample, then the gradient.
    let mut ends = [[[1; BATCH]; 4]; 2];
    let mut batch = [Edge::default(); BATCH];
    for edges in edges.chunks(BATCH) {
        for (lane, &edge) in edges.iter().enumerate() {
            batch[lane] = edge;
            let start = grid.index([edge.byte(0) as usize, edge.byte(1) as usize, edge.byte(2) as usize]);
            for (end, at) in [start, start + strides[edge.byte(3) as usize]].into_iter().enumerate() {
                ends[end][0][lane] = grid.samples[at];
                for axis in 0..3 {
                    ends[end][axis + 1][lane] =
                        grid.samples[at + strides[axis]] - grid.samples[at - strides[axis]];
                }
            }
        }
        let mut words = [[0_u32; 2]; BATCH];
        for lane in 0..BATCH {
            let [a, b] = &ends;
            let crossing = crossing(a[0][lane], b[0][lane]);
            let gradient = |axis: usize| lerp(a[axis + 1][lane], b[axis + 1][lane], crossing, CROSSING_BITS);
            let [normal_x, normal_z] = normal::encode(gradient(0), gradient(1), gradient(2));
            let edge = batch[lane];
            let position = |axis: usize| {
                let along = if edge.byte(3) == axis as u32 { crossing as u32 } else { 0 };
                edge.byte(axis) << POSITION_BITS | along << (POSITION_BITS - CROSSING_BITS)
            };
            words[lane] = [
                position(0) | position(1) << 16,
                position(2) | (normal_x as u32 & 255) << 16 | (normal_z as u32) << 24,
            ];
        }
        vertices.extend_from_slice(bytemuck::cast_slice(&words[..edges.len()]));
    }
}

/// Where the density is zero between two samples. It is never at an end, so no triangle collapses, and a
/// position tells which edge it is on.
#[inline(always)]
fn crossing(a: i32, b: i32) -> i32 {
    fraction(a.abs(), a.abs() + b.abs(), CROSSING_BITS).max(1)
}

/// `t` has `bits` fraction bits. The product is taken in two parts so that it cannot overflow.
#[inline(always)]
fn lerp(a: i32, b: i32, t: i32, bits: u32) -> i32 {
    let change = b - a;
    a + (change >> bits) * t + (((change & ((1 << bits) - 1)) * t) >> bits)
}

/// The first `bits` binary digits of `part / whole`, all ones if that is 1 or more. Long division, since
/// processors have no vector instruction for it. `whole` must be under 2^30, and `part` no larger.
#[inline(always)]
pub fn fraction(part: i32, whole: i32, bits: u32) -> i32 {
    let (mut rest, mut digits) = (part, 0);
    for _ in 0..bits {
        rest *= 2;
        let fits = rest >= whole;
        rest -= if fits { whole } else { 0 };
        digits = 2 * digits + i32::from(fits);
    }
    digits
}
