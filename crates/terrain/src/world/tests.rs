//! A spec gives the same bytes however it is baked.

use super::bake::Method;
use super::*;
use crate::Landscape;
use crate::simd::Simd;

/// Recorded sessions name their world by hash. If one of these changes, raise `GENERATOR_VERSION` with it.
fn golden_worlds() -> [(WorldSpec, &'static str); 3] {
    let rugged = Landscape {
        relief_m: 300,
        hill_spacing_m: 200,
        cliff_height_m: 30,
        cliff_percent: 100,
        overhang_m: 16,
        roughness_percent: 300,
    };
    [
        (
            WorldSpec { size_m: [256, 256, 256], ..WorldSpec::default() },
            "7dcfe2b27b50aaed8dfe9e4b61f641c0535c984d48c494999b829003b390de8a",
        ),
        (
            WorldSpec { seed: u32::MAX, size_m: [128, 128, 256], levels: 8, ..WorldSpec::default() },
            "3977149598517e727b2f8c15bb58afd0696b4bd0a97b50597103391753159d83",
        ),
        (
            WorldSpec { seed: 2, size_m: [96, 384, 160], levels: 3, landscape: rugged },
            "6a89f971335dcc957cee6f350638cd9bf82c7d43208136c519715e28280a4683",
        ),
    ]
}

fn assert_golden(method: Method, threads: usize) {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let hash = |spec| pool.install(|| World::bake_with(&spec, method, &|_, _| {})).unwrap().hash();
    assert_eq!(
        golden_worlds().map(|(spec, _)| hash(spec)),
        golden_worlds().map(|(_, golden)| golden),
        "{method:?} on {threads} threads"
    );
}

#[test]
fn on_any_number_of_threads() {
    for threads in [1, 2, 5] {
        assert_golden(Method::fastest(), threads);
    }
}

#[test]
fn at_every_vector_width() {
    for simd in Simd::available() {
        assert_golden(Method { simd, ..Method::fastest() }, 2);
    }
}

#[test]
fn without_skipping_empty_space() {
    assert_golden(Method { skips_empty_space: false, ..Method::fastest() }, 2);
}
