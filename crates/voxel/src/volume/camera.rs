//! A thin lens, and the rays of one picture.

use std::{f32::consts::TAU, ops::Range};

use glam::{UVec2, UVec3, Vec2, Vec3};
use terragaze_terrain::mix;

use super::{Scene, lit::to_voxels, shading::SAMPLE_STEPS, stretch::Ray};

/// Lengths are in voxels, from the grid's corner.
#[derive(Clone, Debug)]
pub struct Shot {
    pub size_px: UVec2,
    /// Which of each pixel's endless sequence of rays to average. The first is through its centre.
    pub samples: Range<u32>,
    pub eye: Vec3,
    pub right: Vec3,
    pub up: Vec3,
    /// From the eye to the middle of the sharp plane.
    pub to_focus: Vec3,
    /// A pixel's width in that plane.
    pub pixel: f32,
    pub lens_radius: f32,
    /// The optical depth at which a ray ends.
    pub cutoff_depth: f32,
}

impl Shot {
    /// Takes the scene's camera, size, samples and cutoff, for a grid of this size.
    pub fn new(scene: &Scene, size: UVec3) -> Self {
        let (camera, size_px, unit) = (scene.camera, UVec2::from(scene.size_px), size.max_element() as f32);
        let axes = camera.axes();
        let focus = (camera.distance + camera.focus_offset) * unit;
        Self {
            size_px,
            samples: 0..scene.integration.samples,
            eye: to_voxels(camera.target + axes.z_axis * camera.distance, size),
            right: axes.x_axis,
            up: axes.y_axis,
            to_focus: -axes.z_axis * focus,
            pixel: 2.0 * focus * (camera.field_of_view_deg.to_radians() / 2.0).tan()
                / size_px.min_element() as f32,
            lens_radius: camera.lens_radius * unit,
            cutoff_depth: -scene.integration.cutoff.max(1e-30).ln(),
        }
    }

    /// The same view with fewer pixels on each side, and one ray for each.
    pub fn sketch(&self, shrink: u32) -> Self {
        let size_px = self.size_px.map(|side| side.div_ceil(shrink));
        Self { size_px, samples: 0..1, pixel: self.pixel * shrink as f32, ..*self }
    }

    #[inline(always)]
    pub(super) fn ray(&self, pixel: UVec2, sample: u32) -> Ray {
        let share = |k: usize, start: u32| {
            (start.wrapping_add(sample.wrapping_mul(SAMPLE_STEPS[k])) >> 8) as f32 / 16_777_216.0
        };
        let at =
            pixel.as_vec2() + Vec2::new(share(0, 1 << 31), share(1, 1 << 31)) - self.size_px.as_vec2() / 2.0;
        let mut on_lens = Vec2::ZERO;
        if self.lens_radius > 0.0 {
            // Each pixel starts elsewhere on the lens, so that few samples give grain rather than ghosts.
            let start = mix(pixel.y << 16 | pixel.x);
            on_lens =
                Vec2::from_angle(TAU * share(2, start)) * share(3, start << 16).sqrt() * self.lens_radius;
        }
        let [from, to] =
            [on_lens, Vec2::new(at.x, -at.y) * self.pixel].map(|at| self.right * at.x + self.up * at.y);
        Ray { origin: self.eye + from, direction: (self.to_focus + to - from).normalize() }
    }
}
