//! Replaces an earlier run's files, and touches no others.

use std::{
    fs, io,
    path::{Component, Path},
};

use super::File;
use crate::AnalysisError;

/// Lists what the last run wrote. Only that is ever deleted, since users keep their own files here too.
const LIST_FILE: &str = ".written";

pub(crate) fn replace(folder: &Path, files: &[File]) -> Result<(), AnalysisError> {
    let earlier = fs::read_to_string(folder.join(LIST_FILE)).unwrap_or_default();
    let is_inside = |name: &&str| {
        !name.is_empty() && Path::new(name).components().all(|part| matches!(part, Component::Normal(_)))
    };
    for stale in earlier.lines().filter(is_inside).filter(|&name| files.iter().all(|file| file.name != name))
    {
        let path = folder.join(stale);
        match fs::remove_file(&path) {
            Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                return Err(AnalysisError::Write { path, cause });
            }
            _ => {}
        }
    }
    // The list goes first, so that a run that fails half way leaves nothing unlisted.
    let list: String = files.iter().map(|file| format!("{}\n", file.name)).collect();
    write(&folder.join(LIST_FILE), list.as_bytes())?;
    files.iter().try_for_each(|file| write(&folder.join(&file.name), &file.bytes))
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), AnalysisError> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.and_then(|()| fs::write(path, bytes))
        .map_err(|cause| AnalysisError::Write { path: path.into(), cause })
}
