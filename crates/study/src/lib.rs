//! Jobs on a whole study.

mod roster;
mod simulation;

pub use roster::{Roster, RosterError};
pub use simulation::{Simulated, simulate_study};
