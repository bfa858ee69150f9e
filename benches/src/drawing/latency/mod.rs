//! From gaze to submission in a window with vsync on: the stage's way, and Bevy's default way.

mod pipelined;
mod staged;

use std::{path::Path, sync::Arc, time::Instant};

use terragaze_protocols::Protocol;
use terragaze_session::Scenery;
use terragaze_stage::{Appearance, Set};
use terragaze_stats::quantile;

use crate::drawing::flight::Flight;

/// These frames compile and upload, and are left out.
const WARM_UP_FRAMES: usize = 10;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Way {
    Staged,
    Pipelined,
}

/// When gaze was read.
#[derive(Clone, Copy)]
struct Latch {
    at: Instant,
    frames_submitted: usize,
}

/// Each frame's latch, and when it was submitted.
struct Stopwatch {
    wanted_frames: usize,
    frames: Vec<(Latch, Instant)>,
}

impl Stopwatch {
    fn latch(&self) -> Latch {
        Latch { at: Instant::now(), frames_submitted: self.frames.len() }
    }

    fn submitted(&mut self, latch: Latch) {
        self.frames.push((latch, Instant::now()));
    }

    fn is_done(&self) -> bool {
        self.frames.len() >= self.wanted_frames
    }
}

/// A process can open only one window, so each way takes one of its own.
pub fn print_both() -> anyhow::Result<()> {
    println!(
        "| Way | Gaze to submission: median | p99 | Older frames submitted meanwhile | Between frames |"
    );
    println!("{}|", "|---".repeat(5));
    for way in ["staged", "pipelined"] {
        let mut again = std::process::Command::new(std::env::current_exe()?);
        let status = again.args(std::env::args_os().skip(1)).args(["--only", way]).status()?;
        anyhow::ensure!(status.success(), "the {way} window ended with {status}");
    }
    Ok(())
}

pub fn print(
    way: Way,
    protocol: &Protocol,
    scenery: &Arc<Scenery>,
    size_px: [u32; 2],
    frames: usize,
) -> anyhow::Result<()> {
    // The gaze scheme, whose cut a saccade changes most.
    let flight = Flight::new(protocol, scenery, &protocol.conditions[1]);
    let set =
        Set { tree: scenery.tree.clone(), appearance: Appearance::load(&protocol.look, Path::new("."))? };
    let stopwatch = Stopwatch { wanted_frames: WARM_UP_FRAMES + frames, frames: Vec::new() };
    let stopwatch = match way {
        Way::Staged => staged::run(flight, set, size_px, stopwatch)?,
        Way::Pipelined => pipelined::run(flight, set, size_px, stopwatch)?,
    };
    anyhow::ensure!(stopwatch.is_done(), "the window was closed");

    let frames = &stopwatch.frames[WARM_UP_FRAMES..];
    let ms = |from: Instant, to: Instant| (to - from).as_secs_f64() * 1e3;
    let submitted_ms = |share| quantile(frames.iter().map(|&(latch, at)| ms(latch.at, at)), share);
    let overtaken =
        frames.iter().zip(WARM_UP_FRAMES..).map(|((latch, _), frame)| frame - latch.frames_submitted);
    println!(
        "| {way:?} | {:.2} ms | {:.2} ms | {:.2} | {:.2} ms |",
        submitted_ms(0.5),
        submitted_ms(0.99),
        overtaken.sum::<usize>() as f64 / frames.len() as f64,
        quantile(frames.windows(2).map(|pair| ms(pair[0].1, pair[1].1)), 0.5),
    );
    Ok(())
}
