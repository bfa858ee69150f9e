//! Compiling the stand-in for Tobii's library.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::control::Control;

/// The display area that the stand-in reports.
pub const TOBII_MONITOR_MM: [f32; 2] = [528.0, 297.0];

pub(crate) fn build(major: u32, rate_hz: u32, control: &Control) -> PathBuf {
    compile(major, rate_hz, control.folder(), &control.state_path(), &control.requests_path())
}

/// A library that claims any major version, and whose tracker is not plugged in.
pub fn build_tobii_library(major: u32, folder: &Path) -> PathBuf {
    compile(major, 60, folder, &folder.join("state"), &folder.join("requests"))
}

fn compile(major: u32, rate_hz: u32, folder: &Path, state: &Path, requests: &Path) -> PathBuf {
    let library = folder.join("libtobii_research.so");
    let [width_mm, height_mm] = TOBII_MONITOR_MM;
    let status = Command::new("cc")
        .args(["-shared", "-fPIC", "-pthread", "-O1", "-Wall", "-o"])
        .arg(&library)
        .args([format!("-DMAJOR={major}"), format!("-DRATE_HZ={rate_hz}")])
        .args([format!("-DWIDTH_MM={width_mm}"), format!("-DHEIGHT_MM={height_mm}")])
        .args([format!("-DSTATE_PATH={state:?}"), format!("-DREQUESTS_PATH={requests:?}")])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/stand_ins/tobii.c"))
        .status()
        .expect("`cc` is installed");
    assert!(status.success(), "the Tobii stand-in does not compile");
    library
}
