//! Jobs on a whole study.

mod budget;
mod editing;
mod roster;
mod simulation;

pub use budget::{OutOfReach, Rehearsal};
pub use editing::{EditError, as_written, check_editable, edit_protocol, replace_json};
pub use roster::{Roster, RosterError};
pub use simulation::{Simulated, simulate_study};
