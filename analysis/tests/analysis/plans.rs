//! What the plan leaves out, pools and keeps apart, and how departures from it are reported.

use serde_json::{Value, json};
use tempfile::tempdir;
use terragaze_analysis::DepartureKind::{self, Incident, Operator, Plan};
use terragaze_protocols::{Amendment, Catch, Protocol};
use terragaze_recording::*;

use crate::{
    assert_near, assert_warns,
    made_up::{COARSE, FULL, MadeUp, protocol},
    read, results, table,
};

fn with_choices(factors: Value) -> Protocol {
    let steps = json!([{ "forced_choice": { "contrasts": [[COARSE, FULL]], "repeats": 2, "clip_s": 1 } }]);
    let mut protocol = Protocol {
        steps: serde_json::from_value(steps).unwrap(),
        factors: serde_json::from_value(factors).unwrap(),
        ..protocol()
    };
    (protocol.plan.primary, protocol.plan.participants) = (Some(TaskKind::ForcedChoice), Some(3));
    protocol
}

#[test]
fn catch_trials_tracks_repeats_and_the_inattentive_count_in_no_outcome() {
    let (study, protocol) = (tempdir().unwrap(), with_choices(json!([])));
    for (name, attends) in [("a", true), ("b", true), ("asleep", false)] {
        let mut session = MadeUp::under(&protocol, name, 1);
        session.choose([COARSE, FULL], true).choose([COARSE, FULL], false).row().planned = 1;
        session.choose([COARSE, FULL], attends).answer(Response::Confidence, Some(3)).row().block =
            Some("main".into());
        session.choose([COARSE, FULL], true).row().track = Some("t".into());
        (0..4).for_each(|_| session.choose([COARSE, FULL], attends).row().catch = Some(Catch::Obvious));
        session.save(study.path());
    }
    let results = results(study.path());
    let choice = &results.groups[0].forced_choice.summary[0];
    assert_eq!(
        (choice.participants, choice.trials, results.conclusions[0].outcomes[0].answers[0].participants),
        (2, 4, 2)
    );
    assert_near(choice.share_chose_a.value, 0.5);
    assert_eq!(results.groups[0].stopped_trials.summary[0].attempts.repeated, 3);
    assert_warns(&results, &["Excluded", "(asleep)"]);
    let report = read(study.path(), "report.html");
    assert!(
        report.contains("0 of 4 catch trials were right")
            && report.contains("asks for 3 participants, and the analysis has 2")
    );
    assert!(results.conclusions[0].methods.contains("3 participants and analysed 2 (3 planned)"));

    let rows = table(study.path(), "forced_choices");
    let fields = |row: usize, names: [&str; 3]| names.map(|name| rows[row][name].as_str());
    assert_eq!(fields(1, ["block", "confidence", "chosen_condition"]), ["main", "3", COARSE]);
    assert_eq!(fields(13, ["participant", "excluded", "catch"]), ["asleep", "true", "obvious"]);
}

#[test]
fn factors_are_columns_and_arms_are_compared() {
    let factors = json!([
        { "name": "ground", "between": true, "levels": [{ "name": "bare" }, { "name": "rich" }] },
        { "name": "hiding", "levels": [{ "name": "swap" }, { "name": "blur", "set": { "blur": {} } }] },
    ]);
    let (study, protocol) = (tempdir().unwrap(), with_choices(factors));
    for (slot, right) in (1..).zip([19, 9, 18, 10, 20, 11]) {
        let mut session = MadeUp::under(&protocol, &format!("P{slot}"), slot);
        (0..20).for_each(|trial| _ = session.choose(["1-blur", FULL], trial < right));
        session.save(study.path());
    }
    let results = results(study.path());
    let [bare, rich] = &results.groups[..] else { panic!("two arms") };
    assert_eq!([&bare.name, &rich.name], ["tracked-ground-bare", "tracked-ground-rich"]);
    assert_near(bare.forced_choice.summary[1].share_chose_a.value, 0.95);
    assert_near(rich.forced_choice.summary[1].share_chose_a.value, 0.5);
    let summary = results.summary();
    assert!(summary.contains("1-blur vs 02: ground bare vs ground rich: different"), "{summary}");
    let row = &table(study.path(), "forced_choices")[0];
    assert_eq!(
        [&row["factor_ground"], &row["first_factor_hiding"], &row["first_factor_condition"]],
        ["bare", "blur", COARSE]
    );
}

#[test]
fn amendments_and_operator_actions_are_listed_and_their_text_stays_text() {
    let (study, before) = (tempdir().unwrap(), protocol());
    let after = Protocol { title: "Reworded".into(), ..before.clone() };
    MadeUp::under(&before, "a", 1).flight(COARSE, &[]).save(study.path());
    let mut later = MadeUp::under(&after, "b", 2);
    later.header.amendments.push(Amendment {
        made: "2027-01-04T10:00:00Z".into(),
        reason: "=typo <i>".into(),
        changes: before.changes_to(&after),
        pooled: true,
        before,
        after,
    });
    let note = EventRow {
        detail: Some("sneezed, \"twice\"".into()),
        trial: Some(1),
        ..EventRow::new(90_000_000, EventKind::Note)
    };
    later.records.push(Record::Event(note));
    later.flight(COARSE, &[]).end(EventKind::SkipOrdered).end(EventKind::Unwell).save(study.path());

    let results = results(study.path());
    assert_eq!((results.groups.len(), results.groups[0].title.as_str()), (1, "Reworded"));
    let kinds: Vec<_> = results.conclusions[0].departures.iter().map(|departure| departure.kind).collect();
    assert_eq!(kinds, [Plan, Plan, DepartureKind::Amendment, Operator, Operator, Incident]);
    let rows = table(study.path(), "departures");
    assert_eq!([&rows[2]["detail"], &rows[3]["detail"]], ["'=typo <i>", "sneezed, \"twice\""]);
    let report = read(study.path(), "report.html");
    assert!(
        report.contains("=typo &lt;i&gt;")
            && report.contains("title changed. 1 of these sessions came before it")
    );
}

#[test]
fn a_study_in_which_everybody_is_excluded_still_gets_its_report() {
    let (study, mut protocol) = (tempdir().unwrap(), protocol());
    protocol.plan.least_completed_percent = 70.0;
    MadeUp::under(&protocol, "a", 1).flight(COARSE, &[1.0]).save(study.path());
    assert_eq!(results(study.path()).groups[0].press_rates.summary[0].participants, 0);
    assert!(read(study.path(), "report.html").contains("exclude every session"));
    assert_eq!(table(study.path(), "presses")[0]["excluded"], "true");
}
