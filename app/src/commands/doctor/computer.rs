//! The checks that need no window.

use std::{io::Write, path::Path, time::Instant};

use chrono::Datelike;
use terragaze_protocols::{LabProfile, Protocol};
use terragaze_stats::quantile;

use super::Finding;
use crate::lab;

/// Rounded up from recorded sessions; frames are counted at 144 Hz.
const BYTES_PER_SAMPLE: f64 = 130.0;
const OTHER_BYTES_PER_S: f64 = 60_000.0;
const FASTEST_TRACKER_HZ: f32 = 1200.0;
const LONGEST_SYNC_MS: f64 = 200.0;

pub fn lab_profile(lab: Option<&LabProfile>) -> Finding {
    let Some(LabProfile {
        screen_mm: [width, height], distance_mm, display_delay_ms, tracker_delay_ms, ..
    }) = lab
    else {
        return Finding::failed("lab profile", "none", &lab::how_to_make_one());
    };
    Finding::new("lab profile", format!("{width} x {height} mm at {distance_mm} mm")).warns_if(
        display_delay_ms.is_none() || tracker_delay_ms.is_none(),
        "It lacks the delays, so times will be flagged as uncorrected. Run doctor with --measure-delays.",
    )
}

pub fn clock() -> Finding {
    let tick = |_| {
        let start = Instant::now();
        std::iter::repeat_with(|| start.elapsed())
            .find(|elapsed| !elapsed.is_zero())
            .unwrap_or_default()
            .as_secs_f64()
            * 1e6
    };
    let (tick_us, now) = (quantile((0..101).map(tick), 0.5), chrono::Local::now());
    Finding::new("clock", format!("ticks every {tick_us:.2} µs; it is {}", now.format("%Y-%m-%d %H:%M %:z")))
        .fails_if(
            tick_us > 100.0,
            "That is too coarse for time stamps. Do not run sessions in a virtual machine.",
        )
        .warns_if(now.year() < 2027, "Sessions would get the wrong date. Set the computer's clock.")
}

pub fn disk(study: &Path, protocol: &Protocol, rate_hz: Option<f32>) -> Finding {
    let measure = || {
        let mut file = tempfile::tempfile_in(study)?;
        let start = Instant::now();
        file.write_all(&[b'\n'; 1 << 16])?;
        file.sync_data()?;
        std::io::Result::Ok((start.elapsed().as_secs_f64() * 1e3, fs4::available_space(study)? as f64 / 1e6))
    };
    let (sync_ms, free_mb) = match measure() {
        Ok(measured) => measured,
        Err(error) => {
            return Finding::failed(
                "disk",
                format!("cannot write in {}: {error}", study.display()),
                "Move the study to a folder of your own.",
            );
        }
    };
    let bytes_per_s = f64::from(rate_hz.unwrap_or(FASTEST_TRACKER_HZ)) * BYTES_PER_SAMPLE + OTHER_BYTES_PER_S;
    let session_mb = protocol.schedule(1).duration_s(protocol) * bytes_per_s / 1e6;
    Finding::new(
        "disk",
        format!(
            "{free_mb:.0} MB free for sessions of up to {session_mb:.0} MB; saving takes {sync_ms:.0} ms"
        ),
    )
    .fails_if(free_mb < 2.0 * session_mb, "Free some space, or move the study.")
    .warns_if(
        sync_ms > LONGEST_SYNC_MS,
        "Each trial waits this long for the last one. Keep the study on a local disk.",
    )
}
