//! What the readers of all formats produce.

use std::ops::Range;

use glam::Vec2;
use serde::Serialize;

use crate::{Eye, Sample};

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
    pub samples: Vec<Sample>,
    pub targets: Vec<Target>,
    pub size_px: Option<[u32; 2]>,
    pub declared_rate_hz: Option<f64>,
    /// Positions are fractions of the screen, not yet pixels.
    pub in_fractions: bool,
    /// The stamp that counts as time 0.
    zero_us: i64,
}

impl Contents {
    pub fn new(format: Format, eyes: Eyes) -> Self {
        let (samples, targets) = (Vec::new(), Vec::new());
        Self {
            format,
            eyes,
            samples,
            targets,
            size_px: None,
            declared_rate_hz: None,
            in_fractions: false,
            zero_us: 0,
        }
    }

    pub fn last_stamp_us(&self) -> Option<i64> {
        self.samples.last()?.device_us
    }

    /// Makes `stamp_us`, from a clock that has started again, follow the last sample by `pause_us`.
    pub fn restart_clock(&mut self, stamp_us: i64, pause_us: i64) {
        self.zero_us = stamp_us - self.samples.last().map_or(0, |last| last.t_us + pause_us);
    }

    #[inline]
    pub fn push(&mut self, stamp_us: i64, [left, right]: [Eye; 2]) -> Result<(), String> {
        if self.samples.is_empty() {
            self.zero_us = stamp_us;
        }
        let t_us = stamp_us.saturating_sub(self.zero_us);
        if let Some(last) = self.samples.last().filter(|last| last.t_us > t_us) {
            let back_ms = last.t_us.abs_diff(t_us) as f64 / 1000.0;
            return Err(format!(
                "time goes back by {back_ms} ms; a file must hold one recording, in time order"
            ));
        }
        self.samples.push(Sample { t_us, device_us: Some(stamp_us), arrival_us: t_us, left, right });
        Ok(())
    }

    /// Moves gaze and targets into another frame of reference.
    pub fn transform(&mut self, to_px: impl Fn(Vec2) -> Vec2) {
        for eye in self.samples.iter_mut().flat_map(|sample| [&mut sample.left, &mut sample.right]) {
            eye.position_px = eye.position_px.map(&to_px);
        }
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
