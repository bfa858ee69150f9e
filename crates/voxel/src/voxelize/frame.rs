//! The grid around a mesh, and the mesh in fixed point, in which every test is exact.

use glam::{DVec3, I64Vec3, IVec3, UVec3, Vec3};

use super::MAX_RESOLUTION;
use crate::{Triangle, TriangleMesh, Up, VoxelError};

/// As many as keep a normal's product with a cell within 64 bits, at the highest resolution.
pub const FRACTION_BITS: u32 = 14;
/// A voxel's edge.
pub const ONE: i64 = 1 << FRACTION_BITS;

pub struct Snapped<'a> {
    pub mesh: &'a TriangleMesh,
    pub size: UVec3,
    pub voxel_size: f64,
    pub origin: DVec3,
    positions: Vec<IVec3>,
}

impl<'a> Snapped<'a> {
    /// The grid starts at the mesh's lowest corner on its file's own axes.
    pub fn new(mesh: &'a TriangleMesh, resolution: u32) -> Result<Self, VoxelError> {
        if !(1..=MAX_RESOLUTION).contains(&resolution) {
            return Err(VoxelError::Resolution(resolution));
        }
        let [low, high] = mesh.bounds().map(|corner| corner.as_dvec3());
        let voxel_size = (high - low).max_element() / f64::from(resolution);
        if voxel_size <= 0.0 {
            return Err(VoxelError::NoExtent);
        }
        let snap = |offset: DVec3| (offset * (ONE as f64 / voxel_size) + 0.5).as_ivec3();
        let size = snap(high - low).as_uvec3().map(|side| side.div_ceil(ONE as u32).max(1));
        let mut origin = low;
        if mesh.file_up == Up::Z {
            origin.z = high.z - f64::from(size.z) * voxel_size;
        }
        let end = size.as_ivec3() * ONE as i32;
        let positions =
            mesh.positions.iter().map(|at| snap(at.as_dvec3() - origin).clamp(IVec3::ZERO, end)).collect();
        Ok(Self { mesh, size, voxel_size, origin, positions })
    }

    #[inline(always)]
    pub fn corners(&self, triangle: &Triangle) -> [I64Vec3; 3] {
        triangle.at(&self.positions).map(|corner| corner.as_i64vec3())
    }

    pub fn corners_in_voxels(&self, triangle: &Triangle) -> [Vec3; 3] {
        triangle.at(&self.positions).map(|corner| corner.as_vec3() / ONE as f32)
    }
}
