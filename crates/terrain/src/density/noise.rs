//! Gradient noise at one point, in two and in three dimensions.

use glam::IVec3;

use super::fixed::{FRACTION_BITS, ONE};

/// Odd constants that spread the lattice's axes over the hash's input.
const AXIS_KEYS: [u32; 3] = [0x9E37_79B1, 0x85EB_CA77, 0xC2B2_AE3D];
const WEIGHT_BITS: u32 = 15;
/// The fraction bits of the values that 3D noise interpolates: few enough to leave room for a weight.
const SLOPE_BITS: u32 = 10;

#[inline(always)]
pub fn mix(key: u32) -> u32 {
    let key = (key ^ (key >> 16)).wrapping_mul(0x7FEB_352D);
    let key = (key ^ (key >> 15)).wrapping_mul(0x846C_A68B);
    key ^ (key >> 16)
}

/// A lattice point's gradient, each component in -512..512.
#[inline(always)]
fn gradient(seed: u32, lattice: [i32; 3]) -> [i32; 3] {
    let key = |axis: usize| (lattice[axis] as u32).wrapping_mul(AXIS_KEYS[axis]);
    let bits = mix(seed.wrapping_add(key(0)).wrapping_add(key(1)).wrapping_add(key(2))) as i32;
    [bits >> 22, (bits << 10) >> 22, (bits << 20) >> 22]
}

/// How a point between two lattice points weighs their values and slopes.
#[derive(Clone, Copy, Default)]
pub struct Weights {
    pub fade: i32,
    pub slopes: [i32; 2],
}

impl Weights {
    #[inline(always)]
    fn new(t: i32) -> Self {
        // Perlin's quintic, written as t + (2t - 1) u (1 + 3u) with u = t (1 - t), which rounds least.
        let one = 1 << WEIGHT_BITS;
        let u = (t * (one - t)) >> WEIGHT_BITS;
        let fade = t + (((2 * t - one) * (u + ((3 * u * u) >> WEIGHT_BITS))) >> WEIGHT_BITS);
        Self { fade, slopes: [(t * (one - fade)) >> WEIGHT_BITS, ((t - one) * fade) >> WEIGHT_BITS] }
    }

    /// The result keeps `extra_bits` more fraction bits than the values have.
    #[inline(always)]
    pub fn blend(self, values: [i32; 2], slopes: [i32; 2], extra_bits: u32) -> i32 {
        let change =
            (values[1] - values[0]) * self.fade + slopes[0] * self.slopes[0] + slopes[1] * self.slopes[1];
        (values[0] << extra_bits) + (change >> (WEIGHT_BITS - extra_bits))
    }

    #[inline(always)]
    pub fn lerp(self, values: [i32; 2]) -> i32 {
        self.blend(values, [0; 2], 0)
    }
}

/// Noise over a plane, within -1..1, with a lattice point at every whole `u` and `v`.
#[inline(always)]
pub fn planar(seed: u32, u: i32, v: i32) -> i32 {
    let [along_u, along_v] = [Weights::new((u & (ONE - 1)) >> 1), Weights::new((v & (ONE - 1)) >> 1)];
    let (u, v) = (u >> FRACTION_BITS, v >> FRACTION_BITS);
    let near = planar_row(seed, u, v, along_u);
    let far = planar_row(seed, u, v + 1, along_u);
    along_v.blend([near.0, far.0], [near.1, far.1], 1)
}

/// The value and the slope along v, with 15 fraction bits.
#[inline(always)]
fn planar_row(seed: u32, u: i32, v: i32, along_u: Weights) -> (i32, i32) {
    let [a, b] = [gradient(seed, [u, v, 0]), gradient(seed, [u + 1, v, 0])];
    (along_u.blend([0; 2], [a[0], b[0]], 6), along_u.blend([a[1], b[1]], [0; 2], 6))
}

