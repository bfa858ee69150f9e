//! Where a live session's records go.

use std::path::PathBuf;

use terragaze_recording::{Claim, Header, Input, Logs, Recorder, Sink};
use terragaze_session::Session;
use terragaze_trackers::MarkerOutlet;

use super::markers::Markers;
use crate::StageError;

/// Without a folder or a recorder, the records stay in the session.
#[derive(Default)]
pub struct Outputs {
    folder: Option<PathBuf>,
    /// Named files that a replay or a resumption needs.
    assets: Vec<(String, Vec<u8>)>,
    pub(super) recorder: Option<Recorder>,
    markers: Option<Markers>,
    /// Why the disk takes no more, as the session was last told.
    pub(super) trouble: Option<String>,
}

impl Outputs {
    /// The folder is made only once the session begins.
    pub fn new_session(
        folder: PathBuf,
        assets: Vec<(String, Vec<u8>)>,
        markers: Option<MarkerOutlet>,
    ) -> Self {
        Self { folder: Some(folder), assets, markers: markers.map(Markers::new), ..Self::default() }
    }

    pub fn reopened(recorder: Recorder, markers: Option<MarkerOutlet>) -> Self {
        Self { recorder: Some(recorder), markers: markers.map(Markers::new), ..Self::default() }
    }

    pub(super) fn begin(&mut self, header: &Header) -> Result<(), StageError> {
        if let Some(folder) = &self.folder {
            let logs = Logs::create(folder, header, &std::mem::take(&mut self.assets))?;
            self.recorder = Some(Recorder::new(logs, Claim::new(folder)?)?);
        }
        Ok(())
    }

    /// Waits for the disk if a trial has just ended, and tells the session if that failed.
    pub(super) fn take(&mut self, session: &mut Session, t_us: i64) -> Result<(), StageError> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        self.markers.iter_mut().for_each(|markers| markers.announce(&session.records));
        recorder.take(&mut session.records)?;
        let was_full = std::mem::replace(&mut self.trouble, recorder.trouble()).is_some();
        if self.trouble.is_some() != was_full {
            if let Some(trouble) = &self.trouble {
                eprintln!("The session pauses: {trouble}. Make room, and then go on from the console (F1).");
            }
            session.handle(Input::Disk { t_us, full: !was_full });
        }
        Ok(())
    }
}
