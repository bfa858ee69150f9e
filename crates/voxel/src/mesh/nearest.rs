//! Points on a triangle, as weights of its corners.

use std::ops::{Add, Mul};

use glam::Vec3;

#[inline(always)]
pub fn blend<T: Mul<f32, Output = T> + Add<Output = T>>([a, b, c]: [T; 3], weights: Vec3) -> T {
    a * weights.x + b * weights.y + c * weights.z
}

/// The triangle's nearest point to another, and its squared distance. The triangle may have no area.
pub fn nearest_weights(corners: [Vec3; 3], point: Vec3) -> (Vec3, f32) {
    let around @ [a, b, c] = corners.map(|corner| corner - point);
    let normal = (b - a).cross(c - a);
    let areas = Vec3::new(b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal));
    let measured = |weights: Vec3| (weights, blend(around, weights).length_squared());
    if areas.min_element() > 0.0 {
        return measured(areas / areas.element_sum());
    }
    let on_edges = [(0, 1), (1, 2), (2, 0)].map(|(from, to)| {
        let edge = around[to] - around[from];
        let share = (-around[from].dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        measured(Vec3::AXES[from].lerp(Vec3::AXES[to], share))
    });
    on_edges.into_iter().reduce(|best, next| if next.1 < best.1 { next } else { best }).expect("it has edges")
}
