//! The triangles in and around one chunk, filed by cell, onto which its children's vertices are moved.
//!
//! A search depends only on the triangles within reach of the vertex, and meets them in the same order from
//! whichever chunk it starts. That is why chunks agree on the morph of a vertex that they share.

use glam::{IVec3, U16Vec3};

use super::triangle::{Shares, Triangle};
use super::{MAX_MORPH_CELLS, Morph};
use crate::mesh::normal::{self, UnitNormals};
use crate::{CHUNK_CELLS, POSITION_UNITS_PER_CELL, Vertex};

/// A parent's cell in its children's position units, which all lengths here are in.
const CELL: i32 = 2 * POSITION_UNITS_PER_CELL as i32;
const CELL_BITS: u32 = CELL.ilog2();
const REACH_CELLS: i32 = 3;
const SIDE_CELLS: i32 = CHUNK_CELLS as i32 + 2 * REACH_CELLS;
const MAX_MOVE: i32 = (MAX_MORPH_CELLS * POSITION_UNITS_PER_CELL) as i32;
/// A perpendicular this short is taken without looking for a shorter way.
const NEAR: i32 = CELL / 4;
const NONE: u32 = u32::MAX;

struct Entry {
    triangle: Triangle,
    cell: u32,
    next_in_cell: u32,
}

/// Working memory, to be used for one chunk after another.
pub struct ParentSurface {
    first_in_cell: Vec<u32>,
    entries: Vec<Entry>,
    is_in_reach: Vec<bool>,
    units: &'static UnitNormals,
}

impl Default for ParentSurface {
    fn default() -> Self {
        Self {
            first_in_cell: vec![NONE; SIDE_CELLS.pow(3) as usize],
            entries: Vec::new(),
            is_in_reach: Vec::new(),
            units: UnitNormals::shared(),
        }
    }
}

#[inline(always)]
fn cell_index(cell: IVec3) -> usize {
    ((cell.y * SIDE_CELLS + cell.z) * SIDE_CELLS + cell.x) as usize
}

impl ParentSurface {
    pub fn clear(&mut self) {
        for entry in self.entries.drain(..) {
            self.first_in_cell[entry.cell as usize] = NONE;
        }
    }

    /// Adds the body of the chunk itself or of one of its 26 neighbours. Add them in the order of their ids.
    #[inline(always)]
    pub fn add(&mut self, direction: IVec3, vertices: &[Vertex], indices: &[u16]) {
        let origin = (direction * CHUNK_CELLS as i32 + REACH_CELLS) * CELL;
        let place = |vertex: &Vertex| origin + U16Vec3::from(vertex.position).as_ivec3() * 2;
        self.is_in_reach.resize(vertices.len(), false);
        for (is_in_reach, vertex) in self.is_in_reach.iter_mut().zip(vertices) {
            let within = |axis: usize| {
                (origin[axis] + 2 * i32::from(vertex.position[axis])) as u32 <= (SIDE_CELLS * CELL) as u32
            };
            *is_in_reach = within(0) & within(1) & within(2);
        }
        if !self.is_in_reach.contains(&true) {
            return;
        }
        for corners in
            indices.as_chunks::<3>().0.iter().filter(|corners| self.is_in_reach[corners[0] as usize])
        {
            let corners = corners.map(|index| &vertices[index as usize]);
            let [a, b, c] = corners.map(place);
            let cell = a.min(b).min(c) >> CELL_BITS;
            if cell.as_uvec3().max_element() < SIDE_CELLS as u32 {
                let cell = cell_index(cell);
                let next_in_cell =
                    std::mem::replace(&mut self.first_in_cell[cell], self.entries.len() as u32);
                let triangle = Triangle::new([a, b, c], corners.map(|vertex| vertex.normal));
                self.entries.push(Entry { triangle, cell: cell as u32, next_in_cell });
            }
        }
    }

    /// The morph of a child's vertex, which lies `from_corner` from the chunk's lowest corner.
    #[inline(always)]
    pub fn morph(&self, from_corner: IVec3, vertex: &Vertex) -> Morph {
        let point = from_corner + REACH_CELLS * CELL;
        let Some((triangle, shares)) = self.near_foot(point).or_else(|| self.nearest(point)) else {
            return Morph::still(vertex);
        };
        let mut offset = triangle.at(shares) - point;
        if offset.length_squared() > MAX_MOVE.pow(2) {
            offset = offset * MAX_MOVE / (offset.length_squared().isqrt() + 1);
        }
        Morph {
            offset: [offset.x / 2 * 2, offset.y, offset.z].map(|part| part as i16),
            normal: normal::encode_one(triangle.normal_at(shares, self.units)),
        }
    }

    #[inline(always)]
    fn in_cell(&self, cell: usize) -> impl Iterator<Item = &Triangle> {
        let mut next = self.first_in_cell[cell];
        std::iter::from_fn(move || {
            let entry = self.entries.get(next as usize)?;
            next = entry.next_in_cell;
            Some(&entry.triangle)
        })
    }

    /// The usual case: a short perpendicular onto a triangle of a cell that the point touches.
    #[inline(always)]
    fn near_foot(&self, point: IVec3) -> Option<(&Triangle, Shares)> {
        let (low, high) = ((point - 1) >> CELL_BITS, point >> CELL_BITS);
        for y in low.y..high.y + 1 {
            for z in low.z..high.z + 1 {
                for x in low.x..high.x + 1 {
                    for triangle in self.in_cell(cell_index(IVec3::new(x, y, z))) {
                        if let Some(shares) = triangle.foot(point)
                            && triangle.at(shares).distance_squared(point) < NEAR.pow(2)
                        {
                            return Some((triangle, shares));
                        }
                    }
                }
            }
        }
        None
    }

    #[inline(always)]
    fn nearest(&self, point: IVec3) -> Option<(&Triangle, Shares)> {
        [NEAR / 2, CELL / 2, CELL, REACH_CELLS * CELL]
            .into_iter()
            .find_map(|radius| self.nearest_within(point, radius))
    }

    #[inline(always)]
    fn nearest_within(&self, point: IVec3, radius: i32) -> Option<(&Triangle, Shares)> {
        let (mut best, mut least_squared) = (None, radius.pow(2));
        let (low, high) = ((point - radius) >> CELL_BITS, (point + radius - 1) >> CELL_BITS);
        for y in low.y..high.y + 1 {
            for z in low.z..high.z + 1 {
                for x in low.x..high.x + 1 {
                    let cell = IVec3::new(x, y, z);
                    if self.first_in_cell[cell_index(cell)] == NONE
                        || point.clamp(cell * CELL, (cell + 1) * CELL).distance_squared(point)
                            >= least_squared
                    {
                        continue;
                    }
                    for triangle in self.in_cell(cell_index(cell)) {
                        let shares = triangle.nearest(point);
                        let squared = triangle.at(shares).distance_squared(point);
                        if squared < least_squared {
                            (best, least_squared) = (Some((triangle, shares)), squared);
                        }
                    }
                }
            }
        }
        best
    }
}
