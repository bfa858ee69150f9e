//! The distribution of the delay from an event to the press that answers it.

use serde::Serialize;

use crate::{
    normal::{density, phi},
    search::peak,
};

/// Delays beyond this many standard deviations, two in a billion, are taken not to happen.
const REACH: f64 = 6.0;
const FEWEST_DELAYS: usize = 10;
/// The likelihood grows without limit as the shift nears the fastest delay.
const LARGEST_SHARE_OF_FASTEST: f64 = 0.9;

/// A shifted log-normal: ln(delay − shift) is normal with mean `mu` and standard deviation `sigma`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ReactionKernel {
    pub shift_s: f64,
    pub mu: f64,
    pub sigma: f64,
}

impl Default for ReactionKernel {
    /// A typical key press: a median of 450 ms.
    fn default() -> Self {
        Self { shift_s: 0.15, mu: 0.3f64.ln(), sigma: 0.35 }
    }
}

impl ReactionKernel {
    /// By maximum likelihood, from reactions to isolated, obvious events. `None` with fewer than ten
    /// positive delays, or if they are all the same.
    pub fn fit(delays_s: &[f64]) -> Option<Self> {
        let delays_s: Vec<f64> = delays_s.iter().copied().filter(|&delay_s| delay_s > 0.0).collect();
        if delays_s.len() < FEWEST_DELAYS {
            return None;
        }
        let with_shift = |shift_s: f64| {
            let logs = || delays_s.iter().map(|delay_s| (delay_s - shift_s).ln());
            let mu = logs().sum::<f64>() / delays_s.len() as f64;
            let variance = logs().map(|log| (log - mu).powi(2)).sum::<f64>() / delays_s.len() as f64;
            Self { shift_s, mu, sigma: variance.sqrt() }
        };
        let fastest_s = delays_s.iter().copied().fold(f64::INFINITY, f64::min);
        let mean_log_lik = |shift_s| {
            let Self { mu, sigma, .. } = with_shift(shift_s);
            -mu - sigma.ln()
        };
        Some(with_shift(peak(0.0, LARGEST_SHARE_OF_FASTEST * fastest_s, mean_log_lik).0))
            .filter(|kernel| kernel.sigma > 1e-9)
    }

    pub fn median_s(&self) -> f64 {
        self.shift_s + self.mu.exp()
    }

    /// Per second.
    pub fn density(&self, delay_s: f64) -> f64 {
        let late_s = delay_s - self.shift_s;
        if late_s > 0.0 { density((late_s.ln() - self.mu) / self.sigma) / (late_s * self.sigma) } else { 0.0 }
    }

    /// The share of reactions that have come by then.
    pub fn share_by(&self, delay_s: f64) -> f64 {
        let late_s = delay_s - self.shift_s;
        if late_s > 0.0 { phi((late_s.ln() - self.mu) / self.sigma) } else { 0.0 }
    }

    pub(super) fn longest_s(&self) -> f64 {
        self.shift_s + (self.mu + REACH * self.sigma).exp()
    }
}
