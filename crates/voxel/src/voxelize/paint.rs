//! The colour of each surface voxel.

use glam::{UVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{Method, Sampling, Walk, raster::View};
use crate::{
    CellSet, Srgb, Triangle, TriangleMesh,
    colour::to_srgb,
    grid::Mask,
    mesh::{blend, nearest_weights},
};

/// In the order of [`CellSet::cells`].
pub fn colours(walk: &Walk, surface: &CellSet) -> Vec<Srgb> {
    let ranks = Ranks::new(surface);
    if walk.options.method == Method::Raster {
        mean_of_fragments(walk, &ranks)
    } else {
        nearest(walk, &ranks)
    }
}

/// The colour of the surface's nearest point to the voxel's centre, so that materials never mix.
fn nearest(walk: &Walk, ranks: &Ranks) -> Vec<Srgb> {
    let mut best = vec![(f32::INFINITY, Vec3::ZERO, Triangle { corners: [0; 3], material: 0 }); ranks.count];
    walk.visit(|triangle, cell| {
        let (weights, distance) =
            nearest_weights(walk.snapped.corners_in_voxels(triangle), cell.as_vec3() + 0.5);
        let best = &mut best[ranks.of(cell)];
        if distance < best.0 {
            *best = (distance, weights, *triangle);
        }
    });
    let mesh = walk.snapped.mesh;
    best.par_iter()
        .map(|(_, weights, triangle)| to_srgb(mesh.colour_at(triangle, *weights, Vec2::ZERO)))
        .collect()
}

fn mean_of_fragments(walk: &Walk, ranks: &Ranks) -> Vec<Srgb> {
    let (snapped, mut sums) = (walk.snapped, vec![Vec4::ZERO; ranks.count]);
    walk.triangles(|triangle| {
        for view in (0..3).filter_map(|axis| View::new(snapped.corners(triangle), axis)) {
            let steps = view.weight_steps();
            // A view that is nearly edge on smears the texture over a pixel, so it counts for less.
            let corners = snapped.corners_in_voxels(triangle);
            let weight =
                1.0 / blend(corners, steps[0]).cross(blend(corners, steps[1])).length_squared().max(1.0);
            let weight = weight.max(1e-6);
            view.fragments(snapped.size, |cell, weights| {
                let colour = fragment(snapped.mesh, triangle, weights, steps, walk.options.sampling);
                sums[ranks.of(cell)] += colour.extend(1.0) * weight;
            });
        }
    });
    sums.into_iter().map(|sum| to_srgb(sum.truncate() / sum.w)).collect()
}

fn fragment(
    mesh: &TriangleMesh,
    triangle: &Triangle,
    weights: Vec3,
    steps: [Vec3; 2],
    sampling: Sampling,
) -> Vec3 {
    match sampling {
        Sampling::Filtered => {
            // The pixel's narrower side, as the wider one may reach far beyond the voxel.
            let [a, b] = steps.map(|step| blend(triangle.at(&mesh.uvs), step));
            mesh.colour_at(triangle, weights, if a.length_squared() < b.length_squared() { a } else { b })
        }
        Sampling::Multisampled => {
            let samples = (0..16).map(|k| {
                // No two share a row or a column. Each is kept on the triangle, and so on its part of an atlas.
                let [across, up] = [k, k * 7 % 16].map(|place| (place as f32 - 7.5) / 16.0);
                let weights = (weights + steps[0] * across + steps[1] * up).max(Vec3::ZERO);
                mesh.colour_at(triangle, weights / weights.element_sum(), Vec2::ZERO)
            });
            samples.sum::<Vec3>() / 16.0
        }
    }
}

/// Each cell's place in the order of a set that was built by inserting, and so shares no bricks.
struct Ranks<'a> {
    cells: &'a CellSet,
    /// For each word of each brick in the pool.
    before: Vec<[u32; 8]>,
    count: usize,
}

impl<'a> Ranks<'a> {
    fn new(cells: &'a CellSet) -> Self {
        let (mut before, mut count) = (vec![[0; 8]; cells.pool().len()], 0);
        for place in cells.places() {
            before[cells.table()[place] as usize] = cells.brick(place).0.map(|word| {
                count += word.count_ones();
                count - word.count_ones()
            });
        }
        Self { cells, before, count: count as usize }
    }

    fn of(&self, cell: UVec3) -> usize {
        let (id, (z, bit)) = (self.cells.table()[self.cells.place_of(cell)] as usize, Mask::locate(cell));
        (self.before[id][z] + (self.cells.pool()[id].0[z] & (bit - 1)).count_ones()) as usize
    }
}
