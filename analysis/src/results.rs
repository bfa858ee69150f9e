//! All that an analysis found: the contents of `results.json`.

use std::path::PathBuf;

use serde::Serialize;

use crate::{Conclusion, Group, LeftOut, pooling::Sample, report};

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    /// Not in the file, whose bytes do not depend on where the study lies.
    #[serde(skip)]
    pub report: PathBuf,
    /// The program's version.
    pub build: &'static str,
    pub warnings: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// One for each cohort, protocol and world. Participants' own gaze first.
    pub conclusions: Vec<Conclusion>,
    /// Their arms, in the same order.
    pub groups: Vec<Group>,
}

impl Results {
    pub(crate) fn new(report: PathBuf, samples: &mut [Sample], left_out: Vec<LeftOut>) -> Self {
        let (mut conclusions, mut groups) = (Vec::new(), Vec::new());
        for sample in samples {
            let mut conclusion = Conclusion::new(sample);
            let arms: Vec<Group> = sample.arms.iter().map(Group::new).collect();
            conclusion.methods = report::methods(sample, &conclusion, &arms);
            conclusions.push(conclusion);
            groups.extend(arms);
        }
        let mut warnings: Vec<String> =
            left_out.iter().map(|session| format!("left out {session}")).collect();
        for group in &groups {
            warnings.extend(group.cautions.iter().map(|caution| format!("{}: {caution}", group.name)));
        }
        Self { report, build: env!("CARGO_PKG_VERSION"), warnings, left_out, conclusions, groups }
    }

    /// Each conclusion with its arms, of which there is at least one.
    pub(crate) fn each(&self) -> impl Iterator<Item = (&Conclusion, &[Group])> {
        self.conclusions
            .iter()
            .scan(&self.groups[..], |rest, one| Some((one, rest.split_off(..one.groups.len())?)))
    }

    /// The findings in a few lines, for a terminal.
    pub fn summary(&self) -> String {
        let mut lines = Vec::new();
        for (conclusion, arms) in self.each() {
            lines.push(format!("{}: {}", conclusion.name, report::counted(conclusion.sessions, "session")));
            lines.extend(arms[0].marks.iter().map(|mark| format!("  {mark}")));
            for question in report::findings(conclusion, arms) {
                lines.push(format!("  {}", question.title));
                lines.extend(question.findings.iter().map(|finding| format!("    {finding}")));
            }
        }
        lines.join("\n")
    }
}
