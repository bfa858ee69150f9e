//! Voxelizing, greedy meshing and volume rendering beside their peers, on one thread.

mod greedy;
mod volume;
mod voxelizing;

use crate::race::Comparison;

pub fn measure() -> anyhow::Result<Vec<Comparison>> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    pool.install(|| Ok([voxelizing::measure(), greedy::measure(), volume::measure()?].concat()))
}
