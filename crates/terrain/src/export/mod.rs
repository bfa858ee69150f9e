//! Writing a region of one level as a mesh that other tools can open.

mod glb;
mod obj;

use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use glam::{U16Vec3, UVec3, Vec3};
use serde::Serialize;

use crate::world::{metres, replace_file, world_units};
use crate::{CHUNK_CELLS, POSITION_UNITS_PER_CELL, World};

/// What an exported file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ExportSummary {
    pub vertices: usize,
    pub triangles: usize,
}

#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("cannot tell a format from {}; end the name in .obj or .glb", .0.display())]
    Format(PathBuf),
    #[error("there is no level {level}; this world has levels 0 to {coarsest}")]
    Level { level: u8, coarsest: u8 },
    #[error(
        "there is no surface from {} to {} m; the world spans 0 to {size_m:?} m, and y is up",
        region_m[0],
        region_m[1]
    )]
    Empty { region_m: [Vec3; 2], size_m: [u32; 3] },
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
}

/// Triangles that share their vertices, across chunks too.
#[derive(Default)]
struct Welded {
    positions_m: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl World {
    /// Writes the triangles of one level whose centres lie in the box between two opposite corners, as OBJ or
    /// binary glTF by the path's extension. Boxes that touch share no triangle and leave none out.
    pub fn export(&self, region_m: [Vec3; 2], level: u8, path: &Path) -> Result<ExportSummary, ExportError> {
        let write = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "obj" => obj::write,
            Some(extension) if extension == "glb" => glb::write,
            _ => return Err(ExportError::Format(path.to_owned())),
        };
        if level >= self.octree().levels() {
            return Err(ExportError::Level { level, coarsest: self.octree().levels() - 1 });
        }
        let mesh = weld(self, region_m[0].min(region_m[1]), region_m[0].max(region_m[1]), level);
        if mesh.triangles.is_empty() {
            return Err(ExportError::Empty { region_m, size_m: self.spec().size_m });
        }
        replace_file(path, |file| {
            let mut out = BufWriter::new(file);
            write(&mesh, &mut out)?;
            out.flush()
        })
        .map_err(|source| ExportError::Write { path: path.to_owned(), source })?;
        Ok(ExportSummary { vertices: mesh.positions_m.len(), triangles: mesh.triangles.len() })
    }
}

fn weld(world: &World, low_m: Vec3, high_m: Vec3, level: u8) -> Welded {
    let mut mesh = Welded::default();
    // Only a vertex in a chunk's face can be in another chunk too.
    let mut in_faces = HashMap::new();
    for id in world.octree().ids(level) {
        let (chunk_low_m, chunk_high_m) = world.chunks()[id as usize].bounds_m();
        if chunk_low_m.cmpgt(high_m).any() || chunk_high_m.cmplt(low_m).any() {
            continue;
        }
        let (key, (vertices, indices)) = (world.octree().key(id), world.body(id));
        let position = |index: u16| U16Vec3::from(vertices[usize::from(index)].position).as_uvec3();
        let mut renumbered = vec![None; vertices.len()];
        for corners in indices.as_chunks::<3>().0 {
            let centre_m =
                metres(corners.iter().map(|&index| world_units(key, position(index))).sum::<UVec3>() / 3);
            if !(centre_m.cmpge(low_m).all() && centre_m.cmplt(high_m).all()) {
                continue;
            }
            let triangle = corners.map(|index| {
                *renumbered[usize::from(index)].get_or_insert_with(|| {
                    let units = world_units(key, position(index));
                    let mut add = || {
                        mesh.positions_m.push(metres(units).into());
                        mesh.normals.push(vertices[usize::from(index)].normal().into());
                        mesh.normals.len() as u32 - 1
                    };
                    let is_in_face =
                        (position(index) % (CHUNK_CELLS * POSITION_UNITS_PER_CELL)).min_element() == 0;
                    if is_in_face { *in_faces.entry(units).or_insert_with(add) } else { add() }
                })
            });
            mesh.triangles.push(triangle);
        }
    }
    mesh
}
