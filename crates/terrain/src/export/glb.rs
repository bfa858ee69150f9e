//! Binary glTF 2.0, whose units and axes are already those of the world.

use std::io::{self, Write};

use bytemuck::cast_slice;
use glam::Vec3;
use serde_json::json;

use super::Welded;

const VERSION: u32 = 2;
const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;
/// The file's own, and those of its two chunks.
const HEADER_BYTES: usize = 12 + 8 + 8;

pub fn write(mesh: &Welded, out: &mut dyn Write) -> io::Result<()> {
    let views: [&[u8]; 3] =
        [cast_slice(&mesh.positions_m), cast_slice(&mesh.normals), cast_slice(&mesh.triangles)];
    let start = |view: usize| views[..view].iter().map(|bytes| bytes.len()).sum::<usize>();
    let view = |view: usize, target| {
        let length = views[view].len();
        json!({ "buffer": 0, "byteOffset": start(view), "byteLength": length, "target": target })
    };
    let [low_m, high_m] = [Vec3::min, Vec3::max].map(|pick| {
        mesh.positions_m.iter().copied().map(Vec3::from).reduce(pick).unwrap_or_default().to_array()
    });
    let (vertices, indices) = (mesh.positions_m.len(), 3 * mesh.triangles.len());
    let mut description = json!({
        "asset": { "version": "2.0", "generator": "terragaze" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "terrain", "mesh": 0 }],
        "meshes": [{
            "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2, "material": 0 }],
        }],
        // The default material is metal.
        "materials": [{
            "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0 },
        }],
        "accessors": [
            {
                "bufferView": 0, "componentType": FLOAT, "type": "VEC3", "count": vertices,
                "min": low_m, "max": high_m,
            },
            { "bufferView": 1, "componentType": FLOAT, "type": "VEC3", "count": vertices },
            { "bufferView": 2, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices },
        ],
        "bufferViews": [view(0, ARRAY_BUFFER), view(1, ARRAY_BUFFER), view(2, ELEMENT_ARRAY_BUFFER)],
        "buffers": [{ "byteLength": start(3) }],
    })
    .to_string()
    .into_bytes();
    description.resize(description.len().next_multiple_of(4), b' ');

    let length = |bytes: usize| {
        let too_large =
            |_| io::Error::other("glTF holds at most 4 GB; export a smaller region or a coarser level");
        u32::try_from(bytes).map(u32::to_le_bytes).map_err(too_large)
    };
    let total = length(HEADER_BYTES + description.len() + start(3))?;
    out.write_all(
        [*b"glTF", VERSION.to_le_bytes(), total, length(description.len())?, *b"JSON"].as_flattened(),
    )?;
    out.write_all(&description)?;
    out.write_all([length(start(3))?, *b"BIN\0"].as_flattened())?;
    views.into_iter().try_for_each(|bytes| out.write_all(bytes))
}
