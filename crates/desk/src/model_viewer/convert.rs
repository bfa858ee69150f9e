//! Saving what is shown: as a mesh, as voxels, as a picture or as a scene.

use std::{
    path::{Path, PathBuf},
    thread::{self, JoinHandle},
};

use eframe::egui::{Button, DragValue, TextEdit, Ui};
use terragaze_voxel::{ObjOptions, Overwrite, Scene, Up, VoxelError, write_obj, write_vox};

use super::{controls::slider, painter::Easel};

#[derive(Default)]
pub struct Converter {
    /// Without an extension.
    stem: String,
    source: PathBuf,
    options: ObjOptions,
    force: bool,
    job: Option<JoinHandle<Result<String, VoxelError>>>,
    result: Option<Result<String, String>>,
}

impl Converter {
    /// Suggests a name beside the source.
    pub fn opened(&mut self, source: &Path) {
        self.stem = format!("{}-converted", source.with_extension("").display());
        (self.source, self.result, self.force) = (source.to_owned(), None, false);
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &Scene, easel: &Easel) {
        ui.label("Save as, without an extension");
        ui.add(TextEdit::singleline(&mut self.stem).desired_width(f32::INFINITY));
        self.obj_options(ui);
        ui.checkbox(&mut self.force, "Replace files that terragaze did not write");
        if let Some(job) = self.job.take_if(|job| job.is_finished()) {
            let result = job.join().map_err(|_| "saving failed".to_owned());
            let explain = |error: VoxelError| error.to_string().replace("with --force", "by ticking the box");
            self.result = Some(result.and_then(|result| result.map_err(explain)));
        }
        ui.horizontal(|ui| self.buttons(ui, scene, easel));
        match &self.result {
            _ if self.job.is_some() => ui.spinner(),
            Some(Ok(done)) => ui.label(done),
            Some(Err(error)) => ui.colored_label(ui.visuals().error_fg_color, error),
            None => return,
        };
    }

    fn obj_options(&mut self, ui: &mut Ui) {
        let options = &mut self.options;
        ui.horizontal(|ui| {
            ui.checkbox(&mut options.greedy, "Merge faces");
            ui.radio_value(&mut options.up, Up::Y, "y up");
            ui.radio_value(&mut options.up, Up::Z, "z up");
        });
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut options.voxel_size).speed(0.01).range(1e-6..=1e6));
            ui.label("units to a voxel");
        });
        ui.checkbox(&mut options.material, "With an MTL file and a palette PNG");
        ui.add_enabled(options.material, slider(&mut options.swatch_px, 1..=32, "pixels per colour"));
    }

    fn buttons(&mut self, ui: &mut Ui, scene: &Scene, easel: &Easel) {
        let Some(model) = easel.model.clone().filter(|_| self.job.is_none()) else { return };
        let inputs = model.files.iter().chain([&self.source]).cloned().collect();
        let (overwrite, options) = (Overwrite { inputs, force: self.force }, self.options);
        let named = |ending: &str| PathBuf::from(format!("{}{ending}", self.stem.trim()));
        let saved = |path: PathBuf| format!("Saved {}", path.display());
        let is_painted = easel.picture.is_some();
        let clicked = [("OBJ", true), (".vox", true), ("Picture", is_painted), ("Scene", true)]
            .map(|(name, is_ready)| ui.add_enabled(is_ready, Button::new(name)).clicked());
        self.job = match clicked {
            [true, ..] => {
                let path = named(".obj");
                Some(thread::spawn(move || {
                    let triangles = write_obj(&model, &path, &options, &overwrite)?.triangles;
                    Ok(format!("{}, with {triangles} triangles", saved(path)))
                }))
            }
            [_, true, ..] => {
                let path = named(".vox");
                Some(thread::spawn(move || write_vox(&model, &path, &overwrite).map(|_| saved(path))))
            }
            [_, _, true, _] => easel.picture.clone().map(|picture| {
                // The palette has the plain name.
                let path = named("-picture.png");
                thread::spawn(move || picture.save(&path, &overwrite).map(|()| saved(path)))
            }),
            [.., true] => {
                let (scene, path) = (scene.clone(), named(".json"));
                Some(thread::spawn(move || scene.save(&path, &overwrite).map(|()| saved(path))))
            }
            _ => None,
        };
    }

    /// Lets a file that is being written be finished.
    pub fn finish(&mut self) {
        self.job.take().map(JoinHandle::join);
    }
}
