//! Generating every chunk, a column at a time and from fine to coarse.
//!
//! Bounds on the density say which layers of a finest column to sample. A coarser chunk's samples are among
//! its children's, so it has surface only where they do.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::Zeroable;
use glam::{IVec3, U16Vec3, UVec2, UVec3, Vec3Swizzles};
use rayon::prelude::*;

use super::chunk::world_units;
use super::{Chunk, Content, Progress, WorldError, heights, morphs, octree, probes};
use crate::density::{Column, Density, LAYER_SAMPLES, ROW_SAMPLES};
use crate::mesh::Rim;
use crate::simd::Simd;
use crate::{CHUNK_CELLS, ChunkKey, FACES, Grid, Mesh, Mesher, Octree, POSITION_UNITS_PER_CELL};
use crate::{TooManyVertices, Vertex, WorldSpec, landscape};

/// Stops a very rugged world before it exhausts memory, and keeps every offset within 32 bits.
const MAX_TRIANGLES: u64 = 128_000_000;

/// Choices that change the speed but never the result.
#[derive(Clone, Copy, Debug)]
pub struct Method {
    pub simd: Simd,
    pub skips_empty_space: bool,
}

impl Method {
    pub fn fastest() -> Self {
        Self { simd: Simd::widest(), skips_empty_space: true }
    }
}

/// A chunk with surface, before it has a place in the world's buffers.
struct Baked {
    key: ChunkKey,
    chunk: Chunk,
    mesh: Mesh,
}

impl Baked {
    /// Its place in its parent, 0 or 1 on each axis.
    fn octant(&self) -> UVec3 {
        self.key.position.as_uvec3() & 1
    }
}

/// A chunk whose parent is still to be baked.
struct Child {
    baked: Baked,
    rim: Rim,
}

struct Scratch<'a> {
    column: Column<'a>,
    mesher: Mesher,
}

struct Baker<'a> {
    size_m: [u32; 3],
    octree: Octree,
    density: &'a Density,
    method: Method,
    progress: &'a Progress<'a>,
    /// Locked while it is reported, so that reports come in order.
    columns_done: Mutex<u64>,
    triangles: AtomicU64,
    spare_scratch: Mutex<Vec<Scratch<'a>>>,
    finished: Mutex<Vec<Baked>>,
    tops: Mutex<Vec<heights::Tile>>,
}

pub fn bake(spec: &WorldSpec, method: Method, progress: &Progress) -> Result<Content, WorldError> {
    let density = landscape::density(spec);
    let baker = Baker {
        size_m: spec.size_m,
        octree: octree(spec),
        density: &density,
        method,
        progress,
        columns_done: Mutex::default(),
        triangles: AtomicU64::default(),
        spare_scratch: Mutex::default(),
        finished: Mutex::default(),
        tops: Mutex::new(vec![Zeroable::zeroed(); heights::tile_count(spec.size_m)]),
    };
    let root_ids = baker.octree.ids(spec.levels - 1);
    let floors = root_ids.map(|id| baker.octree.key(id)).filter(|key| key.position.y == 0).collect();
    let roots = baker.bake_columns(floors)?;
    let mut baked = std::mem::take(&mut *lock(&baker.finished));
    baked.extend(roots.into_iter().map(|root| root.baked));
    let tops = std::mem::take(&mut *lock(&baker.tops));
    let mut content = pack(&baker.octree, baked, tops);
    content.probes = (0..content.chunks.len() as u32)
        .into_par_iter()
        .map(|id| probes::choose(content.body(id).0))
        .collect();
    morphs::add_morphs(&baker.octree, &mut content, &|| ());
    Ok(content)
}

