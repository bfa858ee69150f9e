//! Turns a design's columns into uncorrelated ones of mean square 1, and leaves out those that repeat others.
//!
//! A fit then neither depends on the predictors' units nor suffers when they are not centred.

use nalgebra::DMatrix;

/// A column of which less than this share is its own repeats earlier ones. It is R's tolerance.
const ALIASED: f64 = 1e-7;
const ROWS_PER_BLOCK: usize = 256;

pub(crate) struct Whitening {
    kept: Vec<usize>,
    /// Each new column as a sum of the original ones. It uses none after its own.
    mix: DMatrix<f64>,
    /// For each column that was left out, the sum of columns that is zero in every row.
    aliases: DMatrix<f64>,
}

impl Whitening {
    pub fn of<'a>(columns: usize, rows: impl Iterator<Item = impl IntoIterator<Item = &'a f64>>) -> Self {
        // The triangle of a QR decomposition has the design's lengths and angles, and can be built in blocks.
        let mut stack = DMatrix::zeros(columns + ROWS_PER_BLOCK, columns);
        let fold = |stack: &mut DMatrix<f64>| {
            if columns > 0 {
                *stack = stack.clone().qr().unpack_r().resize_vertically(columns + ROWS_PER_BLOCK, 0.0);
            }
        };
        let mut count = 0;
        for row in rows {
            for (column, &value) in row.into_iter().enumerate() {
                stack[(columns + count % ROWS_PER_BLOCK, column)] = value;
            }
            count += 1;
            if count % ROWS_PER_BLOCK == 0 {
                fold(&mut stack);
            }
        }
        fold(&mut stack);
        let design = stack.resize_vertically(columns, 0.0) / (count.max(1) as f64).sqrt();

        let (mut basis, mut mix) = (design.clone(), DMatrix::identity(columns, columns));
        let (mut kept, mut left_out) = (Vec::new(), Vec::new());
        for column in 0..columns {
            for &earlier in &kept {
                let overlap = basis.column(column).dot(&basis.column(earlier));
                for matrix in [&mut basis, &mut mix] {
                    let (mut this, earlier) = matrix.columns_range_pair_mut(column, earlier);
                    this.axpy(-overlap, &earlier, 1.0);
                }
            }
            let own = basis.column(column).norm();
            if own > ALIASED * design.column(column).norm() {
                basis.column_mut(column).unscale_mut(own);
                mix.column_mut(column).unscale_mut(own);
                kept.push(column);
            } else {
                left_out.push(column);
            }
        }
        Self { mix: mix.select_columns(&kept), aliases: mix.select_columns(&left_out), kept }
    }

    pub fn of_matrix(design: &DMatrix<f64>) -> Self {
        let row = |row| (0..design.ncols()).map(move |column| &design[(row, column)]);
        Self::of(design.ncols(), (0..design.nrows()).map(row))
    }

    pub fn rank(&self) -> usize {
        self.kept.len()
    }

    pub fn keeps(&self, column: usize) -> bool {
        self.kept.contains(&column)
    }

    /// Takes coefficients of the new columns to those of the original ones.
    pub fn coefficients(&self) -> &DMatrix<f64> {
        &self.mix
    }

    /// As columns, the changes of the original coefficients that change no row's prediction.
    pub fn aliases(&self) -> &DMatrix<f64> {
        &self.aliases
    }

    /// Appends the new columns of a row, whose original values `row` gives.
    #[inline]
    pub fn append(&self, row: impl Fn(usize) -> f64, to: &mut Vec<f64>) {
        let mixes = self.mix.as_slice().chunks_exact(self.mix.nrows().max(1)).zip(&self.kept);
        to.extend(mixes.map(|(mix, &own)| (0..=own).map(|column| mix[column] * row(column)).sum::<f64>()));
    }
}
