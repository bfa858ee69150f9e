//! Every back end bakes the same bytes. Without any adapter, even a software one, only the CPU is tested.

use serde_json::{Value, json};
use terragaze_compute::{Backend, BakeError, Gpu, GpuError, bake, open_or_bake};
use terragaze_terrain::{Preset, World, WorldError, WorldSpec};

fn hash(spec: &WorldSpec, backend: Backend) -> Result<String, BakeError> {
    let (world, used) = bake(spec, backend, &|_, _| {})?;
    assert_eq!(used, backend);
    Ok(world.hash())
}

fn assert_same_bytes(spec: &WorldSpec) {
    match hash(spec, Backend::Gpu) {
        Err(BakeError::Gpu(GpuError::NoAdapter)) => eprintln!("skipped: there is no adapter"),
        on_gpu => assert_eq!(on_gpu.unwrap(), hash(spec, Backend::Cpu).unwrap(), "{spec:?}"),
    }
}

fn spec(json: Value) -> WorldSpec {
    serde_json::from_value(json).unwrap()
}

#[test]
fn for_every_preset() {
    for preset in Preset::ALL {
        // Its sides cut through coarse chunks.
        assert_same_bytes(&WorldSpec { seed: 5, size_m: [224, 256, 160], ..preset.into() });
    }
}

#[test]
fn for_every_operation_on_values_that_vary_with_height() {
    let noise = |pattern: u16| {
        let noise = json!({ "wavelength_m": 16, "vertical_wavelength_m": 8, "amplitude_m": 9, "octaves": 3, "pattern": pattern });
        json!({ "volume_noise": noise })
    };
    let wave = json!({ "sine": { "wavelength_m": 70, "amplitude_m": 40, "direction_deg": 200 } });
    let mask = json!({ "smoothstep": { "of": noise(0), "from_m": 4, "to_m": -4 } });
    let elevation = json!({ "add": [
        { "constant": 70 },
        { "abs": { "add": [wave, noise(1)] } },
        { "multiply": [mask, { "gaussian": { "sigma_m": 30, "height_m": -20 } }] },
        { "terrace": { "of": { "max": [noise(2), { "min": [noise(3), { "constant": 1 }] }] }, "step_m": 3 } },
    ] });
    assert_same_bytes(&spec(json!({ "size_m": [128, 256, 128], "levels": 8, "elevation": elevation })));
}

#[test]
fn for_level_ground_on_a_chunk_boundary_in_several_batches() {
    assert_same_bytes(&spec(json!({ "size_m": [448, 96, 320], "elevation": { "constant": 32 } })));
}

#[test]
fn for_the_densest_foam() {
    let foam = json!({ "volume_noise": { "wavelength_m": 2, "amplitude_m": 256 } });
    let elevation = json!({ "add": [{ "constant": 400 }, foam] });
    let spec = spec(json!({ "size_m": [32, 1024, 32], "elevation": elevation }));
    assert_same_bytes(&spec);
}

#[test]
fn the_cache_is_shared_and_says_what_baked() {
    let (dir, spec) =
        (tempfile::tempdir().unwrap(), WorldSpec { size_m: [64, 256, 64], ..Preset::Sine.into() });
    let open = |force, backend| open_or_bake(&spec, dir.path(), force, backend, &|_, _| {}).unwrap().1;
    assert_eq!(open(false, Backend::Auto), Some(Backend::Cpu), "a small world is not worth starting a GPU");
    assert_eq!([open(false, Backend::Gpu), open(true, Backend::Cpu)], [None, Some(Backend::Cpu)]);
    std::fs::write(World::cache_path(&spec, dir.path()), "damaged").unwrap();
    assert_eq!(open(false, Backend::Cpu), Some(Backend::Cpu));
    assert!(World::open(&spec, dir.path()).is_some());
}

#[test]
fn a_software_driver_does_not_count_as_hardware() {
    assert!(!Gpu::hardware().is_ok_and(|gpu| gpu.name().contains("llvmpipe")));
}

#[test]
fn a_bad_spec_is_refused_on_every_back_end() {
    for backend in Backend::ALL {
        assert_eq!(backend.to_string().parse(), Ok(backend));
        let result = hash(&WorldSpec { levels: 0, ..WorldSpec::default() }, backend);
        assert!(matches!(result, Err(BakeError::World(WorldError::Spec(_)))), "{result:?}");
    }
}
