//! The tracker's stream during the rehearsal.

use terragaze_protocols::LabProfile;
use terragaze_recording::{GazeRow, Record};
use terragaze_session::{Session, StreamCounts, StreamWatch};
use terragaze_stats::quantile;
use terragaze_trackers::SourceInfo;

use super::Finding;
use crate::lab;

const LOWEST_USEFUL_HZ: f64 = 110.0;
/// Far beyond any quartz clock, and beyond what arrival jitter can fake in a few seconds.
const LARGEST_CLOCK_DRIFT: f64 = 0.005;

pub fn findings(info: &SourceInfo, lab: Option<&LabProfile>, session: Option<&Session>) -> Vec<Finding> {
    let disagreement = lab.and_then(|lab| lab::disagreement(lab, info));
    let device = Finding::new("tracker", &info.detail)
        .fails_if(disagreement.is_some(), &disagreement.unwrap_or_default());
    let Some(session) = session else { return vec![device] };
    let rows: Vec<&GazeRow> = session
        .records
        .iter()
        .filter_map(|record| if let Record::Gaze(row) = record { Some(row) } else { None })
        .collect();
    let [first, _, .., last] = rows[..] else {
        return vec![
            device,
            Finding::failed(
                "tracker rate",
                "no samples came",
                "Check the cable, the licence and the tracker's own software.",
            ),
        ];
    };
    let limits = &session.header().protocol.gaze;
    let mut watch = StreamWatch::new(info.rate_hz, limits.late_ms);
    rows.iter().for_each(|&row| watch.push(&row.into()));
    let StreamCounts { samples, lost, gaps, .. } = watch.counts;

    let rate_hz = f64::from(samples - 1) * 1e6 / (last.t_us - first.t_us) as f64;
    let stated = info.rate_hz.map(|stated_hz| format!(", {stated_hz} Hz stated")).unwrap_or_default();
    let [median_ms, worst_ms] = [0.5, 0.99]
        .map(|share| quantile(rows.iter().map(|row| (row.arrival_us - row.t_us) as f64 / 1e3), share));
    let lost_percent = 100.0 * f64::from(lost) / f64::from(samples);
    let mut findings = vec![
        device,
        Finding::new("tracker rate", format!("{rate_hz:.1} Hz measured{stated}, {gaps} gaps"))
            .fails_if(
                info.rate_hz.is_some_and(|stated_hz| rate_hz < 0.95 * f64::from(stated_hz)),
                "Samples go missing. Use a USB 3 port or a cable of the tracker's own.",
            )
            .warns_if(
                rate_hz < LOWEST_USEFUL_HZ,
                "At this rate, detail lags saccades. Choose a higher one if the tracker has it.",
            ),
        Finding::new(
            "tracker delay",
            format!(
                "samples arrive {median_ms:.1} ms after their stamp, {worst_ms:.1} ms at the 99th percentile"
            ),
        )
        .fails_if(
            worst_ms > limits.late_ms,
            "That is over gaze.late_ms. Connect the tracker directly, and close other programs.",
        ),
        Finding::new("eyes", format!("{lost_percent:.0}% of samples without a position")).warns_if(
            lost_percent > limits.max_loss_percent,
            "Sit in front of the tracker, and keep sunlight off it.",
        ),
    ];
    findings.extend(clock_drift(&rows).map(|drift| {
        Finding::new("tracker clock", format!("runs {:+.0} parts per million from ours", drift * 1e6))
            .fails_if(
                drift.abs() > LARGEST_CLOCK_DRIFT,
                "Its stamps cannot be trusted. Restart the tracker; check an LSL sender's time stamps.",
            )
    }));
    findings
}

/// Compares the quickest arrival of the first third with that of the last.
fn clock_drift(rows: &[&GazeRow]) -> Option<f64> {
    let third = rows.len() / 3;
    let quickest = |rows: &[&GazeRow]| {
        rows.iter().filter_map(|row| Some((row.arrival_us - row.device_us?, row.arrival_us))).min()
    };
    let ((early_lag_us, early_us), (late_lag_us, late_us)) =
        (quickest(&rows[..third])?, quickest(&rows[rows.len() - third..])?);
    Some((early_lag_us - late_lag_us) as f64 / (late_us - early_us) as f64)
}
