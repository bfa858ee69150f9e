//! The console's figures and buttons.

use eframe::egui::{self, Button, Color32, ProgressBar, RichText, Sense, Stroke, TextEdit, Ui, vec2};
use terragaze_recording::Action;
use terragaze_session::PauseCause;

use super::{
    Order,
    window::{Console, give},
};

const WARNING: Color32 = Color32::from_rgb(255, 170, 40);
const EYE: Color32 = Color32::from_rgb(120, 200, 255);
const LONGEST_NOTE_LETTERS: usize = 2000;

fn figure(ui: &mut Ui, name: &str, value: String, is_bad: bool) {
    ui.label(name);
    ui.colored_label(if is_bad { WARNING } else { Color32::WHITE }, value);
    ui.end_row();
}

impl Console {
    pub(super) fn heading(&self, ui: &mut Ui) {
        let (report, progress) = (&self.report, &self.report.progress);
        let task = progress.task.map_or("between trials".into(), |task| task.words());
        let part = progress.position.map(|position| format!(", part {position}")).unwrap_or_default();
        let practice = if progress.practice { ", practice" } else { "" };
        ui.heading(format!("{} ({}): {task}{part}{practice}", report.participant, report.cohort));
        let done = progress.trials.saturating_sub(progress.trials_left);
        let text = format!(
            "{done} of {} trials; about {:.0} min left",
            progress.trials,
            (progress.left_s / 60.0).ceil()
        );
        ui.add(ProgressBar::new(done as f32 / progress.trials.max(1) as f32).text(text));
        let cause = match (progress.pause, &report.disk_trouble) {
            (None, _) => " ".into(),
            (_, Some(trouble)) => format!("Make room: {trouble}."),
            (Some(PauseCause::DiskFull), None) => "The disk has room again.".into(),
            (Some(PauseCause::Unwell), _) => "The participant reports feeling unwell.".into(),
            (Some(PauseCause::CriterionFailed), _) => {
                "The practice missed its criterion. Explain the task again.".into()
            }
            (Some(PauseCause::Operator), _) => String::new(),
        };
        let state = progress
            .pause
            .map_or("", |_| if progress.paused { "Paused. " } else { "Pausing after this trial. " });
        ui.label(RichText::new(format!("{state}{cause}")).color(WARNING).size(16.0));
    }

    pub(super) fn figures(&self, ui: &mut Ui) {
        let report = &self.report;
        ui.heading("Eyes");
        self.head(ui);
        egui::Grid::new("gaze").min_col_width(120.0).show(ui, |ui| {
            let seen = ["neither", "left only", "right only", "both"];
            let [left, right] = report.eyes_seen.map(usize::from);
            figure(ui, "Tracked", seen[left + 2 * right].into(), left + right < 2);
            figure(
                ui,
                "Distance",
                report.distance_mm.map_or("unknown".into(), |mm| format!("{mm:.0} mm")),
                false,
            );
            figure(ui, "Samples", format!("{:.0} a second", report.rate_hz), report.rate_hz == 0.0);
            figure(ui, "Lost", format!("{:.0}%", report.lost_percent), report.lost_percent > 20.0);
            figure(ui, "Late", format!("{:.0}%", report.late_percent), report.late_percent > 1.0);
            let accuracy =
                report.progress.accuracy_deg.map_or("not checked".into(), |deg| format!("{deg:.2}°"));
            figure(ui, "Error at last check", accuracy, false);
        });
        ui.separator();
        ui.heading("Frames");
        self.frame_times(ui);
    }

