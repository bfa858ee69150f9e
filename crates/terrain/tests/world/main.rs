//! Tests of baked worlds through the public interface.

mod cache;
mod closure;
mod export;
mod morphs;
mod queries;
mod shape;
mod specs;

use std::sync::LazyLock;

use glam::{UVec3, Vec3};
use terragaze_terrain::{
    CHUNK_CELLS, ChunkId, Landscape, Morph, POSITION_UNITS_PER_CELL, Vertex, World, WorldSpec,
};

/// The default landscape, in a small world.
static WORLD: LazyLock<World> = LazyLock::new(|| bake(&spec([256, 256, 256])));

/// Its sides cut through coarse chunks, and its surface reaches the tables' rarer cases.
static RUGGED: LazyLock<World> = LazyLock::new(|| {
    bake(&WorldSpec {
        seed: 7,
        levels: 4,
        landscape: Landscape {
            hill_spacing_m: 128,
            cliff_percent: 100,
            overhang_m: 16,
            roughness_percent: 300,
            ..Landscape::default()
        },
        ..spec([160, 224, 288])
    })
});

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
    morph: Morph,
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
            let morph = world.morphs()[chunk.first_vertex as usize + usize::from(index)];
            let units = (origin + UVec3::from(vertex.position.map(u32::from))) << key.level;
            Corner { units, vertex, morph }
        })
    })
}

fn children(id: ChunkId) -> Vec<ChunkId> {
    let key = WORLD.octree().key(id);
    let keys = (key.level > 0).then(|| key.children());
    keys.into_iter().flatten().filter_map(|child| WORLD.octree().id(child)).collect()
}

fn distance_m(point: Vec3, triangle: [Vec3; 3]) -> f32 {
    let sides = [0, 1, 2].map(|side| (point - triangle[side], triangle[(side + 1) % 3] - triangle[side]));
    let normal = sides[0].1.cross(sides[1].1).normalize();
    if sides.iter().all(|(to_point, side)| side.cross(*to_point).dot(normal) >= 0.0) {
        return sides[0].0.dot(normal).abs();
    }
    let to_side = |(to_point, side): (Vec3, Vec3)| {
        to_point.distance(side * (to_point.dot(side) / side.length_squared()).clamp(0.0, 1.0))
    };
    sides.map(to_side).into_iter().fold(f32::INFINITY, f32::min)
}
