//! The Lund recordings, labelled by coders MN and RA: Andersson, Larsson, Holmqvist, Stridh and Nyström
//! (2017), Behavior Research Methods 49(2), 616-637.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;

use glam::Vec2;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use terragaze_gaze::{Display, GazeFile, Label, PreparedGaze, Sample};

/// Rate in Hz, added noise in degrees and weight in the fit. The degraded copies keep the constants
/// from suiting only one tracker.
pub const TRACKERS: [(f64, f32, f64); 5] =
    [(500.0, 0.0, 1.0), (500.0, 0.1, 0.15), (250.0, 0.03, 0.1), (125.0, 0.03, 0.1), (62.5, 0.1, 0.1)];

#[derive(Clone)]
pub struct Recording {
    pub participant: String,
    pub stimulus: String,
    pub display: Display,
    pub rate_hz: f64,
    pub samples: Vec<Sample>,
    /// Per sample, the labels of RA and MN. Their "undefined" is `Lost`.
    pub coded: Vec<[Label; 2]>,
}

#[derive(serde::Deserialize)]
struct Codes {
    #[serde(rename = "label_RA")]
    ra: usize,
    #[serde(rename = "label_MN")]
    mn: usize,
}

pub fn read(folder: &Path) -> Result<Vec<Recording>, Box<dyn Error>> {
    use Label::{Blink, Fixation, Lost, Pso, Pursuit, Saccade};
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    paths.sort();
    let mut recordings = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let [participant, stimulus, ..] = name.split('_').collect::<Vec<_>>()[..] else {
            return Err(format!("{name} is not named PARTICIPANT_STIMULUS_...").into());
        };
        let mut coded = Vec::new();
        for row in csv::Reader::from_path(&path)?.deserialize() {
            let Codes { ra, mn } = row?;
            coded.push(
                [ra, mn]
                    .map(|code| *[Lost, Fixation, Saccade, Pso, Pursuit, Blink].get(code).unwrap_or(&Lost)),
            );
        }
        let file = GazeFile::read(&path, None)?;
        recordings.push(Recording {
            participant: participant.into(),
            stimulus: stimulus.into(),
            display: file.display.ok_or("geometry.json is missing")?,
            rate_hz: file.rate_hz(),
            samples: file.samples,
            coded,
        });
    }
    Ok(recordings)
}

impl Recording {
    /// The recording as a slower and noisier tracker would have made it.
    pub fn degraded(&self, rate_hz: f64, noise_deg: f32) -> Self {
        let stride = ((self.rate_hz / rate_hz).round() as usize).max(1);
        let centre_px = self.display.centre_px();
        let noise_px = noise_deg / self.display.angle_deg(centre_px, centre_px + Vec2::X);
        let mut rng = ChaCha8Rng::seed_from_u64(self.samples.len() as u64);
        let mut normal = || (0..12).map(|_| rng.random::<f32>()).sum::<f32>() - 6.0;
        let noisy = |sample: &Sample| {
            let mut eye = sample.left;
            eye.position_px =
                eye.position_px.map(|position_px| position_px + Vec2::new(normal(), normal()) * noise_px);
            Sample { left: eye, right: eye, ..*sample }
        };
        Self {
            samples: self.samples.iter().step_by(stride).map(noisy).collect(),
            coded: self.coded.iter().step_by(stride).copied().collect(),
            rate_hz: self.rate_hz / stride as f64,
            ..self.clone()
        }
    }
}

/// A recording as each of [`TRACKERS`] would have made it.
pub struct Case {
    pub versions: Vec<(Recording, PreparedGaze)>,
}

impl Case {
    pub fn new(recording: &Recording) -> Self {
        let version = |&(rate_hz, noise_deg, _)| {
            let degraded = recording.degraded(rate_hz, noise_deg);
            let prepared = PreparedGaze::new(&degraded.samples, degraded.display);
            (degraded, prepared)
        };
        Self { versions: TRACKERS.iter().map(version).collect() }
    }
}

/// For each participant, their cases and everyone else's.
pub fn folds<'a>(cases: &[&'a Case]) -> Vec<(Vec<&'a Case>, Vec<&'a Case>)> {
    let participant = |case: &'a Case| &case.versions[0].0.participant;
    let participants: BTreeSet<_> = cases.iter().copied().map(participant).collect();
    participants.into_iter().map(|name| cases.iter().partition(|case| participant(case) == name)).collect()
}

/// Counts of each pair of labels.
#[derive(Clone, Copy, Default)]
pub struct Agreement([[u32; 6]; 6]);

impl Agreement {
    pub fn add(&mut self, pairs: impl Iterator<Item = (Label, Label)>) {
        pairs.for_each(|(ours, theirs)| self.0[ours as usize][theirs as usize] += 1);
    }

    /// Cohen's kappa of one class against all the rest.
    pub fn kappa(&self, class: Label) -> f64 {
        let class = class as usize;
        let total = f64::from(self.0.as_flattened().iter().sum::<u32>());
        let ours = f64::from(self.0[class].iter().sum::<u32>()) / total;
        let theirs = f64::from(self.0.iter().map(|row| row[class]).sum::<u32>()) / total;
        let both = f64::from(self.0[class][class]) / total;
        2.0 * (both - ours * theirs) / (ours + theirs - 2.0 * ours * theirs).max(f64::EPSILON)
    }
}
