//! The posterior on a grid: a coarse one finds the mass, and a fine one measures it.
//!
//! The grids and the reading of quantiles are psignifit's, so that intervals agree with published ones.

use super::{
    Block,
    model::{ETA, GAMMA, LAMBDA, Model, Scatter, THRESHOLD, WIDTH, chance, saturated_log_lik},
};

/// All overdispersions of a cell are computed together, and no grid has more.
const ETAS: usize = 20;
const FINE: [usize; 5] = [40, 40, 20, 20, ETAS];
const COARSE_WITH_GAMMA: [usize; 5] = [25, 30, 10, 10, 15];
const COARSE_WITHOUT_GAMMA: [usize; 5] = [30, 40, 10, 1, ETAS];
/// The fine grid reaches one step beyond the coarse points that hold this share of the mass.
const MASS_THAT_COUNTS: f64 = 1e-5;
/// A point this far below the peak in log density has two billionths of its mass.
const NEGLIGIBLE: f32 = 20.0;
/// A chance's logit is cut here, where 1 − chance is mostly rounding.
const LARGEST_LOGIT: f64 = 36.0;

/// Log densities, less the best that any curve could reach. That keeps them small enough for `f32`.
type Row = [f32; ETAS];

pub(super) struct Posterior {
    axes: [Vec<f64>; 5],
    /// The mass at each value of each axis.
    margins: [Vec<f64>; 5],
    /// The largest mass of a single point, likewise.
    largest: [Vec<f64>; 5],
    pub peak: [f64; 5],
}

impl Posterior {
    pub fn of(model: &Model) -> Self {
        let [least, most] = model.bounds[GAMMA];
        let steps = if least == most { COARSE_WITHOUT_GAMMA } else { COARSE_WITH_GAMMA };
        let coarse = Self::on_grid(model, model.bounds, steps, f64::NEG_INFINITY);
        let bounds = std::array::from_fn(|axis| {
            let (values, counts) = (&coarse.axes[axis], |mass: &f64| *mass >= MASS_THAT_COUNTS);
            let first = coarse.largest[axis].iter().position(counts).unwrap_or(0);
            let last = coarse.largest[axis].iter().rposition(counts).unwrap_or(values.len());
            [values[first.saturating_sub(1)], values[(last + 1).min(values.len() - 1)]]
        });
        // A lower bound on the fine grid's peak lets it drop hopeless points from the start.
        let nearest = std::array::from_fn(|axis| {
            let distance = |value: &f64| (value - coarse.peak[axis]).abs();
            let values = spread(bounds[axis], FINE[axis]).into_iter();
            values.min_by(|a, b| distance(a).total_cmp(&distance(b))).expect("an axis has a value")
        });
        Self::on_grid(model, bounds, FINE, model.log_density(nearest) - f64::from(NEGLIGIBLE))
    }

    fn on_grid(model: &Model, bounds: [[f64; 2]; 5], steps: [usize; 5], floor: f64) -> Self {
        let axes: [_; 5] = std::array::from_fn(|axis| spread(bounds[axis], steps[axis]));
        let (cells, best) = log_densities(model, &axes, floor);
        let mut margins = axes.each_ref().map(|values| vec![0.0; values.len()]);
        let (mut largest, mut peak) = (margins.clone(), bounds.map(|bounds| bounds[0]));
        // The trapezoid rule.
        let weight = |axis: usize, at: usize| if at == 0 || at + 1 == axes[axis].len() { 0.5 } else { 1.0 };
        for (cell, row) in &cells {
            let cell = cell.map(usize::from);
            let cell_weight: f64 = (0..ETA).map(|axis| weight(axis, cell[axis])).product();
            let (mut sum, mut most) = (0.0, 0.0f64);
            for (eta, &log_density) in row.iter().enumerate().filter(|(_, log)| **log > best - NEGLIGIBLE) {
                let mass = f64::from((log_density - best).exp()) * cell_weight * weight(ETA, eta);
                (sum, most) = (sum + mass, most.max(mass));
                margins[ETA][eta] += mass;
                largest[ETA][eta] = mass.max(largest[ETA][eta]);
                if log_density == best {
                    peak = std::array::from_fn(|axis| axes[axis][*cell.get(axis).unwrap_or(&eta)]);
                }
            }
            for (axis, &at) in cell.iter().enumerate() {
                margins[axis][at] += sum;
                largest[axis][at] = most.max(largest[axis][at]);
            }
        }
        let total: f64 = margins[ETA].iter().sum();
        margins.iter_mut().chain(&mut largest).flatten().for_each(|mass| *mass /= total);
        Self { axes, margins, largest, peak }
    }

    pub fn steps(&self) -> [f64; 5] {
        self.axes.each_ref().map(|values| values.get(1).map_or(0.0, |second| second - values[0]))
    }

    pub fn mean(&self, axis: usize) -> f64 {
        let first = self.axes[axis][0];
        first
            + self.axes[axis].iter().zip(&self.margins[axis]).map(|(x, mass)| (x - first) * mass).sum::<f64>()
    }

