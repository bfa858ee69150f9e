use serde_json::{Value, json};
use terragaze_stats::{
    Block, Psychometric, PsychometricError, PsychometricParameters, PsychometricTask, Sigmoid, is_success,
};

use super::{
    input::{Input, PARTICIPANT, Role, TableArgs},
    text::{columns, number, paragraphs},
};
use crate::output::Outcome;

const LEVEL: Role = &["level", "stimulus", "intensity"];
const SUCCESSES: Role = &["successes", "n_correct", "correct", "hits", "hit"];
const TRIALS: Role = &["trials", "n_trials", "n_total", "total", "n"];
/// More rows than this, of one trial each, are counted by level.
const MOST_SINGLE_TRIALS: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    table: TableArgs,
    /// 2afc, or 3afc and so on, fixes the guess rate; yes-no estimates it
    #[arg(long, value_name = "2afc|yes-no", value_parser = parse_task)]
    task: PsychometricTask,
    #[arg(long, value_enum, ignore_case = true, default_value_t = SigmoidArg::Norm)]
    sigmoid: SigmoidArg,
    /// Fit the base-10 logarithm of the levels, and report in that unit
    #[arg(long)]
    log10: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SigmoidArg {
    #[value(alias = "normal")]
    Norm,
    Logistic,
    /// A Weibull function, if the levels are logarithms
    Gumbel,
}

fn parse_task(text: &str) -> Result<PsychometricTask, &'static str> {
    match text.to_lowercase().as_str() {
        "yes-no" | "yes/no" => Ok(PsychometricTask::YesNo),
        other => (other.strip_suffix("afc").and_then(|count| count.parse().ok()))
            .filter(|&alternatives| alternatives >= 2)
            .map(PsychometricTask::ForcedChoice)
            .ok_or("the tasks are 2afc, 3afc and so on, and yes-no"),
    }
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let input = args.table.read(&[LEVEL, SUCCESSES, TRIALS, PARTICIPANT])?;
    let blocks = read_blocks(&input, args.log10)?;
    if let Some(labels) = input.find(PARTICIPANT)?.map(|column| input.table.labels(column))
        && labels.iter().any(|label| *label != labels[0])
    {
        eprintln!("note: all participants are fitted as one, which flattens the curve; --where picks one");
    }
    let sigmoid = match args.sigmoid {
        SigmoidArg::Norm => Sigmoid::Norm,
        SigmoidArg::Logistic => Sigmoid::Logistic,
        SigmoidArg::Gumbel => Sigmoid::Gumbel,
    };
    match Psychometric::fit(&blocks, args.task, sigmoid) {
        Err(cause @ PsychometricError::TooFewLevels) => {
            let (warning, none) =
                (format!("Too little data: {cause}."), PsychometricParameters::<Value>::default());
            let json = json!({"map": none, "mean": none, "credible_95": none, "too_little_data": true, "warnings": [warning]});
            Ok(Outcome::new(warning, json))
        }
        Err(cause) => Err(input.table.error(cause).into()),
        Ok(fit) => Ok(Outcome::new(describe(&fit), serde_json::to_value(fit)?)),
    }
}

fn read_blocks(input: &Input, log10: bool) -> anyhow::Result<Vec<Block>> {
    let (table, level, successes) = (&input.table, input.require(LEVEL)?, input.require(SUCCESSES)?);
    let mut levels = table.numbers(level)?;
    if log10 {
        if let Some(row) = levels.iter().position(|level| level.is_some_and(|level| level <= 0.0)) {
            return Err(table.error_in(row, level, "--log10 needs a value above 0").into());
        }
        levels.iter_mut().flatten().for_each(|level| *level = level.log10());
    }
    let Some(trials) = input.find(TRIALS)? else {
        let answers =
            input.answers(successes, "0 or 1; counts need a column of trials beside them", is_success)?;
        let trials: Vec<_> =
            levels.into_iter().zip(answers).filter_map(|(level, answer)| level.zip(answer)).collect();
        input.note_rows_left_out(trials.len());
        return Ok(Block::pool(trials));
    };
    let block = |(row, (successes, trials))| match levels[row] {
        None => Err(table.error_in(row, level, "the value is missing")),
        Some(_) if successes > trials => Err(table.error_at(row, "there are more successes than trials")),
        Some(level) => Ok(Block { level, successes, trials }),
    };
    let counts = table.counts(successes)?.into_iter().zip(table.counts(trials)?);
    let blocks = counts.enumerate().map(block).collect::<Result<Vec<_>, _>>()?;
    if blocks.len() > MOST_SINGLE_TRIALS && blocks.iter().all(|block| block.trials == 1) {
        return Ok(Block::pool(blocks.iter().map(|block| (block.level, block.successes == 1))));
    }
    Ok(blocks)
}

fn describe(fit: &Psychometric) -> String {
    let (map, mean, limits) = (fit.map, fit.mean, fit.credible_95);
    let rows = [
        ("threshold", map.threshold, mean.threshold, limits.threshold),
        ("width", map.width, mean.width, limits.width),
        ("lapse rate", map.lambda, mean.lambda, limits.lambda),
        ("guess rate", map.gamma, mean.gamma, limits.gamma),
        ("overdispersion", map.eta, mean.eta, limits.eta),
    ];
    let rows = rows.map(|(name, map, mean, [low, high])| {
        [name.into(), number(map), number(mean), format!("{} to {}", number(low), number(high))]
    });
    paragraphs([
        columns(["parameter", "most likely", "mean", "95% credible interval"], rows),
        format!(
            "The threshold is at half of the rise, where {:.1}% of trials succeed. The width spans 5% to 95% of it.\n\
             {} trials in {} blocks, deviance {:.1}.",
            100.0 * fit.chance(map.threshold),
            fit.trials,
            fit.blocks,
            fit.deviance
        ),
        fit.warnings.join("\n"),
    ])
}
