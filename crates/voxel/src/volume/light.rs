//! Beams, and how much of them is left at each point of a lattice.

use glam::{IVec4, UVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use terragaze_terrain::Simd;

use super::{
    Beam, LitVolume,
    integrate::decay,
    lit::to_voxels,
    shading::DARK,
    stretch::{Crossing, LAYERS, Ray, cell_at},
};
use crate::colour::to_linear;

/// A beam in voxels.
#[derive(Clone, Copy, Debug)]
pub struct PlacedBeam {
    pub start: Vec3,
    pub direction: Vec3,
    pub radius: f32,
    /// Linear, times its intensity.
    pub colour: Vec3,
}

impl PlacedBeam {
    pub(super) fn new(beam: &Beam, size: UVec3) -> Self {
        Self {
            start: to_voxels(beam.from, size),
            direction: (beam.to - beam.from).normalize(),
            radius: beam.radius * size.max_element() as f32,
            colour: to_linear(beam.colour) * beam.intensity,
        }
    }

    /// How far along the beam a point is, and how far inside its side.
    #[inline(always)]
    pub(super) fn locate(&self, point: Vec3) -> (f32, f32) {
        let along = (point - self.start).dot(self.direction);
        (along, self.radius - (point - self.start - self.direction * along).length())
    }
}

pub struct Lattice {
    /// In voxels.
    pub spacing: u32,
    per_voxel: f32,
    pub counts: UVec3,
    /// With x fastest. The fourth number is unused.
    pub light: Vec<Vec4>,
}

impl Lattice {
    pub(super) fn dark(size: UVec3, spacing: u32) -> Self {
        let counts = size.map(|side| side.div_ceil(spacing) + 1);
        Self {
            spacing,
            per_voxel: 1.0 / spacing as f32,
            counts,
            light: vec![Vec4::ZERO; counts.element_product() as usize],
        }
    }

    pub(super) fn lit(volume: &LitVolume, spacing: u32) -> Self {
        let mut lattice = Self::dark(volume.model.grid.size(), spacing);
        volume.beams.iter().for_each(|beam| lattice.add(volume, beam));
        lattice
    }

    /// How many layers of voxels share one reading of the lattice.
    pub fn layers_per_reading(&self) -> usize {
        (2 * self.spacing as usize).next_power_of_two().min(LAYERS)
    }

    /// Traces a sheaf of parallel rays as dense as the lattice, and interpolates between them in each of its
    /// planes across the beam's steepest axis.
    fn add(&mut self, volume: &LitVolume, beam: &PlacedBeam) {
        let (spacing, counts, w) = (self.spacing as f32, self.counts, beam.direction.abs().max_position());
        let (u, v, planes) = ((w + 1) % 3, (w + 2) % 3, counts[w] as usize);
        // A ray is named by where it crosses the first plane, in steps of the lattice.
        let slope = Vec2::new(beam.direction[u], beam.direction[v]) / beam.direction[w];
        let drift = slope * (planes - 1) as f32;
        let first = -drift.max(Vec2::ZERO).ceil() - 1.0;
        let rays = (Vec2::new(counts[u] as f32, counts[v] as f32) + drift.abs()).as_uvec2() + 4;
        let mut sheaf = vec![0.0f32; rays.element_product() as usize * planes];
        let layers = 0..volume.model.grid.counts()[w] * 8;
        let planes_before: Vec<_> = layers.map(|layer| (layer / self.spacing) as usize).collect();
        let simd = Simd::widest();
        sheaf.par_chunks_mut(planes).enumerate().for_each(|(ray, shares)| {
            let name = first + Vec2::new((ray as u32 % rays.x) as f32, (ray as u32 / rays.x) as f32);
            let through = (Vec3::AXES[u] * name.x + Vec3::AXES[v] * name.y) * spacing;
            let (along, inside) = beam.locate(through);
            if inside > -2.5 * spacing {
                let ray = Ray { origin: through - beam.direction * along, direction: beam.direction };
                simd.run(
                    #[inline(always)]
                    || volume.shares_at_planes(ray, w, &planes_before, shares),
                );
            }
        });

        self.light.par_chunks_mut(counts.x as usize).enumerate().for_each(|(row, lights)| {
            for (x, light) in (0..).zip(lights) {
                let node = UVec3::new(x, row as u32 % counts.y, row as u32 / counts.y);
                // Light is read at most half a stretch from a voxel.
                if volume.is_empty_around(node * self.spacing, self.spacing + LAYERS as u32 / 2) {
                    continue;
                }
                let (along, inside) = beam.locate(node.as_vec3() * spacing);
                let cover = (along.min(inside) / spacing + 0.5).min(1.0);
                if cover > 0.0 {
                    let name = Vec2::new(node[u] as f32, node[v] as f32) - slope * node[w] as f32 - first;
                    let (ray, rest) = (name.as_uvec2(), name - name.as_uvec2().as_vec2());
                    let share = |du, dv| {
                        sheaf[((ray.y + dv) * rays.x + ray.x + du) as usize * planes + node[w] as usize]
                    };
                    let pair =
                        Vec2::new(share(0, 0), share(0, 1)).lerp(Vec2::new(share(1, 0), share(1, 1)), rest.x);
                    *light += beam.colour.extend(0.0) * (cover * (pair.x + (pair.y - pair.x) * rest.y));
                }
            }
        });
    }

    /// Trilinear.
    #[inline(always)]
    pub(super) fn at(&self, point: Vec4) -> Vec4 {
        let at = point * self.per_voxel;
        let node = IVec4::from(at.to_array().map(cell_at))
            .max(IVec4::ZERO)
            .min(self.counts.as_ivec3().extend(2) - 2);
        let rest = at - node.as_vec4();
        let (row, plane) = (self.counts.x as usize, (self.counts.x * self.counts.y) as usize);
        let first = node.x as usize + node.y as usize * row + node.z as usize * plane;
        let light = &self.light[first..first + plane + row + 2];
        let mix = |a: Vec4, b: Vec4, share: f32| a + (b - a) * share;
        let along_x = |first: usize| mix(light[first], light[first + 1], rest.x);
        mix(mix(along_x(0), along_x(row), rest.y), mix(along_x(plane), along_x(plane + row), rest.y), rest.z)
    }
}

impl LitVolume {
    /// It may say no when the answer is yes.
    #[inline(always)]
    fn is_empty_around(&self, point: UVec3, reach: u32) -> bool {
        let grid = &self.model.grid;
        u32::from(self.gaps[grid.place_of(point.min(grid.size() - 1))]) > reach.div_ceil(8)
    }

    /// The share of a ray's light that is left at each of the lattice's planes across its steepest axis.
    #[inline(always)]
    fn shares_at_planes(&self, ray: Ray, axis: usize, planes_before: &[usize], shares: &mut [f32]) {
        let is_rising = ray.direction[axis] > 0.0;
        if let Some(mut crossing) = Crossing::new(self, ray) {
            let mut total = 0.0;
            while total < DARK
                && let Some(stretch) = crossing.next_stretch()
            {
                for (k, sum) in (0..).zip(self.sums(&stretch, |medium| medium.scattered)) {
                    // The first plane that lies in this layer's shade.
                    let plane =
                        planes_before[(stretch.layer + k * crossing.step) as usize] + usize::from(is_rising);
                    shares[plane.min(shares.len() - 1)] += sum.w;
                    total += sum.w;
                }
            }
        }
        let mut total = 0.0;
        let add_up = |depth: &mut f32| {
            total += *depth;
            *depth = total;
        };
        if is_rising {
            shares.iter_mut().for_each(add_up)
        } else {
            shares.iter_mut().rev().for_each(add_up)
        }
        for share in shares {
            *share = decay(*share);
        }
    }

    /// The share of light that gets through the first `length` of a ray.
    #[inline(always)]
    pub(super) fn transmittance(&self, ray: Ray, length: f32) -> f32 {
        let Some(mut crossing) = Crossing::new(self, ray) else { return 1.0 };
        crossing.shorten(length - crossing.entry.distance(ray.origin));
        let mut total = 0.0;
        while let Some(stretch) = crossing.next_stretch() {
            total += self.sums(&stretch, |medium| medium.scattered).iter().sum::<Vec4>().w;
            if total >= DARK {
                return 0.0;
            }
        }
        (-total).exp()
    }
}
