//! Transition cells of zero width, which fill the gap in a chunk's face between its own surface and that of
//! a finer neighbour.
//!
//! The neighbour's vertices in that face are also those of the chunk's own children, so they are copied from
//! there rather than computed again.

use glam::UVec3;
use transvoxel_data::transition_cell_data::{
    TRANSITION_CELL_CLASS, TRANSITION_CELL_DATA, TRANSITION_VERTEX_DATA,
};

use super::cubes::{Mesher, TooManyVertices, edge_slot, set_bits};
use super::grid::{CORNERS, Signs};
use super::vertex::{POSITION_BITS, POSITION_UNITS_PER_CELL, Vertex};
use crate::CHUNK_CELLS;

const CHUNK_UNITS: u32 = CHUNK_CELLS * POSITION_UNITS_PER_CELL;
/// Transition cells along the side of one child.
const CELLS: u32 = CHUNK_CELLS / 2;
/// The tables number a cell's fine corners 0 to 8 in rows, and give each this bit of the case.
const CASE_BITS: [usize; 9] = [0, 1, 2, 7, 8, 3, 6, 5, 4];
const FIRST_COARSE_CORNER: u32 = 9;

/// What a chunk's parent needs of it for its seams.
pub struct Rim {
    signs: Signs,
    /// The vertices that lie in each face.
    vertices: [Vec<Vertex>; 6],
}

/// One of `FACES`, with its own axes u and v.
#[derive(Clone, Copy)]
struct Face {
    axis: usize,
    side: u32,
}

impl Face {
    fn axes(self) -> [usize; 2] {
        [(self.axis + 1) % 3, (self.axis + 2) % 3]
    }

    fn corner(self, uv: [u32; 2]) -> UVec3 {
        let mut corner = UVec3::splat(self.side * CHUNK_CELLS);
        for (axis, value) in self.axes().into_iter().zip(uv) {
            corner[axis] = value;
        }
        corner
    }
}

impl Mesher {
    /// Of the chunk last meshed. Call it before adding seams.
    pub(crate) fn rim(&self) -> Rim {
        let mut vertices: [Vec<Vertex>; 6] = Default::default();
        let in_face = |units: u16| u32::from(units).is_multiple_of(CHUNK_UNITS);
        for vertex in self.mesh.vertices.iter().filter(|vertex| vertex.position.into_iter().any(in_face)) {
            for (axis, units) in vertex.position.into_iter().enumerate().filter(|(_, units)| in_face(*units))
            {
                vertices[2 * axis + usize::from(units > 0)].push(*vertex);
            }
        }
        Rim { signs: self.signs.clone(), vertices }
    }

    /// Appends to the last mesh the part of its seam on `FACES[face]` that one child touches, if it does.
    /// `octant` is the child's place in the chunk, 0 or 1 on each axis.
    pub(crate) fn add_seam(&mut self, face: usize, octant: UVec3, rim: &Rim) -> Result<(), TooManyVertices> {
        let fine_vertices = &rim.vertices[face];
        let face = Face { axis: face / 2, side: face as u32 & 1 };
        if octant[face.axis] != face.side || fine_vertices.is_empty() {
            return Ok(());
        }

        // By v, u, and whether the edge runs along v.
        let mut vertex_on_fine_edge = [[[0_u16; 2]; CORNERS]; CORNERS];
        // By v, with a bit for each u.
        let mut mixed_cells = [0_u64; CELLS as usize];
        for vertex in fine_vertices {
            let [u, v] = face.axes().map(|axis| u32::from(vertex.position[axis]));
            let along_v = !v.is_multiple_of(POSITION_UNITS_PER_CELL);
            vertex_on_fine_edge[v as usize >> POSITION_BITS][u as usize >> POSITION_BITS]
                [usize::from(along_v)] =
                u16::try_from(self.mesh.vertices.len()).map_err(|_| TooManyVertices)?;
            let position = std::array::from_fn(|axis| {
                ((u32::from(vertex.position[axis]) + octant[axis] * CHUNK_UNITS) / 2) as u16
            });
            self.mesh.vertices.push(Vertex { position, ..*vertex });
            // A vertex on the line between two cells belongs to both.
            let [cells_u, cells_v] = face.axes().map(|axis| {
                let (units, last_cell) = (u32::from(vertex.position[axis]), rim.signs.cells[axis] / 2 - 1);
                [units.saturating_sub(1), units].map(|units| (units >> (POSITION_BITS + 1)).min(last_cell))
            });
            for v in cells_v {
                mixed_cells[v as usize] |= 1 << cells_u[0] | 1 << cells_u[1];
            }
        }

        let first_coarse_cell = face.axes().map(|axis| octant[axis] * CELLS);
        for (v, row) in (0..).zip(mixed_cells) {
            for u in set_bits(row).map(|u| u as u32) {
                let fine = |corner: u32| [2 * u + corner % 3, 2 * v + corner / 3];
                let case: usize = (0..)
                    .zip(CASE_BITS)
                    .map(|(corner, bit)| usize::from(rim.signs.is_solid(face.corner(fine(corner)))) << bit)
                    .sum();
                let vertex_between = |ends: u16| {
                    let [a, b] = [ends >> 4 & 15, ends & 15].map(u32::from);
                    let (from, along_v) = (a.min(b), usize::from(a.abs_diff(b) > 1));
                    match from.checked_sub(FIRST_COARSE_CORNER) {
                        None => vertex_on_fine_edge[fine(from)[1] as usize][fine(from)[0] as usize][along_v],
                        Some(from) => {
                            let uv =
                                [first_coarse_cell[0] + u + from % 2, first_coarse_cell[1] + v + from / 2];
                            let corner = face.corner(uv).to_array().map(|at| at as usize);
                            self.vertex_on_edge[edge_slot(corner, face.axes()[along_v])]
                        }
                    }
                };
                let class = TRANSITION_CELL_CLASS[case];
                let cell = &TRANSITION_CELL_DATA[usize::from(class & 0x7F)];
                let is_reversed = (class >= 0x80) != (face.side == 1);
                for triangle in &cell.vertex_index.as_chunks::<3>().0[..cell.get_triangle_count().into()] {
                    let [a, b, c] =
                        triangle.map(|at| vertex_between(TRANSITION_VERTEX_DATA[case][usize::from(at)]));
                    self.mesh.indices.extend(if is_reversed { [a, c, b] } else { [a, b, c] });
                }
            }
        }
        Ok(())
    }
}
