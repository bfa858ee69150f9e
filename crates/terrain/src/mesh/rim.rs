//! What lies in a chunk's six faces, which is all that seams need of it.

use glam::UVec3;

use super::grid::CORNERS;
use super::vertex::{POSITION_UNITS_PER_CELL, Vertex};
use crate::CHUNK_CELLS;
use crate::backend::Body;

pub const CHUNK_UNITS: u32 = CHUNK_CELLS * POSITION_UNITS_PER_CELL;

pub struct Rim {
    /// Fewer than a whole chunk's where the world's side cuts through it.
    pub(super) cells: UVec3,
    /// In the order of `FACES`.
    pub(super) faces: [RimFace; 6],
}

pub struct RimFace {
    /// Each with its index in the body.
    pub vertices: Vec<(u16, Vertex)>,
    /// A bit for each solid corner. By y and then z in an x face, z and x in a y face, y and x in a z face.
    signs: [u64; CORNERS],
}

impl Rim {
    #[inline(always)]
    pub fn of(Body { task, vertices, signs, .. }: Body) -> Self {
        let mut faces = [(); 6].map(|()| RimFace { vertices: Vec::new(), signs: [0; _] });
        let in_face = |units: u16| u32::from(units).is_multiple_of(CHUNK_UNITS);
        for (index, vertex) in vertices.iter().enumerate() {
            let [x, y, z] = vertex.position;
            if in_face(x) | in_face(y) | in_face(z) {
                for (axis, units) in
                    vertex.position.into_iter().enumerate().filter(|(_, units)| in_face(*units))
                {
                    faces[2 * axis + usize::from(units > 0)].vertices.push((index as u16, *vertex));
                }
            }
        }
        // Layers that were not meshed hold no surface, so they are like the nearest one that was.
        let layer = |y: usize| &signs[y.clamp(task.layers.start as usize, task.layers.end as usize)];
        for (index, face) in faces.iter_mut().enumerate().filter(|(_, face)| !face.vertices.is_empty()) {
            let side = index % 2 * CHUNK_CELLS as usize;
            for (row, bits) in face.signs.iter_mut().enumerate() {
                *bits = match index / 2 {
                    0 => (0..CORNERS).fold(0, |bits, z| bits | (layer(row)[z] >> side & 1) << z),
                    1 => layer(side)[row],
                    _ => layer(row)[side],
                };
            }
        }
        Self { cells: UVec3::new(task.cells_across[0], CHUNK_CELLS, task.cells_across[1]), faces }
    }

    /// Of a corner in a face that has vertices.
    pub(super) fn is_solid(&self, face: usize, UVec3 { x, y, z }: UVec3) -> bool {
        let (row, bit) = [(y, z), (z, x), (y, x)][face / 2];
        self.faces[face].signs[row as usize] >> bit & 1 == 1
    }
}
