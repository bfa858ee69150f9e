//! Splitting a polygon of n corners into n - 2 triangles that stay inside it.

use glam::DVec3;

use super::{Triangle, TriangleMesh};

impl TriangleMesh {
    /// A convex polygon becomes a fan from its first corner; any other has its ears clipped.
    pub(super) fn add_polygon(&mut self, corners: &[u32], material: u32) {
        if let Ok(corners) = corners.try_into() {
            return self.triangles.push(Triangle { corners, material });
        }
        let first = self.positions[corners[0] as usize];
        let at = |corner: u32| (self.positions[corner as usize] - first).as_dvec3();
        let normal: DVec3 = corners.windows(2).map(|pair| at(pair[0]).cross(at(pair[1]))).sum();
        let turn = |[a, b, c]: [u32; 3]| (at(b) - at(a)).cross(at(c) - at(a)).dot(normal);
        let ear = |ring: &[u32], tip: usize| [ring.len() - 1, 0, 1].map(|k| ring[(tip + k) % ring.len()]);

        let mut ring = corners.to_vec();
        let is_convex = (0..ring.len()).all(|tip| turn(ear(&ring, tip)) >= 0.0);
        let mut from = 1;
        while ring.len() > 2 {
            let is_free = |&tip: &usize| {
                let [a, b, c] = ear(&ring, tip);
                let is_inside = |&other: &u32| {
                    [[a, b], [b, c], [c, a]]
                        .iter()
                        .all(|&[p, q]| at(other) != at(p) && turn([p, q, other]) >= 0.0)
                };
                is_convex || (turn([a, b, c]) > 0.0 && !ring.iter().any(is_inside))
            };
            // A polygon that crosses itself may have no ear.
            let tip = (from..from + ring.len()).map(|tip| tip % ring.len()).find(is_free).unwrap_or(1);
            let corners = ear(&ring, tip);
            self.triangles.push(Triangle { corners, material });
            if ring.len() > 3 {
                self.diagonals.push([corners[0], corners[2]]);
            }
            ring.remove(tip);
            from = tip;
        }
    }
}
