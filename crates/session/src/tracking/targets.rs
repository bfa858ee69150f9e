//! Where targets go, and how they shrink.

use glam::Vec2;
use terragaze_gaze::Display;

use crate::Page;

/// Validation points lie nearer the centre, so that all but the first test places that were not calibrated.
pub const CALIBRATION_REACH: f32 = 0.8;
pub const VALIDATION_REACH: f32 = 0.6;
const LARGEST_RADIUS_DEG: f32 = 1.0;
const SMALLEST_RADIUS_DEG: f32 = 0.25;

/// The centre, then the corners, the sides and the inner corners.
#[rustfmt::skip]
const PATTERN: [[f32; 2]; 13] = [
    [0.0, 0.0], [-1.0, -1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, 1.0],
    [0.0, -1.0], [1.0, 0.0], [0.0, 1.0], [-1.0, 0.0],
    [0.5, -0.5], [-0.5, 0.5], [-0.5, -0.5], [0.5, 0.5],
];

/// `reach` is the share of the way from the centre to the edge at which the outermost lie.
pub fn positions_px(display: Display, points: u8, reach: f32) -> Vec<Vec2> {
    PATTERN[..points.into()]
        .iter()
        .map(|&offset| (Vec2::from(offset) * reach + 1.0) * display.centre_px())
        .collect()
}

pub fn shrinking(display: Display, position_px: Vec2, age_us: i64, settle_s: f32) -> Page {
    let left = (1.0 - age_us as f32 / 1e6 / settle_s).clamp(0.0, 1.0);
    let radius_deg = SMALLEST_RADIUS_DEG + (LARGEST_RADIUS_DEG - SMALLEST_RADIUS_DEG) * left;
    Page::Target {
        position_px,
        radius_px: radius_deg.to_radians() / display.half_extent_tan().x * display.centre_px().x,
    }
}
