//! Baking on the back end that was asked for, or on the faster one.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use terragaze_terrain::backend::{Cpu, Density, estimate};
use terragaze_terrain::{Progress, World, WorldError, WorldSpec};

use crate::{BakeError, Gpu, GpuExtractor};

/// About what it takes to load a driver and compile the shaders, so a shorter job is not worth asking a GPU.
pub(crate) const GPU_START: Duration = Duration::from_millis(1500);
const CPU_TRIAL_COLUMNS: usize = 64;
/// Enough for several batches, or the round trips would count for more than they do in a bake.
const GPU_TRIAL_COLUMNS: usize = 512;

/// Where the density is sampled and marching cubes run. All give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The faster of the two on a sample of the world. Never a software driver.
    #[default]
    Auto,
    Cpu,
    /// The best adapter, even if that is a software driver.
    Gpu,
}

impl Backend {
    pub const ALL: [Self; 3] = [Self::Auto, Self::Cpu, Self::Gpu];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Backend {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::ALL.into_iter().find(|backend| backend.name() == name).ok_or("choose auto, cpu or gpu")
    }
}

/// Reads the world from the cache. If it is missing or damaged, or `force` is set, bakes and stores it, and
/// says which of [`Backend::Cpu`] and [`Backend::Gpu`] did.
pub fn open_or_bake(
    spec: &WorldSpec,
    cache_dir: &Path,
    force: bool,
    backend: Backend,
    progress: &Progress,
) -> Result<(World, Option<Backend>), BakeError> {
    if !force && let Some(world) = World::open(spec, cache_dir) {
        return Ok((world, None));
    }
    let (world, used) = bake(spec, backend, progress)?;
    world.store(cache_dir)?;
    Ok((world, Some(used)))
}

/// Generates the world in memory, on the current rayon pool, and says which back end did.
pub fn bake(spec: &WorldSpec, backend: Backend, progress: &Progress) -> Result<(World, Backend), BakeError> {
    let density = spec.density()?;
    let gpu = match backend {
        Backend::Auto => faster_gpu(spec, &density)?,
        Backend::Cpu => None,
        Backend::Gpu => Some(GpuExtractor::new(Gpu::any()?, &density)?),
    };
    match gpu.map(|gpu| World::bake_with(spec, &gpu, progress)) {
        Some(Err(WorldError::Extractor(_))) if backend == Backend::Auto => bake(spec, Backend::Cpu, progress),
        Some(world) => Ok((world?, Backend::Gpu)),
        None => Ok((World::bake(spec, progress)?, Backend::Cpu)),
    }
}

/// A GPU that is missing or fails its trial is not the faster.
fn faster_gpu(spec: &WorldSpec, density: &Density) -> Result<Option<GpuExtractor>, WorldError> {
    let on_cpu = estimate(spec, &Cpu::new(density), CPU_TRIAL_COLUMNS)?;
    if on_cpu < GPU_START {
        return Ok(None);
    }
    let gpu = Gpu::hardware().and_then(|gpu| GpuExtractor::new(gpu, density)).ok();
    Ok(gpu.filter(|gpu| estimate(spec, gpu, GPU_TRIAL_COLUMNS).is_ok_and(|on_gpu| on_gpu < on_cpu)))
}
