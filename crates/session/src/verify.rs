//! Runs the core over a recording's input, and compares all that it emits with the logs.

use std::{collections::HashMap, sync::Arc};

use terragaze_recording::{Input, LOG_FILES, Logs, Record, Recording, RecordingError, Sink, TrialRow};

use crate::{Scenery, Screen, Session, TilePool};

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    World(#[from] terragaze_terrain::WorldError),
    #[error("the protocol in session.json does not have the hash that was recorded with it")]
    Protocol,
    #[error(
        "{file} differs at line {line}\n  columns:  {columns}\n  recorded: {recorded}\n  replayed: \
         {replayed}"
    )]
    Differs { file: &'static str, line: usize, columns: String, recorded: String, replayed: String },
}

pub struct Verified {
    pub rows: usize,
    /// Rows at the very end of a killed session, whose input never reached the disk.
    pub unchecked_rows: usize,
    /// As the recorded input leaves it, with the logs that it reproduced.
    pub session: Session,
    pub logs: Logs<Vec<u8>>,
}

pub fn verify(recording: &Recording, scenery: Arc<Scenery>) -> Result<Verified, VerifyError> {
    if !recording.protocol_intact {
        return Err(VerifyError::Protocol);
    }
    // A kill stops each log at a different row, but never before the end of the last trial in trials.csv.
    let mut trials_left = recording.rows::<TrialRow>()?.len();
    let mut safe_rows = HashMap::new();
    let mut session = Session::new(recording.header.clone(), scenery);
    let mut logs = Logs::new(&recording.folder, |_| Ok(Vec::new()))?;
    let mut tiles = TilePool::new(&recording.header.protocol);
    for input in recording.inputs()? {
        match input {
            Input::Tiles { t_us, middle } => session.handle_tiles(t_us, middle, tiles.square(middle)?),
            input => session.handle(input),
        }
        for record in &session.records {
            *safe_rows.entry(record.file()).or_insert(0) += usize::from(trials_left > 0);
            trials_left = trials_left.saturating_sub(usize::from(matches!(record, Record::Trial(_))));
        }
        logs.take(&mut session.records)?;
    }
    logs.take(&mut session.records)?;
    logs.flush()?;

    let (mut rows, mut unchecked_rows) = (0, 0);
    let ended = matches!(session.screen(), Screen::Closed) && recording.ending()?.is_some();
    for (&file, replayed) in LOG_FILES.iter().zip(logs.outputs()) {
        let recorded = recording.log_bytes(file)?;
        let (recorded, replayed) = (String::from_utf8_lossy(&recorded), String::from_utf8_lossy(replayed));
        let columns = replayed.lines().next().unwrap_or_default();
        let (mut recorded, mut replayed) = (recorded.lines(), replayed.lines());
        for row in 0.. {
            let may_be_cut_short =
                !ended && trials_left == 0 && row > safe_rows.get(file).copied().unwrap_or(0);
            match (recorded.next(), replayed.next()) {
                (None, None) => break,
                (None, _) if may_be_cut_short => break,
                (_, None) if may_be_cut_short => unchecked_rows += 1,
                (recorded, replayed) if recorded == replayed => rows += usize::from(row > 0),
                (recorded, replayed) => {
                    let [recorded, replayed] =
                        [recorded, replayed].map(|row| row.unwrap_or("(no row)").into());
                    return Err(VerifyError::Differs {
                        file,
                        line: row + 1,
                        columns: columns.into(),
                        recorded,
                        replayed,
                    });
                }
            }
        }
    }
    Ok(Verified { rows, unchecked_rows, session, logs })
}
