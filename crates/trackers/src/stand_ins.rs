//! Sources that stand in for a tracker. Their sessions never count as a participant's.

use std::path::Path;

use glam::Vec2;
use terragaze_gaze::{Eye, GazeFile, GazeFileError, Sample, SyntheticGaze};

use crate::{GazeSource, Placement, Reading, SourceInfo};

/// The pointer, sampled once a frame.
pub struct MouseSource;

impl GazeSource for MouseSource {
    fn info(&self) -> SourceInfo {
        SourceInfo { detail: "pointer".into(), ..SourceInfo::default() }
    }

    fn drain(&mut self, now_us: i64, placement: &Placement, out: &mut Vec<Reading>) {
        let eye = Eye::at(placement.pointer_px);
        out.push(Reading::Sample(Sample {
            t_us: now_us,
            device_us: None,
            arrival_us: now_us,
            left: eye,
            right: eye,
        }));
    }
}

/// Synthetic eye movements.
pub struct SimulatedSource {
    seed: u64,
    eyes: Option<SyntheticGaze>,
    samples: Vec<Sample>,
}

impl SimulatedSource {
    const RATE_HZ: f32 = 250.0;

    pub fn new(seed: u64) -> Self {
        Self { seed, eyes: None, samples: Vec::new() }
    }
}

impl GazeSource for SimulatedSource {
    fn info(&self) -> SourceInfo {
        SourceInfo {
            detail: format!("seed {}", self.seed),
            rate_hz: Some(Self::RATE_HZ),
            ..SourceInfo::default()
        }
    }

    fn drain(&mut self, now_us: i64, placement: &Placement, out: &mut Vec<Reading>) {
        let eyes = self
            .eyes
            .get_or_insert_with(|| SyntheticGaze::new(self.seed, placement.display, Self::RATE_HZ, now_us));
        eyes.drain_until(now_us, &mut self.samples);
        out.extend(self.samples.drain(..).map(Reading::Sample));
    }
}

/// Plays recordings one after another at their own pace, for ever.
pub struct FileSource {
    name: String,
    files: Vec<GazeFile>,
    file: usize,
    sample: usize,
    /// When the current file's first sample is due.
    file_start_us: Option<i64>,
}

impl FileSource {
    /// Reads a gaze file, or all the .csv and .asc files of a folder in the order of their names.
    pub fn open(path: &Path) -> Result<Self, GazeFileError> {
        let entries = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<_> = entries
            .filter(|path| path.extension().is_some_and(|kind| kind == "csv" || kind == "asc"))
            .collect();
        paths.sort();
        if paths.is_empty() {
            paths.push(path.into());
        }
        let files = paths.iter().map(|path| GazeFile::read(path, None)).collect::<Result<_, _>>()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, files, file: 0, sample: 0, file_start_us: None })
    }
}

/// Keeps the visual angle if the file's geometry is known, else the share of the screen, else the pixel.
fn carry_over(position_px: Vec2, file: &GazeFile, placement: &Placement) -> Option<Vec2> {
    match (file.display, file.geometry.size_px) {
        (Some(display), _) => placement.display.position_px(display.ray(position_px)),
        (None, Some([width, height])) => {
            Some(position_px / Vec2::new(width as f32, height as f32) * placement.display.centre_px() * 2.0)
        }
        (None, None) => Some(position_px),
    }
}

impl GazeSource for FileSource {
    fn info(&self) -> SourceInfo {
        SourceInfo {
            detail: self.name.clone(),
            rate_hz: Some(self.files[0].rate_hz() as f32),
            ..SourceInfo::default()
        }
    }

    fn drain(&mut self, now_us: i64, placement: &Placement, out: &mut Vec<Reading>) {
        let file_start_us = self.file_start_us.get_or_insert(now_us);
        loop {
            let file = &self.files[self.file];
            let sample = file.samples[self.sample];
            let t_us = *file_start_us + sample.t_us;
            if t_us > now_us {
                return;
            }
            let [left, right] = [sample.left, sample.right].map(|eye| Eye {
                position_px: eye.position_px.and_then(|at| carry_over(at, file, placement)),
                ..eye
            });
            out.push(Reading::Sample(Sample { t_us, arrival_us: t_us, left, right, ..sample }));
            self.sample += 1;
            if self.sample == file.samples.len() {
                let mean_interval_us = sample.t_us / (self.sample as i64 - 1).max(1);
                *file_start_us = t_us + mean_interval_us.max(500);
                (self.file, self.sample) = ((self.file + 1) % self.files.len(), 0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use terragaze_gaze::Display;

    use super::*;

    #[test]
    fn a_file_loops_at_its_own_pace_and_keeps_its_angles_and_losses() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gaze.csv");
        std::fs::write(&path, "t_ms,x_px,y_px\n0,512,384\n10,812,384\n20,,\n").unwrap();
        let geometry = r#"{"screen_px": [1024, 768], "screen_m": [0.38, 0.3], "distance_m": 0.67}"#;
        std::fs::write(folder.path().join("geometry.json"), geometry).unwrap();
        let mut source = FileSource::open(folder.path()).unwrap();

        let mut readings = Vec::new();
        for now_us in [1_000, 5_000, 75_000] {
            source.drain(now_us, &Placement::full_screen(Display::NOMINAL), &mut readings);
        }
        let samples: Vec<_> = readings
            .iter()
            .filter_map(|reading| if let Reading::Sample(sample) = reading { Some(sample) } else { None })
            .collect();
        assert_eq!(
            samples.iter().map(|sample| sample.t_us).collect::<Vec<_>>(),
            (0..8).map(|n| 1_000 + n * 10_000).collect::<Vec<_>>()
        );
        assert_eq!(samples[5].position_px(), None);
        let angle_deg =
            Display::NOMINAL.angle_deg(samples[3].position_px().unwrap(), samples[4].position_px().unwrap());
        assert!((angle_deg - (300.0f32 / 1024.0 * 380.0 / 670.0).atan().to_degrees()).abs() < 1e-3);
    }
}
