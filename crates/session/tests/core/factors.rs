//! Degraded gaze, and changes only in saccades.

use glam::Vec2;
use serde_json::{Value, json};
use terragaze_gaze::{Display, Eye, Sample};
use terragaze_recording::{FrameRow, Input, Record};

use crate::{FRAME_US, Script};

const SCREEN: Display = Display::NOMINAL;
const SACCADE_US: i64 = 3_000_000;
const BEFORE_PX: Vec2 = Vec2::new(500.0, 700.0);
const AFTER_PX: Vec2 = Vec2::new(1400.0, 700.0);

/// A flight with one saccade in it, tracked at 500 Hz and unsmoothed.
fn fly(mut condition: Value) -> Script {
    condition["name"] = json!("tested");
    condition["scheme"] = json!({ "gaze": { "fovea_deg": 2, "doubling_deg": 1.5 } });
    let steps = json!([{ "each_condition": [{ "flight": { "duration_s": 5 } }] }]);
    let world = json!({ "size_m": [512, 256, 512] });
    let mut script = Script::new(
        None,
        json!({ "conditions": [condition], "steps": steps, "world": world, "gaze": { "filter": { "smoothing_ms": 0 } } }),
    );
    while script.t_us < 5_000_000 {
        for t_us in (script.t_us - FRAME_US..script.t_us).step_by(2000) {
            let eye = Eye::at(Some(
                BEFORE_PX.lerp(AFTER_PX, ((t_us - SACCADE_US) as f32 / 60_000.0).clamp(0.0, 1.0)),
            ));
            script.session.handle(Input::Gaze(Sample {
                t_us,
                device_us: None,
                arrival_us: t_us,
                left: eye,
                right: eye,
            }));
        }
        script.frame(FRAME_US);
    }
    script
}

fn gaze_px(row: &FrameRow) -> Vec2 {
    Vec2::new(row.gaze_x_px, row.gaze_y_px)
}

fn frames(degradation: Value) -> Vec<FrameRow> {
    rows!(fly(json!({ "degrade_gaze": degradation })), Frame).into_iter().cloned().collect()
}

#[test]
fn latency_delays_the_schemes_gaze_by_just_that_much() {
    let arrival_us = |latency_ms: u32| {
        frames(json!({ "latency_ms": latency_ms }))
            .iter()
            .find(|row| row.gaze_x_px > 1000.0)
            .unwrap()
            .latch_us
    };
    assert_eq!(arrival_us(200) - arrival_us(0), 200_000);
}

#[test]
fn offset_and_noise_are_angles() {
    let shifted = gaze_px(&frames(json!({ "offset_deg": [3, 4] }))[0]);
    assert!(
        (SCREEN.angle_deg(shifted, BEFORE_PX) - 5.0).abs() < 0.02
            && shifted.x > BEFORE_PX.x
            && shifted.y < BEFORE_PX.y
    );

    let noisy = frames(json!({ "noise_deg": 0.5 }));
    let squares: Vec<f32> =
        noisy[..120].iter().map(|row| SCREEN.angle_deg(gaze_px(row), BEFORE_PX).powi(2)).collect();
    let per_axis_deg = (squares.iter().sum::<f32>() / 240.0).sqrt();
    assert!((0.4..0.6).contains(&per_axis_deg), "{per_axis_deg}");
}

#[test]
fn a_lower_rate_leaves_older_samples_but_the_log_keeps_them_all() {
    let script = fly(json!({ "degrade_gaze": { "rate_hz": 20 } }));
    let oldest_us = rows!(script, Frame).iter().filter_map(|row| row.gaze_age_us).max().unwrap();
    assert!((40_000..=52_000).contains(&oldest_us), "{oldest_us}");
    assert_eq!(rows!(script, Gaze).len(), 2500);
}

#[test]
fn a_pops_eccentricity_is_from_the_true_gaze() {
    let nearest_deg = |offset_deg: i32| {
        let script = fly(json!({ "degrade_gaze": { "offset_deg": [0, offset_deg] } }));
        let refinements = rows!(script, Pop).into_iter().filter(|pop| pop.to_level == 0 && pop.requested);
        refinements.filter_map(|pop| pop.eccentricity_deg).fold(0.0, f32::max)
    };
    // The scheme asks for the finest level only within 3.5° of the gaze that it is given.
    assert!(nearest_deg(0) <= 3.5 && nearest_deg(8) > 5.0);
}

#[test]
fn a_gate_lets_levels_change_only_around_the_saccade() {
    let times_us = |condition| {
        rows!(fly(condition), Pop).iter().map(|pop| pop.presented_us - FRAME_US).collect::<Vec<_>>()
    };
    let near_the_saccade = |t_us: &i64| (SACCADE_US..SACCADE_US + 150_000).contains(t_us);
    assert!(!times_us(json!({})).iter().all(near_the_saccade));
    for transition in
        [json!("swap"), json!({ "morph": { "duration_ms": 200 } }), json!({ "fade": { "duration_ms": 200 } })]
    {
        let gated = times_us(json!({ "only_in_saccades": {}, "transition": transition }));
        assert!(!gated.is_empty() && gated.iter().all(near_the_saccade), "{gated:?}");
    }
}
