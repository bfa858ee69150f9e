//! The results folder.

use std::{fs, sync::Mutex};

use tempfile::tempdir;
use terragaze_analysis::analyze;
use terragaze_recording::GazeKind;

use crate::{
    made_up::{COARSE, FULL, MadeUp},
    read, results, table,
};

#[test]
fn stale_figures_go_and_a_users_files_stay() {
    let study = tempdir().unwrap();
    let mut mouse = MadeUp::new("m", 1);
    mouse.header.gaze_source.kind = GazeKind::Mouse;
    mouse.flight(COARSE, &[]).save(study.path());
    MadeUp::new("a", 1).flight(COARSE, &[]).save(study.path());
    results(study.path());
    let path = |file: &str| study.path().join("results").join(file);
    let theirs = ["figures/mouse_edited.svg", "tables/mine.csv", "notes.txt"];
    for file in theirs {
        fs::copy(path("figures/mouse_press_rates.svg"), path(file)).unwrap();
    }

    fs::remove_dir_all(study.path().join("sessions/m")).unwrap();
    results(study.path());
    assert!(
        !path("figures/mouse_press_rates.svg").exists() && path("figures/tracked_press_rates.svg").exists()
    );
    assert!(theirs.iter().all(|file| path(file).exists()));
}

#[test]
fn names_and_texts_stay_as_they_were_written() {
    let study = tempdir().unwrap();
    MadeUp::new("007", 1).flight(FULL, &[]).rate(FULL, 4).save(study.path());
    let results = results(study.path());
    let row = &table(study.path(), "frame_quality_by_participant")[0];
    assert_eq!([&row["participant"], &row["condition"]], ["007", "02"]);
    let report = fs::read_to_string(&results.report).unwrap();
    assert!(report.contains("Made &lt;b&gt;up") && report.contains("&lt;script&gt;good"));
    assert!(["<script", "<link", "<img", "src="].iter().all(|markup| !report.contains(markup)));
    assert!(report.contains(&read(study.path(), "figures/tracked_ratings.svg")));
}

#[test]
fn progress_rises_to_its_total() {
    let study = tempdir().unwrap();
    ["a", "b"].iter().for_each(|name| MadeUp::new(name, 1).save(study.path()));
    let calls = Mutex::new(Vec::new());
    analyze(study.path(), &|done, total| calls.lock().unwrap().push((done, total))).unwrap();
    assert_eq!(calls.into_inner().unwrap(), [(0, 3), (1, 3), (2, 3), (3, 3)]);
}

#[test]
fn the_manual_names_every_table_and_column() {
    let study = tempdir().unwrap();
    MadeUp::new("a", 1).save(study.path());
    results(study.path());
    let manual = include_str!("../../../docs/analysis.md");
    for file in read(study.path(), ".written").lines().filter_map(|file| file.strip_prefix("tables/")) {
        let text = read(study.path(), &format!("tables/{file}"));
        let columns = text
            .lines()
            .next()
            .unwrap()
            .split(',')
            .filter(|name| !name.ends_with("_low") && !name.ends_with("_high"));
        for name in columns.chain([file]) {
            assert!(manual.contains(&format!("`{name}`")), "{name} of {file}");
        }
    }
}
