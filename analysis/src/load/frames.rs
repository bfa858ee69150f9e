//! What `frames.csv` says of each clip and each condition.

use std::collections::BTreeMap;

use polars::prelude::*;
use serde::{Deserialize, Serialize};
use terragaze_recording::{FrameRow, Recording, RecordingError};

use super::log::{Wanted::*, integers, numbers, reduce_log, texts};

#[derive(Serialize, Deserialize)]
pub(super) struct Frames {
    /// Of every trial, analysed or not.
    pub clips: Vec<Clip>,
    /// Of the analysed trials, by condition.
    pub timing: BTreeMap<String, Timing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Clip {
    pub trial: i64,
    pub condition: String,
    pub first_us: i64,
    pub last_us: i64,
    pub frames: i64,
    /// Summed over the frames.
    pub triangles: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Timing {
    pub frames: i64,
    /// `None` if the refresh rate was unknown.
    pub dropped: Option<i64>,
    pub without_gaze: i64,
    /// Frames in which an endless world's terrain had not arrived.
    pub tiles_late: i64,
    /// The median and the 95th percentile.
    pub latch_to_submit_ms: [Option<f64>; 2],
    /// The same, in frames whose gaze was known.
    pub gaze_age_ms: [Option<f64>; 2],
}

impl Frames {
    pub fn read(recording: &Recording, analysed_trials: &[i64]) -> Result<Self, RecordingError> {
        let columns = [
            Required("trial", DataType::Int64),
            Required("clip", DataType::Int64),
            Required("condition", DataType::String),
            Required("latch_us", DataType::Int64),
            Required("submitted_us", DataType::Int64),
            Required("presented_us", DataType::Int64),
            MayBeEmpty("dropped", DataType::Int64),
            MayBeEmpty("gaze_state", DataType::String),
            MayBeEmpty("gaze_age_us", DataType::Int64),
            Required("triangles", DataType::Int64),
            Required("tiles_late", DataType::Boolean),
        ];
        reduce_log::<FrameRow, _>(recording, &columns, |frames| {
            let analysed = df!("trial" => analysed_trials)?.lazy();
            let analysed = frames.clone().lazy().inner_join(analysed, col("trial"), col("trial"));
            Ok(Self { clips: clips(frames.lazy())?, timing: timing(analysed)? })
        })
    }
}

fn clips(frames: LazyFrame) -> PolarsResult<Vec<Clip>> {
    let table = frames
        .group_by_stable([col("trial"), col("clip")])
        .agg([
            col("condition").first(),
            col("presented_us").min().alias("first_us"),
            col("presented_us").max().alias("last_us"),
            len().alias("frames"),
            col("triangles").sum(),
        ])
        .collect()?;
    let column = |name| integers(&table, name);
    let (trial, first_us, last_us) = (column("trial")?, column("first_us")?, column("last_us")?);
    let (frames, triangles) = (column("frames")?, column("triangles")?);
    let clip = |(row, condition): (usize, &str)| Clip {
        trial: trial[row],
        condition: condition.into(),
        first_us: first_us[row],
        last_us: last_us[row],
        frames: frames[row],
        triangles: triangles[row],
    };
    Ok(texts(&table, "condition")?.into_iter().enumerate().map(clip).collect())
}

fn timing(frames: LazyFrame) -> PolarsResult<BTreeMap<String, Timing>> {
    let has_gaze =
        col("gaze_state").eq(lit("fixation")).or(col("gaze_state").eq(lit("saccade"))).fill_null(false);
    let p95 = |name| col(name).quantile(lit(0.95), QuantileMethod::Linear);
    let table = frames
        .with_columns([
            (col("submitted_us") - col("latch_us")).alias("work_us"),
            when(has_gaze.clone()).then(col("gaze_age_us")).otherwise(lit(NULL)).alias("age_us"),
            has_gaze.not().alias("without_gaze"),
        ])
        .group_by([col("condition")])
        .agg([
            len().alias("frames"),
            col("dropped").sum(),
            col("dropped").count().alias("timed"),
            col("without_gaze").sum(),
            col("tiles_late").sum(),
            col("work_us").median().alias("work_median_us"),
            p95("work_us").alias("work_p95_us"),
            col("age_us").median().alias("age_median_us"),
            p95("age_us").alias("age_p95_us"),
        ])
        .collect()?;
    let column = |name| integers(&table, name);
    let (frames, dropped, timed, without_gaze) =
        (column("frames")?, column("dropped")?, column("timed")?, column("without_gaze")?);
    let tiles_late = column("tiles_late")?;
    let work_us = [numbers(&table, "work_median_us")?, numbers(&table, "work_p95_us")?];
    let age_us = [numbers(&table, "age_median_us")?, numbers(&table, "age_p95_us")?];
    let timing = |(row, condition): (usize, &str)| {
        let in_ms = |columns_us: &[Vec<Option<f64>>; 2]| columns_us.each_ref().map(|us| Some(us[row]? / 1e3));
        let timing = Timing {
            frames: frames[row],
            dropped: (timed[row] > 0).then_some(dropped[row]),
            without_gaze: without_gaze[row],
            tiles_late: tiles_late[row],
            latch_to_submit_ms: in_ms(&work_us),
            gaze_age_ms: in_ms(&age_us),
        };
        (condition.into(), timing)
    };
    Ok(texts(&table, "condition")?.into_iter().enumerate().map(timing).collect())
}
