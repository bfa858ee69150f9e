//! End-to-end tests of the `terragaze` binary.

mod commands;
mod live;
mod replay;
mod support;
