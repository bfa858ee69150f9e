//! The mesher and the whole bake beside their peers, on one thread.

mod bake;
mod isosurface;

use crate::race::{Comparison, race};

/// # Panics
/// If the two sides of a comparison do not make about the same number of triangles.
pub fn measure() -> Vec<Comparison> {
    let field = isosurface::Field::new();
    [isosurface::chunks(&field), isosurface::whole_grid(&field), vec![bake::whole_bake()]].concat()
}
