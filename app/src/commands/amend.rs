use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use terragaze_study::{Lock, Roster};

use crate::{arguments::load_protocol, output::Outcome};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
    /// Why the protocol was changed, for the report
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Analyse the sessions before and after it apart, and start the orders again
    #[arg(long)]
    apart: bool,
    /// Analyse them together, although the words of an option or of a scale's end changed
    #[arg(long, conflicts_with = "apart")]
    together: bool,
}

pub fn execute(Args { study, reason, apart, together }: Args) -> anyhow::Result<Outcome> {
    ensure!(!reason.trim().is_empty(), "give the reason for the change");
    let (protocol, made) =
        (load_protocol(&study)?, chrono::Local::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, false));
    let amendment = Lock::read(&study, &Roster::read(&study)?)?.amend(
        protocol,
        made,
        reason,
        (apart || together).then_some(together),
    )?;
    let effect = match amendment.pooled {
        true => "Sessions before and after it are analysed together.",
        false => "Later sessions are analysed apart from earlier ones, and the orders start again.",
    };
    Ok(Outcome::new(
        format!("Recorded the change of {}. {effect}", amendment.changes.join(", ")),
        json!({ "changes": amendment.changes, "pooled": amendment.pooled }),
    ))
}
