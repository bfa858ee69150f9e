//! Raw binding to the C interface of the Tobii Pro SDK, versions 1.x and 2.x.
//!
//! Nothing of Tobii's is included or linked: [`Api::load`] opens the user's own copy. The two versions share
//! their functions, but differ in the layout of [`GazeData`] and in the numbers of their notifications.

mod api;
mod codes;
mod layout;

pub use api::{Api, Callback, LoadError, Subscribe, Unsubscribe};
pub use codes::*;
pub use layout::*;
