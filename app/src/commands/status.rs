use std::path::PathBuf;

use serde::Serialize;
use serde_json::json;
use terragaze_recording::{EventKind, GazeKind, Header};
use terragaze_study::Roster;

use crate::{arguments::load_protocol, output::Outcome};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
}

#[derive(Serialize)]
struct Order<'a> {
    order: usize,
    finished: Vec<&'a str>,
    /// These can be resumed or replaced.
    unfinished: Vec<&'a str>,
}

pub fn execute(Args { study }: Args) -> anyhow::Result<Outcome> {
    let (protocol, roster) = (load_protocol(&study)?, Roster::read(&study)?);
    let hash = protocol.hash();
    let counts = |header: &Header| {
        header.gaze_source.kind == GazeKind::Tracked && !header.pilot && header.protocol_hash == hash
    };
    let mut orders: Vec<_> = (1..=protocol.order_count())
        .map(|order| Order { order, finished: Vec::new(), unfinished: Vec::new() })
        .collect();
    for (header, ending) in roster.sessions().filter(|(header, _)| counts(header)) {
        let order = &mut orders[(header.schedule.slot as usize - 1) % protocol.order_count()];
        let list =
            if ending == Some(EventKind::Finished) { &mut order.finished } else { &mut order.unfinished };
        list.push(&header.participant);
    }
    let rounds = orders.iter().map(|order| order.finished.len()).max().unwrap_or(0).max(1);
    let needed: usize = orders.iter().map(|order| rounds - order.finished.len()).sum();
    let others = roster.sessions().filter(|(header, _)| !counts(header)).count();

    let line = |Order { order, finished, unfinished }: &Order| {
        let unfinished = if unfinished.is_empty() {
            String::new()
        } else {
            format!("; unfinished: {}", unfinished.join(", "))
        };
        format!("Order {order}: {} finished {}{unfinished}\n", finished.len(), finished.join(", "))
    };
    let mut text: String = orders.iter().map(line).collect();
    text += &format!("{needed} more would balance the orders.");
    if others > 0 {
        text += &format!(" Not counted: {others} with stand-in gaze, as pilots or under another protocol.");
    }
    Ok(Outcome::new(text, json!({ "orders": orders, "needed": needed, "not_counted": others })))
}
