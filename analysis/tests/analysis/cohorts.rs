//! What is never pooled, and what is marked.

use tempfile::tempdir;
use terragaze_recording::{GazeKind, Header};

use crate::{
    assert_near, assert_warns,
    made_up::{COARSE, MadeUp},
    read, results, table,
};

type Change = fn(&mut Header);

#[test]
fn cohorts_protocols_and_worlds_are_analysed_apart() {
    let study = tempdir().unwrap();
    let changes: [Change; 7] = [
        |header| (header.gaze_source.kind, header.observer) = (GazeKind::Simulated, Some("blind".into())),
        |header| header.gaze_source.kind = GazeKind::File,
        |header| header.gaze_source.kind = GazeKind::Mouse,
        |header| header.pilot = true,
        |header| (header.protocol_hash, header.world_hash) = ("q".into(), "w".into()),
        |header| (header.protocol_hash, header.world_hash) = ("p".into(), "x".into()),
        |header| (header.protocol_hash, header.world_hash) = ("p".into(), "w".into()),
    ];
    for (presses, change) in changes.into_iter().enumerate() {
        let mut session = MadeUp::new(&format!("P{presses}"), 1);
        change(&mut session.header);
        session.flight(COARSE, &vec![1.0; presses]).save(study.path());
    }

    let results = results(study.path());
    let names: Vec<&str> = results.groups.iter().map(|group| group.name.as_str()).collect();
    assert_eq!(
        names,
        ["tracked-p-w", "tracked-p-x", "tracked-q-w", "tracked-pilot", "mouse", "file", "simulated-blind"]
    );
    for (group, presses) in results.groups.iter().zip((0..7).rev()) {
        assert_near(group.press_rates.summary[0].presses_per_min.value, 6.0 * f64::from(presses));
    }
    assert_eq!(
        results.groups.iter().map(|group| group.marks.len()).collect::<Vec<_>>(),
        [0, 0, 0, 1, 1, 1, 2]
    );
    assert_warns(&results, &["tracked-p-x", "another protocol or world"]);
    let trials = table(study.path(), "trials");
    assert_eq!(
        [&trials[1]["group"], &trials[1]["cohort"], &trials[4]["cohort"]],
        ["tracked-p-x", "tracked", "mouse"]
    );
    for file in ["report.html", "figures/mouse_press_rates.svg"] {
        assert!(read(study.path(), file).contains("The mouse stood in for gaze."), "{file}");
    }
}

#[test]
fn a_sound_study_has_no_warnings_and_each_flaw_names_its_session() {
    let study = tempdir().unwrap();
    MadeUp::new("a", 1).flight(COARSE, &[]).save(study.path());
    MadeUp::new("b", 2).flight(COARSE, &[]).save(study.path());
    assert_eq!(results(study.path()).warnings, [""; 0]);

    let flaws: [(&str, Change); 3] = [
        ("angles are nominal", |header| header.lab = None),
        ("no display delay", |header| header.lab.as_mut().unwrap().display_delay_ms = None),
        ("no tracker delay", |header| header.lab.as_mut().unwrap().tracker_delay_ms = None),
    ];
    for (number, (_, flaw)) in flaws.iter().enumerate() {
        let mut session = MadeUp::new(&format!("P{number}"), 1);
        flaw(&mut session.header);
        session.flight(COARSE, &[]).save(study.path());
    }
    let results = results(study.path());
    for (number, (words, _)) in flaws.iter().enumerate() {
        assert_warns(&results, &[words, &format!("(P{number})")]);
    }
    assert_warns(&results, &["orders were not used equally often"]);
}

#[test]
fn a_copied_session_is_counted_once() {
    let study = tempdir().unwrap();
    MadeUp::new("P1", 1).flight(COARSE, &[1.0, 2.0]).save_as(study.path(), Some("Copy of P1"));
    MadeUp::new("P1", 1).flight(COARSE, &[1.0]).save(study.path());
    let results = results(study.path());
    assert_near(results.groups[0].press_rates.summary[0].presses_per_min.value, 6.0);
    assert_warns(&results, &["Copy of P1", "already counted"]);
}
