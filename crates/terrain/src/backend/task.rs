//! The pieces of work that a bake hands to a back end.

use std::ops::Range;

use glam::{IVec2, IVec3, UVec3, Vec3Swizzles};

use crate::density::{FRACTION_BITS, ONE};
use crate::{CHUNK_CELLS, ChunkKey, WorldSpec};

/// The chunks of one level that stand on one another.
#[derive(Clone, Debug)]
pub struct ColumnTask {
    pub floor: ChunkKey,
    /// Fewer than 32 across where the world's side cuts through the column.
    pub cells: UVec3,
    /// The layers of cells that can hold surface. If they are not known, the back end bounds the column's
    /// elevation and asks [`ColumnTask::layers_between`].
    pub layers: Option<Range<u32>>,
}

/// The part of one chunk that can hold surface.
#[derive(Clone, Debug)]
pub struct ChunkTask {
    pub key: ChunkKey,
    /// Along x and z.
    pub cells_across: [u32; 2],
    /// Along y, within `0..32`.
    pub layers: Range<u32>,
}

impl ColumnTask {
    /// x runs fastest.
    pub(crate) fn all(spec: &WorldSpec, level: u8) -> Vec<Self> {
        let size_cells = UVec3::from(spec.size_m) >> level;
        let starts = |cells| (0..cells).step_by(CHUNK_CELLS as usize);
        let corners =
            starts(size_cells.z).flat_map(|z| starts(size_cells.x).map(move |x| UVec3::new(x, 0, z)));
        let column = |corner: UVec3| Self {
            floor: ChunkKey { level, position: (corner / CHUNK_CELLS).as_ivec3() },
            cells: (size_cells - corner).min(UVec3::new(CHUNK_CELLS, u32::MAX, CHUNK_CELLS)),
            layers: None,
        };
        corners.map(column).collect()
    }

    /// The lowest x and z.
    pub fn corner_m(&self) -> IVec2 {
        self.floor.corner_m().xz()
    }

    /// The layers that can hold surface if the elevation, in fixed point, lies between these two.
    pub fn layers_between(&self, [lowest, highest]: [i32; 2]) -> Range<u32> {
        let [solid_m, air_m] =
            [lowest - 1, highest + ONE - 1].map(|end| (end >> FRACTION_BITS).max(0) as u32);
        solid_m >> self.floor.level..air_m.div_ceil(1 << self.floor.level)
    }

    /// The parts of its chunks that lie in these layers, from the bottom up.
    pub fn chunks(&self, layers: Range<u32>) -> impl Iterator<Item = ChunkTask> {
        let (start, end) = (layers.start, layers.end.min(self.cells.y));
        (start / CHUNK_CELLS..end.div_ceil(CHUNK_CELLS)).map(move |y| ChunkTask {
            key: self.floor.shifted(IVec3::Y * y as i32),
            cells_across: self.cells.xz().into(),
            layers: start.saturating_sub(y * CHUNK_CELLS)..(end - y * CHUNK_CELLS).min(CHUNK_CELLS),
        })
    }
}
