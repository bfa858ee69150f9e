//! 62³ voxels, from their values to merged quads, against binary-greedy-meshing.

use std::collections::BTreeSet;

use binary_greedy_meshing::{Mesher, compute_opaque_mask, pad_linearize};
use glam::{UVec3, Vec3};
use terragaze_voxel::{VoxelGrid, quads};

use crate::race::{Comparison, race};

const SIDE: usize = 62;

fn ball(at: Vec3) -> u8 {
    (at.distance(Vec3::splat(30.5)) < 31.0).into()
}

/// With caves, in four strata.
fn hills(at: Vec3) -> u8 {
    let height = 34.0 + 12.0 * (at.x / 9.0).sin() * (at.z / 11.0).cos() + 3.0 * ((at.x + at.z) / 4.0).sin();
    let is_cave = (at.x / 6.0).sin() + (at.y / 5.0).sin() + (at.z / 7.0).cos() > 1.6;
    if at.y < height && !is_cave { 1 + (at.y / 16.0) as u8 } else { 0 }
}

pub fn measure() -> Vec<Comparison> {
    vec![compare("a ball", ball), compare("hills", hills)]
}

fn compare(name: &str, value_at: fn(Vec3) -> u8) -> Comparison {
    let (mut grid, mut padded) = (VoxelGrid::new(UVec3::splat(SIDE as u32)), vec![0; Mesher::<SIDE>::CS_P3]);
    for [x, y, z] in (0..SIDE.pow(3)).map(|k| [k % SIDE, k / SIDE % SIDE, k / SIDE / SIDE]) {
        let cell = UVec3::new(x as u32, y as u32, z as u32);
        grid.set(cell, value_at(cell.as_vec3()));
        padded[pad_linearize::<SIDE>(x, y, z)] = grid.get(cell).into();
    }
    let (mut mesher, no_glass) = (Mesher::<SIDE>::new(), vec![0; Mesher::<SIDE>::CS_P2]);
    let ours = || quads(&grid, &grid.occupied(), true);
    let mut peer = || {
        mesher.clear();
        mesher.fast_mesh(&padded, &compute_opaque_mask::<SIDE>(&padded, &BTreeSet::new()), &no_glass);
        mesher.quads.iter().map(Vec::len).sum()
    };
    let [our_best, peer] = race(2000, [&mut || ours().len(), &mut peer]);
    let faces: u64 = ours().iter().map(|quad| u64::from(quad.size[0] * quad.size[1])).sum();
    assert_eq!(faces, mesher.quads.iter().flatten().map(|quad| quad.width() * quad.height()).sum::<u64>());
    Comparison {
        job: format!(
            "Greedy meshing of {name}: {faces} faces in {} quads, and the peer's {}",
            our_best.count, peer.count
        ),
        peer: "binary-greedy-meshing",
        ours_s: our_best.seconds,
        peer_s: peer.seconds,
        target_ratio: 2.0,
    }
}
