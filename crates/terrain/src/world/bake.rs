//! Generating every chunk, a level at a time from fine to coarse.
//!
//! A back end makes the bodies. All else is worked out here from those, so it is the same for every back end.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use bytemuck::{Zeroable, zeroed_vec};
use glam::{IVec3, U16Vec3, UVec3};
use rayon::prelude::*;

use super::chunk::world_units;
use super::probes::{self, Probes};
use super::{Chunk, Content, Progress, WorldError, heights, morphs, octree};
use crate::backend::{Body, ColumnTask, Extractor};
use crate::mesh::{Rim, Seams};
use crate::simd::Simd;
use crate::{
    ChunkId, ChunkKey, FACES, Mesh, Octree, POSITION_UNITS_PER_CELL, TooManyVertices, Vertex, WorldSpec,
};

/// Stops a very rugged world before it exhausts memory, and keeps every offset within 32 bits.
const MAX_TRIANGLES: u64 = 128_000_000;

/// A chunk before it has a place in the world's buffers.
struct Baked {
    chunk: Chunk,
    probes: Probes,
    body: Mesh,
    seams: Mesh,
    /// Kept until its parent has its seams.
    rim: Option<Box<Rim>>,
}

impl Default for Baked {
    fn default() -> Self {
        Self {
            chunk: Chunk::zeroed(),
            probes: [0; _],
            body: Mesh::default(),
            seams: Mesh::default(),
            rim: None,
        }
    }
}

struct Baker<'a> {
    spec: &'a WorldSpec,
    /// For a tile, which has neighbours beyond its sides.
    seams_on_sides: bool,
    octree: Octree,
    extractor: &'a dyn Extractor,
    simd: Simd,
    progress: &'a Progress<'a>,
    /// A step is one column's bodies or one coarse chunk's morphs. Locked while it is reported, so that
    /// reports come in order.
    steps_done: Mutex<u64>,
    steps: u64,
    triangles: AtomicU64,
}

pub fn bake(
    spec: &WorldSpec,
    extractor: &dyn Extractor,
    simd: Simd,
    progress: &Progress,
) -> Result<Content, WorldError> {
    bake_sides(spec, false, extractor, simd, progress, Content::default())
}

/// The result takes over the memory of `spare`.
pub fn bake_sides(
    spec: &WorldSpec,
    seams_on_sides: bool,
    extractor: &dyn Extractor,
    simd: Simd,
    progress: &Progress,
    mut spare: Content,
) -> Result<Content, WorldError> {
    let octree = octree(spec);
    let columns: Vec<_> = (0..spec.levels).map(|level| ColumnTask::all(spec, level)).collect();
    let steps = columns.iter().map(Vec::len).sum::<usize>() as u64 + u64::from(octree.ids(0).start);
    let mut baked: Vec<_> = (0..octree.chunk_count()).map(|_| Baked::default()).collect();
    let baker = Baker {
        spec,
        seams_on_sides,
        octree,
        extractor,
        simd,
        progress,
        steps_done: Mutex::default(),
        steps,
        triangles: 0.into(),
    };
    for (level, columns) in (0..).zip(columns) {
        baker.add_bodies(columns, &mut baked)?;
        if level > 0 {
            baker.add_seams(level, &mut baked)?;
        }
    }
    baker.map_heights(&baked, &mut spare.heights);
    let mut content = pack(baked, spare);
    morphs::add_morphs(&baker.octree, &mut content, simd, &|| baker.report(1));
    Ok(content)
}

