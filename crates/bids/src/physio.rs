//! A run's samples and eye movements, in files of their own for each eye.

use std::io::{self, Write};

use serde_json::{Value, json};
use terragaze_gaze::{Eye, Label, Sample, classify};
use terragaze_recording::{GazeKind, Header, MeasuredEye, Purpose, ValidationRow};

use crate::{
    BidsError, Options,
    description::marks,
    folder::{Folder, MISSING},
    runs::{Run, Seconds},
};

pub(crate) struct Physio<'a> {
    pub header: &'a Header,
    pub run: &'a Run<'a>,
    pub validations: &'a [ValidationRow],
    pub options: &'a Options,
}

fn eye_of(sample: &Sample, eye: MeasuredEye) -> Eye {
    if eye == MeasuredEye::Right { sample.right } else { sample.left }
}

impl Physio<'_> {
    /// `stem` is the files' path up to the recording's label.
    pub fn write(&self, folder: &Folder, stem: &str) -> Result<(), BidsError> {
        for (eye, number) in self.eyes().into_iter().zip(1..) {
            let stem = format!("{stem}_recording-eye{number}_physio");
            folder.write(&format!("{stem}.tsv.gz"), |out| self.samples(eye, out))?;
            folder.json(&format!("{stem}.json"), &self.sidecar(eye))?;
            // A pointer makes no eye movements.
            if self.header.gaze_source.kind != GazeKind::Mouse {
                folder.write(&format!("{stem}events.tsv.gz"), |out| self.movements(eye, out))?;
                folder.json(&format!("{stem}events.json"), &movements_sidecar())?;
            }
        }
        Ok(())
    }

    /// A source with a single gaze point gives it for both eyes.
    fn eyes(&self) -> Vec<MeasuredEye> {
        let samples = self.run.samples;
        if samples.iter().all(|sample| sample.left == sample.right) {
            return vec![MeasuredEye::Both];
        }
        let tracked = |eye: &MeasuredEye| samples.iter().any(|one| eye_of(one, *eye) != Eye::default());
        [MeasuredEye::Left, MeasuredEye::Right].into_iter().filter(tracked).collect()
    }

    fn samples(&self, eye: MeasuredEye, out: &mut dyn Write) -> io::Result<()> {
        let first_us = self.run.samples[0].t_us;
        let mut row = |t_us: i64, eye: Eye| {
            write!(out, "{}", Seconds(t_us - first_us))?;
            let [x, y] = [0, 1].map(|axis| eye.position_px.map(|at| at[axis]));
            for value in [x, y, eye.pupil_mm, eye.distance_mm] {
                match value.filter(|value| value.is_finite()) {
                    Some(value) => write!(out, "\t{value}")?,
                    None => write!(out, "\t{MISSING}")?,
                }
            }
            writeln!(out)
        };
        let mut before_us = first_us;
        for (sample, &padding) in self.run.samples.iter().zip(&self.run.padding) {
            let steps = i64::from(padding) + 1;
            for step in 1..steps {
                row(before_us + (sample.t_us - before_us) * step / steps, Eye::default())?;
            }
            row(sample.t_us, eye_of(sample, eye))?;
            before_us = sample.t_us;
        }
        Ok(())
    }

    fn movements(&self, eye: MeasuredEye, out: &mut dyn Write) -> io::Result<()> {
        let alone = |one: &Sample| Sample { left: eye_of(one, eye), right: eye_of(one, eye), ..*one };
        let samples: Vec<Sample> = self.run.samples.iter().map(alone).collect();
        let labels = classify(&samples, self.header.display);
        let labelled: Vec<(usize, Label)> = labels.into_iter().enumerate().collect();
        let period_us = (1e6 / self.run.rate_hz) as i64;
        for part in labelled.chunk_by(|a, b| a.1 == b.1 && self.run.padding[b.0] <= 1) {
            let ((first, label), (last, _)) = (part[0], part[part.len() - 1]);
            let onset = Seconds(samples[first].t_us - samples[0].t_us);
            let duration = Seconds((samples[last].t_us + period_us - samples[first].t_us).max(0));
            writeln!(out, "{onset}\t{duration}\t{label}")?;
        }
        Ok(())
    }

    fn sidecar(&self, eye: MeasuredEye) -> Value {
        let header = self.header;
        let mut sidecar = json!({
            "SamplingFrequency": self.run.rate_hz,
            "StartTime": 0,
            "Columns": ["timestamp", "x_coordinate", "y_coordinate", "pupil_size", "eye_distance"],
            "PhysioType": "eyetrack",
            "RecordedEye": match eye {
                MeasuredEye::Left => "left",
                MeasuredEye::Right => "right",
                MeasuredEye::Both => "cyclopean",
            },
            "SampleCoordinateSystem": "gaze-on-screen",
            "RawDataFilters": "None by terragaze. Samples that never arrived are rows of n/a.",
            "SessionClockAtFirstSample": self.run.samples[0].t_us as f64 / 1e6,
            "timestamp": { "Description": "From the first sample.", "Units": "s" },
            "x_coordinate": { "Description": "From the left edge of the drawn area.", "Units": "pixel" },
            "y_coordinate": { "Description": "From the top edge of the drawn area.", "Units": "pixel" },
            "pupil_size": { "Description": "The pupil's diameter.", "Units": "mm" },
            "eye_distance": { "Description": "From the tracker to the eye.", "Units": "mm" },
        });
        if !header.is_real() {
            sidecar["Description"] = marks(header).into();
        }
        match header.gaze_source.kind {
            GazeKind::Simulated => sidecar["EyeTrackingMethod"] = "simulated".into(),
            // It holds a serial number or an address.
            GazeKind::Tracked if self.options.free_text => {
                sidecar["ManufacturersModelName"] = header.gaze_source.detail.clone().into();
            }
            _ => {}
        }
        self.add_calibration(eye, &mut sidecar);
        sidecar
    }

    /// The errors are those of the last validation that followed a calibration.
    fn add_calibration(&self, eye: MeasuredEye, sidecar: &mut Value) {
        let rows =
            self.validations.iter().filter(|row| row.purpose == Purpose::Calibration && row.eye == eye);
        let rows: Vec<_> = rows.collect();
        let Some(last) = rows.chunk_by(|a, b| a.check == b.check).next_back() else { return };
        let errors_deg: Vec<f64> = last.iter().filter_map(|row| row.accuracy_deg).collect();
        if let Some(largest_deg) = errors_deg.iter().copied().reduce(f64::max) {
            sidecar["AverageCalibrationError"] =
                (errors_deg.iter().sum::<f64>() / errors_deg.len() as f64).into();
            sidecar["MaximalCalibrationError"] = largest_deg.into();
        }
        if self.header.tracker.is_some_and(|tracker| tracker.can_calibrate && !tracker.precalibrated) {
            sidecar["CalibrationType"] = format!("HV{}", self.header.protocol.gaze.calibration_points).into();
        }
    }
}

fn movements_sidecar() -> Value {
    json!({
        "Description": "Eye movements, model-labelled by terragaze's offline classifier from this eye alone.",
        "Columns": ["onset", "duration", "trial_type"],
        "OnsetSource": "timestamp",
        "onset": { "Description": "The timestamp of its first sample.", "Units": "s" },
        "duration": { "Description": "To the end of its last sample.", "Units": "s" },
        "trial_type": { "Description": "The kind of movement.", "Levels": {
            "fixation": "The eye rests.",
            "saccade": "The eye jumps.",
            "pso": "The oscillation with which a saccade ends.",
            "pursuit": "The eye follows something.",
            "blink": "The lid is closing, closed or opening.",
            "lost": "No position, and no blink.",
        } },
    })
}
