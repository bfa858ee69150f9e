//! A bit for each of 64³ cells, laid out so that one word is a whole row of a layer.

use glam::UVec3;
use terragaze_terrain::Simd;

use crate::grid::{BRICK_SIDE, Mask};

pub const TILE_SIDE: u32 = 64;

/// By y and z, with x in the bits. Once turned, by x and z, with y in the bits.
pub struct Tile(pub [[u64; 64]; 64]);

impl Tile {
    pub const EMPTY: Self = Self([[0; 64]; 64]);

    /// `mask_at` is given the first cell of each brick that is within the grid's size.
    #[inline(always)]
    pub fn gather(&mut self, corner: UVec3, size: UVec3, mask_at: impl Fn(UVec3) -> Mask) {
        for (xy, words) in (0..).zip(&mut self.0) {
            for (z, words) in (0..).zip(words.as_chunks_mut().0) {
                let cell = corner + UVec3::new(xy % 8, xy / 8, z) * BRICK_SIDE;
                *words = if cell.cmplt(size).all() { mask_at(cell).0 } else { [0; 8] };
            }
        }
        // A word's bytes are now the y within a brick, and its place holds the brick's x. They change roles.
        for step in [4, 2, 1] {
            self.swap_blocks(step, 8 * step);
        }
    }

    /// Exchanges x and y.
    #[inline(always)]
    pub fn turn(&mut self) {
        for step in [32, 16, 8, 4, 2, 1] {
            self.swap_blocks(step, step);
        }
    }

    /// One stage of transposing squares of bits, for every z at once.
    #[inline(never)]
    fn swap_blocks(&mut self, step: usize, bits: usize) {
        let low_blocks = u64::MAX / ((1 << bits) + 1);
        Simd::widest().run(
            #[inline(always)]
            || {
                for group in self.0.chunks_exact_mut(2 * step) {
                    let (first, second) = group.split_at_mut(step);
                    for (a, b) in first.as_flattened_mut().iter_mut().zip(second.as_flattened_mut()) {
                        let swapped = ((*a >> bits) ^ *b) & low_blocks;
                        *a ^= swapped << bits;
                        *b ^= swapped;
                    }
                }
            },
        );
    }

    /// A row of a layer across an axis. For x, the tile must have been turned.
    #[inline(always)]
    pub fn row(&self, axis: usize, layer: usize, row: usize) -> u64 {
        if axis == 2 { self.0[row % 64][layer % 64] } else { self.0[layer % 64][row % 64] }
    }
}
