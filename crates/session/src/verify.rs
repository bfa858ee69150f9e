//! Runs the core over a recording's input, and compares all that it emits with the logs.

use std::sync::Arc;

use terragaze_recording::{InputRow, LOG_FILES, Logs, Recording, RecordingError, Row, Sink};

use crate::{Scenery, Session};

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error("the protocol in session.json does not have the hash that was recorded with it")]
    Protocol,
    #[error(
        "{file} differs at line {line}\n  columns:  {columns}\n  recorded: {recorded}\n  replayed: {replayed}"
    )]
    Differs { file: &'static str, line: usize, columns: String, recorded: String, replayed: String },
}

/// Returns the number of rows that were compared.
pub fn verify(recording: &Recording, scenery: Arc<Scenery>) -> Result<usize, VerifyError> {
    if recording.header.protocol.hash() != recording.header.protocol_hash {
        return Err(VerifyError::Protocol);
    }
    let mut session = Session::new(recording.header.clone(), scenery);
    let mut logs = Logs::new(&recording.folder, |_| Ok(Vec::new()))?;
    for input in recording.inputs()? {
        session.handle(input);
        logs.take(&mut session.records)?;
    }
    logs.flush()?;

    // A kill stops each log at a different row, and can leave inputs whose gaze never reached the disk.
    let killed = recording.ending()?.is_none();
    let mut rows = 0;
    for (&file, replayed) in LOG_FILES.iter().zip(logs.outputs()) {
        let recorded = recording.log_bytes(file)?;
        let (recorded, replayed) = (String::from_utf8_lossy(&recorded), String::from_utf8_lossy(replayed));
        let columns = replayed.lines().next().unwrap_or_default();
        let (mut recorded, mut replayed) = (recorded.lines(), replayed.lines());
        for line in 1.. {
            match (recorded.next(), replayed.next()) {
                (None, None) => break,
                (None, _) | (_, None) if killed || file == InputRow::FILE => break,
                (recorded, replayed) if recorded == replayed => rows += usize::from(line > 1),
                (recorded, replayed) => {
                    let [recorded, replayed] =
                        [recorded, replayed].map(|row| row.unwrap_or("(no row)").into());
                    return Err(VerifyError::Differs {
                        file,
                        line,
                        columns: columns.into(),
                        recorded,
                        replayed,
                    });
                }
            }
        }
    }
    Ok(rows)
}
