//! A scene's settings.

use std::ops::RangeInclusive;

use eframe::egui::{CollapsingHeader, DragValue, Slider, SliderClamping, Ui, emath::Numeric};
use glam::Vec3;
use terragaze_voxel::{Beam, Camera, Cloud, Contents, Form, Lights, MAX_BEAMS, Scene};

/// A scene's file may hold a value beyond a slider's ends, which stays until the slider is moved.
pub fn slider<'a, T: Numeric>(value: &'a mut T, range: RangeInclusive<T>, name: &str) -> Slider<'a> {
    Slider::new(value, range).clamping(SliderClamping::Edits).update_while_editing(false).text(name)
}

pub fn section(ui: &mut Ui, name: &str, is_open: bool, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(name).default_open(is_open).show(ui, contents);
}

pub fn show(ui: &mut Ui, scene: &mut Scene) {
    section(ui, "Voxels", true, |ui| contents(ui, scene));
    section(ui, "Look inside", true, |ui| {
        for (share, name) in scene.cut.as_mut().iter_mut().zip(["right", "top", "front"]) {
            ui.add(slider(share, 0.0..=1.0, &format!("cut from the {name}")));
        }
    });
    section(ui, "Lights", false, |ui| lights(ui, &mut scene.lights));
    section(ui, "Lens", false, |ui| lens(ui, &mut scene.camera));
    section(ui, "Integration", false, |ui| {
        let integration = &mut scene.integration;
        ui.add(slider(&mut integration.samples, 1..=256, "rays per pixel").logarithmic(true));
        ui.add(slider(&mut integration.light_steps, 4..=192, "light steps"));
        ui.add(
            slider(&mut integration.cutoff, 0.0..=0.5, "cutoff").logarithmic(true).smallest_positive(1e-4),
        );
    });
}

fn contents(ui: &mut Ui, scene: &mut Scene) {
    let is_vox =
        |file: &std::path::Path| file.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("vox"));
    if scene.contents.file_mut().is_some_and(|file| is_vox(file)) {
        ui.label("A .vox file keeps its own voxels.");
    } else {
        ui.add(slider(&mut scene.resolution, 8..=1024, "resolution").logarithmic(true));
    }
    match &mut scene.contents {
        Contents::Model { file, solid } if !is_vox(file) => drop(ui.checkbox(solid, "Fill the inside")),
        Contents::Cloud(settings) => cloud(ui, settings),
        _ => {}
    }
}

fn cloud(ui: &mut Ui, cloud: &mut Cloud) {
    ui.horizontal(|ui| {
        for form in [Form::Sphere, Form::Noise, Form::Turbulence, Form::Uniform] {
            ui.selectable_value(&mut cloud.form, form, format!("{form:?}"));
        }
    });
    ui.add(slider(&mut cloud.seed, 0..=99, "seed"));
    ui.add(slider(&mut cloud.waves, 1.0..=16.0, "waves"));
    ui.add(slider(&mut cloud.octaves, 1..=8, "octaves"));
    ui.add(slider(&mut cloud.cover, 0.0..=1.0, "cover"));
    ui.add(slider(&mut cloud.density, 0.5..=500.0, "density").logarithmic(true));
    for (k, name) in ["glow where thin", "glow where dense"].into_iter().enumerate() {
        ui.horizontal(|ui| {
            ui.color_edit_button_srgb(&mut cloud.colours[k]);
            ui.add(slider(&mut cloud.glow[k], 0.0..=8.0, name));
        });
    }
}

fn point(ui: &mut Ui, point: &mut Vec3, name: &str) {
    ui.horizontal(|ui| {
        for coordinate in point.as_mut() {
            ui.add(DragValue::new(coordinate).speed(0.01).range(-100.0..=100.0));
        }
        ui.label(name);
    });
}

fn lights(ui: &mut Ui, lights: &mut Lights) {
    ui.add(slider(&mut lights.ambient, 0.0..=1.5, "ambient"));
    ui.horizontal(|ui| {
        ui.color_edit_button_srgb(&mut lights.background);
        ui.label("background");
    });
    lights.beams.retain_mut(|beam| {
        ui.separator();
        let stays = ui.horizontal(|ui| {
            ui.color_edit_button_srgb(&mut beam.colour);
            !ui.button("Remove this beam").clicked()
        });
        ui.add(
            slider(&mut beam.intensity, 0.0..=30.0, "intensity").logarithmic(true).smallest_positive(0.02),
        );
        ui.add(slider(&mut beam.radius, 0.01..=1.0, "radius"));
        point(ui, &mut beam.from, "from");
        point(ui, &mut beam.to, "to");
        stays.inner
    });
    if lights.beams.len() < MAX_BEAMS && ui.button("Add a beam").clicked() {
        lights.beams.push(Beam { from: Vec3::new(1.0, 1.0, 2.0), radius: 0.15, ..Beam::default() });
    }
}

fn lens(ui: &mut Ui, camera: &mut Camera) {
    ui.add(slider(&mut camera.field_of_view_deg, 5.0..=120.0, "field of view").suffix("°"));
    ui.add(slider(&mut camera.lens_radius, 0.0..=0.3, "lens radius"));
    ui.add(slider(&mut camera.focus_offset, -1.0..=1.0, "focus offset"));
    if ui.button("Reset the camera").clicked() {
        *camera = Camera::default();
    }
}
