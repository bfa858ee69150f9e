//! The triangle-box test of Schwarz and Seidel (2010), in integers. Boxes are closed, so touching counts.
//!
//! A triangle meets a box if their bounds overlap, its plane cuts the box, and their shadows overlap along
//! each axis. That also holds for a triangle that has collapsed to a line or a point.

use glam::{I64Vec3, UVec3};

use super::frame::FRACTION_BITS;

/// An edge's shadow. A cell's shadow reaches its inner side if `steps · cell + offset` is not negative.
#[derive(Clone, Copy)]
struct Edge {
    steps: [i64; 2],
    offset: i64,
}

/// The shadow along one axis, on the next two.
#[derive(Clone, Copy)]
struct Shadow([Edge; 3]);

impl Shadow {
    #[inline(always)]
    fn new(corners: [I64Vec3; 3], normal: I64Vec3, axis: usize) -> Self {
        let (a, b, sign) = ((axis + 1) % 3, (axis + 2) % 3, if normal[axis] < 0 { -1 } else { 1 });
        let edge = |from: I64Vec3, to: I64Vec3| {
            let steps = [(from[b] - to[b]) * sign, (to[a] - from[a]) * sign];
            let at_origin = -(steps[0] * from[a] + steps[1] * from[b]) >> FRACTION_BITS;
            Edge { steps, offset: at_origin + steps[0].max(0) + steps[1].max(0) }
        };
        Self([edge(corners[0], corners[1]), edge(corners[1], corners[2]), edge(corners[2], corners[0])])
    }

    #[inline(always)]
    fn at(&self, a: i64, b: i64) -> I64Vec3 {
        self.steps(0) * a
            + self.steps(1) * b
            + I64Vec3::new(self.0[0].offset, self.0[1].offset, self.0[2].offset)
    }

    #[inline(always)]
    fn steps(&self, k: usize) -> I64Vec3 {
        I64Vec3::new(self.0[0].steps[k], self.0[1].steps[k], self.0[2].steps[k])
    }
}

/// The sign bit is set if any edge's is.
#[inline(always)]
fn signs(edges: I64Vec3) -> i64 {
    edges.x | edges.y | edges.z
}

pub struct Overlap {
    low: I64Vec3,
    high: I64Vec3,
    normal: I64Vec3,
    /// The plane cuts a cell whose product with the normal is in this range.
    plane: [i64; 2],
    shadows: [Shadow; 3],
}

impl Overlap {
    #[inline(always)]
    pub fn new(corners @ [a, b, c]: [I64Vec3; 3], size: UVec3) -> Self {
        let normal = (b - a).cross(c - a);
        let product = |axis: usize| i128::from(normal[axis]) * i128::from(a[axis]);
        let height = product(0) + product(1) + product(2);
        Self {
            low: ((a.min(b).min(c) - 1) >> FRACTION_BITS).max(I64Vec3::ZERO),
            high: (a.max(b).max(c) >> FRACTION_BITS).min(size.as_i64vec3() - 1),
            normal,
            plane: [
                -(-height >> FRACTION_BITS) as i64 - normal.max(I64Vec3::ZERO).element_sum(),
                (height >> FRACTION_BITS) as i64 - normal.min(I64Vec3::ZERO).element_sum(),
            ],
            shadows: [
                Shadow::new(corners, normal, 0),
                Shadow::new(corners, normal, 1),
                Shadow::new(corners, normal, 2),
            ],
        }
    }

    pub fn touches(&self, cell: I64Vec3) -> bool {
        let ([along_x, along_y, along_z], I64Vec3 { x, y, z }) = (&self.shadows, cell);
        cell.clamp(self.low, self.high) == cell
            && (self.plane[0]..=self.plane[1]).contains(&self.normal.dot(cell))
            && signs(along_x.at(y, z) | along_y.at(z, x) | along_z.at(x, y)) >= 0
    }
}

/// Visits the cells that a triangle touches.
#[inline(always)]
pub fn scan([a, b, c]: [I64Vec3; 3], size: UVec3, mut visit: impl FnMut(UVec3)) {
    // Turn the axes so that the normal is longest along z, and the winding so that it points up.
    let normal = (b - a).cross(c - a);
    let z = normal.abs().max_position();
    let (x, y) = ((z + 1) % 3, (z + 2) % 3);
    let (b, c) = if normal[z] < 0 { (c, b) } else { (b, c) };
    let turned = |corner: I64Vec3| {
        let corner = corner.to_array();
        I64Vec3::new(corner[x], corner[y], corner[z])
    };
    let size = turned(size.as_i64vec3()).as_uvec3();
    let Overlap { low, high, normal, plane, shadows: [along_x, along_y, along_z] } =
        Overlap::new([turned(a), turned(b), turned(c)], size);

    for row in low.y..high.y + 1 {
        let (mut edges, mut has_entered) = (along_z.at(low.x, row), false);
        for column in low.x..high.x + 1 {
            if signs(edges) >= 0 {
                has_entered = true;
                // The plane passes through at most three cells of this stack, or four if it touches corners.
                let below = normal.x * column + normal.y * row;
                let mut layer = low.z;
                if normal.z > 0 {
                    layer = layer.max((plane[0] - below + normal.z - 1) / normal.z);
                }
                let (mut first, mut second) = (along_x.at(row, layer), along_y.at(layer, column));
                let mut room = plane[1] - below - normal.z * layer;
                while room | (high.z - layer) >= 0 {
                    if signs(first | second) >= 0 {
                        let mut cell = [0; 3];
                        (cell[x], cell[y], cell[z]) = (column as u32, row as u32, layer as u32);
                        visit(cell.into());
                    }
                    (first, second) = (first + along_x.steps(1), second + along_y.steps(0));
                    (layer, room) = (layer + 1, room - normal.z);
                }
            } else if has_entered {
                break;
            }
            edges += along_z.steps(0);
        }
    }
}
