//! Who has taken part so far, and which place in the plan comes next.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use terragaze_protocols::{Protocol, is_plain_name};
use terragaze_recording::{
    EventKind, GazeKind, Header, Recording, RecordingError, SESSIONS_FOLDER, TrialRow, TrialStatus,
};

const FALSE_STARTS_FOLDER: &str = "false-starts";

#[derive(Debug, thiserror::Error)]
pub enum RosterError {
    #[error(
        "`{0}` cannot be a participant ID; use up to 40 letters, digits, - and _, starting with a letter or \
         digit"
    )]
    BadId(String),
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

struct Entry {
    recording: Recording,
    ending: Option<EventKind>,
    /// Whether it completed any trial that counts.
    has_data: bool,
}

pub struct Roster {
    study: PathBuf,
    folders: Vec<PathBuf>,
    entries: Vec<Entry>,
}

impl Roster {
    pub fn read(study: &Path) -> Result<Self, RecordingError> {
        let folders = Recording::folders_in(study)?;
        let entry = |folder: &PathBuf| {
            let recording = Recording::open(folder)?;
            let has_data = recording
                .rows::<TrialRow>()?
                .iter()
                .any(|row| !row.practice && row.status == TrialStatus::Completed);
            Ok::<_, RecordingError>(Entry { ending: recording.ending()?, recording, has_data })
        };
        // A damaged session must not keep the next participant waiting; the analysis names it.
        Ok(Self {
            study: study.into(),
            entries: folders.iter().filter_map(|folder| entry(folder).ok()).collect(),
            folders,
        })
    }

    /// IDs that differ only in case would share a folder on some systems.
    pub fn folder_of(&self, participant: &str) -> Option<&PathBuf> {
        let name = |folder: &Path| folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        self.folders.iter().find(|folder| name(folder) == participant.to_lowercase())
    }

    /// The folder for a new session. If this participant's last was ended before any trial that counts, it is
    /// moved out of the way, so that a wrong monitor or a bad calibration does not use up the ID.
    pub fn make_room_for(&self, participant: &str) -> Result<PathBuf, RosterError> {
        if !is_plain_name(participant) {
            return Err(RosterError::BadId(participant.into()));
        }
        if let Some(folder) = self.folder_of(participant) {
            let entry = self.entries.iter().find(|entry| entry.recording.folder == *folder);
            if !entry.is_some_and(|entry| entry.ending == Some(EventKind::Aborted) && !entry.has_data) {
                return Err(RecordingError::Exists(folder.clone()).into());
            }
            let aside = self.study.join(FALSE_STARTS_FOLDER);
            let path = (1..)
                .map(|attempt| aside.join(format!("{participant}-{attempt}")))
                .find(|path| !path.exists())
                .expect("there is always another number");
            let moved = fs::create_dir_all(&aside).and_then(|()| fs::rename(folder, &path));
            moved.map_err(|cause| RecordingError::Write { path, cause: cause.to_string() })?;
        }
        Ok(self.study.join(SESSIONS_FOLDER).join(participant))
    }

    /// Unused IDs such as `sim-001`, each with its folder.
    pub fn free_ids<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (String, PathBuf)> + 'a {
        let ids = (1..)
            .map(move |number| format!("{prefix}-{number:03}"))
            .filter(|id| self.folder_of(id).is_none());
        ids.map(|id| (id.clone(), self.study.join(SESSIONS_FOLDER).join(id)))
    }

    /// The places in the plan that no finished session of this one's cohort holds, lowest first, so that a
    /// replacement inherits the order that was vacated.
    pub fn free_slots(&self, header: &Header) -> impl Iterator<Item = u32> + use<> {
        let finished = self
            .entries
            .iter()
            .filter(|entry| entry.ending == Some(EventKind::Finished))
            .map(|entry| &entry.recording.header);
        let peers = finished
            .filter(|other| other.cohort() == header.cohort() && other.protocol_hash == header.protocol_hash);
        let held: HashSet<u32> = peers.map(|other| other.schedule.slot).collect();
        (1..).filter(move |slot| !held.contains(slot))
    }

    /// Every readable session, with how it ended.
    pub fn sessions(&self) -> impl Iterator<Item = (&Header, Option<EventKind>)> {
        self.entries.iter().map(|entry| (&entry.recording.header, entry.ending))
    }

    /// The last real session with data. Pilots and stand-in gaze do not count.
    pub fn latest_participant(&self) -> Option<&Header> {
        let headers = self.entries.iter().filter(|entry| entry.has_data).map(|entry| &entry.recording.header);
        headers
            .filter(|header| header.gaze_source.kind == GazeKind::Tracked && !header.pilot)
            .max_by_key(|header| header.started)
    }

    /// Says what has changed since the latest participant, if anything has.
    pub fn protocol_change(&self, protocol: &Protocol) -> Option<String> {
        let latest = self.latest_participant().filter(|latest| latest.protocol_hash != protocol.hash())?;
        let mut places = Vec::new();
        differences("", &crate::as_written(&latest.protocol), &crate::as_written(protocol), &mut places);
        Some(format!(
            "the protocol has changed since {} took part ({}). Sessions under the two would be analysed \
             apart, and the orders would start again",
            latest.participant,
            places.join(", ")
        ))
    }
}

fn differences(place: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) if old.keys().eq(new.keys()) => {
            old.iter()
                .for_each(|(key, value)| differences(&format!("{place}.{key}"), value, &new[key], found));
        }
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().enumerate().for_each(|(index, value)| {
                differences(&format!("{place}[{index}]"), value, &new[index], found)
            });
        }
        _ if old != new => found.push(place.trim_start_matches('.').into()),
        _ => {}
    }
}
