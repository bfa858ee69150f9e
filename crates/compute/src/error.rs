//! What can go wrong.

use terragaze_terrain::{SpecError, WorldError};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no GPU can run compute shaders; install its Vulkan, Metal or DirectX 12 driver, or use the cpu \
         back end"
    )]
    NoAdapter,
    #[error("the GPU ({adapter}) failed; use the cpu back end, which gives the same result: {reason}")]
    Failed { adapter: String, reason: String },
}

#[derive(Debug, thiserror::Error)]
pub enum BakeError {
    #[error(transparent)]
    World(#[from] WorldError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
}

impl From<SpecError> for BakeError {
    fn from(error: SpecError) -> Self {
        Self::World(error.into())
    }
}

impl From<GpuError> for WorldError {
    fn from(error: GpuError) -> Self {
        Self::Extractor(Box::new(error))
    }
}
