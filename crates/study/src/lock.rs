//! The lock that the first real session puts on a protocol, and the amendments that move it.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use terragaze_protocols::{Amendment, Gravity, Protocol};

use crate::{Roster, replace_json};

const AMENDMENTS_FILE: &str = "amendments.json";

#[derive(Debug, thiserror::Error)]
pub enum LockError {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("no participant has been run yet, so the protocol can be changed freely")]
    Open,
    #[error("the protocol is as it was, so there is nothing to record")]
    Unchanged,
    #[error(
        "the change of {0} may alter what an answer means. Give --together if it does not, and --apart if it does"
    )]
    Doubtful(String),
    #[error(
        "the change of {0} alters the stimuli, the tasks or the analysis. Give --apart to analyse later sessions apart \
         from earlier ones and start the orders again, or undo it"
    )]
    Grave(String),
}

pub struct Lock {
    path: PathBuf,
    /// `None` before the first real session.
    protocol: Option<Protocol>,
    pub amendments: Vec<Amendment>,
}

impl Lock {
    pub fn read(study: &Path, roster: &Roster) -> Result<Self, LockError> {
        let (path, latest) = (study.join(AMENDMENTS_FILE), roster.latest_participant());
        let read = || Ok(serde_json::from_slice(&fs::read(&path)?)?);
        let filed: Vec<Amendment> = match path.exists() {
            true => read().map_err(|cause| LockError::File { path: path.clone(), cause })?,
            false => Vec::new(),
        };
        // Sessions carry the history too, so that losing the file loses none of it.
        let carried = latest.map(|header| header.amendments.clone()).unwrap_or_default();
        let amendments = if filed.len() > carried.len() { filed } else { carried };
        let protocol =
            amendments.last().map(|last| &last.after).or(latest.map(|header| header.design())).cloned();
        Ok(Self { path, protocol, amendments })
    }

    /// Says what has changed without an amendment, if anything has.
    pub fn breach(&self, protocol: &Protocol) -> Option<String> {
        let locked = self.protocol.as_ref().filter(|locked| locked.hash() != protocol.hash())?;
        Some(format!(
            "the protocol has changed since a participant was run ({}); undo the change, or record it with \
             `terragaze amend`",
            locked.changes_to(protocol).join(", ")
        ))
    }

    /// Only a harmless change is recorded without being told whether sessions are to be `pooled` across it.
    pub fn amend(
        mut self,
        protocol: Protocol,
        made: String,
        reason: String,
        pooled: Option<bool>,
    ) -> Result<Amendment, LockError> {
        let before = self.protocol.ok_or(LockError::Open)?;
        if before.hash() == protocol.hash() {
            return Err(LockError::Unchanged);
        }
        let changes = before.changes_to(&protocol);
        let pooled = match (Gravity::of(&changes), pooled) {
            (Gravity::Grave, None | Some(true)) => return Err(LockError::Grave(changes.join(", "))),
            (Gravity::Doubtful, None) => return Err(LockError::Doubtful(changes.join(", "))),
            (_, pooled) => pooled.unwrap_or(true),
        };
        let amendment = Amendment { made, reason, changes, pooled, before, after: protocol };
        self.amendments.push(amendment.clone());
        replace_json(&self.path, &self.amendments)
            .map_err(|cause| LockError::File { path: self.path, cause })?;
        Ok(amendment)
    }
}
