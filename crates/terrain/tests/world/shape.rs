//! The ground is a landscape, within the world, at any settings.

use terragaze_terrain::{HEADROOM_M, Landscape, World, WorldSpec};

use crate::{WORLD, bake, corners, spec};

/// The share of the finest surface whose normal passes a test of its upward part.
fn share(world: &World, passes: impl Fn(f32) -> bool) -> f32 {
    corners(world, 0).filter(|corner| passes(corner.vertex.normal().y)).count() as f32
        / corners(world, 0).count() as f32
}

#[test]
fn the_default_landscape_has_gentle_ground_cliffs_and_overhangs() {
    assert!(share(&WORLD, |up| up > 0.8) > 0.25);
    assert!(share(&WORLD, |up| up.abs() < 0.3) > 0.03);
    assert!(share(&WORLD, |up| up < -0.3) > 0.002);
}

#[test]
fn without_cliffs_or_roughness_nothing_overhangs() {
    let landscape = Landscape { cliff_percent: 0, roughness_percent: 0, ..Landscape::default() };
    assert_eq!(share(&bake(&WorldSpec { landscape, ..WORLD.spec().clone() }), |up| up < 0.0), 0.0);
}

#[test]
fn extreme_settings_leave_ground_below_and_air_above() {
    for case in 0..64 {
        let pick = |bit: u32, limits: [u32; 2]| limits[(case >> bit & 1) as usize];
        let landscape = Landscape {
            relief_m: pick(0, [16, 960]),
            hill_spacing_m: pick(1, [128, 2048]),
            cliff_height_m: pick(2, [8, 128]),
            cliff_percent: pick(3, [0, 100]),
            overhang_m: 16,
            roughness_percent: pick(4, [0, 300]),
        };
        let height_m = pick(5, [96, 1024]);
        let world = bake(&WorldSpec { seed: case, landscape, ..spec([32, height_m, 32]) });
        let (low_m, high_m) = (world.octree().ids(0).map(|id| world.chunks()[id as usize]))
            .filter(|chunk| chunk.has_surface())
            .map(|chunk| chunk.bounds_m())
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap();
        assert!(low_m.y > 3.0 && high_m.y <= (height_m - HEADROOM_M) as f32, "{world:?}");
        assert_eq!([low_m.x, low_m.z, high_m.x, high_m.z], [0.0, 0.0, 32.0, 32.0]);
    }
}
