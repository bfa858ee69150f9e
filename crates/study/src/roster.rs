//! Who has taken part so far, and which place in the plan comes next.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use terragaze_protocols::is_plain_name;
use terragaze_recording::{EventKind, Header, Recording, RecordingError, SESSIONS_FOLDER};

#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error(
        "`{0}` cannot be a participant ID; use up to 40 letters, digits, - and _, starting with a letter or digit"
    )]
    BadId(String),
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

pub struct Roster {
    sessions: PathBuf,
    folders: Vec<PathBuf>,
    finished: Vec<Header>,
}

impl Roster {
    pub fn read(study: &Path) -> Result<Self, RecordingError> {
        let folders = Recording::folders_in(study)?;
        // A damaged session must not keep the next participant waiting; the analysis names it.
        let recordings = folders.iter().filter_map(|folder| Recording::open(folder).ok());
        let finished =
            recordings.filter(|recording| matches!(recording.ending(), Ok(Some(EventKind::Finished))));
        Ok(Self {
            sessions: study.join(SESSIONS_FOLDER),
            finished: finished.map(|recording| recording.header).collect(),
            folders,
        })
    }

    /// The folder for a new participant. IDs that differ only in case would share one on some systems.
    pub fn folder_for(&self, participant: &str) -> Result<PathBuf, RosterError> {
        if !is_plain_name(participant) {
            return Err(RosterError::BadId(participant.into()));
        }
        let same = |folder: &&PathBuf| {
            folder
                .file_name()
                .is_some_and(|name| name.to_string_lossy().to_lowercase() == participant.to_lowercase())
        };
        match self.folders.iter().find(same) {
            Some(folder) => Err(RecordingError::Exists(folder.clone()).into()),
            None => Ok(self.sessions.join(participant)),
        }
    }

    /// Unused IDs such as `sim-001`, each with its folder.
    pub fn free_ids<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (String, PathBuf)> + 'a {
        (1..)
            .map(move |number| format!("{prefix}-{number:03}"))
            .filter_map(|id| self.folder_for(&id).ok().map(|folder| (id, folder)))
    }

    /// The places in the plan that no finished session of this one's cohort holds, lowest first, so that a
    /// replacement inherits the order that was vacated.
    pub fn free_slots(&self, header: &Header) -> impl Iterator<Item = u32> + use<> {
        let peers = self
            .finished
            .iter()
            .filter(|other| other.cohort() == header.cohort() && other.protocol_hash == header.protocol_hash);
        let held: HashSet<u32> = peers.map(|other| other.schedule.slot).collect();
        (1..).filter(move |slot| !held.contains(slot))
    }
}
