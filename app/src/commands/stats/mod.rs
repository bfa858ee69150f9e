//! One estimator on a user's own table.

mod glmm;
mod input;
mod jod;
mod psychometric;
mod ratings;
mod samediff;
mod text;

use crate::output::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fit a binomial mixed model, given as an lme4 formula
    Glmm(glmm::Args),
    /// Fit a psychometric function to the columns level, successes and trials, or level and correct
    Psychometric(psychometric::Args),
    /// Estimate d′ from counts of same/different answers, or from the columns pair and response
    Samediff(samediff::Args),
    /// Compare conditions, from the columns participant, scheme and rating
    Ratings(ratings::Args),
    /// Scale preferences, from the columns preferred, other and count
    Jod(jod::Args),
}

pub fn execute(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Glmm(args) => glmm::execute(args),
        Command::Psychometric(args) => psychometric::execute(args),
        Command::Samediff(args) => samediff::execute(args),
        Command::Ratings(args) => ratings::execute(args),
        Command::Jod(args) => jod::execute(args),
    }
}
