use glam::Vec2;
use terragaze_gaze::{Eye, Geometry, Origin, Quality, Sample, TargetQuality};

use crate::{DISPLAY, read};

#[test]
fn measures_a_known_pattern_for_each_eye() {
    // The corners of a square of 0.2°, 1° to the right of the target, then a lost sample.
    let at = |x_deg: f32, y_deg: f32| {
        let tan = Vec2::new(x_deg.to_radians().tan(), y_deg.to_radians().tan());
        Some((tan / DISPLAY.half_extent_tan() + 1.0) * DISPLAY.centre_px())
    };
    let points = [at(0.9, -0.1), at(1.1, -0.1), at(1.1, 0.1), at(0.9, 0.1), None];
    let sample =
        |(point, index): (_, i64)| Sample { t_us: index * 10_000, left: Eye::at(point), ..Sample::default() };
    let samples: Vec<Sample> = points.into_iter().zip(0..).map(sample).collect();

    let [left, right] = Quality::per_eye(&samples, DISPLAY.centre_px(), DISPLAY);
    let measured =
        [left.accuracy_deg, left.rms_s2s_deg, left.std_deg, left.bcea_deg2, left.effective_rate_hz];
    for (measured, expected) in measured.into_iter().zip([1.0, 0.2, 0.1414, 0.0955, 80.0]) {
        assert!((measured.unwrap() - expected).abs() < 2e-4, "{measured:?} is not {expected}");
    }
    assert!((left.data_loss_percent - 20.0).abs() < 1e-9);
    assert_eq!((right.accuracy_deg, right.std_deg, right.data_loss_percent), (None, None, 100.0));
    assert_eq!(Quality::per_eye(&[], Vec2::ZERO, DISPLAY)[0].effective_rate_hz, None);
}

const VALIDATION: &str = "timestamp,right_x,right_y,target_id,tar_x,tar_y\n\
                          0,-480,0,2,-480,0\n10,-480,0,2,-480,0\n20,5,5,-1,-1,-1\n30,,,1,0,0\n40,,,1,0,0\n";

#[test]
fn a_validation_file_gives_a_row_per_recorded_eye_and_target() {
    let rows = read(VALIDATION, DISPLAY.into(), Origin::Centre).unwrap().quality().unwrap();
    assert_eq!(
        TargetQuality::to_csv(&rows),
        "eye,target_id,accuracy,rms_s2s,std,bcea,data_loss,effective_frequency\n\
         right,1,,,,,100.000000,0.000000\n\
         right,2,0.000000,0.000000,0.000000,0.000000,0.000000,100.000000\n"
    );
}

#[test]
fn quality_says_what_it_lacks() {
    let only_pixels = Geometry { size_px: Some([1920, 1080]), ..Geometry::default() };
    for (text, given, origin, cause) in [
        (VALIDATION, DISPLAY.into(), Origin::TopLeft, "--origin centre"),
        (VALIDATION, only_pixels, Origin::Centre, "give --screen-mm WxH --distance-mm D,"),
        ("t_ms,x,y\n0,1,1\n", DISPLAY.into(), Origin::TopLeft, "no validation targets"),
    ] {
        let error = read(text, given, origin).unwrap().quality().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
