//! The tidy tables: all groups in each, told apart by the first two columns.

use polars::prelude::{CsvWriter, PolarsResult, SerWriter};
use serde::Serialize;
use terragaze_recording::{Response, TaskKind};

use super::{File, frame::data_frame};
use crate::{Group, Measure, load::Trial, measures::Pool};

#[derive(Default, Serialize)]
struct InGroup<'a, R> {
    group: &'a str,
    cohort: &'a str,
    #[serde(flatten)]
    row: R,
}

#[derive(Default, Serialize)]
struct InTrial<R> {
    participant: String,
    trial: u32,
    #[serde(flatten)]
    row: R,
}

/// The optional counts are of flights and roams only.
#[derive(Default, Serialize)]
struct TrialLine {
    task: TaskKind,
    position: Option<u32>,
    condition: String,
    path: Option<String>,
    path_start_permille: Option<u32>,
    duration_s: f64,
    presses: Option<usize>,
    events: Option<usize>,
    pops: Option<i64>,
    chunk_changes: Option<i64>,
    frames: Option<i64>,
    triangles_per_frame: Option<f64>,
    samples: u32,
    lost_samples: u32,
    gaps: u32,
    late_samples: u32,
}

#[derive(Default, Serialize)]
struct PressLine {
    task: TaskKind,
    condition: String,
    time_s: f64,
}

#[derive(Default, Serialize)]
struct RatingLine {
    position: Option<u32>,
    scale: Option<String>,
    condition: String,
    rating: Option<u8>,
    response_time_s: Option<f64>,
}

#[derive(Default, Serialize)]
struct PairLine {
    contrast_a: Option<String>,
    contrast_b: Option<String>,
    first_condition: String,
    second_condition: Option<String>,
    path: Option<String>,
    pair_differs: bool,
    said_different: bool,
    response_time_s: Option<f64>,
}

pub(crate) fn tables(pools: &[Pool], groups: &[Group]) -> PolarsResult<Vec<File>> {
    let mut tables = Tables { pools, groups, files: Vec::new() };
    tables.add("sessions", |_, group| group.sessions.clone())?;
    tables.add_by_trial("trials", |trial| [trial_line(trial)])?;
    tables.add_by_trial("presses", press_lines)?;
    tables.add_by_trial("ratings", rating_line)?;
    tables.add_by_trial("pairs", pair_line)?;
    tables.add_measure("press_rates", |group| &group.press_rates)?;
    tables.add_measure("window_test", |group| &group.window_test)?;
    tables.add_measure("same_different", |group| &group.same_different)?;
    tables.add_measure("ratings", |group| &group.ratings)?;
    tables.add("rating_tests", |_, group| group.rating_tests.clone())?;
    tables.add_measure("geometry", |group| &group.geometry)?;
    tables.add_measure("frame_quality", |group| &group.frame_quality)?;
    tables.add_measure("stopped_trials", |group| &group.stopped_trials)?;
    tables.add("tracking", |_, group| group.tracking.clone())?;
    tables.add_measure("validations", |group| &group.validations)?;
    tables.add("gaze_checks", |_, group| group.gaze_checks.clone())?;
    Ok(tables.files)
}

struct Tables<'a> {
    pools: &'a [Pool],
    groups: &'a [Group],
    files: Vec<File>,
}

impl Tables<'_> {
    fn add<R: Serialize + Default>(
        &mut self,
        name: &str,
        rows: impl Fn(&Pool, &Group) -> Vec<R>,
    ) -> PolarsResult<()> {
        let rows = self.pools.iter().zip(self.groups).flat_map(|(pool, group)| {
            rows(pool, group).into_iter().map(|row| InGroup {
                group: &group.name,
                cohort: &group.cohort,
                row,
            })
        });
        let mut bytes = Vec::new();
        CsvWriter::new(&mut bytes).finish(&mut data_frame(rows)?)?;
        self.files.push(File { name: format!("tables/{name}.csv"), bytes });
        Ok(())
    }

    fn add_by_trial<R: Serialize + Default, Rows: IntoIterator<Item = R>>(
        &mut self,
        name: &str,
        rows: fn(&Trial) -> Rows,
    ) -> PolarsResult<()> {
        self.add(name, |pool, _| {
            let mut lines = Vec::new();
            for session in &pool.sessions {
                for trial in &session.trials {
                    let in_trial =
                        |row| InTrial { participant: session.participant(), trial: trial.row.trial, row };
                    lines.extend(rows(trial).into_iter().map(in_trial));
                }
            }
            lines
        })
    }

    fn add_measure<S, P>(&mut self, name: &str, measure: fn(&Group) -> &Measure<S, P>) -> PolarsResult<()>
    where
        S: Serialize + Default + Clone,
        P: Serialize + Default + Clone,
    {
        self.add(&format!("{name}_summary"), |_, group| measure(group).summary.clone())?;
        self.add(&format!("{name}_by_participant"), |_, group| measure(group).by_participant.clone())
    }
}

fn trial_line(Trial { row, duration_s, watch, .. }: &Trial) -> TrialLine {
    let watch = watch.as_ref();
    TrialLine {
        task: row.task,
        position: row.position,
        condition: row.condition.clone(),
        path: row.path.clone(),
        path_start_permille: row.path_start_permille,
        duration_s: *duration_s,
        presses: watch.map(|watch| watch.presses_s.len()),
        events: watch.map(|watch| watch.events),
        pops: watch.map(|watch| watch.pops),
        chunk_changes: watch.map(|watch| watch.chunk_changes),
        frames: watch.map(|watch| watch.frames),
        triangles_per_frame: watch.map(|watch| watch.triangles as f64 / watch.frames as f64),
        samples: row.gaze_samples,
        lost_samples: row.gaze_lost,
        gaps: row.gaze_gaps,
        late_samples: row.gaze_late,
    }
}

fn press_lines(Trial { row, watch, .. }: &Trial) -> Vec<PressLine> {
    let presses_s = watch.iter().flat_map(|watch| &watch.presses_s);
    presses_s.map(|&time_s| PressLine { task: row.task, condition: row.condition.clone(), time_s }).collect()
}

fn rating_line(trial @ Trial { row, answer, .. }: &Trial) -> Option<RatingLine> {
    answer.as_ref().filter(|_| row.task == TaskKind::Rating).map(|answer| RatingLine {
        position: row.position,
        scale: row.scale.clone(),
        condition: row.condition.clone(),
        rating: answer.rating,
        response_time_s: response_time_s(trial),
    })
}

fn pair_line(trial @ Trial { row, answer, .. }: &Trial) -> Option<PairLine> {
    answer.as_ref().filter(|_| row.task == TaskKind::SameDifferent).map(|answer| PairLine {
        contrast_a: row.contrast_a.clone(),
        contrast_b: row.contrast_b.clone(),
        first_condition: row.condition.clone(),
        second_condition: row.second_condition.clone(),
        path: row.path.clone(),
        pair_differs: trial.pair_differs(),
        said_different: answer.response == Response::Different,
        response_time_s: response_time_s(trial),
    })
}

fn response_time_s(trial: &Trial) -> Option<f64> {
    Some(trial.answer.as_ref()?.response_time_us? as f64 / 1e6)
}
