//! Finds the rows that fixed effects predict perfectly, and the coefficients that this leaves unbounded.
//!
//! In the limit those rows add nothing to the likelihood, so the others are fitted alone.

use nalgebra::{DMatrix, DVector};

use super::Link;
use crate::whitening::Whitening;

const SMALLEST_GAIN: f64 = 1e-10;
/// When Newton's method stops, a perfectly predicted row is this near a log-likelihood of 0, and more.
const PERFECT: f64 = 1e-7;
/// Of the largest part of a direction, a smaller share than this is rounding.
const ROUNDING: f64 = 1e-6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Limit {
    Finite,
    /// With its sign.
    Unbounded(f64),
    Undefined,
}

pub(super) struct Separation {
    /// Those that are left to fit.
    pub rows: Vec<usize>,
    pub limits: Vec<Limit>,
}

impl Separation {
    pub fn find(x: &DMatrix<f64>, counts: &[[f64; 2]]) -> Self {
        let whitening = Whitening::of_matrix(x);
        let mut columns: Vec<usize> = (0..x.ncols()).filter(|&column| whitening.keeps(column)).collect();
        let (rows, mut direction) = overlap(x, &columns, counts);
        let mut limits = vec![Limit::Undefined; x.ncols()];
        let mut open = Vec::new();
        if rows.len() < counts.len() {
            let rest = Whitening::of_matrix(&x.select_columns(&columns).select_rows(&rows));
            let is_open = |index: usize| {
                rest.aliases().column_iter().any(|alias| {
                    let size = |index: usize| alias[index].abs() * x.column(columns[index]).norm();
                    size(index) > ROUNDING * (0..columns.len()).map(size).fold(0.0, f64::max)
                })
            };
            open.extend((0..columns.len()).filter(|&index| is_open(index)).map(|index| columns[index]));
        }
        columns
            .iter()
            .filter(|column| !open.contains(column))
            .for_each(|&column| limits[column] = Limit::Finite);

        // A column that the separation does not need is not to blame, though the data say nothing of it.
        open.sort_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs()));
        for &suspect in &open {
            let others: Vec<usize> = columns.iter().copied().filter(|&column| column != suspect).collect();
            let without = overlap(x, &others, counts);
            if without.0 == rows {
                (columns, direction) = (others, without.1);
            }
        }
        for column in open.into_iter().filter(|&column| direction[column].abs() > 1e-3 * direction.amax()) {
            limits[column] = Limit::Unbounded(f64::INFINITY.copysign(direction[column]));
        }
        Self { rows, limits }
    }
}

/// The rows that these columns cannot predict perfectly, and how fast each column's part of η runs away.
fn overlap(x: &DMatrix<f64>, columns: &[usize], counts: &[[f64; 2]]) -> (Vec<usize>, DVector<f64>) {
    let chosen = x.select_columns(columns);
    let whitening = Whitening::of_matrix(&chosen);
    let white = chosen * whitening.coefficients();
    let [coefficients, last_step] = regress(Link::Logit, &white, counts, &vec![0.0; counts.len()]);
    let (eta, step) = (&white * coefficients, whitening.coefficients() * last_step);
    let mut direction = DVector::zeros(x.ncols());
    columns.iter().zip(&step).for_each(|(&column, step)| direction[column] = step * x.column(column).norm());

    let is_perfect = |row: usize| Link::Logit.fit(eta[row], counts[row]).log_lik > -PERFECT;
    let mut rows: Vec<usize> = (0..counts.len()).filter(|&row| !is_perfect(row)).collect();
    if rows.len() < counts.len() {
        // A far-out row may be all but certain under coefficients that the other rows pin down.
        let rest = Whitening::of_matrix(&white.select_rows(&rows));
        let free = &white * rest.aliases();
        let is_pinned = |row: usize| free.row(row).norm() <= ROUNDING * white.row(row).norm();
        rows = (0..counts.len()).filter(|&row| !is_perfect(row) || is_pinned(row)).collect();
    }
    (rows, direction)
}

/// Regression without random effects, on whitened columns: the coefficients, and Newton's last step.
pub(super) fn regress(
    link: Link,
    x: &DMatrix<f64>,
    counts: &[[f64; 2]],
    offsets: &[f64],
) -> [DVector<f64>; 2] {
    let fit = |coefficients: &DVector<f64>| {
        let eta = x * coefficients;
        let rows: Vec<_> =
            (0..counts.len()).map(|row| link.fit(eta[row] + offsets[row], counts[row])).collect();
        (rows.iter().map(|row| row.log_lik).sum::<f64>(), rows)
    };
    let [mut coefficients, mut step] = [(); 2].map(|()| DVector::zeros(x.ncols()));
    let (mut log_lik, mut rows) = fit(&coefficients);
    for _ in 0..200 {
        let slope = x.tr_mul(&DVector::from_iterator(rows.len(), rows.iter().map(|row| row.score)));
        let mut information = x.tr_mul(&x.map_with_location(|row, _, x| x * rows[row].curvature));
        information += DMatrix::identity(x.ncols(), x.ncols()) * 1e-15 * information.trace();
        let Some(factored) = information.cholesky() else { break };
        step = factored.solve(&slope);
        if step.dot(&slope) < SMALLEST_GAIN {
            break;
        }
        let floor = log_lik - 1e-12 * log_lik.abs();
        let mut tries =
            (0..30).map(|halvings| &coefficients + &step * 0.5f64.powi(halvings)).map(|at| (fit(&at), at));
        let Some(better) = tries.find(|(fit, _)| fit.0 >= floor) else { break };
        ((log_lik, rows), coefficients) = better;
    }
    [coefficients, step]
}
