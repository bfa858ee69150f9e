//! What the world says about its surface agrees with its triangles.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use terragaze_terrain::ChunkId;

use crate::{Corner, WORLD, children, corners, distance_m, triangles};

fn with_descendants(id: ChunkId) -> Vec<ChunkId> {
    children(id).into_iter().flat_map(with_descendants).chain([id]).collect()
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
            (0.9..1.1).contains(&(error_m / measured_m)),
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
fn the_height_map_bounds_the_surface_closely() {
    let mut spans_m = [[(f32::INFINITY, 0.0_f32); 64]; 64];
    for point in corners(&WORLD, 0).map(Corner::position_m) {
        for nudge in [Vec2::ONE, -Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            let square = ((point.xz() + nudge / 2048.0) / 4.0).as_usizevec2().map(|at| at.min(63));
            let span_m = &mut spans_m[square.y][square.x];
            *span_m = (span_m.0.min(point.y), span_m.1.max(point.y));
        }
    }
    for (z, row) in spans_m.iter().enumerate() {
        for (x, &span_m) in row.iter().enumerate() {
            let (x_m, z_m) = (4.0 * x as f32 + 0.1, 4.0 * z as f32 + 3.9);
            assert_eq!((WORLD.solid_below_m(x_m, z_m), WORLD.top_m(x_m, z_m)), span_m);
            assert!(WORLD.is_solid(Vec3::new(x_m, span_m.0 - 0.01, z_m)));
        }
    }
    assert_eq!(WORLD.top_m(-50.0, f32::INFINITY), spans_m[63][0].1);
    assert_eq!([WORLD.solid_below_m(-0.1, 9.0), WORLD.solid_below_m(9.0, 256.1)], [0.0; 2]);
}

#[test]
fn probes_cover_a_chunk_from_its_highest_point() {
    for id in 0..WORLD.chunks().len() as ChunkId {
        let points: Vec<_> = triangles(&WORLD, id, 0).flatten().map(Corner::position_m).collect();
        let probes: Vec<_> = WORLD.probes_m(id).collect();
        assert_eq!(probes.first().map(|probe| probe.y), points.iter().map(|point| point.y).reduce(f32::max));
        assert!(probes.len() <= 16 && probes.iter().all(|probe| points.contains(probe)));
        let side_m = (32 << WORLD.octree().key(id).level) as f32;
        let is_covered = |point: &&Vec3| probes.iter().any(|probe| probe.distance(**point) < side_m / 3.0);
        assert!(points.iter().filter(is_covered).count() >= points.len() * 97 / 100, "chunk {id}");
    }
}
