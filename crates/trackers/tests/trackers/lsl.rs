//! What only LSL does, against pylsl.

use std::thread::sleep;
use std::time::Duration;

use terragaze_tracker_doubles::{Double, Family, MarkerListener, enter_network_namespace, lsl_environment};
use terragaze_trackers::{Clock, MarkerOutlet, TrackerError, TrackerOptions};

use crate::bench::{Bench, refusal, set_environment, start};

#[test]
#[should_panic(expected = "its own network namespace")]
fn the_stand_ins_refuse_the_shared_network() {
    lsl_environment();
}

#[test]
fn a_stream_is_chosen_only_if_it_is_the_only_one() {
    if !enter_network_namespace() {
        return;
    }
    set_environment(lsl_environment());
    let plain = TrackerOptions::default();
    assert!(matches!(refusal("lsl", &plain), TrackerError::NotFound(_)));

    let first = Double::start(Family::Lsl, 60);
    let mut bench = Bench::connect("lsl", &plain).unwrap();
    bench.more_samples(1);
    assert!(bench.calibrate().unwrap().contains("its own software"));

    let second = Double::start(Family::Lsl, 120);
    let lists_both = |text: &str| text.contains("STANDIN-1") && text.contains("STANDIN-2");
    assert!(matches!(refusal("lsl", &plain), TrackerError::Ambiguous(text) if lists_both(&text)));
    assert!(matches!(refusal("lsl:other", &plain), TrackerError::NotFound(text) if lists_both(&text)));
    assert_eq!(Bench::connect(second.gaze_argument(), &plain).unwrap().source.info().rate_hz, Some(120.0));

    // The other stream must not be taken for the lost one.
    first.disconnect();
    bench.disconnected();
    let samples = bench.samples.len();
    sleep(Duration::from_secs(4));
    bench.drain();
    assert_eq!(bench.samples.len(), samples);
}

#[test]
fn a_stated_mapping_replaces_the_description() {
    if !enter_network_namespace() {
        return;
    }
    let double = start(Family::Lsl, 120);
    double.look_at(Some([600.0, 200.0]));
    let mapped = |text: &str| TrackerOptions { lsl_mapping: Some(text.into()), ..TrackerOptions::default() };
    assert!(refusal("lsl", &mapped("x=0,y=8,unit=px")).to_string().contains("7 `c7`"));

    let mut bench =
        Bench::connect("lsl", &mapped("right_x=c0,right_y=1,unit=px,origin=bottom-left")).unwrap();
    let sample = bench.sample_where(|_| true);
    assert_eq!(sample.left.position_px, None);
    assert!(sample.right.position_px.unwrap().distance(glam::vec2(500.0, 750.0)) < 0.01, "{sample:?}");
}

#[test]
fn markers_reach_pylsl_with_their_session_times() {
    if !enter_network_namespace() {
        return;
    }
    set_environment(lsl_environment());
    let clock = Clock::start();
    let outlet = MarkerOutlet::open("P07", clock).unwrap();
    let mut listener = MarkerListener::start();
    assert_eq!(listener.wait_for_stream(), "terragaze-P07");

    let now_us = clock.now_us();
    outlet.send(now_us - 10_000_000, "trial 1 start");
    outlet.send(now_us - 250_000, "trial 1 end: 5°");
    drop(outlet);
    let markers = listener.markers();
    assert_eq!(
        markers.iter().map(|marker| &marker.text).collect::<Vec<_>>(),
        ["trial 1 start", "trial 1 end: 5°"]
    );
    assert!((markers[1].stamp_s - markers[0].stamp_s - 9.75).abs() < 1e-4, "{markers:?}");
    assert!((0.249..1.25).contains(&markers[1].age_s), "{markers:?}");
}
