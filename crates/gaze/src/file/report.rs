//! The results of the `gaze` commands on a file.

use std::fmt;

use serde::Serialize;

use super::{Eyes, Format, GazeFile, GazeFileError};
use crate::{Classifier, Display, Label, PreparedGaze, Quality, Sample, Samples};

/// What a file holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GazeInfo {
    pub format: Format,
    pub eyes: Eyes,
    pub samples: usize,
    /// Samples in which no recorded eye is valid.
    pub lost_samples: usize,
    pub rate_hz: f64,
    pub duration_s: f64,
}

impl fmt::Display for GazeInfo {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { format, eyes, samples, lost_samples, rate_hz, duration_s } = self;
        writeln!(formatter, "format        {}\neyes          {}", format.name(), eyes.name())?;
        writeln!(formatter, "samples       {samples}\nlost samples  {lost_samples}")?;
        write!(formatter, "rate          {rate_hz:.1} Hz\nduration      {duration_s:.3} s")
    }
}

/// The quality of one eye on one showing of a target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TargetQuality {
    pub eye: Eyes,
    pub target_id: i64,
    #[serde(flatten)]
    pub quality: Quality,
}

impl TargetQuality {
    /// A CSV table under ETDQualitizer's column names.
    pub fn to_csv(rows: &[Self]) -> String {
        let mut table =
            String::from("eye,target_id,accuracy,rms_s2s,std,bcea,data_loss,effective_frequency\n");
        for Self { eye, target_id, quality } in rows {
            let Quality {
                accuracy_deg,
                rms_s2s_deg,
                std_deg,
                bcea_deg2,
                data_loss_percent,
                effective_rate_hz,
            } = *quality;
            let values =
                [accuracy_deg, rms_s2s_deg, std_deg, bcea_deg2, Some(data_loss_percent), effective_rate_hz];
            let cells = values.map(|value| value.map(|value| format!("{value:.6}")).unwrap_or_default());
            table += &format!("{},{target_id},{}\n", eye.name(), cells.join(","));
        }
        table
    }
}

impl<S: Samples> GazeFile<S> {
    pub fn info(&self) -> GazeInfo {
        GazeInfo {
            format: self.format,
            eyes: self.eyes,
            samples: self.samples.count(),
            lost_samples: self.samples.each().filter(|sample| sample.position_px().is_none()).count(),
            rate_hz: self.rate_hz(),
            duration_s: self.samples.at(self.samples.count() - 1).t_us as f64 / 1e6,
        }
    }

    /// One label per sample.
    pub fn classify(&self) -> Result<Vec<Label>, GazeFileError> {
        Ok(Classifier::default().label(&PreparedGaze::new(&self.samples, self.require_display()?)))
    }

    /// One row per recorded eye and showing of a target, by eye and then by target.
    pub fn quality(&self) -> Result<Vec<TargetQuality>, GazeFileError> {
        let refuse = |cause| Err(GazeFileError::new(&self.path, cause));
        if self.targets.is_empty() {
            return refuse(
                "it has no validation targets: quality needs the columns target_id, tar_x and tar_y",
            );
        }
        let display = self.require_display()?;
        if self.targets.iter().any(|target| target.position_px.min_element() < 0.0) {
            return refuse(
                "a target lies off the screen: check --screen-px, and give --origin centre if positions \
                 count from the screen's centre",
            );
        }
        let names = match self.eyes {
            Eyes::Both => [Some(Eyes::Left), Some(Eyes::Right)],
            Eyes::Right => [None, Some(Eyes::Right)],
            single => [Some(single), None],
        };
        let mut rows = Vec::new();
        for target in &self.targets {
            let samples: Vec<Sample> = target.samples.clone().map(|index| self.samples.at(index)).collect();
            let per_eye = Quality::per_eye(&samples, target.position_px, display);
            let row = |(eye, quality): (Option<Eyes>, _)| {
                Some(TargetQuality { eye: eye?, target_id: target.id, quality })
            };
            rows.extend(names.into_iter().zip(per_eye).filter_map(row));
        }
        rows.sort_by_key(|row| (row.eye, row.target_id));
        Ok(rows)
    }

    /// The display, or an error that names the options still needed.
    pub fn require_display(&self) -> Result<Display, GazeFileError> {
        self.display
            .map_or_else(|| self.geometry.complete(), Ok)
            .map_err(|cause| GazeFileError::new(&self.path, cause))
    }
}
