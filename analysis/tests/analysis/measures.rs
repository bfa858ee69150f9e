//! Each measure against values worked out on paper.

use tempfile::tempdir;
use terragaze_gaze::GazeState;
use terragaze_lod::Scheme;
use terragaze_recording::{Record, TaskKind, TrialStatus};

use crate::{
    assert_near, assert_warns,
    made_up::{COARSE, FULL, MadeUp},
    read, results, table,
};

#[test]
fn press_rates_are_paired_with_the_reference_and_keep_roam_apart() {
    let study = tempdir().unwrap();
    let times_s = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    for (name, coarse, full) in [("a", 2, 1), ("b", 2, 0), ("c", 8, 2)] {
        let mut session = MadeUp::new(name, 1);
        session.flight(COARSE, &times_s[..coarse]).flight(FULL, &times_s[..full]);
        session.watch(TaskKind::Roam, COARSE, &times_s[..5]).save(study.path());
    }
    MadeUp::new("no-reference", 1).flight(COARSE, &[1.0]).flight(COARSE, &[1.0, 2.0, 3.0]).save(study.path());

    let results = results(study.path());
    let [coarse, full, roam, unseen] = &results.groups[0].press_rates.summary[..] else {
        panic!("four cells")
    };
    assert_eq!((coarse.participants, coarse.paired_participants), (4, 3));
    assert_near(coarse.presses_per_min.value, (12.0 + 12.0 + 48.0 + 12.0) / 4.0);
    // The differences are 6, 12 and 36, whose standard error is √84.
    assert_near(coarse.above_reference_per_min.value, 18.0);
    assert_near(coarse.above_reference_per_min.high, 18.0 + 4.302653 * 84f64.sqrt());
    assert_near(full.presses_per_min.value, 6.0);
    assert_near(roam.presses_per_min.value, 30.0);
    assert_eq!((full.above_reference_per_min.value, roam.above_reference_per_min.value), (None, None));
    assert_eq!((unseen.participants, unseen.presses_per_min.value), (0, None));
}

#[test]
fn equal_counts_over_all_but_equal_times_claim_no_certainty() {
    let study = tempdir().unwrap();
    for (name, late_us) in [("a", 0), ("b", 16_667)] {
        let mut session = MadeUp::new(name, 1);
        session.flight(COARSE, &[1.0, 2.0]).row().end_us += late_us;
        session.flight(FULL, &[]).save(study.path());
    }
    let rate = &results(study.path()).groups[0].press_rates.summary[0];
    assert_eq!((rate.presses_per_min.low, rate.above_reference_per_min.low, rate.p), (None, None, Some(0.5)));
}

#[test]
fn a_few_missed_events_do_not_prove_a_rate_below_chance() {
    let study = tempdir().unwrap();
    for (name, presses_s) in [("a", &[5.0][..]), ("b", &[5.0, 7.0]), ("c", &[5.0, 5.5]), ("d", &[6.0])] {
        MadeUp::new(name, 1).flight(COARSE, presses_s).pop(50, 1.0).save(study.path());
    }
    let window = &results(study.path()).groups[0].window_test.summary[0];
    assert!(window.too_few_hits && window.mean_corrected.value.unwrap() < 0.0);
    assert_eq!(window.mean_corrected.high, None);
}

#[test]
fn without_a_reference_scheme_there_is_no_baseline() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session.header.protocol.conditions[1].scheme = Scheme::Distance { cell_deg: 0.1 };
    session.flight(COARSE, &[1.0]).flight(FULL, &[]).save(study.path());
    assert_eq!(results(study.path()).groups[0].press_rates.summary[0].above_reference_per_min.value, None);
    assert!(read(study.path(), "report.html").contains("no condition with the reference scheme"));
}

#[test]
fn practice_and_spoiled_trials_count_nowhere() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session.flight(COARSE, &[1.0, 2.0]).pop(10, 1.0).row().practice = true;
    session.flight(COARSE, &[1.0, 2.0]).pop(10, 1.0).row().status = TrialStatus::Interrupted;
    session.pairs([COARSE, FULL], 1, 1).row().practice = true;
    session.rate(COARSE, 7).row().status = TrialStatus::FocusLost;
    session.flight(COARSE, &[3.0]).save(study.path());

    let group = &results(study.path()).groups[0];
    assert_near(group.press_rates.summary[0].presses_per_min.value, 6.0);
    assert_eq!(group.window_test.summary[0].pooled.test.events, 0);
    assert_eq!(group.frame_quality.summary[0].times.frames, 500);
    assert_eq!((group.sessions[0].analysed_trials, group.sessions[0].spoiled_trials), (1, 2));
    assert_eq!(
        ["trials", "presses", "ratings", "pairs"].map(|name| table(study.path(), name).len()),
        [1, 1, 0, 0]
    );
}

