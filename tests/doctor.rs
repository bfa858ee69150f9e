//! The checks of a lab's computer, and the measurement of its delays.

use std::{io::Write, process::Stdio};

use serde_json::{Value, json};
use terragaze_tracker_doubles::{Double, Family};

use crate::{
    support::{Screen, Study},
    trackers::tracked_study,
};

fn study() -> Study {
    tracked_study(json!([{ "each_condition": [{ "flight": { "duration_s": 1 } }] }]))
}

fn check<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["checks"].as_array().unwrap().iter().find(|check| check["check"] == name).expect(name)
}

#[test]
fn doctor_measures_the_tracker_and_advises_on_each_failure() {
    let (study, screen, double) = (study(), Screen::start(), Double::start(Family::Tobii1, 60));
    let output = screen.output(study.command("doctor study --json --gaze tobii").envs(double.environment()));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1));
    // Xvfb has no refresh rate, and 60 Hz is slow for a tracker.
    for (name, status) in [
        ("refresh rate", "failed"),
        ("tracker", "ok"),
        ("tracker rate", "warning"),
        ("eyes", "ok"),
        ("clock", "ok"),
        ("lab profile", "warning"),
    ] {
        assert_eq!(check(&report, name)["status"], status, "{report}");
    }
    let rate_hz: f64 =
        check(&report, "tracker rate")["found"].as_str().unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!((rate_hz - 60.0).abs() < 2.0);
    assert!(
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .all(|check| (check["status"] == "ok") == check["advice"].is_null())
    );
    assert!(!study.path("study/sessions").exists());
}

#[test]
fn doctor_reports_a_missing_display_and_tracker_and_checks_the_rest() {
    let output = study().output("doctor study --json --gaze tobii");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(["display", "tracker"].map(|name| &check(&report, name)["status"]), ["failed"; 2]);
    assert!(check(&report, "disk")["found"].as_str().unwrap().contains("MB free"));
}

#[test]
fn the_patch_follows_keys_and_saccades_and_the_delays_reach_the_lab_profile() {
    let (study, screen, double) = (study(), Screen::start(), Double::start(Family::Gazepoint, 150));
    let mut command = study.command("doctor study --measure-delays --gaze");
    let mut doctor = screen.run(command.arg(double.gaze_argument()).stdin(Stdio::piped()));
    let corner = || screen.picture().get_pixel(5, 5)[0];
    doctor.wait_until("the patch shows", || corner() == 0 && screen.picture().get_pixel(5, 200)[0] > 100);
    for flip in 0..8 {
        if flip == 4 {
            screen.xdotool("key Return");
        }
        std::thread::sleep(std::time::Duration::from_millis(700));
        match flip {
            0..4 => drop(screen.xdotool("key space")),
            _ => double.look_at(Some([[0.3, 0.7][flip % 2], 0.5])),
        }
        doctor.wait_until("the patch flips", || corner() == [255, 0][flip % 2]);
    }
    screen.xdotool("key Return");
    doctor.0.stdin.take().unwrap().write_all(b"soon\n0.001\n290 310\n700, 720\n").unwrap();
    assert!(doctor.finish(|| ()).success());

    let lab = study.read_json("study/lab.json");
    let [display_ms, tracker_ms, total_ms] =
        ["display_delay_ms", "tracker_delay_ms", "eye_to_photon_ms"].map(|key| lab[key].as_f64().unwrap());
    assert!(
        total_ms == 710.0
            && display_ms < 300.0
            && display_ms + tracker_ms < total_ms
            && lab["distance_mm"] == 650.0,
        "{lab}"
    );
}
