//! Choosing a file.

use std::{
    fs,
    path::{Path, PathBuf},
};

use eframe::egui::{self, Key, Modal, ScrollArea, TextEdit};
use terragaze_voxel::Model;

pub struct Browser {
    /// A folder to list, or a file to open.
    typed: String,
    /// Folders first.
    entries: Vec<(bool, PathBuf)>,
    is_new: bool,
}

pub enum Choice {
    Pending,
    Cancelled,
    File(PathBuf),
}

impl Browser {
    pub fn new(folder: &Path) -> Self {
        let folder = std::path::absolute(folder.join(".")).unwrap_or_default();
        let is_readable = |path: &Path| {
            let kind = path.extension().unwrap_or_default();
            Model::EXTENSIONS.iter().chain(&["json"]).any(|known| kind.eq_ignore_ascii_case(known))
        };
        let paths = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut entries: Vec<_> = paths
            .map(|path| (!path.is_dir(), path))
            .filter(|(is_file, path)| !is_file || is_readable(path))
            .collect();
        entries.sort();
        Self { typed: folder.join("").display().to_string(), entries, is_new: true }
    }

    pub fn show(&mut self, context: &egui::Context) -> Choice {
        let mut chosen = None;
        let modal = Modal::new("open".into()).show(context, |ui| {
            ui.set_width(520.0);
            ui.heading("Open a model or a scene");
            let field = ui.add(TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY));
            if std::mem::take(&mut self.is_new) {
                field.request_focus();
            } else if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                chosen = Some(PathBuf::from(self.typed.trim().trim_matches('"')));
            }
            ScrollArea::vertical().max_height(360.0).auto_shrink(false).show(ui, |ui| {
                if ui.selectable_label(false, "../").clicked() {
                    chosen = Path::new(&self.typed).parent().map(Path::to_owned);
                }
                for (is_file, path) in &self.entries {
                    let name = path.file_name().unwrap_or_default().display();
                    if ui
                        .selectable_label(false, format!("{name}{}", if *is_file { "" } else { "/" }))
                        .clicked()
                    {
                        chosen = Some(path.clone());
                    }
                }
            });
            ui.button("Cancel").clicked()
        });
        match chosen {
            Some(folder) if folder.is_dir() => *self = Self::new(&folder),
            Some(file) => return Choice::File(file),
            None if modal.inner || modal.should_close() => return Choice::Cancelled,
            None => {}
        }
        Choice::Pending
    }
}
