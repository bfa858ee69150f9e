//! Transition cells of zero width, which fill the gap in a chunk's face between its own surface and that of
//! a finer neighbour.
//!
//! The neighbour's vertices in that face are also those of the chunk's own children, so they are copied from
//! there rather than computed again.

use glam::UVec3;
use transvoxel_data::transition_cell_data::{
    TRANSITION_CELL_CLASS, TRANSITION_CELL_DATA, TRANSITION_VERTEX_DATA,
};

use super::cubes::{Mesh, TooManyVertices, set_bits};
use super::grid::CORNERS;
use super::rim::{CHUNK_UNITS, Rim};
use super::vertex::{POSITION_BITS, POSITION_UNITS_PER_CELL, Vertex};
use crate::CHUNK_CELLS;

/// Transition cells along the side of one child.
const CELLS: u32 = CHUNK_CELLS / 2;
/// The tables number a cell's fine corners 0 to 8 in rows, and give each this bit of the case.
const CASE_BITS: [usize; 9] = [0, 1, 2, 7, 8, 3, 6, 5, 4];
const FIRST_COARSE_CORNER: u32 = 9;

/// The index of the vertex on each edge in a face: by v, u, and whether the edge runs along v.
type EdgeVertices = [[[u16; 2]; CORNERS]; CORNERS];

/// One of `FACES`, with its own axes u and v.
#[derive(Clone, Copy)]
struct Face {
    axis: usize,
    side: u32,
}

impl Face {
    fn index(self) -> usize {
        2 * self.axis + self.side as usize
    }

    fn edge_of<'a>(self, vertex: &Vertex, edges: &'a mut EdgeVertices) -> &'a mut u16 {
        let [u, v] = self.axes().map(|axis| u32::from(vertex.position[axis]));
        let along_v = !v.is_multiple_of(POSITION_UNITS_PER_CELL);
        &mut edges[v as usize >> POSITION_BITS][u as usize >> POSITION_BITS][usize::from(along_v)]
    }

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

/// One chunk's seams. Their own vertices are numbered after the body's.
pub struct Seams<'a> {
    /// `None` if the chunk has no body.
    rim: Option<&'a Rim>,
    body_vertex_count: usize,
    mesh: Mesh,
}

impl<'a> Seams<'a> {
    pub fn new(rim: Option<&'a Rim>, body_vertex_count: usize) -> Self {
        Self { rim, body_vertex_count, mesh: Mesh::default() }
    }

    /// Appends the seam on `FACES[face]`, and counts its indices. Each child comes with its place in the chunk,
    /// 0 or 1 on each axis.
    pub fn add<'b>(
        &mut self,
        face: usize,
        children: impl Iterator<Item = (UVec3, &'b Rim)>,
    ) -> Result<usize, TooManyVertices> {
        let face = Face { axis: face / 2, side: face as u32 & 1 };
        let mut vertex_on_coarse_edge = [[[0; 2]; CORNERS]; CORNERS];
        for (index, vertex) in self.rim.iter().flat_map(|rim| &rim.faces[face.index()].vertices) {
            *face.edge_of(vertex, &mut vertex_on_coarse_edge) = *index;
        }
        let before = self.mesh.indices.len();
        for (octant, rim) in children {
            if octant[face.axis] == face.side && !rim.faces[face.index()].vertices.is_empty() {
                self.add_quarter(face, octant, rim, &vertex_on_coarse_edge)?;
            }
        }
        Ok(self.mesh.indices.len() - before)
    }

    pub fn finish(self) -> Mesh {
        self.mesh
    }

    /// Appends the part of a seam that one child touches.
    fn add_quarter(
        &mut self,
        face: Face,
        octant: UVec3,
        rim: &Rim,
        vertex_on_coarse_edge: &EdgeVertices,
    ) -> Result<(), TooManyVertices> {
        let mut vertex_on_fine_edge = [[[0; 2]; CORNERS]; CORNERS];
        // By v, with a bit for each u.
        let mut mixed_cells = [0_u64; CELLS as usize];
        for (_, vertex) in &rim.faces[face.index()].vertices {
            *face.edge_of(vertex, &mut vertex_on_fine_edge) =
                u16::try_from(self.body_vertex_count + self.mesh.vertices.len())
                    .map_err(|_| TooManyVertices)?;
            let position = std::array::from_fn(|axis| {
                ((u32::from(vertex.position[axis]) + octant[axis] * CHUNK_UNITS) / 2) as u16
            });
            self.mesh.vertices.push(Vertex { position, ..*vertex });
            // A vertex on the line between two cells belongs to both.
            let [cells_u, cells_v] = face.axes().map(|axis| {
                let (units, last_cell) = (u32::from(vertex.position[axis]), rim.cells[axis] / 2 - 1);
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
                    .map(|(corner, bit)| {
                        usize::from(rim.is_solid(face.index(), face.corner(fine(corner)))) << bit
                    })
                    .sum();
                let vertex_between = |ends: u16| {
                    let [a, b] = [ends >> 4 & 15, ends & 15].map(u32::from);
                    let (from, along_v) = (a.min(b), usize::from(a.abs_diff(b) > 1));
                    match from.checked_sub(FIRST_COARSE_CORNER) {
                        None => vertex_on_fine_edge[fine(from)[1] as usize][fine(from)[0] as usize][along_v],
                        Some(from) => {
                            let [u, v] =
                                [first_coarse_cell[0] + u + from % 2, first_coarse_cell[1] + v + from / 2];
                            vertex_on_coarse_edge[v as usize][u as usize][along_v]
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
