//! `tune`, `explore`, and a researcher's own textures.

use std::{collections::HashMap, fs};

use serde_json::json;

use crate::support::{Screen, Study, column, number};

fn warns_of_budgets(study: &Study) -> bool {
    study.json("check study")["warnings"].to_string().contains("different numbers of triangles")
}

#[test]
fn after_tune_simulated_sessions_draw_the_same_triangles() {
    let study = Study::quick();
    study.edit(|protocol| {
        protocol["steps"] = json!([{ "each_condition": [{ "flight": { "duration_s": 90 } }] }]);
        protocol["conditions"][0]["scheme"]["distance"]["cell_deg"] = json!(2);
        protocol["conditions"][2]["transition"] = json!({ "fade": { "duration_ms": 150 } });
    });
    assert!(warns_of_budgets(&study));
    let before = study.text("study/protocol.json");
    study.assert_refused("tune study --budget 90000000", "cannot draw 90000000 triangles");
    study.assert_refused("tune study", "give --refresh and --window, or --budget");
    assert_eq!(study.text("study/protocol.json"), before);

    study.json("tune study --budget 80000");
    assert!(!warns_of_budgets(&study));
    study.json("simulate study --participants 8 --seed 5");
    let mut triangles: HashMap<String, Vec<f64>> = HashMap::new();
    for frame in (1..=8).flat_map(|number| study.log(&format!("sim-00{number}"), "frames")) {
        triangles.entry(frame["condition"].clone()).or_default().push(number(&frame, "triangles"));
    }
    let mut means = ["distance", "gaze", "hybrid"]
        .map(|name| triangles[name].iter().sum::<f64>() / triangles[name].len() as f64);
    means.sort_by(f64::total_cmp);
    assert!(means[2] < 1.05 * means[0] && (means[1] / 80_000.0 - 1.0).abs() < 0.05, "{means:?}");
}

#[test]
fn tune_parts_a_crossed_design_only_to_meet_the_budget_and_leaves_a_dose_design_alone() {
    let study = Study::quick();
    let distance = |cell_deg: f64| json!({ "distance": { "cell_deg": cell_deg } });
    study.edit(|protocol| {
        protocol["conditions"][0]["scheme"] = distance(1.0);
        protocol["conditions"][2] = json!({ "name": "hybrid", "scheme": distance(2.0) });
    });
    study.assert_refused("tune study --budget 90000", "would make them the same");
    study.edit(|protocol| {
        let scheme = json!({ "gaze": { "fovea_deg": 2, "doubling_deg": 3 } });
        let fade = json!({ "fade": { "duration_ms": 300 } });
        protocol["conditions"][0] = json!({ "name": "distance", "scheme": scheme });
        protocol["conditions"][1] = json!({ "name": "gaze", "scheme": scheme, "blur": {} });
        protocol["conditions"][2] = json!({ "name": "hybrid", "scheme": scheme, "transition": fade });
    });
    let shares_constants = |options: &str| {
        let tuned = &study.json(&format!("tune study --budget 120000 {options}"))["conditions"];
        [1, 2].map(|index| tuned[index]["scheme"] == tuned[0]["scheme"])
    };
    assert_eq!(shares_constants("--keep-crossed"), [true, true]);
    assert!(warns_of_budgets(&study), "the fade draws two cuts");
    assert_eq!(shares_constants(""), [true, false]);
    assert!(!warns_of_budgets(&study));
}

#[test]
fn tune_refuses_a_refresh_rate_that_the_gpu_cannot_hold() {
    let study = Study::quick();
    let before = study.text("study/protocol.json");
    study.assert_refused("tune study --refresh 1000 --window 3000x2000", "even with a view of 250 m");
    assert_eq!(study.text("study/protocol.json"), before);
}

#[test]
fn a_path_saved_in_explore_runs_in_a_study() {
    let study = Study::small(json!([{ "each_condition": [{ "flight": { "duration_s": 5 } }] }]));
    study.edit(|protocol| protocol["paths"] = json!([protocol["paths"][0]]));
    let screen = Screen::start();
    let mut explore = screen.run(
        study
            .command("explore study --bounded --full-screen --json")
            .stdout(fs::File::create(study.path("out.json")).unwrap()),
    );
    let is_grass = |pixel: &image::Rgb<u8>| pixel[1] > pixel[2].saturating_add(15) && pixel[1] > pixel[0];
    explore.wait_until("it shows terrain", || {
        screen.picture().pixels().filter(|pixel| is_grass(pixel)).count() > 1000
    });
    screen.xdotool("key n l p keydown w keydown e");
    explore.wait_until("it colours by level", || {
        screen.picture().pixels().any(|pixel| pixel[0] > 170 && pixel[1] < 130 && pixel[2] < 60)
    });
    explore.wait_until("the path is long enough to save", || {
        screen.xdotool("keydown Left sleep 0.4 keyup Left sleep 0.6 key p sleep 0.5");
        study.text("study/protocol.json").contains("explored-1")
    });
    assert!(explore.finish(|| drop(screen.xdotool("key Escape"))).success());
    let doubling_deg =
        |condition: &serde_json::Value| condition["scheme"]["gaze"]["doubling_deg"].as_f64().unwrap();
    let changed = doubling_deg(&study.read_json("out.json")["changed_conditions"][0])
        / doubling_deg(&study.read_json("study/protocol.json")["conditions"][0]);
    assert!((changed - 1.15).abs() < 0.01);

    study.json("simulate study --participants 1");
    assert!(column(&study.log("sim-001", "trials"), "path").contains(&"explored-1"));
}

#[test]
fn a_researchers_texture_is_drawn_and_a_changed_one_is_refused_by_name() {
    let study = Study::small(json!([{ "each_condition": [{ "flight": { "duration_s": 1 } }] }]));
    let paint = |colour| {
        image::RgbImage::from_pixel(30, 20, image::Rgb(colour)).save(study.path("study/mine.png")).unwrap()
    };
    paint([200, 20, 200]);
    study.edit(|protocol| protocol["look"] = json!({ "textures": { "grass": { "file": "mine.png" } } }));
    study.json("simulate study --participants 1");
    let screen = Screen::start();
    assert!(
        screen
            .run(&mut study.command("run study --participant P01 --gaze simulated"))
            .finish(|| ())
            .success()
    );

    paint([20, 20, 200]);
    study.assert_refused("replay study/sessions/sim-001 -o f.png", "mine.png is not the file");
    study.json("replay study/sessions/P01 -o f.png");
    let picture = image::open(study.path("f.png")).unwrap().into_rgb8();
    assert!(
        picture.pixels().filter(|pixel| pixel[0] > 150 && pixel[1] < 90 && pixel[2] > 150).count() > 5000
    );
    fs::write(study.path("study/mine.png"), "not a picture").unwrap();
    study.assert_refused("check study", "mine.png is no PNG");
}
