//! A baked world: every chunk's mesh at every level.

mod bake;
mod chunk;
mod file;
mod heights;
mod morphs;
mod probes;
#[cfg(test)]
mod tests;
mod tile;

use std::path::{Path, PathBuf};

use glam::{FloatExt, IVec2, IVec3, U16Vec3, UVec3, Vec3};

pub use chunk::Chunk;
use chunk::length_m;
pub(crate) use chunk::{metres, world_units};
pub use file::replace_file;

use crate::backend::{Cpu, Extractor};
use crate::density::Density;
use crate::simd::Simd;
use crate::{ChunkId, Morph, Octree, SpecError, TooManyVertices, Vertex, WorldSpec};

/// Raise this with any change to the bytes that a spec bakes to, or to the file's layout.
pub const GENERATOR_VERSION: u32 = 4;

/// Is told how many steps are done, and of how many. Any thread may call it, but one at a time.
pub type Progress<'a> = dyn Fn(u64, u64) + Sync + 'a;

#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    #[error(transparent)]
    Spec(#[from] SpecError),
    #[error("the world has too much surface to store; make it smaller, lower or smoother")]
    TooMuchSurface,
    #[error(transparent)]
    Extractor(Box<dyn std::error::Error + Send + Sync>),
    #[error("cannot write the world to {}", path.display())]
    Write { path: PathBuf, source: std::io::Error },
}

impl From<TooManyVertices> for WorldError {
    fn from(_: TooManyVertices) -> Self {
        Self::TooMuchSurface
    }
}

/// What baking makes and the cache holds.
#[derive(Default)]
struct Content {
    chunks: Vec<Chunk>,
    probes: Vec<probes::Probes>,
    heights: Vec<heights::Tile>,
    vertices: Vec<Vertex>,
    morphs: Vec<Morph>,
    indices: Vec<u16>,
}

impl Content {
    /// A chunk's vertices and indices without its seams.
    fn body(&self, id: ChunkId) -> (&[Vertex], &[u16]) {
        let chunk = &self.chunks[id as usize];
        (
            &self.vertices[chunk.first_vertex as usize..][..chunk.body_vertex_count as usize],
            &self.indices[chunk.first_index as usize..][..chunk.index_counts[0] as usize],
        )
    }
}

pub struct World {
    spec: WorldSpec,
    octree: Octree,
    density: Density,
    /// Where a tile lies in the field.
    corner_m: IVec2,
    content: Content,
    hash: blake3::Hash,
}

impl World {
    /// Generates the world in memory, on the current rayon pool.
    pub fn bake(spec: &WorldSpec, progress: &Progress) -> Result<Self, WorldError> {
        Self::bake_with(spec, &Cpu::new(&spec.density()?), progress)
    }

    /// Like [`World::bake`], with an extractor that was made from this spec's density.
    pub fn bake_with(
        spec: &WorldSpec,
        extractor: &dyn Extractor,
        progress: &Progress,
    ) -> Result<Self, WorldError> {
        let density = spec.density()?;
        Ok(Self::new(spec, density, bake::bake(spec, extractor, Simd::widest(), progress)?))
    }

    /// Reads the world from the cache. `None` if it is missing or damaged, or the spec is not valid.
    pub fn open(spec: &WorldSpec, cache_dir: &Path) -> Option<Self> {
        file::read(spec, &Self::cache_path(spec, cache_dir))
    }

    /// Writes the world into the cache.
    pub fn store(&self, cache_dir: &Path) -> Result<(), WorldError> {
        let path = Self::cache_path(&self.spec, cache_dir);
        (std::fs::create_dir_all(cache_dir).and_then(|()| file::write(self, &path)))
            .map_err(|source| WorldError::Write { path, source })
    }

    /// The file in which the cache keeps this world.
    pub fn cache_path(spec: &WorldSpec, cache_dir: &Path) -> PathBuf {
        cache_dir.join(file::name(spec))
    }

