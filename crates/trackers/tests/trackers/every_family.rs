//! What all trackers promise.

use std::thread::sleep;
use std::time::{Duration, Instant};

use glam::{Vec2, vec2, vec3};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use terragaze_gaze::Eye;
use terragaze_tracker_doubles::{Family, enter_network_namespace};
use terragaze_trackers::{Head, TrackerEvent};

use crate::bench::{Bench, TARGETS, eventually};

/// Makes a module for each check, with a test for each family.
macro_rules! for_families {
    ($families:tt: $($check:ident),+) => {
        $(for_families!(@check $check $families);)+
    };
    (@check $check:ident [$($name:ident = $family:ident),+]) => {
        mod $check {
            use super::*;
            $(#[test]
            fn $name() {
                if enter_network_namespace() {
                    $check(Family::$family);
                }
            })+
        }
    };
}

for_families!([tobii_1 = Tobii1, tobii_2 = Tobii2, gazepoint = Gazepoint, lsl = Lsl]:
    each_eye_is_placed_in_the_window_or_lost,
    a_stalled_consumer_loses_nothing,
    dropped_samples_are_counted,
    a_disconnection_is_reported_once_and_mended,
    silence_counts_as_a_disconnection
);

for_families!([tobii_1 = Tobii1, tobii_2 = Tobii2, gazepoint = Gazepoint]:
    the_head_is_located,
    a_calibration_paces_its_targets_and_can_fail,
    a_disconnection_ends_a_calibration,
    dropping_is_prompt_and_ends_calibration_mode
);

fn each_eye_is_placed_in_the_window_or_lost(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    let info = bench.source.info();
    assert!(info.detail.contains("STANDIN-1"), "{info:?}");
    assert_eq!((info.rate_hz, info.can_calibrate), (Some(150.0), family != Family::Lsl));

    double.look_at(Some([0.25, 0.75]));
    let is_there = |at: Option<Vec2>| at.is_some_and(|at| at.distance(vec2(400.0, 700.0)) < 2.5);
    let sample =
        bench.sample_where(|sample| is_there(sample.left.position_px) && is_there(sample.right.position_px));
    assert_eq!((sample.left.pupil_mm, sample.right.pupil_mm), (Some(3.0), Some(4.0)));
    for eye in [sample.left, sample.right] {
        assert_eq!(
            eye.distance_mm.map(|mm| (mm - 650.0).abs() < 1.0),
            (family != Family::Lsl).then_some(true)
        );
    }

    double.close_left_eye();
    let sample = bench.sample_where(|sample| sample.left == Eye::default());
    assert!(is_there(sample.right.position_px));
    double.look_at(None);
    bench.sample_where(|sample| [sample.left, sample.right] == [Eye::default(); 2]);
}

fn a_stalled_consumer_loses_nothing(family: Family) {
    let duration_s: u64 = 6;
    let (double, mut bench) = Bench::start(family, 1200);
    // Longer than the silence that counts as a disconnection.
    let stall_start_us = bench.clock.now_us();
    sleep(Duration::from_millis(1500));
    let (started, mut random) = (Instant::now(), StdRng::seed_from_u64(1));
    while bench.samples.len() < duration_s as usize * 1200 {
        assert!(started.elapsed().as_secs() < duration_s + 30, "only {} samples", bench.samples.len());
        bench.drain();
        sleep(Duration::from_millis(if random.random_bool(0.05) { random.random_range(50..800) } else { 8 }));
    }
    assert_eq!(double.missing_runs(&bench.device_us()), [0i64; 0]);
    assert_eq!(bench.events, []);

    // Neither the consumer's stalls nor the transport's may show in the times.
    let mid_stall_us = stall_start_us + 100_000..stall_start_us + 1_400_000;
    assert!(bench.samples.iter().any(|sample| mid_stall_us.contains(&sample.arrival_us)));
    let mut steps_us: Vec<_> = bench.samples.windows(2).map(|pair| pair[1].t_us - pair[0].t_us).collect();
    steps_us.sort();
    let median_step_us = steps_us[steps_us.len() / 2];
    assert!((median_step_us - 833).abs() <= 2, "steps of {median_step_us} µs");
    // Tobii and LSL send 3 ms after the stamp, and have clocks that can show it.
    let expected_us = if family == Family::Gazepoint { 0..1 } else { 1_000..10_000 };
    let least_delay_us = bench.samples.iter().map(|sample| sample.arrival_us - sample.t_us).min().unwrap();
    assert!(expected_us.contains(&least_delay_us), "a delay of {least_delay_us} µs");
}

