//! Removal of the one-sample spikes that video trackers produce.

use glam::Vec3A;

/// At longer periods one sample is a real part of a saccade, so it is not taken for a spike.
pub(crate) const DESPIKED_PERIOD_MS: f32 = 3.0;

/// The median of three successive rays, on each axis.
#[inline]
pub(crate) fn despike(a: Vec3A, b: Vec3A, c: Vec3A) -> Vec3A {
    a.min(b).max(a.max(b).min(c))
}
