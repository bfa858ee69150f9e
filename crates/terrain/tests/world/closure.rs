//! Every balanced cut is one closed, consistently wound surface.

use std::collections::{HashMap, HashSet};

use glam::{IVec3, UVec3};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use terragaze_terrain::{ChunkId, ChunkKey, FACES, POSITION_UNITS_PER_CELL, Preset, World, WorldSpec};

use crate::{Corner, RUGGED, WORLD, bake, corners, triangles};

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
/// Two corners are the same only if `moved` takes them to the same place.
fn open_edges(world: &World, parts: &[(ChunkId, usize)], moved: impl Fn(ChunkId, Corner) -> IVec3) -> usize {
    let mut balance = HashMap::<_, i32>::new();
    for &(id, part) in parts {
        for triangle in triangles(world, id, part) {
            let corners = triangle.map(|corner| (corner.units.to_array(), moved(id, corner).to_array()));
            for side in 0..3 {
                let (from, to) = (corners[side], corners[(side + 1) % 3]);
                *balance.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
            }
        }
    }
    let size = UVec3::from(world.spec().size_m) * POSITION_UNITS_PER_CELL;
    let in_wall = |from: &[u32; 3], to: &[u32; 3]| {
        [0, 2].into_iter().any(|axis| from[axis] == to[axis] && [0, size[axis]].contains(&from[axis]))
    };
    balance.iter().filter(|((from, to), balance)| **balance != 0 && !in_wall(&from.0, &to.0)).count()
}

fn unmoved(_: ChunkId, _: Corner) -> IVec3 {
    IVec3::ZERO
}

/// In 1/256: 1 at a corner that touches a coarser chunk, 0 at one that touches a finer, and otherwise anything
/// that the chunks around it agree on.
fn corner_weight(world: &World, splits: &Splits, corner: ChunkKey) -> i64 {
    let around = (0..8).map(|n| corner.shifted(-IVec3::new(n & 1, n >> 1 & 1, n >> 2)));
    let has_surface =
        |key| world.octree().id(key).is_some_and(|id| world.chunks()[id as usize].has_surface());
    if around.clone().any(|key| splits.contains(&key)) {
        0
    } else if around.map(ChunkKey::parent).any(|parent| has_surface(parent) && !splits.contains(&parent)) {
        256
    } else {
        i64::from(corner.position.dot(IVec3::new(71, 113, 197)) % 257)
    }
}

/// The move that a renderer gives a corner, in position units of level 0.
fn morphed(world: &World, splits: &Splits) -> impl Fn(ChunkId, Corner) -> IVec3 {
    let corner_of = |n: i32| IVec3::new(n & 1, n >> 1 & 1, n >> 2);
    let weights: Vec<[i64; 8]> = (0..world.chunks().len() as ChunkId)
        .map(|id| world.octree().key(id))
        .map(|key| std::array::from_fn(|n| corner_weight(world, splits, key.shifted(corner_of(n as i32)))))
        .collect();
    move |id, Corner { vertex, morph, .. }| {
        let level = world.octree().key(id).level;
        if morph.is_fine_side() {
            return morph.move_units() << (level - 1);
        }
        let position = IVec3::from(vertex.position.map(i32::from));
        let nearness = |n| (32_768 - (position - corner_of(n) * 32_768).abs()).as_i64vec3().element_product();
        let weight = (0..8).map(|n| weights[id as usize][n as usize] * nearness(n)).sum::<i64>() >> 45;
        (morph.move_units() * weight as i32 / 256) << level
    }
}

#[test]
fn random_balanced_cuts_have_no_open_edge_still_or_morphed() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut faces_seen = HashSet::new();
    let caves = bake(&WorldSpec { size_m: [160, 256, 128], levels: 3, ..Preset::Caves.into() });
    for world in [&*WORLD, &*RUGGED, &caves] {
        for cut in 0..12 {
            let splits = random_splits(world, &mut random);
            let parts = drawn_parts(world, &splits);
            // Corners must also agree before they move, so this holds for the still cut too.
            assert_eq!(open_edges(world, &parts, morphed(world, &splits)), 0, "cut {cut} of {world:?}");
            let filled = parts.iter().filter(|&&(id, part)| triangles(world, id, part).next().is_some());
            faces_seen.extend(filled.map(|&(_, part)| part));
        }
    }
    assert_eq!(faces_seen.len(), 7, "the cuts must use seams on every face");
}

#[test]
fn a_cut_is_open_without_its_seams_or_their_morphs() {
    let chunks = WORLD.chunks();
    let id = WORLD.octree().ids(1).find(|&id| chunks[id as usize].index_counts[0] > 0).unwrap();
    let mut splits = Splits::new();
    split(&WORLD, WORLD.octree().key(id), &mut splits);
    let mut parts = drawn_parts(&WORLD, &splits);
    let moved = morphed(&WORLD, &splits);
    let seams_unmoved = |id, corner: Corner| moved(id, corner) * i32::from(!corner.morph.is_fine_side());
    assert!(open_edges(&WORLD, &parts, seams_unmoved) > 0);
    parts.retain(|&(_, part)| part == 0);
    assert!(open_edges(&WORLD, &parts, unmoved) > 0);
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
    let data = |corner: Corner| (corner.vertex.normal, corner.morph.move_units(), corner.morph.normal);
    let data_of = |level| {
        let mut by_place = HashMap::new();
        for corner in corners(&WORLD, level) {
            assert!(!corner.morph.is_fine_side());
            assert_eq!(*by_place.entry(corner.units).or_insert(data(corner)), data(corner));
        }
        by_place
    };
    let levels: Vec<_> = (0..octree.levels()).map(data_of).collect();
    for id in 0..octree.ids(0).start {
        for corner in (1..7).flat_map(|part| triangles(&WORLD, id, part)).flatten() {
            let level = usize::from(octree.key(id).level) - usize::from(corner.morph.is_fine_side());
            assert_eq!(levels[level].get(&corner.units), Some(&data(corner)));
        }
    }
}
