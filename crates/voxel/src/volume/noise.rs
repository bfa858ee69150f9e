//! Octaves of gradient noise, a row of voxels at a time.

use std::ops::Range;

use glam::{IVec3, Vec2, Vec3};
use terragaze_terrain::mix;

use super::Cloud;

pub struct Noise {
    octaves: Vec<Octave>,
}

/// Noise is separable: between two lattice points in x, a row is four numbers times four fixed curves.
struct Octave {
    seed: u32,
    amplitude: f32,
    cells_per_voxel: f32,
    offset: Vec3,
    /// Each lattice cell that holds voxels, with those voxels.
    runs: Vec<(i32, Range<usize>)>,
    /// For each x, the weights of the far end's value, and of the near and far ends' slopes.
    curves: [Vec<f32>; 3],
}

fn fade(t: f32) -> f32 {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

impl Noise {
    /// Octaves whose waves would be shorter than two voxels are left out.
    pub fn new(cloud: &Cloud, resolution: u32) -> Self {
        let octaves = (0..cloud.octaves).map(|octave| {
            let (seed, doubling) =
                (mix(cloud.seed.wrapping_mul(16).wrapping_add(octave + 1)), (1 << octave) as f32);
            let cells_per_voxel = cloud.waves * doubling / resolution as f32;
            // So that the octaves do not share their zeros.
            let offset = gradient(seed, IVec3::NEG_ONE) + 1.0;
            let places: Vec<f32> =
                (0..resolution).map(|x| (x as f32 + 0.5) * cells_per_voxel + offset.x).collect();
            let mut start = 0;
            let runs = places.chunk_by(|a, b| a.floor() == b.floor()).map(|run| {
                start += run.len();
                (run[0] as i32, start - run.len()..start)
            });
            let curve = |shape: fn(f32) -> f32| places.iter().map(|place| shape(place.fract())).collect();
            let curves = [curve(fade), curve(|t| t * (1.0 - fade(t))), curve(|t| (t - 1.0) * fade(t))];
            Octave { seed, amplitude: 1.0 / doubling, cells_per_voxel, offset, runs: runs.collect(), curves }
        });
        Self { octaves: octaves.take_while(|octave| octave.cells_per_voxel <= 0.5).collect() }
    }

    /// Adds each octave, after `shape`, to the voxels `xs` of a row.
    #[inline(always)]
    pub fn add(&self, row: &mut [f32], xs: Range<usize>, [y, z]: [u32; 2], shape: impl Fn(f32) -> f32) {
        for octave in &self.octaves {
            let at = (Vec3::new(0.0, y as f32, z as f32) + 0.5) * octave.cells_per_voxel + octave.offset;
            let (cell, [fy, fz]) = (at.as_ivec3(), [at.y, at.z].map(f32::fract));
            let corners = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dy, dz)| {
                let [from_y, from_z] = [fy - dy as f32, fz - dz as f32];
                let weight = (1.0 - fade(from_y.abs())) * (1.0 - fade(from_z.abs())) * octave.amplitude;
                (cell + IVec3::new(0, dy, dz), from_y, from_z, weight)
            });
            // The value and the slope along x.
            let end = |x: i32| {
                corners.iter().fold(Vec2::ZERO, |sum, &(corner, from_y, from_z, weight)| {
                    let gradient = gradient(octave.seed, corner.with_x(x));
                    sum + Vec2::new(gradient.y * from_y + gradient.z * from_z, gradient.x) * weight
                })
            };
            let mut known = None;
            for (x, run) in octave.runs.iter().filter(|(_, run)| run.start < xs.end && xs.start < run.end) {
                // A cell is at least two voxels wide, so none is skipped.
                let (near, far) = (known.unwrap_or_else(|| end(*x)), end(x + 1));
                known = Some(far);
                let run = run.start..run.end.min(xs.end);
                let [fades, nears, fars] = octave.curves.each_ref().map(|curve| &curve[run.clone()]);
                for (((sum, fade), a), b) in row[run.clone()].iter_mut().zip(fades).zip(nears).zip(fars) {
                    *sum += shape(near.x + (far.x - near.x) * fade + near.y * a + far.y * b);
                }
            }
        }
    }
}

/// Each component is within -1..1.
#[inline(always)]
fn gradient(seed: u32, point: IVec3) -> Vec3 {
    let bits = mix(seed ^ (point.x.wrapping_add(point.y << 11).wrapping_add(point.z << 22) as u32)) as i32;
    IVec3::new(bits >> 22, (bits << 10) >> 22, (bits << 20) >> 22).as_vec3() / 512.0
}
