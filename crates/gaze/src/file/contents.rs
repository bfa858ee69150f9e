//! What the readers of all formats produce.

use std::ops::Range;

use glam::Vec2;
use serde::Serialize;

use super::SampleColumns;

const PROBE_BYTES: usize = 1 << 16;
const SHORTEST_LINE_BYTES: usize = 8;

/// The family of a gaze file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Eyelink,
    TobiiSdk,
    TobiiProLab,
    Gazepoint,
    Plain,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Eyelink => "EyeLink",
            Self::TobiiSdk => "Tobii SDK",
            Self::TobiiProLab => "Tobii Pro Lab",
            Self::Gazepoint => "Gazepoint",
            Self::Plain => "plain table",
        }
    }
}

/// Whose gaze a file, or a row of results, holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Eyes {
    Left,
    Right,
    Both,
    /// A single gaze point, which samples give for both eyes.
    Combined,
}

impl Eyes {
    pub fn name(self) -> &'static str {
        match self {
            Self::Left => "left",
            Self::Right => "right",
            Self::Both => "both",
            Self::Combined => "combined",
        }
    }

    pub(super) fn of(left: bool, right: bool) -> Option<Self> {
        match (left, right) {
            (true, true) => Some(Self::Both),
            (true, false) => Some(Self::Left),
            (false, right) => right.then_some(Self::Right),
        }
    }
}

/// One showing of a validation target.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub id: i64,
    pub position_px: Vec2,
    /// Indices of the samples taken meanwhile.
    pub samples: Range<usize>,
}

pub(super) struct Contents {
    pub format: Format,
    pub eyes: Eyes,
    pub samples: SampleColumns,
    pub targets: Vec<Target>,
    pub size_px: Option<[u32; 2]>,
    pub declared_rate_hz: Option<f64>,
    /// Positions are fractions of the screen, not yet pixels.
    pub in_fractions: bool,
}

impl Contents {
    /// With room for the samples that `text` seems to hold.
    pub fn new(format: Format, eyes: Eyes, text: &[u8]) -> Self {
        let probe = &text[text.len() / 2..][..(text.len() / 2).min(PROBE_BYTES)];
        let line_bytes = probe.len() / (terragaze_table::lines(probe).count() + 1);
        // Room that is never written to costs nothing, and growing does.
        let capacity = text.len() / line_bytes.max(SHORTEST_LINE_BYTES) * 5 / 4;
        Self {
            format,
            eyes,
            samples: SampleColumns::new(eyes == Eyes::Combined, capacity),
            targets: Vec::new(),
            size_px: None,
            declared_rate_hz: None,
            in_fractions: false,
        }
    }

    /// Moves gaze and targets into another frame of reference.
    pub fn transform(&mut self, to_px: impl Fn(Vec2) -> Vec2) {
        self.samples.transform(&to_px);
        for target in &mut self.targets {
            target.position_px = to_px(target.position_px);
        }
    }
}

/// A stamp in whole microseconds.
#[inline]
pub(super) fn stamp_us(time: f64, unit_us: f64) -> i64 {
    (time * unit_us + 0.5f64.copysign(time)) as i64
}

#[inline]
pub(super) fn point(x: Option<f64>, y: Option<f64>) -> Option<Vec2> {
    Some(Vec2::new(x? as f32, y? as f32))
}
