//! Each kind of node in fixed point. Their settings have been checked by then.
//!
//! Floating point appears only in turning settings into constants, with operations that IEEE 754 defines
//! exactly.

use super::nodes::{Caves, Gaussian, Noise, Sine, SineCosine, Smoothstep, VolumeNoise, Warp};
use crate::density::{Builder, Expr, ONE, tables};

/// x and z.
pub type Place<'a> = [Expr<'a>; 2];

/// The largest amplitude of an octave of volume noise, and so the most precise.
const FULL_AMPLITUDE: f64 = 16.0;
/// The golden angle, by which each octave is turned so that no two share their lattice's axes.
const OCTAVE_TURNS: f64 = 0.381_966;

/// The kinds of noise, each with random streams of its own.
#[derive(Clone, Copy)]
pub enum Kind {
    Noise,
    Ridges,
    Volume,
    Warp,
    Caves,
}

impl Kind {
    /// The first of 16. Those under 128 are the landscape's.
    fn stream(self, pattern: u16) -> u32 {
        128 * (u32::from(pattern) + 1) + 16 * self as u32
    }
}

pub fn fixed(value: f64) -> i32 {
    (value * f64::from(ONE)).round() as i32
}

/// A small factor has few digits in fixed point, so its power of two is applied first.
fn scaled(value: Expr<'_>, factor: f64) -> Expr<'_> {
    let halvings = (0..16).take_while(|&halvings| factor.abs() * f64::from(1 << halvings) < 0.5).count();
    let value = if halvings > 0 { value * (ONE >> halvings) } else { value };
    value * fixed(factor * f64::from(1 << halvings))
}

/// The distance along a direction, in wavelengths.
fn along(place_m: Place<'_>, direction_turns: f64, wavelength_m: f64) -> Expr<'_> {
    let part = |turns: f64| f64::from(tables::sine(fixed(turns))) / f64::from(ONE) / wavelength_m;
    scaled(place_m[0], part(direction_turns + 0.25)) + scaled(place_m[1], part(direction_turns))
}

fn octave<'a>(builder: &'a Builder, stream: u32, place_m: Place<'a>, wavelength_m: f64) -> Expr<'a> {
    let turns = OCTAVE_TURNS * f64::from(stream % 128 + 1);
    // Shifted off the origin, where all octaves would be zero together.
    let lattice =
        [turns, turns + 0.25].map(|turns| along(place_m, turns, wavelength_m) + fixed(turns.fract()));
    builder.planar_noise(stream, lattice)
}

fn amplitudes(first: f64, gain: f64) -> impl Iterator<Item = f64> {
    std::iter::successors(Some(first), move |amplitude| Some(amplitude * gain))
}

/// `kind` is noise or ridges.
pub fn noise<'a>(builder: &'a Builder, place_m: Place<'a>, noise: &Noise, kind: Kind) -> Expr<'a> {
    let octaves = (0..u32::from(noise.octaves)).zip(amplitudes(noise.amplitude_m, noise.gain));
    octaves.fold(builder.constant(0), |sum, (index, amplitude_m)| {
        let wavelength_m = noise.wavelength_m / f64::from(1 << index);
        let value = octave(builder, kind.stream(noise.pattern) + index, place_m, wavelength_m);
        match kind {
            Kind::Ridges => sum - value.abs() * fixed(amplitude_m),
            _ => sum + value * fixed(amplitude_m),
        }
    })
}

pub fn volume_noise<'a>(builder: &'a Builder, noise: &VolumeNoise) -> Expr<'a> {
    let upward_m = noise.vertical_wavelength_m.unwrap_or(noise.wavelength_m);
    let octaves: Vec<_> = ((0..noise.octaves).zip(amplitudes(FULL_AMPLITUDE, noise.gain)))
        .map(|(index, amplitude)| (noise.wavelength_m >> index, upward_m >> index, fixed(amplitude)))
        .collect();
    builder.volume_noise(Kind::Volume.stream(noise.pattern), &octaves)
        * fixed(noise.amplitude_m / FULL_AMPLITUDE)
}

pub fn sine<'a>(place_m: Place<'a>, wave: &Sine) -> Expr<'a> {
    let turns = along(place_m, wave.direction_deg / 360.0, wave.wavelength_m) + fixed(wave.phase_deg / 360.0);
    turns.sine() * fixed(wave.amplitude_m)
}

pub fn sine_cosine<'a>(place_m: Place<'a>, waves: &SineCosine) -> Expr<'a> {
    let [x_turns, z_turns] = [0, 1].map(|axis| scaled(place_m[axis], 1.0 / waves.wavelength_m[axis]));
    x_turns.sine() * fixed(waves.amplitude_m) * (z_turns + ONE / 4).sine()
}

pub fn gaussian<'a>(place_m: Place<'a>, hill: &Gaussian, centre_m: [f64; 2]) -> Expr<'a> {
    // Halved, so that the difference fits however far apart the two are.
    let [along_x, along_z] = [0, 1].map(|axis| {
        scaled(place_m[axis] * (ONE / 2) - fixed(centre_m[axis] / 2.0), 2.0 / hill.sigma_m).gaussian()
    });
    along_x * fixed(hill.height_m) * along_z
}

pub fn smoothstep<'a>(value: Expr<'a>, step: &Smoothstep) -> Expr<'a> {
    let [from, to] = [step.from_m, step.to_m].map(fixed);
    scaled(value.clamp(from.min(to), from.max(to)) - from, 1.0 / (step.to_m - step.from_m)).smoothstep()
}

pub fn terrace(value: Expr<'_>, step_m: f64) -> Expr<'_> {
    scaled(value, 1.0 / step_m).terrace() * fixed(step_m)
}

pub fn warped<'a>(builder: &'a Builder, place_m: Place<'a>, warp: &Warp) -> Place<'a> {
    [0, 1].map(|axis| {
        let push = octave(builder, Kind::Warp.stream(warp.pattern) + axis, place_m, warp.wavelength_m);
        place_m[axis as usize] + push * fixed(warp.amplitude_m)
    })
}

/// Two noises are both zero along winding lines, and a tunnel is all that lies near one of those.
pub fn caves<'a>(builder: &'a Builder, ground_m: Expr<'a>, caves: &Caves) -> Expr<'a> {
    /// How much noise typically changes across one wavelength where it passes zero, for an amplitude of 1.
    const STEEPNESS: f64 = 0.7;
    let radius_m = caves.width_m / 2.0;
    let [a, b] = [0, 1].map(|index| {
        let octave = (caves.spacing_m, caves.spacing_m, fixed(FULL_AMPLITUDE));
        let noise = builder.volume_noise(Kind::Caves.stream(caves.pattern) + index, &[octave]);
        let radii = noise * fixed(f64::from(caves.spacing_m) / (FULL_AMPLITUDE * STEEPNESS * radius_m));
        radii.clamp(-4 * ONE, 4 * ONE)
    });
    let into_rock_m = (a * a + b * b - ONE) * fixed(radius_m / 2.0);
    // An elevation below y means air.
    ground_m.min((builder.height() + into_rock_m).max(builder.constant(fixed(caves.lowest_m))))
}
