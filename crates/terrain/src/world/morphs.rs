//! Giving every vertex its morph, and every chunk the size of the change from its children to itself.

use glam::{IVec3, U16Vec3};
use rayon::prelude::*;

use super::Content;
use crate::mesh::normal::UnitNormals;
use crate::morph::{ParentSurface, squared_angle};
use crate::simd::Simd;
use crate::{CHUNK_CELLS, ChunkId, Morph, Octree, POSITION_UNITS_PER_CELL};

/// The morphs that lead onto one chunk's surface.
#[derive(Default)]
struct Family<'a> {
    children: Vec<(ChunkId, &'a mut [Morph])>,
    seams: &'a mut [Morph],
}

/// Calls `on_chunk` once for each chunk above level 0.
pub fn add_morphs(octree: &Octree, content: &mut Content, simd: Simd, on_chunk: &(dyn Fn() + Sync)) {
    let mut morphs = std::mem::take(&mut content.morphs);
    let mut families: Vec<_> = (0..octree.ids(0).start).map(|_| Family::default()).collect();
    let mut rest = &mut morphs[..];
    for (id, chunk) in (0..).zip(&content.chunks) {
        let (own, later) = rest.split_at_mut(chunk.vertex_count as usize);
        let (body, seams) = own.split_at_mut(chunk.body_vertex_count as usize);
        rest = later;
        match octree.id(octree.key(id).parent()) {
            Some(parent) => families[parent as usize].children.push((id, body)),
            None => body
                .iter_mut()
                .zip(content.body(id).0)
                .for_each(|(morph, vertex)| *morph = Morph::still(vertex)),
        }
        if let Some(family) = families.get_mut(id as usize) {
            family.seams = seams;
        }
    }
    let changes: Vec<_> = (families.into_par_iter().enumerate())
        .map_init(ParentSurface::default, |surface, (id, family)| {
            let change = simd.run(
                #[inline(always)]
                || morph_family(octree, content, id as ChunkId, family, surface),
            );
            on_chunk();
            change
        })
        .collect();
    for (chunk, change) in content.chunks.iter_mut().zip(changes) {
        [chunk.error, chunk.shading_change] = change;
    }
    content.morphs = morphs;
}

/// Returns the chunk's error and its change of shading.
#[inline(always)]
fn morph_family(
    octree: &Octree,
    content: &Content,
    id: ChunkId,
    family: Family,
    surface: &mut ParentSurface,
) -> [u32; 2] {
    let (key, chunk) = (octree.key(id), &content.chunks[id as usize]);
    if !chunk.has_surface() {
        return [0; 2];
    }
    surface.clear();
    for direction in (0..27).map(|n| IVec3::new(n % 3, n / 9, n / 3 % 3) - 1) {
        if let Some(neighbour) = octree.id(key.shifted(direction)) {
            let (vertices, indices) = content.body(neighbour);
            surface.add(direction, vertices, indices);
        }
    }

    let units = UnitNormals::shared();
    let (mut count, mut squared_moves, mut squared_angles) = (0, 0, 0);
    for (child, morphs) in family.children {
        let corner = (octree.key(child).position & 1) * (CHUNK_CELLS * POSITION_UNITS_PER_CELL) as i32;
        count += morphs.len() as u64;
        for (morph, vertex) in morphs.iter_mut().zip(content.body(child).0) {
            *morph = surface.morph(corner + U16Vec3::from(vertex.position).as_ivec3(), vertex);
            squared_moves += morph.move_units().length_squared() as u64;
            squared_angles += squared_angle(units, vertex.normal, morph.normal);
        }
    }
    let seam_vertices = &content.vertices[(chunk.first_vertex + chunk.body_vertex_count) as usize..];
    for (morph, vertex) in family.seams.iter_mut().zip(seam_vertices) {
        *morph = surface.morph(U16Vec3::from(vertex.position).as_ivec3() * 2, vertex).on_fine_side();
    }
    let [error, shading_change] =
        [squared_moves, squared_angles].map(|sum| (sum / count.max(1)).isqrt() as u32);
    [error << (key.level - 1), shading_change]
}
