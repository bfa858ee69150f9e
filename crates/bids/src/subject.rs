//! One session's files.

use terragaze_gaze::Sample;
use terragaze_recording::{
    EventKind, FrameRow, GazeRow, InjectionRow, PopRow, PursuitRow, RecordingError, Row, TargetRow, TrackRow,
    ValidationRow,
};

use crate::{
    BidsError, Options,
    events::{self, Event, Logs},
    folder::Folder,
    labels::Chosen,
    physio::Physio,
    runs,
};

/// The logs that BIDS has no place for, and in which nobody's words can be.
const SOURCE_LOGS: [&str; 7] = [
    FrameRow::FILE,
    PopRow::FILE,
    InjectionRow::FILE,
    TargetRow::FILE,
    PursuitRow::FILE,
    TrackRow::FILE,
    ValidationRow::FILE,
];

/// Read whole before anything is written, so that a damaged session leaves no files.
pub(crate) struct Subject<'a> {
    chosen: &'a Chosen,
    samples: Vec<Sample>,
    logs: Logs,
    validations: Vec<ValidationRow>,
    sources: Vec<(&'static str, Vec<u8>)>,
    finished: bool,
}

/// What `participants.tsv` says of a session beyond its header.
pub(crate) struct Standing {
    pub finished: bool,
    pub exclusion: Option<String>,
}

impl<'a> Subject<'a> {
    pub fn read(chosen: &'a Chosen) -> Result<Self, RecordingError> {
        let recording = &chosen.recording;
        let mut samples: Vec<Sample> = recording.rows::<GazeRow>()?.iter().map(Sample::from).collect();
        samples.sort_by_key(|sample| sample.t_us);
        let kept = SOURCE_LOGS.into_iter().filter(|file| recording.folder.join(file).exists());
        Ok(Self {
            chosen,
            samples,
            logs: Logs::read(recording)?,
            validations: recording.rows()?,
            sources: kept
                .map(|file| Ok((file, recording.log_bytes(file)?)))
                .collect::<Result<_, RecordingError>>()?,
            finished: recording.ending()? == Some(EventKind::Finished),
        })
    }

    pub fn write(&self, folder: &Folder, options: &Options) -> Result<Standing, BidsError> {
        let Chosen { recording, subject, task } = self.chosen;
        let header = &recording.header;
        let resumed = self.logs.turns.iter().filter(|row| row.event == EventKind::Resumed);
        let runs = runs::split(&self.samples, &resumed.map(|row| row.t_us).collect::<Vec<_>>());
        let events = self.logs.events(header, options);
        // A session without gaze still has its events.
        for index in 0..runs.len().max(1) {
            let run_label = if runs.len() > 1 { format!("_run-{}", index + 1) } else { String::new() };
            let stem = format!("{subject}/beh/{subject}_task-{task}{run_label}");
            let zero_us = |index: usize| runs.get(index).map(|run| run.zero_us(header));
            let span_us = zero_us(index).filter(|_| index > 0).unwrap_or(i64::MIN)
                ..zero_us(index + 1).unwrap_or(i64::MAX);
            let own = events.iter().filter(|event| span_us.contains(&event.t_us));
            let rows = own.map(|event| event.row(zero_us(index).unwrap_or(0)));
            folder.table(&format!("{stem}_events.tsv"), [Event::header_row()].into_iter().chain(rows))?;
            folder.json(&format!("{stem}_events.json"), &events::sidecar(header, task))?;
            if let Some(run) = runs.get(index) {
                let ended = self.validations.partition_point(|row| row.t_us < span_us.end);
                Physio { header, run, validations: &self.validations[..ended], options }
                    .write(folder, &stem)?;
            }
        }
        for (file, bytes) in &self.sources {
            folder.write(&format!("sourcedata/{subject}/{file}.gz"), |out| out.write_all(bytes))?;
        }
        if options.free_text {
            folder.json(&format!("sourcedata/{subject}/protocol.json"), header.design())?;
        }
        Ok(Standing { finished: self.finished, exclusion: header.exclusion(&self.logs.trials) })
    }
}
