use anyhow::{Context, bail, ensure};
use serde_json::json;
use terragaze_stats::{Column, Data, Factor, Formula, Glmm, LikelihoodRatio, Link, RandomComponent};
use terragaze_table::label_key;

use super::{
    input::{Input, TableArgs, parse_pair},
    text::{columns, interval, number, paragraphs},
};
use crate::output::{Outcome, Progress};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// Such as "hit ~ scheme + ecc + (1 + ecc | participant) + (1 | path)"
    #[arg(long)]
    formula: String,
    #[arg(long, value_enum, ignore_case = true, default_value_t = LinkArg::Logit)]
    link: LinkArg,
    /// Take these columns of numbers as categories
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    factor: Vec<String>,
    /// The level that the others are compared with; by default the first in alphabetical order
    #[arg(long, value_name = "COLUMN=LEVEL", value_parser = parse_pair)]
    baseline: Vec<(String, String)>,
    /// Test against this smaller model, by likelihood ratio
    #[arg(long, value_name = "FORMULA")]
    null: Option<String>,
    /// Test each fixed term by likelihood ratio
    #[arg(long)]
    tests: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LinkArg {
    Logit,
    Probit,
    Cloglog,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let formula: Formula = args.formula.parse()?;
    let null = args.null.as_deref().map(str::parse::<Formula>).transpose().context("--null")?;
    let link = match args.link {
        LinkArg::Logit => Link::Logit,
        LinkArg::Probit => Link::Probit,
        LinkArg::Cloglog => Link::Cloglog,
    };
    let names = formula.columns();
    let input = args.table.read(&names.chunks(1).collect::<Vec<_>>())?;
    let data = read_data(&input, &formula, &args.factor, &args.baseline)?;
    let fit = Glmm::fit(&formula, &data, link)?;
    input.note_rows_left_out(fit.n_rows);

    let (mut json, mut tests) = (serde_json::to_value(&fit)?, Vec::new());
    let test = |name: &str, smaller: &Formula| {
        let smaller = Glmm::fit(&smaller.on_rows_of(&formula), &data, link)?;
        if !smaller.converged {
            eprintln!("warning: the smaller model for {name} did not converge");
        }
        anyhow::Ok(fit.likelihood_ratio(&smaller))
    };
    if args.tests {
        let (smaller, progress) = (formula.without_each_term(), Progress::new("Testing terms"));
        for (name, without) in &smaller {
            tests.push((name.clone(), test(name, without)?));
            progress.step(smaller.len());
        }
        json["term_tests"] = tests.iter().map(|(name, test)| (name.clone(), json!(test))).collect();
    }
    if let Some(null) = null {
        ensure!(
            null.columns().iter().all(|name| names.contains(name)),
            "--null reads a column that --formula does not"
        );
        let test = test("--null", &null)?.context("--null must have fewer parameters than --formula")?;
        json["likelihood_ratio"] = json!(test);
        tests.push(("against --null".into(), Some(test)));
    }
    Ok(Outcome::new(describe(&fit, tests), json))
}

fn read_data(
    input: &Input,
    formula: &Formula,
    factors: &[String],
    baselines: &[(String, String)],
) -> anyhow::Result<Data> {
    let (table, names) = (&input.table, formula.columns());
    if let Some(stray) = factors
        .iter()
        .chain(baselines.iter().map(|pair| &pair.0))
        .find(|name| !names.contains(&name.as_str()))
    {
        bail!("the formula has no column {stray:?}");
    }
    let mut data = Data::default();
    for name in names {
        let (index, baseline) = (input.require(&[name])?, baselines.iter().find(|pair| pair.0 == name));
        let is_factor = baseline.is_some() || factors.iter().any(|factor| factor == name);
        let has_labels = is_factor || formula.takes_as_labels(name);
        let mut column = match table.numbers(index) {
            // Long identifiers differ in digits that a number does not keep.
            Ok(numbers) if !has_labels || numbers.iter().flatten().all(|number| number.abs() < 1e15) => {
                Column::Numbers(numbers.into_iter().map(|number| number.unwrap_or(f64::NAN)).collect())
            }
            Err(slip) if !has_labels && table.is_mostly_numbers(index) => {
                bail!("{slip}. If these are categories, write factor({name})")
            }
            _ => Column::Factor(Factor::of(table.labels(index))),
        };
        if is_factor {
            let mut factor = column.into_factor();
            if let Some((_, wanted)) = baseline {
                let level = factor.levels.iter().find(|level| label_key(level) == label_key(wanted));
                let level = level.with_context(|| format!("{name} has no level {wanted:?}"))?.clone();
                factor = factor.with_baseline(&level);
            }
            column = Column::Factor(factor);
        }
        data = data.with(name, column);
    }
    Ok(data)
}

fn describe(fit: &Glmm, tests: Vec<(String, Option<LikelihoodRatio>)>) -> String {
    let fixed = fit.wald.iter().zip(&fit.se_hessian.0).map(|(test, (_, error))| {
        [
            test.name.clone(),
            number(test.estimate.value),
            number(*error),
            interval(test.estimate),
            number(test.p),
            test.odds_ratio.map(|ratio| number(ratio.value)).unwrap_or_default(),
            test.odds_ratio.map(interval).unwrap_or_default(),
        ]
    });
    let random = fit.random.iter().map(|component| match component {
        RandomComponent::Variance { group, term, sd, .. } => {
            [group.clone(), term.clone(), number(*sd), String::new()]
        }
        RandomComponent::Covariance { group, term, term2, correlation, .. } => {
            [group.clone(), format!("{term} with {term2}"), String::new(), number(*correlation)]
        }
    });
    let tests = tests.into_iter().map(|(name, test)| {
        let df = test.map_or(0, |test| test.df).to_string();
        [name, number(test.map(|test| test.chisq)), df, number(test.map(|test| test.p))]
    });
    paragraphs([
        columns(["fixed effect", "estimate", "SE", "95% interval", "p", "odds ratio", "95% interval"], fixed),
        columns(["group", "random effect", "SD", "correlation"], random),
        columns(["likelihood ratio", "χ²", "df", "p"], tests),
        format!(
            "{} rows, {} parameters, log-likelihood {:.2}, AIC {:.2}.",
            fit.n_rows, fit.n_parameters, fit.log_lik, fit.aic
        ),
        fit.warnings.join("\n"),
    ])
}
