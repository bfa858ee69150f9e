//! What the world says about its surface agrees with its triangles.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use terragaze_terrain::ChunkId;

use crate::{Corner, WORLD, corners, triangles};

fn children(id: ChunkId) -> Vec<ChunkId> {
    let key = WORLD.octree().key(id);
    let keys = (key.level > 0).then(|| key.children());
    keys.into_iter().flatten().filter_map(|child| WORLD.octree().id(child)).collect()
}

fn with_descendants(id: ChunkId) -> Vec<ChunkId> {
    children(id).into_iter().flat_map(with_descendants).chain([id]).collect()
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

#[test]
fn chunks_fill_the_buffers_in_order() {
    assert_eq!(WORLD.chunks().len(), WORLD.octree().chunk_count());
    let mut next = (0, 0);
    for chunk in WORLD.chunks() {
        assert_eq!((chunk.first_vertex, chunk.first_index), next);
        next = (next.0 + chunk.vertex_count, next.1 + chunk.index_counts.iter().sum::<u32>());
    }
    assert_eq!((next.0 as usize, u64::from(next.1)), (WORLD.vertices().len(), 3 * WORLD.triangles()));
}

#[test]
fn bounds_are_tight_around_a_chunk_and_its_descendants() {
    for (id, chunk) in (0..).zip(WORLD.chunks()) {
        let parts = with_descendants(id).into_iter().flat_map(|id| (0..7).map(move |part| (id, part)));
        let points =
            parts.flat_map(|(id, part)| triangles(&WORLD, id, part)).flatten().map(Corner::position_m);
        let bounds = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        assert_eq!(chunk.has_surface().then(|| chunk.bounds_m()), bounds, "chunk {id}");
    }
}

#[test]
fn errors_are_close_to_measured_distances() {
    assert!(WORLD.octree().ids(0).all(|id| WORLD.chunks()[id as usize].error_m() == 0.0));
    for level in 1..WORLD.octree().levels() {
        let id =
            WORLD.octree().ids(level).max_by_key(|&id| WORLD.chunks()[id as usize].index_counts[0]).unwrap();
        let surface: Vec<_> =
            triangles(&WORLD, id, 0).map(|triangle| triangle.map(Corner::position_m)).collect();
        let points = children(id).into_iter().flat_map(|child| triangles(&WORLD, child, 0)).step_by(7);
        let nearest_m =
            |point| surface.iter().map(|&triangle| distance_m(point, triangle)).fold(f32::INFINITY, f32::min);
        let squares: Vec<_> = points.map(|triangle| nearest_m(triangle[0].position_m()).powi(2)).collect();
        let measured_m = (squares.iter().sum::<f32>() / squares.len() as f32).sqrt();
        let error_m = WORLD.chunks()[id as usize].error_m();
        assert!(
            (0.8..1.25).contains(&(error_m / measured_m)),
            "level {level}: {error_m} m for {measured_m} m"
        );
    }
}

#[test]
fn solid_points_have_an_odd_number_of_triangles_above() {
    let surface = WORLD.octree().ids(0).flat_map(|id| triangles(&WORLD, id, 0));
    let surface: Vec<_> = surface.map(|triangle| triangle.map(Corner::position_m)).collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut overhung = 0;
    for _ in 0..200 {
        let place = Vec2::new(random.random_range(0.0..256.0), random.random_range(0.0..256.0));
        let near = surface.iter().filter(|triangle| triangle[0].xz().distance_squared(place) <= 2.0);
        let crossings_m: Vec<_> = near
            .filter(|triangle| {
                let is_left = |side: usize| {
                    (triangle[side].xz() - place).perp_dot(triangle[(side + 1) % 3].xz() - place) > 0.0
                };
                is_left(0) == is_left(1) && is_left(1) == is_left(2)
            })
            .map(|&[a, b, c]| {
                let normal = (b - a).cross(c - a);
                a.y - normal.xz().dot(place - a.xz()) / normal.y
            })
            .collect();
        overhung += u32::from(crossings_m.len() > 1);
        for step in -4..1030 {
            let point = Vec3::new(place.x, step as f32 / 4.0, place.y);
            if WORLD.is_solid(point) != (crossings_m.iter().filter(|&&y_m| y_m > point.y).count() % 2 == 1) {
                assert!(surface.iter().any(|&triangle| distance_m(point, triangle) < 0.25), "{point}");
            }
        }
    }
    assert!(overhung > 0);
}

#[test]
fn tops_bound_the_surface_closely() {
    let mut highest_m = [[0.0_f32; 64]; 64];
    for point in corners(&WORLD, 0).map(Corner::position_m) {
        for nudge in [Vec2::ONE, -Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            let square = ((point.xz() + nudge / 2048.0) / 4.0).as_usizevec2().map(|at| at.min(63));
            highest_m[square.y][square.x] = highest_m[square.y][square.x].max(point.y);
        }
    }
    for (z, row) in highest_m.iter().enumerate() {
        for (x, &top_m) in row.iter().enumerate() {
            assert_eq!(WORLD.top_m(4.0 * x as f32 + 0.1, 4.0 * z as f32 + 3.9), top_m);
        }
    }
    assert_eq!(WORLD.top_m(-50.0, f32::INFINITY), highest_m[63][0]);
}
