//! A volume under its lights, ready for any camera.

use std::sync::Arc;

use glam::{UVec3, Vec3, Vec4};

use super::{
    Lattice, PlacedBeam, Scene,
    stretch::{LAYERS, Lanes, Stretch, gaps},
};
use crate::{Paint, VoxelError, VoxelModel, colour::to_linear};

/// What a palette's entry does along one voxel's edge. Colours are linear, and multiplied by the extinction.
#[derive(Clone, Copy, Debug)]
pub struct Medium {
    /// With the extinction itself in `w`.
    pub scattered: Vec4,
    pub emitted: Vec4,
}

impl Medium {
    /// A surface's extinction. Any length in it gives a depth that no cloud could.
    pub const OPAQUE: f32 = 1e20;

    fn new(paint: &Paint) -> Self {
        let extinction = if paint.opacity < 1.0 { -(-paint.opacity).ln_1p() } else { Self::OPAQUE };
        let scattered = to_linear(paint.colour).extend(1.0) * extinction;
        Self { scattered, emitted: scattered.with_w(0.0) * paint.glow }
    }

    #[inline(always)]
    pub(super) fn is_opaque(&self) -> bool {
        self.scattered.w == Self::OPAQUE
    }
}

/// Lengths are in voxels, from the grid's corner.
pub struct LitVolume {
    pub model: Arc<VoxelModel>,
    pub media: Box<[Medium; 256]>,
    /// Voxels from here on are cut away.
    pub end: UVec3,
    pub beams: Vec<PlacedBeam>,
    pub ambient: f32,
    pub background: Vec3,
    /// The light that reaches translucent voxels. Surfaces trace their own shadows.
    pub lattice: Lattice,
    pub(super) has_surfaces: bool,
    pub(super) has_glow: bool,
    pub(super) gaps: Vec<u8>,
}

impl LitVolume {
    /// Takes the scene's cut, lights and `light_steps`.
    pub fn new(model: Arc<VoxelModel>, scene: &Scene) -> Result<Self, VoxelError> {
        scene.check()?;
        if size_of_val(model.grid.pool()) > u32::MAX as usize {
            return Err(VoxelError::Scene("the voxels take more than 4 GB".into()));
        }
        let size = model.grid.size();
        let mut volume = Self {
            media: Box::new(model.palette.each_ref().map(Medium::new)),
            end: (size.as_vec3() * (1.0 - scene.cut)).round().as_uvec3(),
            beams: scene.lights.beams.iter().map(|beam| PlacedBeam::new(beam, size)).collect(),
            ambient: scene.lights.ambient,
            background: to_linear(scene.lights.background),
            lattice: Lattice::dark(size, size.max_element()),
            has_surfaces: model.palette.iter().any(|paint| paint.opacity >= 1.0),
            has_glow: model.palette.iter().any(|paint| paint.glow > 0.0),
            gaps: gaps(&model.grid),
            model,
        };
        if volume.model.palette.iter().any(|paint| 0.0 < paint.opacity && paint.opacity < 1.0) {
            volume.lattice =
                Lattice::lit(&volume, size.max_element().div_ceil(scene.integration.light_steps));
        }
        Ok(volume)
    }

    /// For each layer, this part of its voxels' media times their lengths.
    #[inline(always)]
    pub(super) fn sums(&self, stretch: &Stretch, part: impl Fn(&Medium) -> Vec4) -> Lanes<Vec4> {
        let mut sums = [Vec4::ZERO; LAYERS];
        for (k, sum) in sums.iter_mut().enumerate() {
            let voxel = |n: usize| part(self.medium(stretch.value(n, k))) * stretch.lengths[n][k];
            *sum = voxel(0) + voxel(1) + voxel(2);
        }
        sums
    }

    #[inline(always)]
    pub(super) fn medium(&self, value: u8) -> &Medium {
        &self.media[usize::from(value)]
    }
}

/// From the scene's space.
pub(super) fn to_voxels(point: Vec3, size: UVec3) -> Vec3 {
    point * size.max_element() as f32 + size.as_vec3() / 2.0
}
