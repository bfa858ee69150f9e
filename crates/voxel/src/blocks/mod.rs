//! Voxels as a mesh of their faces.

mod folder;
mod merge;
mod obj;
mod plot;
mod quads;
mod tile;

pub use folder::{FolderReport, Timing, convert_folder};
pub use obj::{ObjFiles, ObjOptions, ObjSummary, write_obj};
pub use quads::{Quad, quads};
