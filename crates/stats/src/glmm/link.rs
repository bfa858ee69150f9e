//! From a linear predictor to the likelihood of a count.

use serde::Serialize;

use crate::normal::log_phi;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Link {
    #[default]
    Logit,
    Probit,
    Cloglog,
}

/// One row's log-likelihood, and its derivatives along the linear predictor.
#[derive(Clone, Copy, Default)]
pub(super) struct RowFit {
    pub log_lik: f64,
    pub score: f64,
    /// The negative second derivative.
    pub curvature: f64,
    /// The curvature's expected value, which lme4 puts in Laplace's determinant. They are equal for the logit.
    pub weight: f64,
    pub weight_slope: f64,
}

impl Link {
    #[inline]
    pub(super) fn fit(self, eta: f64, [successes, failures]: [f64; 2]) -> RowFit {
        // For a success and a failure: the log chance, the size of its slope, and the slope of that size.
        let ([log_yes, yes, yes_slope], [log_no, no, no_slope]) = match self {
            Self::Logit => {
                let small = (-eta.abs()).exp();
                let (likelier, log_likelier) = (1.0 / (1.0 + small), -(1.0 + small).ln());
                let (p, q) =
                    if eta > 0.0 { (likelier, small * likelier) } else { (small * likelier, likelier) };
                ([log_likelier + eta.min(0.0), q, -p * q], [log_likelier - eta.max(0.0), p, p * q])
            }
            Self::Probit => {
                let ((log_yes, yes), (log_no, no)) = (log_phi(eta), log_phi(-eta));
                ([log_yes, yes, -yes * (eta + yes)], [log_no, no, no * (no - eta)])
            }
            Self::Cloglog => {
                let hazard = eta.clamp(-700.0, 100.0).exp();
                let p = -(-hazard).exp_m1();
                let yes = hazard * (1.0 - p) / p;
                ([p.ln(), yes, yes * (1.0 - hazard - yes)], [-hazard, hazard, hazard])
            }
        };
        RowFit {
            log_lik: successes * log_yes + failures * log_no,
            score: successes * yes - failures * no,
            curvature: (failures * no_slope - successes * yes_slope).max(0.0),
            weight: (successes + failures) * yes * no,
            weight_slope: (successes + failures) * (yes_slope * no + yes * no_slope),
        }
    }

    /// The chance of a success.
    pub fn chance(self, eta: f64) -> f64 {
        if eta.is_infinite() { f64::from(eta > 0.0) } else { self.fit(eta, [1.0, 0.0]).log_lik.exp() }
    }
}
