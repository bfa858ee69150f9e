//! A cut through the octree, held as the set of chunks that are split.

use terragaze_terrain::ChunkId;

use crate::Tree;

/// A chunk is drawn when it is not split and all its ancestors are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cut {
    split: Vec<u64>,
}

impl Cut {
    /// The coarsest cut: only the roots are drawn.
    pub fn roots(tree: &Tree) -> Self {
        Self { split: vec![0; tree.len().div_ceil(64)] }
    }

    pub fn is_split(&self, id: ChunkId) -> bool {
        self.split[id as usize / 64] >> (id % 64) & 1 != 0
    }

    pub fn split(&mut self, id: ChunkId) {
        self.split[id as usize / 64] |= 1 << (id % 64);
    }

    pub fn toggle(&mut self, id: ChunkId) {
        self.split[id as usize / 64] ^= 1 << (id % 64);
    }

    pub fn clear(&mut self) {
        self.split.fill(0);
    }

    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.split.copy_from_slice(&other.split);
    }

    /// In ascending order.
    pub fn splits(&self) -> impl Iterator<Item = ChunkId> {
        self.split.iter().zip(0..).flat_map(|(&bits, word)| ids_in(bits, word))
    }

    /// The chunks that are split in one of the two cuts only, in ascending order.
    pub fn toggled_from<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = ChunkId> + 'a {
        self.split
            .iter()
            .zip(&other.split)
            .zip(0..)
            .flat_map(|((ours, theirs), word)| ids_in(ours ^ theirs, word))
    }

    /// Undoes the differences from an earlier cut but for those to `keep`, which is told if each is a split.
    pub(crate) fn keep_changes_from(&mut self, earlier: &Self, keep: impl Fn(ChunkId, bool) -> bool) {
        for word in 0..self.split.len() {
            for id in ids_in(self.split[word] ^ earlier.split[word], word as u32) {
                if !keep(id, self.is_split(id)) {
                    self.toggle(id);
                }
            }
        }
    }

    /// Splits as little as makes all chunks that touch, even at a corner, differ by at most one level.
    pub fn balance(&mut self, tree: &Tree) {
        // A chunk only ever forces coarser ones, which have lower ids, so one descending pass is enough.
        for word in (0..self.split.len()).rev() {
            let mut unvisited = u64::MAX;
            while self.split[word] & unvisited != 0 {
                let bit = (self.split[word] & unvisited).ilog2();
                unvisited = (1 << bit) - 1;
                for forced in tree.forced_by(word as u32 * 64 + bit) {
                    self.split(forced);
                }
            }
        }
    }
}

fn ids_in(bits: u64, word: u32) -> impl Iterator<Item = ChunkId> {
    let nonzero = |bits: u64| (bits != 0).then_some(bits);
    std::iter::successors(nonzero(bits), move |bits| nonzero(bits & (bits - 1)))
        .map(move |bits| word * 64 + bits.trailing_zeros())
}
