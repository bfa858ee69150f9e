//! One trial, from its first blank to its answer.

use terragaze_protocols::{Key, Protocol, Task, Trial};
use terragaze_recording::{Header, Response, ResponseRow, TrialRow, TrialStatus};

use crate::{Page, Scenery, StreamCounts, clip::Showing};

pub(crate) struct RunningTrial {
    pub trial: Trial,
    pub planned: u32,
    pub number: u32,
    /// Frames of terrain so far.
    pub frames: u32,
    pub phase: Phase,
    start_us: Option<i64>,
}

pub(crate) enum Phase {
    Blank {
        until_us: i64,
        next_clip: u8,
    },
    Clip(Showing),
    /// A flight's terrain is about to leave the screen.
    Ending,
    /// Keys count only once the page has been presented.
    Question {
        page: Page,
        shown_us: Option<i64>,
    },
}

fn blank(protocol: &Protocol, t_us: i64, next_clip: u8) -> Phase {
    Phase::Blank { until_us: t_us + (protocol.blank_s * 1e6) as i64, next_clip }
}

impl RunningTrial {
    pub fn new(protocol: &Protocol, trial: Trial, planned: u32, number: u32, t_us: i64) -> Self {
        let phase = match &trial.task {
            Task::Rating(scale) => {
                let mut scale = scale.clone();
                scale.question = protocol.fill_keys(&scale.question);
                let page =
                    Page::Rating { scale, chosen: None, hint: protocol.fill_keys(&protocol.texts.rate) };
                Phase::Question { page, shown_us: None }
            }
            _ => blank(protocol, t_us, 1),
        };
        Self { trial, planned, number, frames: 0, phase, start_us: None }
    }

    /// Moves on to the phase that a frame at this time belongs to.
    pub fn advance(&mut self, header: &Header, scenery: &Scenery, t_us: i64) {
        let (protocol, task) = (&header.protocol, &self.trial.task);
        self.phase = match (&self.phase, task) {
            (&Phase::Blank { until_us, next_clip }, _) if t_us >= until_us => {
                let condition = match task {
                    Task::SameDifferent { second, .. } if next_clip == 2 => second,
                    _ => &self.trial.condition,
                };
                let clip = task.clip().expect("only clips follow blanks");
                let roams = matches!(task, Task::Roam(_));
                Phase::Clip(Showing::new(header, scenery, clip, next_clip, condition, roams, t_us))
            }
            (Phase::Clip(showing), _) if !showing.is_over(t_us) => return,
            (Phase::Clip(Showing { number: 1, .. }), Task::SameDifferent { .. }) => blank(protocol, t_us, 2),
            (Phase::Clip(_), Task::SameDifferent { .. }) => {
                let [text, hint] = [&protocol.texts.same_different, &protocol.texts.same_different_keys]
                    .map(|text| protocol.fill_keys(text));
                Phase::Question { page: Page::SameDifferent { text, hint }, shown_us: None }
            }
            (Phase::Clip(_), _) => Phase::Ending,
            _ => return,
        };
    }

    /// Returns whether this completes the trial.
    pub fn presented(&mut self, t_us: i64) -> bool {
        match &mut self.phase {
            Phase::Blank { .. } => return false,
            Phase::Ending => return true,
            Phase::Question { shown_us, .. } => _ = shown_us.get_or_insert(t_us),
            Phase::Clip(_) => {}
        }
        self.start_us.get_or_insert(t_us);
        false
    }

    /// Any response but a pop completes the trial.
    pub fn press(&mut self, protocol: &Protocol, key: Key, t_us: i64) -> Option<ResponseRow> {
        let keys = &protocol.keys;
        let row = ResponseRow { trial: self.number, t_us, ..ResponseRow::default() };
        let Phase::Question { page, shown_us } = &mut self.phase else {
            let watching = matches!(self.trial.task, Task::Flight(_) | Task::Roam(_))
                && self.start_us.is_some_and(|start_us| t_us >= start_us);
            return (watching && key == keys.pop).then_some(row);
        };
        let shown_us = shown_us.filter(|&shown_us| t_us >= shown_us)?;
        let row = ResponseRow { response_time_us: Some(t_us - shown_us), ..row };
        match page {
            Page::Rating { chosen, .. } if key == keys.next => {
                Some(ResponseRow { response: Response::Rating, rating: Some((*chosen)?), ..row })
            }
            Page::Rating { scale, chosen, .. } => {
                // No point is chosen beforehand, since a default would pull ratings towards it.
                let middle = scale.points.div_ceil(2);
                let wanted = match key {
                    Key::Left => chosen.map_or(middle, |point| point - 1),
                    Key::Right => chosen.map_or(middle, |point| point + 1),
                    _ => key.digit()?,
                };
                if (1..=scale.points).contains(&wanted) {
                    *chosen = Some(wanted);
                }
                None
            }
            _ if key == keys.same => Some(ResponseRow { response: Response::Same, ..row }),
            _ if key == keys.different => Some(ResponseRow { response: Response::Different, ..row }),
            _ => None,
        }
    }

    /// From its first frame of terrain until its last has left the screen.
    pub fn is_showing(&self) -> bool {
        self.frames > 0 && !matches!(self.phase, Phase::Question { shown_us: Some(_), .. })
    }

    pub fn needs_gaze(&self) -> bool {
        matches!(self.phase, Phase::Blank { .. } | Phase::Clip(_))
    }

    pub fn row(&self, status: TrialStatus, end_us: i64, gaze: StreamCounts) -> TrialRow {
        let Trial { practice, position, condition, task } = self.trial.clone();
        let row = TrialRow {
            trial: self.number,
            planned: self.planned,
            task: (&task).into(),
            practice,
            status,
            position,
            condition,
            path: task.clip().map(|clip| clip.path.clone()),
            path_start_permille: task.clip().map(|clip| clip.start_permille),
            start_us: self.start_us,
            end_us,
            gaze_samples: gaze.samples,
            gaze_lost: gaze.lost,
            gaze_gaps: gaze.gaps,
            gaze_late: gaze.late,
            ..TrialRow::default()
        };
        match task {
            Task::Flight(_) | Task::Roam(_) => row,
            Task::Rating(scale) => TrialRow { scale: Some(scale.name), ..row },
            Task::SameDifferent { second, contrast: [a, b], .. } => {
                TrialRow { second_condition: Some(second), contrast_a: Some(a), contrast_b: Some(b), ..row }
            }
        }
    }
}