    /// As in a mirror: an eye is in the middle of the box when it is in the right place, and grows as it nears.
    fn head(&self, ui: &mut Ui) {
        let Some(head) = self.report.head else {
            ui.weak("This source does not tell where the head is.");
            return;
        };
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 120.0), Sense::hover());
        painter.rect_filled(response.rect, 4.0, Color32::BLACK);
        painter.rect_stroke(
            response.rect.scale_from_center(0.5),
            4.0,
            Stroke::new(1.0, Color32::GRAY),
            egui::StrokeKind::Middle,
        );
        for [x, y, z] in head.into_iter().flatten() {
            painter.circle_filled(
                response.rect.lerp_inside(vec2(x, y)),
                14.0 - 12.0 * z.clamp(0.0, 1.0),
                EYE,
            );
        }
    }

    fn frame_times(&self, ui: &mut Ui) {
        let (frames_ms, refresh_hz) = (&self.frames_ms, self.report.refresh_hz as f32);
        let mean_ms = frames_ms.iter().sum::<f32>() / frames_ms.len().max(1) as f32;
        let period_ms = if refresh_hz > 0.0 { 1e3 / refresh_hz } else { mean_ms };
        let is_late = |frame_ms: f32| frame_ms > 1.5 * period_ms;
        let (response, painter) = ui.allocate_painter(vec2(ui.available_width(), 70.0), Sense::hover());
        painter.rect_filled(response.rect, 4.0, Color32::BLACK);
        for (index, &frame_ms) in frames_ms.iter().enumerate() {
            let (x, height) = (index as f32 / frames_ms.len() as f32, (frame_ms / period_ms / 3.0).min(1.0));
            let ends = [1.0, 1.0 - height].map(|y| response.rect.lerp_inside(vec2(x, y)));
            painter.line_segment(ends, Stroke::new(1.0, if is_late(frame_ms) { WARNING } else { EYE }));
        }
        egui::Grid::new("frames").min_col_width(120.0).show(ui, |ui| {
            let late = frames_ms.iter().filter(|&&frame_ms| is_late(frame_ms)).count();
            figure(ui, "Rate", format!("{:.0} a second", 1e3 / mean_ms), false);
            figure(
                ui,
                "Longest",
                format!("{:.0} ms", frames_ms.iter().copied().fold(0.0, f32::max)),
                late > 0,
            );
            figure(ui, "Late", format!("{late} of the last {}", frames_ms.len()), late > 0);
            figure(ui, "Spoiled trials", self.report.progress.spoiled.to_string(), false);
        });
    }

    pub(super) fn orders(&mut self, ui: &mut Ui) {
        let (progress, disk_full) = (self.report.progress.clone(), self.report.disk_trouble.is_some());
        let clicked = |ui: &mut Ui, label: &str, enabled: bool| {
            ui.add_enabled(enabled, Button::new(label).min_size(vec2(120.0, 32.0))).clicked()
        };
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            match progress.pause {
                None if clicked(ui, "Pause", true) => give(Order::Act(Action::Pause)),
                Some(_) if clicked(ui, "Continue", !disk_full) => self.go_on(),
                _ => {}
            }
            for (label, enabled, action) in [
                ("Recalibrate", progress.can_calibrate, Action::Recalibrate),
                ("Repeat this trial", progress.task.is_some(), Action::Repeat),
                ("Repeat the last", progress.can_repeat_last, Action::RepeatLast),
                ("Skip a trial", progress.trials_left > 0, Action::Skip),
            ] {
                if clicked(ui, label, enabled) {
                    give(Order::Act(action));
                }
            }
            self.confirming_abort ^=
                clicked(ui, if self.confirming_abort { "No, go on" } else { "Abort…" }, true);
            if self.confirming_abort && clicked(ui, "End the session", true) {
                self.save_note();
                give(Order::Abort);
            }
        });
        ui.horizontal(|ui| {
            if clicked(ui, "Mark this moment", true) {
                let draft = std::mem::replace(&mut self.note, format!("mark {}", self.notes.len() + 1));
                self.save_note();
                self.note = draft;
            }
            let hint = if progress.paused {
                "A note; Enter saves it"
            } else {
                "Pause to type a note: the participant has the keyboard"
            };
            let field = TextEdit::singleline(&mut self.note).hint_text(hint).char_limit(LONGEST_NOTE_LETTERS);
            if ui.add(field.interactive(progress.paused).desired_width(f32::INFINITY)).lost_focus() {
                self.save_note();
            }
        });
        ui.add(
            egui::Label::new(self.notes.last().map_or(" ".into(), |note| format!("Saved: {note}")))
                .truncate(),
        );
    }
}
