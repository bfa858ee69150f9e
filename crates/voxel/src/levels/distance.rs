//! How far one surface strays from another.

use glam::Vec3;
use rayon::prelude::*;

use super::ColouredMesh;
use crate::mesh::{blend, nearest_weights};

const LEAF_TRIANGLES: usize = 4;

/// The Hausdorff distance, sampled at each triangle's corners, edges' middles and centre.
pub fn between(a: &ColouredMesh, b: &ColouredMesh) -> f32 {
    farthest(a, b).max(farthest(b, a)).sqrt()
}

/// Squared.
fn farthest(from: &ColouredMesh, to: &ColouredMesh) -> f32 {
    let mut triangles: Vec<_> = to.triangles.iter().map(|&triangle| to.corners(triangle)).collect();
    let tree = Node::new(&mut triangles);
    let samples = (1..8)
        .map(|bits: u32| Vec3::from([0, 1, 2].map(|k| (bits >> k & 1) as f32)) / bits.count_ones() as f32);
    let widen = |worst: f32, &triangle: &[u32; 3]| {
        let points = samples.clone().map(|weights| blend(from.corners(triangle), weights));
        points.fold(worst, |worst, point| worst.max(tree.nearest(point, f32::INFINITY, worst)))
    };
    from.triangles.par_iter().fold(|| 0.0, widen).reduce(|| 0.0, f32::max)
}

/// A tree of bounding boxes.
struct Node<'a> {
    bounds: [Vec3; 2],
    contents: Contents<'a>,
}

enum Contents<'a> {
    Triangles(&'a [[Vec3; 3]]),
    Halves(Box<[Node<'a>; 2]>),
}

impl<'a> Node<'a> {
    fn new(triangles: &'a mut [[Vec3; 3]]) -> Self {
        let corners = triangles.as_flattened().iter();
        let bounds = corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], &at| [low.min(at), high.max(at)]);
        if triangles.len() <= LEAF_TRIANGLES {
            return Self { bounds, contents: Contents::Triangles(triangles) };
        }
        let (axis, middle) = ((bounds[1] - bounds[0]).max_position(), triangles.len() / 2);
        let along = |[a, b, c]: &[Vec3; 3]| (a + b + c)[axis];
        triangles.select_nth_unstable_by(middle, |a, b| along(a).total_cmp(&along(b)));
        let (low, high) = triangles.split_at_mut(middle);
        Self { bounds, contents: Contents::Halves(Box::new([Self::new(low), Self::new(high)])) }
    }

    fn gap(&self, point: Vec3) -> f32 {
        point.distance_squared(point.clamp(self.bounds[0], self.bounds[1]))
    }

    /// The squared distance if it is under `best`. The search ends at any that is within `enough`.
    fn nearest(&self, point: Vec3, best: f32, enough: f32) -> f32 {
        if best <= enough || self.gap(point) >= best {
            return best;
        }
        match &self.contents {
            Contents::Triangles(triangles) => {
                triangles.iter().fold(best, |best, &corners| best.min(nearest_weights(corners, point).1))
            }
            Contents::Halves(halves) => {
                let first = usize::from(halves[1].gap(point) < halves[0].gap(point));
                halves[1 - first].nearest(point, halves[first].nearest(point, best, enough), enough)
            }
        }
    }
}
