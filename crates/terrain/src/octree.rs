//! Addresses of chunks in the octree.

use glam::{IVec3, UVec3};

/// Cells along one edge of a chunk, at every level.
pub const CHUNK_CELLS: u32 = 32;

/// The directions of a chunk's faces, in the order of its seams: -x, +x, -y, +y, -z, +z.
pub const FACES: [IVec3; 6] = [IVec3::NEG_X, IVec3::X, IVec3::NEG_Y, IVec3::Y, IVec3::NEG_Z, IVec3::Z];

/// A chunk's index in the world. Coarse levels come first; within a level x runs fastest, then z, then y.
pub type ChunkId = u32;

/// A chunk's place: level 0 is the finest, and each level doubles the cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkKey {
    pub level: u8,
    /// In chunks of this level, from the world's lowest corner. y is up.
    pub position: IVec3,
}

impl ChunkKey {
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, position: self.position >> 1 }
    }

    /// The eight chunks one level finer. Some may lie outside the world.
    pub fn children(self) -> [Self; 8] {
        std::array::from_fn(|corner| {
            let offset = IVec3::new(corner as i32 & 1, corner as i32 >> 2, corner as i32 >> 1 & 1);
            Self { level: self.level - 1, position: self.position * 2 + offset }
        })
    }

    /// The lowest corner.
    pub fn corner_m(self) -> IVec3 {
        (self.position * CHUNK_CELLS as i32) << self.level
    }

    pub fn shifted(self, by: IVec3) -> Self {
        Self { position: self.position + by, ..self }
    }
}

/// A dense grid of chunks for each level. The coarsest level's chunks are the roots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Octree {
    /// Finest first.
    grids: Vec<Grid>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Grid {
    size: UVec3,
    first: ChunkId,
}

impl Octree {
    /// Coarse chunks may reach past the world's upper sides.
    pub fn new(size_cells: UVec3, levels: u8) -> Self {
        let mut grids = Vec::new();
        let mut first = 0;
        for level in (0..levels).rev() {
            let size = size_cells.map(|cells| cells.div_ceil(CHUNK_CELLS << level));
            grids.insert(0, Grid { size, first });
            first += size.element_product();
        }
        Self { grids }
    }

    pub fn levels(&self) -> u8 {
        self.grids.len() as u8
    }

    pub fn chunk_count(&self) -> usize {
        self.ids(0).end as usize
    }

    pub fn ids(&self, level: u8) -> std::ops::Range<ChunkId> {
        let grid = self.grids[level as usize];
        grid.first..grid.first + grid.size.element_product()
    }

    /// `None` outside the world.
    pub fn id(&self, key: ChunkKey) -> Option<ChunkId> {
        let Grid { size, first } = *self.grids.get(key.level as usize)?;
        let at = key.position.as_uvec3();
        at.cmplt(size).all().then(|| first + (at.y * size.z + at.z) * size.x + at.x)
    }

    pub fn key(&self, id: ChunkId) -> ChunkKey {
        let level = self.grids.iter().take_while(|grid| id < grid.first).count();
        let Grid { size, first } = self.grids[level];
        let index = id - first;
        let position = UVec3::new(index % size.x, index / (size.x * size.z), index / size.x % size.z);
        ChunkKey { level: level as u8, position: position.as_ivec3() }
    }
}
