//! Estimators on plain slices.
//!
//! What the data leave undefined is `None`, and what they leave unbounded is infinite.

mod adaptive;
mod bootstrap;
mod differencing;
mod equivalence;
mod estimate;
mod forced_choice;
mod friedman;
mod glmm;
mod group_d_prime;
mod holm;
mod jackknife;
mod likelihood_ratio;
mod mean;
mod normal;
mod optimise;
mod point_process;
mod preference;
mod psychometric;
mod quantile;
mod ratings;
mod rm_anova;
mod same_different;
mod search;
mod sums;
mod whitening;
mod wilcoxon;
mod window;

pub use adaptive::{
    ProcedureError, QuestPlus, QuestPlusEstimate, QuestPlusGrid, Scale, Staircase, StaircaseRule,
};
pub use bootstrap::{Bootstrap, FEWEST_TO_RESAMPLE};
pub use differencing::{Differencing, DifferencingSummary};
pub use equivalence::{Tost, Verdict, tost};
pub use estimate::{ByName, Estimate, serialize_unbounded};
pub use forced_choice::{ChoiceCounts, ForcedChoice};
pub use friedman::{Friedman, friedman};
pub use glmm::{Column, Data, Factor, Formula, Glmm, GlmmError, Link, RandomComponent, WaldTest, is_success};
pub use group_d_prime::{GroupDPrime, group_d_prime, group_d_prime_at};
pub use holm::holm;
pub use jackknife::jackknifed_logistic;
pub use likelihood_ratio::LikelihoodRatio;
pub use mean::{Mean, mean, mean_at_resolution};
pub use point_process::{MalformedTrial, PointProcess, PointProcessFit, PressTrial, ReactionKernel};
pub use preference::{Disconnected, JodPrior, Preferences};
pub use psychometric::{
    Block, Psychometric, PsychometricError, PsychometricParameters, PsychometricTask, Sigmoid,
};
pub use quantile::quantile;
pub use ratings::{RatingPair, RatingTests};
pub use rm_anova::{RmAnova, rm_anova};
pub use same_different::{LogLinear, PairCounts};
pub use wilcoxon::{Wilcoxon, wilcoxon};
pub use window::{WindowCounts, WindowTest, WindowTrial};
