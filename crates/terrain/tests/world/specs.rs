//! Specs are read strictly, and refused with the setting at fault.

use terragaze_terrain::{World, WorldError, WorldSpec};

fn parse(json: &str) -> serde_json::Result<WorldSpec> {
    serde_json::from_str(json)
}

#[test]
fn missing_settings_take_defaults_and_unknown_ones_are_refused() {
    assert_eq!(parse(r#"{"landscape": {}}"#).unwrap(), WorldSpec::default());
    assert_eq!(WorldSpec::default().validate(), Ok(()));
    assert!(parse(r#"{"sead": 1}"#).is_err());
    assert!(parse(r#"{"landscape": {"relief": 100}}"#).is_err());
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
