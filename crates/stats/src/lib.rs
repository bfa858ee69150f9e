//! Estimators on plain slices.
//!
//! What the data leave undefined is `None`, and what they leave unbounded is infinite.

mod adaptive;
mod differencing;
mod estimate;
mod friedman;
mod group_d_prime;
mod holm;
mod mean;
mod normal;
mod quantile;
mod same_different;
mod search;
mod sums;
mod window;

pub use adaptive::{
    ProcedureError, QuestPlus, QuestPlusEstimate, QuestPlusGrid, Scale, Staircase, StaircaseRule,
};
pub use differencing::Differencing;
pub use estimate::{Estimate, serialize_unbounded};
pub use friedman::{Friedman, friedman};
pub use group_d_prime::{FEWEST_TO_RESAMPLE, group_d_prime};
pub use holm::holm;
pub use mean::{Mean, mean, mean_at_resolution};
pub use quantile::quantile;
pub use same_different::{LogLinear, PairCounts};
pub use window::{WindowCounts, WindowTest, WindowTrial};
