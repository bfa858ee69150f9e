//! The likelihood of presses, given every event that could have caused them.

use std::ops::Range;

use nalgebra::{DMatrix, DVector};

use super::{PointProcess, PressTrial};
use crate::{optimise::Likelihood, sums::dot};

/// One participant's trials. Parameters are the coefficients, then the log of the false-alarm rate.
pub(super) struct Person {
    /// For each event, its row of the design.
    rows: Vec<f64>,
    columns: usize,
    /// For each event, the share of its reactions that would have been recorded.
    reach: Vec<f64>,
    /// For each press, the events that it may answer.
    causes: Vec<Range<usize>>,
    /// For each of those in turn, the kernel's density at the delay.
    densities: Vec<f64>,
    pub exposure_s: f64,
    /// Per event, and kept to save allocating them: its chance of being seen, and the slope of the
    /// log-likelihood along that chance.
    chances: Vec<f64>,
    slopes: Vec<f64>,
}

impl Person {
    /// `row` appends an event's row of the design.
    pub fn new(
        model: &PointProcess,
        trials: &[PressTrial],
        columns: usize,
        row: impl Fn(&PressTrial, usize, &mut Vec<f64>),
    ) -> Self {
        let (kernel, longest_s) = (model.kernel, model.kernel.longest_s());
        let (mut rows, mut reach, mut causes, mut densities) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut exposure_s = 0.0;
        for trial in trials {
            let mut order: Vec<usize> = (0..trial.events_s.len()).collect();
            order.sort_by(|&a, &b| trial.events_s[a].total_cmp(&trial.events_s[b]));
            order.iter().for_each(|&event| row(trial, event, &mut rows));
            let (events_s, first): (Vec<f64>, _) =
                (order.iter().map(|&at| trial.events_s[at]).collect(), reach.len());
            let share_by = |delay_s: f64| if delay_s > longest_s { 1.0 } else { kernel.share_by(delay_s) };
            reach.extend(events_s.iter().map(|t_s| share_by(trial.duration_s - t_s) - share_by(-t_s)));
            exposure_s += trial.duration_s;

            let mut presses_s = trial.presses_s.clone();
            presses_s.sort_by(f64::total_cmp);
            let until = |t_s: f64| events_s.partition_point(|&event_s| event_s < t_s);
            let mut ready_s = 0.0;
            for press_s in presses_s {
                if !(ready_s..=trial.duration_s).contains(&press_s) {
                    continue;
                }
                let near = until(press_s - longest_s)..until(press_s - kernel.shift_s);
                densities.extend(events_s[near.clone()].iter().map(|t_s| kernel.density(press_s - t_s)));
                causes.push(first + near.start..first + near.end);
                if model.dead_time_s > 0.0 {
                    ready_s = (press_s + model.dead_time_s).min(trial.duration_s);
                    exposure_s -= ready_s - press_s;
                    for event in near.start..until(ready_s) {
                        let t_s = events_s[event];
                        reach[first + event] -= share_by(ready_s - t_s) - share_by(press_s - t_s);
                    }
                }
            }
        }
        let (chances, slopes) = (vec![0.0; reach.len()], vec![0.0; reach.len()]);
        Self { rows, columns, reach, causes, densities, exposure_s, chances, slopes }
    }

    pub fn events(&self) -> usize {
        self.reach.len()
    }

    pub fn presses(&self) -> usize {
        self.causes.len()
    }

    fn each_press(&self) -> impl Iterator<Item = (Range<usize>, &[f64])> {
        self.causes
            .iter()
            .scan(&self.densities[..], |rest, events| Some((events.clone(), rest.split_off(..events.len())?)))
    }

    fn row(&self, event: usize) -> &[f64] {
        &self.rows[event * self.columns..][..self.columns]
    }
}

impl Likelihood for Person {
    fn evaluate(&mut self, at: &DVector<f64>) -> (f64, DVector<f64>) {
        let (coefficients, rate) = (&at.as_slice()[..self.columns], at[self.columns].exp());
        for (chance, row) in self.chances.iter_mut().zip(self.rows.chunks_exact(self.columns)) {
            let logit: f64 = row.iter().zip(coefficients).map(|(x, coefficient)| x * coefficient).sum();
            *chance = 1.0 / (1.0 + (-logit).exp());
        }
        let mut slopes = std::mem::take(&mut self.slopes);
        slopes.iter_mut().zip(&self.reach).for_each(|(slope, reach)| *slope = -reach);
        let mut log_lik = -rate * self.exposure_s - dot(&self.chances, &self.reach);
        let mut gradient = vec![0.0; self.columns + 1];
        gradient[self.columns] = -rate * self.exposure_s;
        for (events, densities) in self.each_press() {
            let intensity = rate + dot(&self.chances[events.clone()], densities);
            log_lik += intensity.ln();
            let inverse = intensity.recip();
            gradient[self.columns] += rate * inverse;
            slopes[events].iter_mut().zip(densities).for_each(|(slope, density)| *slope += density * inverse);
        }
        for ((row, chance), slope) in self.rows.chunks_exact(self.columns).zip(&self.chances).zip(&slopes) {
            let weight = slope * chance * (1.0 - chance);
            gradient.iter_mut().zip(row).for_each(|(sum, x)| *sum += weight * x);
        }
        self.slopes = slopes;
        (log_lik, gradient.into())
    }

    fn information(&mut self, at: &DVector<f64>) -> DMatrix<f64> {
        let (gradient, last) = (self.evaluate(at).1, self.columns);
        let mut information = DMatrix::zeros(last + 1, last + 1);
        let mut add_square = |weight: f64, values: &[f64]| {
            for (column, a) in information.as_mut_slice().chunks_exact_mut(last + 1).zip(values) {
                column.iter_mut().zip(values).for_each(|(sum, b)| *sum += weight * a * b);
            }
        };
        for (event, (chance, slope)) in self.chances.iter().zip(&self.slopes).enumerate() {
            add_square(-slope * chance * (1.0 - chance) * (1.0 - 2.0 * chance), self.row(event));
        }
        let (rate, mut rises) = (at[last].exp(), vec![0.0; last + 1]);
        for (events, densities) in self.each_press() {
            rises.fill(0.0);
            rises[last] = rate;
            for (event, density) in events.clone().zip(densities) {
                let weight = density * self.chances[event] * (1.0 - self.chances[event]);
                rises.iter_mut().zip(self.row(event)).for_each(|(rise, x)| *rise += weight * x);
            }
            add_square((rate + dot(&self.chances[events], densities)).powi(-2), &rises);
        }
        information[(last, last)] -= gradient[last];
        information
    }
}

impl Likelihood for Vec<Person> {
    fn evaluate(&mut self, at: &DVector<f64>) -> (f64, DVector<f64>) {
        let each = self.iter_mut().map(|person| person.evaluate(at));
        each.fold((0.0, DVector::zeros(at.len())), |sum, one| (sum.0 + one.0, sum.1 + one.1))
    }

    fn information(&mut self, at: &DVector<f64>) -> DMatrix<f64> {
        self.iter_mut().fold(DMatrix::zeros(at.len(), at.len()), |sum, person| sum + person.information(at))
    }
}
