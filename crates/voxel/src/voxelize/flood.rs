//! A breadth-first search for the cells that a triangle touches. As boxes are closed, faces join them all.

use std::collections::VecDeque;

use glam::{I64Vec3, UVec3};
use rustc_hash::FxHashSet;

use super::{frame::FRACTION_BITS, overlap::Overlap};
use crate::Side;

#[derive(Default)]
pub struct Search {
    found: FxHashSet<UVec3>,
    queue: VecDeque<UVec3>,
}

impl Search {
    pub fn run(&mut self, corners: [I64Vec3; 3], size: UVec3, mut visit: impl FnMut(UVec3)) {
        let (overlap, start) =
            (Overlap::new(corners, size), (corners[0] >> FRACTION_BITS).as_uvec3().min(size - 1));
        self.found.clear();
        // Or one large triangle would make clearing slow for all the rest.
        self.found.shrink_to(256);
        self.found.insert(start);
        self.queue.push_back(start);
        while let Some(cell) = self.queue.pop_front() {
            visit(cell);
            for next in Side::ALL.map(|side| cell.as_i64vec3() + side.normal().as_i64vec3()) {
                if overlap.touches(next) && self.found.insert(next.as_uvec3()) {
                    self.queue.push_back(next.as_uvec3());
                }
            }
        }
    }
}
