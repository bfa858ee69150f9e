//! Benchmarks beside their peers.

pub mod terrain;
