//! The faces of a set of voxels, merged if that is wanted.

use glam::{U16Vec3, UVec3};

use super::merge::merged;
use crate::{CellSet, Side, VoxelGrid, VoxelModel};

/// A rectangle of faces of one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quad {
    /// The first of the voxels behind it.
    pub cell: U16Vec3,
    /// Along the two other axes, in their order.
    pub size: [u16; 2],
    pub side: Side,
    pub value: u8,
}

pub const fn other_axes(axis: usize) -> [usize; 2] {
    [[1, 2], [0, 2], [0, 1]][axis]
}

impl Quad {
    /// Anticlockwise, seen from outside.
    pub fn corners(&self) -> [UVec3; 4] {
        let (axis, others) = (self.side.axis(), other_axes(self.side.axis()));
        let first = self.cell.as_uvec3() + UVec3::AXES[axis] * u32::from(self.side.is_positive());
        let [u, v] = [0, 1].map(|k| UVec3::AXES[others[k]] * u32::from(self.size[k]));
        // x × z points down, while the other two pairs' products point along their axis.
        let [u, v] = if self.side.is_positive() == (axis != 1) { [u, v] } else { [v, u] };
        [first, first + u, first + u + v, first + v]
    }
}

impl VoxelModel {
    /// The faces that can be seen from outside.
    pub fn outside_quads(&self, greedy: bool) -> Vec<Quad> {
        quads(&self.grid, &self.grid.occupied().sealed(), greedy)
    }
}

/// The faces that bound `solid`, with the grid's values.
pub fn quads(grid: &VoxelGrid, solid: &CellSet, greedy: bool) -> Vec<Quad> {
    if greedy {
        return merged(grid, solid);
    }
    let mut quads = Vec::new();
    for side in Side::ALL {
        let face = |cell: UVec3| Quad { cell: cell.as_u16vec3(), size: [1; 2], side, value: grid.get(cell) };
        quads.extend(solid.bare_towards(side).cells().map(face));
    }
    quads
}
