//! Seeded marching-cubes terrain: density, meshes, seams and the world file.

mod octree;

pub use octree::{CHUNK_CELLS, ChunkId, ChunkKey, FACES, Octree};
