use anyhow::ensure;
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde_json::{Map, json};
use terragaze_stats::{DifferencingSummary, PairCounts, Verdict, group_d_prime_at, mean};

use super::{
    input::{Input, PARTICIPANT, Role, TableArgs, parse_margin},
    text::{columns, interval, number, paragraphs, verdict},
};
use crate::output::Outcome;

const CASE: Role = &["case"];
const COUNTS: [Role; 4] = [
    &["same_pair_said_same", "nsamesame"],
    &["same_pair_said_different", "ndiffsame"],
    &["different_pair_said_same", "nsamediff"],
    &["different_pair_said_different", "ndiffdiff"],
];
const PAIR: Role = &["pair"];
const RESPONSE: Role = &["response", "answer", "said"];

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// Test whether d′ is below this
    #[arg(long, value_name = "D_PRIME", value_parser = parse_margin)]
    margin: Option<f64>,
    /// For the bootstrap of a table with a column of participants
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let input = args.table.read(&[&[CASE, PARTICIPANT, PAIR, RESPONSE][..], &COUNTS].concat())?;
    let cases = read_cases(&input)?;
    let (mut json, mut rows, mut notes) = (Map::new(), Vec::new(), Vec::new());
    for (name, counts) in &cases {
        let (fit, log_linear) = (DifferencingSummary::of(*counts), counts.log_linear());
        let too_little_data = !counts.informs_d_prime();
        let mut entry =
            json!({"differencing_ml": fit, "log_linear": log_linear, "too_little_data": too_little_data});
        let judged = args.margin.map(|margin| fit.verdict(margin));
        if judged.is_some() {
            entry["verdict"] = json!(judged);
        }
        json.insert(name.clone(), entry);
        rows.push([
            name.clone(),
            number(counts.hit_rate()),
            number(counts.false_alarm_rate()),
            number(fit.d_prime),
            interval(fit.profile_ci_95),
            number(fit.p_one_sided),
            number(log_linear.map(|values| values.differencing)),
            judged.map(verdict).unwrap_or_default().into(),
        ]);
        notes.extend(
            too_little_data.then(|| format!("{name}: d′ needs both kinds of pair and both answers.")),
        );
    }
    if cases.len() > 1 && input.find(CASE)?.is_none() && input.find(PARTICIPANT)?.is_some() {
        ensure!(!json.contains_key("group"), "no participant may be called \"group\", which names them all");
        let people: Vec<_> = cases.iter().map(|case| case.1).collect();
        let at = |level| group_d_prime_at(&people, level, &mut ChaCha8Rng::seed_from_u64(args.seed));
        let excess = people.iter().filter_map(|one| Some(one.hit_rate()? - one.false_alarm_rate()?));
        let (d_prime, excess) = (at(0.95), mean(&excess.collect::<Vec<_>>()));
        let is_above = excess.estimate.value.is_some_and(|value| value > 0.0);
        let p = excess.p.map(|p| if is_above { p / 2.0 } else { 1.0 - p / 2.0 });
        let judged = args.margin.map(|margin| {
            Verdict::of(p.is_some_and(|p| p < 0.05), at(0.9).high.is_some_and(|high| high < margin))
        });
        let entry =
            json!({"d_prime": d_prime, "hit_minus_false_alarm": excess, "p_one_sided": p, "verdict": judged});
        json.insert("group".into(), entry);
        let [none, judged] = ["", judged.map(verdict).unwrap_or_default()].map(String::from);
        let (value, limits) = (number(d_prime.value), interval(d_prime));
        rows.push(["group".into(), none.clone(), none.clone(), value, limits, number(p), none, judged]);
    }
    let headings =
        ["case", "hits", "false alarms", "d′", "95% interval", "one-sided p", "log-linear d′", "verdict"];
    Ok(Outcome::new(paragraphs([columns(headings, rows), notes.join("\n")]), json.into()))
}

/// Rows of one name are added up. Without names, each row of counts is a case, and all trials make one.
fn read_cases(input: &Input) -> anyhow::Result<Vec<(String, PairCounts)>> {
    let table = &input.table;
    let by_trial = input.find(COUNTS[0])?.is_none() && input.find(PAIR)?.is_some();
    let mut rows = vec![[0u32; 4]; table.rows()];
    if by_trial {
        let differs = |word: &str| match word.to_lowercase().as_str() {
            "same" => Some(false),
            "different" | "diff" => Some(true),
            _ => None,
        };
        let [pairs, answers] =
            [PAIR, RESPONSE].map(|role| input.answers(input.require(role)?, "same or different", differs));
        for (row, (pair, answer)) in rows.iter_mut().zip(pairs?.into_iter().zip(answers?)) {
            if let Some((pair, answer)) = pair.zip(answer) {
                row[2 * usize::from(pair) + usize::from(answer)] = 1;
            }
        }
        input.note_rows_left_out(rows.iter().filter(|row| row.contains(&1)).count());
    } else {
        for (cell, role) in COUNTS.into_iter().enumerate() {
            rows.iter_mut()
                .zip(table.counts(input.require(role)?)?)
                .for_each(|(row, count)| row[cell] = count);
        }
    }
    // Adding up people with different criteria would distort d′, so each case is split by participant.
    let columns = [input.find(CASE)?, input.find(PARTICIPANT)?].into_iter().flatten();
    let labels = columns.map(|column| input.labels(column)).collect::<Result<Vec<_>, _>>()?;
    let mut cases: Vec<(String, [u32; 4])> = Vec::new();
    for (index, row) in rows.into_iter().enumerate() {
        let name = match labels.iter().map(|labels| &*labels[index]).collect::<Vec<_>>().join("/") {
            name if !name.is_empty() => name,
            _ if by_trial => "all".into(),
            _ => (index + 1).to_string(),
        };
        let at = cases.iter().rposition(|case| case.0 == name).unwrap_or_else(|| {
            cases.push((name, [0; 4]));
            cases.len() - 1
        });
        let total: u64 = cases[at].1.iter().chain(&row).map(|&count| u64::from(count)).sum();
        ensure!(
            total <= u32::MAX.into(),
            table.error_at(index, "the case has more than four billion trials")
        );
        cases[at].1.iter_mut().zip(row).for_each(|(sum, count)| *sum += count);
    }
    let counts = |[a, b, c, d]: [u32; 4]| PairCounts {
        same_pair_said_same: a,
        same_pair_said_different: b,
        different_pair_said_same: c,
        different_pair_said_different: d,
    };
    Ok(cases.into_iter().map(|(name, cells)| (name, counts(cells))).collect())
}
