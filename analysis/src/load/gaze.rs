//! Raw gaze, with its saccades and blinks classified offline.

use std::{collections::BTreeMap, iter::Sum};

use glam::Vec2;
use polars::prelude::{DataFrame, DataType, PolarsResult};
use serde::{Deserialize, Serialize};
use terragaze_gaze::{Classifier, Eye, Label, PreparedGaze, Sample, Samples as _};
use terragaze_recording::{GazeRow, Recording, RecordingError};

use super::{
    frames::Clip,
    log::{Wanted::*, integers, reduce_log, singles},
};

const COORDINATES: [&str; 4] = ["left_x_px", "left_y_px", "right_x_px", "right_y_px"];
/// A sample further than this from a moment does not say where the eye was. A 30 Hz tracker has one nearer.
const FARTHEST_SAMPLE_US: i64 = 25_000;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    pub span_us: i64,
    pub all: i64,
    /// Neither eye had a position.
    pub lost: i64,
}

/// A change as it met the eye, at the moment of its light.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AtGaze {
    /// To its nearest edge. Undefined in a blink or a loss.
    pub eccentricity_deg: Option<f32>,
    pub since_saccade_start_ms: Option<f32>,
    /// Negative during the saccade.
    pub since_saccade_end_ms: Option<f32>,
    pub until_next_saccade_ms: Option<f32>,
}

pub(super) struct Gaze {
    columns: Columns,
    labels: Vec<Label>,
    /// Each one's first and last stamp.
    saccades_us: Vec<[i64; 2]>,
    /// From a frame's presentation to the stamp of the sample that shows the eye at its light.
    delay_us: i64,
}

struct Columns {
    /// Ascending.
    t_us: Vec<i64>,
    /// NaN where an eye was lost.
    coordinates_px: [Vec<f32>; 4],
}

impl terragaze_gaze::Samples for Columns {
    fn count(&self) -> usize {
        self.t_us.len()
    }

    #[inline]
    fn at(&self, index: usize) -> Sample {
        let eye = |x: usize| {
            let position_px = Vec2::new(self.coordinates_px[x][index], self.coordinates_px[x + 1][index]);
            Eye::at(position_px.is_finite().then_some(position_px))
        };
        let t_us = self.t_us[index];
        Sample { t_us, device_us: None, arrival_us: t_us, left: eye(0), right: eye(2) }
    }
}

impl Columns {
    fn new(table: DataFrame) -> PolarsResult<Self> {
        let table = match integers(&table, "t_us")?.is_sorted() {
            true => table,
            false => table.sort(["t_us"], Default::default())?,
        };
        let [left_x, left_y, right_x, right_y] = COORDINATES.map(|name| singles(&table, name));
        Ok(Self { t_us: integers(&table, "t_us")?, coordinates_px: [left_x?, left_y?, right_x?, right_y?] })
    }
}

impl Gaze {
    pub fn read(recording: &Recording) -> Result<Self, RecordingError> {
        let mut wanted = vec![Required("t_us", DataType::Int64)];
        wanted.extend(COORDINATES.map(|name| MayBeEmpty(name, DataType::Float32)));
        let (header, columns) =
            (&recording.header, reduce_log::<GazeRow, _>(recording, &wanted, Columns::new)?);
        let labels =
            Classifier::default().label_without_pursuit(&PreparedGaze::new(&columns, header.display));
        let (mut saccades_us, mut first) = (Vec::new(), 0);
        for run in labels.chunk_by(Label::eq) {
            if run[0] == Label::Saccade {
                saccades_us.push([columns.t_us[first], columns.t_us[first + run.len() - 1]]);
            }
            first += run.len();
        }
        Ok(Self {
            columns,
            labels,
            saccades_us,
            delay_us: header.display_delay_us() + header.tracker_delay_us(),
        })
    }

    /// `eccentricity_deg` is given the point of gaze.
    pub fn at(&self, presented_us: i64, eccentricity_deg: impl FnOnce(Vec2) -> Option<f32>) -> AtGaze {
        let (t_us, stamps_us) = (presented_us + self.delay_us, &self.columns.t_us);
        let after = stamps_us.partition_point(|&stamp_us| stamp_us < t_us);
        let off_us = |index: &usize| (stamps_us[*index] - t_us).abs();
        let nearest = (after.saturating_sub(1)..stamps_us.len().min(after + 1)).min_by_key(off_us);
        let gaze_px = nearest
            .filter(|index| off_us(index) <= FARTHEST_SAMPLE_US && self.labels[*index] != Label::Blink)
            .and_then(|index| self.columns.at(index).position_px());
        let (earlier, later) =
            self.saccades_us.split_at(self.saccades_us.partition_point(|saccade| saccade[0] <= t_us));
        let ms = |span_us: i64| (span_us as f64 / 1e3) as f32;
        AtGaze {
            eccentricity_deg: gaze_px.and_then(eccentricity_deg).filter(|angle_deg| angle_deg.is_finite()),
            since_saccade_start_ms: earlier.last().map(|saccade| ms(t_us - saccade[0])),
            since_saccade_end_ms: earlier.last().map(|saccade| ms(t_us - saccade[1])),
            until_next_saccade_ms: later.first().map(|saccade| ms(saccade[0] - t_us)),
        }
    }

    /// By condition, from each clip's first frame to its last.
    pub fn samples<'a>(&self, clips: impl Iterator<Item = &'a Clip>) -> BTreeMap<String, Samples> {
        let mut by_condition = BTreeMap::<String, Samples>::new();
        for clip in clips {
            let [first, end] = [clip.first_us, clip.last_us]
                .map(|edge_us| self.columns.t_us.partition_point(|&t_us| t_us < edge_us));
            let lost = (first..end).filter(|&index| self.columns.at(index).position_px().is_none()).count();
            let samples = Samples {
                span_us: clip.last_us - clip.first_us,
                all: (end - first) as i64,
                lost: lost as i64,
            };
            let total = by_condition.entry(clip.condition.clone()).or_default();
            *total = [*total, samples].into_iter().sum();
        }
        by_condition
    }
}

impl Samples {
    pub fn rate_hz(&self) -> Option<f64> {
        (self.span_us > 0).then(|| self.all as f64 * 1e6 / self.span_us as f64)
    }
}

impl Sum for Samples {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            span_us: a.span_us + b.span_us,
            all: a.all + b.all,
            lost: a.lost + b.lost,
        })
    }
}
