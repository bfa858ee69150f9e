//! Sessions that may be pooled, and the ways to slice them.

use serde::Serialize;
use terragaze_outcomes::{Answer, ParticipantRows};
use terragaze_protocols::{Protocol, Task};
use terragaze_recording::{Header, TaskKind};

use crate::load::{Session, Trial, WATCHED_TASKS, Watch};

/// One arm of a study: sessions that also share their levels of the factors between participants.
pub(crate) struct Pool {
    pub name: String,
    /// Whether the cohort also has sessions with another protocol or world.
    pub shares_cohort: bool,
    /// At least one, and one for each participant. The excluded are among them.
    pub sessions: Vec<Session>,
    /// The study's tests that are about this arm.
    pub answers: Vec<Answer>,
}

/// A condition in flights, free roam or pursuits. They are kept apart, since in roam people choose what they see.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Cell {
    pub task: TaskKind,
    pub condition: String,
}

impl Pool {
    /// One with every pooled amendment.
    pub fn latest(&self) -> &Session {
        self.sessions
            .iter()
            .rev()
            .max_by_key(|session| session.header.amendments.len())
            .expect("there is one")
    }

    /// For what all the sessions share.
    pub fn header(&self) -> &Header {
        &self.latest().header
    }

    /// Those that the plan does not exclude.
    pub fn included(&self) -> impl Iterator<Item = &Session> + Clone {
        self.sessions.iter().filter(|session| session.exclusion.is_none())
    }

    pub fn people(&self) -> Vec<ParticipantRows<'_>> {
        self.included().map(Session::rows).collect()
    }

    /// The test of a fixed contrast, or a blank one.
    pub fn answer(&self, task: TaskKind, [a, b]: [&str; 2]) -> Answer {
        let is_it = |answer: &&Answer| {
            (answer.task, &*answer.a, &*answer.b) == (task, a, b) && answer.margin.is_some()
        };
        self.answers.iter().find(is_it).cloned().unwrap_or_default()
    }

    pub fn protocol(&self) -> &Protocol {
        &self.header().protocol
    }

    pub fn conditions(&self) -> impl Iterator<Item = &str> {
        self.protocol().conditions.iter().map(|condition| condition.name.as_str())
    }

    pub fn reference(&self) -> Option<&str> {
        let conditions = &self.protocol().conditions;
        conditions.iter().find(|condition| condition.is_baseline()).map(|found| found.name.as_str())
    }

    /// The tasks of the plan that are not practice, whether or not anybody got to them.
    pub fn planned_tasks(&self) -> impl Iterator<Item = &Task> {
        self.header().schedule.trials().filter(|trial| !trial.practice).map(|trial| &trial.task)
    }

    /// Every condition in each task of the plan in which people watch for pops.
    pub fn cells(&self) -> Vec<Cell> {
        let tasks =
            WATCHED_TASKS.into_iter().filter(|&kind| self.planned_tasks().any(|task| task.kind() == kind));
        tasks
            .flat_map(|task| self.conditions().map(move |name| Cell { task, condition: name.into() }))
            .collect()
    }

    /// Those who have trials in the cell, and those trials.
    pub fn watchers(&self, cell: &Cell) -> Vec<(&Session, Vec<&Watch>)> {
        let all = self.included().map(|session| (session, session.watches(cell)));
        all.filter(|(_, watches)| !watches.is_empty()).collect()
    }
}

impl Session {
    pub fn participant(&self) -> String {
        self.header.participant.clone()
    }

    /// The trials that a fixed comparison is made of: no catch trials, and none of adaptive tracks.
    pub fn counted(&self, task: TaskKind) -> impl Iterator<Item = &Trial> {
        self.trials
            .iter()
            .filter(move |Trial { row, .. }| row.task == task && row.catch.is_none() && row.track.is_none())
    }

    pub fn watches(&self, cell: &Cell) -> Vec<&Watch> {
        let in_cell = self.counted(cell.task).filter(|trial| trial.row.condition == cell.condition);
        in_cell.filter_map(|trial| trial.watch.as_ref()).collect()
    }
}

pub(super) fn duration_s(watches: &[&Watch]) -> f64 {
    watches.iter().map(|watch| watch.duration_s).sum()
}
