//! The symmetric matrix over all random effects, which has the shape of an arrow.
//!
//! Levels of the largest group never share a row of data, so each has a panel of its own: its effects
//! against themselves and against those other effects that it meets. The other effects make a dense corner.
//! Eliminating the panels first fills in nothing outside that corner.

use std::ops::Range;

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

pub(super) struct Arrow {
    /// Effects per level of the largest group.
    width: usize,
    panels: Vec<Panel>,
    corner_start: usize,
    corner_size: usize,
}

struct Panel {
    start: usize,
    /// The effect in each row, rising; first the level's own.
    effects: Vec<usize>,
}

/// L D Lᵀ in the panels, with D on L's diagonal, and the Cholesky factor of what is left of the corner.
pub(super) struct Factored<'a> {
    shape: &'a Arrow,
    values: Vec<f64>,
    corner: Cholesky<f64, Dyn>,
}

impl Panel {
    fn column(&self, column: usize) -> Range<usize> {
        let start = self.start + column * self.effects.len();
        start..start + self.effects.len()
    }
}

impl Arrow {
    /// Each row lists its effects, rising. The first `width` of them are one of `levels` runs at the start.
    pub fn new<'a>(
        width: usize,
        levels: usize,
        effects: usize,
        rows: impl Iterator<Item = &'a [u32]>,
    ) -> Self {
        let mut met: Vec<Vec<usize>> =
            (0..levels).map(|level| (level * width..(level + 1) * width).collect()).collect();
        for row in rows.filter(|row| row.len() > width) {
            met[row[0] as usize / width].extend(row[width..].iter().map(|&effect| effect as usize));
        }
        let mut corner_start = 0;
        let panel = |mut effects: Vec<usize>| {
            effects.sort_unstable();
            effects.dedup();
            let start = corner_start;
            corner_start += width * effects.len();
            Panel { start, effects }
        };
        let panels = met.into_iter().map(panel).collect();
        Self { width, panels, corner_start, corner_size: effects - levels * width }
    }

    /// Where the entry of two effects that share a row of data is stored. `later` is not before `earlier`.
    pub fn slot(&self, later: usize, earlier: usize) -> usize {
        match self.panels.get(earlier / self.width) {
            Some(panel) => {
                panel.column(earlier % self.width).start
                    + panel.effects.partition_point(|&other| other < later)
            }
            None => self.corner_slot(later, earlier),
        }
    }

    fn corner_slot(&self, later: usize, earlier: usize) -> usize {
        let first = self.panels.len() * self.width;
        self.corner_start + (earlier - first) * self.corner_size + later - first
    }

    /// The same, for two rows of a panel.
    fn slot_in(&self, panel: &Panel, later: usize, earlier: usize) -> usize {
        if earlier < self.width {
            panel.column(earlier).start + later
        } else {
            self.corner_slot(panel.effects[later], panel.effects[earlier])
        }
    }

    pub fn identity(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.corner_start + self.corner_size.pow(2)];
        for panel in &self.panels {
            (0..self.width).for_each(|own| values[panel.column(own).start + own] = 1.0);
        }
        values[self.corner_start..].iter_mut().step_by(self.corner_size + 1).for_each(|value| *value = 1.0);
        values
    }

    /// `None` if rounding has left the matrix not positive definite.
    pub fn factor(&self, mut values: Vec<f64>) -> Option<Factored<'_>> {
        for panel in &self.panels {
            for own in 0..self.width {
                let (column, height) = (panel.column(own).start, panel.effects.len());
                let pivot = Some(values[column + own]).filter(|&pivot| pivot > 0.0)?;
                for earlier in own + 1..height {
                    let share = values[column + earlier] / pivot;
                    for later in earlier..height {
                        values[self.slot_in(panel, later, earlier)] -= share * values[column + later];
                    }
                    values[column + earlier] = share;
                }
            }
        }
        let corner =
            DMatrix::from_vec(self.corner_size, self.corner_size, values.split_off(self.corner_start));
        Some(Factored { shape: self, values, corner: corner.cholesky()? })
    }
}

impl Factored<'_> {
    /// Each panel's columns in order: the effects from the diagonal down, and their entries.
    fn columns(&self) -> impl DoubleEndedIterator<Item = (&[usize], &[f64])> {
        self.shape.panels.iter().flat_map(move |panel| {
            (0..self.shape.width)
                .map(move |own| (&panel.effects[own..], &self.values[panel.column(own)][own..]))
        })
    }

    pub fn ln_determinant(&self) -> f64 {
        self.columns().map(|(_, entries)| entries[0].ln()).sum::<f64>() + self.corner.ln_determinant()
    }

    pub fn solve(&self, mut x: DVector<f64>) -> DVector<f64> {
        for (effects, entries) in self.columns() {
            let own = x[effects[0]];
            effects.iter().zip(entries).skip(1).for_each(|(&effect, entry)| x[effect] -= entry * own);
        }
        let first = x.len() - self.shape.corner_size;
        self.corner.solve_mut(&mut x.rows_range_mut(first..));
        for (effects, entries) in self.columns().rev() {
            let later: f64 =
                effects.iter().zip(entries).skip(1).map(|(&effect, entry)| entry * x[effect]).sum();
            x[effects[0]] = x[effects[0]] / entries[0] - later;
        }
        x
    }

    /// The inverse's entries at the matrix's own slots, by Takahashi's recurrence.
    pub fn inverse(&self) -> Vec<f64> {
        let shape = self.shape;
        let mut inverse = vec![0.0; shape.corner_start];
        inverse.extend(self.corner.inverse().iter());
        for panel in &shape.panels {
            for own in (0..shape.width).rev() {
                let (column, height) = (panel.column(own).start, panel.effects.len());
                for row in (own..height).rev() {
                    let term = |other: usize| {
                        self.values[column + other]
                            * inverse[shape.slot_in(panel, row.max(other), row.min(other))]
                    };
                    let diagonal = if row == own { self.values[column + own].recip() } else { 0.0 };
                    inverse[column + row] = diagonal - (own + 1..height).map(term).sum::<f64>();
                }
            }
        }
        inverse
    }
}
