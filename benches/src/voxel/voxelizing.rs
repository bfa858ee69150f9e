//! A lumpy ball of 70,000 triangles, against Open3D for its surface and parry3d for its solid.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};
use parry3d::transformation::voxelization::{FillMode, VoxelValue, VoxelizedVolume};
use terragaze_voxel::{TriangleMesh, VoxelizeOptions, voxelize};

use crate::{
    python::Python,
    race::{Comparison, race_in_cpu_time},
};

const RINGS: u32 = 140;
const SECTORS: u32 = 250;

fn lumpy_ball() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let ring_points = (0..RINGS * SECTORS).map(|k| {
        let (down, around) =
            ((k / SECTORS + 1) as f32 / (RINGS + 1) as f32 * PI, (k % SECTORS) as f32 / SECTORS as f32 * TAU);
        Vec3::new(down.sin() * around.cos(), down.cos(), down.sin() * around.sin())
    });
    let positions = ring_points.chain([Vec3::Y, -Vec3::Y]).map(|at| {
        let lumps = (4.0 * at.x + 1.0).sin() * (5.0 * at.y).cos() + (6.0 * at.z).sin() * (3.0 * at.x).cos();
        Quat::from_scaled_axis(Vec3::new(0.4, 0.7, 0.2)) * at * (1.0 + 0.15 * lumps)
    });
    let (at, mut triangles) = (|ring: u32, sector: u32| ring * SECTORS + sector % SECTORS, Vec::new());
    for sector in 0..SECTORS {
        triangles.push([RINGS * SECTORS, at(0, sector + 1), at(0, sector)]);
        triangles.push([RINGS * SECTORS + 1, at(RINGS - 1, sector), at(RINGS - 1, sector + 1)]);
    }
    for (ring, sector) in (0..(RINGS - 1) * SECTORS).map(|k| (k / SECTORS, k % SECTORS)) {
        let [a, b, c, d] =
            [at(ring, sector), at(ring, sector + 1), at(ring + 1, sector + 1), at(ring + 1, sector)];
        triangles.extend([[a, b, c], [a, c, d]]);
    }
    (positions.collect(), triangles)
}

pub fn measure() -> Vec<Comparison> {
    let (positions, triangles) = lumpy_ball();
    let mesh = TriangleMesh::new(positions.clone(), &triangles);
    let points: Vec<_> = positions.iter().map(|at| at.to_array().into()).collect();
    let coordinates = positions.iter().flat_map(Vec3::to_array).flat_map(f32::to_ne_bytes);
    let bytes: Vec<u8> =
        coordinates.chain(triangles.as_flattened().iter().flat_map(|it| it.to_ne_bytes())).collect();
    let mut open3d = Python::start(
        include_str!("../../open3d_peer/voxelize.py"),
        &[positions.len(), triangles.len()],
        &bytes,
    );

    let mut rows = Vec::new();
    for resolution in [256, 512] {
        let ours = |solid| {
            let options = VoxelizeOptions { solid, ..VoxelizeOptions::surface(resolution) };
            voxelize(&mesh, &options, &|_, _| ()).expect("the ball is closed").voxels as usize
        };
        let mut add = |kind, peer, [ours_s, peer_s]: [f64; 2], voxels: usize, theirs: usize| {
            assert!(voxels.abs_diff(theirs) < voxels / 50, "we made {voxels} voxels and {peer} {theirs}");
            let job = format!("{kind}, {resolution}³: {voxels} voxels, and the peer {theirs}");
            rows.push(Comparison { job, peer, ours_s, peer_s, target_ratio: 10.0 });
        };
        if let Some(open3d) = &mut open3d {
            let best =
                race_in_cpu_time(12, [&mut || ours(false), &mut || open3d.ask(&resolution.to_string())]);
            add("Surface", "Open3D", best.map(|side| side.seconds), best[0].count, best[1].count);
        }
        // Counting parry's voxels is not part of its job, so it is done once, untimed.
        let parry = || VoxelizedVolume::voxelize(&points, &triangles, resolution, FillMode::default(), false);
        let theirs = filled(&parry());
        let best =
            race_in_cpu_time(3, [&mut || ours(true), &mut || (std::hint::black_box(parry()), theirs).1]);
        add("Solid", "parry3d", best.map(|side| side.seconds), best[0].count, theirs);
    }
    rows
}

fn filled(volume: &VoxelizedVolume) -> usize {
    let [x, y, z] = volume.resolution();
    let values = (0..x * y * z).map(|k| volume.voxel(k % x, k / x % y, k / x / y));
    values.filter(|&value| value != VoxelValue::PrimitiveOutsideSurface).count()
}
