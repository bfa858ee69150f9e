//! One reading of both eyes, as the source gave it.

use glam::Vec2;

/// One eye in one sample. What the source did not measure is `None`, never 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Eye {
    /// Point of regard in physical pixels from the top left of the drawn area. `None` when lost.
    pub position_px: Option<Vec2>,
    pub pupil_mm: Option<f32>,
    /// From the tracker to the eye.
    pub distance_mm: Option<f32>,
}

impl Eye {
    pub fn at(position_px: Option<Vec2>) -> Self {
        Self { position_px, ..Self::default() }
    }
}

/// A raw gaze sample. A source with a single gaze point gives it for both eyes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// When the eyes were measured, on the session clock.
    pub t_us: i64,
    /// The same moment on the device's own clock, if it has one.
    pub device_us: Option<i64>,
    /// When the sample reached this program, on the session clock.
    pub arrival_us: i64,
    pub left: Eye,
    pub right: Eye,
}

impl Sample {
    /// The mean of the eyes that were tracked; a lost eye is never averaged in.
    pub fn position_px(&self) -> Option<Vec2> {
        match (self.left.position_px, self.right.position_px) {
            (Some(left), Some(right)) => Some((left + right) / 2.0),
            (left, right) => left.or(right),
        }
    }
}

/// Samples in time order, however they are stored.
pub trait Samples {
    fn count(&self) -> usize;

    /// Panics unless `index` is below the count.
    fn at(&self, index: usize) -> Sample;

    fn each(&self) -> impl Iterator<Item = Sample> {
        (0..self.count()).map(|index| self.at(index))
    }
}

impl<Rows: AsRef<[Sample]> + ?Sized> Samples for Rows {
    fn count(&self) -> usize {
        self.as_ref().len()
    }

    #[inline]
    fn at(&self, index: usize) -> Sample {
        self.as_ref()[index]
    }
}
