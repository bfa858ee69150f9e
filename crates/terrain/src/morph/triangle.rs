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

    /// The foot of the perpendicular from a point, if that is in the triangle.
    #[inline(always)]
    pub fn foot(&self, point: IVec3) -> Option<Shares> {
        let [along_b, along_c] = self.sides.map(|side| i64::from(side.dot(point - self.corner)));
        let [bb, bc, cc] = self.dots.map(i64::from);
        let (b, c) = (cc * along_b - bc * along_c, bb * along_c - bc * along_b);
        (b | c | (self.determinant - b - c) >= 0)
            .then(|| [b, c].map(|part| ((part << SHARE_BITS) / self.determinant) as i32))
    }

    pub fn nearest(&self, point: IVec3) -> Shares {
        self.foot(point).unwrap_or_else(|| {
            let along = |from: IVec3, side: IVec3| {
                let whole = side.length_squared();
                ((i64::from(side.dot(from).clamp(0, whole)) << SHARE_BITS) / i64::from(whole)) as i32
            };
            let (from, [b, c]) = (point - self.corner, self.sides);
            let across = along(from - b, c - b);
            [[along(from, b), 0], [0, along(from, c)], [WHOLE - across, across]]
                .into_iter()
                .min_by_key(|&shares| self.at(shares).distance_squared(point))
                .unwrap_or_default()
        })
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
