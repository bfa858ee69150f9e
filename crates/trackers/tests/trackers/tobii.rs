//! What only a Tobii does.

use terragaze_tracker_doubles::{Family, TOBII_MONITOR_MM, build_tobii_library, enter_network_namespace};
use terragaze_trackers::{TrackerError, TrackerEvent, TrackerOptions};

use crate::bench::{Bench, refusal, set_environment, start};

#[test]
fn one_of_several_is_chosen_by_serial_or_address() {
    if !enter_network_namespace() {
        return;
    }
    let (double, options) = (start(Family::Tobii2, 120), TrackerOptions::default());
    double.add_second_tracker();
    let lists_both = |text: &str| text.contains("STANDIN-1") && text.contains("STANDIN-2");
    assert!(matches!(refusal("tobii", &options), TrackerError::Ambiguous(text) if lists_both(&text)));
    assert!(matches!(refusal("tobii:OTHER", &options), TrackerError::NotFound(text) if lists_both(&text)));
    assert!(matches!(refusal("tobii:tobii-prp://OTHER", &options), TrackerError::NotFound(_)));
    for choice in ["tobii:standin-2", "tobii:tobii-prp://STANDIN-2"] {
        let mut bench = Bench::connect(choice, &options).unwrap();
        bench.more_samples(1);
        let info = bench.source.info();
        assert_eq!(info.detail, "Stand-in STANDIN-2 at tobii-prp://STANDIN-2, firmware 0.1, SDK 2.1.0");
        assert_eq!(info.monitor_mm, Some(TOBII_MONITOR_MM));
    }
}

#[test]
fn an_unusable_sdk_is_explained() {
    if !enter_network_namespace() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let complaint = |sdk: &std::path::Path| {
        set_environment(vec![("TERRAGAZE_TOBII_SDK", sdk.into())]);
        refusal("tobii", &TrackerOptions::default()).to_string()
    };
    assert!(complaint(folder.path()).contains("neither a file nor a folder with libtobii_research.so"));
    let text_file = folder.path().join("notes.txt");
    std::fs::write(&text_file, "not a library").unwrap();
    assert!(complaint(&text_file).contains("cannot be loaded"));
    build_tobii_library(3, folder.path());
    assert!(complaint(folder.path()).contains("version 3.x"));
}

#[test]
fn an_absent_or_unlicensed_tracker_is_explained() {
    if !enter_network_namespace() {
        return;
    }
    let double = start(Family::Tobii1, 120);
    double.disconnect();
    assert!(refusal("tobii", &TrackerOptions::default()).to_string().contains("check its cable"));
    double.reconnect();
    double.refuse_licence();
    assert!(refusal("tobii", &TrackerOptions::default()).to_string().contains("licence (status 201)"));
}

#[test]
fn the_rate_and_the_calibration_survive_a_power_cut() {
    if !enter_network_namespace() {
        return;
    }
    let double = start(Family::Tobii2, 120);
    let at = |rate_hz| TrackerOptions { rate_hz: Some(rate_hz), ..TrackerOptions::default() };
    assert!(refusal("tobii", &at(90.0)).to_string().contains("only at 30, 120 Hz"));
    let mut bench = Bench::connect("tobii", &at(30.0)).unwrap();
    assert_eq!(bench.calibrate(), None);
    double.disconnect();
    bench.disconnected();
    double.reconnect();
    bench.reconnected();
    bench.more_samples(5);

    assert!(matches!(bench.device_us()[..], [.., before_us, last_us] if last_us - before_us == 33_333));
    assert_eq!(bench.source.info().rate_hz, Some(30.0));
    assert_eq!(
        double.requests(),
        [
            "enter",
            "collect 0.50 0.50",
            "collect 0.10 0.20",
            "collect 0.90 0.80",
            "compute",
            "leave",
            "apply 3 points"
        ]
    );
}

#[test]
fn a_calibration_can_be_saved_and_loaded() {
    if !enter_network_namespace() {
        return;
    }
    let (double, mut bench) = Bench::start(Family::Tobii1, 120);
    assert_eq!(bench.source.saved_calibration(), None);
    assert_eq!(bench.calibrate(), None);
    double.fail_calibrations(true);
    assert!(bench.calibrate().is_some());
    let saved = bench.source.saved_calibration();
    drop(bench);

    let loading = |saved_calibration| TrackerOptions { saved_calibration, ..TrackerOptions::default() };
    assert!(refusal("tobii", &loading(Some(b"junk".into()))).to_string().contains("saved calibration"));
    let bench = Bench::connect("tobii", &loading(saved.clone())).unwrap();
    assert_eq!(double.requests().last().unwrap(), "apply 3 points");
    assert_eq!(bench.source.saved_calibration(), saved);
}

#[test]
fn notifications_are_numbered_by_version() {
    if !enter_network_namespace() {
        return;
    }
    for family in [Family::Tobii1, Family::Tobii2] {
        let (double, mut bench) = Bench::start(family, 120);
        double.warn();
        assert_eq!(bench.event_where(|_| true), TrackerEvent::Notice("tracker warnings: too warm".into()));
    }
}
