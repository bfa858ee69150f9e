//! The mesher and the whole bake beside their peers, on one thread.

mod bake;
mod isosurface;
mod vtk;

use std::time::Instant;

/// One job, timed on our side and on the peer's.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub job: String,
    pub peer: &'static str,
    pub ours_s: f64,
    pub peer_s: f64,
    /// What `peer_s / ours_s` should reach.
    pub target_ratio: f64,
}

/// # Panics
/// If the two sides of a comparison do not make about the same number of triangles.
pub fn measure() -> Vec<Comparison> {
    let field = isosurface::Field::new();
    [isosurface::chunks(&field), isosurface::whole_grid(&field), vec![bake::whole_bake()]].concat()
}

/// The best time of one side, and the triangles it made.
#[derive(Clone, Copy)]
struct Best {
    seconds: f64,
    triangles: usize,
}

/// Runs the two sides in turn, so that a busy spell on the machine slows both. Each returns its triangles.
fn race(rounds: usize, mut sides: [&mut dyn FnMut() -> usize; 2]) -> [Best; 2] {
    let mut best = [Best { seconds: f64::INFINITY, triangles: 0 }; 2];
    for _ in 0..rounds {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            let start = Instant::now();
            best.triangles = side();
            best.seconds = best.seconds.min(start.elapsed().as_secs_f64());
        }
    }
    // Surface nets leave out the quads on a grid's border, and the bakes' landscapes differ.
    let [ours, peer] = best.map(|best| best.triangles);
    assert!(ours.abs_diff(peer) < ours / 8, "we made {ours} triangles and the peer {peer}");
    best
}
