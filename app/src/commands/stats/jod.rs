use std::collections::{HashMap, HashSet};

use anyhow::{Context, anyhow, ensure};
use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde_json::json;
use terragaze_stats::{ByName, Estimate, FEWEST_TO_RESAMPLE, JodPrior, Preferences};
use terragaze_table::label_key;

use super::{
    input::{PARTICIPANT, Role, TableArgs},
    text::{columns, interval, number, paragraphs},
};
use crate::output::{Outcome, Progress};

const PREFERRED: Role = &["preferred", "winner"];
const OTHER: Role = &["other", "loser"];
const COUNT: Role = &["count", "counts", "votes", "wins", "n"];
/// The prior's work grows with the square of the pairs compared.
const MOST_CONDITIONS: usize = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// The condition at 0; by default the one called "reference", or else the table's first
    #[arg(long, value_name = "CONDITION")]
    reference: Option<String>,
    /// For the bootstrap of a table with a column of participants
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let input = args.table.read(&[PREFERRED, OTHER, COUNT, PARTICIPANT])?;
    let table = &input.table;
    let (preferred, other) = (input.labels(input.require(PREFERRED)?)?, input.labels(input.require(OTHER)?)?);
    let (mut names, mut places) = (Vec::new(), HashMap::new());
    let mut place = |name: &String| {
        *places.entry(label_key(name)).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    let pairs: Vec<_> = preferred.iter().zip(&other).map(|(a, b)| (place(a), place(b))).collect();
    ensure!(
        names.len() <= MOST_CONDITIONS,
        "there are {} conditions, and the most is {MOST_CONDITIONS}",
        names.len()
    );
    let reference = match &args.reference {
        Some(name) => {
            *places.get(&label_key(name)).with_context(|| format!("no condition is called {name:?}"))?
        }
        None => places.get("reference").copied().unwrap_or(0),
    };

    let counts = input.find(COUNT)?.map(|column| table.counts(column)).transpose()?;
    if counts.is_none() {
        // Each pair once, with more columns, is a table of counts under another name.
        let once_each = pairs.iter().collect::<HashSet<_>>().len() == pairs.len();
        let known = 2 + usize::from(input.find(PARTICIPANT)?.is_some());
        let lacks = table.error("there is no column \"count\"; name it with --column count=NAME");
        ensure!(!once_each || table.names().len() == known, lacks);
        eprintln!("note: there is no column \"count\", so each row is one vote");
    }
    let people = input.find(PARTICIPANT)?.map(|column| input.levels(column)).transpose()?;
    let people = people.filter(|(people, _)| people.len() >= FEWEST_TO_RESAMPLE);
    let mut votes = vec![Preferences::new(names.len()); people.as_ref().map_or(1, |people| people.0.len())];
    for (row, (preferred, other)) in pairs.into_iter().enumerate() {
        let count = counts.as_ref().map_or(1, |counts| counts[row]);
        votes[people.as_ref().map_or(0, |people| people.1[row])].add(preferred, other, count.into());
    }
    let scale = |prior| {
        let scale = match &votes[..] {
            [all] => all.scale(reference, prior),
            people => {
                let (mut rng, progress) = (ChaCha8Rng::seed_from_u64(args.seed), Progress::new("Resampling"));
                Preferences::scale_group_with_progress(people, reference, prior, &mut rng, |of| {
                    progress.step(of)
                })
            }
        };
        scale.map_err(|apart| {
            let unlinked: Vec<&str> = apart.unlinked.iter().map(|&condition| &*names[condition]).collect();
            anyhow!(
                "the comparisons are disconnected: none link {} to {}",
                unlinked.join(", "),
                names[reference]
            )
        })
    };
    let (plain, with_prior) = (scale(JodPrior::None)?, scale(JodPrior::Gaussian)?);

    let values =
        |scale: &[Estimate]| ByName(names.iter().cloned().zip(scale.iter().map(|one| one.value)).collect());
    let intervals = |scale: &[Estimate]| -> serde_json::Value {
        names.iter().cloned().zip(scale.iter().map(|estimate| json!(estimate))).collect()
    };
    let unanimous: Vec<&str> = names
        .iter()
        .zip(&plain)
        .filter(|(_, one)| !one.value.is_some_and(f64::is_finite))
        .map(|(name, _)| &**name)
        .collect();
    let json = json!({
        "prior_none": values(&plain),
        "prior_gaussian": values(&with_prior),
        "intervals": {"prior_none": intervals(&plain), "prior_gaussian": intervals(&with_prior)},
        "over_participants": people.is_some(),
        "separation": unanimous,
    });
    let rows = (0..names.len()).map(|at| {
        [
            names[at].clone(),
            number(plain[at].value),
            interval(plain[at]),
            number(with_prior[at].value),
            interval(with_prior[at]),
        ]
    });
    let source = if people.is_some() {
        "are from a bootstrap of participants"
    } else {
        "take every vote as independent"
    };
    let text = paragraphs([
        columns(["condition", "JOD", "95% interval", "with prior", "95% interval"], rows),
        format!("One JOD is a preference of 75%. The intervals {source}."),
        unanimous
            .first()
            .map(|_| format!("Unanimous votes leave only the prior to bound {}.", unanimous.join(", ")))
            .unwrap_or_default(),
    ]);
    Ok(Outcome::new(text, json))
}
