//! The console's picture of the participant's screen.

use eframe::egui::{
    self, Align, Color32, FontId, Pos2, Rect, Sense, Stroke, Ui, pos2, text::LayoutJob, vec2,
};

use super::window::Console;

const PAPER: Color32 = Color32::from_gray(124);
const GAZE: Color32 = Color32::from_rgb(255, 110, 0);
const TARGET: Color32 = Color32::from_rgb(255, 225, 0);

impl Console {
    pub(super) fn view(&self, ui: &mut Ui) {
        let report = &self.report;
        let shape = egui::Vec2::from(report.size_px.map(|px| px as f32));
        let (response, painter) =
            ui.allocate_painter(shape * (ui.available_size() / shape).min_elem(), Sense::hover());
        let screen = response.rect;
        let at = |[x, y]: [f32; 2]| screen.lerp_inside(vec2(x, y));
        painter.rect_filled(screen, 0.0, PAPER);
        if let Some(sketch) = &self.sketch {
            painter.image(
                sketch.id(),
                screen,
                Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
        let font = FontId::proportional(screen.height() / 26.0);
        let job = LayoutJob::simple(report.text.trim().into(), font, Color32::WHITE, screen.width() * 0.72);
        let text = painter.layout_job(LayoutJob { halign: Align::Center, ..job });
        painter.galley(screen.center() - vec2(0.0, text.size().y / 2.0), text, Color32::WHITE);
        for &(target, highlighted) in &report.targets {
            painter.circle(
                at(target),
                6.0,
                if highlighted { TARGET } else { Color32::GRAY },
                Stroke::new(1.0, Color32::BLACK),
            );
        }
        for (from, to) in
            self.trail.iter().zip(self.trail.iter().skip(1)).filter_map(|(from, to)| from.zip(*to))
        {
            painter.line_segment([at(from), at(to)], Stroke::new(1.5, GAZE.gamma_multiply(0.6)));
        }
        if let Some(gaze) = report.gaze {
            painter.circle_stroke(at(gaze), 12.0, Stroke::new(5.0, Color32::WHITE));
            painter.circle_stroke(at(gaze), 12.0, Stroke::new(3.0, GAZE));
        }
    }
}