fn dropped_samples_are_counted(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    double.drop_samples(7);
    assert_eq!(bench.event_where(|_| true), TrackerEvent::Gap { samples: Some(7) });
    bench.more_samples(5);
    assert_eq!(double.missing_runs(&bench.device_us()), [7]);
    assert_eq!(bench.events.len(), 1);
}

fn a_disconnection_is_reported_once_and_mended(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    // The longer outage outlasts several attempts to reconnect.
    for outage_ms in [100, 2_500] {
        double.disconnect();
        let cause = bench.disconnected();
        assert!(!cause.contains("no samples"), "noticed only by its silence");
        sleep(Duration::from_millis(outage_ms));
        bench.drain();
        assert!(matches!(bench.events.last(), Some((_, TrackerEvent::Disconnected { .. }))));
        double.reconnect();
        bench.reconnected();
        bench.more_samples(30);
    }
    assert_eq!(bench.events.len(), 4, "{:?}", bench.events);
    assert_eq!(double.missing_runs(&bench.device_us()).len(), 2);
}

fn silence_counts_as_a_disconnection(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    // The first ends on the same connection, and the second after it was given up.
    for outage_s in [0, 6] {
        double.stall();
        assert_eq!(bench.disconnected(), "no samples for 1 s");
        sleep(Duration::from_secs(outage_s));
        double.reconnect();
        bench.reconnected();
        bench.more_samples(30);
    }
    assert_eq!(bench.count(|event| matches!(event, TrackerEvent::Disconnected { .. })), 2);
    assert_eq!(double.missing_runs(&bench.device_us()).len(), 2);
}

fn the_head_is_located(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    let head = bench.source.head().unwrap();
    assert!(head.left.unwrap().abs_diff_eq(vec3(0.4, 0.5, 0.5), 1e-3), "{head:?}");
    assert!(head.right.unwrap().abs_diff_eq(vec3(0.6, 0.5, 0.5), 1e-3), "{head:?}");
    double.close_left_eye();
    eventually("one eye", || bench.source.head() == Some(Head { left: None, ..head }));
    double.disconnect();
    bench.disconnected();
    eventually("no eye", || bench.source.head() == Some(Head::default()));
}

fn a_calibration_paces_its_targets_and_can_fail(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    let asked_us = bench.clock.now_us();
    bench.source.calibrate(&TARGETS, 0.3);
    bench.source.calibrate(&TARGETS[..1], 0.3);
    assert_eq!(bench.calibrated(), None);
    let steps: Vec<_> =
        bench.events.iter().filter(|(_, event)| !matches!(event, TrackerEvent::Notice(_))).collect();
    assert_eq!(steps.len(), 4, "{steps:?}");
    for (index, (t_us, event)) in steps.into_iter().enumerate() {
        assert!(index == 3 || *event == TrackerEvent::Target { index });
        assert!(t_us - asked_us >= index as i64 * 400_000, "step {index} came too soon");
    }

    double.fail_calibrations(true);
    assert!(bench.calibrate().is_some());
    double.fail_calibrations(false);
    double.look_at(None);
    assert!(bench.calibrate().is_some());
    double.look_at(Some([0.5, 0.5]));
    assert_eq!(bench.calibrate(), None);
    assert_eq!(double.missing_runs(&bench.device_us()), [0i64; 0]);
}

fn a_disconnection_ends_a_calibration(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    bench.source.calibrate(&TARGETS, 2.0);
    bench.event_where(|event| *event == TrackerEvent::Target { index: 0 });
    double.disconnect();
    assert!(bench.calibrated().unwrap().contains("disconnected"));
    assert!(bench.calibrate().unwrap().contains("disconnected"));
    double.reconnect();
    bench.reconnected();
    assert_eq!(bench.calibrate(), None);
    assert_eq!(bench.count(|event| matches!(event, TrackerEvent::Calibrated { .. })), 3);
}

fn dropping_is_prompt_and_ends_calibration_mode(family: Family) {
    let (double, mut bench) = Bench::start(family, 150);
    bench.source.calibrate(&TARGETS, 60.0);
    bench.event_where(|event| *event == TrackerEvent::Target { index: 0 });
    let dropped_at = Instant::now();
    drop(bench);
    assert!(dropped_at.elapsed() < Duration::from_secs(2));
    let is_leaving =
        |request: &String| request == "leave" || request.contains(r#""CALIBRATE_START" STATE="0""#);
    eventually("the end of calibration mode", || double.requests().iter().any(is_leaving));
}
