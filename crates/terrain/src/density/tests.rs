use glam::{IVec2, IVec3};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::noise::{self, Octave};
use super::*;
use crate::simd::Simd;
use crate::{WorldSpec, landscape};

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
    let density = landscape::density(&WorldSpec::default());
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for simd in Simd::available() {
        let mut column = Column::new(&density, simd);
        for level in (0..6).cycle().take(24) {
            let step_m = 1 << level;
            let corner_m = IVec2::from([(); 2].map(|()| random.random_range(0..8) * 32 * step_m));
            column.move_to(corner_m, step_m);
            let bounds_m = column.surface_bounds_m();
            let samples = column.sample(0..=256 >> level);
            for (index, &sample) in samples.iter().enumerate() {
                let y_m = (index / LAYER_SAMPLES) as i32 * step_m;
                assert!(if sample < 0 { y_m < *bounds_m.end() } else { y_m > *bounds_m.start() });
                if index % 397 == 0 {
                    let steps = IVec2::new(
                        (index % ROW_SAMPLES) as i32,
                        (index % LAYER_SAMPLES / ROW_SAMPLES) as i32,
                    );
                    let at_m = corner_m + (steps - 1) * step_m;
                    assert_eq!(
                        [[sample]],
                        density.at([at_m.x], [at_m.y], [y_m]),
                        "{simd:?} at {at_m}, {y_m}"
                    );
                }
            }
        }
    }
}
