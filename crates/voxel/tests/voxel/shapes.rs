//! Models that the tests make.

use std::{collections::BTreeSet, f32::consts::TAU};

use glam::{UVec3, Vec3};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use terragaze_voxel::{
    Method, Paint, Srgb, TriangleMesh, VoxelGrid, VoxelModel, VoxelizeOptions, Voxelized, palette_of,
    voxelize,
};

pub fn random(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn all_cells(size: UVec3) -> impl Iterator<Item = UVec3> {
    (0..size.element_product()).map(move |k| UVec3::new(k % size.x, k / size.x % size.y, k / size.x / size.y))
}

/// Each value has a colour of its own.
pub fn model(size: UVec3, mut value: impl FnMut(UVec3) -> u8) -> VoxelModel {
    let mut grid = VoxelGrid::new(size);
    all_cells(size).for_each(|cell| grid.set(cell, value(cell)));
    let palette =
        palette_of((1..=255).map(|value: u8| Paint::opaque([value, !value, value.wrapping_mul(77)])));
    VoxelModel::new(grid, palette)
}

pub fn cells(model: &VoxelModel) -> BTreeSet<[u32; 3]> {
    model.grid.occupied().cells().map(Into::into).collect()
}

pub fn colour(model: &VoxelModel, cell: impl Into<UVec3>) -> Srgb {
    model.palette[usize::from(model.grid.get(cell.into()))].colour
}

pub fn voxels(mesh: &TriangleMesh, resolution: u32, method: Method, solid: bool) -> Voxelized {
    let options = VoxelizeOptions { method, solid, ..VoxelizeOptions::surface(resolution) };
    voxelize(mesh, &options, &|_, _| ()).unwrap()
}

pub fn mesh(triangles: &[[Vec3; 3]]) -> TriangleMesh {
    let indices: Vec<_> = (0..triangles.len() as u32).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    TriangleMesh::new(triangles.as_flattened().to_vec(), &indices)
}

pub fn cuboid(low: Vec3, high: Vec3) -> Vec<[Vec3; 3]> {
    let corner = |k: u32| Vec3::select(glam::BVec3::new(k & 1 > 0, k & 2 > 0, k & 4 > 0), high, low);
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]).collect()
}

pub fn torus(steps: u32) -> Vec<[Vec3; 3]> {
    let point = |i: u32, j: u32| {
        let [around, across] = [i, j].map(|k| (k % steps) as f32 / steps as f32 * TAU);
        let radius = 1.0 + 0.4 * across.cos();
        Vec3::new(radius * around.cos(), 0.4 * across.sin(), radius * around.sin())
    };
    let quads = (0..steps * steps).map(|k| (k / steps, k % steps));
    quads
        .map(|(i, j)| [point(i, j), point(i, j + 1), point(i + 1, j + 1), point(i + 1, j)])
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .collect()
}
