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
    let mut json = serde_json::to_value(&results)?;
    json["report"] = serde_json::to_value(&results.report)?;
    Ok(Outcome::new(format!("{}\nReport: {}", results.summary().trim_end(), results.report.display()), json))
}
