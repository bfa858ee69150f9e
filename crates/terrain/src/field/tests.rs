//! Each node gives the numbers that its description promises.

use std::f64::consts::TAU;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::density::{Density, ONE};
use crate::{FIELD_REACH_M, Preset, WorldSpec};

/// Lifts a field clear of the bedrock.
const LIFT_M: f64 = 400.0;

fn density(elevation: Value) -> Density {
    let spec = json!({ "size_m": [512, 1024, 256], "elevation": elevation });
    serde_json::from_value::<WorldSpec>(spec).unwrap().density().unwrap()
}

fn elevation_m(density: &Density, [x_m, y_m, z_m]: [i32; 3]) -> f64 {
    f64::from(y_m) - f64::from(density.at([x_m], [z_m], [y_m])[0][0]) / f64::from(ONE)
}

fn points(reach_m: i32) -> impl Iterator<Item = [i32; 3]> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let limits = [-reach_m..reach_m, 0..256, -reach_m..reach_m];
    (0..4000).map(move |_| limits.clone().map(|limits| random.random_range(limits)))
}

fn values(field: &Value, reach_m: i32) -> Vec<f64> {
    let density = density(json!({ "add": [{ "constant": LIFT_M }, field] }));
    points(reach_m).map(|point| elevation_m(&density, point) - LIFT_M).collect()
}

fn rms(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(|value| value * value).sum::<f64>() / count).sqrt()
}

#[test]
fn analytic_nodes_match_their_formulas() {
    fn wave(x: f64) -> f64 {
        20.0 * (TAU * x / 300.0).sin()
    }
    fn smooth(t: f64) -> f64 {
        t.clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * t.clamp(0.0, 1.0))
    }
    let of = json!({ "sine": { "wavelength_m": 300, "amplitude_m": 20 } });
    type Formula = fn(f64, f64) -> f64;
    let cases: [(Value, Formula); 12] = [
        (of.clone(), |x, _| wave(x)),
        (
            json!({ "sine": { "wavelength_m": 777.7, "amplitude_m": 50, "direction_deg": -60, "phase_deg": 90 } }),
            |x, z| 50.0 * (TAU * (0.5 * x - 0.75_f64.sqrt() * z) / 777.7).cos(),
        ),
        (json!({ "sine_cosine": { "wavelength_m": [300, 410], "amplitude_m": 20 } }), |x, z| {
            wave(x) * (TAU * z / 410.0).cos()
        }),
        (json!({ "gaussian": { "sigma_m": 150, "height_m": 100 } }), |x, z| {
            100.0 * (-(x - 256.0).hypot(z - 128.0).powi(2) / 45_000.0).exp()
        }),
        (json!({ "gaussian": { "centre_m": [-90, 5.5], "sigma_m": 50, "height_m": -80 } }), |x, z| {
            -80.0 * (-(x + 90.0).hypot(z - 5.5).powi(2) / 5000.0).exp()
        }),
        (json!({ "multiply": [of, { "constant": -0.25 }, { "constant": 3 }] }), |x, _| -0.75 * wave(x)),
        (json!({ "min": [of, { "constant": 5 }] }), |x, _| wave(x).min(5.0)),
        (json!({ "max": [of, { "constant": 5 }] }), |x, _| wave(x).max(5.0)),
        (json!({ "abs": of }), |x, _| wave(x).abs()),
        (json!({ "clamp": { "of": of, "low_m": -3, "high_m": 7 } }), |x, _| wave(x).clamp(-3.0, 7.0)),
        (json!({ "smoothstep": { "of": of, "from_m": 10, "to_m": -5 } }), |x, _| {
            smooth((10.0 - wave(x)) / 15.0)
        }),
        (json!({ "terrace": { "of": of, "step_m": 8 } }), |x, _| {
            8.0 * ((wave(x) / 8.0).floor() + smooth(4.0 * (wave(x) / 8.0).rem_euclid(1.0) - 1.5))
        }),
    ];
    for (field, formula) in cases {
        for ([x, _, z], value) in points(500).zip(values(&field, 500)) {
            let expected = formula(x.into(), z.into());
            assert!((value - expected).abs() < 0.03, "{field} at {x}, {z}: {value} for {expected}");
        }
    }
}

