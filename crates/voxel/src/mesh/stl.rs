//! STL, binary or text.

use std::{fs, io::Cursor, path::Path};

use glam::Vec3;

use super::{TriangleMesh, read_text};

const HEADER_BYTES: usize = 80;
const TRIANGLE_BYTES: usize = 50;

pub fn read(path: &Path) -> Result<TriangleMesh, String> {
    let mut bytes = fs::read(path).map_err(|cause| cause.to_string())?;
    // stl_io goes by the first word, but many binary headers start with "solid" too. Only the length tells.
    let count = bytes.get(HEADER_BYTES..).and_then(<[u8]>::first_chunk).map(|it| u32::from_le_bytes(*it));
    if count.is_some_and(|count| HEADER_BYTES + 4 + count as usize * TRIANGLE_BYTES <= bytes.len()) {
        bytes[..HEADER_BYTES].fill(0);
    } else {
        bytes = as_one_solid(&read_text(path).map_err(|cause| cause.to_string())?)?.into_bytes();
    }
    let (mut cursor, mut positions) = (Cursor::new(bytes), Vec::new());
    for triangle in stl_io::create_stl_reader(&mut cursor).map_err(|cause| cause.to_string())? {
        let triangle = triangle.map_err(|cause| format!("triangle {}: {cause}", positions.len() / 3 + 1))?;
        positions.extend(triangle.vertices.map(|vertex| Vec3::from(vertex.0)));
    }
    let triangles: Vec<_> = (0..positions.len() as u32 / 3).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    Ok(TriangleMesh::new(positions, &triangles))
}

/// stl_io would stop silently after the first solid, and refuses capitals and normals that are not numbers.
fn as_one_solid(text: &str) -> Result<String, &'static str> {
    let text = text.to_ascii_lowercase();
    let lines = text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    if !lines.clone().next_back().is_some_and(|last| last.starts_with("endsolid")) {
        return Err("it is cut short, or not an STL file");
    }
    let facets = (lines.filter(|line| !line.trim_start_matches("end").starts_with("solid")))
        .map(|line| if line.starts_with("facet") { "facet normal 0 0 0" } else { line });
    Ok(["solid all"].into_iter().chain(facets).chain(["endsolid"]).collect::<Vec<_>>().join("\n"))
}
