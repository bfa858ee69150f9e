//! Gaze recordings on disk.

use std::io::Read;
use std::path::{Path, PathBuf};

use glam::Vec2;
use serde::Deserialize;

use crate::{Display, Eye, Sample};

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct GazeFileError {
    pub path: PathBuf,
    pub line: Option<u64>,
    pub cause: String,
}

/// A recording, read whole.
#[derive(Clone, Debug)]
pub struct GazeFile {
    /// Ascending in `t_us`, from 0, in the pixels of the file's own screen.
    pub samples: Vec<Sample>,
    pub display: Option<Display>,
}

impl GazeFile {
    pub fn read(path: &Path, geometry: Option<Display>) -> Result<Self, GazeFileError> {
        let error = |line, cause: String| GazeFileError { path: path.to_owned(), line, cause };
        let mut text = String::new();
        std::fs::File::open(path)
            .and_then(|file| encoding_rs_io::DecodeReaderBytes::new(file).read_to_string(&mut text))
            .map_err(|cause| error(None, cause.to_string()))?;
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let mut samples = Vec::new();
        let mut start_ms = None;
        for row in reader.deserialize() {
            let Row { t_ms, x_px, y_px } =
                row.map_err(|cause| error(cause.position().map(csv::Position::line), cause.to_string()))?;
            let t_us = ((t_ms - *start_ms.get_or_insert(t_ms)) * 1000.0).round() as i64;
            let eye = Eye::at(x_px.zip(y_px).map(Vec2::from));
            samples.push(Sample { t_us, device_us: None, arrival_us: t_us, left: eye, right: eye });
        }
        if samples.is_empty() {
            return Err(error(None, "it holds no gaze samples".into()));
        }
        let sibling = || {
            let text = std::fs::read(path.with_file_name("geometry.json")).ok()?;
            let stated: Sibling = serde_json::from_slice(&text).ok()?;
            let size_mm = stated.screen_m.map(|m| m * 1000.0);
            Some(Display { size_px: stated.screen_px, size_mm, distance_mm: stated.distance_m * 1000.0 })
        };
        Ok(Self { samples, display: geometry.or_else(sibling) })
    }

    /// The inverse of the median interval.
    pub fn rate_hz(&self) -> f64 {
        let mut steps_us: Vec<i64> =
            self.samples.windows(2).map(|pair| pair[1].t_us - pair[0].t_us).collect();
        steps_us.sort_unstable();
        steps_us.get(steps_us.len() / 2).map_or(0.0, |&step_us| 1e6 / step_us as f64)
    }
}

#[derive(Deserialize)]
struct Row {
    t_ms: f64,
    x_px: Option<f32>,
    y_px: Option<f32>,
}

#[derive(Deserialize)]
struct Sibling {
    screen_px: [u32; 2],
    screen_m: [f32; 2],
    distance_m: f32,
}
