//! End-to-end tests of the `terragaze` binary.

mod commands;
mod doctor;
mod gaze_files;
mod live;
mod replay;
mod support;
mod trackers;
