//! Procedures that choose the next stimulus from the answers so far.
//!
//! They run inside the session core, so they use `libm` and a fixed order of sums: every platform gets the same bits.

mod quest_plus;
mod staircase;

pub use quest_plus::{QuestPlus, QuestPlusEstimate, QuestPlusGrid, Scale};
pub use staircase::{Staircase, StaircaseRule};

/// What is wrong with a grid or a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProcedureError(&'static str);

fn require(holds: bool, otherwise: &'static str) -> Result<(), ProcedureError> {
    holds.then_some(()).ok_or(ProcedureError(otherwise))
}
