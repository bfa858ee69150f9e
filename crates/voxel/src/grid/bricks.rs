//! A table of bricks, in which those of one value throughout cost no memory.

use glam::{I64Vec3, UVec3};

use crate::{Side, VoxelError};

pub const BRICK_SIDE: u32 = 8;
pub const MAX_SIDE: u32 = 32_768;
const MAX_CELLS: i64 = 1 << 34;

pub trait Brick: Copy {
    /// How many values a cell can have. The pool starts with a uniform brick of each, empty first.
    const VALUES: u32;

    fn uniform(value: u32) -> Self;

    fn uniform_value(&self) -> Option<u32>;
}

/// Cells of the last bricks that lie beyond the size are empty.
#[derive(Clone, Debug)]
pub struct Bricks<B> {
    size: UVec3,
    counts: UVec3,
    table: Vec<u32>,
    pool: Vec<B>,
}

impl<B: Brick> Bricks<B> {
    /// An empty grid, unless it would be too large.
    pub fn spanning(size: I64Vec3) -> Result<Self, VoxelError> {
        let fits = size.min_element() > 0
            && size.max_element() <= MAX_SIDE.into()
            && size.element_product() <= MAX_CELLS;
        fits.then(|| Self::new(size.as_uvec3())).ok_or(VoxelError::Span(size))
    }

    pub fn new(size: UVec3) -> Self {
        let counts = size.map(|side| side.div_ceil(BRICK_SIDE));
        let table = vec![0; counts.element_product() as usize];
        Self { size, counts, table, pool: (0..B::VALUES).map(B::uniform).collect() }
    }

    /// In cells.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The size in bricks.
    pub fn counts(&self) -> UVec3 {
        self.counts
    }

    /// For each place, with x fastest, its brick's index in the pool.
    pub fn table(&self) -> &[u32] {
        &self.table
    }

    pub fn pool(&self) -> &[B] {
        &self.pool
    }

    /// The place in the table of the brick that holds a cell.
    #[inline(always)]
    pub(crate) fn place_of(&self, cell: UVec3) -> usize {
        let brick = cell / BRICK_SIDE;
        ((brick.z * self.counts.y + brick.y) * self.counts.x + brick.x) as usize
    }

    /// The first cell of the brick at a place.
    pub(crate) fn corner(&self, place: usize) -> UVec3 {
        let (place, counts) = (place as u32, self.counts);
        UVec3::new(place % counts.x, place / counts.x % counts.y, place / counts.x / counts.y) * BRICK_SIDE
    }

    /// The place of the next brick to one side of the one that starts at `corner`.
    #[inline(always)]
    pub(crate) fn beside(&self, corner: UVec3, side: Side) -> Option<usize> {
        let next = corner.wrapping_add_signed(side.normal() * BRICK_SIDE as i32);
        next.cmplt(self.size).all().then(|| self.place_of(next))
    }

    /// The places whose bricks may hold something.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        (self.table.iter().enumerate()).filter_map(|(place, &id)| (id != 0).then_some(place))
    }

    /// Those places, each with its brick's first cell.
    #[inline(always)]
    pub(crate) fn corners(&self) -> impl Iterator<Item = (usize, UVec3)> {
        let mut next = UVec3::ZERO;
        self.table.iter().enumerate().filter_map(move |(place, &id)| {
            let corner = next;
            next.x += BRICK_SIDE;
            if next.x >= self.size.x {
                (next.x, next.y) = (0, next.y + BRICK_SIDE);
                if next.y >= self.size.y {
                    (next.y, next.z) = (0, next.z + BRICK_SIDE);
                }
            }
            (id != 0).then_some((place, corner))
        })
    }

    /// Whether the brick is one of the uniform ones at the pool's start.
    #[inline(always)]
    pub(crate) fn is_shared(&self, place: usize) -> bool {
        self.table[place] < B::VALUES
    }

    #[inline(always)]
    pub(crate) fn brick(&self, place: usize) -> &B {
        &self.pool[self.table[place] as usize]
    }

    #[inline(always)]
    pub(crate) fn brick_mut(&mut self, place: usize) -> &mut B {
        if self.is_shared(place) {
            self.unshare(place);
        }
        &mut self.pool[self.table[place] as usize]
    }

    #[cold]
    fn unshare(&mut self, place: usize) {
        self.pool.push(*self.brick(place));
        self.table[place] = self.pool.len() as u32 - 1;
    }

    #[inline(always)]
    pub(crate) fn put(&mut self, place: usize, brick: &B) {
        match brick.uniform_value() {
            Some(value) => self.table[place] = value,
            None if self.is_shared(place) => {
                self.table[place] = self.pool.len() as u32;
                self.pool.push(*brick);
            }
            None => *self.brick_mut(place) = *brick,
        }
    }
}
