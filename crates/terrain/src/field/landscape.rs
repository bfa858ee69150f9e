//! The recipe of the default landscape.
//!
//! Hills and ridges make a height map. In cliff country its slopes are pulled towards a staircase, whose
//! risers 3D noise pushes in and out. Knolls and crags add the relief that coarse levels lose.

use super::shapes::Place;
use crate::density::{Builder, Expr, ONE, mul, ratio};
use crate::{BEDROCK_M, HEADROOM_M, Landscape, WorldSpec};

/// Room for the fine relief, above the bedrock and below the headroom.
const MARGIN_M: i32 = 6;

// The first random stream of each use of noise.
const WARP: u32 = 0;
const HILLS: u32 = 10;
const RIDGES: u32 = 20;
const CLIFF_COUNTRY: u32 = 30;
const LEDGES: u32 = 40;
const KNOLLS: u32 = 50;
const CRAGS: u32 = 60;

pub fn elevation_m<'a>(spec: &WorldSpec, field: &'a Builder, place_m: Place<'a>) -> Expr<'a> {
    let bedrock_m = BEDROCK_M as i32;
    let landscape = &spec.landscape;
    let ceiling_m = (spec.size_m[1] - HEADROOM_M) as i32;
    let relief_m = (landscape.relief_m as i32).min(ceiling_m - bedrock_m - 2 * MARGIN_M);
    let spacing_m = landscape.hill_spacing_m as i32;
    let cliff_m = (landscape.cliff_height_m as i32).min(relief_m / 3);
    let roughness = ratio(landscape.roughness_percent as i32, 100);

    // In hill spacings. Two steps keep the small factor accurate.
    let place = warped(field, place_m.map(|axis| axis * ratio(1, 16) * ratio(16, spacing_m)));

    let (hills, rise) = hills_and_rise(field, place);
    let land_m = (hills * ratio(3, 4) + ridges(field, place) * (hills * ratio(1, 2))) * (relief_m * ONE);
    let slope = (rise * ratio(relief_m, spacing_m)).clamp(0, ONE);

    let knolls = fractal(field, KNOLLS, turned(place_m, ratio(1, 44)), &[4 * ONE, 2 * ONE]);
    let knolls_m = knolls * roughness;
    let crags_m = crags_m(field, roughness);

    // Scaled by the slope, noise moves the contours sideways, by different amounts at different heights. That
    // undercuts a cliff, but does not lift pieces off level ground.
    let ledges_m = field.volume_noise(LEDGES, &[(32, 16, landscape.overhang_m as i32 * ONE)]);
    let per_cliff = ratio(1, cliff_m);
    let stairs = (land_m * per_cliff + (ledges_m + crags_m) * (slope * (3 * per_cliff / 2))).terrace();
    let stepped = cliff_country(field, place, landscape) * ratio(7, 10);

    let smooth_m = land_m - land_m * stepped + knolls_m + (bedrock_m + MARGIN_M) * ONE;
    let roughened_m = smooth_m + crags_m * (slope * ratio(3, 4) + ratio(1, 4));
    (roughened_m + stairs * (stepped * (cliff_m * ONE))).clamp(bedrock_m * ONE, ceiling_m * ONE)
}

/// Scales, and turns by the angle of a 3-4-5 triangle so that no two octaves share their lattice's axes.
fn turned([u, v]: Place, scale: i32) -> Place {
    let (cos, sin) = (scale * 4 / 5, scale * 3 / 5);
    [u * cos - v * sin, u * sin + v * cos]
}

/// Bends the plane so that valleys wind, and shifts it off the origin, where all noise is zero.
fn warped<'a>(field: &'a Builder, place: Place<'a>) -> Place<'a> {
    let bends = turned(place, ratio(9, 4));
    [0, 1].map(|axis| place[axis] + field.planar_noise(WARP + axis as u32, bends) * ratio(1, 6) + ratio(2, 5))
}

/// Octaves that each have about half the wavelength of the one before.
fn fractal<'a>(field: &'a Builder, stream: u32, place: Place<'a>, amplitudes: &[i32]) -> Expr<'a> {
    let octave = field.planar_noise(stream, place) * amplitudes[0];
    match &amplitudes[1..] {
        [] => octave,
        finer => octave + fractal(field, stream + 1, turned(place, ratio(21, 10)), finer),
    }
}

/// A height from 0 to 1 with level valley floors, and roughly how much it changes in one hill spacing.
fn hills_and_rise<'a>(field: &'a Builder, [u, v]: Place<'a>) -> (Expr<'a>, Expr<'a>) {
    const STEPS: i32 = 64;
    let height =
        |place| (fractal(field, HILLS, place, &[ratio(9, 10), ratio(2, 5)]) + ratio(9, 20)).smoothstep();
    let [here, east, south] = [[u, v], [u + ONE / STEPS, v], [u, v + ONE / STEPS]].map(height);
    (here, ((east - here).abs() + (south - here).abs()) * (STEPS * ONE))
}

/// Sharp crests that reach 1/2, with gullies between them.
fn ridges<'a>(field: &'a Builder, place: Place<'a>) -> Expr<'a> {
    let mut place = turned(place, ONE);
    let mut sum = field.constant(ratio(1, 2));
    for octave in 0..4 {
        place = turned(place, ratio(19, 10));
        sum = sum - field.planar_noise(RIDGES + octave, place).abs() * (ONE >> octave);
    }
    sum
}

/// 1 where slopes break into cliffs, and 0 where they roll.
fn cliff_country<'a>(field: &'a Builder, place: Place<'a>, landscape: &Landscape) -> Expr<'a> {
    // Cubed, so that 0 and 100 percent are beyond all of the noise's range while its bulk lies in between.
    let bias = ratio(landscape.cliff_percent as i32 - 50, 50);
    let threshold = 2 * bias + 3 * mul(bias, mul(bias, bias));
    (field.planar_noise(CLIFF_COUNTRY, turned(place, ratio(5, 4))) * (4 * ONE) + (threshold + ONE / 2))
        .smoothstep()
}

fn crags_m(field: &Builder, roughness: i32) -> Expr<'_> {
    let octaves = [(16, 16, ratio(14, 5)), (8, 8, ratio(8, 5)), (4, 4, ratio(4, 5))];
    field.volume_noise(
        CRAGS,
        &octaves.map(|(across_m, upward_m, size_m)| (across_m, upward_m, mul(size_m, roughness))),
    )
}
