//! A coarse map of how high the ground reaches.

use glam::UVec2;

use crate::{CHUNK_CELLS, POSITION_UNITS_PER_CELL, Vertex};

/// The side of one square of the map.
const SQUARE_M: u32 = 4;
const TILE_SQUARES: usize = (CHUNK_CELLS / SQUARE_M) as usize;

/// The map over one column of finest chunks, by z and then x, in position units.
pub type Tile = [[u32; TILE_SQUARES]; TILE_SQUARES];

/// Raises a tile to the vertices of a chunk whose floor is at `floor_units`.
pub fn raise(tile: &mut Tile, vertices: &[Vertex], floor_units: u32) {
    // A triangle stays within its cell, so a square needs only the vertices in it and on its border. Each
    // border gets a line of its own here, which saves a vertex from updating up to four squares.
    let mut highest = [[0_u16; 2 * TILE_SQUARES + 1]; 2 * TILE_SQUARES + 1];
    let line = |units: u16| {
        let square_units = SQUARE_M * POSITION_UNITS_PER_CELL;
        (u32::from(units) / square_units + u32::from(units).div_ceil(square_units)) as usize
    };
    for &Vertex { position: [x, y, z], .. } in vertices {
        let top = &mut highest[line(z)][line(x)];
        *top = (*top).max(y);
    }
    for (z, row) in tile.iter_mut().enumerate() {
        for (x, top) in row.iter_mut().enumerate() {
            let around = highest[2 * z..][..3].iter().flat_map(|row| &row[2 * x..][..3]);
            if let Some(&y) = around.max().filter(|y| **y > 0) {
                *top = (*top).max(floor_units + u32::from(y));
            }
        }
    }
}

pub fn tile_count([x_m, _, z_m]: [u32; 3]) -> usize {
    (x_m / CHUNK_CELLS * (z_m / CHUNK_CELLS)) as usize
}

pub fn tile_index(size_m: [u32; 3], column: UVec2) -> usize {
    (column.y * (size_m[0] / CHUNK_CELLS) + column.x) as usize
}

/// In position units. Places outside the world get the nearest square.
pub fn lookup(tiles: &[Tile], size_m: [u32; 3], x_m: f32, z_m: f32) -> u32 {
    let at_m = UVec2::new(x_m as u32, z_m as u32).min(UVec2::new(size_m[0], size_m[2]) - 1);
    let square = at_m % CHUNK_CELLS / SQUARE_M;
    tiles[tile_index(size_m, at_m / CHUNK_CELLS)][square.y as usize][square.x as usize]
}
