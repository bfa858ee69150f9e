//! Greedy merging: each quad covers the widest row that starts at a face, and as many like it as follow.

use glam::{U16Vec3, UVec3};
use terragaze_terrain::Simd;

use super::{
    Quad,
    quads::other_axes,
    tile::{TILE_SIDE, Tile},
};
use crate::{CellSet, Side, VoxelGrid};

pub fn merged(grid: &VoxelGrid, solid: &CellSet) -> Vec<Quad> {
    let mut tiles: Vec<UVec3> = solid.corners().map(|(_, corner)| corner / TILE_SIDE * TILE_SIDE).collect();
    tiles.dedup();
    tiles.sort_unstable_by_key(|corner| [corner.z, corner.y, corner.x]);
    tiles.dedup();
    let (own, beside, alike) = (Tile::EMPTY, Tile::EMPTY, [Tile::EMPTY; 3]);
    let mut merger = Merger { grid, solid, own, beside, alike, quads: Vec::new() };
    Simd::widest().run(
        #[inline(always)]
        || {
            for &corner in &tiles {
                merger.merge_tile(corner);
            }
        },
    );
    // Apart from the merging, whose branches would keep these loads from overlapping.
    merger.quads.iter_mut().for_each(|quad| quad.value = grid.get(quad.cell.into()));
    if tiles.len() > 1 { join_across_tiles(merger.quads) } else { merger.quads }
}

struct Merger<'a> {
    grid: &'a VoxelGrid,
    solid: &'a CellSet,
    /// The solid cells of this tile, and of the next to one side.
    own: Tile,
    beside: Tile,
    /// For each axis, the cells that have the value of the one before.
    alike: [Tile; 3],
    quads: Vec<Quad>,
}

impl Merger<'_> {
    #[inline(always)]
    fn merge_tile(&mut self, corner: UVec3) {
        let (grid, solid) = (self.grid, self.solid);
        self.own.gather(corner, grid.size(), |cell| *solid.brick(solid.place_of(cell)));
        self.find_alike::<0>(corner);
        self.find_alike::<1>(corner);
        self.find_alike::<2>(corner);
        self.merge_sides::<2>(corner);
        self.merge_sides::<1>(corner);
        let [_, along_y, along_z] = &mut self.alike;
        for tile in [&mut self.own, along_y, along_z] {
            tile.turn();
        }
        self.merge_sides::<0>(corner);
    }

    #[inline(always)]
    fn find_alike<const AXIS: usize>(&mut self, corner: UVec3) {
        self.alike[AXIS].gather(
            corner,
            self.grid.size(),
            #[inline(always)]
            |cell| self.grid.like_the_last::<AXIS>(cell),
        );
    }

    #[inline(always)]
    fn merge_sides<const AXIS: usize>(&mut self, corner: UVec3) {
        let (solid, size) = (self.solid, self.grid.size());
        for side in [Side::ALL[2 * AXIS], Side::ALL[2 * AXIS + 1]] {
            let next_corner = corner.wrapping_add_signed(side.normal() * TILE_SIDE as i32);
            let has_next = next_corner.cmplt(size).all();
            if has_next {
                self.beside.gather(next_corner, size, |cell| *solid.brick(solid.place_of(cell)));
                if AXIS == 0 {
                    self.beside.turn();
                }
            }
            for layer in 0..(size - corner)[AXIS].min(TILE_SIDE) as usize {
                let front = layer.wrapping_add_signed(side.normal()[AXIS] as isize);
                let cover = if front < 64 { &self.own } else { &self.beside };
                let may_cover = if front < 64 || has_next { u64::MAX } else { 0 };
                let mut faces = [0; 65];
                for (v, row) in faces[..64].iter_mut().enumerate() {
                    *row = self.own.row(AXIS, layer, v) & !(cover.row(AXIS, front, v) & may_cover);
                }
                self.merge_layer::<AXIS>(&mut faces, corner, layer, side);
            }
        }
    }

    /// The last row is empty, so that every quad ends.
    #[inline(always)]
    fn merge_layer<const AXIS: usize>(
        &mut self,
        faces: &mut [u64; 65],
        corner: UVec3,
        layer: usize,
        side: Side,
    ) {
        let [axis_u, axis_v] = other_axes(AXIS);
        let (alike_u, alike_v) = (&self.alike[axis_u], &self.alike[axis_v]);
        let mut rows = (0..64).fold(0u64, |rows, v| rows | u64::from(faces[v] != 0) << v);
        while rows != 0 {
            let v = rows.trailing_zeros() as usize;
            rows &= rows - 1;
            let (mut rest, alike) = (faces[v], alike_u.row(AXIS, layer, v));
            while rest != 0 {
                // Adding the first face carries through all that join it.
                let first = rest & rest.wrapping_neg();
                let joined = rest & alike | first;
                let row = joined & !joined.wrapping_add(first);
                rest ^= row;
                let mut end = v + 1;
                while faces[end] & alike_v.row(AXIS, layer, end) & row == row {
                    faces[end] ^= row;
                    end += 1;
                }
                let mut cell = corner;
                cell[AXIS] += layer as u32;
                cell[axis_u] += first.trailing_zeros();
                cell[axis_v] += v as u32;
                let size = [row.count_ones() as u16, (end - v) as u16];
                self.quads.push(Quad { cell: cell.as_u16vec3(), size, side, value: 0 });
            }
        }
    }
}

/// Joins quads that meet along the whole of an edge at a tile's border.
fn join_across_tiles(mut quads: Vec<Quad>) -> Vec<Quad> {
    for k in 0..2 {
        let axis = |quad: &Quad| other_axes(quad.side.axis())[k];
        let span = |quad: &Quad| [quad.cell[axis(quad)], quad.cell[axis(quad)] + quad.size[k]];
        let strip = |quad: &Quad| {
            let across = quad.cell * (U16Vec3::ONE - U16Vec3::AXES[axis(quad)]);
            (quad.side.index(), across.to_array(), quad.size[1 - k], quad.value)
        };
        let at_border = |quad: &mut Quad| span(quad).iter().any(|end| end % TILE_SIDE as u16 == 0);
        let mut bordering: Vec<_> = quads.extract_if(.., at_border).collect();
        bordering.sort_unstable_by_key(|quad| (strip(quad), span(quad)));
        bordering.dedup_by(|next, last| {
            let joins = strip(next) == strip(last) && span(next)[0] == span(last)[1];
            last.size[k] += if joins { next.size[k] } else { 0 };
            joins
        });
        quads.append(&mut bordering);
    }
    quads
}
