//! Tests on real recordings, which belong to others and are not in the repository.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use terragaze_gaze::{Display, GazeFile, Label, Origin, TargetQuality};

use crate::kappa;

type Table = Vec<HashMap<String, String>>;

fn folder(name: &str) -> PathBuf {
    let root =
        std::env::var_os("TERRAGAZE_REFERENCE").expect("TERRAGAZE_REFERENCE names the reference folder");
    Path::new(&root).join("gaze").join(name)
}

fn parse(text: &[u8], delimiter: u8) -> Table {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .from_reader(text)
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn table(path: &Path, delimiter: u8) -> Table {
    parse(&std::fs::read(path).unwrap(), delimiter)
}

fn number(row: &HashMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
#[ignore = "reads the recordings in TERRAGAZE_REFERENCE"]
fn every_format_gives_the_expected_counts() {
    let expected = table(&folder("formats/expected.tsv"), b'\t');
    assert!(!expected.is_empty());
    for row in expected {
        let info = GazeFile::read(&folder("formats").join(&row["file"]), None).unwrap().info();
        let counts = [info.samples as f64, info.lost_samples as f64, info.rate_hz.round()];
        assert_eq!(
            counts,
            ["samples", "lost_samples", "rate_hz"].map(|column| number(&row, column)),
            "{row:?}"
        );
    }
}

#[test]
#[ignore = "reads the recordings in TERRAGAZE_REFERENCE"]
fn quality_equals_etdqualitizer() {
    let display = Display { size_px: [1920, 1080], size_mm: [528.0, 297.0], distance_mm: 650.0 };
    let reference = table(&folder("validation/reference.tsv"), b'\t');
    assert!(!reference.is_empty());
    for expected in reference.chunk_by(|a, b| a["file"] == b["file"]) {
        let path = folder("validation").join(&expected[0]["file"]);
        let rows = GazeFile::read_with(&path, display.into(), Origin::Centre).unwrap().quality().unwrap();
        let rows = parse(TargetQuality::to_csv(&rows).as_bytes(), b',');
        assert_eq!(rows.len(), expected.len());
        for (row, expected) in rows.iter().zip(expected) {
            assert_eq!(row["eye"], expected["eye"]);
            for column in expected.keys().filter(|&column| column != "file" && column != "eye") {
                assert!(
                    (number(row, column) - number(expected, column)).abs() < 1e-4,
                    "{column}: {row:?} {expected:?}"
                );
            }
        }
    }
}

/// The constants were fitted to these people, so this only guards against regressions. The figures to
/// quote come from `examples/events`, which leaves each participant out.
#[test]
#[ignore = "reads the recordings in TERRAGAZE_REFERENCE"]
fn classification_beats_the_reference_detectors() {
    let mut pairs = HashMap::<String, Vec<(Label, Label)>>::new();
    for path in folder("lund").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        let Some(stimulus) = name.strip_suffix(".csv").and_then(|name| name.split('_').nth(1)) else {
            continue;
        };
        let labels = GazeFile::read(&path, None).unwrap().classify().unwrap();
        for (label, row) in labels.into_iter().zip(table(&path, b',')) {
            let coded = Label::ALL[number(&row, "label_RA") as usize - 1];
            for group in [stimulus, "all"] {
                pairs.entry(group.into()).or_default().push((label, coded));
            }
        }
    }
    assert!(kappa(&pairs["all"], Label::Saccade) >= 0.85);
    for row in table(&folder("lund/reference_kappa.tsv"), b'\t').iter().filter(|row| row["labeller"] != "MN")
    {
        assert!(kappa(&pairs[&row["stimulus"]], Label::Fixation) > number(row, "kappa_fixation"), "{row:?}");
    }
}
