//! Tests of baked worlds through the public interface.

mod cache;
mod closure;
mod queries;
mod shape;
mod specs;

use std::sync::LazyLock;

use glam::{UVec3, Vec3};
use terragaze_terrain::{CHUNK_CELLS, ChunkId, POSITION_UNITS_PER_CELL, Vertex, World, WorldSpec};

/// The default landscape, in a small world.
static WORLD: LazyLock<World> = LazyLock::new(|| bake(&spec([256, 256, 256])));

fn spec(size_m: [u32; 3]) -> WorldSpec {
    WorldSpec { size_m, ..WorldSpec::default() }
}

fn bake(spec: &WorldSpec) -> World {
    World::bake(spec, &|_, _| {}).unwrap()
}

/// A vertex with its position in the world, in position units of level 0.
#[derive(Clone, Copy)]
struct Corner {
    units: UVec3,
    vertex: Vertex,
}

impl Corner {
    fn position_m(self) -> Vec3 {
        self.units.as_vec3() / POSITION_UNITS_PER_CELL as f32
    }
}

/// The corners of all bodies' triangles at one level.
fn corners(world: &World, level: u8) -> impl Iterator<Item = Corner> {
    world.octree().ids(level).flat_map(|id| triangles(world, id, 0)).flatten()
}

/// The triangles of a chunk's body (part 0) or of one of its seams (parts 1 to 6).
fn triangles(world: &World, id: ChunkId, part: usize) -> impl Iterator<Item = [Corner; 3]> {
    let (chunk, key) = (world.chunks()[id as usize], world.octree().key(id));
    let first = chunk.first_index + chunk.index_counts[..part].iter().sum::<u32>();
    let indices = &world.indices()[first as usize..][..chunk.index_counts[part] as usize];
    let vertices = &world.vertices()[chunk.first_vertex as usize..][..chunk.vertex_count as usize];
    let origin = key.position.as_uvec3() * CHUNK_CELLS * POSITION_UNITS_PER_CELL;
    indices.as_chunks().0.iter().map(move |triangle: &[u16; 3]| {
        triangle.map(|index| {
            let vertex = vertices[usize::from(index)];
            Corner { units: (origin + UVec3::from(vertex.position.map(u32::from))) << key.level, vertex }
        })
    })
}
