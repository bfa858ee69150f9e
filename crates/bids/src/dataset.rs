//! The export, from the choice of sessions to the finished folder.

use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use terragaze_study::{Cohort, CohortError, LeftOut};

use crate::{BidsError, description, folder::Folder, labels::label, subject::Subject};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// By default the real participants', or else the only one.
    pub cohort: Option<String>,
    /// Labels subjects by their IDs, which may be names, and not by numbers.
    pub keep_ids: bool,
    /// Adds what people wrote: typed answers, notes, the tracker's description and the protocol.
    pub free_text: bool,
    pub authors: Vec<String>,
    pub license: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Exported {
    pub cohort: String,
    /// Whether these are a study's real participants.
    pub real: bool,
    /// Each participant's ID, and their label in the data set.
    pub subjects: Vec<[String; 2]>,
    pub left_out: Vec<LeftOut>,
}

/// `one_done` is told how many sessions there are.
pub fn export(
    study: &Path,
    target: &Path,
    options: &Options,
    one_done: &(dyn Fn(usize) + Sync),
) -> Result<Exported, BidsError> {
    let Cohort { recordings, mut left_out } = Cohort::read(study, options.cohort.as_deref())?;
    let chosen = label(recordings, options)?;
    let folder = Folder::claim(target, study)?;
    let write = |one| {
        let written = match Subject::read(one) {
            Ok(subject) => Ok((one, subject.write(&folder, options)?)),
            Err(reason) => Err(LeftOut::new(&one.recording.folder, reason)),
        };
        one_done(chosen.len());
        Ok(written)
    };
    let mut subjects = Vec::new();
    for written in chosen.par_iter().map(write).collect::<Result<Vec<_>, BidsError>>()? {
        match written {
            Ok(subject) => subjects.push(subject),
            Err(damaged) => left_out.push(damaged),
        }
    }
    let Some(header) = subjects.first().map(|(one, _)| &one.recording.header) else {
        return Err(CohortError::NoSessions(left_out).into());
    };
    description::write(&folder, &subjects, options)?;
    folder.finish()?;
    let key = subjects.iter().map(|(one, _)| [one.recording.header.participant.clone(), one.subject.clone()]);
    Ok(Exported { cohort: header.cohort(), real: header.is_real(), subjects: key.collect(), left_out })
}
