//! Sessions that may be pooled, and the ways to slice them.

use serde::Serialize;
use terragaze_protocols::{Protocol, Task};
use terragaze_recording::{Header, TaskKind};

use crate::load::{Session, Watch};

pub(crate) struct Pool {
    pub name: String,
    /// Whether the cohort also has sessions with another protocol or world.
    pub shares_cohort: bool,
    /// At least one, and one for each participant.
    pub sessions: Vec<Session>,
}

/// A condition in flights or in free roam. The two are kept apart, since in roam people choose what they see.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Cell {
    pub task: TaskKind,
    pub condition: String,
}

impl Pool {
    /// For what all the sessions share.
    pub fn header(&self) -> &Header {
        &self.sessions[0].header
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

    /// Every condition in flights, and then in free roam, if the plan has them.
    pub fn cells(&self) -> Vec<Cell> {
        let flies = self.planned_tasks().any(|task| matches!(task, Task::Flight(_)));
        let roams = self.planned_tasks().any(|task| matches!(task, Task::Roam(_)));
        let tasks =
            [flies.then_some(TaskKind::Flight), roams.then_some(TaskKind::Roam)].into_iter().flatten();
        tasks
            .flat_map(|task| self.conditions().map(move |name| Cell { task, condition: name.into() }))
            .collect()
    }

    /// Those who have trials in the cell, and those trials.
    pub fn watchers(&self, cell: &Cell) -> Vec<(&Session, Vec<&Watch>)> {
        let all = self.sessions.iter().map(|session| (session, session.watches(cell)));
        all.filter(|(_, watches)| !watches.is_empty()).collect()
    }
}

impl Session {
    pub fn participant(&self) -> String {
        self.header.participant.clone()
    }

    pub fn watches(&self, cell: &Cell) -> Vec<&Watch> {
        let in_cell = self
            .trials
            .iter()
            .filter(|trial| trial.row.task == cell.task && trial.row.condition == cell.condition);
        in_cell.filter_map(|trial| trial.watch.as_ref()).collect()
    }
}

pub(super) fn duration_s(watches: &[&Watch]) -> f64 {
    watches.iter().map(|watch| watch.duration_s).sum()
}
