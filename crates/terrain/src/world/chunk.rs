//! What the world records about each chunk.

use bytemuck::{Pod, Zeroable};
use glam::{UVec3, Vec3};

use crate::morph::RADIAN;
use crate::{CHUNK_CELLS, ChunkKey, POSITION_UNITS_PER_CELL};

/// Where a chunk's triangles are, and what choosing a cut needs to know of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Chunk {
    pub first_vertex: u32,
    pub vertex_count: u32,
    pub first_index: u32,
    /// The body, then the six seams in the order of `FACES`, stored one after another from `first_index`.
    pub index_counts: [u32; 7],
    /// The lowest and highest corners, in position units of level 0. Both are zero without a surface.
    pub(super) bounds: [[u32; 3]; 2],
    /// In position units of level 0.
    pub(super) error: u32,
    /// In 1/`RADIAN` of a radian.
    pub(super) shading_change: u32,
    /// The body's vertices come before those that seams copy from the finer level.
    pub(super) body_vertex_count: u32,
}

impl Chunk {
    /// Whether this chunk or any of its descendants has a triangle.
    pub fn has_surface(&self) -> bool {
        self.bounds[0] != self.bounds[1]
    }

    /// The lowest and highest corners of the box around its own and its descendants' surface.
    pub fn bounds_m(&self) -> (Vec3, Vec3) {
        self.bounds.map(|corner| metres(corner.into())).into()
    }

    /// The root-mean-square length of the morphs that take the children's vertices onto this level's surface.
    /// 0 at level 0.
    pub fn error_m(&self) -> f32 {
        length_m(self.error)
    }

    /// The root-mean-square angle between the normals of the children's vertices and of their morphs. 0 at
    /// level 0.
    pub fn shading_change_deg(&self) -> f32 {
        (self.shading_change as f32 / RADIAN as f32).to_degrees()
    }

    /// Widens the bounds to take in another box.
    pub(super) fn include(&mut self, [low, high]: [UVec3; 2]) {
        let [own_low, own_high] = if self.has_surface() { self.bounds.map(UVec3::from) } else { [low, high] };
        self.bounds = [own_low.min(low).into(), own_high.max(high).into()];
    }
}

/// From position units of level 0.
#[inline]
pub fn length_m(units: u32) -> f32 {
    units as f32 / POSITION_UNITS_PER_CELL as f32
}

/// From position units of level 0.
pub fn metres(units: UVec3) -> Vec3 {
    units.to_array().map(length_m).into()
}

/// From a position in a chunk to position units of level 0, counted from the world's lowest corner.
pub fn world_units(key: ChunkKey, position: UVec3) -> UVec3 {
    (key.position.as_uvec3() * CHUNK_CELLS * POSITION_UNITS_PER_CELL + position) << key.level
}
