//! The shader against the processor, on whatever adapter there is.

use std::{path::Path, sync::Arc};

use glam::Vec3;
use terragaze_compute::{Gpu, GpuError, GpuRenderer};
use terragaze_voxel::{Camera, LitVolume, READY_SCENES, Scene, Shot};

#[test]
fn cpu_and_gpu_pictures_agree() {
    let mut renderer = match Gpu::any() {
        Err(GpuError::NoAdapter) => return eprintln!("skipped: there is no adapter"),
        gpu => GpuRenderer::new(gpu.unwrap()).unwrap(),
    };
    for (name, _) in READY_SCENES {
        let mut outside =
            Scene { resolution: 75, size_px: [70, 51], ..Scene::open(Path::new(name)).unwrap() };
        outside.integration.samples = 2;
        let camera = Camera { azimuth_deg: 200.0, distance: 0.3, field_of_view_deg: 120.0, ..outside.camera };
        let mut inside = Scene { camera, cut: Vec3::new(0.4, 0.1, 0.0), ..outside.clone() };
        inside.integration.light_steps = 20;
        let voxels = Arc::new(outside.voxels(&|_, _| ()).unwrap());
        for scene in [outside, inside] {
            let volume = LitVolume::new(Arc::clone(&voxels), &scene).unwrap();
            let shot = Shot::new(&scene, voxels.grid.size());
            let [cpu, gpu] =
                [volume.render(&shot, &|_, _| ()), renderer.render(&volume, &shot, &|_, _| ()).unwrap()]
                    .map(|it| it.srgb());
            let differs =
                |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 1);
            // Rounding can take a ray to the other side of a surface's edge.
            assert!(cpu.len() == gpu.len() && cpu.iter().zip(&gpu).filter(differs).count() <= 3, "{name}");
            assert!(renderer.slices().len() >= 2);
        }
    }
}
