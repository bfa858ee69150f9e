//! The console's window, and what it remembers between reports.

use std::{
    collections::VecDeque,
    io::{self, BufRead},
    sync::mpsc::{self, Receiver},
};

use eframe::egui::{self, ColorImage, TextureHandle, ViewportBuilder, ViewportCommand};
use terragaze_recording::Action;

use super::{Order, Report, focus};

const TRAIL_REPORTS: usize = 12;
const FRAMES_KEPT: usize = 600;
/// The panels are laid out for a window of at least this many points.
const LEAST_SIZE: egui::Vec2 = egui::vec2(960.0, 600.0);

pub(super) struct Console {
    reports: Receiver<Report>,
    pub report: Report,
    pub sketch: Option<TextureHandle>,
    pub trail: VecDeque<Option<[f32; 2]>>,
    pub frames_ms: VecDeque<f32>,
    pub note: String,
    pub notes: Vec<String>,
    pub confirming_abort: bool,
    accepts_keyboard: Option<bool>,
}

/// Runs until standard input ends.
pub fn show() -> Result<(), String> {
    let mut reports =
        io::BufReader::new(io::stdin()).lines().map_while(|line| serde_json::from_str(&line.ok()?).ok());
    let Some(report): Option<Report> = reports.next() else { return Ok(()) };
    let mut viewport = ViewportBuilder::default().with_title("terragaze console").with_active(false);
    if report.covers_participant {
        viewport = viewport.with_always_on_top();
    }
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    // Waiting for a second display's refresh could hold up the participant's.
    options.wgpu_options.surface.present_mode = eframe::wgpu::PresentMode::AutoNoVsync;
    let create = move |creation: &eframe::CreationContext| {
        let (context, (sender, received)) = (creation.egui_ctx.clone(), mpsc::channel());
        context.set_theme(egui::Theme::Dark);
        std::thread::spawn(move || {
            for report in reports {
                sender.send(report).ok();
                context.request_repaint();
            }
            std::process::exit(0);
        });
        Ok(Box::new(Console {
            reports: received,
            report,
            sketch: None,
            trail: VecDeque::new(),
            frames_ms: VecDeque::new(),
            note: String::new(),
            notes: Vec::new(),
            confirming_abort: false,
            accepts_keyboard: None,
        }) as Box<dyn eframe::App>)
    };
    eframe::run_native("terragaze console", options, Box::new(create)).map_err(|error| error.to_string())
}

pub(super) fn give(order: Order) {
    println!("{}", serde_json::to_string(&order).expect("an order is plain data"));
}

impl Console {
    fn take(&mut self, context: &egui::Context, mut report: Report) {
        self.trail.push_back(report.gaze);
        self.trail.drain(..self.trail.len().saturating_sub(TRAIL_REPORTS));
        self.frames_ms.extend(&report.frames_ms);
        self.frames_ms.drain(..self.frames_ms.len().saturating_sub(FRAMES_KEPT));
        self.sketch = report.sketch.take().map(|(width_px, pixels)| {
            let picture = ColorImage::from_rgb([width_px, pixels.len() / 3 / width_px], &pixels);
            context.load_texture("sketch", picture, egui::TextureOptions::LINEAR)
        });
        self.report = report;
    }

    /// The window manager's units are points, whose size is known only once there is a window.
    fn move_to_place(&self, context: &egui::Context) {
        let (place, scale) = (self.report.place, context.pixels_per_point());
        let size = egui::Vec2::from(place.size_px.map(|px| px as f32 / scale));
        context.send_viewport_cmd(ViewportCommand::OuterPosition(
            place.corner_px.map(|px| px as f32 / scale).into(),
        ));
        context.send_viewport_cmd(ViewportCommand::InnerSize(size));
    }
}

impl eframe::App for Console {
    fn logic(&mut self, context: &egui::Context, frame: &mut eframe::Frame) {
        while let Ok(report) = self.reports.try_recv() {
            self.take(context, report);
        }
        if self.accepts_keyboard.is_none() {
            self.move_to_place(context);
        } else {
            let window = context.content_rect().size() * context.zoom_factor();
            context
                .set_zoom_factor(((window / LEAST_SIZE).min_elem() * 20.0).floor().clamp(2.0, 40.0) / 20.0);
        }
        let paused = self.report.progress.paused;
        if self.accepts_keyboard.replace(paused) != Some(paused) {
            focus::accept_keyboard(frame, paused);
            if self.report.covers_participant {
                context.send_viewport_cmd(ViewportCommand::Focus);
            }
        }
        if paused && context.input(|input| input.key_pressed(egui::Key::F1)) {
            self.go_on();
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::Panel::bottom("orders").show(ui, |ui| self.orders(ui));
        egui::Panel::right("figures").exact_size(280.0).resizable(false).show(ui, |ui| self.figures(ui));
        egui::CentralPanel::default().show(ui, |ui| {
            self.heading(ui);
            self.view(ui);
        });
    }
}

impl Console {
    /// A note that was typed but not saved must not be lost with the window.
    pub(super) fn go_on(&mut self) {
        self.save_note();
        give(Order::Act(Action::Continue));
    }

    pub(super) fn save_note(&mut self) {
        let note = std::mem::take(&mut self.note);
        if !note.trim().is_empty() {
            give(Order::Act(Action::Note(note.clone())));
            self.notes.push(note);
        }
    }
}
