//! A grid as a file, in several models if it is larger than one can be.

use std::path::Path;

use dot_vox::{Color, Dict, DotVoxData, Frame, Model, SceneNode, ShapeModel, Size, Voxel};
use glam::UVec3;

use super::MAX_FILE_VOXELS;
use crate::{
    Overwrite, VoxelError, VoxelModel,
    output::{VOX_SIGNATURE, write_file},
};

const MODEL_SIDE: u32 = 256;
const NO_LAYER: u32 = u32::MAX;

/// Writes colours only, with the grid's corner at the origin. Returns the number of models.
pub fn write(model: &VoxelModel, path: &Path, overwrite: &Overwrite) -> Result<usize, VoxelError> {
    overwrite.check(path, "vox")?;
    let (grid, cells) = (&model.grid, model.grid.occupied());
    if cells.count() > MAX_FILE_VOXELS {
        return Err(VoxelError::TooManyVoxels(cells.count()));
    }
    let size = UVec3::new(grid.size().x, grid.size().z, grid.size().y);
    let tiles = size.map(|side| side.div_ceil(MODEL_SIDE));
    let mut lists = vec![Vec::new(); tiles.element_product() as usize];
    cells.cells().for_each(|cell| {
        let in_file = UVec3::new(cell.x, size.y - 1 - cell.z, cell.y);
        let ([x, y, z], tile) = (in_file.as_u8vec3().into(), in_file / MODEL_SIDE);
        let voxel = Voxel { x, y, z, i: grid.get(cell) - 1 };
        lists[((tile.z * tiles.y + tile.y) * tiles.x + tile.x) as usize].push(voxel);
    });
    let (mut models, mut pivots) = (Vec::new(), Vec::new());
    for (place, voxels) in (0..).zip(lists).filter(|(_, voxels)| !voxels.is_empty()) {
        let corner =
            UVec3::new(place % tiles.x, place / tiles.x % tiles.y, place / tiles.x / tiles.y) * MODEL_SIDE;
        let size = (size - corner).min(UVec3::splat(MODEL_SIDE));
        pivots.push(corner + size / 2);
        models.push(Model { size: Size { x: size.x, y: size.y, z: size.z }, voxels });
    }
    let colours = model.palette[1..].iter().map(|paint| paint.colour).map(|[r, g, b]| [r, g, b, 255]);
    let data = DotVoxData {
        version: 150,
        index_map: Vec::new(),
        models,
        palette: colours.chain([VOX_SIGNATURE]).map(|[r, g, b, a]| Color { r, g, b, a }).collect(),
        materials: Vec::new(),
        // The oldest readers know no scenes.
        scenes: if tiles == UVec3::ONE { Vec::new() } else { scene(&pivots) },
        layers: Vec::new(),
    };
    write_file(path, |out| data.write_vox(out))?;
    Ok(data.models.len())
}

/// A root, a group, and then a transform and a shape for each model.
fn scene(pivots: &[UVec3]) -> Vec<SceneNode> {
    let transform = |child, frame: Dict| SceneNode::Transform {
        attributes: Dict::new(),
        frames: vec![Frame::new(frame)],
        child,
        layer_id: NO_LAYER,
    };
    let children = (0..pivots.len() as u32).map(|model| 2 + 2 * model).collect();
    let mut nodes = vec![transform(1, Dict::new()), SceneNode::Group { attributes: Dict::new(), children }];
    for (model_id, UVec3 { x, y, z }) in (0..).zip(pivots) {
        let models = vec![ShapeModel { model_id, attributes: Dict::new() }];
        nodes.push(transform(3 + 2 * model_id, [("_t".into(), format!("{x} {y} {z}"))].into()));
        nodes.push(SceneNode::Shape { attributes: Dict::new(), models });
    }
    nodes
}
