//! A scene's voxels.

use std::path::Path;

use glam::{UVec3, Vec2};
use terragaze_terrain::{Progress, Simd};

use super::{Cloud, Contents, Form, Scene, castle, noise::Noise};
use crate::{
    Model, Paint, VoxelError, VoxelGrid, VoxelModel, VoxelizeOptions,
    colour::{to_linear, to_srgb},
    palette_of, voxelize,
};

/// Of the ball's radius, the part over which a cloud thins out.
const RIM: f32 = 0.3;
/// Short of 1, which would be a surface.
const DENSEST: f32 = 0.9999;

impl Scene {
    pub fn voxels(&self, progress: &Progress) -> Result<VoxelModel, VoxelError> {
        self.check()?;
        let options = |solid| VoxelizeOptions { solid, ..VoxelizeOptions::surface(self.resolution) };
        match &self.contents {
            Contents::Castle {} => Ok(castle::voxels(self.resolution, progress)),
            Contents::Model { file, solid } => from_file(file, options(*solid), progress),
            Contents::Cloud(cloud) => {
                let bound = cloud.within.as_ref().map(|file| from_file(file, options(true), &|_, _| ()));
                Ok(fill(cloud, self.resolution, bound.transpose()?, progress))
            }
        }
    }
}

fn from_file(path: &Path, options: VoxelizeOptions, progress: &Progress) -> Result<VoxelModel, VoxelError> {
    match Model::read(path, false)? {
        Model::Voxels(voxels) => Ok(voxels),
        Model::Mesh(mesh) => Ok(voxelize(&mesh, &options, progress)?.model),
    }
}

/// A voxel's value is its density.
fn fill(cloud: &Cloud, resolution: u32, bound: Option<VoxelModel>, progress: &Progress) -> VoxelModel {
    let size = bound.as_ref().map_or(UVec3::splat(resolution), |bound| bound.grid.size());
    let (side, simd) = (size.max_element(), Simd::widest());
    let (noise, cells) = (Noise::new(cloud, side), bound.as_ref().map(|bound| bound.grid.occupied()));
    // In radii of the ball.
    let from_centre =
        |axis: usize, at: u32| (2 * at + 1) as f32 / side as f32 - size[axis] as f32 / side as f32;
    let squares: Vec<f32> = (0..size.x).map(|x| from_centre(0, x).powi(2)).collect();
    let rim = if cells.is_some() { 0.0 } else { 1.0 };

    let fill_row = |[y, z]: [u32; 2], row: &mut [u8]| {
        let across = Vec2::new(from_centre(1, y), from_centre(2, z)).length_squared();
        let is_inside = |x: usize| match &cells {
            Some(cells) => cells.contains(UVec3::new(x as u32, y, z)),
            None => squares[x] + across < 1.0,
        };
        let Some(first) = (0..row.len()).position(is_inside) else { return };
        let xs = first..(0..row.len()).rposition(is_inside).unwrap_or(first) + 1;
        let mut sums = vec![0.0; row.len()];
        simd.run(
            #[inline(always)]
            || {
                match cloud.form {
                    Form::Uniform => {}
                    Form::Noise => noise.add(&mut sums, xs.clone(), [y, z], |octave| octave),
                    Form::Sphere | Form::Turbulence => noise.add(&mut sums, xs.clone(), [y, z], f32::abs),
                }
                // The density is `base + gain * noise - by_radius * radius - thinning * (nearness to the rim)²`.
                let [base, gain, by_radius, thinning] = match cloud.form {
                    Form::Uniform => [1.0, 0.0, 0.0, 0.0],
                    Form::Noise => [3.0 * (cloud.cover - 0.5), 3.5, 0.0, 2.5 * rim],
                    Form::Turbulence => [2.0 * (cloud.cover - 0.5) - 0.75, 2.6, 0.0, 2.2 * rim],
                    Form::Sphere => [25.0 * (0.4 + 0.5 * cloud.cover), 25.0 * 0.36, 25.0, 0.0],
                };
                for ((value, sum), square) in
                    row[xs.clone()].iter_mut().zip(&sums[first..]).zip(&squares[first..])
                {
                    let radius = (square + across).sqrt();
                    let nearness = (radius - (1.0 - RIM)).max(0.0) / RIM;
                    let density = base + gain * sum - by_radius * radius - thinning * nearness * nearness;
                    // Adding 2²³ leaves the rounded number in the lowest bits, which is faster than a cast.
                    *value = (density.clamp(0.0, 1.0) * 255.0 + 8_388_608.0).to_bits() as u8;
                }
            },
        );
        if cells.is_some() {
            xs.filter(|&x| !is_inside(x)).for_each(|x| row[x] = 0);
        }
    };

    let [thin, dense] = cloud.colours.map(to_linear);
    let palette = palette_of((1..=255).map(|value| value as f32 / 255.0).map(|share| Paint {
        colour: to_srgb(thin.lerp(dense, share)),
        opacity: (-(-cloud.density * share / side as f32).exp_m1()).min(DENSEST),
        glow: cloud.glow[0] + (cloud.glow[1] - cloud.glow[0]) * share * share,
    }));
    let grid = VoxelGrid::from_rows(size, fill_row, progress);
    match bound {
        Some(bound) => VoxelModel { grid, palette, ..bound },
        None => VoxelModel::new(grid, palette),
    }
}
