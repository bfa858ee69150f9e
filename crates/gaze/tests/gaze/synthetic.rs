use terragaze_gaze::{Label, SyntheticGaze};

use crate::{DISPLAY, simulate};

#[test]
fn samples_depend_on_the_seed_and_not_on_how_they_are_drained() {
    let drain = |seed, step_us| {
        let mut gaze = SyntheticGaze::new(seed, DISPLAY, 600.0, 1000);
        let mut samples = Vec::new();
        (0..=6_000_000).step_by(step_us).for_each(|now_us| gaze.drain_until(now_us, &mut samples));
        samples
    };
    assert_eq!(drain(1, 1000).len(), 3600);
    assert!(drain(1, 1000) == drain(1, 2_000_000));
    assert!(drain(1, 1000) != drain(2, 1000));
}

#[test]
fn events_come_at_human_rates_and_stay_on_the_screen() {
    let truths = simulate(3, 250.0, 0.05, 120.0);
    let per_minute =
        |label| truths.chunk_by(|a, b| a.label == b.label).filter(|run| run[0].label == label).count() / 2;
    assert!((120..240).contains(&per_minute(Label::Saccade)));
    assert!((5..25).contains(&per_minute(Label::Blink)));
    assert!((15..60).contains(&per_minute(Label::Pursuit)));
    for position_px in truths.iter().filter_map(|truth| truth.position_px) {
        assert!((position_px - DISPLAY.centre_px()).abs().cmple(DISPLAY.centre_px()).all());
    }
}
