//! A coarse map of the heights between which the finest surface lies.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::{CHUNK_CELLS, POSITION_UNITS_PER_CELL, Vertex};

/// The side of one square of the map.
const SQUARE_M: u32 = 4;
const TILE_SQUARES: usize = (CHUNK_CELLS / SQUARE_M) as usize;

/// The lowest and highest points of the surface over a square, in position units.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Span {
    pub low: u32,
    pub high: u32,
}

impl Span {
    const EMPTY: Self = Self { low: u32::MAX, high: 0 };

    fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// The map over one column of finest chunks, by z and then x.
pub type Tile = [[Span; TILE_SQUARES]; TILE_SQUARES];

/// Each chunk of the column comes as the height of its floor in position units, and its vertices.
pub fn tile<'a>(chunks: impl Iterator<Item = (u32, &'a [Vertex])>) -> Tile {
    // A triangle stays within its cell, so a square needs only the vertices in it and on its border. Each
    // border gets a line of its own here, which saves a vertex from updating up to four squares.
    let mut spans = [[Span::EMPTY; 2 * TILE_SQUARES + 1]; 2 * TILE_SQUARES + 1];
    let line = |units: u16| {
        let square_units = SQUARE_M * POSITION_UNITS_PER_CELL;
        (u32::from(units) / square_units + u32::from(units).div_ceil(square_units)) as usize
    };
    for (floor_units, vertices) in chunks {
        for &Vertex { position: [x, y, z], .. } in vertices {
            let (span, y) = (&mut spans[line(z)][line(x)], floor_units + u32::from(y));
            *span = span.join(Span { low: y, high: y });
        }
    }
    std::array::from_fn(|z| {
        std::array::from_fn(|x| {
            let around = spans[2 * z..][..3].iter().flat_map(|row| &row[2 * x..][..3]);
            around.copied().fold(Span::EMPTY, Span::join)
        })
    })
}

pub fn tile_count([x_m, _, z_m]: [u32; 3]) -> usize {
    (x_m / CHUNK_CELLS * (z_m / CHUNK_CELLS)) as usize
}

#[inline]
fn tile_index(size_m: [u32; 3], column: UVec2) -> usize {
    (column.y * (size_m[0] / CHUNK_CELLS) + column.x) as usize
}

/// Places outside the world get the nearest square.
#[inline]
pub fn lookup(tiles: &[Tile], size_m: [u32; 3], x_m: f32, z_m: f32) -> Span {
    let at_m = UVec2::new(x_m as u32, z_m as u32).min(UVec2::new(size_m[0], size_m[2]) - 1);
    let square = at_m % CHUNK_CELLS / SQUARE_M;
    tiles[tile_index(size_m, at_m / CHUNK_CELLS)][square.y as usize][square.x as usize]
}
