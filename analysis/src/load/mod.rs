//! Reduces each session to a few numbers a trial, one session at a time, so that memory stays flat.

mod cache;
mod changes;
mod checks;
mod frames;
mod gaze;
mod log;
mod reduction;
mod session;
mod trial;

use std::{
    collections::HashMap,
    fmt,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

use serde::Serialize;
use terragaze_recording::RecordingError;

pub use self::checks::Decision;
pub(crate) use self::{
    cache::Cache,
    changes::Event,
    checks::Check,
    frames::Timing,
    gaze::{AtGaze, Samples},
    reduction::SHIFTS,
    session::Session,
    trial::{Trial, WATCHED_TASKS, Watch},
};
use crate::pooling::PoolKey;

/// A folder in `sessions` that is not analysed.
#[derive(Clone, Debug, Serialize)]
pub struct LeftOut {
    pub session: String,
    pub cause: String,
}

impl fmt::Display for LeftOut {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "session {}: {}", self.session, self.cause)
    }
}

pub(crate) fn sessions(
    folders: &[PathBuf],
    cache: &mut Cache,
    progress: impl Fn(u64),
) -> (Vec<Session>, Vec<LeftOut>) {
    let (mut sessions, mut left_out) = (Vec::new(), Vec::new());
    for (folder, done) in folders.iter().zip(0..) {
        progress(done);
        let name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        match Session::read(folder, &name, cache) {
            Ok(session) => sessions.push(session),
            Err(error) => left_out.push(LeftOut { session: name, cause: cause(&error, folder) }),
        }
    }
    progress(folders.len() as u64);
    drop_repeats(&mut sessions, &mut left_out);
    (sessions, left_out)
}

/// Without the folder's path, so that results do not depend on where the study lies.
fn cause(error: &RecordingError, folder: &Path) -> String {
    let folder = folder.display().to_string();
    error.to_string().replace(&format!("{folder}{MAIN_SEPARATOR}"), "").replace(&folder, "the folder")
}

/// A copied or renamed folder must not count one person twice. The folder under their own name is kept.
fn drop_repeats(sessions: &mut Vec<Session>, left_out: &mut Vec<LeftOut>) {
    sessions.sort_by_key(|session| {
        (session.header.participant.clone(), session.folder != session.header.participant)
    });
    let mut kept = HashMap::new();
    sessions.retain(|Session { header, folder, .. }| {
        let first =
            kept.entry((header.pool_key(), header.participant.clone())).or_insert_with(|| folder.clone());
        if first != folder {
            let cause = format!("participant {} is already counted, in session {first}", header.participant);
            left_out.push(LeftOut { session: folder.clone(), cause });
        }
        first == folder
    });
}
