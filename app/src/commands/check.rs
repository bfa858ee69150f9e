use std::path::PathBuf;

use serde_json::json;
use terragaze_protocols::Problem;
use terragaze_stage::Appearance;
use terragaze_study::{Rehearsal, Roster};

use crate::{arguments::load_protocol, lab, output::Outcome, worlds};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
}

pub fn execute(Args { study }: Args) -> anyhow::Result<Outcome> {
    let protocol = load_protocol(&study)?;
    let display = lab::display(lab::find(None, Some(&study))?.map(|(_, lab)| lab).as_ref());
    Appearance::load(&protocol.look, &study)?;
    let (schedule, mut warnings, orders) =
        (protocol.schedule(1), protocol.warnings(), protocol.order_count());
    warnings.extend(
        Roster::read(&study)?
            .protocol_change(&protocol)
            .map(|message| Problem { place: "sessions".into(), message }),
    );
    warnings.extend(Rehearsal::new(protocol.clone(), &*worlds::scenery(&protocol)?, display)?.warnings());
    for warning in &warnings {
        eprintln!("warning: {warning}");
    }
    let (trials, duration_s) = (schedule.trials().count(), schedule.duration_s(&protocol));
    let text = format!(
        "The protocol is valid: {trials} trials in about {:.0} minutes. Recruit a multiple of {orders} \
         participants.",
        (duration_s / 60.0).max(1.0)
    );
    let json = json!({ "trials": trials, "duration_s": duration_s.round(), "orders": orders, "hash": protocol.hash(), "warnings": warnings });
    Ok(Outcome::new(text, json))
}
