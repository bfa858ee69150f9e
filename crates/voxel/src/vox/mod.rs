//! MagicaVoxel's files, in which z is up.

mod chunks;
mod read;
mod scene;
mod write;

pub use read::read;
pub use write::write;

/// 1 GB on disk.
pub const MAX_FILE_VOXELS: u64 = 1 << 28;
