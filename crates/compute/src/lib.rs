//! The GPU back ends, on plain wgpu.

mod backend;
mod error;
mod gpu;
mod terrain;
mod volume;

pub use backend::{Backend, bake, open_or_bake};
pub use error::{BakeError, GpuError};
pub use gpu::Gpu;
pub use terrain::GpuExtractor;
pub use volume::{GpuRenderer, render};
