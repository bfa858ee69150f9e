use std::{fs, path::Path, sync::Arc};

use glam::{DVec3, UVec3, Vec3, Vec4};
use rand::RngExt;
use terragaze_voxel::{
    Beam, Camera, Contents, Integration, Lights, LitVolume, Paint, Picture, READY_SCENES, Scene, Shot,
    VoxelModel,
};

use crate::shapes::{all_cells, model, random};

/// One pixel, seen from the front, in the dark.
fn plain_scene() -> Scene {
    Scene {
        lights: Lights { beams: Vec::new(), ambient: 0.0, background: [0; 3] },
        camera: Camera { azimuth_deg: 0.0, elevation_deg: 0.0, ..Camera::default() },
        integration: Integration { samples: 1, cutoff: 0.0, ..Integration::default() },
        size_px: [1, 1],
        ..Scene::default()
    }
}

fn render(model: &VoxelModel, scene: &Scene) -> Picture {
    let volume = LitVolume::new(Arc::new(model.clone()), scene).unwrap();
    volume.render(&Shot::new(scene, model.grid.size()), &|_, _| ())
}

fn fog(extinction: f32, glow: f32) -> Paint {
    Paint { colour: [255; 3], opacity: -(-extinction).exp_m1(), glow }
}

fn white_beam(from: Vec3, to: Vec3, radius: f32) -> Beam {
    Beam { from, to, radius, colour: [255; 3], intensity: 1.0 }
}

#[test]
fn a_ray_is_absorbed_by_its_length_in_each_voxel() {
    let (mut rng, size) = (random(1), UVec3::new(27, 13, 20));
    let mut cloud = model(size, |cell| if (cell / 8).element_sum() % 3 == 0 { 0 } else { rng.random() });
    (1..256).for_each(|value| cloud.palette[value] = fog(value as f32 / 1000.0, 1.0));
    let mut scene = plain_scene();
    for round in 0..300 {
        // Some run along an axis or a diagonal, and some start inside.
        let mut angle = |limit: f32| match rng.random_range(-limit..limit) {
            angle if round % 3 == 0 => (angle / 45.0).round() * 45.0,
            angle => angle,
        };
        (scene.camera.azimuth_deg, scene.camera.elevation_deg) = (angle(180.0), angle(90.0));
        scene.camera.target = (Vec3::from(rng.random::<[f32; 3]>()) - 0.5) * 0.6;
        scene.camera.distance = rng.random_range(0.05..1.5);
        scene.cut = Vec3::splat(if round % 4 == 0 { 0.3 } else { 0.0 });
        let shot = Shot::new(&scene, size);
        let (eye, direction) = (shot.eye.as_dvec3(), shot.to_focus.as_dvec3().normalize());
        let depth_in = |cell: UVec3| {
            let [a, b] = [DVec3::ZERO, DVec3::ONE].map(|corner| (cell.as_dvec3() + corner - eye) / direction);
            let length = (a.max(b).min_element() - a.min(b).max_element().max(0.0)).max(0.0);
            length * f64::from(cloud.grid.get(cell)) / 1000.0
        };
        let kept = (size.as_vec3() * (1.0 - scene.cut)).round().as_uvec3();
        let left = (-all_cells(kept).map(depth_in).sum::<f64>()).exp() as f32;
        // What white, glowing fog takes from the background, it gives back.
        let (pixel, expected) = (render(&cloud, &scene).pixels[0], Vec3::splat(1.0 - left).extend(left));
        assert!(pixel.abs_diff_eq(expected, 3e-5), "{pixel} is not {expected}: {:?}", scene.camera);
    }
}

#[test]
fn beams_are_absorbed_as_they_cross_a_uniform_fog() {
    let (mut cube, depth) = (model(UVec3::splat(64), |_| 1), 2.0f32);
    cube.palette[1] = fog(depth / 64.0, 0.0);
    let stopped = |depth: f32| 1.0 - (-depth).exp();
    let slant = 0.5f32.sqrt();
    for (from, to, radius, expected) in [
        // From behind the camera, from behind the cube, from above, and slanting down through its front and top.
        (Vec3::Z, Vec3::ZERO, 1.0, stopped(2.0 * depth) / 2.0),
        (-Vec3::Z, Vec3::ZERO, 1.0, depth * (-depth).exp()),
        (Vec3::Y, Vec3::ZERO, 1.0, (-depth / 2.0).exp() * stopped(depth)),
        (Vec3::new(0.0, 1.0, 1.0), Vec3::ZERO, 2.0, {
            let near = stopped(depth / 2.0 * (1.0 + 1.0 / slant)) / (1.0 + 1.0 / slant);
            near + (-depth / 2.0 * (1.0 + 1.0 / slant)).exp() * stopped(depth / 2.0)
        }),
        // A narrow one, one that starts inside, and one that misses the line of sight.
        (Vec3::Y, Vec3::ZERO, 0.25, (-depth * 0.75).exp() * stopped(depth / 2.0)),
        (Vec3::Y / 4.0, Vec3::ZERO, 1.0, (-depth / 4.0).exp() * stopped(depth)),
        (Vec3::new(0.3, 1.0, 0.0), Vec3::X * 0.3, 0.2, 0.0),
    ] {
        let mut scene = plain_scene();
        scene.lights.beams = vec![Beam { colour: [255, 0, 0], ..white_beam(from, to, radius) }; 2];
        scene.lights.beams[1] = Beam { colour: [0, 0, 255], intensity: 0.5, ..scene.lights.beams[0] };
        let expected = Vec4::new(expected, 0.0, expected / 2.0, (-depth).exp());
        let pixel = render(&cube, &scene).pixels[0];
        assert!(pixel.abs_diff_eq(expected, 1e-3), "from {from}: {pixel} is not {expected}");
    }
}

