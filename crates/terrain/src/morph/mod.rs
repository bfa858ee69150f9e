//! How each vertex moves and turns to become part of its parent level's surface.

mod angle;
mod surface;
mod triangle;

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

pub use angle::{RADIAN, squared_angle};
pub use surface::ParentSurface;

use crate::Vertex;
use crate::mesh::normal;

/// No move is longer than this many cells of its vertex's level.
pub const MAX_MORPH_CELLS: u32 = 4;

/// A vertex as the next coarser level has it. Chunks that share a vertex give it the same morph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Morph {
    /// The move onto the parent level's triangles, in position units of the level that the vertex belongs to.
    /// The lowest bit of x is no part of it: see [`Morph::is_fine_side`].
    pub offset: [i16; 3],
    /// The parent's shading normal where the move ends, encoded like [`Vertex::normal`].
    pub normal: [i8; 2],
}

impl Morph {
    /// Whether the vertex is a seam's copy of one from the finer level. It then has that vertex's morph, in
    /// the finer level's units.
    pub fn is_fine_side(&self) -> bool {
        self.offset[0] & 1 == 1
    }

    /// The offset without its flag.
    pub fn move_units(&self) -> IVec3 {
        let [x, y, z] = self.offset.map(i32::from);
        IVec3::new(x & !1, y, z)
    }

    /// Of unit length, pointing into the air.
    pub fn normal(&self) -> Vec3 {
        normal::decode(self.normal)
    }

    pub(crate) fn still(vertex: &Vertex) -> Self {
        Self { offset: [0; 3], normal: vertex.normal }
    }

    pub(crate) fn on_fine_side(mut self) -> Self {
        self.offset[0] |= 1;
        self
    }
}
