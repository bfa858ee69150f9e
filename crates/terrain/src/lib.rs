//! Seeded marching-cubes terrain: density, meshes, seams and the world file.

mod density;
mod landscape;
mod mesh;
mod morph;
mod octree;
mod simd;
mod spec;
mod world;

pub use mesh::{Grid, Mesh, Mesher, POSITION_UNITS_PER_CELL, TooManyVertices, Vertex};
pub use morph::{MAX_MORPH_CELLS, Morph};
pub use octree::{CHUNK_CELLS, ChunkId, ChunkKey, FACES, Octree};
pub use spec::{HEADROOM_M, Landscape, SpecError, WorldSpec};
pub use world::{Chunk, GENERATOR_VERSION, Progress, World, WorldError};
