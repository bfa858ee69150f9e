//! Laplace's approximation to the marginal likelihood, with its exact gradient.
//!
//! With M = ZΛ and η = Xβ + Mu, it is ln p(y | û) − ½‖û‖² − ½ ln det(MᵀWM + I). The parameters are β, then
//! the entries of Λ. Λ's signs are free, so a variance of zero is an ordinary maximum and needs no bound.

use nalgebra::{DMatrix, DVector};

use super::{
    Link,
    arrow::{Arrow, Factored},
    layout::Layout,
    link::RowFit,
};
use crate::optimise::Likelihood;

/// The squared distance from the mode, in its standard deviations, at which the search ends.
const AT_MODE: f64 = 1e-17;
const MOST_STEPS: usize = 200;

pub(super) struct Laplace<'a> {
    link: Link,
    counts: &'a [[f64; 2]],
    offsets: &'a [f64],
    x: &'a DMatrix<f64>,
    layout: &'a Layout,
    shape: &'a Arrow,
    /// M's entries at each row's effects.
    m: DMatrix<f64>,
    /// The latest û, where the next search starts.
    mode: DVector<f64>,
    rows: Vec<RowFit>,
}

impl<'a> Laplace<'a> {
    pub fn new(
        link: Link,
        counts: &'a [[f64; 2]],
        offsets: &'a [f64],
        x: &'a DMatrix<f64>,
        layout: &'a Layout,
    ) -> Self {
        let (m, mode) = (layout.z.clone(), DVector::zeros(layout.effect_count));
        Self { link, counts, offsets, x, layout, shape: &layout.shape, m, mode, rows: Vec::new() }
    }

    /// The information about β with Λ held fixed.
    pub fn conditional_information(&mut self, at: &DVector<f64>) -> DMatrix<f64> {
        let columns = self.x.ncols();
        let Some(factored) = self.find_mode(at).and_then(|_| self.factor(|row| row.weight)) else {
            return DMatrix::identity(columns, columns);
        };
        let weighted = self.x.map_with_location(|row, _, x| x * self.rows[row].weight);
        let crossed: Vec<_> = weighted.column_iter().map(|column| self.gather(|row| column[row])).collect();
        let solved: Vec<_> = crossed.iter().map(|column| factored.solve(column.clone())).collect();
        self.x.tr_mul(&weighted) - DMatrix::from_fn(columns, columns, |a, b| crossed[a].dot(&solved[b]))
    }

    /// A row's effects, and M's entries there.
    #[inline]
    fn row(&self, row: usize) -> (&[u32], &[f64]) {
        let width = self.m.nrows();
        (&self.layout.effects[row * width..][..width], &self.m.as_slice()[row * width..][..width])
    }

    /// One entry of M times a vector.
    #[inline]
    fn spread(&self, row: usize, by_effect: &[f64]) -> f64 {
        let (effects, m) = self.row(row);
        effects.iter().zip(m).map(|(&effect, m)| m * by_effect[effect as usize]).sum()
    }

    /// Mᵀ times a vector.
    fn gather(&self, by_row: impl Fn(usize) -> f64) -> DVector<f64> {
        let mut sums = vec![0.0; self.layout.effect_count];
        for row in 0..self.counts.len() {
            let ((effects, m), value) = (self.row(row), by_row(row));
            effects.iter().zip(m).for_each(|(&effect, m)| sums[effect as usize] += m * value);
        }
        sums.into()
    }

