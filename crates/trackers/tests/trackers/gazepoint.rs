//! What only a Gazepoint does.

use std::collections::HashMap;
use std::net::TcpListener;
use std::path::Path;

use glam::vec2;
use terragaze_tracker_doubles::{Double, Family, enter_network_namespace};
use terragaze_trackers::{TrackerError, TrackerEvent, TrackerOptions};

use crate::bench::{Bench, WINDOW, refusal, start};

#[test]
#[ignore = "reads the recordings in TERRAGAZE_REFERENCE"]
fn a_real_log_arrives_whole_from_broken_pieces() {
    if !enter_network_namespace() {
        return;
    }
    let root =
        std::env::var_os("TERRAGAZE_REFERENCE").expect("TERRAGAZE_REFERENCE names the reference folder");
    let log =
        std::fs::read_to_string(Path::new(&root).join("gaze/formats/gazepoint_opengaze_a.tsv")).unwrap();
    let (header, rows) = log.split_once('\n').unwrap();
    let rows: Vec<HashMap<_, _>> =
        rows.lines().map(|row| header.trim().split('\t').zip(row.split('\t')).collect()).collect();
    assert_eq!(rows.len(), 312);
    let element = |row: &HashMap<_, _>| {
        format!(
            "<REC {}/>",
            row.iter().map(|(name, value)| format!("{name}=\"{value}\" ")).collect::<String>()
        )
    };

    let double = Double::replay_gazepoint(rows.iter().map(element).collect(), 600);
    let mut bench = Bench::connect(double.gaze_argument(), &TrackerOptions::default()).unwrap();
    bench.disconnected();
    assert_eq!((bench.samples.len(), bench.events.len()), (rows.len(), 1));
    for (sample, row) in bench.samples.iter().zip(&rows) {
        let number = |name| row[name].parse::<f32>().unwrap();
        let best_px = WINDOW.position_px(vec2(number("BPOGX"), number("BPOGY")));
        assert!(sample.position_px().unwrap().distance(best_px) < 0.05, "record {}", row["CNT"]);
        assert_eq!(sample.left.distance_mm.is_some(), row["LPUPILV"] == "1");
        // The stand-in claims 3 MHz.
        assert_eq!(sample.device_us, Some(row["TIME_TICK"].parse::<i64>().unwrap() / 3));
    }
}

#[test]
fn a_damaged_record_is_a_gap_and_a_restarted_counter_is_not() {
    if !enter_network_namespace() {
        return;
    }
    let records = [
        r#"<REC CNT="8" TIME="2.0" BPOGX="0.5" BPOGY="0.5" BPOGV="1" NEW="?" />"#,
        r#"<REC CNT="9" TIME="2.1" BPOGX="0."#,
        r#"<UPDATE ID="OTHER" />"#,
        r#"<REC CNT="10" TIME="2.2" BPOGX="0.5" BPOGY="0.5" BPOGV="0" />"#,
        r#"<REC CNT="0" TIME="0.0" BPOGX="junk" BPOGY="0.5" BPOGV="1" />"#,
    ];
    let double = Double::replay_gazepoint(records.map(String::from).into(), 60);
    let mut bench = Bench::connect(double.gaze_argument(), &TrackerOptions::default()).unwrap();
    bench.disconnected();
    assert_eq!(bench.device_us(), [2_000_000, 2_200_000, 0]);
    let positions_px: Vec<_> = bench.samples.iter().map(|sample| sample.position_px()).collect();
    assert_eq!(positions_px, [Some(vec2(900.0, 450.0)), None, None]);
    assert!(matches!(bench.events[..], [(_, TrackerEvent::Gap { samples: Some(1) }), _]));
}

#[test]
fn calibration_uses_our_targets_and_logs_its_summary() {
    if !enter_network_namespace() {
        return;
    }
    let (double, mut bench) = Bench::start(Family::Gazepoint, 150);
    assert_eq!(bench.calibrate(), None);
    let summary = "calibration: mean error 12.5 px at 3 valid points";
    assert_eq!(bench.event_where(|_| true), TrackerEvent::Notice(summary.into()));
    let requests = double.requests().join("\n");
    assert!(requests.contains(r#"<SET ID="CALIBRATE_ADDPOINT" X="0.10000" Y="0.20000" />"#), "{requests}");
    assert!(!requests.contains(r#""CALIBRATE_SHOW" STATE="1""#));
}

#[test]
fn silence_ends_a_calibration() {
    if !enter_network_namespace() {
        return;
    }
    let (double, mut bench) = Bench::start(Family::Gazepoint, 150);
    double.stall();
    assert!(bench.calibrate().unwrap().contains("no samples"));
}

#[test]
fn the_wrong_server_and_impossible_options_are_refused() {
    if !enter_network_namespace() {
        return;
    }
    let plain = TrackerOptions::default();
    let mute = TcpListener::bind("127.0.0.1:0").unwrap();
    let argument = format!("gazepoint:{}", mute.local_addr().unwrap());
    assert!(refusal(&argument, &plain).to_string().contains("does not answer Open Gaze"));
    drop(mute);
    assert!(refusal(&argument, &plain).to_string().contains("start Gazepoint Control"));

    let double = start(Family::Gazepoint, 60);
    let fast = TrackerOptions { rate_hz: Some(150.0), ..plain.clone() };
    assert!(refusal(double.gaze_argument(), &fast).to_string().contains("runs at 60 Hz"));
    let saved = TrackerOptions { saved_calibration: Some(vec![1]), ..plain };
    assert!(matches!(refusal(double.gaze_argument(), &saved), TrackerError::Usage(_)));
}
