//! A byte for each cell: its place in a palette, or 0 where it is empty.

use glam::UVec3;
use rayon::prelude::*;
use terragaze_terrain::{Progress, Simd};

use super::{Bricks, CellSet, Mask, bricks::Brick};

pub const BRICK_VOXELS: usize = 512;

/// Within a brick x runs fastest, then y.
pub type VoxelGrid = Bricks<[u8; BRICK_VOXELS]>;

#[inline(always)]
fn offset_in_brick(cell: UVec3) -> usize {
    (cell.z % 8 * 64 + cell.y % 8 * 8 + cell.x % 8) as usize
}

impl Brick for [u8; BRICK_VOXELS] {
    const VALUES: u32 = 256;

    fn uniform(value: u32) -> Self {
        [value as u8; BRICK_VOXELS]
    }

    fn uniform_value(&self) -> Option<u32> {
        (self[1..] == self[..BRICK_VOXELS - 1]).then_some(self[0].into())
    }
}

const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// For each row along x, a word whose lowest byte is the first.
type Rows = [u64; 64];

#[inline(always)]
fn rows(voxels: &[u8; BRICK_VOXELS]) -> Rows {
    let mut rows = [0; 64];
    for (row, bytes) in rows.iter_mut().zip(voxels.as_chunks().0) {
        *row = u64::from_le_bytes(*bytes);
    }
    rows
}

/// The bytes that are not zero.
#[inline(always)]
fn filled(rows: &Rows) -> Mask {
    let (mut bits, low_bits) = ([0; 64], 0x7F * LOW_BITS);
    for (bits, row) in bits.iter_mut().zip(rows) {
        let high_bits = (row | ((row & low_bits) + low_bits)) & !low_bits;
        // The product gathers them in its top byte.
        *bits = (high_bits.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8;
    }
    Mask(bytemuck::cast::<_, [u64; 8]>(bits).map(u64::from_le))
}

/// A byte of 1 for each bit.
#[inline(always)]
fn filled_bytes(bits: u8) -> u64 {
    let own_bits = (u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201;
    ((own_bits + 0x7F * LOW_BITS) >> 7) & LOW_BITS
}

impl VoxelGrid {
    /// These cells, all of one value.
    pub fn filling(cells: &CellSet, value: u8) -> Self {
        let mut grid = Self::new(cells.size());
        for place in cells.places() {
            let rows = cells.brick(place).0.map(|word| {
                word.to_le_bytes().map(|bits| (filled_bytes(bits) * u64::from(value)).to_le_bytes())
            });
            grid.put(place, bytemuck::cast_ref(&rows));
        }
        grid
    }

    /// `fill` is given the y and z of each row along x, and the row, empty. Only one layer of bricks is ever
    /// held whole.
    pub fn from_rows(size: UVec3, fill: impl Fn([u32; 2], &mut [u8]) + Sync, progress: &Progress) -> Self {
        let mut grid = Self::new(size);
        let counts = grid.counts();
        let mut layer = vec![[0; BRICK_VOXELS]; (counts.x * counts.y) as usize];
        for brick_z in 0..counts.z {
            layer.par_chunks_mut(counts.x as usize).enumerate().for_each(|(brick_y, bricks)| {
                let mut row = vec![[0; 8]; bricks.len()];
                for k in 0..64 {
                    let (y, z) = (8 * brick_y as u32 + k as u32 % 8, 8 * brick_z + k as u32 / 8);
                    row.fill([0; 8]);
                    if y < size.y && z < size.z {
                        fill([y, z], &mut row.as_flattened_mut()[..size.x as usize]);
                    }
                    bricks.iter_mut().zip(&row).for_each(|(brick, part)| brick.as_chunks_mut().0[k] = *part);
                }
            });
            (brick_z as usize * layer.len()..).zip(&layer).for_each(|(place, brick)| grid.put(place, brick));
            progress(u64::from(brick_z) + 1, counts.z.into());
        }
        grid
    }

    #[inline(always)]
    pub fn get(&self, cell: UVec3) -> u8 {
        self.brick(self.place_of(cell))[offset_in_brick(cell)]
    }

    /// # Panics
    /// If the cell is not in the grid.
    #[inline]
    pub fn set(&mut self, cell: UVec3, value: u8) {
        assert!(cell.cmplt(self.size()).all());
        self.brick_mut(self.place_of(cell))[offset_in_brick(cell)] = value;
    }

    /// In the brick that starts at `corner`, the voxels that have the value of the cell before, along an axis.
    /// The bits of empty cells, and of the grid's first layer, mean nothing.
    #[inline(always)]
    pub(crate) fn like_the_last<const AXIS: usize>(&self, corner: UVec3) -> Mask {
        let (place, last) = (self.place_of(corner), self.place_of(corner.saturating_sub(UVec3::AXES[AXIS])));
        let id = self.table()[place];
        if id == 0 || (self.is_shared(place) && id == self.table()[last]) {
            return Mask::FULL;
        }
        let (own, last) = (rows(self.brick(place)), rows(self.brick(last)));
        let (mut differences, rows_back) = (own, [0, 1, 8][AXIS]);
        for (difference, (own, last)) in differences[rows_back..].iter_mut().zip(own.iter().zip(&last)) {
            *difference ^= if AXIS == 0 { own << 8 | last >> 56 } else { *own };
        }
        // The brick's first layer follows the last one of the brick before.
        for k in 0..8 {
            match AXIS {
                0 => {}
                1 => differences[8 * k] = own[8 * k] ^ last[8 * k + 7],
                _ => differences[k] = own[k] ^ last[k + 56],
            }
        }
        !filled(&differences)
    }

    /// The cells that are not empty.
    pub fn occupied(&self) -> CellSet {
        let mut cells = CellSet::new(self.size());
        Simd::widest().run(
            #[inline(always)]
            || {
                for place in self.places() {
                    let mask =
                        if self.is_shared(place) { Mask::FULL } else { filled(&rows(self.brick(place))) };
                    cells.put(place, &mask);
                }
            },
        );
        cells
    }
}
