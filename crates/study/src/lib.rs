//! Jobs on a whole study.

mod budget;
mod editing;
mod lock;
mod pop_room;
mod roster;
mod simulation;

pub use budget::{BudgetError, Rehearsal, Shared};
pub use editing::{EditError, check_editable, edit_protocol, replace_json};
pub use lock::{Lock, LockError};
pub use pop_room::pop_warnings;
pub use roster::{Roster, RosterError, Standing};
pub use simulation::{Simulated, simulate_study};
