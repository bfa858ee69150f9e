//! Sessions in a real window, answered with real key events.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Screen, Study, column, number, reference};

fn rating() -> Value {
    json!({ "rating": { "name": "quality", "question": "Gut?", "low": "mäßig", "high": "очень" } })
}

#[test]
#[ignore = "plays the human recordings in TERRAGAZE_REFERENCE"]
fn quick_on_human_gaze_verifies_and_reaches_a_report() {
    let (study, screen) = (Study::quick(), Screen::start());
    let gaze = format!("file:{}", reference("gaze/lund").display());
    let mut session = screen.run(study.command("run study --participant P01 --gaze").arg(gaze));
    assert!(session.finish(|| screen.answer_anything()).success());

    assert_eq!(column(&study.log("P01", "trials"), "status"), ["completed"; 25]);
    let responses = study.log("P01", "responses");
    assert_eq!(
        HashSet::from_iter(column(&responses, "response")),
        HashSet::from(["pop", "rating", "different"])
    );
    let frames = study.log("P01", "frames");
    assert!(
        HashSet::<_>::from_iter(column(&frames, "gaze_state")).is_superset(&["fixation", "saccade"].into())
    );
    assert!(study.log("P01", "pops").len() > 100);
    study.json("replay study/sessions/P01 --verify");
    study.json("analyze study");
    assert!(study.text("study/results/report.html").contains("P01"));
}

#[test]
fn the_mouse_is_gaze_in_the_same_frame_and_keys_steer() {
    let study = Study::small(json!([{ "each_condition": [{ "roam": { "duration_s": 4 } }, rating()] }]));
    let screen = Screen::start();
    let mut session = screen.run(&mut study.command("run study --participant P01 --gaze mouse"));
    session.wait_until("it roams", || !study.log("P01", "frames").is_empty());
    screen.xdotool("mousemove 100 200 keydown e");
    assert!(session.finish(|| screen.answer_anything()).success());

    let header = study.read_json("study/sessions/P01/session.json");
    assert_eq!(
        (&header["display"]["size_px"], &header["gaze_source"]["kind"]),
        (&json!(Screen::SIZE_PX), &json!("mouse"))
    );
    let frames = study.log("P01", "frames");
    let moved = study.log("P01", "gaze").into_iter().find(|row| row["left_x_px"] == "100.0").unwrap();
    let next = frames.iter().find(|row| number(row, "latch_us") >= number(&moved, "t_us")).unwrap();
    assert!(
        (number(next, "gaze_x_px") - 100.0).abs() < 5.0 && (number(next, "gaze_y_px") - 200.0).abs() < 5.0
    );
    let last = frames.iter().rfind(|row| row["trial"] == "1").unwrap();
    assert!(number(last, "camera_y_m") > number(&frames[0], "camera_y_m") + 5.0);
    let inputs = study.log("P01", "inputs");
    assert_eq!(inputs.iter().filter(|row| row["key"] == "e").count(), 1, "auto-repeat is no press");
    study.json("replay study/sessions/P01 --verify");
}

#[test]
fn a_hidden_window_or_a_frozen_frame_repeats_the_trial_and_a_false_start_frees_its_id() {
    let study = Study::small(json!([{ "each_condition": [{ "flight": { "duration_s": 600 } }] }]));
    let screen = Screen::start();
    let mut session = screen.run(&mut study.command("run study --participant P01 --gaze simulated"));
    let showing = |trial: &str| study.log("P01", "frames").iter().any(|row| row["trial"] == trial);
    session.wait_until("the first trial", || showing("1"));
    screen.freeze(std::time::Duration::from_secs(4));
    session.wait_until("its repeat", || showing("2"));
    let window = screen.xdotool("search --name terragaze");
    screen.xdotool(&format!("windowunmap --sync {window} windowmap --sync {window}"));
    session.wait_until("its second repeat", || {
        screen.answer_anything();
        showing("3")
    });
    assert!(!session.finish(|| drop(screen.xdotool("key Escape y"))).success());
    assert_eq!(column(&study.log("P01", "trials"), "status"), ["stalled", "focus_lost", "interrupted"]);
    study.json("replay study/sessions/P01 --verify");

    study.assert_refused("run study --participant P01 --gaze mouse", "no display");
    assert!(study.path("study/false-starts/P01-1/gaze.csv").exists());
}

#[test]
fn after_a_kill_in_mid_trial_every_answer_is_on_disk_and_the_study_analyses() {
    let study = Study::small(json!([
        { "each_condition": [{ "flight": { "duration_s": 1 } }, rating()] },
        { "each_condition": [{ "flight": { "duration_s": 600 } }] },
    ]));
    let screen = Screen::start();
    let mut session = screen.run(&mut study.command("run study --participant P01 --gaze simulated"));
    session.wait_until("the fifth trial is under way", || {
        screen.answer_anything();
        study.log("P01", "frames").iter().any(|row| row["trial"] == "5")
    });
    session.0.kill().unwrap();
    session.0.wait().unwrap();

    assert_eq!(column(&study.log("P01", "trials"), "status"), ["completed"; 4]);
    let responses = study.log("P01", "responses");
    assert_eq!(column(&responses, "rating").iter().filter(|&&rating| rating == "5").count(), 2);
    study.json("replay study/sessions/P01 --verify");
    study.json("analyze study");
    assert_eq!(study.text("study/results/tables/ratings.csv").lines().count(), 3);
}
