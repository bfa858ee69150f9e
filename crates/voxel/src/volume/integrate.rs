//! The light that arrives along one ray.

use std::array::from_fn;

use glam::{Vec3, Vec4};

use super::{
    LitVolume, Medium,
    shading::{AMBIENT_BY_NORMAL, CLEARANCE},
    stretch::{Crossing, LAYERS, Lanes, Ray, Stretch, greater, lesser},
};

/// No stretch of translucent voxels is this deep.
const SURFACE_DEPTH: f32 = 1e4;

/// Along a ray so far.
struct Gathered {
    colour: Vec4,
    depth: f32,
    /// The share of light that gets through that depth.
    left: f32,
}

/// e to the minus x, within a few parts in ten million, in a form that vectorises.
#[inline(always)]
pub fn decay(x: f32) -> f32 {
    const SHIFT: f32 = 12_582_912.0;
    let power = -lesser(x, 80.0) * std::f32::consts::LOG2_E;
    let rounded = power + SHIFT;
    let r = (power - (rounded - SHIFT)) * std::f32::consts::LN_2;
    let r2 = r * r;
    let series = (1.0 + r)
        + r2 * ((0.5 + r * (1.0 / 6.0)) + r2 * ((1.0 / 24.0 + r * (1.0 / 120.0)) + r2 * (1.0 / 720.0)));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

impl LitVolume {
    /// The colour, and in `w` the share of the background that shows.
    #[inline(always)]
    pub(super) fn radiance(&self, ray: Ray, cutoff_depth: f32) -> Vec4 {
        let Some(mut crossing) = Crossing::new(self, ray) else {
            return self.background.extend(1.0);
        };
        let inside = Ray { origin: crossing.entry, ..ray };
        let mut gathered = Gathered { colour: Vec4::ZERO, depth: 0.0, left: 1.0 };
        while let Some(mut stretch) = crossing.next_stretch() {
            let mut sums = self.sums(&stretch, |medium| medium.scattered);
            let mut surface = None;
            if self.has_surfaces && sums.iter().any(|sum| sum.w > SURFACE_DEPTH) {
                surface = self.stop_at_surface(&mut stretch);
                sums = self.sums(&stretch, |medium| medium.scattered);
            }
            self.scatter(&stretch, &sums, inside, &mut gathered);
            if let Some((span, medium)) = surface {
                return (gathered.colour.truncate() + self.reflected(inside, span, medium) * gathered.left)
                    .extend(0.0);
            }
            if gathered.depth > cutoff_depth {
                return gathered.colour.with_w(0.0);
            }
        }
        (gathered.colour.truncate() + self.background * gathered.left).extend(gathered.left)
    }

    /// What a stretch sends to the camera. Absorption is exact; each layer mixes its three voxels' colours,
    /// and a few layers share the light at their centre of visible mass.
    #[inline(always)]
    fn scatter(&self, stretch: &Stretch, sums: &Lanes<Vec4>, ray: Ray, gathered: &mut Gathered) {
        let own: Lanes<f32> = from_fn(|k| sums[k].w);
        let (mut through, mut total) = ([0.0; LAYERS], 0.0);
        for k in 0..LAYERS {
            total += own[k];
            through[k] = total;
        }
        if total == 0.0 {
            return;
        }
        let mut left = [gathered.left; LAYERS + 1];
        for k in 0..LAYERS {
            left[k + 1] = decay(gathered.depth + through[k]);
        }
        (gathered.depth, gathered.left) = (gathered.depth + total, left[LAYERS]);
        let (mut weights, mut moments) = ([0.0; LAYERS], [0.0; LAYERS]);
        for k in 0..LAYERS {
            let stopped = greater(left[k] - left[k + 1], 0.0);
            weights[k] = stopped / greater(own[k], 1e-20);
            moments[k] = stopped
                * (stretch.starts[k]
                    + 0.5 * (stretch.lengths[0][k] + stretch.lengths[1][k] + stretch.lengths[2][k]));
        }

        if self.has_glow {
            for (sum, weight) in self.sums(stretch, |medium| medium.emitted).into_iter().zip(weights) {
                gathered.colour += sum * weight;
            }
        }

        let (mut seen, mut moment) = (Vec4::ZERO, 0.0);
        let last_of_group = self.lattice.layers_per_reading() - 1;
        for k in (0..LAYERS).step_by(2) {
            seen += sums[k] * weights[k] + sums[k + 1] * weights[k + 1];
            moment += moments[k] + moments[k + 1];
            if (k + 1) & last_of_group == last_of_group {
                let distance = moment / greater(seen.w, 1e-20);
                let light = self.lattice.at(ray.origin.extend(0.0) + ray.direction.extend(0.0) * distance);
                gathered.colour += seen * (light + self.ambient);
                (seen, moment) = (Vec4::ZERO, 0.0);
            }
        }
    }

    /// Empties the stretch from its first opaque voxel on, and says where the ray enters and leaves that.
    #[inline(always)]
    fn stop_at_surface(&self, stretch: &mut Stretch) -> Option<([f32; 2], &Medium)> {
        let mut surface = None;
        for k in 0..LAYERS {
            let mut distance = stretch.starts[k];
            for voxel in 0..3 {
                let (medium, lengths) = (self.medium(stretch.value(voxel, k)), &mut stretch.lengths[voxel]);
                if surface.is_none() && medium.is_opaque() && lengths[k] > 0.0 {
                    surface = Some(([distance, distance + lengths[k]], medium));
                }
                distance += lengths[k];
                lengths[k] *= f32::from(surface.is_none());
            }
        }
        surface
    }

    /// Of the face by which a ray entered the voxel around `within`. At an edge rounding cannot tell, so a
    /// face that another surface covers is passed over.
    #[inline(always)]
    fn normal(&self, ray: Ray, within: Vec3) -> Vec3 {
        let (cell, back) = (within.as_uvec3().min(self.end - 1), -ray.direction.signum());
        let entered = (cell.as_vec3() + back.max(Vec3::ZERO) - ray.origin) * -back
            / ray.direction.abs().max(Vec3::splat(1e-12));
        let (mut normal, mut latest) = (Vec3::Y, f32::MIN);
        for (axis, unit) in Vec3::AXES.into_iter().enumerate() {
            let before = cell.wrapping_add_signed((unit * back).as_ivec3());
            let is_covered =
                before.cmplt(self.end).all() && self.medium(self.model.grid.get(before)).is_opaque();
            let distance = entered[axis] - if is_covered { 1.0 } else { 0.0 };
            if distance > latest && ray.direction[axis].abs() > 1e-6 {
                (normal, latest) = (unit * back, distance);
            }
        }
        normal
    }

    /// A matt face, with a shadow ray to each beam's start.
    #[inline(always)]
    fn reflected(&self, ray: Ray, [start, stop]: [f32; 2], medium: &Medium) -> Vec3 {
        let normal = self.normal(ray, ray.origin + ray.direction * (0.5 * (start + stop)));
        let point = ray.origin + ray.direction * start + normal * CLEARANCE;
        let mut light = Vec3::splat(self.ambient * normal.extend(1.0).dot(AMBIENT_BY_NORMAL.into()));
        for beam in &self.beams {
            let ((along, inside), facing) = (beam.locate(point), -normal.dot(beam.direction));
            if along.min(inside).min(facing) > 0.0 {
                let back = Ray { origin: point, direction: -beam.direction };
                light += beam.colour * facing * self.transmittance(back, along);
            }
        }
        (medium.scattered.truncate() * light + medium.emitted.truncate()) / Medium::OPAQUE
    }
}
