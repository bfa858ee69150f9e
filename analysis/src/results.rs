//! All that an analysis found: the contents of `results.json`.

use std::path::PathBuf;

use serde::Serialize;

use crate::{Group, LeftOut, report};

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Not in the file, whose bytes do not depend on where the study lies.
    #[serde(skip)]
    pub report: PathBuf,
    /// The program's version.
    pub build: &'static str,
    pub warnings: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// Participants' own gaze first.
    pub groups: Vec<Group>,
}

impl Results {
    pub(crate) fn new(report: PathBuf, groups: Vec<Group>, left_out: Vec<LeftOut>) -> Self {
        let mut warnings: Vec<String> =
            left_out.iter().map(|session| format!("left out {session}")).collect();
        for group in &groups {
            warnings.extend(group.cautions.iter().map(|caution| format!("{}: {caution}", group.name)));
        }
        Self { report, build: env!("CARGO_PKG_VERSION"), warnings, left_out, groups }
    }

    /// The findings in a few lines, for a terminal.
    pub fn summary(&self) -> String {
        let mut lines = Vec::new();
        for group in &self.groups {
            lines.push(format!("{}: {}", group.name, report::counted(group.sessions.len(), "session")));
            lines.extend(group.marks.iter().map(|mark| format!("  {mark}")));
            for finding in report::findings(group) {
                lines.push(format!("  {}: {}", finding.topic, finding.text));
            }
        }
        lines.join("\n")
    }
}
