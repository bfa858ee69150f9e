//! The samples of one chunk, and which of them are solid.

use std::ops::Range;

use crate::CHUNK_CELLS;

/// Cell corners along a chunk's edge.
pub const CORNERS: usize = CHUNK_CELLS as usize + 1;

/// A chunk's view of a larger array of samples. Negative is solid, and sizes must stay under 2^27.
#[derive(Clone, Debug)]
pub struct Grid<'a> {
    /// Normals need a border of one sample, so this starts one step before the first meshed cell on every
    /// axis. Rows along x are contiguous and at least 35 long.
    pub samples: &'a [i32],
    /// The distance in `samples` of a step along z.
    pub row_stride: usize,
    /// The distance in `samples` of a step along y.
    pub layer_stride: usize,
    /// The cells to mesh along x and z, at most 32.
    pub cells_across: [u32; 2],
    /// The cells to mesh along y, within `0..32`.
    pub layers: Range<u32>,
}

impl Grid<'_> {
    #[inline(always)]
    pub(super) fn strides(&self) -> [usize; 3] {
        [1, self.layer_stride, self.row_stride]
    }

    #[inline(always)]
    pub(super) fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        (y + 1 - self.layers.start as usize) * self.layer_stride + (z + 1) * self.row_stride + x + 1
    }

    /// The corners of the meshed cells along y.
    #[inline(always)]
    pub(super) fn corner_layers(&self) -> Range<usize> {
        self.layers.start as usize..self.layers.end as usize + 1
    }
}

/// One bit for each corner, set where it is solid. By y, then z; the bit's number is x.
pub type SignRows = [[u64; CORNERS]; CORNERS];

/// Leaves the rows that the grid does not cover as they are.
#[inline(always)]
pub fn read_signs(grid: &Grid, signs: &mut SignRows) {
    for y in grid.corner_layers() {
        for (z, signs) in signs[y][..=grid.cells_across[1] as usize].iter_mut().enumerate() {
            let row = &grid.samples[grid.index([0, y, z])..][..CORNERS];
            let mut bits = 0_u32;
            for (x, sample) in row[..32].iter().enumerate() {
                bits |= u32::from(*sample < 0) << x;
            }
            *signs = u64::from(bits) | u64::from(row[32] < 0) << 32;
        }
    }
}
