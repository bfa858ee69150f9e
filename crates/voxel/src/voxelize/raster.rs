//! A triangle seen along an axis, with a pixel on each row of voxels.

use glam::{I64Vec3, UVec3, Vec3};

use super::frame::{FRACTION_BITS, ONE};

#[derive(Clone, Copy)]
pub struct View {
    corners: [I64Vec3; 3],
    axis: usize,
    /// Twice the shadow's area; negative if the triangle faces down the axis.
    area: i64,
    /// How the area opposite each corner grows, along each of the picture's axes.
    steps: [I64Vec3; 2],
}

impl View {
    /// `None` if the triangle is seen edge on.
    pub fn new(corners @ [a, b, c]: [I64Vec3; 3], axis: usize) -> Option<Self> {
        let area = (b - a).cross(c - a)[axis];
        let rises = |k: usize| I64Vec3::new(c[k] - b[k], a[k] - c[k], b[k] - a[k]) * area.signum();
        (area != 0).then(|| Self {
            corners,
            axis,
            area,
            steps: [-rises((axis + 2) % 3), rises((axis + 1) % 3)],
        })
    }

    pub fn faces_forward(&self) -> bool {
        self.area > 0
    }

    /// How the corners' weights change from one pixel to the next, across and up.
    pub fn weight_steps(&self) -> [Vec3; 2] {
        self.steps.map(|steps| (steps * ONE).as_vec3() / self.area.abs() as f32)
    }

    /// Visits the voxel and the corners' weights at each pixel's centre.
    ///
    /// A centre on an edge or a vertex is taken to lie a little across, and far less up, from where it does.
    /// Every triangle sees the same ray, which grazes nothing, so it crosses a closed surface evenly often.
    #[inline(always)]
    pub fn fragments(&self, size: UVec3, mut visit: impl FnMut(UVec3, Vec3)) {
        let (Self { corners: [a, b, c], axis, area, steps: [across, up] }, half) = (*self, ONE / 2);
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let low = (a.min(b).min(c) + half - 1) >> FRACTION_BITS;
        let high = (a.max(b).max(c) - half) >> FRACTION_BITS;
        let least = I64Vec3::from([0, 1, 2].map(|k| i64::from((across[k], up[k]) < (0, 0))));
        let rises = I64Vec3::new(0, b[axis] - a[axis], c[axis] - a[axis]).as_dvec3();
        for row in low[v]..high[v] + 1 {
            let from_a = [low[u] * ONE + half - a[u], row * ONE + half - a[v]];
            let mut areas = I64Vec3::X * area.abs() + across * from_a[0] + up * from_a[1];
            for column in low[u]..high[u] + 1 {
                if areas.cmpge(least).all() {
                    let weights = areas.as_dvec3() / area.abs() as f64;
                    let layer = ((a[axis] as f64 + weights.dot(rises)) / ONE as f64) as u32;
                    let mut cell = [0; 3];
                    (cell[u], cell[v], cell[axis]) = (column as u32, row as u32, layer.min(size[axis] - 1));
                    visit(cell.into(), weights.as_vec3());
                }
                areas += across * ONE;
            }
        }
    }
}
