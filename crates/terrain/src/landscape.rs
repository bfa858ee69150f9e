//! The recipe that turns a spec into a density field.

use crate::density::{Builder, Density, Expr, ONE, mul, ratio};
use crate::{HEADROOM_M, WorldSpec};

/// The ground is nowhere lower.
const BEDROCK_M: i32 = 4;
/// Room above the bedrock and below the headroom for the fine relief.
const MARGIN_M: i32 = 6;

/// The first stream of each use of noise.
const WARP: u32 = 0;
const HILLS: u32 = 10;
const RIDGES: u32 = 20;
const CLIFF_COUNTRY: u32 = 30;
const LEDGES: u32 = 40;
const KNOLLS: u32 = 50;
const CRAGS: u32 = 60;

type Point<'a> = [Expr<'a>; 2];

pub fn density(spec: &WorldSpec) -> Density {
    let landscape = &spec.landscape;
    let ceiling_m = (spec.size_m[1] - HEADROOM_M) as i32;
    let relief_m = (landscape.relief_m as i32).min(ceiling_m - BEDROCK_M - 2 * MARGIN_M);
    let spacing_m = landscape.hill_spacing_m as i32;
    let cliff_m = (landscape.cliff_height_m as i32).min(relief_m / 3);
    let roughness = ratio(landscape.roughness_percent as i32, 100);

    let field = Builder::new(spec.seed);
    let position_m = field.ground_position();
    let position = warped(&field, position_m.map(|axis| axis * ratio(16, spacing_m) * ratio(1, 16)));

    // Heights run from 0 to 1 until they are scaled by the relief.
    let hills = hills(&field, position);
    let land = hills + ridges(&field, position) * (hills * hills) * ratio(1, 2);
    let land_m = land * (relief_m * ONE);

    let [east, south] =
        [[position[0] + ratio(1, 64), position[1]], [position[0], position[1] + ratio(1, 64)]];
    let rise = (self::hills(&field, east) - hills).abs() + (self::hills(&field, south) - hills).abs();
    let slope = (rise * (ratio(relief_m, spacing_m) * 64)).clamp(0, ONE);

    let country = field.planar_noise(CLIFF_COUNTRY, turned(position, ratio(5, 4)));
    let cliffs =
        (country * (4 * ONE) + (ratio(landscape.cliff_percent as i32 - 50, 25) + ONE / 2)).smoothstep();

    // Noise scaled by the slope moves the contours sideways by different amounts at different heights. That
    // undercuts a cliff, but cannot lift a piece off level ground.
    let overhang = landscape.overhang_m as i32 * ONE;
    let ledges = field.volume_noise(LEDGES, &[(32, 16, overhang), (16, 8, overhang / 3)]);
    let per_cliff = ratio(1, cliff_m);
    let stairs = (land_m * per_cliff + ledges * (slope * (2 * per_cliff))).terrace();
    let stepped = cliffs * ratio(7, 10);

    let knolls_m =
        fractal(&field, KNOLLS, turned(position_m, ratio(1, 40)), &[3 * ONE, ratio(3, 2)]) * roughness;
    let crags = [(16, 16, 2 * ONE), (8, 8, ONE), (4, 4, ratio(2, 5))]
        .map(|(across_m, upward_m, amplitude)| (across_m, upward_m, mul(amplitude, roughness)));
    let crags_m = field.volume_noise(CRAGS, &crags) * (slope + ratio(3, 10));

    let smooth_m = land_m - land_m * stepped + knolls_m + (BEDROCK_M + MARGIN_M) * ONE;
    (smooth_m + stairs * (stepped * (cliff_m * ONE)) + crags_m)
        .clamp(BEDROCK_M * ONE, ceiling_m * ONE)
        .into_density()
}

/// Turns by the angle of a 3-4-5 triangle and scales, so that no two octaves share their lattice's axes.
fn turned([u, v]: Point, scale: i32) -> Point {
    let (cos, sin) = (scale * 4 / 5, scale * 3 / 5);
    [u * cos - v * sin, u * sin + v * cos]
}

/// Bends the plane, so that valleys wind.
fn warped<'a>(field: &'a Builder, position: Point<'a>) -> Point<'a> {
    let bends = turned(position, ratio(9, 4));
    [0, 1].map(|axis| {
        position[axis] + field.planar_noise(WARP + axis as u32, bends) * ratio(1, 6) + ratio(2, 5)
    })
}

/// Octaves of about half the wavelength each.
fn fractal<'a>(field: &'a Builder, stream: u32, position: Point<'a>, amplitudes: &[i32]) -> Expr<'a> {
    let octave = field.planar_noise(stream, position) * amplitudes[0];
    match &amplitudes[1..] {
        [] => octave,
        finer => octave + fractal(field, stream + 1, turned(position, ratio(21, 10)), finer),
    }
}

fn hills<'a>(field: &'a Builder, position: Point<'a>) -> Expr<'a> {
    (fractal(field, HILLS, position, &[ratio(3, 5), ratio(3, 10)]) + ratio(9, 20)).smoothstep()
        * ratio(17, 20)
}

/// Sharp crests, from about -1 to 1/2.
fn ridges<'a>(field: &'a Builder, position: Point<'a>) -> Expr<'a> {
    let mut position = turned(position, ratio(3, 2));
    let mut sum = field.constant(ratio(1, 2));
    for octave in 0..4 {
        position = turned(position, ratio(2, 1));
        sum = sum - field.planar_noise(RIDGES + octave, position).abs() * (ratio(3, 2) >> octave);
    }
    sum
}
