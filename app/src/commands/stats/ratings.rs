use anyhow::ensure;
use serde_json::json;
use terragaze_stats::{Friedman, RatingTests, RmAnova};

use super::{
    input::{Input, PARTICIPANT, Role, TableArgs, parse_margin},
    text::{columns, interval, number, paragraphs},
};
use crate::output::Outcome;

const SCHEME: Role = &["scheme", "condition"];
const RATING: Role = &["rating", "score", "value"];
const MOST_CONDITIONS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// The table has a column of ratings for each condition, beside the participant's
    #[arg(long)]
    wide: bool,
    /// Average a participant's repeated ratings of a condition
    #[arg(long)]
    average: bool,
    /// Test whether each difference is within this many points
    #[arg(long, value_name = "POINTS", value_parser = parse_margin)]
    margin: Option<f64>,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let input = args.table.read(&[PARTICIPANT, SCHEME, RATING])?;
    let (people, person_of) = input.levels(input.require(PARTICIPANT)?)?;
    let (conditions, ratings) = read_ratings(&input, args.wide)?;
    ensure!(
        conditions.len() <= MOST_CONDITIONS,
        "there are {} conditions, and the most is {MOST_CONDITIONS}",
        conditions.len()
    );
    let mut sums = vec![vec![(0.0, 0.0); conditions.len()]; people.len()];
    for (row, condition, rating) in ratings {
        let (sum, count) = &mut sums[person_of[row]][condition];
        (*sum, *count) = (*sum + rating, *count + 1.0);
        if *count > 1.0 && !args.average {
            let (person, condition) = (&people[person_of[row]], &conditions[condition]);
            let cause =
                format!("{person} rates {condition} again; add --average, or pick one question with --where");
            return Err(input.table.error_at(row, &cause).into());
        }
    }
    let means =
        |row: Vec<(f64, f64)>| row.iter().map(|&(sum, count)| (count > 0.0).then(|| sum / count)).collect();
    let tests = RatingTests::of(&conditions, &sums.into_iter().map(means).collect::<Vec<_>>(), args.margin);
    let too_little_data = tests.n_complete < 2 || conditions.len() < 2;
    let mut json = serde_json::to_value(&tests)?;
    json["too_little_data"] = json!(too_little_data);
    let warning =
        if too_little_data { "Too little data: tests need two conditions, rated by two people." } else { "" };
    Ok(Outcome::new(paragraphs([describe(&tests), warning.into()]), json))
}

/// A row, a condition and its rating.
type Rating = (usize, usize, f64);

fn read_ratings(input: &Input, wide: bool) -> anyhow::Result<(Vec<String>, Vec<Rating>)> {
    let table = &input.table;
    let given = |column| {
        anyhow::Ok(table.numbers(column)?.into_iter().enumerate().filter_map(|(row, x)| Some((row, x?))))
    };
    if !wide {
        let hint = |error| anyhow::anyhow!("{error}. For a column per condition, add --wide");
        let (conditions, condition_of) = input.levels(input.require(SCHEME).map_err(hint)?)?;
        let ratings = given(input.require(RATING)?)?.map(|(row, rating)| (row, condition_of[row], rating));
        return Ok((conditions, ratings.collect()));
    }
    let (participant, names) = (input.require(PARTICIPANT)?, table.names());
    let mut order: Vec<usize> =
        (0..names.len()).filter(|&at| at != participant && !names[at].is_empty()).collect();
    order.sort_by_key(|&column| names[column].to_lowercase());
    let mut ratings = Vec::new();
    for (condition, &column) in order.iter().enumerate() {
        ratings.extend(given(column)?.map(|(row, rating)| (row, condition, rating)));
    }
    Ok((order.iter().map(|&column| names[column].clone()).collect(), ratings))
}

fn describe(tests: &RatingTests) -> String {
    let friedman = tests.friedman.map_or("undefined".into(), |Friedman { chisq, df, p, kendall_w }| {
        format!("χ²({df}) = {}, p = {}, Kendall's W = {}", number(chisq), number(p), number(kendall_w))
    });
    let anova = tests.rm_anova.map_or("undefined".into(), |anova @ RmAnova { df1, df2, .. }| {
        let [f, epsilon, p, eta] = [anova.f, anova.gg_epsilon, anova.p_gg, anova.generalized_eta_sq].map(number);
        format!("F({df1}, {df2}) = {f}, Greenhouse-Geisser ε = {epsilon}, corrected p = {p}, generalised η² = {eta}")
    });
    let pairs = tests.pairs.iter().map(|pair| {
        [
            format!("{} − {}", pair.a, pair.b),
            number(pair.difference.value),
            interval(pair.difference),
            number(pair.wilcoxon.rank_biserial),
            number(pair.wilcoxon.p_exact_sign_flip.or(pair.wilcoxon.p_normal_continuity)),
            number(pair.p_exact_sign_flip_holm.or(pair.p_normal_continuity_holm)),
            pair.tost.map(|tost| number(tost.p)).unwrap_or_default(),
        ]
    });
    let RatingTests { n_complete, n_incomplete, .. } = tests;
    paragraphs([
        format!(
            "{n_complete} participants rated every condition; {n_incomplete} did not and are left out.\n\
             Friedman: {friedman}.\nANOVA: {anova}."
        ),
        columns(
            ["pair", "mean", "95% interval", "rank-biserial", "Wilcoxon p", "with Holm", "equivalence p"],
            pairs,
        ),
    ])
}
