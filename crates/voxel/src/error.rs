//! What can go wrong.

use std::{
    io,
    path::{Path, PathBuf},
};

use glam::I64Vec3;

use crate::{MAX_RESOLUTION, Topology, grid::MAX_SIDE, vox::MAX_FILE_VOXELS};

#[derive(Debug, thiserror::Error)]
pub enum VoxelError {
    #[error("cannot read {}: {reason}", path.display())]
    Read { path: PathBuf, reason: String },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: its name must end in .{extension}", path.display())]
    Extension { path: PathBuf, extension: &'static str },
    #[error("{} is an input; choose another name for the output", .0.display())]
    ReplacesInput(PathBuf),
    #[error(
        "{} exists, and terragaze did not write it; choose another name, or replace it with --force",
        .0.display()
    )]
    ReplacesForeign(PathBuf),
    #[error("two of the results would both be {}; rename one", .0.display())]
    SameOutput(PathBuf),
    #[error(
        "the voxels span {} x {} x {} cells; the limit is {MAX_SIDE} on a side and 2^34 in all",
        .0.x, .0.y, .0.z
    )]
    Span(I64Vec3),
    #[error("{0} voxels are more than the {MAX_FILE_VOXELS} that one .vox file may hold")]
    TooManyVoxels(u64),
    #[error("the resolution must be from 1 to {MAX_RESOLUTION}, not {0}")]
    Resolution(u32),
    #[error("the mesh has no size: all its vertices are at one point")]
    NoExtent,
    #[error("no triangle covers a pixel's centre; raise the resolution, or use the overlap method")]
    NoFragments,
    #[error("the mesh is not watertight ({}), so it has no inside to fill", .0.flaws())]
    NotWatertight(Topology),
    #[error("{0}")]
    Scene(String),
}

impl VoxelError {
    pub(crate) fn read(path: &Path, reason: impl ToString) -> Self {
        Self::Read { path: path.to_owned(), reason: reason.to_string() }
    }
}
