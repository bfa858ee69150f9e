//! The files that describe the data set as a whole.

use std::collections::BTreeSet;

use serde_json::{Map, json};
use terragaze_recording::Header;

use crate::{BidsError, Options, folder::Folder, labels::Chosen, subject::Standing};

const BIDS_VERSION: &str = "1.11.1";

const COLUMNS: [(&str, &str); 8] = [
    ("cohort", "Where gaze and answers came from. Only `tracked` are a study's real participants."),
    ("task", "The task label of this session. Sessions of different tasks had different protocols."),
    ("slot", "The place in the study's plan, which sets the order and the shuffling."),
    ("order", "The conditions, in the order in which they were met."),
    ("finished", "Whether the session reached its end."),
    ("exclusion", "Why the study's plan leaves the session out, if it does."),
    ("protocol_hash", "Of the protocol, with its defaults filled in."),
    ("world_hash", "Of the terrain."),
];

const CONTENTS: &str = "\
Each subject's `beh` folder holds:

- `*_physio.tsv.gz`: one eye's raw samples. Samples that never arrived are rows of `n/a`.
- `*_physioevents.tsv.gz`: that eye's movements, model-labelled.
- `*_events.tsv`: trials, clips, isolated pops, targets and responses. Analyse only trials whose `status` is
  `completed` and that are not `practice`.

Times count from a run's first gaze sample. They are corrected by the delays of the display and the tracker
where `*_events.json` states those, in seconds. Where `ScreenMeasured` is false, the screen's size and distance
are nominal. A session that was resumed has a run for each sitting.

`participants.tsv` says which sessions were finished, and which the study's plan excludes.

`sourcedata` holds terragaze's own logs of every frame and every change of level. Their times are uncorrected
microseconds on the session's clock; `SessionClockAtFirstSample` in `*_physio.json` is in seconds on that clock.
";

pub(crate) fn marks(header: &Header) -> String {
    header.marks().join(" ")
}

pub(crate) fn write(
    folder: &Folder,
    subjects: &[(&Chosen, Standing)],
    options: &Options,
) -> Result<(), BidsError> {
    let header = &subjects[0].0.recording.header;
    let name = match header.is_real() {
        true => header.protocol.title.clone(),
        false => format!("{} ({})", header.protocol.title, header.cohort()),
    };
    let mut description = json!({
        "Name": name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "Keywords": ["eye tracking", "level of detail", header.cohort()],
        "GeneratedBy": [{ "Name": "terragaze", "Version": env!("CARGO_PKG_VERSION") }],
    });
    if !header.is_real() {
        description["GeneratedBy"][0]["Description"] = marks(header).into();
    }
    if !options.authors.is_empty() {
        description["Authors"] = options.authors.clone().into();
    }
    if let Some(license) = &options.license {
        description["License"] = license.clone().into();
    }
    folder.json("dataset_description.json", &description)?;

    let about = if options.free_text { header.protocol.about.clone() } else { String::new() };
    let mut paragraphs = vec![format!("# {name}"), marks(header), about, CONTENTS.into()];
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    folder.write("README.md", |out| write!(out, "{}", paragraphs.join("\n\n")))?;
    participants(folder, subjects)
}

fn participants(folder: &Folder, subjects: &[(&Chosen, Standing)]) -> Result<(), BidsError> {
    let factors: BTreeSet<&String> =
        subjects.iter().flat_map(|(one, _)| one.recording.header.schedule.groups.keys()).collect();
    let group = |factor| (format!("group_{factor}"), "The level of this factor between participants.");
    let columns: Vec<_> = COLUMNS
        .into_iter()
        .map(|(name, meaning)| (name.into(), meaning))
        .chain(factors.iter().map(group))
        .collect();
    let row = |(one, standing): &(&Chosen, Standing)| {
        let header = &one.recording.header;
        let cells = [
            one.subject.clone(),
            header.cohort(),
            one.task.clone(),
            header.schedule.slot.to_string(),
            header.schedule.order.join(" "),
            standing.finished.to_string(),
            standing.exclusion.clone().unwrap_or_default(),
            header.protocol_hash.clone(),
            header.world_hash.clone(),
        ];
        let levels =
            factors.iter().map(|factor| header.schedule.groups.get(*factor).cloned().unwrap_or_default());
        cells.into_iter().chain(levels).collect()
    };
    let names = ["participant_id".into()].into_iter().chain(columns.iter().map(|(name, _)| name.clone()));
    folder.table("participants.tsv", [names.collect()].into_iter().chain(subjects.iter().map(row)))?;
    let sidecar = columns.into_iter().map(|(name, meaning)| (name, json!({ "Description": meaning })));
    folder.json("participants.json", &sidecar.collect::<Map<_, _>>())
}
