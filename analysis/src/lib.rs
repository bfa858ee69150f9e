//! Tables, statistics and the report of a study.
//!
//! `load` reduces each session to a few numbers a trial, `measures` compares conditions, and `report` and
//! `output` write the results.

mod error;
mod group;
mod load;
mod measures;
mod output;
mod report;
mod results;

use std::path::Path;

pub use error::AnalysisError;
pub use group::Group;
pub use load::{Decision, LeftOut};
pub use measures::*;
pub use results::Results;

pub const RESULTS_FOLDER: &str = "results";
const REPORT_FILE: &str = "report.html";

/// Analyses a study's sessions and writes its `results` folder. `progress` is told the steps done and in all.
pub fn analyze(study: &Path, progress: &(dyn Fn(u64, u64) + Sync)) -> Result<Results, AnalysisError> {
    let folders = terragaze_recording::Recording::folders_in(study)?;
    if folders.is_empty() {
        return Err(AnalysisError::NoSessions(study.into()));
    }
    // The last step is the statistics and the writing.
    let steps = folders.len() as u64 + 1;
    let (sessions, left_out) = load::sessions(&folders, |done| progress(done, steps));
    if sessions.is_empty() {
        return Err(AnalysisError::NoneReadable(left_out));
    }
    let pools = group::pools(sessions);
    let folder = study.join(RESULTS_FOLDER);
    let results = Results::new(folder.join(REPORT_FILE), pools.iter().map(Group::new).collect(), left_out);

    let mut files = output::tables(&pools, &results.groups)?;
    files.push(output::File::json("results.json", &results));
    let (html, figures) = report::render(&results)?;
    files.extend(figures);
    files.push(output::File { name: REPORT_FILE.into(), bytes: html.into_bytes() });
    output::replace(&folder, &files)?;
    progress(steps, steps);
    Ok(results)
}
