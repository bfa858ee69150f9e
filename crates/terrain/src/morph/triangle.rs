//! The nearest point of one triangle, in integers.

use glam::IVec3;

use crate::mesh::normal::UnitNormals;

const SHARE_BITS: u32 = 12;
const WHOLE: i32 = 1 << SHARE_BITS;

/// How far a point of a triangle lies towards its second and third corners, with `SHARE_BITS` fraction bits.
pub type Shares = [i32; 2];

/// Small enough, with the points that it is asked about, for every product here to fit.
#[derive(Clone, Copy)]
pub struct Triangle {
    corner: IVec3,
    sides: [IVec3; 2],
    /// The first side with itself, with the second, and the second with itself.
    dots: [i32; 3],
    determinant: i64,
    normals: [[i8; 2]; 3],
}

impl Triangle {
    /// The corners lie on different edges of one cell, so they are never in line.
    #[inline(always)]
    pub fn new([a, b, c]: [IVec3; 3], normals: [[i8; 2]; 3]) -> Self {
        let sides = [b - a, c - a];
        let dots = [sides[0].dot(sides[0]), sides[0].dot(sides[1]), sides[1].dot(sides[1])];
        let [bb, bc, cc] = dots.map(i64::from);
        Self { corner: a, sides, dots, determinant: bb * cc - bc * bc, normals }
    }

    /// The shares of the foot of the perpendicular from a point, times the determinant.
    #[inline(always)]
    fn project(&self, point: IVec3) -> (i64, i64) {
        let [along_b, along_c] = self.sides.map(|side| i64::from(side.dot(point - self.corner)));
        let [bb, bc, cc] = self.dots.map(i64::from);
        (cc * along_b - bc * along_c, bb * along_c - bc * along_b)
    }

    /// The foot of the perpendicular from a point, if that is in the triangle.
    #[inline(always)]
    pub fn foot(&self, point: IVec3) -> Option<Shares> {
        let (b, c) = self.project(point);
        (b | c | (self.determinant - b - c) >= 0)
            .then(|| [share(b, self.determinant), share(c, self.determinant)])
    }

    #[inline(always)]
    pub fn nearest(&self, point: IVec3) -> Shares {
        let (b, c) = self.project(point);
        let (from_corner, [to_b, to_c]) = (point - self.corner, self.sides);
        let [bb, bc, cc] = self.dots;
        let (along_b, along_c) = (to_b.dot(from_corner), to_c.dot(from_corner));
        // Beyond two sides, the nearest point is on the one that the point lies along from their corner.
        let is_past_ab = c < 0 && (b >= 0 || along_b > 0) && (b + c <= self.determinant || along_b < bb);
        let is_past_ac = b < 0 && (b + c <= self.determinant || along_c < cc);
        let on_side = |along: i32, whole: i32| share(along.clamp(0, whole).into(), whole.into());
        if is_past_ab {
            [on_side(along_b, bb), 0]
        } else if is_past_ac {
            [0, on_side(along_c, cc)]
        } else if b + c > self.determinant {
            let across = on_side(along_c - along_b + bb - bc, bb + cc - 2 * bc);
            [WHOLE - across, across]
        } else {
            [share(b, self.determinant), share(c, self.determinant)]
        }
    }

    #[inline(always)]
    pub fn at(&self, [b, c]: Shares) -> IVec3 {
        self.corner + ((self.sides[0] * b + self.sides[1] * c + WHOLE / 2) >> SHARE_BITS)
    }

    /// As a rasteriser interpolates it, so not of unit length.
    #[inline(always)]
    pub fn normal_at(&self, [b, c]: Shares, units: &UnitNormals) -> IVec3 {
        let normals = self.normals.map(|normal| units.get(normal));
        normals[0] * (WHOLE - b - c) + normals[1] * b + normals[2] * c
    }
}

#[inline(always)]
fn share(part: i64, whole: i64) -> i32 {
    ((part << SHARE_BITS) / whole) as i32
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn no_point_of_a_triangle_is_nearer_than_the_nearest() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut point = |reach: i32| IVec3::from([(); 3].map(|()| random.random_range(-reach..reach)));
        for _ in 0..2000 {
            let (triangle, from) = (Triangle::new([(); 3].map(|()| point(1024)), [[0; 2]; 3]), point(2048));
            let distance = |shares| triangle.at(shares).as_vec3().distance(from.as_vec3());
            let [b, c] = triangle.nearest(from);
            assert!(b >= 0 && c >= 0 && b + c <= WHOLE);
            let mut others =
                (0..=32).flat_map(|b| (0..=32 - b).map(move |c| [b, c].map(|part| part * WHOLE / 32)));
            assert!(others.all(|shares| distance(shares) > distance([b, c]) - 3.0));
        }
    }
}
