//! A study as an eye-tracking BIDS data set.

mod dataset;
mod description;
mod error;
mod events;
mod folder;
mod labels;
mod physio;
mod runs;
mod subject;

pub use dataset::{Exported, Options, export};
pub use error::BidsError;
