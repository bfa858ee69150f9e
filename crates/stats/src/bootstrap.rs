//! Intervals from resampling whole participants.

use rand::Rng;
use statrs::distribution::ContinuousCDF;

use crate::{Estimate, mean::student, normal::phi};

/// With fewer people, even the range from the lowest to the highest is far from a 95% interval.
pub const FEWEST_TO_RESAMPLE: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bootstrap {
    pub resamples: usize,
    pub level: f64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { resamples: 1999, level: 0.95 }
    }
}

impl Bootstrap {
    /// A statistic of everyone, with its interval. The same generator state gives the same interval.
    pub fn interval<P>(
        &self,
        people: &[P],
        rng: &mut impl Rng,
        mut statistic: impl FnMut(&[&P]) -> Option<f64>,
    ) -> Estimate {
        self.intervals(people, rng, |sample| vec![statistic(sample)])[0]
    }

    /// Several statistics of the same resamples. There are no limits for fewer than
    /// [`FEWEST_TO_RESAMPLE`] people, or for a statistic that is undefined in over a tenth of the resamples.
    pub fn intervals<P>(
        &self,
        people: &[P],
        rng: &mut impl Rng,
        mut statistics: impl FnMut(&[&P]) -> Vec<Option<f64>>,
    ) -> Vec<Estimate> {
        let mut sample: Vec<&P> = people.iter().collect();
        let values = statistics(&sample);
        let mut draws = vec![Vec::new(); values.len()];
        for _ in 0..if people.len() < FEWEST_TO_RESAMPLE { 0 } else { self.resamples } {
            // Written out, because rand may change its own conversion between releases.
            sample.fill_with(|| &people[(rng.next_u64() % people.len() as u64) as usize]);
            for (draws, value) in draws.iter_mut().zip(statistics(&sample)) {
                draws.extend(value.filter(|value| !value.is_nan()));
            }
        }
        let estimate = |(value, draws): (Option<f64>, Vec<f64>)| {
            let limits = value.and_then(|_| self.limits(draws, people.len() as f64));
            Estimate { value, low: limits.map(|limits| limits[0]), high: limits.map(|limits| limits[1]) }
        };
        values.into_iter().zip(draws).map(estimate).collect()
    }

    fn limits(&self, mut draws: Vec<f64>, n: f64) -> Option<[f64; 2]> {
        if draws.is_empty() || draws.len() * 10 < self.resamples * 9 {
            return None;
        }
        draws.sort_by(f64::total_cmp);
        // Plain percentiles are as narrow as a z interval with the biased variance; this tail undoes both.
        let tail = phi(-(n / (n - 1.0)).sqrt() * student(n - 1.0).inverse_cdf((1.0 + self.level) / 2.0));
        let outside = ((tail * (draws.len() + 1) as f64) as usize).saturating_sub(1);
        Some([draws[outside], draws[draws.len() - 1 - outside]])
    }
}
