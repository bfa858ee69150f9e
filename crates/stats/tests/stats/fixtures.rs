//! Agreement with R and with an independent window test, on the tables in `TERRAGAZE_REFERENCE`.

use std::{
    collections::{BTreeMap, HashMap},
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use terragaze_stats::{
    Differencing, PairCounts, QuestPlus, QuestPlusGrid, Scale, WindowTrial, friedman, holm, mean,
};

use crate::assert_near;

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
fn same_different_matches_sensr_and_psyphy() {
    let (fixture, rows) = (fixture("same_different/counts"), table("same_different/counts"));
    let tolerance = |name: &str| number(&fixture["tolerance"][name]);
    assert_eq!(rows.len(), fixture["expected"].as_object().unwrap().len());
    for row in rows {
        println!("{}", row["case"]);
        let count = |name: &str| row[name].parse().unwrap();
        let counts = PairCounts {
            same_pair_said_same: count("same_pair_said_same"),
            same_pair_said_different: count("same_pair_said_different"),
            different_pair_said_same: count("different_pair_said_same"),
            different_pair_said_different: count("different_pair_said_different"),
        };
        let expected = &fixture["expected"][&row["case"]];
        let (fit, ml) = (Differencing::fit(&[counts]).unwrap(), &expected["differencing_ml"]);
        assert_near(fit.d_prime, number(&ml["d_prime"]), tolerance("estimate_abs"));
        assert_near(counts.criterion(), number(&ml["tau"]), tolerance("estimate_abs"));
        assert_near(fit.log_lik, number(&ml["log_lik"]), tolerance("log_lik_abs"));
        assert_near(fit.p_one_sided(), number(&ml["p_one_sided"]), tolerance("p_abs"));
        match ml["se_d_prime"].as_f64() {
            Some(error) => assert_near(fit.standard_error(), error, tolerance("se_abs")),
            None => assert_eq!(fit.standard_error(), None),
        }
        for (level, name) in [(0.95, "profile_ci_95"), (0.9, "profile_ci_90")] {
            assert_near(fit.profile(level).low, number(&ml[name][0]), tolerance("ci_abs"));
            assert_near(fit.profile(level).high, number(&ml[name][1]), tolerance("ci_abs"));
        }
        let log_linear = serde_json::to_value(counts.log_linear()).unwrap();
        for (name, value) in expected["log_linear"].as_object().unwrap() {
            assert_near(log_linear[name].as_f64(), number(value), tolerance("estimate_abs"));
        }
    }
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
fn friedman_and_paired_t_match_r() {
    for case in ["ratings/likert", "ratings/slider"] {
        let fixture = fixture(case);
        let (expected, relative) = (&fixture["expected"], number(&fixture["tolerance"]["rel"]));
        let check = |actual: Option<f64>, expected: &Value| {
            assert_near(actual, number(expected), relative * number(expected).abs());
        };
        let mut people = BTreeMap::<String, BTreeMap<String, f64>>::new();
        for row in table(case) {
            let person = people.entry(row["participant"].clone()).or_default();
            person.insert(row["scheme"].clone(), row["rating"].parse().unwrap());
        }
        let rows: Vec<Vec<f64>> = people.values().map(|person| person.values().copied().collect()).collect();
        let actual = serde_json::to_value(friedman(&rows)).unwrap();
        for (name, value) in expected["friedman"].as_object().unwrap() {
            check(actual[name].as_f64(), value);
        }
        for pair in expected["pairs"].as_array().unwrap() {
            let [a, b] = ["a", "b"].map(|side| pair[side].as_str().unwrap());
            let test = mean(&people.values().map(|person| person[a] - person[b]).collect::<Vec<_>>());
            check(test.t, &pair["t"]);
            check(test.p, &pair["p_t"]);
        }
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
