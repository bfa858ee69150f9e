//! How the terrain changed in each trial, from `pops.csv` and `cuts.csv`.

use std::collections::HashMap;

use polars::prelude::*;
use terragaze_recording::{CutRow, PopRow, Recording, RecordingError};

use super::log::{Wanted::*, integers, reduce_log, texts};

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// Chunks split or merged, in view or not.
    pub chunks: i64,
    /// Regions in view that changed level, however little they moved.
    pub pops: i64,
    /// When each frame with a pop that reaches the floor was presented.
    pub events_us: Vec<i64>,
}

pub(super) fn by_trial(recording: &Recording) -> Result<HashMap<i64, Changes>, RecordingError> {
    let mut changes = HashMap::<i64, Changes>::new();
    let [trial, frame] = ["trial", "frame"].map(|name| move || Required(name, DataType::Int64));

    // Read as 64 bits, a displacement that is written like the floor equals it.
    let columns = [
        trial(),
        frame(),
        Required("presented_us", DataType::Int64),
        Required("displacement_deg", DataType::Float64),
    ];
    reduce_log::<PopRow, _>(recording, &columns, |pops| {
        let is_event = col("displacement_deg").max().gt_eq(lit(recording.header.protocol.pop_floor_deg));
        let frames = pops
            .lazy()
            .group_by_stable([col("trial"), col("frame")])
            .agg([len().alias("pops"), col("presented_us").first(), is_event.alias("is_event")])
            .collect()?;
        let column = |name| integers(&frames, name);
        let (pops, presented_us, is_event) = (column("pops")?, column("presented_us")?, column("is_event")?);
        for (row, trial) in column("trial")?.into_iter().enumerate() {
            let changes = changes.entry(trial).or_default();
            changes.pops += pops[row];
            changes.events_us.extend((is_event[row] != 0).then_some(presented_us[row]));
        }
        Ok(())
    })?;

    reduce_log::<CutRow, _>(
        recording,
        &[trial(), frame(), MayBeEmpty("delivered", DataType::String)],
        |cuts| {
            // The first frame builds its cut from nothing, which nobody sees as a change.
            let cuts = cuts.lazy().filter(col("frame").gt(lit(0))).collect()?;
            for (trial, toggled) in integers(&cuts, "trial")?.into_iter().zip(texts(&cuts, "delivered")?) {
                changes.entry(trial).or_default().chunks += toggled.split_ascii_whitespace().count() as i64;
            }
            Ok(())
        },
    )?;
    Ok(changes)
}
