//! Numbers the random effects, and places the variance parameters in Λ.

use nalgebra::DMatrix;

use super::{GlmmError, arrow::Arrow, design::RandomEffects};
use crate::whitening::Whitening;

/// Effects outside the largest group. The work grows with the cube of their number.
const MOST_CROSSED_EFFECTS: usize = 2000;
const MOST_EFFECTS_PER_ROW: usize = 30;

pub(super) struct Layout {
    /// The whitened predictors of a row's random effects, with a column for each row.
    pub z: DMatrix<f64>,
    /// For each entry of `z`, its effect.
    pub effects: Vec<u32>,
    pub effect_count: usize,
    pub shape: Arrow,
    /// For each row, where each pair of its effects is in `shape`.
    pub slots: Vec<u32>,
    /// The row and column in Λ of each variance parameter.
    pub free: Vec<(usize, usize)>,
    /// For each of those, its group's levels.
    pub levels: Vec<usize>,
    /// For each term, its first row in Λ and its whitening.
    pub terms: Vec<(usize, Whitening)>,
}

impl Layout {
    pub fn new(random: &[&RandomEffects], rows: usize) -> Result<Self, GlmmError> {
        let mut terms: Vec<_> =
            random.iter().map(|term| (0, Whitening::of_matrix(&term.effects.values))).collect();
        // Terms of one group share its levels, and the group with most effects comes first.
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for term in (0..random.len()).filter(|&term| terms[term].1.rank() > 0) {
            match groups.iter_mut().find(|group| random[group[0]].codes == random[term].codes) {
                Some(group) => group.push(term),
                None => groups.push(vec![term]),
            }
        }
        let width = |group: &[usize]| group.iter().map(|&term| terms[term].1.rank()).sum::<usize>();
        groups.sort_by_key(|group| std::cmp::Reverse(width(group) * random[group[0]].levels));
        let sizes: Vec<_> = groups.iter().map(|group| (width(group), random[group[0]].levels)).collect();
        let per_row: usize = sizes.iter().map(|size| size.0).sum();
        let effect_count: usize = sizes.iter().map(|(width, levels)| width * levels).sum();
        let (first_width, first_levels) = sizes.first().copied().unwrap_or_default();
        if per_row > MOST_EFFECTS_PER_ROW || effect_count - first_width * first_levels > MOST_CROSSED_EFFECTS
        {
            return Err(GlmmError(format!(
                "the model has too many random effects: the most is {MOST_EFFECTS_PER_ROW} for a row, and \
                 {MOST_CROSSED_EFFECTS} outside the largest group"
            )));
        }

        let (mut free, mut levels, mut first) = (Vec::new(), Vec::new(), 0);
        for &term in groups.iter().flatten() {
            let end = first + terms[term].1.rank();
            free.extend((first..end).flat_map(|column| (column..end).map(move |row| (row, column))));
            levels.resize(free.len(), random[term].levels);
            terms[term].0 = std::mem::replace(&mut first, end);
        }
        let (mut z, mut effects) = (Vec::new(), Vec::new());
        for row in 0..rows {
            let mut first_effect = 0;
            for (group, (width, levels)) in groups.iter().zip(&sizes) {
                for &term in group {
                    terms[term].1.append(|column| random[term].effects.values[(row, column)], &mut z);
                }
                let own = first_effect + random[group[0]].codes[row] as usize * width;
                effects.extend(own as u32..(own + width) as u32);
                first_effect += width * levels;
            }
        }
        let by_row = || effects.chunks_exact(per_row.max(1));
        let shape = Arrow::new(first_width, first_levels, effect_count, by_row());
        let mut slots = Vec::new();
        for row in by_row() {
            for (index, &later) in row.iter().enumerate() {
                slots.extend(
                    row[..=index].iter().map(|&earlier| shape.slot(later as usize, earlier as usize) as u32),
                );
            }
        }
        let z = DMatrix::from_vec(per_row, rows, z);
        Ok(Self { z, effects, effect_count, shape, slots, free, levels, terms })
    }

    pub fn lambda(&self, parameters: &[f64]) -> DMatrix<f64> {
        let mut lambda = DMatrix::zeros(self.z.nrows(), self.z.nrows());
        self.free.iter().zip(parameters).for_each(|(&place, &value)| lambda[place] = value);
        lambda
    }
}
