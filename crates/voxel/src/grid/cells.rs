//! A set of cells.

use glam::UVec3;

use super::{Bricks, Mask};
use crate::Side;

pub type CellSet = Bricks<Mask>;

impl CellSet {
    #[inline(always)]
    pub fn contains(&self, cell: UVec3) -> bool {
        let (z, bit) = Mask::locate(cell);
        self.brick(self.place_of(cell)).0[z] & bit != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, cell: UVec3) {
        let (z, bit) = Mask::locate(cell);
        self.brick_mut(self.place_of(cell)).0[z] |= bit;
    }

    pub fn count(&self) -> u64 {
        self.places().map(|place| u64::from(self.brick(place).count())).sum()
    }

    /// Brick by brick.
    pub fn cells(&self) -> impl Iterator<Item = UVec3> {
        self.corners().flat_map(|(place, corner)| self.brick(place).cells().map(move |cell| corner + cell))
    }

    /// The cells whose neighbour to one side is not in the set.
    pub(crate) fn bare_towards(&self, side: Side) -> Self {
        let (mut bare, back) = (Self::new(self.size()), side.opposite());
        for (place, corner) in self.corners() {
            let next = self.beside(corner, side);
            if !(self.is_shared(place) && next.is_some_and(|next| self.table()[next] == self.table()[place]))
            {
                let (own, next) = (*self.brick(place), next.map_or(Mask::EMPTY, |next| *self.brick(next)));
                bare.put(place, &(own & !(own.moved(back) | next.spilled(back))));
            }
        }
        bare
    }

    /// How many faces of its cells have no cell next to them.
    pub fn faces(&self) -> u64 {
        Side::ALL.into_iter().map(|side| self.bare_towards(side).count()).sum()
    }

    /// With its cavities filled: the empty cells that no path through shared faces joins to the outside.
    pub fn sealed(&self) -> Self {
        let mut sealed = Self::new(self.size());
        let mut reached = Vec::new();
        for place in 0..self.table().len() {
            let corner = self.corner(place);
            let borders = Side::ALL.into_iter().filter(|&side| self.beside(corner, side).is_none());
            let rim = borders.fold(Mask::EMPTY, |rim, side| rim | Mask::FULL.spilled(side.opposite()));
            sealed.put(place, &Mask::FULL);
            if self.open(&mut sealed, place, rim) {
                reached.push(place);
            }
        }
        while let Some(place) = reached.pop() {
            let (corner, outside) = (self.corner(place), !*sealed.brick(place));
            for side in Side::ALL {
                if let Some(next) = self.beside(corner, side)
                    && self.open(&mut sealed, next, outside.spilled(side))
                {
                    reached.push(next);
                }
            }
        }
        sealed
    }

    /// Lets the outside into a brick at these cells, and says whether that opened any.
    fn open(&self, sealed: &mut Self, place: usize, entries: Mask) -> bool {
        let hollow = *sealed.brick(place) & !*self.brick(place);
        let mut opened = entries & hollow;
        if opened == Mask::EMPTY {
            return false;
        }
        while opened != hollow {
            let grown =
                Side::ALL.into_iter().fold(opened, |grown, side| (grown | grown.moved(side)) & hollow);
            match grown {
                _ if hollow == Mask::FULL => opened = hollow,
                grown if grown == opened => break,
                grown => opened = grown,
            }
        }
        sealed.put(place, &(*sealed.brick(place) & !opened));
        true
    }
}
