use glam::{IVec2, IVec3};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::noise::{self, Octave};
use super::*;
use crate::simd::Simd;
use crate::{Preset, WorldSpec};

#[test]
fn products_are_within_two_units() {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..100_000 {
        let (a, b) = (random.random_range(-1024 * ONE..1024 * ONE), random.random_range(-16 * ONE..16 * ONE));
        let exact = (i64::from(a) * i64::from(b)) >> fixed::FRACTION_BITS;
        assert!((0..2).contains(&(exact - i64::from(mul(a, b)))), "{a} x {b}");
    }
}

#[test]
fn rising_functions_never_dip_by_more_than_the_slack() {
    for function in [fixed::smoothstep, fixed::terrace] {
        let mut highest = i32::MIN;
        for value in (-2 * ONE..=2 * ONE).map(function) {
            highest = highest.max(value);
            assert!(highest - value <= fixed::SLACK);
        }
        assert_eq!([0, ONE / 2, ONE].map(function), [0, ONE / 2, ONE]);
    }
}

#[test]
fn tables_are_within_two_units() {
    for at in (-10 * ONE..10 * ONE).step_by(7) {
        let t = f64::from(at) / f64::from(ONE);
        let cases = [
            (tables::sine(at), (std::f64::consts::TAU * t).sin()),
            (tables::gaussian(at), (-t * t / 2.0).exp()),
        ];
        assert!(
            cases.iter().all(|&(value, exact)| (f64::from(value) - exact * f64::from(ONE)).abs() < 2.0),
            "{t}"
        );
    }
}

#[test]
fn noise_uses_its_range_and_stays_within_it() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let octave = Octave::new(3, 8, 4, 16 * ONE);
    let (mut planar, mut volume) = (0, 0);
    for _ in 0..200_000 {
        let [x, y, z] = [(); 3].map(|()| random.random_range(-1 << 24..1 << 24));
        planar = noise::planar(3, x, z).abs().max(planar);
        volume = octave.at(IVec3::new(x, y, z)).abs().max(volume);
    }
    assert!((ONE / 2..=ONE).contains(&planar), "{planar}");
    assert!((octave.bound() / 3..=octave.bound()).contains(&volume), "{volume}");
}

#[test]
fn columns_match_single_points_and_keep_to_their_bounds() {
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for (preset, simd) in
        Preset::ALL.into_iter().flat_map(|preset| Simd::available().map(move |simd| (preset, simd)))
    {
        let density = WorldSpec::from(preset).density().unwrap();
        let mut column = Column::new(&density, simd);
        for level in (0..6).cycle().take(12) {
            let step_m = 1 << level;
            let corner_m = IVec2::from([(); 2].map(|()| random.random_range(-28..28) * 1024));
            column.move_to(corner_m, step_m);
            let [lowest, highest] = column.elevation_bounds();
            let samples = column.sample(0..=256 >> level);
            for (index, &sample) in samples.iter().enumerate() {
                let y_m = (index / LAYER_SAMPLES) as i32 * step_m;
                assert!((lowest..=highest).contains(&(y_m * ONE - sample)));
                if index % 397 == 0 {
                    let steps = IVec2::new(
                        (index % ROW_SAMPLES) as i32,
                        (index % LAYER_SAMPLES / ROW_SAMPLES) as i32,
                    );
                    let at_m = corner_m + (steps - 1) * step_m;
                    assert_eq!(
                        [[sample]],
                        density.at([at_m.x], [at_m.y], [y_m]),
                        "{preset:?}, {simd:?} at {at_m}, {y_m}"
                    );
                }
            }
        }
    }
}
