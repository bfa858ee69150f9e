//! A fully morphed chunk looks like its parent.

use std::collections::HashMap;

use glam::{IVec3, Vec3};
use terragaze_stats::quantile;
use terragaze_terrain::{MAX_MORPH_CELLS, POSITION_UNITS_PER_CELL};

use crate::{Corner, RUGGED, WORLD, children, corners, distance_m, triangles};

/// One level's triangles, by the cell that their centre is in.
struct Surface {
    cell_m: f32,
    cells: HashMap<IVec3, Vec<[Corner; 3]>>,
}

impl Surface {
    fn of(level: u8) -> Self {
        let mut surface = Self { cell_m: (1 << level) as f32, cells: HashMap::new() };
        for triangle in WORLD.octree().ids(level).flat_map(|id| triangles(&WORLD, id, 0)) {
            let cell = (centre(triangle.map(Corner::position_m)) / surface.cell_m).as_ivec3();
            surface.cells.entry(cell).or_default().push(triangle);
        }
        surface
    }

    /// The nearest triangle within about a cell, and its distance.
    fn nearest(&self, point_m: Vec3) -> Option<(f32, [Corner; 3])> {
        let around =
            (0..27).map(|n| (point_m / self.cell_m).as_ivec3() + IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
        let near = around.filter_map(|cell| self.cells.get(&cell)).flatten();
        near.map(|&triangle| (distance_m(point_m, triangle.map(Corner::position_m)), triangle))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// At most 1.
    fn distance_cells(&self, point_m: Vec3) -> f32 {
        self.nearest(point_m).map_or(1.0, |(distance_m, _)| (distance_m / self.cell_m).min(1.0))
    }
}

fn centre(triangle: [Vec3; 3]) -> Vec3 {
    triangle.into_iter().sum::<Vec3>() / 3.0
}

fn morphed_m(corner: Corner, level: u8) -> Vec3 {
    corner.position_m() + (corner.morph.move_units() << level).as_vec3() / POSITION_UNITS_PER_CELL as f32
}

fn rms(values: impl Iterator<Item = f32>) -> f32 {
    let (count, sum) =
        values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + f64::from(value).powi(2)));
    (sum / count).sqrt() as f32
}

#[test]
fn morphed_triangles_lie_on_the_parent_level() {
    for level in 0..WORLD.octree().levels() - 1 {
        let parent = Surface::of(level + 1);
        let all = WORLD.octree().ids(level).flat_map(|id| triangles(&WORLD, id, 0));
        let sample: Vec<_> = all.step_by((32 >> (2 * level)) + 1).collect();
        let distances = |point: &dyn Fn([Corner; 3]) -> Vec3| -> Vec<f32> {
            sample.iter().map(|&triangle| parent.distance_cells(point(triangle))).collect()
        };
        let vertices = distances(&|triangle| morphed_m(triangle[0], level));
        let before = distances(&|triangle| centre(triangle.map(Corner::position_m)));
        let after = distances(&|triangle| centre(triangle.map(|corner| morphed_m(corner, level))));
        let [before, after] =
            [before, after].map(|cells| [0.5, 0.99].map(|share| quantile(cells.clone(), share)));
        println!(
            "level {level}: median and 99th percentile {before:.4?} before, {after:.4?} after, in parent \
             cells"
        );
        assert!(quantile(vertices, 0.995) < 0.002, "level {level}");
        assert!(after[0] < before[0] / 8.0 && after[1] < before[1] / 2.0, "level {level}");
    }
}

#[test]
fn morph_normals_are_what_the_parent_is_shaded_with() {
    let parent = Surface::of(1);
    let angles_deg = corners(&WORLD, 0).step_by(101).filter_map(|corner| {
        let point_m = morphed_m(corner, 0);
        let (_, triangle) = parent.nearest(point_m)?;
        let weighted = (0..3).map(|at| {
            let [b, c] = [1, 2].map(|next| triangle[(at + next) % 3].position_m() - point_m);
            triangle[at].vertex.normal() * b.cross(c).length()
        });
        Some(weighted.sum::<Vec3>().angle_between(corner.morph.normal()).to_degrees())
    });
    assert!(quantile(angles_deg, 0.99) < 1.0);
}

#[test]
fn moves_are_limited_and_the_coarsest_level_has_none() {
    assert_eq!(WORLD.morphs().len(), WORLD.vertices().len());
    let longest =
        RUGGED.morphs().iter().map(|morph| morph.move_units().as_vec3().length()).fold(0.0, f32::max);
    assert!(
        (0.99..=1.0).contains(&(longest / (MAX_MORPH_CELLS * POSITION_UNITS_PER_CELL) as f32)),
        "{longest}"
    );
    for Corner { vertex, morph, .. } in corners(&WORLD, WORLD.octree().levels() - 1) {
        assert_eq!((morph.offset, morph.normal), ([0; 3], vertex.normal));
    }
}

#[test]
fn the_change_of_shading_is_that_of_the_children() {
    for (id, chunk) in (0..).zip(WORLD.chunks()) {
        let corners = children(id).into_iter().flat_map(|child| {
            triangles(&WORLD, child, 0).flatten().map(move |corner| ((child, corner.units), corner))
        });
        let vertices: HashMap<_, _> = corners.collect();
        let angles_deg = vertices
            .values()
            .map(|corner| corner.vertex.normal().angle_between(corner.morph.normal()).to_degrees());
        let expected_deg = if vertices.is_empty() { 0.0 } else { rms(angles_deg) };
        assert!((chunk.shading_change_deg() - expected_deg).abs() <= 0.005 * expected_deg, "chunk {id}");
    }
}
