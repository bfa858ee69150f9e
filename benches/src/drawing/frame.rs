//! Whole frames on the GPU, into a picture with no window.

use std::{path::Path, sync::Arc, time::Instant};

use terragaze_protocols::{Blur, Condition, Protocol};
use terragaze_session::Scenery;
use terragaze_stage::{Appearance, Shot, Studio};
use terragaze_stats::quantile;

use super::flight::{FRAMES_PER_FIXATION, Flight};
use crate::{
    cut::{RUNS, with_transitions},
    verdict,
};

/// The gaze filter may take this many frames to follow a saccade.
const FRAMES_PER_SACCADE: usize = 3;

/// From a frame's latch.
struct Times {
    submitted_ms: f64,
    finished_ms: f64,
}

pub fn print(
    protocol: &Protocol,
    scenery: &Arc<Scenery>,
    size_px: [u32; 2],
    frames: usize,
) -> anyhow::Result<()> {
    let mut studio = Studio::new(&Appearance::load(&protocol.look, Path::new("."))?, size_px.into())?;
    println!("\nOn {}:\n", studio.gpu_name());
    println!(
        "| Condition | Gaze to submission: median | p99 (under 2 ms) | Gaze to finished: median | Longest | At \
         saccades: median | Worst (at most 1.2x) |"
    );
    println!("{}|", "|---".repeat(7));
    let blurred = Condition {
        name: "hybrid, blur".into(),
        blur: Some(Blur::default()),
        ..protocol.conditions[2].clone()
    };
    for condition in with_transitions(protocol).iter().chain([&blurred]) {
        let runs = (0..RUNS).map(|_| fly(Flight::new(protocol, scenery, condition), &mut studio, frames));
        let runs = runs.collect::<anyhow::Result<Vec<_>>>()?;
        let finished_ms = |frame: usize| quantile(runs.iter().map(|run| run[frame].finished_ms), 0.0);
        let submitted_ms = |share| quantile(runs.iter().flatten().map(|times| times.submitted_ms), share);
        // Each against the frames around it, since the scenery's own cost changes along the path.
        let around = FRAMES_PER_FIXATION;
        let ratios = (around..=frames - around).step_by(around).map(|frame| {
            quantile((frame..frame + FRAMES_PER_SACCADE).map(finished_ms), 1.0)
                / quantile((frame - around..frame + around).map(finished_ms), 0.5)
        });
        let (p99_ms, worst) = (submitted_ms(0.99), quantile(ratios.clone(), 1.0));
        println!(
            "| {} | {:.2} ms | {p99_ms:.2} ms, {} | {:.2} ms | {:.2} ms | {:.2}x | {worst:.2}x, {} |",
            condition.name,
            submitted_ms(0.5),
            verdict(p99_ms < 2.0),
            quantile((1..frames).map(finished_ms), 0.5),
            quantile((1..frames).map(finished_ms), 1.0),
            quantile(ratios, 0.5),
            verdict(worst <= 1.2),
        );
    }
    Ok(())
}

fn fly(mut flight: Flight, studio: &mut Studio, frames: usize) -> anyhow::Result<Vec<Times>> {
    let frame = |_| {
        let latch = Instant::now();
        let sight = flight.next_frame();
        let chosen = latch.elapsed();
        let painted = studio.paint(&Shot { terrain: Some(sight), ..Shot::default() })?;
        let [submitted_ms, finished_ms] =
            [painted.submitted, painted.finished].map(|time| (chosen + time).as_secs_f64() * 1e3);
        Ok(Times { submitted_ms, finished_ms })
    };
    (0..frames).map(frame).collect()
}
