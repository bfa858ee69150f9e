//! Triangles from samples: marching cubes inside a chunk, and transition cells on its faces.
//!
//! Both use the tables of Eric Lengyel's Transvoxel algorithm, from the `transvoxel-data` crate.

mod cubes;
mod grid;
pub mod normal;
mod rim;
mod seam;
mod vertex;

pub use cubes::{Mesh, Mesher, TooManyVertices, case_edges};
pub use grid::{Grid, SignRows};
pub use rim::Rim;
pub use seam::Seams;
pub use vertex::{POSITION_UNITS_PER_CELL, Vertex};
