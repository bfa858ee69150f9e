//! A square piece of the field anywhere within its reach, which fits the pieces around it.

use glam::{IVec2, IVec3, U16Vec3};

use super::chunk::world_units;
use super::{World, WorldError, bake};
use crate::backend::{Body, ChunkTask, ColumnTask, Cpu, Extractor};
use crate::simd::Simd;
use crate::{CHUNK_CELLS, ChunkKey, Morph, POSITION_UNITS_PER_CELL, WorldSpec};

/// Samples the field at an offset.
struct Shifted<E> {
    inner: E,
    by_m: IVec2,
}

impl<E> Shifted<E> {
    fn key(&self, key: ChunkKey, sign: i32) -> ChunkKey {
        let chunks = sign * self.by_m / (CHUNK_CELLS << key.level) as i32;
        key.shifted(IVec3::new(chunks.x, 0, chunks.y))
    }
}

impl<E: Extractor> Extractor for Shifted<E> {
    fn batch_columns(&self) -> usize {
        self.inner.batch_columns()
    }

    fn extract(&self, columns: &[ColumnTask], deliver: &mut dyn FnMut(Body)) -> Result<(), WorldError> {
        let shift = |column: &ColumnTask| ColumnTask { floor: self.key(column.floor, 1), ..column.clone() };
        self.inner.extract(&columns.iter().map(shift).collect::<Vec<_>>(), &mut |body| {
            deliver(Body {
                task: &ChunkTask { key: self.key(body.task.key, -1), ..body.task.clone() },
                ..body
            });
        })
    }
}

impl WorldSpec {
    /// The side of a tile: whole roots, and not so small that there would be thousands.
    pub fn tile_m(&self) -> u32 {
        (CHUNK_CELLS << (self.levels - 1)).max(256)
    }
}

impl World {
    /// The tile with this index, counted from the one at the world's lowest corner. Its own coordinates
    /// start at 0, and it has seams on its outer sides too. It takes over the memory of a spare tile.
    pub fn bake_tile(spec: &WorldSpec, index: IVec2, spare: Option<Self>) -> Result<Self, WorldError> {
        let (density, side_m) = (spec.density()?, spec.tile_m());
        let spec = WorldSpec { size_m: [side_m, spec.size_m[1], side_m], ..spec.clone() };
        let corner_m = index * side_m as i32;
        let extractor = Shifted { inner: Cpu::new(&density), by_m: corner_m };
        let spare = spare.map(|spare| spare.content).unwrap_or_default();
        let mut content = bake::bake_sides(&spec, true, &extractor, Simd::widest(), &|_, _| (), spare)?;

        // The tile beyond a side has another part of the parent's surface, so only standing still is agreed.
        let (octree, sides) = (super::octree(&spec), [0, side_m * POSITION_UNITS_PER_CELL]);
        for (chunk, id) in content.chunks.iter().zip(0..) {
            let (key, vertices) = (
                octree.key(id),
                chunk.first_vertex as usize..(chunk.first_vertex + chunk.vertex_count) as usize,
            );
            for (vertex, morph) in
                content.vertices[vertices.clone()].iter().zip(&mut content.morphs[vertices])
            {
                let at = world_units(key, U16Vec3::from(vertex.position).as_uvec3());
                if sides.contains(&at.x) || sides.contains(&at.z) {
                    *morph = Morph::still(vertex);
                }
            }
        }
        Ok(Self { corner_m, ..Self::new(&spec, density, content) })
    }
}
