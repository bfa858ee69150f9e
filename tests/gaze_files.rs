//! The `gaze` commands.

use crate::support::{Study, column, number, reference, table};

const SCREEN: &str = "--screen-px 1920x1080 --screen-mm 528x297 --distance-mm 650";

#[test]
fn a_plain_table_is_counted_and_labelled() {
    let study = Study::empty();
    let row = |sample: i32| match sample {
        400..450 => format!("{},,\n", 2 * sample),
        _ => format!("{},{},540\n", 2 * sample, 700 + 25 * (sample - 200).clamp(0, 20)),
    };
    std::fs::write(
        study.path("gaze.csv"),
        format!("t_ms,x_px,y_px\n{}", (0..600).map(row).collect::<String>()),
    )
    .unwrap();

    let info = study.json("gaze info gaze.csv");
    assert_eq!(
        ["samples", "lost_samples", "rate_hz"].map(|key| info[key].as_f64().unwrap()),
        [600.0, 50.0, 500.0]
    );
    let rows = table(&study.stdout(&format!("gaze classify gaze.csv {SCREEN}")));
    assert_eq!(
        [100, 210, 420].map(|sample| column(&rows, "label")[sample]),
        ["fixation", "saccade", "blink"]
    );
    assert_eq!(study.json(&format!("gaze classify gaze.csv {SCREEN}"))["label"][210], "saccade");
    study.assert_refused("gaze classify gaze.csv", "--screen-px");
    study.assert_refused(&format!("gaze quality gaze.csv {SCREEN}"), "no validation targets");
}

#[test]
#[ignore = "reads the recordings in TERRAGAZE_REFERENCE"]
fn quality_prints_the_reference_table() {
    let study = Study::empty();
    let expected = table(
        &std::fs::read_to_string(reference("gaze/validation/reference.tsv")).unwrap().replace('\t', ","),
    );
    let file = &expected[0]["file"];
    let path = reference("gaze/validation").join(file);
    let output = study.command(&format!("gaze quality --origin centre {SCREEN}")).arg(path).output().unwrap();
    let rows = table(&String::from_utf8(output.stdout).unwrap());
    assert_eq!(rows.len(), expected.iter().filter(|row| row["file"] == *file).count());
    for (row, expected) in rows.iter().zip(&expected) {
        assert_eq!((row.len() + 1, &row["eye"]), (expected.len(), &expected["eye"]));
        assert!(
            row.keys()
                .filter(|&key| key != "eye")
                .all(|key| (number(row, key) - number(expected, key)).abs() < 1e-3)
        );
    }
}
