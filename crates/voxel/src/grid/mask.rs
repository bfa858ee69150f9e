//! One bit for each cell of a brick.

use std::{
    array::from_fn,
    ops::{BitAnd, BitOr, Not},
};

use glam::UVec3;

use super::bricks::Brick;
use crate::Side;

/// A word for each z, in which the bit is `8y + x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(pub [u64; 8]);

const FIRST_X: u64 = 0x0101_0101_0101_0101;
const LAST_X: u64 = FIRST_X << 7;

impl Mask {
    pub const EMPTY: Self = Self([0; 8]);
    pub const FULL: Self = Self([!0; 8]);

    /// The word and the bit of a cell of any brick.
    #[inline(always)]
    pub fn locate(cell: UVec3) -> (usize, u64) {
        (cell.z as usize % 8, 1 << (cell.y % 8 * 8 + cell.x % 8))
    }

    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Counted from the brick's corner.
    pub fn cells(self) -> impl Iterator<Item = UVec3> {
        (0..).zip(self.0).flat_map(|(z, mut word)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| word.trailing_zeros())?;
                word &= word - 1;
                Some(UVec3::new(bit % 8, bit / 8, z))
            })
        })
    }

    /// What stays in this brick when every cell moves one step.
    #[inline(always)]
    pub fn moved(self, towards: Side) -> Self {
        let Self(words) = self;
        Self(match (towards.axis(), towards.is_positive()) {
            (0, true) => words.map(|word| (word << 1) & !FIRST_X),
            (0, false) => words.map(|word| (word >> 1) & !LAST_X),
            (1, true) => words.map(|word| word << 8),
            (1, false) => words.map(|word| word >> 8),
            (_, true) => from_fn(|z| if z > 0 { words[z - 1] } else { 0 }),
            (_, false) => from_fn(|z| if z < 7 { words[z + 1] } else { 0 }),
        })
    }

    /// What lands in the next brick when every cell moves one step.
    #[inline(always)]
    pub fn spilled(self, towards: Side) -> Self {
        let Self(words) = self;
        Self(match (towards.axis(), towards.is_positive()) {
            (0, true) => words.map(|word| (word >> 7) & FIRST_X),
            (0, false) => words.map(|word| (word << 7) & LAST_X),
            (1, true) => words.map(|word| word >> 56),
            (1, false) => words.map(|word| word << 56),
            (_, true) => [words[7], 0, 0, 0, 0, 0, 0, 0],
            (_, false) => [0, 0, 0, 0, 0, 0, 0, words[0]],
        })
    }
}

impl Brick for Mask {
    const VALUES: u32 = 2;

    fn uniform(value: u32) -> Self {
        if value == 0 { Self::EMPTY } else { Self::FULL }
    }

    #[inline(always)]
    fn uniform_value(&self) -> Option<u32> {
        let value = self.0[0] as u32 & 1;
        (self.0 == [u64::from(value).wrapping_neg(); 8]).then_some(value)
    }
}

impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|z| self.0[z] & other.0[z]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|z| self.0[z] | other.0[z]))
    }
}

impl Not for Mask {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(u64::not))
    }
}