    fn new(spec: &WorldSpec, density: Density, content: Content) -> Self {
        let hash = file::content_hash(spec, &content);
        Self { spec: spec.clone(), octree: octree(spec), density, corner_m: IVec2::ZERO, content, hash }
    }

    pub fn spec(&self) -> &WorldSpec {
        &self.spec
    }

    /// The BLAKE3 hash of the content, in hexadecimal.
    pub fn hash(&self) -> String {
        self.hash.to_string()
    }

    /// Over all levels, seams included.
    pub fn triangles(&self) -> u64 {
        self.content.indices.len() as u64 / 3
    }

    pub fn octree(&self) -> &Octree {
        &self.octree
    }

    /// Indexed by `ChunkId`.
    pub fn chunks(&self) -> &[Chunk] {
        &self.content.chunks
    }

    pub fn vertices(&self) -> &[Vertex] {
        &self.content.vertices
    }

    /// One for each vertex.
    pub fn morphs(&self) -> &[Morph] {
        &self.content.morphs
    }

    /// Counted from their chunk's first vertex. Triangles are counter-clockwise seen from the air.
    pub fn indices(&self) -> &[u16] {
        &self.content.indices
    }

    pub(crate) fn body(&self, id: ChunkId) -> (&[Vertex], &[u16]) {
        self.content.body(id)
    }

    /// Up to 16 well-spread vertices of a chunk's body, the highest first. Any first few are spread too.
    pub fn probes_m(&self, id: ChunkId) -> impl Iterator<Item = Vec3> {
        let (key, (vertices, _)) = (self.octree.key(id), self.content.body(id));
        self.content.probes[id as usize].iter().take(vertices.len()).map(move |&index| {
            let position = U16Vec3::from(vertices[usize::from(index)].position).as_uvec3();
            metres(world_units(key, position))
        })
    }

    /// Whether a point is in the ground, by interpolating the samples of its level-0 cell. Beyond the world's
    /// sides and bottom it answers for the nearest point inside.
    pub fn is_solid(&self, point_m: Vec3) -> bool {
        if point_m.y >= self.top_m(point_m.x, point_m.z) {
            return false;
        }
        let point_m = point_m.max(Vec3::ZERO).min(UVec3::from(self.spec.size_m).as_vec3());
        let [x, y, z] = (point_m.as_ivec3() + IVec3::new(self.corner_m.x, 0, self.corner_m.y)).to_array();
        let within = point_m.fract();
        let layers = self.density.at([x, x + 1, x, x + 1], [z, z, z + 1, z + 1], [y, y + 1]);
        let [below, above] = layers.map(|layer| {
            let [a, b, c, d] = layer.map(|sample| sample as f32);
            a.lerp(b, within.x).lerp(c.lerp(d, within.x), within.z)
        });
        below.lerp(above, within.y) < 0.0
    }

    /// The greatest height of the level-0 surface in the 4 m square around a place, or the nearest square.
    pub fn top_m(&self, x_m: f32, z_m: f32) -> f32 {
        length_m(heights::lookup(&self.content.heights, self.spec.size_m, x_m, z_m).high)
    }

    /// The least height of the level-0 surface in the 4 m square around a place: all of the square is solid
    /// below it. 0 beyond the world's sides, where nothing is drawn.
    #[inline]
    pub fn solid_below_m(&self, x_m: f32, z_m: f32) -> f32 {
        let size_m = self.spec.size_m;
        if (0.0..=size_m[0] as f32).contains(&x_m) && (0.0..=size_m[2] as f32).contains(&z_m) {
            length_m(heights::lookup(&self.content.heights, size_m, x_m, z_m).low)
        } else {
            0.0
        }
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("World")
            .field("spec", &self.spec)
            .field("hash", &self.hash)
            .finish_non_exhaustive()
    }
}

fn octree(spec: &WorldSpec) -> Octree {
    Octree::new(spec.size_m.into(), spec.levels)
}