#[test]
fn noise_has_its_stated_size_and_patterns_are_independent() {
    let noise = |kind: &str, octaves: u8, pattern: u16| {
        let noise = json!({ "wavelength_m": 64, "amplitude_m": 100, "octaves": octaves, "gain": 0.3, "pattern": pattern });
        values(&json!({ kind: noise }), FIELD_REACH_M)
    };
    let rms_between = |a: &[f64], b: &[f64]| rms(a.iter().zip(b).map(|(a, b)| a - b));
    for kind in ["noise", "volume_noise"] {
        let first = noise(kind, 1, 0);
        let size_m = rms(first.iter().copied());
        assert!((17.0..23.0).contains(&size_m), "{kind}: {size_m}");
        assert!((0.27..0.33).contains(&(rms_between(&noise(kind, 2, 0), &first) / size_m)), "{kind}");
        assert!((1.3..1.5).contains(&(rms_between(&noise(kind, 1, 1), &first) / size_m)), "{kind}");
    }
    let ridges = noise("ridges", 1, 0);
    assert!(ridges.iter().all(|&value| value <= 0.0) && (17.0..23.0).contains(&rms(ridges.into_iter())));
}

#[test]
fn a_warp_pushes_by_a_fifth_of_its_amplitude() {
    // Near the origin this wave is a ramp of slope 1/8.
    let ramp = json!({ "sine": { "wavelength_m": 16_384, "amplitude_m": 16_384.0 / TAU / 8.0 } });
    let warped = values(&json!({ "warp": { "of": ramp, "wavelength_m": 30, "amplitude_m": 100 } }), 500);
    let push_m = rms(warped.into_iter().zip(values(&ramp, 500)).map(|(a, b)| 8.0 * (a - b)));
    assert!((17.0..23.0).contains(&push_m), "{push_m}");
}

#[test]
fn tunnels_have_their_stated_width_and_spare_the_floor() {
    let caves = json!({ "of": { "constant": 900 }, "spacing_m": 64, "width_m": 10, "lowest_m": 50 });
    let density = density(json!({ "caves": caves }));
    let is_air = |point: [i32; 3]| elevation_m(&density, point) <= f64::from(point[1]);
    assert!(!points(5000).filter(|point| point[1] < 50).any(is_air));
    let mut widths_m: Vec<_> = (points(5000).map(|[x, y, z]| [x, y + 100, z]).filter(|&point| is_air(point)))
        .map(|[x, y, z]| [-1, 1].map(|way| (1..).take_while(|step| is_air([x + way * step, y, z])).count()))
        .map(|[west, east]| west + 1 + east)
        .collect();
    widths_m.sort_unstable();
    assert!((8..=14).contains(&widths_m[widths_m.len() / 2]), "{widths_m:?}");
}

#[test]
fn presets_stay_continuous_and_in_bounds_to_the_end_of_their_reach() {
    for preset in Preset::ALL {
        assert_eq!(json!(preset), preset.name());
        let density = WorldSpec::from(preset).density().unwrap();
        let ends = [-FIELD_REACH_M, FIELD_REACH_M].map(|end| [[end, 0, end], [end, 0, -end]]);
        for [x, _, z] in points(FIELD_REACH_M).take(500).chain(ends.into_iter().flatten()) {
            let [here, east] = [x, x + 1].map(|x| elevation_m(&density, [x, 255, z]));
            assert!((4.0..=216.0).contains(&here) && (here - east).abs() < 16.0, "{preset:?} at {x}, {z}");
        }
    }
}
