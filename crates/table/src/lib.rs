//! Delimited tables, as people and programs save them.
//!
//! [`Table`] holds a table whole. Readers of millions of rows build on the parts that it is made of.

mod cells;
mod error;
mod header;
mod number;
mod table;
mod text;

pub use cells::Cells;
pub use error::{Fault, FileError};
pub use header::{HeaderLine, header_candidates, is_summary_word, lines};
pub use number::{Numbers, Plain};
pub use table::{Table, label_key};
pub use text::{Text, read_text};
