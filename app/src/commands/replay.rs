use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::UVec2;
use serde_json::json;
use terragaze_recording::Recording;
use terragaze_session::{Playback, Verified, verify};
use terragaze_stage::{Appearance, Replay, Set, Shot, Studio, WindowOptions, gaze_marks, perform};
use terragaze_trackers::Clock;

use crate::{arguments::WindowArgs, output::Outcome, worlds};

const WIDEST_WINDOW_PX: u32 = 1280;

#[derive(clap::Args)]
pub struct Args {
    /// A folder in a study's `sessions`
    session: PathBuf,
    /// The trial, counted from 1 [default: all of them, or 1 for a picture]
    #[arg(long, value_name = "N")]
    trial: Option<u32>,
    /// Run the whole session again from its recorded input, and compare every row of every log
    #[arg(long, conflicts_with = "output")]
    verify: bool,
    /// The frame to save, counted from 0 at the trial's first frame of terrain [default: 0]
    #[arg(long, value_name = "K", requires = "output")]
    frame: Option<usize>,
    /// Save a frame as PNG, with no window
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
    /// Leave the gaze point out of the picture
    #[arg(long, requires = "output")]
    no_gaze: bool,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let recording = Recording::open(&args.session)?;
    let header = &recording.header;
    let scenery = worlds::recorded_scenery(header)?;
    if args.verify {
        let Verified { rows, unchecked_rows, .. } = verify(&recording, scenery)?;
        let rest = if unchecked_rows > 0 {
            format!(" The input of {unchecked_rows} more, after the last trial, was lost in a crash.")
        } else {
            String::new()
        };
        return Ok(Outcome::new(
            format!("Verified: {rows} rows were reproduced.{rest}"),
            json!({ "verified": true, "rows": rows, "unchecked_rows": unchecked_rows }),
        ));
    }

    let appearance = Appearance::recorded(&header.protocol.look, &args.session)?;
    let recorded_px = UVec2::from(header.display.size_px);
    let Some(path) = args.output else {
        let playback = Playback::new(&recording, &scenery, args.trial)?;
        let (frames, clock) = (playback.frames().len(), Clock::start());
        let fitting_px = recorded_px * WIDEST_WINDOW_PX / recorded_px.x.max(WIDEST_WINDOW_PX);
        let options =
            WindowOptions { size_px: Some(args.window.window.unwrap_or(fitting_px)), ..args.window.into() };
        eprintln!("Space pauses, the left and right arrows step by a frame, and Escape closes.");
        let set = Set { tree: scenery.tree.clone(), appearance };
        perform(Replay::new(playback, clock), set, clock, options)?;
        return Ok(Outcome::new(
            format!("Closed the replay of {frames} frames."),
            json!({ "frames": frames }),
        ));
    };

    ensure!(
        path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("png")),
        "{} must end in .png",
        path.display()
    );
    let (trial, index) = (args.trial.unwrap_or(1), args.frame.unwrap_or(0));
    let mut playback = Playback::new(&recording, &scenery, Some(trial))?;
    let last = playback.frames().len() - 1;
    let frame = playback
        .frames()
        .get(index)
        .with_context(|| format!("trial {trial} has frames 0 to {last}"))?
        .clone();
    playback.seek(index)?;
    let size_px = args.window.window.unwrap_or(recorded_px);
    let marks = if args.no_gaze { Vec::new() } else { gaze_marks(&frame, header.display, size_px) };
    let shot = Shot { terrain: Some(&playback.sight), marks: &marks, ..Shot::default() };
    Studio::new(&appearance, size_px)?
        .picture(&shot)?
        .save(&path)
        .with_context(|| format!("cannot write {}", path.display()))?;
    let json =
        json!({ "file": path, "condition": frame.condition, "triangles": playback.sight.draws.triangles });
    Ok(Outcome::new(format!("Saved {} ({}).", path.display(), frame.condition), json))
}
