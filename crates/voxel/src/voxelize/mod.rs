//! Meshes to voxels.

mod flood;
mod frame;
mod overlap;
mod paint;
mod quantise;
mod raster;
mod solid;

use glam::{DVec3, UVec3};
use serde::{Deserialize, Serialize};
use terragaze_terrain::Progress;

use self::frame::Snapped;
use crate::{
    CellSet, Paint, Triangle, TriangleMesh, VoxelError, VoxelGrid, VoxelModel, colour::to_srgb,
    model::palette_of,
};

pub const MAX_RESOLUTION: u32 = 2048;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Every voxel that a triangle touches, found over the triangle's bounds.
    #[default]
    Overlap,
    /// The same voxels, found by a search from each triangle's first vertex.
    Flood,
    /// The voxels of the fragments in three axis views.
    Raster,
}

/// How a fragment reads its texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sampling {
    /// Once, from mipmaps.
    #[default]
    Filtered,
    /// At 16 points.
    Multisampled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VoxelizeOptions {
    /// Voxels along the mesh's longest side.
    pub resolution: u32,
    pub method: Method,
    pub sampling: Sampling,
    pub solid: bool,
}

impl VoxelizeOptions {
    pub fn surface(resolution: u32) -> Self {
        Self { resolution, method: Method::Overlap, sampling: Sampling::Filtered, solid: false }
    }
}

#[derive(Clone, Debug)]
pub struct Voxelized {
    pub model: VoxelModel,
    pub voxels: u64,
    pub surface_voxels: u64,
    /// In the mesh's units.
    pub voxel_size: f64,
    /// Where the grid's corner is in the mesh's space.
    pub origin: DVec3,
}

pub fn voxelize(
    mesh: &TriangleMesh,
    options: &VoxelizeOptions,
    progress: &Progress,
) -> Result<Voxelized, VoxelError> {
    let snapped = Snapped::new(mesh, options.resolution)?;
    let mut warnings = mesh.warnings.clone();
    let interior = options.solid.then(|| solid::interior(&snapped, &mut warnings)).transpose()?;

    let only_colour = mesh.only_colour();
    let passes = if only_colour.is_some() { 1 } else { 2 };
    let walk = |pass| Walk { snapped: &snapped, options, pass, passes, progress };
    let mut surface = CellSet::new(snapped.size);
    walk(0).visit(|_, cell| surface.insert(cell));
    let surface_voxels = surface.count();
    if surface_voxels == 0 {
        return Err(VoxelError::NoFragments);
    }
    // The commonest colour comes first, and fills the inside.
    let (colours, values) = match only_colour {
        Some(colour) => (vec![to_srgb(colour)], Vec::new()),
        None => quantise::to_palette(&paint::colours(&walk(1), &surface)),
    };
    let whole = interior.map(|mut whole| {
        surface.places().for_each(|place| whole.put(place, &(*whole.brick(place) | *surface.brick(place))));
        whole
    });
    let whole = whole.as_ref().unwrap_or(&surface);
    let mut grid = VoxelGrid::filling(whole, 1);
    values.into_iter().zip(surface.cells()).for_each(|(value, cell)| grid.set(cell, value));

    let palette = palette_of(colours.into_iter().map(Paint::opaque));
    Ok(Voxelized {
        model: VoxelModel { files: mesh.files.clone(), warnings, ..VoxelModel::new(grid, palette) },
        voxels: whole.count(),
        surface_voxels,
        voxel_size: snapped.voxel_size,
        origin: snapped.origin,
    })
}

/// One pass over the triangles.
struct Walk<'a> {
    snapped: &'a Snapped<'a>,
    options: &'a VoxelizeOptions,
    pass: usize,
    passes: usize,
    progress: &'a Progress<'a>,
}

impl Walk<'_> {
    fn triangles(&self, mut visit: impl FnMut(&Triangle)) {
        let triangles = &self.snapped.mesh.triangles;
        let mut done = self.pass * triangles.len();
        for batch in triangles.chunks(triangles.len().div_ceil(64)) {
            batch.iter().for_each(&mut visit);
            done += batch.len();
            (self.progress)(done as u64, (self.passes * triangles.len()) as u64);
        }
    }

    /// Each triangle with each of its voxels.
    fn visit(&self, mut visit: impl FnMut(&Triangle, UVec3)) {
        let (size, mut search) = (self.snapped.size, flood::Search::default());
        self.triangles(|triangle| {
            let corners = self.snapped.corners(triangle);
            match self.options.method {
                Method::Overlap => overlap::scan(corners, size, |cell| visit(triangle, cell)),
                Method::Flood => search.run(corners, size, |cell| visit(triangle, cell)),
                Method::Raster => {
                    (0..3).filter_map(|axis| raster::View::new(corners, axis)).for_each(|view| {
                        view.fragments(size, |cell, _| visit(triangle, cell));
                    })
                }
            }
        });
    }
}
