//! From a seed to meshes in memory.
//!
//! We bake the default landscape: finding the surface, 4 octaves of 3D noise and 15 of 2D noise, meshes,
//! seams, morphs and the hash. The peer cannot compute that field. For each of our chunks that has triangles,
//! it fills 33³ samples with a slope plus 5 octaves of 3D simplex noise, scaled to give about as many
//! triangles, and meshes them. It is spared the search, the seams and the rest, but rounds each row of 33 up
//! to whole vectors.

use std::hint::black_box;

use fast_surface_nets::SurfaceNetsBuffer;
use simdnoise::NoiseBuilder;
use terragaze_terrain::{CHUNK_CELLS, World, WorldSpec};

use super::isosurface::{ChunkShape, peer_mesh};
use super::{Comparison, race};

const SIDE: usize = CHUNK_CELLS as usize + 1;

pub fn whole_bake() -> Comparison {
    let spec = WorldSpec { size_m: [512, 256, 512], ..WorldSpec::default() };
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().expect("a thread can be started");
    let bake = || one_thread.install(|| World::bake(&spec, &|_, _| {})).expect("the spec is valid");
    let chunks = bake().chunks().iter().filter(|chunk| chunk.index_counts[0] > 0).count();
    let [ours, peer] = race(10, [&mut || bake().triangles() as usize, &mut || peer_bake(chunks)]);
    Comparison {
        job: format!("whole bake, {chunks} chunks with {} triangles", ours.count),
        peer: "simdnoise + fast-surface-nets",
        ours_s: ours.seconds,
        peer_s: peer.seconds,
        target_ratio: 3.0,
    }
}

fn peer_bake(chunks: usize) -> usize {
    let mut buffer = SurfaceNetsBuffer::default();
    let mut meshes = Vec::new();
    let mut triangles = 0;
    for chunk in 0..chunks {
        let x = (chunk * CHUNK_CELLS as usize) as f32;
        let (mut samples, ..) = NoiseBuilder::fbm_3d_offset(x, SIDE, 0.0, SIDE, 0.0, SIDE)
            .with_freq(0.01)
            .with_octaves(5)
            .with_lacunarity(2.0)
            .with_gain(0.5)
            .generate();
        for (layer, samples) in samples.chunks_mut(SIDE * SIDE).enumerate() {
            let height = layer as f32 - SIDE as f32 / 2.0;
            samples.iter_mut().for_each(|sample| *sample = height + 130.0 * *sample);
        }
        triangles += peer_mesh(&samples, ChunkShape {}, &mut buffer);
        meshes.push((buffer.positions.clone(), buffer.normals.clone(), buffer.indices.clone()));
    }
    black_box(meshes);
    triangles
}
