//! The scene graph: where each model stands in the first frame.

use dot_vox::{Dict, DotVoxData, Frame, Model, SceneNode};
use glam::{DAffine3, DMat3, DVec3};

use super::chunks::Chunks;

const MAX_DEPTH: usize = 256;
/// Nodes can be shared, so a small file can describe any number.
const MAX_VISITS: usize = 1 << 20;

pub struct Instance<'a> {
    pub model: &'a Model,
    /// Takes a stored voxel to the centre of its cell.
    pub centre_from_voxel: DAffine3,
}

pub fn instances<'a>(
    data: &'a DotVoxData,
    chunks: &Chunks,
    with_hidden: bool,
) -> Result<Vec<Instance<'a>>, String> {
    let centring = DAffine3::from_translation(DVec3::splat(0.5));
    if data.scenes.is_empty() {
        let models = data.models.iter().take(if chunks.is_animation { 1 } else { usize::MAX });
        return Ok(models.map(|model| Instance { model, centre_from_voxel: centring }).collect());
    }
    let hides = |attributes: &Dict| !with_hidden && attributes.get("_hidden").is_some_and(|flag| flag == "1");
    let (mut found, mut visits, mut pending) = (Vec::new(), 0, vec![(0, DAffine3::IDENTITY, 0)]);
    while let Some((id, transform, depth)) = pending.pop() {
        visits += 1;
        if depth > MAX_DEPTH || visits + pending.len() > MAX_VISITS {
            return Err(format!("its scene holds itself, or has more than {MAX_VISITS} nodes"));
        }
        let node = &data.scenes[*chunks.nodes.get(&id).ok_or(format!("its scene lacks node {id}"))?];
        match node {
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                let layer = chunks.layers.get(layer_id).map(|&place| &data.layers[place]);
                if !hides(attributes) && !layer.is_some_and(|layer| hides(&layer.attributes)) {
                    let first = frames.iter().min_by_key(|frame| frame.frame_index());
                    let own = first.map_or(Some(DAffine3::IDENTITY), placement);
                    let own = own.ok_or(format!("node {id} has an impossible rotation or position"))?;
                    pending.push((*child, transform * own, depth + 1));
                }
            }
            SceneNode::Group { attributes, children } if !hides(attributes) => {
                pending.extend(children.iter().rev().map(|&child| (child, transform, depth + 1)));
            }
            SceneNode::Shape { attributes, models } if !hides(attributes) => {
                if let Some(id) = models.iter().min_by_key(|model| model.frame_index()).map(|it| it.model_id)
                {
                    let model = data.models.get(id as usize).ok_or(format!("it lacks model {id}"))?;
                    let pivot = [model.size.x, model.size.y, model.size.z].map(|side| f64::from(side / 2));
                    let from_pivot = DAffine3::from_translation(-DVec3::from(pivot));
                    found.push(Instance { model, centre_from_voxel: transform * from_pivot * centring });
                }
            }
            _ => {}
        }
    }
    Ok(found)
}

fn placement(frame: &Frame) -> Option<DAffine3> {
    let mut placement = DAffine3::IDENTITY;
    if let Some(text) = frame.attributes.get("_r") {
        // dot_vox panics unless the first two rows name different axes.
        let byte: u8 = text.parse().ok()?;
        let [first, second] = [byte & 3, (byte >> 2) & 3];
        (first != second && first.max(second) < 3).then_some(())?;
        let columns = frame.orientation()?.to_cols_array_2d();
        placement.matrix3 = DMat3::from_cols_array_2d(&columns.map(|column| column.map(f64::from)));
    }
    if frame.attributes.contains_key("_t") {
        let position = frame.position()?;
        placement.translation = [position.x, position.y, position.z].map(f64::from).into();
    }
    Some(placement)
}
