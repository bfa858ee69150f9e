//! The researcher's windows.

pub mod console;
