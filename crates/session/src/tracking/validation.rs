//! Measures gaze on a series of targets, and judges it by the protocol's limits.

use glam::Vec2;
use terragaze_gaze::{Display, Quality, Sample};
use terragaze_protocols::GazeSettings;
use terragaze_recording::{MeasuredEye, Purpose, ValidationRow};

use super::targets;
use crate::{Page, PointResult, StreamCounts};

/// Leaves time for the last samples on a target to arrive.
const LINGER_US: i64 = 50_000;
const BOTH: usize = 2;

pub struct Validation {
    pub purpose: Purpose,
    targets_px: Vec<Vec2>,
    /// When the current target appeared.
    since_us: Option<i64>,
    samples: Vec<Sample>,
    pub points: Vec<PointResult>,
}

/// Of both eyes' mean. `None` where a point gave too little to tell.
pub struct Summary {
    mean_error_deg: Option<f64>,
    worst_error_deg: Option<f64>,
    noise_deg: Option<f64>,
    loss_percent: Option<f64>,
}

impl Validation {
    pub fn new(purpose: Purpose, settings: &GazeSettings, display: Display) -> Self {
        let points = if purpose == Purpose::Drift { 1 } else { settings.validation_points };
        let targets_px = targets::positions_px(display, points, targets::VALIDATION_REACH);
        Self { purpose, targets_px, since_us: None, samples: Vec::new(), points: Vec::new() }
    }

    pub fn push(&mut self, sample: &Sample) {
        self.samples.push(*sample);
    }

    /// The target to show; `None` once all are measured.
    pub fn frame(
        &mut self,
        settings: &GazeSettings,
        display: Display,
        rate_hz: Option<f32>,
        t_us: i64,
    ) -> Option<Page> {
        let from_us = *self.since_us.get_or_insert(t_us) + (settings.settle_s * 1e6) as i64;
        let until_us = from_us + (settings.measure_s * 1e6) as i64;
        if t_us >= until_us + LINGER_US {
            self.samples.retain(|sample| (from_us..until_us).contains(&sample.t_us));
            self.points.push(measure(
                &self.samples,
                self.targets_px[self.points.len()],
                display,
                rate_hz,
                until_us - from_us,
            ));
            self.samples.clear();
            self.since_us = Some(t_us);
        }
        Some(targets::shrinking(
            display,
            *self.targets_px.get(self.points.len())?,
            t_us - self.since_us?,
            settings.settle_s,
        ))
    }

    pub fn summary(&self) -> Summary {
        let each = |measure: fn(&Quality) -> Option<f64>| {
            self.points.iter().map(move |point| measure(&point.quality[BOTH]))
        };
        let mean = |measure| Some(each(measure).sum::<Option<f64>>()? / self.points.len() as f64);
        Summary {
            mean_error_deg: mean(|quality| quality.accuracy_deg),
            worst_error_deg: each(|quality| quality.accuracy_deg)
                .try_fold(0.0, |worst, error| Some(f64::max(worst, error?))),
            noise_deg: mean(|quality| quality.rms_s2s_deg),
            loss_percent: mean(|quality| Some(quality.data_loss_percent)),
        }
    }

    /// Each measure with its name, unit and limit. One point is held only to the limit for a point.
    fn measures(&self, settings: &GazeSettings) -> Vec<(&'static str, Option<f64>, &'static str, f64)> {
        let summary = self.summary();
        let all = [
            ("Mean error", summary.mean_error_deg, "°", settings.max_mean_error_deg),
            ("worst", summary.worst_error_deg, "°", settings.max_point_error_deg),
            ("noise", summary.noise_deg, "°", settings.max_noise_deg),
            ("loss", summary.loss_percent, "%", settings.max_loss_percent),
        ];
        all[usize::from(self.purpose == Purpose::Drift)..].to_vec()
    }

    pub fn passed(&self, settings: &GazeSettings) -> bool {
        self.measures(settings).iter().all(|(_, value, _, limit)| value.is_some_and(|value| value <= *limit))
    }

    /// Limits that this validation meets with room to spare, for the drift checks after it was accepted.
    pub fn loosened(&self, settings: &GazeSettings) -> GazeSettings {
        let (summary, mut settings) = (self.summary(), settings.clone());
        let centre_error_deg = self.points[0].quality[BOTH].accuracy_deg.unwrap_or(0.0);
        settings.max_point_error_deg = settings.max_point_error_deg.max(centre_error_deg + 1.0);
        settings.max_noise_deg = settings.max_noise_deg.max(1.5 * summary.noise_deg.unwrap_or(0.0));
        settings.max_loss_percent = settings.max_loss_percent.max(1.5 * summary.loss_percent.unwrap_or(0.0));
        settings
    }

    pub fn verdict(&self, settings: &GazeSettings) -> String {
        let figures = self.measures(settings).into_iter().map(|(name, value, unit, limit)| match value {
            Some(value) if value <= limit => format!("{name} {value:.2}{unit}"),
            Some(value) => format!("{name} {value:.2}{unit} (limit {limit}{unit})"),
            None => format!("{name} unknown"),
        });
        let heading = if self.passed(settings) { "Within the limits" } else { "Outside the limits" };
        format!("{heading}. {}", figures.collect::<Vec<_>>().join(", "))
    }

    pub fn rows(&self, check: u32, t_us: i64, passed: bool) -> impl Iterator<Item = ValidationRow> {
        let rounded = |value: f64| (value * 1e4).round() / 1e4;
        self.points.iter().zip(1..).flat_map(move |(result, point)| {
            let eyes =
                [MeasuredEye::Left, MeasuredEye::Right, MeasuredEye::Both].into_iter().zip(result.quality);
            eyes.map(move |(eye, quality)| ValidationRow {
                check,
                purpose: self.purpose,
                t_us,
                passed,
                point,
                target_x_px: result.target_px.x,
                target_y_px: result.target_px.y,
                eye,
                accuracy_deg: quality.accuracy_deg.map(rounded),
                rms_s2s_deg: quality.rms_s2s_deg.map(rounded),
                std_deg: quality.std_deg.map(rounded),
                data_loss_percent: rounded(quality.data_loss_percent),
            })
        })
    }
}

fn measure(
    samples: &[Sample],
    target_px: Vec2,
    display: Display,
    rate_hz: Option<f32>,
    duration_us: i64,
) -> PointResult {
    let eyes: [fn(&Sample) -> Option<Vec2>; 3] =
        [|sample| sample.left.position_px, |sample| sample.right.position_px, Sample::position_px];
    let mean_px = |eye| {
        let count = samples.iter().filter_map(eye).count();
        (count > 0).then(|| samples.iter().filter_map(eye).sum::<Vec2>() / count as f32)
    };
    let quality = |eye: fn(&Sample) -> Option<Vec2>| {
        let lost = samples.iter().filter(|sample| eye(sample).is_none()).count() as u32;
        let counts = StreamCounts { samples: samples.len() as u32, lost, ..StreamCounts::default() };
        Quality {
            data_loss_percent: counts.loss_percent(rate_hz, duration_us),
            ..Quality::measure(samples, eye, target_px, display)
        }
    };
    PointResult { target_px, gaze_px: eyes.map(mean_px), quality: eyes.map(quality) }
}