#[test]
fn a_surface_is_lit_by_the_cosine_through_glass_and_not_in_shadow() {
    // A wall at the back, a pane over its left half and a board over its right, with a slit between them.
    let mut room = model(UVec3::splat(40), |cell| match (cell.x, cell.y, cell.z) {
        (_, _, 0) => 1,
        (..20, 30, _) => 2,
        (24.., 30, _) => 1,
        _ => 0,
    });
    (room.palette[1], room.palette[2]) = (Paint::opaque([255; 3]), fog(0.5, 0.0));
    let mut scene = plain_scene();
    scene.lights.beams = vec![white_beam(Vec3::new(0.0, 3.0, 4.0), Vec3::ZERO, 2.0)];
    for (x, expected) in [(-0.25, 0.8 * (-0.5f32 / 0.6).exp()), (0.05, 0.8), (0.25, 0.0)] {
        scene.camera.target = Vec3::X * x;
        let pixel = render(&room, &scene).pixels[0];
        assert!(pixel.abs_diff_eq(Vec3::splat(expected).extend(0.0), 1e-5), "{x}: {pixel}");
    }
}

#[test]
fn a_lens_blurs_an_edge_by_its_circle_of_confusion() {
    let mut half = model(UVec3::new(64, 64, 1), |cell| u8::from(cell.x < 32));
    half.palette[1].glow = 1.0;
    let mut scene = Scene { size_px: [60, 1], ..plain_scene() };
    scene.integration.samples = 1024;
    // At the edge's distance, each pixel is 0.01 wide.
    let field_of_view_deg = 2.0 * (0.005f32 / 2.0).atan().to_degrees();
    scene.camera = Camera { distance: 2.0, field_of_view_deg, lens_radius: 0.2, ..scene.camera };
    for (focus_offset, blur_px) in [(-1.0 / 128.0, 0), (2.0, 20), (-1.0, 40)] {
        scene.camera.focus_offset = focus_offset;
        let mixed =
            render(&half, &scene).pixels.iter().filter(|pixel| (0.001..0.999).contains(&pixel.w)).count();
        assert!(mixed.abs_diff(blur_px) <= 2, "{mixed} pixels are blurred, not {blur_px}");
    }
}

#[test]
fn each_ready_scene_shows_something_coloured_and_the_castle_is_hollow() {
    for (name, _) in READY_SCENES {
        let scene = Scene { resolution: 64, size_px: [32, 32], ..Scene::open(Path::new(name)).unwrap() };
        let voxels = scene.voxels(&|_, _| ()).unwrap();
        let pixels = render(&voxels, &scene).pixels;
        let shown = pixels.iter().filter(|pixel| pixel.w < 0.5 && pixel.truncate().max_element() > 0.1);
        assert!(pixels.iter().all(|pixel| pixel.is_finite()) && shown.count() > 80, "{name}");
        if name == "castle" {
            let is_stone =
                |x| voxels.palette[usize::from(voxels.grid.get(UVec3::new(x, 16, 32)))].opacity == 1.0;
            assert!(is_stone(22) && is_stone(41) && !(24..40).any(is_stone));
        }
    }
}

#[test]
fn a_cloud_keeps_within_a_mesh_beside_its_scene() {
    let folder = tempfile::tempdir().unwrap();
    let tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4";
    fs::write(folder.path().join("bound.obj"), tetrahedron).unwrap();
    let text =
        r#"{ "resolution": 20, "contents": { "kind": "cloud", "form": "uniform", "within": "bound.obj" } }"#;
    fs::write(folder.path().join("scene.json"), text).unwrap();
    let scene = Scene::open(&folder.path().join("scene.json")).unwrap();
    assert!(matches!(scene.contents, Contents::Cloud(_)));
    let grid = scene.voxels(&|_, _| ()).unwrap().grid;
    assert!(all_cells(grid.size()).all(|cell| (grid.get(cell) == 255) == (cell.element_sum() <= 20)));

    // Noise, in a grid that is not a cube.
    fs::write(folder.path().join("bound.obj"), tetrahedron.replace("v 1 0 0", "v 0.35 0 0")).unwrap();
    let solid = scene.voxels(&|_, _| ()).unwrap().grid.occupied();
    fs::write(folder.path().join("scene.json"), text.replace("uniform", "noise")).unwrap();
    let noise =
        Scene::open(&folder.path().join("scene.json")).unwrap().voxels(&|_, _| ()).unwrap().grid.occupied();
    assert!((1..solid.count()).contains(&noise.count()) && noise.cells().all(|cell| solid.contains(cell)));
}

#[test]
fn a_bad_scene_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    for (text, cause) in [
        (r#"{ "resolution": 5000 }"#, "resolution must be from 1 to 1600, not 5000"),
        (r#"{ "camera": { "distanse": 2 } }"#, "unknown field `distanse`"),
        (r#"{ "contents": { "kind": "cloud", "densty": 2 } }"#, "unknown field `densty`"),
        (r#"{ "lights": { "beams": [{ "from": [0, 0, 0] }] } }"#, "a beam's `from` to its `to`"),
    ] {
        fs::write(folder.path().join("scene.json"), text).unwrap();
        let error = Scene::open(&folder.path().join("scene.json")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