    pub fn quantile(&self, axis: usize, share: f64) -> f64 {
        let (values, mut below) = (&self.axes[axis], 0.0);
        for (at, mass) in self.margins[axis].iter().enumerate() {
            if below + mass >= share {
                let before = values[at.saturating_sub(1)];
                return before + (values[at] - before) * (share - below) / mass;
            }
            below += mass;
        }
        values[values.len() - 1]
    }
}

fn spread([least, most]: [f64; 2], steps: usize) -> Vec<f64> {
    if least == most {
        return vec![least];
    }
    (0..steps).map(|step| (least + (most - least) * step as f64 / (steps - 1) as f64).min(most)).collect()
}

/// The cells that may hold mass, each with its log density at every overdispersion, and the largest of all.
fn log_densities(model: &Model, axes: &[Vec<f64>; 5], floor: f64) -> (Vec<([u8; 4], Row)>, f32) {
    let priors: [Vec<f64>; 5] =
        std::array::from_fn(|axis| axes[axis].iter().map(|&value| model.log_prior(axis, value)).collect());
    let eta_priors: Row =
        std::array::from_fn(|eta| priors[ETA].get(eta).map_or(f32::NEG_INFINITY, |&prior| prior as f32));
    let least_chance = axes[GAMMA][0];
    let tables: Vec<_> =
        model.blocks.iter().map(|block| Table::new(block, &axes[ETA], least_chance)).collect();
    let floor = (floor - model.blocks.iter().map(saturated_log_lik).sum::<f64>()) as f32;
    let (mut cells, mut best, mut rises) = (Vec::new(), f32::NEG_INFINITY, Vec::new());
    let pairs =
        |a: usize, b: usize| (0..axes[a].len()).flat_map(move |i| (0..axes[b].len()).map(move |j| (i, j)));
    for (threshold, width) in pairs(THRESHOLD, WIDTH) {
        let widths = |block: &Block| (block.level - axes[THRESHOLD][threshold]) / axes[WIDTH][width];
        rises.clear();
        rises.extend(model.blocks.iter().map(|block| model.sigmoid.rise(widths(block))));
        for (lambda, gamma) in pairs(LAMBDA, GAMMA) {
            let cell = [threshold, width, lambda, gamma];
            let prior: f64 = (0..ETA).map(|axis| priors[axis][cell[axis]]).sum();
            let mut row = eta_priors.map(|eta_prior| eta_prior + prior as f32);
            for (table, &rise) in tables.iter().zip(&rises) {
                table.add_to(&mut row, chance(rise, axes[LAMBDA][lambda], axes[GAMMA][gamma]));
            }
            let highest = row.iter().fold(f32::NEG_INFINITY, |a, &b| if b > a { b } else { a });
            best = best.max(highest);
            if highest > floor.max(best - NEGLIGIBLE) {
                cells.push((cell.map(|index| index as u8), row));
            }
        }
    }
    (cells, best)
}

/// One block's log-likelihood at every overdispersion, against the logit of the chance of a success.
///
/// The four other parameters act only through that chance, so a few hundred rows stand in for a
/// log-gamma at each of a million points.
struct Table {
    first_logit: f64,
    rows_per_logit: f64,
    rows: Vec<Row>,
}

impl Table {
    fn new(block: &Block, etas: &[f64], least_chance: f64) -> Self {
        // A cubic's error grows with the trials and the fourth power of the step. This keeps it near 0.001.
        let step = (0.3 / f64::from(block.trials)).powf(0.25).min(0.5);
        let first_logit = logit(least_chance) - step;
        let scatters: Vec<Scatter> = etas.iter().map(|&eta| Scatter::new(block, eta)).collect();
        let best = saturated_log_lik(block);
        let row = |index: usize| {
            let odds = (first_logit + index as f64 * step).exp();
            let chances = [odds / (1.0 + odds), 1.0 / (1.0 + odds)];
            std::array::from_fn(|eta| {
                scatters.get(eta).map_or(0.0, |scatter| (scatter.log_lik(chances) - best) as f32)
            })
        };
        let rows = (0..((LARGEST_LOGIT - first_logit) / step) as usize + 4).map(row).collect();
        Self { first_logit, rows_per_logit: 1.0 / step, rows }
    }

    /// By Lagrange's cubic through the four nearest rows.
    #[inline]
    fn add_to(&self, sums: &mut Row, chance: f64) {
        let place = (logit(chance) - self.first_logit) * self.rows_per_logit;
        let index = (place as usize).max(1);
        let t = (place - index as f64) as f32;
        let (outer, inner) = (t * (t - 1.0) / 6.0, (t + 1.0) * (t - 2.0) / 2.0);
        let weights = [-outer * (t - 2.0), inner * (t - 1.0), -inner * t, outer * (t + 1.0)];
        let rows = &self.rows[index - 1..index + 3];
        for (eta, sum) in sums.iter_mut().enumerate() {
            *sum += (weights[0] * rows[0][eta] + weights[1] * rows[1][eta])
                + (weights[2] * rows[2][eta] + weights[3] * rows[3][eta]);
        }
    }
}

fn logit(chance: f64) -> f64 {
    (chance / (1.0 - chance).max(0.0)).ln().clamp(-LARGEST_LOGIT, LARGEST_LOGIT)
}