/// One octave of 3D noise on an axis-aligned lattice.
///
/// It interpolates along x, then z, then y, so that a grid of samples can share the first two stages.
#[derive(Clone, Copy, Debug)]
pub struct Octave {
    pub seed: u32,
    pub wavelength_log2: IVec3,
    pub offset_m: IVec3,
    /// With `SLOPE_BITS` fraction bits.
    pub amplitude: i32,
}

/// Noise that has been interpolated along some axes: its value, and its slopes along the others.
#[derive(Clone, Copy)]
pub struct Partial {
    pub value: i32,
    pub slope_y: i32,
    pub slope_z: i32,
}

impl Octave {
    /// Wavelengths are powers of two. The amplitude is in fixed point and at most 16.
    pub(super) fn new(seed: u32, across_m: u32, upward_m: u32, amplitude: i32) -> Self {
        assert!(
            across_m.is_power_of_two() && upward_m.is_power_of_two() && (0..=16 * ONE).contains(&amplitude)
        );
        let wavelength_log2 =
            IVec3::new(across_m.ilog2() as i32, upward_m.ilog2() as i32, across_m.ilog2() as i32);
        // Offsets keep long octaves from sharing their zeros. Short ones stay on the grid, so that a level
        // whose cells span a wavelength samples only their zeros, and loses them without aliasing.
        let offset_m = IVec3::from(gradient(seed, [-1; 3])) * 16;
        Self { seed, wavelength_log2, offset_m, amplitude: amplitude >> (FRACTION_BITS - SLOPE_BITS) }
    }

    /// No value is larger in size: each axis adds at most half the amplitude, and a few units of rounding.
    pub(super) fn bound(&self) -> i32 {
        (self.amplitude * 3 / 2 + 8) << (FRACTION_BITS - SLOPE_BITS)
    }

    /// Whether the octave is zero at every multiple of `step_m`.
    pub(super) fn vanishes(&self, step_m: i32) -> bool {
        let within_wavelength = (IVec3::ONE << self.wavelength_log2) - 1;
        self.amplitude == 0 || (self.offset_m | step_m) & within_wavelength == IVec3::ZERO
    }

    /// The lattice point at or before a coordinate, and the weights between it and the next.
    #[inline(always)]
    pub(super) fn locate(&self, axis: usize, at_m: i32) -> (i32, Weights) {
        let (at_m, bits) = (at_m + self.offset_m[axis], self.wavelength_log2[axis]);
        (at_m >> bits, Weights::new((at_m & ((1 << bits) - 1)) << (WEIGHT_BITS as i32 - bits)))
    }

    #[inline(always)]
    pub(super) fn along_x(&self, [x, y, z]: [i32; 3], weights: Weights) -> Partial {
        let [a, b] = [gradient(self.seed, [x, y, z]), gradient(self.seed, [x + 1, y, z])];
        let scale = |value: i32| (value * self.amplitude) >> 15;
        Partial {
            value: scale(weights.blend([0; 2], [a[0], b[0]], 6)),
            slope_y: scale(weights.blend([a[1], b[1]], [0; 2], 6)),
            slope_z: scale(weights.blend([a[2], b[2]], [0; 2], 6)),
        }
    }

    /// The value and the slope along y.
    #[inline(always)]
    pub(super) fn along_z([a, b]: [Partial; 2], weights: Weights) -> (i32, i32) {
        (weights.blend([a.value, b.value], [a.slope_z, b.slope_z], 0), weights.lerp([a.slope_y, b.slope_y]))
    }

    #[inline(always)]
    pub(super) fn along_y(values: [i32; 2], slopes: [i32; 2], weights: Weights) -> i32 {
        weights.blend(values, slopes, FRACTION_BITS - SLOPE_BITS)
    }

    pub(super) fn at(&self, point_m: IVec3) -> i32 {
        let [(x, in_x), (y, in_y), (z, in_z)] = [0, 1, 2].map(|axis| self.locate(axis, point_m[axis]));
        let [below, above] =
            [y, y + 1].map(|y| Self::along_z([z, z + 1].map(|z| self.along_x([x, y, z], in_x)), in_z));
        Self::along_y([below.0, above.0], [below.1, above.1], in_y)
    }
}
