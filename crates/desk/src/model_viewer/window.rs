//! The viewer's window.

use std::path::{Path, PathBuf};

use eframe::egui::{self, Color32, Key, Rect, ScrollArea, Sense, TextureHandle, TextureOptions, Ui, pos2};
use glam::UVec2;
use terragaze_voxel::{READY_SCENES, Scene};

use super::{
    browser::{Browser, Choice},
    controls,
    convert::Converter,
    orbit,
    painter::Painter,
};

const TITLE: &str = "terragaze viewer";

struct Viewer {
    source: PathBuf,
    scene: Option<Scene>,
    opening: u32,
    /// Why the last file could not be opened.
    refusal: Option<String>,
    painter: Painter,
    texture: Option<TextureHandle>,
    browser: Option<Browser>,
    converter: Converter,
}

/// Runs until the window is closed. The source is whatever [`Scene::open`] takes.
pub fn show(source: Option<&Path>, size: UVec2) -> Result<(), String> {
    let viewport =
        egui::ViewportBuilder::default().with_inner_size(size.as_vec2().to_array()).with_drag_and_drop(true);
    let create = |creation: &eframe::CreationContext| {
        creation.egui_ctx.set_theme(egui::Theme::Dark);
        let mut viewer = Viewer {
            source: PathBuf::new(),
            scene: None,
            opening: 0,
            refusal: None,
            painter: Painter::start(creation.egui_ctx.clone()),
            texture: None,
            browser: None,
            converter: Converter::default(),
        };
        source.into_iter().for_each(|source| viewer.open(source));
        Ok(Box::new(viewer) as Box<dyn eframe::App>)
    };
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(TITLE, options, Box::new(create)).map_err(|error| error.to_string())
}

impl Viewer {
    fn open(&mut self, source: &Path) {
        match Scene::open(source) {
            Ok(scene) => {
                (self.scene, self.source, self.refusal) = (Some(scene), source.to_owned(), None);
                (self.texture, self.opening) = (None, self.opening + 1);
                self.converter.opened(source);
            }
            Err(error) => self.refusal = Some(error.to_string()),
        }
    }

    fn sources(&mut self, ui: &mut Ui) {
        let is_asked = ui.input(|input| input.modifiers.command && input.key_pressed(Key::O));
        if ui.button("Open…").clicked() || is_asked {
            self.browser = Some(Browser::new(self.source.parent().unwrap_or(&self.source)));
        }
        for (name, _) in READY_SCENES {
            if ui.button(name).clicked() {
                self.open(Path::new(name));
            }
        }
    }

    fn status(&self, ui: &mut Ui) {
        let easel = self.painter.easel();
        for error in self.refusal.iter().chain(&easel.error) {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        for warning in easel.model.iter().flat_map(|model| &model.warnings) {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
        let name = self.source.file_name().unwrap_or_default().display();
        let size = easel.model.as_ref().map(|model| model.grid.size());
        let size = size.map_or(String::new(), |size| format!("{} x {} x {}", size.x, size.y, size.z));
        ui.horizontal(|ui| {
            ui.label(format!("{name}    {size}    {}", easel.status));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| ui.weak(orbit::HINT));
        });
    }

    fn view(&mut self, ui: &mut Ui) {
        let Some(scene) = &mut self.scene else {
            ui.centered_and_justified(|ui| {
                ui.heading("Drop a .vox, OBJ, STL or glTF file here, or open one")
            });
            return;
        };
        let view = ui.allocate_rect(ui.max_rect(), Sense::drag());
        orbit::steer(&mut scene.camera, &view);
        let size_px = view.rect.size() * ui.pixels_per_point();
        scene.size_px = [size_px.x, size_px.y].map(|side| (side.round() as u32).clamp(1, 8192));
        self.painter.show(scene, self.opening);
        let image = self.painter.easel().image.take();
        if let Some(image) = image {
            self.texture = Some(ui.ctx().load_texture("picture", image, TextureOptions::LINEAR));
        }
        if let Some(texture) = &self.texture {
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id(), view.rect, whole, Color32::WHITE);
        }
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        if let Some(dropped) = ui.input(|input| input.raw.dropped_files.first()?.path.clone()) {
            self.open(&dropped);
        }
        match self.browser.as_mut().map(|browser| browser.show(ui.ctx())) {
            Some(Choice::File(file)) => {
                self.browser = None;
                self.open(&file);
            }
            Some(Choice::Cancelled) => self.browser = None,
            _ => {}
        }
        egui::Panel::bottom("status").show(ui, |ui| self.status(ui));
        egui::Panel::left("settings").exact_size(340.0).resizable(false).show(ui, |ui| {
            ui.add_space(6.0);
            ui.horizontal(|ui| self.sources(ui));
            ui.separator();
            let Some(scene) = &mut self.scene else { return };
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                controls::show(ui, scene);
                controls::section(ui, "Convert", true, |ui| {
                    self.converter.show(ui, scene, &self.painter.easel())
                });
            });
        });
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(ui, |ui| self.view(ui));
    }

    fn on_exit(&mut self) {
        self.converter.finish();
    }
}
