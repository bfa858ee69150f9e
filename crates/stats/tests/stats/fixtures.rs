//! Agreement on the tables in `TERRAGAZE_REFERENCE`. Estimators with a `stats` command are checked through it.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use terragaze_stats::{
    PointProcess, PressTrial, QuestPlus, QuestPlusGrid, ReactionKernel, Scale, WindowTrial, holm, tost,
};

use crate::{assert_near, seeded};

fn path(name: &str) -> PathBuf {
    let root =
        std::env::var_os("TERRAGAZE_REFERENCE").expect("TERRAGAZE_REFERENCE names the reference folder");
    Path::new(&root).join("stats").join(name)
}

fn fixture(name: &str) -> Value {
    serde_json::from_slice(&fs::read(path(&format!("{name}.json"))).unwrap()).unwrap()
}

fn table(name: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_path(path(&format!("{name}.csv"))).unwrap().deserialize().map(Result::unwrap).collect()
}

fn number(value: &Value) -> f64 {
    if value == "inf" { f64::INFINITY } else { value.as_f64().unwrap() }
}

#[test]
#[ignore = "reads the tables in TERRAGAZE_REFERENCE"]
fn the_window_test_matches_numpy() {
    for case in ["sparse", "dense", "guessing"] {
        let fixture = fixture(&format!("attribution/{case}"));
        let [events_s, presses_s] = ["events", "presses"].map(|train| -> Vec<f64> {
            table(&format!("attribution/{case}_{train}"))
                .iter()
                .map(|row| row["time_s"].parse().unwrap())
                .collect()
        });
        let (duration_s, window_s) =
            (number(&fixture["duration_s"]), [0, 1].map(|end| number(&fixture["window_s"][end])));
        let trial = WindowTrial::new(duration_s, &events_s, &presses_s, window_s);
        let test = trial.counts((1..997).map(|k| f64::from(k) * duration_s / 997.0)).test();
        let (actual, expected) = (serde_json::to_value(test).unwrap(), &fixture["expected"]["window"]);
        for name in ["events", "presses", "hits", "hit_rate", "chance", "corrected"] {
            assert_near(
                actual[name].as_f64(),
                number(&expected[name]),
                number(&fixture["tolerance"]["window_abs"]),
            );
        }
        assert_near(test.p, number(&expected["p_997_shifts"]), number(&fixture["tolerance"]["p_abs"]));
    }
}

#[test]
#[ignore = "reads the tables in TERRAGAZE_REFERENCE"]
fn holm_matches_r() {
    let rows = table("holm/families");
    for (case, expected) in fixture("holm/families")["expected"].as_object().unwrap() {
        let family: Vec<_> =
            rows.iter().filter(|row| &row["case"] == case).map(|row| row["p"].parse().ok()).collect();
        let adjusted = holm(&family);
        for (index, p) in expected.as_array().unwrap().iter().enumerate() {
            assert_near(adjusted[index], number(p), 1e-12);
        }
    }
}

#[test]
#[ignore = "reads the tables in TERRAGAZE_REFERENCE"]
fn quest_plus_matches_questplus() {
    for case in ["questplus/four_parameters", "questplus/threshold_only"] {
        let fixture = fixture(case);
        let list = |values: &Value| -> Vec<f64> { values.as_array().unwrap().iter().map(number).collect() };
        let names = ["threshold", "slope", "lower_asymptote", "lapse_rate"];
        let [thresholds, slopes, guess_rates, lapse_rates] =
            names.map(|name| list(&fixture["parameters"][name]));
        let scale = if fixture["scale"] == "dB" { Scale::Decibel } else { Scale::Log10 };
        let stimuli = list(&fixture["stimuli"]);
        let mut quest =
            QuestPlus::new(&QuestPlusGrid { stimuli, thresholds, slopes, guess_rates, lapse_rates, scale });
        let (expected, tolerance) = (&fixture["expected"], number(&fixture["tolerance"]["abs"]));
        for (trial, row) in table(case).iter().enumerate() {
            let step = &expected["steps"][trial];
            assert!(list(&step["acceptable_stimuli"]).contains(&quest.next_stimulus()), "trial {trial}");
            assert_near(quest.expected_entropy_nats(), number(&step["expected_entropy_nats"]), tolerance);
            quest.update(row["stimulus"].parse().unwrap(), row["response"] == "1");
        }
        let end = quest.estimate();
        for (name, mean) in names.iter().zip([end.threshold, end.slope, end.guess_rate, end.lapse_rate]) {
            assert_near(mean, number(&expected["posterior_mean"][name]), tolerance);
        }
    }
}

#[test]
#[ignore = "reads the tables in TERRAGAZE_REFERENCE"]
fn tost_matches_r() {
    let rows = table("tost/paired");
    for (case, expected) in fixture("tost/paired")["expected"].as_object().unwrap() {
        let differences =
            rows.iter().filter(|row| &row["case"] == case).map(|row| row["difference"].parse().unwrap());
        let test =
            tost(&differences.collect::<Vec<f64>>(), [0, 1].map(|end| number(&expected["bounds"][end])));
        let actual = serde_json::to_value(test).unwrap();
        for key in ["/t_lower", "/t_upper", "/df", "/p_lower", "/p_upper", "/p", "/ci_90/0", "/ci_90/1"] {
            let expected = number(expected.pointer(key).unwrap());
            assert_near(actual.pointer(key).unwrap().as_f64(), expected, 1e-6 * expected.abs());
        }
        assert_eq!(actual["equivalent_at_05"], expected["equivalent_at_05"]);
    }
}

#[test]
#[ignore = "reads the tables in TERRAGAZE_REFERENCE"]
fn the_point_process_matches_scipy() {
    for case in ["attribution/sparse", "attribution/dense"] {
        let (fixture, events) = (fixture(case), table(&format!("{case}_events")));
        let value = |row: &HashMap<String, String>, name: &str| row[name].parse::<f64>().unwrap();
        let covariates = |row| {
            [
                (value(row, "eccentricity_deg") - 15.0) / 10.0,
                value(row, "size_deg").ln(),
                value(row, "saccade"),
            ]
        };
        let trial = PressTrial {
            duration_s: number(&fixture["duration_s"]),
            events_s: events.iter().map(|row| value(row, "time_s")).collect(),
            covariates: events.iter().flat_map(covariates).collect(),
            presses_s: table(&format!("{case}_presses")).iter().map(|row| value(row, "time_s")).collect(),
        };
        let [shift_s, mu, sigma] =
            ["shift_s", "mu", "sigma"].map(|key| number(&fixture["model"]["kernel"][key]));
        let model = PointProcess {
            predictors: ["eccentricity", "log_size", "saccade"].map(String::from).into(),
            kernel: ReactionKernel { shift_s, mu, sigma },
            dead_time_s: 0.0,
        };
        let fit = model.fit(&[vec![trial]], &mut seeded(1)).unwrap();
        let (expected, tolerance) =
            (&fixture["expected"]["point_process"], |key| number(&fixture["tolerance"][key]));
        assert_near(fit.log_lik, number(&expected["log_lik"]), tolerance("log_lik_abs"));
        for (name, estimate) in expected["estimate"].as_object().unwrap() {
            assert_near(fit.estimate.get(name), number(estimate), tolerance("estimate_abs"));
            let error = number(&expected["se_hessian"][name]);
            assert_near(fit.se_hessian.get(name), error, error * tolerance("se_rel"));
        }
    }
}