impl Baker<'_> {
    /// Bakes the columns that stand on these chunks, and all finer ones within them.
    fn bake_columns(&self, floors: Vec<ChunkKey>) -> Result<Vec<Child>, WorldError> {
        let columns: Result<Vec<_>, _> =
            floors.into_par_iter().map(|floor| self.bake_column(floor)).collect();
        Ok(columns?.into_iter().flatten().collect())
    }

    fn bake_column(&self, floor: ChunkKey) -> Result<Vec<Child>, WorldError> {
        let is_floor = |key: &ChunkKey| key.position.y == 0 && self.octree.id(*key).is_some();
        let children = match floor.level {
            0 => Vec::new(),
            _ => self.bake_columns(floor.children().into_iter().filter(is_floor).collect())?,
        };

        let spare = lock(&self.spare_scratch).pop();
        let mut scratch = spare.unwrap_or_else(|| Scratch {
            column: Column::new(self.density, self.method.simd),
            mesher: Mesher::new(self.method.simd),
        });
        let stack = self.bake_stack(floor, &children, &mut scratch)?;
        lock(&self.spare_scratch).push(scratch);
        lock(&self.finished).extend(children.into_iter().map(|child| child.baked));

        let triangles = stack.iter().map(|child| child.baked.mesh.indices.len() as u64 / 3).sum();
        if self.triangles.fetch_add(triangles, Ordering::Relaxed) + triangles > MAX_TRIANGLES {
            return Err(WorldError::TooMuchSurface);
        }
        if floor.level == 0 {
            self.record_tops(floor.position.xz().as_uvec2(), &stack);
            let mut done = lock(&self.columns_done);
            *done += 1;
            (self.progress)(*done, heights::tile_count(self.size_m) as u64);
        }
        Ok(stack)
    }

    /// The chunks with surface in one column of one level.
    fn bake_stack(
        &self,
        floor: ChunkKey,
        children: &[Child],
        Scratch { column, mesher }: &mut Scratch,
    ) -> Result<Vec<Child>, WorldError> {
        let corner_cells = floor.position.as_uvec3() * CHUNK_CELLS;
        let cells = (UVec3::from(self.size_m) >> floor.level) - corner_cells;
        column.move_to((corner_cells << floor.level).xz().as_ivec2(), 1 << floor.level);
        let layers = self.layers_to_mesh(floor.level, column, children);
        let layers = layers.start..layers.end.min(cells.y);
        let samples = column.sample(layers.start as i32 - 1..=layers.end as i32 + 1);

        let mut stack = Vec::new();
        for y in layers.start / CHUNK_CELLS..layers.end.div_ceil(CHUNK_CELLS) {
            let bottom = y * CHUNK_CELLS;
            let (start, end) = (layers.start.max(bottom), layers.end.min(bottom + CHUNK_CELLS));
            let grid = Grid {
                samples: &samples[(start - layers.start) as usize * LAYER_SAMPLES..],
                row_stride: ROW_SAMPLES,
                layer_stride: LAYER_SAMPLES,
                cells_across: cells.xz().min(UVec2::splat(CHUNK_CELLS)).into(),
                layers: start - bottom..end - bottom,
            };
            stack.extend(self.bake_chunk(floor.shifted(IVec3::Y * y as i32), &grid, children, mesher)?);
        }
        Ok(stack)
    }

    /// The layers of cells that can hold surface. They may reach past the world's top.
    fn layers_to_mesh(&self, level: u8, column: &mut Column, children: &[Child]) -> Range<u32> {
        if !self.method.skips_empty_space {
            return 0..u32::MAX;
        }
        if level == 0 {
            let (low_m, high_m) = column.surface_bounds_m().into_inner();
            return low_m.max(0) as u32..high_m as u32;
        }
        let heights = children.iter().flat_map(|child| child.baked.chunk.bounds.map(|corner| corner[1]));
        let (low, high) = (heights.clone().min().unwrap_or(0), heights.max().unwrap_or(0));
        let cell_units = POSITION_UNITS_PER_CELL << level;
        low / cell_units..high.div_ceil(cell_units)
    }

    /// `None` if neither it nor a descendant has surface.
    fn bake_chunk(
        &self,
        key: ChunkKey,
        grid: &Grid,
        children_of_column: &[Child],
        mesher: &mut Mesher,
    ) -> Result<Option<Child>, TooManyVertices> {
        let children = children_of_column.iter().filter(|child| child.baked.key.parent() == key);
        let mut chunk = Chunk::zeroed();
        let body = mesher.mesh(grid)?;
        chunk.body_vertex_count = body.vertices.len() as u32;
        chunk.index_counts[0] = body.indices.len() as u32;
        if let Some(bounds) = bounds(key, &body.vertices) {
            chunk.include(bounds);
        }
        for child in children.clone() {
            chunk.include(child.baked.chunk.bounds.map(UVec3::from));
        }
        if !chunk.has_surface() {
            return Ok(None);
        }

        let rim = mesher.rim();
        for (face, direction) in FACES.into_iter().enumerate() {
            if self.octree.id(key.shifted(direction)).is_some() {
                let before = mesher.last_mesh().indices.len();
                for child in children.clone() {
                    mesher.add_seam(face, child.baked.octant(), &child.rim)?;
                }
                chunk.index_counts[1 + face] = (mesher.last_mesh().indices.len() - before) as u32;
            }
        }
        Ok(Some(Child { baked: Baked { key, chunk, mesh: mesher.last_mesh().clone() }, rim }))
    }

    fn record_tops(&self, column: UVec2, stack: &[Child]) {
        let floor_units = |key| world_units(key, UVec3::ZERO).y;
        let tile = heights::tile(
            stack.iter().map(|Child { baked, .. }| (floor_units(baked.key), &baked.mesh.vertices[..])),
        );
        lock(&self.tops)[heights::tile_index(self.size_m, column)] = tile;
    }
}

/// A panic on another thread ends the bake anyway, so poisoning needs no handling here.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// In position units of level 0.
fn bounds(key: ChunkKey, vertices: &[Vertex]) -> Option<[UVec3; 2]> {
    let positions = vertices.iter().map(|vertex| U16Vec3::from(vertex.position));
    let corners = positions.map(|position| [position; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
    Some(corners.map(|corner| world_units(key, corner.as_uvec3())))
}

/// Lays the meshes out in the order of their ids, whatever order they were finished in.
fn pack(octree: &Octree, mut baked: Vec<Baked>, tops: Vec<heights::Tile>) -> Content {
    baked.sort_by_cached_key(|baked| octree.id(baked.key));
    let mut vertices = Vec::with_capacity(baked.iter().map(|baked| baked.mesh.vertices.len()).sum());
    let mut indices = Vec::with_capacity(baked.iter().map(|baked| baked.mesh.indices.len()).sum());
    let mut baked = baked.into_iter().peekable();
    let chunks = (0..octree.chunk_count() as u32).map(|id| {
        let (chunk, mesh) = baked
            .next_if(|baked| octree.id(baked.key) == Some(id))
            .map_or((Chunk::zeroed(), Mesh::default()), |baked| (baked.chunk, baked.mesh));
        let (first_vertex, first_index) = (vertices.len() as u32, indices.len() as u32);
        vertices.extend_from_slice(&mesh.vertices);
        indices.extend_from_slice(&mesh.indices);
        Chunk { first_vertex, vertex_count: mesh.vertices.len() as u32, first_index, ..chunk }
    });
    let chunks = chunks.collect();
    Content { chunks, heights: tops, vertices, indices, ..Content::default() }
}
