//! The real sources against their stand-ins. Each test runs in a process of its own, for the environment and
//! the loaded SDK, and on a network of its own.
#![cfg(target_os = "linux")]

mod bench;
mod every_family;
mod gazepoint;
mod lsl;
mod tobii;
