//! Wavefront OBJ.

use std::{cell::RefCell, path::Path};

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;
use tobj::LoadError;

use super::{Material, TriangleMesh, mtl::Libraries, read_text};
use crate::colour::decode;

pub fn read(path: &Path) -> Result<TriangleMesh, String> {
    let text = plain_statements(&read_text(path).map_err(|cause| cause.to_string())?);
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let libraries = RefCell::new(Libraries::beside(path));
    let mut unread = text.as_bytes();
    let loaded = tobj::load_obj_buf(&mut unread, &options, |names| Ok(libraries.borrow_mut().read(names)));
    let (models, _) = loaded.map_err(|error| explain(error, &text[..text.len() - unread.len()]))?;

    let (mut mesh, mut libraries) = (TriangleMesh::default(), libraries.into_inner());
    let mut slots = FxHashMap::default();
    let mut colours = models.iter().flat_map(|model| &model.mesh.vertex_color);
    let full_colour = if colours.any(|&value| value > 1.5) { 255.0 } else { 1.0 };
    for part in models.iter().map(|model| &model.mesh).filter(|part| !part.indices.is_empty()) {
        let has_colours = !part.vertex_color.is_empty();
        let surface = part.material_id.map(|id| libraries.surface(id));
        let material = *slots.entry(part.material_id).or_insert_with(|| {
            let plain = if has_colours { Material::WHITE } else { Material::GREY };
            mesh.materials.push(surface.as_ref().map_or(plain, |surface| surface.material.clone()));
            mesh.materials.len() as u32 - 1
        });
        let triple = |values: &[f32], index: u32| Vec3::from_slice(&values[3 * index as usize..]);
        let mut vertices = FxHashMap::default();
        let mut vertex = |corner: usize| {
            let (uv, normal) = (part.texcoord_indices.get(corner), part.normal_indices.get(corner));
            let position = part.indices[corner];
            *vertices.entry((position, uv.copied(), normal.copied())).or_insert_with(|| {
                mesh.positions.push(triple(&part.positions, position));
                mesh.normals.extend(normal.map(|&normal| triple(&part.normals, normal)));
                if let (Some(&uv), Some(surface)) = (uv, &surface) {
                    let uv =
                        Vec2::from_slice(&part.texcoords[2 * uv as usize..]) * surface.scale + surface.offset;
                    mesh.uvs.push(Vec2::new(uv.x, 1.0 - uv.y));
                }
                if has_colours {
                    mesh.colours.push((triple(&part.vertex_color, position) / full_colour).map(decode));
                }
                mesh.pad_attributes();
                mesh.positions.len() as u32 - 1
            })
        };
        let corners: Vec<u32> = (0..part.indices.len()).map(&mut vertex).collect();
        // tobj lists no sizes if all are 3.
        let (mut rest, mut sizes) = (&corners[..], part.face_arities.iter());
        while !rest.is_empty() {
            let polygon;
            (polygon, rest) = rest.split_at(sizes.next().map_or(3, |&size| size as usize));
            if polygon.len() >= 3 {
                mesh.add_polygon(polygon, material);
            }
        }
    }
    (mesh.files, mesh.warnings) = (libraries.files, libraries.warnings);
    Ok(mesh)
}

/// `read` is the text up to where tobj stopped.
fn explain(error: LoadError, read: &str) -> String {
    use LoadError::*;
    match error {
        // These come to light only at the end of a group.
        FaceVertexOutOfBounds | FaceTexCoordOutOfBounds | FaceNormalOutOfBounds => {
            "a face names a vertex, texture coordinate or normal that the file lacks".into()
        }
        FaceColorOutOfBounds => "only some of its vertices have colours".into(),
        _ => {
            let line: String = read.lines().next_back().unwrap_or_default().chars().take(80).collect();
            format!("line {}, `{line}`: {error}", read.lines().count())
        }
    }
}

/// OBJ or MTL as tobj needs it: without comments or continued lines, and with one space after each keyword.
/// Lines keep their numbers.
pub(super) fn plain_statements(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut continued = 0;
    for line in text.lines().flat_map(|line| line.trim_end().split('\r')) {
        // A name may hold `#`, as in "Material #25".
        let line = line.trim_start();
        let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let is_named = matches!(keyword, "usemtl" | "newmtl" | "mtllib" | "map_Kd");
        let rest = if is_named { rest.split(" # ").next() } else { rest.split('#').next() };
        plain.extend([keyword, " ", rest.unwrap_or_default().trim()]);
        plain.truncate(plain.trim_end_matches(' ').len());
        if plain.ends_with('\\') && !keyword.starts_with('#') {
            plain.pop();
            plain.push(' ');
            continued += 1;
        } else {
            plain.extend(std::iter::repeat_n('\n', 1 + std::mem::take(&mut continued)));
        }
    }
    plain
}
