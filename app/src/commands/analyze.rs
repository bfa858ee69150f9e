use std::path::PathBuf;

use crate::output::{Outcome, Progress};

#[derive(clap::Args)]
pub struct Args {
    pub study: PathBuf,
}

pub fn execute(Args { study }: Args) -> anyhow::Result<Outcome> {
    let progress = Progress::new("Analysing");
    let results = terragaze_analysis::analyze(&study, &|done, total| progress.set(done, total))?;
    drop(progress);
    for warning in &results.warnings {
        eprintln!("warning: {warning}");
    }
    Ok(Outcome::new(results.summary(), serde_json::to_value(&results)?))
}
