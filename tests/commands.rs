//! The commands that need no window.

use std::fs;

use serde_json::json;

use crate::support::{Study, column, table};

#[test]
fn the_demo_reaches_a_report_without_a_display() {
    let study = Study::empty();
    study.stdout("demo");
    let report = study.text("terragaze-demo/results/report.html");
    assert!(report.contains("<svg") && report.to_lowercase().contains("simulated"));
    assert!(study.path("terragaze-demo/sessions/sim-008/session.json").exists());
}

#[test]
fn check_passes_warnings_and_refuses_mistakes() {
    let study = Study::quick();
    let checked = study.json("check study");
    assert!(!checked["warnings"].as_array().unwrap().is_empty());
    assert_eq!(checked["trials"], 25);

    study.edit(|protocol| protocol["view"]["hysterisis"] = json!(0.1));
    study.assert_refused("check study", "did you mean `hysteresis`?");
    study.assert_refused("check elsewhere", "holds no protocol.json");
    assert_eq!(study.output("check").status.code(), Some(2));
}

#[test]
fn new_never_overwrites_a_protocol() {
    let study = Study::quick();
    let before = study.text("study/protocol.json");
    study.assert_refused("new study", "exists already");
    assert_eq!(study.text("study/protocol.json"), before);
    assert_eq!(study.read_json("study/protocol.schema.json")["title"], "Protocol");
}

#[test]
fn sessions_follow_the_plan_and_a_replacement_inherits_the_vacated_order() {
    let study = Study::quick();
    let orders = study.stdout("plan study --participants 4 --orders");
    assert!(orders.starts_with("participant,position,condition\n1,1,distance\n1,2,gaze\n1,3,reference\n"));

    study.json("simulate study --participants 3");
    fs::write(study.path("study/sessions/sim-002/events.csv"), "t_us,event\n0,started\n").unwrap();
    study.json("simulate study --participants 2");
    let plan = table(&study.stdout("plan study --participants 4"));
    for (participant, slot) in [("sim-001", "1"), ("sim-004", "2"), ("sim-005", "4")] {
        let planned: Vec<_> = plan.iter().filter(|row| row["participant"] == slot).cloned().collect();
        let shown = study.log(participant, "trials");
        for name in ["trial", "task", "condition", "second_condition", "path", "scale"] {
            assert_eq!(column(&shown, name), column(&planned, name), "{participant} {name}");
        }
    }
}

#[test]
fn the_worlds_hash_does_not_depend_on_the_threads_or_the_back_end() {
    let study = Study::quick();
    let [one, two] =
        [1, 2].map(|threads| study.json(&format!("bake study --force --backend cpu --threads {threads}")));
    assert_eq!(
        (&one["hash"], &one["triangles"], &two["baked"]),
        (&two["hash"], &two["triangles"], &json!(true))
    );
    let gpu = study.json("bake study --force --backend gpu");
    assert_eq!((&gpu["hash"], &gpu["backend"]), (&one["hash"], &json!("gpu")));
    let found = study.json("bake study --export part.obj --level 1 --region 64,64,0,0");
    let faces = study.text("part.obj").lines().filter(|line| line.starts_with("f ")).count();
    assert!(
        found["baked"] == false && found["export"]["triangles"] == faces && (1000..10_000).contains(&faces)
    );
    study.edit(|protocol| protocol["world"]["seed"] = json!(2));
    assert_ne!(study.json("bake study")["hash"], one["hash"]);
}

#[test]
fn the_same_seed_simulates_the_same_bytes() {
    let bytes = |seed: u32| {
        let study = Study::quick();
        study.json(&format!("simulate study --participants 2 --seed {seed}"));
        ["session.json", "gaze.csv", "pops.csv", "responses.csv"]
            .map(|file| study.text(&format!("study/sessions/sim-002/{file}")))
    };
    assert!(bytes(7) == bytes(7));
    assert!(bytes(7)[3] != bytes(8)[3]);
}

#[test]
fn run_refuses_before_it_opens_a_window() {
    let study = Study::quick();
    study.json("simulate study --participants 1");
    study.assert_refused("run study --participant SIM-001 --gaze mouse", "never overwritten");
    study.assert_refused("run study --participant ../P01 --gaze mouse", "cannot be a participant ID");
    study.assert_refused("run study --participant P01 --gaze mouse", "no display");
    assert!(!study.path("study/sessions/P01").exists());
}