#[test]
fn events_are_frames_that_reach_the_floor_and_are_timed_by_their_light() {
    for (delay_ms, hits) in [(0.0, 1), (100.0, 2)] {
        let study = tempdir().unwrap();
        let mut session = MadeUp::new("a", 1);
        session.header.lab.as_mut().unwrap().display_delay_ms = Some(delay_ms);
        // Events are presented at 1, 4 and 7 s. The presses come 0.25, 1.05 and 1.05 s later.
        session.flight(COARSE, &[1.25, 5.05, 8.05]);
        session
            .pop(50, 0.05)
            .pop(200, 0.01)
            .pop(200, 0.3)
            .pop(200, 0.4)
            .pop(300, 0.0499)
            .pop(350, 1.0)
            .save(study.path());

        let window = &results(study.path()).groups[0].window_test.summary[0].pooled;
        assert_eq!((window.test.events, window.test.hits, window.too_dense), (3, hits, false));
        assert_near(window.test.chance, 0.24);
        assert_near(window.test.corrected, (hits as f64 / 3.0 - 0.24) / 0.76);
        assert_near(table(study.path(), "presses")[0]["time_s"].parse::<f64>().ok(), 1.25 - delay_ms / 1e3);
    }
}

#[test]
fn trials_turn_independently_so_that_evidence_adds_up() {
    let study = tempdir().unwrap();
    for name in ["a", "b", "c", "d"] {
        MadeUp::new(name, 1).flight(COARSE, &[2.5]).pop(100, 1.0).save(study.path());
    }
    let windows = &results(study.path()).groups[0].window_test;
    // One press covers 8% of its trial, and four trials all hit by chance 0.004% of the time.
    assert!(windows.by_participant.iter().all(|person| (0.06..0.1).contains(&person.result.test.p.unwrap())));
    assert!(windows.summary[0].pooled.test.p.unwrap() <= 0.001);
}

#[test]
fn dense_events_and_constant_pressing_are_flagged() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session.flight(COARSE, &[1.0]);
    (1..=101).for_each(|frame| _ = session.pop(frame, 1.0));
    session
        .flight(FULL, &(0..20).map(|press| f64::from(press) / 2.0).collect::<Vec<_>>())
        .pop(10, 1.0)
        .save(study.path());

    let windows = &results(study.path()).groups[0].window_test.summary;
    assert_eq!(
        [0, 1].map(|cell| (windows[cell].pooled.too_dense, windows[cell].pooled.chance_near_one)),
        [(true, false), (false, true)]
    );
    assert_eq!(windows[1].pooled.test.corrected, None);
    let report = read(study.path(), "report.html");
    assert!(report.contains("over 10 a second: 1 (flights).") && report.contains("unstable: 02 (flights)."));
}

#[test]
fn pairs_give_each_persons_d_prime_and_the_groups_test() {
    let study = tempdir().unwrap();
    for (name, [aa, bb, ab, ba], pairs) in
        [("a", [7, 3, 20, 10], 25), ("b", [2, 2, 10, 10], 10), ("c", [0; 4], 1)]
    {
        let mut session = MadeUp::new(name, 1);
        session.pairs([COARSE, COARSE], aa, pairs).pairs([FULL, FULL], bb, pairs);
        session.pairs([COARSE, FULL], ab, pairs).pairs([FULL, COARSE], ba, pairs).save(study.path());
    }
    let pairs = &results(study.path()).groups[0].same_different;
    // sensR gives these for 30 hits and 10 false alarms in 50 pairs each.
    let first = &pairs.by_participant[0];
    assert_near(first.d_prime.value, 2.161616);
    assert_near(first.log_linear_d_prime_independent, 1.823073);
    assert!((first.d_prime.low.unwrap() - 1.4545).abs() < 0.003);
    assert_eq!((first.false_alarm_rate_aa, first.false_alarm_rate_bb), (Some(0.28), Some(0.12)));
    // H − F is 0.4, 0.8 and 0.
    let all = &pairs.summary[0];
    assert_near(all.hit_minus_false_alarm.value, 0.4);
    assert_near(all.t, 3f64.sqrt());
    assert_eq!((all.participants, all.d_prime_participants, all.d_prime.low), (3, 2, None));

    let json: serde_json::Value = serde_json::from_str(&read(study.path(), "results.json")).unwrap();
    let people = &json["groups"][0]["same_different"]["by_participant"];
    assert!(people[1]["d_prime"]["value"] == "inf" && people[2]["d_prime"]["value"].is_null());
    let rows = table(study.path(), "same_different_by_participant");
    assert_eq!([&rows[1]["d_prime"], &rows[1]["d_prime_high"], &rows[2]["d_prime"]], ["inf", "inf", ""]);
}

