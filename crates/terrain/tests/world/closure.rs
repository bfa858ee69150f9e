//! Every balanced cut is one closed, consistently wound surface.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, UVec3};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use terragaze_terrain::{ChunkId, ChunkKey, FACES, Landscape, POSITION_UNITS_PER_CELL, World, WorldSpec};

use crate::{WORLD, bake, corners, spec, triangles};

/// The chunks that are replaced by their children.
type Splits = HashSet<ChunkKey>;

/// Splits a chunk, and whatever must be split for it and its 26 neighbours to exist.
fn split(world: &World, key: ChunkKey, splits: &mut Splits) {
    let has_surface = world.octree().id(key).is_some_and(|id| world.chunks()[id as usize].has_surface());
    if has_surface && splits.insert(key) {
        for neighbour in 0..27 {
            let direction = IVec3::new(neighbour % 3, neighbour / 3 % 3, neighbour / 9) - 1;
            split(world, key.shifted(direction).parent(), splits);
        }
    }
}

fn random_splits(world: &World, random: &mut ChaCha8Rng) -> Splits {
    let mut splits = Splits::new();
    for _ in 0..random.random_range(1..24) {
        let id = random.random_range(0..world.octree().ids(0).start);
        split(world, world.octree().key(id), &mut splits);
    }
    splits
}

/// The bodies and seams that the renderer would draw.
fn drawn_parts(world: &World, splits: &Splits) -> Vec<(ChunkId, usize)> {
    let octree = world.octree();
    let mut parts = Vec::new();
    for (id, chunk) in (0..).zip(world.chunks()) {
        let key = octree.key(id);
        let is_reached = key.level + 1 == octree.levels() || splits.contains(&key.parent());
        if chunk.has_surface() && is_reached && !splits.contains(&key) {
            parts.push((id, 0));
            parts.extend(
                (0..6).filter(|&face| splits.contains(&key.shifted(FACES[face]))).map(|face| (id, face + 1)),
            );
        }
    }
    parts
}

/// The edges, away from the outer walls, that are not run through as often in one direction as in the other.
fn open_edges(world: &World, parts: &[(ChunkId, usize)]) -> usize {
    let mut balance = HashMap::<_, i32>::new();
    for triangle in parts.iter().flat_map(|&(id, part)| triangles(world, id, part)) {
        for side in 0..3 {
            let [from, to] = [side, (side + 1) % 3].map(|corner| triangle[corner].units.to_array());
            *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
    }
    let size = UVec3::from(world.spec().size_m) * POSITION_UNITS_PER_CELL;
    let in_wall = |from: &[u32; 3], to: &[u32; 3]| {
        [0, 2].into_iter().any(|axis| from[axis] == to[axis] && [0, size[axis]].contains(&from[axis]))
    };
    balance.iter().filter(|((from, to), balance)| **balance != 0 && !in_wall(from, to)).count()
}

#[test]
fn random_balanced_cuts_have_no_open_edge() {
    // Its sides cut through coarse chunks, and its surface reaches the tables' rarer cases.
    let rugged = bake(&WorldSpec {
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
    });
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut faces_seen = HashSet::new();
    for world in [&*WORLD, &rugged] {
        for cut in 0..16 {
            let parts = drawn_parts(world, &random_splits(world, &mut random));
            assert_eq!(open_edges(world, &parts), 0, "cut {cut} of {world:?}");
            let filled = parts.iter().filter(|&&(id, part)| triangles(world, id, part).next().is_some());
            faces_seen.extend(filled.map(|&(_, part)| part));
        }
    }
    assert_eq!(faces_seen.len(), 7, "the cuts must use seams on every face");
}

#[test]
fn a_cut_without_its_seams_is_open() {
    let chunks = WORLD.chunks();
    let id = WORLD.octree().ids(1).find(|&id| chunks[id as usize].index_counts[0] > 0).unwrap();
    let mut splits = Splits::new();
    split(&WORLD, WORLD.octree().key(id), &mut splits);
    let mut parts = drawn_parts(&WORLD, &splits);
    parts.retain(|&(_, part)| part == 0);
    assert!(open_edges(&WORLD, &parts) > 0);
}

#[test]
fn triangles_face_the_way_their_normals_point() {
    let (mut agreeing, mut total) = (0, 0);
    for [a, b, c] in WORLD.octree().ids(0).flat_map(|id| triangles(&WORLD, id, 0)) {
        let facing = (b.position_m() - a.position_m()).cross(c.position_m() - a.position_m());
        agreeing += u32::from(facing.normalize().dot(a.vertex.normal()) > 0.8);
        total += 1;
    }
    assert!(agreeing > total / 100 * 97, "{agreeing} of {total}");
}

#[test]
fn chunks_and_seams_agree_on_shared_vertices() {
    let octree = WORLD.octree();
    let normals_of = |level| {
        let mut normals = HashMap::new();
        for corner in corners(&WORLD, level) {
            assert_eq!(*normals.entry(corner.units).or_insert(corner.vertex.normal), corner.vertex.normal);
        }
        normals
    };
    let normals: Vec<_> = (0..octree.levels()).map(normals_of).collect();
    for id in 0..octree.ids(0).start {
        let level = usize::from(octree.key(id).level);
        for corner in (1..7).flat_map(|part| triangles(&WORLD, id, part)).flatten() {
            let is_in = |level: usize| normals[level].get(&corner.units) == Some(&corner.vertex.normal);
            assert!(is_in(level) || is_in(level - 1));
        }
    }
}
