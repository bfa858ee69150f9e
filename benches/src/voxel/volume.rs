//! The ready clouds at 257³, rendered to 512², against VTK's fixed-point ray caster with shading.
//!
//! The two shade differently, so it is the pictures' opacity that must agree. Our time includes lighting the
//! volume; VTK's leaves out its gradients, which it keeps from one picture to the next.

use std::{path::Path, sync::Arc};

use glam::UVec3;
use terragaze_voxel::{LitVolume, Scene, Shot};

use crate::{
    python::Python,
    race::{Comparison, race_in_cpu_time},
};

const SIDE: u32 = 257;
const PICTURE_PX: u32 = 512;
/// VTK's, which cannot be changed.
const CUTOFF: f32 = 255.0 / 32767.0;

pub fn measure() -> anyhow::Result<Vec<Comparison>> {
    let mut rows = Vec::new();
    for name in ["sphere", "noise", "turbulence"] {
        let mut scene = Scene { resolution: SIDE, size_px: [PICTURE_PX; 2], ..Scene::open(Path::new(name))? };
        (scene.integration.samples, scene.integration.cutoff) = (1, CUTOFF);
        let model = Arc::new(scene.voxels(&|_, _| ())?);
        let shot = Shot::new(&scene, model.grid.size());
        let mut ours = || {
            let volume = LitVolume::new(Arc::clone(&model), &scene).expect("the scene is valid");
            volume.render(&shot, &|_, _| ()).pixels.iter().map(|pixel| f64::from(1.0 - pixel.w)).sum::<f64>()
                as usize
        };

        let view = [shot.eye, shot.eye + shot.to_focus].into_iter().flat_map(|point| point.to_array());
        let numbers =
            view.chain([scene.camera.field_of_view_deg]).chain(model.palette.iter().map(|it| it.opacity));
        let cells = (0..SIDE.pow(3)).map(|k| UVec3::new(k % SIDE, k / SIDE % SIDE, k / SIDE / SIDE));
        let bytes: Vec<u8> =
            numbers.flat_map(f32::to_ne_bytes).chain(cells.map(|it| model.grid.get(it))).collect();
        let sizes = [SIDE as usize, PICTURE_PX as usize];
        let Some(mut vtk) = Python::start(include_str!("../../vtk/ray_cast.py"), &sizes, &bytes) else {
            break;
        };
        for (interpolation, peer) in [("linear", "VTK, trilinear"), ("nearest", "VTK, nearest voxel")] {
            let [ours, theirs] = race_in_cpu_time(6, [&mut ours, &mut || vtk.ask(interpolation)]);
            assert!(ours.count.abs_diff(theirs.count) < ours.count / 50);
            let job = format!(
                "Rendering `{name}`: {} pixels' worth of opacity, and the peer {}",
                ours.count, theirs.count
            );
            rows.push(Comparison {
                job,
                peer,
                ours_s: ours.seconds,
                peer_s: theirs.seconds,
                target_ratio: 4.0,
            });
        }
    }
    Ok(rows)
}
