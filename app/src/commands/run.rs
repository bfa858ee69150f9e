use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use terragaze_protocols::LabProfile;
use terragaze_recording::{GazeKind, GazeSource, Header};
use terragaze_stage::{Live, StageError, has_display, perform};
use terragaze_study::Roster;
use terragaze_trackers::Clock;

use crate::{
    arguments::{WindowArgs, load_protocol},
    output::Outcome,
    sources::SourceArg,
    worlds,
};

#[derive(clap::Args)]
pub struct Args {
    pub study: PathBuf,
    /// Names the session's folder; use a code, not a person's name
    #[arg(long, value_name = "ID")]
    pub participant: String,
    /// mouse, simulated, or file:PATH for a recording or a folder of them
    #[arg(long, value_name = "SOURCE")]
    pub gaze: SourceArg,
    /// Keep this session apart from the study's real ones
    #[arg(long)]
    pub pilot: bool,
    /// The lab profile [default: lab.json in the study, else in your terragaze settings folder]
    #[arg(long, value_name = "FILE")]
    pub lab: Option<PathBuf>,
    #[command(flatten)]
    pub window: WindowArgs,
}

fn lab_profile(chosen: Option<PathBuf>, study: &Path) -> anyhow::Result<Option<LabProfile>> {
    let folders = [Some(study.into()), dirs::config_dir().map(|folder| folder.join("terragaze"))];
    let usual = || {
        folders.into_iter().flatten().map(|folder| folder.join(LabProfile::FILE)).find(|path| path.exists())
    };
    Ok(chosen.or_else(usual).map(|path| LabProfile::load(&path)).transpose()?)
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let protocol = load_protocol(&args.study)?;
    let roster = Roster::read(&args.study)?;
    let folder = roster.folder_for(&args.participant)?;
    let lab = lab_profile(args.lab, &args.study)?;
    if !has_display() {
        return Err(StageError::NoDisplay.into());
    }
    let scenery = worlds::scenery(&protocol)?;

    let (clock, started) = (Clock::start(), chrono::Local::now().fixed_offset());
    let source = args.gaze.open(protocol.seed)?;
    let gaze_source = GazeSource { kind: args.gaze.kind(), detail: source.info().detail };
    if gaze_source.kind != GazeKind::Tracked {
        eprintln!("note: this gaze is not a participant's, so the session is marked and analysed apart");
    }
    let mut header = Header {
        pilot: args.pilot,
        started: Some(started),
        lab,
        ..Header::new(&args.participant, &protocol, 1, scenery.world.hash(), gaze_source)
    };
    header.schedule =
        protocol.schedule(roster.free_slots(&header).next().context("every place in the plan is taken")?);

    let live = perform(
        Live::new(folder.clone(), header, scenery.clone(), source, clock),
        scenery,
        clock,
        args.window.into(),
    )?;
    let finished = live.session().context("the window was closed before the session began")?.is_finished();
    let how = if finished { "finished" } else { "was ended early; its completed trials are kept" };
    let text = format!("The session {how}: {}", folder.display());
    Ok(Outcome { text, json: json!({ "session": folder, "finished": finished }), succeeded: finished })
}