#[test]
fn only_answers_above_chance_are_called_told_apart() {
    for (hits, false_alarms, verdict) in
        [([9, 8, 9], 1, "different"), ([1, 2, 1], 9, "inconclusive"), ([4, 6, 5], 5, "inconclusive")]
    {
        let study = tempdir().unwrap();
        for (name, hits) in ["a", "b", "c"].into_iter().zip(hits) {
            MadeUp::new(name, 1)
                .pairs([COARSE, FULL], hits, 10)
                .pairs([FULL, FULL], false_alarms, 10)
                .save(study.path());
        }
        let summary = results(study.path()).summary();
        assert!(summary.contains(&format!("1 vs 02: {verdict}")), "{summary}");
    }
}

#[test]
fn friedman_takes_those_who_rated_every_condition() {
    let study = tempdir().unwrap();
    MadeUp::new("a", 1).rate(COARSE, 2).rate(COARSE, 3).rate(FULL, 6).save(study.path());
    MadeUp::new("b", 2).rate(FULL, 5).rate(COARSE, 4).save(study.path());
    MadeUp::new("c", 1).rate(COARSE, 1).rate(FULL, 7).save(study.path());
    MadeUp::new("d", 2).rate(COARSE, 7).save(study.path());

    let group = &results(study.path()).groups[0];
    assert_near(group.ratings.summary[0].mean.value, (2.5 + 4.0 + 1.0 + 7.0) / 4.0);
    assert_near(group.ratings.summary[0].median, 3.25);
    // Three people who agree on two conditions give χ² = 3.
    assert_eq!(group.rating_tests[0].participants, 3);
    assert_near(group.rating_tests[0].chisq, 3.0);
    assert_near(group.rating_tests[0].p, 0.083265);
}

#[test]
fn geometry_leaves_out_the_first_cut_and_what_was_only_requested() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session
        .flight(COARSE, &[])
        .cut(0, "1 2 3 4 5 6")
        .cut(7, "3")
        .cut(8, "")
        .cut(9, "3 40 41")
        .pop(7, 0.0)
        .pop(9, 1.0)
        .pop(9, 1.0);
    session.flight(FULL, &[]).save(study.path());

    let coarse = &results(study.path()).groups[0].geometry.summary[0];
    assert_near(coarse.triangles_per_frame.value, 1000.0);
    assert_near(coarse.triangles_percent_of_reference, 25.0);
    assert_near(coarse.chunk_changes_per_s.value, 0.4);
    assert_near(coarse.pops_per_s.value, 0.3);
}

#[test]
fn quality_is_measured_by_condition_while_terrain_shows() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session.flight(COARSE, &[]).flight(FULL, &[]);
    for record in &mut session.records {
        match record {
            Record::Frame(row) if row.trial == 1 && row.frame < 100 => {
                (row.gaze_state, row.gaze_age_us) = (Some(GazeState::Held), Some(900_000));
            }
            Record::Frame(row) if row.trial == 2 && row.frame < 50 => {
                (row.dropped, row.submitted_us) = (Some(2), row.latch_us + 30_000);
            }
            Record::Gaze(row) if row.t_us < 3_000_000 => row.right_x_px = None,
            _ => {}
        }
    }
    session.save(study.path());

    let results = results(study.path());
    let group = &results.groups[0];
    let [coarse, full] = [0, 1].map(|condition| &group.frame_quality.summary[condition].times);
    assert_near(coarse.lost_samples_percent, 100.0 * 200.0 / 998.0);
    assert_near(coarse.frames_without_gaze_percent, 20.0);
    assert_near(coarse.gaze_age_p95_ms, 4.0);
    assert_eq!((coarse.dropped, full.dropped, full.lost_samples_percent), (Some(0), Some(100), Some(0.0)));
    assert_near(full.dropped_percent, 100.0 / 6.0);
    assert_eq!((full.latch_to_submit_median_ms, full.latch_to_submit_p95_ms), (Some(2.0), Some(30.0)));
    assert_near(group.sessions[0].gaze_rate_hz, 100.0);
    assert_warns(&results, &["frames were dropped", "(a)"]);
}

#[test]
fn what_was_never_measured_is_undefined_and_not_zero() {
    let study = tempdir().unwrap();
    let mut session = MadeUp::new("a", 1);
    session.header.refresh_hz = 0.0;
    session.flight(COARSE, &[]).records.retain(|record| !matches!(record, Record::Gaze(_)));
    for record in &mut session.records {
        if let Record::Frame(row) = record {
            (row.dropped, row.gaze_state, row.gaze_age_us) = (None, None, None);
        }
    }
    session.save(study.path());

    let results = results(study.path());
    let times = &results.groups[0].frame_quality.summary[0].times;
    assert_eq!((times.dropped, times.gaze_age_median_ms, times.lost_samples_percent), (None, None, None));
    assert_near(times.frames_without_gaze_percent, 100.0);
    assert_warns(&results, &["refresh rate was unknown"]);
    assert_warns(&results, &["no fresh gaze"]);
}
