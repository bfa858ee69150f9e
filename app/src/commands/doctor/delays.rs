//! The guided measurement of the delays that no program can see: in the display and in the tracker.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use terragaze_protocols::LabProfile;
use terragaze_stage::{DelayProbe, Set, WindowOptions, perform};
use terragaze_trackers::{Clock, GazeSource};

use crate::output::Outcome;

const FEWEST_FLIPS: usize = 3;

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn measure(
    source: Box<dyn GazeSource>,
    path: &Path,
    lab: LabProfile,
    set: Set,
    clock: Clock,
    window: WindowOptions,
) -> anyhow::Result<Outcome> {
    let shares_us = perform(DelayProbe::new(source, lab.clone(), clock), set, clock, window)?.own_shares_us;
    ensure!(
        shares_us.iter().all(|flips| flips.len() >= FEWEST_FLIPS),
        "the square must flip at least {FEWEST_FLIPS} times in each part; nothing was saved"
    );
    let [key_share_ms, eye_share_ms] =
        shares_us.map(|flips| mean(&flips.iter().map(|&share_us| share_us as f64 / 1e3).collect::<Vec<_>>()));

    eprintln!(
        "Step through your films. For each flip, count the frames and multiply by 1000 / the film's frame \
         rate."
    );
    let key_to_photon_ms = ask("from the space bar going down to the square changing", key_share_ms)?;
    let display_delay_ms = key_to_photon_ms - key_share_ms;
    let eye_to_photon_ms =
        ask("from the eye starting to move to the square changing", eye_share_ms + display_delay_ms)?;
    let tracker_delay_ms = eye_to_photon_ms - eye_share_ms - display_delay_ms;

    let [display_delay_ms, tracker_delay_ms, eye_to_photon_ms] =
        [display_delay_ms, tracker_delay_ms, eye_to_photon_ms].map(|ms| (ms * 10.0).round() / 10.0);
    let lab = LabProfile {
        display_delay_ms: Some(display_delay_ms),
        tracker_delay_ms: Some(tracker_delay_ms),
        eye_to_photon_ms: Some(eye_to_photon_ms),
        ..lab
    };
    if let Some(problem) = lab.problems().first() {
        bail!("nothing was saved, because {problem}");
    }
    terragaze_study::replace_json(path, &lab).with_context(|| format!("cannot write {}", path.display()))?;
    let text = format!(
        "Eye to light takes {eye_to_photon_ms} ms: {tracker_delay_ms} ms in the tracker, {eye_share_ms:.1} \
         ms from its stamp to the frame's presentation, and {display_delay_ms} ms in the display. Saved in \
         {}.",
        path.display()
    );
    Ok(Outcome::new(text, serde_json::to_value(lab)?))
}

/// Asks until the answer is usable, since the films took some trouble to make. Returns its mean.
fn ask(span: &str, least_ms: f64) -> anyhow::Result<f64> {
    loop {
        eprint!("Milliseconds {span}, for each flip, with spaces between: ");
        let line = std::io::stdin().lines().next().context("no times were given; nothing was saved")??;
        match line
            .split_whitespace()
            .map(|word| word.trim_end_matches([',', ';']).parse())
            .collect::<Result<Vec<f64>, _>>()
        {
            Ok(times_ms) if (least_ms..1000.0).contains(&mean(&times_ms)) => return Ok(mean(&times_ms)),
            Ok(_) => eprintln!(
                "Their mean must be under 1000, and at least the {least_ms:.1} ms that are known already."
            ),
            Err(_) => eprintln!("Type numbers such as: 41.7 37.5 45.8"),
        }
    }
}
