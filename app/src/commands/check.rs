use std::path::PathBuf;

use serde_json::json;

use crate::{arguments::load_protocol, lab, output::Outcome};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
}

pub fn execute(Args { study }: Args) -> anyhow::Result<Outcome> {
    let protocol = load_protocol(&study)?;
    lab::find(None, Some(&study))?;
    let (schedule, warnings, orders) = (protocol.schedule(1), protocol.warnings(), protocol.order_count());
    for warning in &warnings {
        eprintln!("warning: {warning}");
    }
    let (trials, duration_s) = (schedule.trials().count(), schedule.duration_s(&protocol));
    let text = format!(
        "The protocol is valid: {trials} trials in about {:.0} minutes. Recruit a multiple of {orders} participants.",
        (duration_s / 60.0).max(1.0)
    );
    let json = json!({ "trials": trials, "duration_s": duration_s.round(), "orders": orders, "hash": protocol.hash(), "warnings": warnings });
    Ok(Outcome::new(text, json))
}
