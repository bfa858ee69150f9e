use std::path::PathBuf;

use terragaze_protocols::PROTOCOL_FILE;
use terragaze_stage::has_display;
use terragaze_study::Roster;

use super::{analyze, new, run, simulate};
use crate::{arguments::WindowArgs, output::Outcome, sources::SourceArg};

const SIMULATED_PARTICIPANTS: u32 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the study; running again adds to it
    #[arg(default_value = "terragaze-demo")]
    study: PathBuf,
    /// Use simulated participants even if there is a display
    #[arg(long)]
    simulated: bool,
    #[command(flatten)]
    window: WindowArgs,
}

pub fn execute(Args { study, simulated, window }: Args) -> anyhow::Result<Outcome> {
    if !study.join(PROTOCOL_FILE).exists() {
        eprintln!("{}", new::execute(new::Args { study: study.clone(), from: "quick".into() })?.text);
    }
    let sessions = if has_display() && !simulated {
        eprintln!("The mouse pointer stands in for your gaze. Escape ends the session.");
        let (participant, _) =
            Roster::read(&study)?.free_ids("demo").next().expect("there is always another number");
        let gaze = SourceArg::Mouse;
        run::execute(run::Args {
            study: study.clone(),
            participant,
            gaze,
            options: run::Options { window, ..Default::default() },
        })?
    } else {
        let observer = simulate::Observer::Typical;
        simulate::execute(simulate::Args {
            study: study.clone(),
            participants: SIMULATED_PARTICIPANTS,
            seed: 1,
            observer,
        })?
    };
    eprintln!("{}", sessions.text);
    analyze::execute(analyze::Args { study })
}
