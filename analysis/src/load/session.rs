//! One session, reduced to its analysed trials.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use rand::{SeedableRng, rngs::ChaCha8Rng};
use terragaze_recording::{
    EventKind, Header, Recording, RecordingError, Response, ResponseRow, Row, TaskKind, TrialRow, TrialStatus,
};
use terragaze_stats::{WindowCounts, WindowTrial};

use super::{
    changes::{self, Changes},
    checks::{Check, checks},
    frames::{Clip, Frames, Timing},
    gaze::{self, Samples},
};

/// With the observed timing that makes 2000, so the least p is 0.0005.
pub(crate) const SHIFTS: usize = 1999;

pub(crate) struct Session {
    pub folder: String,
    pub header: Header,
    pub ending: Option<EventKind>,
    /// Completed, and not practice.
    pub trials: Vec<Trial>,
    /// Every trial that is not practice, however it ended.
    pub attempts: Vec<TrialRow>,
    pub checks: Vec<Check>,
    /// Begun, but with no row in `trials.csv`.
    pub cut_short_trials: usize,
    /// Completed, but with no answer or no frames in the logs.
    pub damaged_trials: usize,
    /// By condition.
    pub timing: BTreeMap<String, Timing>,
    pub samples: BTreeMap<String, Samples>,
}

pub(crate) struct Trial {
    pub row: TrialRow,
    pub duration_s: f64,
    /// Of a flight or roam.
    pub watch: Option<Watch>,
    /// Of a rating or pair.
    pub answer: Option<ResponseRow>,
}

/// A trial in which the participant watched for pops.
pub(crate) struct Watch {
    pub duration_s: f64,
    /// From the first frame's light.
    pub presses_s: Vec<f64>,
    pub events: usize,
    pub window: WindowCounts,
    pub frames: i64,
    /// Summed over the frames.
    pub triangles: i64,
    pub pops: i64,
    pub chunk_changes: i64,
}

impl Session {
    pub fn read(folder: &Path, name: &str) -> Result<Self, RecordingError> {
        let recording = Recording::open(folder)?;
        let (rows, responses) = (recording.trials()?, recording.rows::<ResponseRow>()?);
        let attempts: Vec<TrialRow> = rows.iter().filter(|row| !row.practice).cloned().collect();
        let completed: Vec<_> = attempts.iter().filter(|row| row.status == TrialStatus::Completed).collect();
        let numbers: Vec<i64> = completed.iter().map(|row| row.trial.into()).collect();
        if numbers.iter().collect::<BTreeSet<_>>().len() < numbers.len() {
            let cause = "a trial has two rows".into();
            return Err(RecordingError::Read { path: folder.join(TrialRow::FILE), cause });
        }
        let Frames { clips, timing } = Frames::read(&recording, &numbers)?;
        let mut changes = changes::by_trial(&recording)?;

        let trial = |row: &&TrialRow| {
            let responses: Vec<_> = responses.iter().filter(|response| response.trial == row.trial).collect();
            let clip = clips.iter().find(|clip| clip.trial == i64::from(row.trial));
            let changes = changes.remove(&row.trial.into()).unwrap_or_default();
            Trial::new(&recording.header, row, &responses, clip, &changes)
        };
        let trials: Vec<Trial> = completed.iter().filter_map(trial).collect();
        let mut unlisted: BTreeSet<i64> = clips.iter().map(|clip| clip.trial).collect();
        unlisted.extend(responses.iter().map(|response| i64::from(response.trial)));
        unlisted.retain(|&trial| rows.iter().all(|row| i64::from(row.trial) != trial));
        let analysed_clips: Vec<&Clip> = clips.iter().filter(|clip| numbers.contains(&clip.trial)).collect();
        Ok(Self {
            folder: name.into(),
            ending: recording.ending()?,
            checks: checks(&recording)?,
            cut_short_trials: unlisted.len(),
            damaged_trials: completed.len() - trials.len(),
            attempts,
            trials,
            timing,
            samples: gaze::samples(&recording, &analysed_clips)?,
            header: recording.header,
        })
    }
}

impl Trial {
    pub fn pair_differs(&self) -> bool {
        self.row.second_condition.as_ref().is_some_and(|second| *second != self.row.condition)
    }

    /// `None` if the logs lack what the row promises.
    fn new(
        header: &Header,
        row: &TrialRow,
        responses: &[&ResponseRow],
        clip: Option<&Clip>,
        changes: &Changes,
    ) -> Option<Self> {
        let start_us = row.start_us.filter(|&start_us| start_us <= row.end_us)?;
        let duration_s = (row.end_us - start_us) as f64 / 1e6;
        let answer = |fits: fn(&ResponseRow) -> bool| {
            responses.iter().copied().find(|response| fits(response)).cloned()
        };
        let trial = Self { row: row.clone(), duration_s, watch: None, answer: None };
        match row.task {
            TaskKind::IsolatedPop | TaskKind::Pursuit => Some(trial),
            TaskKind::ForcedChoice | TaskKind::Preference | TaskKind::Question => Some(Self {
                answer: Some(answer(|answer| answer.response != Response::Confidence)?),
                ..trial
            }),
            TaskKind::Rating => {
                Some(Self { answer: Some(answer(|answer| answer.rating.is_some())?), ..trial })
            }
            TaskKind::SameDifferent => {
                let answer =
                    answer(|answer| matches!(answer.response, Response::Same | Response::Different))?;
                Some(Self { answer: Some(answer), ..trial })
            }
            TaskKind::Flight | TaskKind::Roam => {
                let clip = clip.filter(|_| duration_s > 0.0)?;
                // The display delays a pop as it does the first frame; a key is not delayed.
                let since_start_s = |t_us: i64| (t_us - start_us) as f64 / 1e6;
                let delay_s = header.lab.as_ref().and_then(|lab| lab.display_delay_ms).unwrap_or(0.0) / 1e3;
                let events_s: Vec<f64> = changes.events_us.iter().map(|&t_us| since_start_s(t_us)).collect();
                let presses = responses.iter().filter(|response| response.response == Response::Pop);
                let presses_s: Vec<f64> = presses.map(|press| since_start_s(press.t_us) - delay_s).collect();
                let window =
                    WindowTrial::new(duration_s, &events_s, &presses_s, header.protocol.response_window_s)
                        .counts_at_random(SHIFTS, &mut shifts_rng(header, row.trial));
                let watch = Watch {
                    duration_s,
                    presses_s,
                    events: events_s.len(),
                    window,
                    frames: clip.frames,
                    triangles: clip.triangles,
                    pops: changes.pops,
                    chunk_changes: changes.chunks,
                };
                Some(Self { watch: Some(watch), ..trial })
            }
        }
    }
}

/// Each trial of each participant turns on its own, and the same whoever else is in the study.
fn shifts_rng(header: &Header, trial: u32) -> ChaCha8Rng {
    const FNV_PRIME: u64 = 0x100_0000_01b3;
    let mix = |seed: u64, byte: u8| (seed ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    let mut rng = ChaCha8Rng::seed_from_u64(header.participant.bytes().fold(header.protocol.seed, mix));
    rng.set_stream(trial.into());
    rng
}
