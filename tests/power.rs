//! `power`.

use serde_json::json;

use crate::support::{Study, column, number, table};

#[test]
fn power_writes_a_table_and_a_plot_and_adds_no_session() {
    let pairs = json!({ "contrasts": [["gaze", "reference"]], "repeats": 6, "clip_s": 1 });
    let study = Study::small(json!([{ "forced_choice": pairs }]));
    let text = study.stdout("power study --participants 24,4 --runs 200");
    assert!(text.contains("d′ = 0.5") && text.contains("24 is the first size with 80% power"), "{text}");
    let rows = table(&study.text("study/power/power.csv"));
    assert_eq!(column(&rows, "participants"), ["4", "24"]);
    assert!(number(&rows[0], "different") < 0.5 && number(&rows[0], "different_error") > 0.01);
    assert!(study.text("study/power/power.svg").contains("Usable participants"));
    assert!(!study.path("study/sessions").exists());

    let blind = study.json("power study --participants 24 --observer blind --runs 400 -o blind");
    assert!(blind["rows"][0]["null"] == true && blind["rows"][0]["different"].as_f64() < Some(0.09));
    assert!(study.path("blind/power.svg").exists());

    study.assert_refused("power study --task pursuit", "it has forced choice");
    for wrong in
        ["--effect nan", "--runs 0", "--participants 1", "--task guessing", "--effect 1 --observer blind"]
    {
        assert_eq!(study.output(&format!("power study {wrong}")).status.code(), Some(2), "{wrong}");
    }
}
