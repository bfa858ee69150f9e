//! The labels under which sessions go into the data set.

use std::collections::HashMap;

use terragaze_recording::Recording;

use crate::{BidsError, Options};

const TASK: &str = "lod";

pub(crate) struct Chosen {
    pub recording: Recording,
    /// Such as `sub-001`.
    pub subject: String,
    /// Sessions that the analysis would not pool are different tasks.
    pub task: String,
}

pub(crate) fn label(recordings: Vec<Recording>, options: &Options) -> Result<Vec<Chosen>, BidsError> {
    let (mut pools, mut taken, mut chosen) = (Vec::new(), HashMap::new(), Vec::new());
    for (recording, number) in recordings.into_iter().zip(1..) {
        let id = &recording.header.participant;
        let label = match options.keep_ids {
            true => id.replace(|letter: char| !letter.is_ascii_alphanumeric(), ""),
            false => format!("{number:03}"),
        };
        if let Some(other) = taken.insert(label.to_lowercase(), id.clone()) {
            return Err(BidsError::SameLabel(other, id.clone()));
        }
        let pool = (recording.header.pool_hash(), recording.header.world_hash.clone());
        if !pools.contains(&pool) {
            pools.push(pool.clone());
        }
        let task = match pools.iter().position(|known| *known == pool) {
            Some(index @ 1..) => format!("{TASK}{}", index + 1),
            _ => TASK.into(),
        };
        chosen.push(Chosen { recording, subject: format!("sub-{label}"), task });
    }
    Ok(chosen)
}
