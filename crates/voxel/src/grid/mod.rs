//! Sparse grids, in bricks of 8³ cells.

mod bricks;
mod cells;
mod mask;
mod voxels;

pub use bricks::{BRICK_SIDE, Bricks, MAX_SIDE};
pub use cells::CellSet;
pub use mask::Mask;
pub use voxels::VoxelGrid;