impl Baker<'_> {
    fn report(&self, steps: usize) {
        let mut done = self.steps_done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += steps as u64;
        (self.progress)(*done, self.steps);
    }

    fn count_triangles(&self, indices: &[u16]) -> Result<(), WorldError> {
        let triangles = indices.len() as u64 / 3;
        let total = self.triangles.fetch_add(triangles, Ordering::Relaxed) + triangles;
        if total > MAX_TRIANGLES { Err(WorldError::TooMuchSurface) } else { Ok(()) }
    }

    /// The chunks that stand on this one, and itself.
    fn stack(&self, floor: ChunkKey) -> impl Iterator<Item = ChunkId> {
        (0..).map_while(move |y| self.octree.id(floor.shifted(IVec3::Y * y)))
    }

    fn add_bodies(&self, mut columns: Vec<ColumnTask>, baked: &mut [Baked]) -> Result<(), WorldError> {
        for column in columns.iter_mut().filter(|column| column.floor.level > 0) {
            column.layers = Some(self.layers_of_children(column.floor, baked));
        }
        let batches = columns.par_chunks(self.extractor.batch_columns()).map(|batch| {
            let mut bodies = Vec::new();
            self.extractor.extract(batch, &mut |body| {
                if let Some(id) = self.octree.id(body.task.key).filter(|_| !body.indices.is_empty()) {
                    bodies.push((
                        id,
                        self.simd.run(
                            #[inline(always)]
                            || keep(body),
                        ),
                    ));
                }
            })?;
            bodies.iter().try_for_each(|(_, baked)| self.count_triangles(&baked.body.indices))?;
            self.report(batch.len());
            Ok(bodies)
        });
        for (id, body) in batches.collect::<Result<Vec<_>, WorldError>>()?.into_iter().flatten() {
            baked[id as usize] = body;
        }
        Ok(())
    }

    /// A chunk's samples are among its children's, so it has surface only where they do.
    fn layers_of_children(&self, floor: ChunkKey, baked: &[Baked]) -> Range<u32> {
        let floors = floor.children().into_iter().filter(|child| child.position.y == 0);
        let chunks = floors.flat_map(|floor| self.stack(floor)).map(|id| baked[id as usize].chunk);
        let (low, high) =
            (chunks.filter(Chunk::has_surface).map(|chunk| (chunk.bounds[0][1], chunk.bounds[1][1])))
                .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
                .unwrap_or_default();
        let cell_units = POSITION_UNITS_PER_CELL << floor.level;
        low / cell_units..high.div_ceil(cell_units)
    }

    /// Also widens the level's bounds to take in the children.
    fn add_seams(&self, level: u8, baked: &mut [Baked]) -> Result<(), WorldError> {
        let ids = self.octree.ids(level);
        let (coarser, finer) = baked.split_at_mut(ids.end as usize);
        coarser[ids.start as usize..].par_iter_mut().zip(ids.clone()).try_for_each(|(parent, id)| {
            let key = self.octree.key(id);
            let children = key.children().map(|child| {
                Some((child.position.as_uvec3() & 1, &finer[(self.octree.id(child)? - ids.end) as usize]))
            });
            self.join(key, parent, children.iter().flatten().copied())?;
            self.count_triangles(&parent.seams.indices)
        })?;
        finer[..self.octree.ids(level - 1).len()].iter_mut().for_each(|child| child.rim = None);
        Ok(())
    }

    fn join<'a>(
        &self,
        key: ChunkKey,
        parent: &mut Baked,
        children: impl Iterator<Item = (UVec3, &'a Baked)> + Clone,
    ) -> Result<(), TooManyVertices> {
        for (_, child) in children.clone().filter(|(_, child)| child.chunk.has_surface()) {
            parent.chunk.include(child.chunk.bounds.map(UVec3::from));
        }
        let rims = children.filter_map(|(octant, child)| Some((octant, child.rim.as_deref()?)));
        let mut seams = Seams::new(parent.rim.as_deref(), parent.body.vertices.len());
        for (face, direction) in FACES.into_iter().enumerate() {
            if self.octree.id(key.shifted(direction)).is_some() || (self.seams_on_sides && direction.y == 0) {
                parent.chunk.index_counts[1 + face] = seams.add(face, rims.clone())? as u32;
            }
        }
        parent.seams = seams.finish();
        Ok(())
    }

    fn map_heights(&self, baked: &[Baked], tiles: &mut Vec<heights::Tile>) {
        let body = |id: ChunkId| {
            (world_units(self.octree.key(id), UVec3::ZERO).y, &baked[id as usize].body.vertices[..])
        };
        let tile = |column: ColumnTask| heights::tile(self.stack(column.floor).map(body));
        ColumnTask::all(self.spec, 0).into_par_iter().map(tile).collect_into_vec(tiles);
    }
}

#[inline(always)]
fn keep(body: Body) -> Baked {
    let mut chunk = Chunk::zeroed();
    chunk.body_vertex_count = body.vertices.len() as u32;
    chunk.index_counts[0] = body.indices.len() as u32;
    chunk.include(bounds(body.vertices).map(|corner| world_units(body.task.key, corner.as_uvec3())));
    Baked {
        chunk,
        probes: probes::choose(body.vertices),
        body: Mesh { vertices: body.vertices.to_vec(), indices: body.indices.to_vec() },
        seams: Mesh::default(),
        rim: Some(Box::new(Rim::of(body))),
    }
}

#[inline(always)]
fn bounds(vertices: &[Vertex]) -> [U16Vec3; 2] {
    let positions = vertices.iter().map(|vertex| U16Vec3::from(vertex.position));
    positions.fold([U16Vec3::MAX, U16Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)])
}

/// Lays the meshes out in the order of their ids.
fn pack(baked: Vec<Baked>, mut content: Content) -> Content {
    let meshes = || baked.iter().flat_map(|baked| [&baked.body, &baked.seams]);
    let vertex_count = meshes().map(|mesh| mesh.vertices.len()).sum();
    make_room(&mut content.chunks, baked.len());
    make_room(&mut content.probes, baked.len());
    make_room(&mut content.vertices, vertex_count);
    make_room(&mut content.indices, meshes().map(|mesh| mesh.indices.len()).sum());
    if content.morphs.is_empty() {
        // Fresh pages are zero already, and are then first touched by all threads at once.
        content.morphs = zeroed_vec(vertex_count);
    } else {
        content.morphs.clear();
        content.morphs.resize(vertex_count, Zeroable::zeroed());
    }
    for Baked { chunk, probes, body, seams, .. } in baked {
        content.chunks.push(Chunk {
            first_vertex: content.vertices.len() as u32,
            vertex_count: (body.vertices.len() + seams.vertices.len()) as u32,
            first_index: content.indices.len() as u32,
            ..chunk
        });
        content.probes.push(probes);
        for mesh in [body, seams] {
            content.vertices.extend_from_slice(&mesh.vertices);
            content.indices.extend_from_slice(&mesh.indices);
        }
    }
    content
}

fn make_room<T>(items: &mut Vec<T>, count: usize) {
    items.clear();
    items.reserve(count);
}