    /// Factors MᵀWM + I.
    fn factor(&self, weight: impl Fn(&RowFit) -> f64) -> Option<Factored<'a>> {
        let (mut values, mut slots) = (self.shape.identity(), self.layout.slots.iter());
        for (row, fit) in self.rows.iter().enumerate() {
            let (m, weight) = (self.row(row).1, weight(fit));
            for later in 0..m.len() {
                for (earlier, &slot) in m[..=later].iter().zip(&mut slots) {
                    values[slot as usize] += weight * m[later] * earlier;
                }
            }
        }
        self.shape.factor(values)
    }

    /// Fits every row at these random effects, and returns the penalised log-likelihood.
    fn fit_rows(&mut self, fixed: &DVector<f64>, u: &DVector<f64>) -> f64 {
        let mut rows = std::mem::take(&mut self.rows);
        rows.clear();
        rows.extend(self.counts.iter().enumerate().map(|(row, &counts)| {
            self.link.fit(self.offsets[row] + fixed[row] + self.spread(row, u.as_slice()), counts)
        }));
        self.rows = rows;
        self.rows.iter().map(|row| row.log_lik).sum::<f64>() - u.norm_squared() / 2.0
    }

    /// By Newton's method. Returns the penalised log-likelihood at the mode, and its factored curvature.
    fn find_mode(&mut self, at: &DVector<f64>) -> Option<(f64, Factored<'a>)> {
        let columns = self.x.ncols();
        self.m = self.layout.lambda(&at.as_slice()[columns..]).tr_mul(&self.layout.z);
        let (fixed, mut u) = (self.x * at.rows(0, columns), self.mode.clone());
        let (mut height, mut last_distance) = (self.fit_rows(&fixed, &u), f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let factored = self.factor(|row| row.curvature)?;
            let slope = self.gather(|row| self.rows[row].score) - &u;
            let mut step = factored.solve(slope.clone());
            let distance = step.dot(&slope);
            // Where Newton's method stops gaining, rounding is all that is left.
            if distance < AT_MODE || (last_distance..1e-10).contains(&distance) {
                self.mode = u;
                return Some((height, factored));
            }
            last_distance = distance;
            let floor = height - 1e-11 * (1.0 + height.abs());
            height = (0..60).find_map(|halvings| {
                step *= if halvings == 0 { 1.0 } else { 0.5 };
                Some(self.fit_rows(&fixed, &(&u + &step))).filter(|&height| height >= floor)
            })?;
            u += step;
        }
        None
    }

    fn log_lik_and_gradient(&mut self, at: &DVector<f64>) -> Option<(f64, DVector<f64>)> {
        let (height, curvature) = self.find_mode(at)?;
        let expected = if self.link == Link::Logit { None } else { Some(self.factor(|row| row.weight)?) };
        let expected = expected.as_ref().unwrap_or(&curvature);
        let (inverse, width, count) = (expected.inverse(), self.m.nrows(), self.counts.len());

        // For each row, (MᵀWM + I)⁻¹ m at its effects, and the determinant's pull on its η through W.
        let (mut solved, mut pulls) = (vec![0.0; count * width], vec![0.0; count]);
        let mut slots = self.layout.slots.iter();
        for (row, fit) in self.rows.iter().enumerate() {
            let (m, solved) = (self.row(row).1, &mut solved[row * width..][..width]);
            for later in 0..width {
                for (earlier, &slot) in (0..=later).zip(&mut slots) {
                    solved[later] += inverse[slot as usize] * m[earlier];
                    solved[earlier] += if earlier < later { inverse[slot as usize] * m[later] } else { 0.0 };
                }
            }
            pulls[row] = -0.5 * fit.weight_slope * m.iter().zip(&*solved).map(|(m, x)| m * x).sum::<f64>();
        }

        // The mode moves with the parameters, and the determinant with it. One solve accounts for them all.
        let moved = curvature.solve(self.gather(|row| pulls[row]));
        let (mut along_eta, mut along_m) = (DVector::zeros(count), solved);
        for (row, fit) in self.rows.iter().enumerate() {
            along_eta[row] = fit.score + pulls[row] - fit.curvature * self.spread(row, moved.as_slice());
            for (&effect, slope) in self.row(row).0.iter().zip(&mut along_m[row * width..]) {
                let effect = effect as usize;
                *slope = along_eta[row] * self.mode[effect] + fit.score * moved[effect] - fit.weight * *slope;
            }
        }
        let along_m = DMatrix::from_vec(width, count, along_m);
        let along_lambda = self.layout.free.iter().map(|&(a, b)| self.layout.z.row(a).dot(&along_m.row(b)));
        let gradient: Vec<f64> = self.x.tr_mul(&along_eta).iter().copied().chain(along_lambda).collect();
        Some((height - expected.ln_determinant() / 2.0, gradient.into()))
    }
}

impl Likelihood for Laplace<'_> {
    fn evaluate(&mut self, at: &DVector<f64>) -> (f64, DVector<f64>) {
        self.log_lik_and_gradient(at).unwrap_or_else(|| (f64::NEG_INFINITY, DVector::zeros(at.len())))
    }
}
