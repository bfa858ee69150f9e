//! What a trial came to: its rows, and its feedback.

use terragaze_protocols::Protocol;
use terragaze_recording::{Header, Record, TrialRow, TrialStatus};

use super::RunningTrial;
use crate::StreamCounts;

/// A pursuit with this much of its time on the target counts as right.
const FOLLOWED_PERCENT: u32 = 50;

impl RunningTrial {
    pub fn correct(&self) -> Option<bool> {
        self.trial.has_right_answer().then_some(())?;
        if let Some(chase) = &self.chase {
            return Some(chase.on_target_percent() >= FOLLOWED_PERCENT);
        }
        let Some(pair) = self.trial.task.pair() else { return self.injection.as_ref()?.correct() };
        Some(self.answers.first()?.response.is_right(&self.trial.condition, pair))
    }

    /// The value of its track that was really shown.
    pub fn shown_value(&self) -> Option<f64> {
        let (track, value) = self.varied.as_ref()?;
        Some(self.injection.as_ref().and_then(|injection| injection.shown(&track.varies)).unwrap_or(*value))
    }

    pub fn feedback(&self, protocol: &Protocol) -> Option<String> {
        let (texts, correct) = (&protocol.texts, self.correct().filter(|_| self.trial.feedback)?);
        Some(match (&self.chase, &self.injection) {
            (Some(chase), _) => texts.followed.replace("{percent}", &chase.on_target_percent().to_string()),
            (_, Some(injection)) if injection.empty && injection.was_pressed() => texts.no_pop.clone(),
            (_, Some(_)) if !correct => texts.missed.clone(),
            _ if correct => texts.right.clone(),
            _ => texts.wrong.clone(),
        })
    }

    /// Those that come before its own row, once it is completed.
    pub fn results(&self) -> impl Iterator<Item = Record> {
        let pursuits = self.chase.iter().flat_map(|chase| chase.rows(self.number)).map(Record::Pursuit);
        self.answers.iter().cloned().map(Record::Response).chain(pursuits)
    }

    pub fn row(&self, header: &Header, status: TrialStatus, end_us: i64, counts: StreamCounts) -> TrialRow {
        let gaze = counts - self.gaze_before;
        TrialRow {
            trial: self.number,
            planned: header.schedule.items[..=self.item].iter().filter_map(|item| item.trial()).count()
                as u32,
            status,
            correct: self.correct().filter(|_| status == TrialStatus::Completed),
            value: self.varied.as_ref().map(|(_, value)| *value),
            start_us: self.start_us,
            end_us,
            frames: self.frames,
            dropped_frames: (header.refresh_hz > 0.0).then_some(self.dropped),
            gaze_samples: gaze.samples,
            gaze_lost: gaze.lost,
            gaze_gaps: gaze.gaps,
            gaze_late: gaze.late,
            ..TrialRow::from(&self.trial)
        }
    }
}
