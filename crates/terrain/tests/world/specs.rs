//! Specs are read strictly, and refused with the setting at fault.

use serde_json::{Value, json};
use terragaze_terrain::{Field, SpecError, World, WorldError, WorldSpec};

fn parse(json: &str) -> serde_json::Result<WorldSpec> {
    serde_json::from_str(json)
}

#[test]
fn missing_settings_take_defaults_and_unknown_ones_are_refused() {
    assert_eq!(parse(r#"{"landscape": {}}"#).unwrap(), WorldSpec::default());
    assert_eq!(WorldSpec::default().validate(), Ok(()));
    assert!(parse(r#"{"sead": 1}"#).is_err());
    assert!(parse(r#"{"landscape": {"relief": 100}}"#).is_err());
    assert!(parse(r#"{"elevation": {"sine": {"wavelength_m": 9, "amplitude_m": 1, "phase": 0}}}"#).is_err());
}

#[test]
fn bad_values_are_refused_with_their_limits() {
    for (json, field, limit) in [
        (r#"{"size_m": [0, 256, 64]}"#, "size_m[0]", "32 to 8192"),
        (r#"{"size_m": [64, 64, 64]}"#, "size_m[1]", "96 to 1024"),
        (r#"{"size_m": [64, 256, 4294967295]}"#, "size_m[2]", "32 to 8192"),
        (r#"{"size_m": [64, 256, 100]}"#, "size_m[2]", "multiple of 32"),
        (r#"{"size_m": [192, 256, 128], "levels": 8}"#, "size_m[0]", "multiple of 128"),
        (r#"{"size_m": [8192, 256, 8192]}"#, "size_m", "4096 x 4096"),
        (r#"{"levels": 0}"#, "levels", "1 to 8"),
        (r#"{"levels": 255}"#, "levels", "1 to 8"),
        (r#"{"landscape": {"hill_spacing_m": 0}}"#, "landscape.hill_spacing_m", "128 to 2048"),
        (r#"{"landscape": {"overhang_m": 17}}"#, "landscape.overhang_m", "0 to 16"),
    ] {
        let Err(WorldError::Spec(error)) = World::bake(&parse(json).unwrap(), &|_, _| {}) else {
            panic!("{json} was not refused");
        };
        assert_eq!(error.field, field);
        assert!(error.message.contains(limit), "{error}");
    }
}

fn refusal(elevation: Value) -> SpecError {
    let spec: WorldSpec = serde_json::from_value(json!({ "elevation": elevation })).unwrap();
    spec.validate().expect_err(&elevation.to_string())
}

#[test]
fn bad_expressions_are_refused_with_place_and_advice() {
    let flat = json!({ "constant": 50 });
    let noise = |wavelength_m: f64, octaves: u8| json!({ "noise": { "wavelength_m": wavelength_m, "amplitude_m": 30, "octaves": octaves } });
    let warp = |of: &Value| json!({ "warp": { "of": of, "wavelength_m": 100, "amplitude_m": 1000 } });
    let caves =
        |width_m: u32| json!({ "caves": { "of": flat, "spacing_m": 64, "width_m": width_m, "lowest_m": 9 } });
    let deep = (0..16).fold(flat.clone(), |inner, _| json!({ "abs": inner }));
    for (elevation, place, advice) in [
        (json!({ "add": [flat, noise(0.0, 1)] }), ".add[1].noise.wavelength_m", "2 to 16384"),
        (noise(20.0, 5), ".noise.octaves", "at most 4"),
        (noise(20.0, 0), ".noise.octaves", "1 to 12"),
        (
            json!({ "volume_noise": { "wavelength_m": 48, "amplitude_m": 1 } }),
            ".volume_noise.wavelength_m",
            "64",
        ),
        (json!({ "min": [] }), ".min", "at least one"),
        (json!({ "constant": 1e300 }), ".constant", "32000"),
        (json!({ "clamp": { "of": flat, "low_m": 9, "high_m": 8 } }), ".clamp.high_m", "9 to"),
        (json!({ "smoothstep": { "of": flat, "from_m": 9, "to_m": 9 } }), ".smoothstep.to_m", "0.01"),
        (json!({ "min": [flat, { "multiply": [flat, flat, flat] }] }), ".min[1]", "overflow"),
        (warp(&warp(&flat)), ".warp.of.warp.amplitude_m", "overflow"),
        (caves(40), ".caves.width_m", "2 to 32"),
        (json!({ "add": [caves(8)] }), ".add[0].caves", "around the `add`"),
        (json!({ "abs": { "preset": "caves" } }), ".abs.preset", "around the `abs`"),
        (noise(100.0, 1), "", "add a constant of 34"),
        (json!({ "add": [{ "constant": 200 }, noise(100.0, 1)] }), "", "raise size_m[1] to 288"),
        (deep, &".abs".repeat(16), "16 deep"),
        (json!({ "max": vec![&flat; 100] }), ".max[99]", "100 nodes"),
        (json!({ "max": vec![noise(4096.0, 12); 9] }), ".max[8]", "more than 100"),
    ] {
        let error = refusal(elevation);
        assert_eq!(error.field, format!("elevation{place}"), "{error}");
        assert!(error.message.contains(advice), "{error}");
    }
    assert!(WorldSpec { elevation: Field::Constant(f64::NAN), ..WorldSpec::default() }.validate().is_err());
    let unused = parse(r#"{"elevation": {"preset": "dunes"}, "landscape": {"relief_m": 99}}"#).unwrap();
    assert_eq!(unused.validate().unwrap_err().field, "landscape");
}

#[test]
fn an_elevation_may_touch_its_limits() {
    let wave = json!({ "sine": { "wavelength_m": 32, "amplitude_m": 26 } });
    let spec =
        json!({ "size_m": [32, 96, 32], "levels": 1, "elevation": { "add": [{ "constant": 30 }, wave] } });
    let world = crate::bake(&serde_json::from_value(spec).unwrap());
    let (low_m, high_m) = (world.solid_below_m(24.0, 0.0), world.top_m(8.0, 0.0));
    assert!((low_m - 4.0).abs() < 0.01 && (high_m - 56.0).abs() < 0.01, "{low_m} to {high_m}");
}
