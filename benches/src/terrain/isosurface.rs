//! Indexed triangles with normals, from samples that are already in memory.
//!
//! Both sides get the same values, as integers or as floats, and reuse their buffers. Ours reads one more
//! sample on every side, for normals that agree between chunks.

use std::hint::black_box;

use fast_surface_nets::ndshape::{ConstShape3u32, Shape};
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use simdnoise::NoiseBuilder;
use terragaze_terrain::{CHUNK_CELLS, Grid, Mesher};

use super::{Comparison, race};
use crate::python::Python;

const PEER: &str = "fast-surface-nets";
const TARGET_RATIO: f64 = 2.0;
const CELLS: usize = CHUNK_CELLS as usize;
const CHUNKS_ACROSS: usize = 8;

pub type ChunkShape = ConstShape3u32<33, 33, 33>;
type GridShape = ConstShape3u32<257, 257, 257>;

/// A cube of samples with a border of one. x runs fastest, then z, then y.
pub struct Field {
    samples: Vec<i32>,
    side: usize,
}

impl Field {
    /// Rugged ground in a cube of 256 cells.
    pub fn new() -> Self {
        let side = CHUNKS_ACROSS * CELLS + 3;
        let (noise, ..) = NoiseBuilder::fbm_3d(side, side, side)
            .with_freq(0.0125)
            .with_octaves(3)
            .with_lacunarity(2.0)
            .with_gain(0.5)
            .generate();
        let samples = noise.iter().enumerate().map(|(index, noise)| {
            let height = (index / (side * side)) as f32 - side as f32 / 2.0;
            // Odd, because the two sides need not agree on whether zero is solid.
            ((height + 1500.0 * noise) * 1024.0) as i32 | 1
        });
        Self { samples: samples.collect(), side }
    }

    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (y * self.side + z) * self.side + x
    }

    fn cube(&self, [x, y, z]: [usize; 3], side: usize) -> impl Iterator<Item = i32> {
        let rows = (y..y + side).flat_map(move |y| (z..z + side).map(move |z| self.index([x, y, z])));
        rows.flat_map(move |start| self.samples[start..][..side].iter().copied())
    }

    fn without_border(&self) -> Vec<f32> {
        self.cube([1; 3], self.side - 2).map(|sample| sample as f32).collect()
    }

    /// Meshes the chunk whose border starts here, and counts its triangles.
    fn mesh(&self, first: [usize; 3], mesher: &mut Mesher) -> usize {
        let grid = Grid {
            samples: &self.samples[self.index(first)..],
            row_stride: self.side,
            layer_stride: self.side * self.side,
            cells_across: [CHUNK_CELLS; 2],
            layers: 0..CHUNK_CELLS,
        };
        black_box(mesher.mesh(&grid).expect("the field is smooth")).indices.len() / 3
    }
}

fn chunk_corners() -> impl Iterator<Item = [usize; 3]> {
    let n = CHUNKS_ACROSS;
    (0..n.pow(3)).map(move |index| [index % n, index / (n * n), index / n % n].map(|chunks| chunks * CELLS))
}

/// Meshes a whole cube with the peer, and counts its triangles.
pub fn peer_mesh(
    samples: &[f32],
    shape: impl Shape<3, Coord = u32>,
    buffer: &mut SurfaceNetsBuffer,
) -> usize {
    surface_nets(samples, &shape, [0; 3], shape.as_array().map(|side| side - 1), buffer);
    black_box(buffer).indices.len() / 3
}

/// The mean time for one chunk, over separate arrays of typical chunks.
pub fn chunks(field: &Field) -> Vec<Comparison> {
    let (mut mesher, mut buffer) = (Mesher::default(), SurfaceNetsBuffer::default());
    let ours: Vec<_> = chunk_corners()
        .filter(|&first| (2000..4000).contains(&field.mesh(first, &mut mesher)))
        .take(32)
        .map(|first| Field { samples: field.cube(first, CELLS + 3).collect(), side: CELLS + 3 })
        .collect();
    let theirs: Vec<_> = ours.iter().map(Field::without_border).collect();
    let mut mesh_ours = || ours.iter().map(|chunk| chunk.mesh([0; 3], &mut mesher)).sum();
    let mut mesh_theirs = || theirs.iter().map(|chunk| peer_mesh(chunk, ChunkShape {}, &mut buffer)).sum();
    compare(100, &theirs, CELLS + 1, &mut mesh_ours, &mut mesh_theirs)
}

/// Times are for one cube.
fn compare(
    rounds: usize,
    cubes: &[Vec<f32>],
    side: usize,
    ours: &mut dyn FnMut() -> usize,
    surface_nets: &mut dyn FnMut() -> usize,
) -> Vec<Comparison> {
    let mut against = |name, peer: &mut dyn FnMut() -> usize| {
        let [ours, peer] = race(rounds, [&mut || ours(), &mut || peer()]);
        Comparison {
            job: format!(
                "isosurface with normals, {side}³ samples and {} triangles",
                ours.count / cubes.len()
            ),
            peer: name,
            ours_s: ours.seconds / cubes.len() as f64,
            peer_s: peer.seconds / cubes.len() as f64,
            target_ratio: TARGET_RATIO,
        }
    };
    let mut comparisons = vec![against(PEER, surface_nets)];
    let bytes: Vec<u8> = cubes.iter().flatten().flat_map(|sample| sample.to_ne_bytes()).collect();
    let vtk = Python::start(include_str!("../../vtk/flying_edges.py"), &[side, cubes.len()], &bytes);
    comparisons.extend(vtk.map(|mut vtk| against("VTK Flying Edges", &mut || vtk.ask(""))));
    comparisons
}

/// We walk the one array in 512 chunks and make a mesh for each; the peer makes a single mesh.
pub fn whole_grid(field: &Field) -> Vec<Comparison> {
    let (mut mesher, mut buffer) = (Mesher::default(), SurfaceNetsBuffer::default());
    let theirs = [field.without_border()];
    let mut mesh_ours = || chunk_corners().map(|first| field.mesh(first, &mut mesher)).sum();
    compare(15, &theirs, CHUNKS_ACROSS * CELLS + 1, &mut mesh_ours, &mut || {
        peer_mesh(&theirs[0], GridShape {}, &mut buffer)
    })
}
