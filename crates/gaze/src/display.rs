//! The geometry that turns pixels into rays from the eye.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// The drawn area and the eye in front of its centre.
///
/// View space has x to the right, y up and the screen towards -z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Display {
    pub size_px: [u32; 2],
    pub size_mm: [f32; 2],
    pub distance_mm: f32,
}

impl Display {
    /// A 27-inch monitor at 60 cm: what simulations, and sessions without a lab profile, assume.
    pub const NOMINAL: Self = Self { size_px: [1920, 1080], size_mm: [597.0, 336.0], distance_mm: 600.0 };

    #[inline]
    pub fn centre_px(&self) -> Vec2 {
        Vec2::new(self.size_px[0] as f32, self.size_px[1] as f32) / 2.0
    }

    /// Tangents of half the horizontal and half the vertical field of view.
    #[inline]
    pub fn half_extent_tan(&self) -> Vec2 {
        Vec2::from(self.size_mm) / (2.0 * self.distance_mm)
    }

    /// The horizontal and the vertical field of view.
    pub fn field_of_view_deg(&self) -> [f32; 2] {
        self.half_extent_tan().to_array().map(|tan| 2.0 * libm::atanf(tan).to_degrees())
    }

    /// The unit ray from the eye through a pixel, in view space.
    #[inline]
    pub fn ray(&self, position_px: Vec2) -> Vec3 {
        let tan = (position_px / self.centre_px() - 1.0) * self.half_extent_tan();
        let ray = Vec3::new(tan.x, -tan.y, -1.0);
        ray / ray.length()
    }

    /// Where a view-space direction meets the screen's plane; `None` if it points away from it.
    pub fn position_px(&self, direction: Vec3) -> Option<Vec2> {
        (direction.z < 0.0).then(|| {
            let tan = Vec2::new(direction.x, -direction.y) / -direction.z;
            (tan / self.half_extent_tan() + 1.0) * self.centre_px()
        })
    }

    /// The ray through a pixel, lengthened so that the distance between two nearby rays is in degrees.
    #[inline]
    pub(crate) fn ray_deg(&self, position_px: Vec2) -> Vec3 {
        self.ray(position_px) * 1f32.to_degrees()
    }

    /// The visual angle between two pixels.
    pub fn angle_deg(&self, a_px: Vec2, b_px: Vec2) -> f32 {
        angle_between_deg(self.ray(a_px), self.ray(b_px))
    }
}

/// The angle between two directions of any length, exact for small angles and the same on every platform.
pub fn angle_between_deg(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b)).to_degrees()
}
