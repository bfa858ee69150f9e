//! Tests of the crate's public interface, as one target so that they link once.

mod classify;
mod files;
mod filter;
mod quality;
mod reference;
mod synthetic;

use terragaze_gaze::{
    Display, GazeFile, GazeFileError, Geometry, Label, Origin, Sample, SampleColumns, SyntheticGaze,
};

const DISPLAY: Display = Display::NOMINAL;

/// A synthetic sample, with what the eye really did.
struct Truth {
    sample: Sample,
    label: Label,
    position_px: Option<glam::Vec2>,
}

fn simulate(seed: u64, rate_hz: f32, noise_deg: f32, seconds: f32) -> Vec<Truth> {
    let mut gaze = SyntheticGaze::new(seed, DISPLAY, rate_hz, 0).with_noise_deg(noise_deg);
    let mut samples = Vec::new();
    let mut truth = |index: usize| {
        gaze.drain_until((index as f64 * (1e6 / f64::from(rate_hz))) as i64, &mut samples);
        Truth { sample: samples[index], label: gaze.label(), position_px: gaze.true_position_px() }
    };
    (0..(seconds * rate_hz) as usize).map(&mut truth).collect()
}

/// Reads bytes as a gaze file.
fn read(
    bytes: impl AsRef<[u8]>,
    given: Geometry,
    origin: Origin,
) -> Result<GazeFile<SampleColumns>, GazeFileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gaze.txt");
    std::fs::write(&path, bytes).unwrap();
    GazeFile::read_with(&path, given, origin)
}

/// Cohen's kappa of one class against all the rest.
fn kappa(pairs: &[(Label, Label)], class: Label) -> f64 {
    let share = |test: fn(bool, bool) -> bool| {
        pairs.iter().filter(|pair| test(pair.0 == class, pair.1 == class)).count() as f64 / pairs.len() as f64
    };
    let (ours, theirs) = (share(|a, _| a), share(|_, b| b));
    let chance = ours * theirs + (1.0 - ours) * (1.0 - theirs);
    (share(|a, b| a == b) - chance) / (1.0 - chance)
}
