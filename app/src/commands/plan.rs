use std::path::PathBuf;

use serde::Serialize;
use terragaze_protocols::{Schedule, Task};
use terragaze_recording::TaskKind;

use crate::{arguments::load_protocol, output::Outcome};

#[derive(clap::Args)]
pub struct Args {
    study: PathBuf,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    participants: u32,
    /// Print only the order of the conditions
    #[arg(long)]
    orders: bool,
}

#[derive(Serialize)]
struct OrderRow<'a> {
    participant: u32,
    position: u32,
    condition: &'a str,
}

#[derive(Serialize)]
struct TrialRow<'a> {
    participant: u32,
    trial: u32,
    task: TaskKind,
    practice: bool,
    position: Option<u32>,
    condition: &'a str,
    second_condition: Option<&'a str>,
    scale: Option<&'a str>,
    path: Option<&'a str>,
    path_start_permille: Option<u32>,
    duration_s: Option<f64>,
}

pub fn execute(args: Args) -> anyhow::Result<Outcome> {
    let protocol = load_protocol(&args.study)?;
    let orders = protocol.order_count();
    if !(args.participants as usize).is_multiple_of(orders) {
        eprintln!("warning: the orders balance only over a multiple of {orders} participants");
    }
    let schedules: Vec<Schedule> = (1..=args.participants).map(|slot| protocol.schedule(slot)).collect();
    if args.orders {
        Outcome::table(&schedules.iter().flat_map(order_rows).collect::<Vec<_>>())
    } else {
        Outcome::table(&schedules.iter().flat_map(trial_rows).collect::<Vec<_>>())
    }
}

fn order_rows(schedule: &Schedule) -> impl Iterator<Item = OrderRow<'_>> {
    schedule.order.iter().zip(1..).map(|(condition, position)| OrderRow {
        participant: schedule.slot,
        position,
        condition,
    })
}

fn trial_rows(schedule: &Schedule) -> impl Iterator<Item = TrialRow<'_>> {
    schedule.trials().zip(1..).map(|(trial, number)| {
        let clip = trial.task.clip();
        TrialRow {
            participant: schedule.slot,
            trial: number,
            task: (&trial.task).into(),
            practice: trial.practice,
            position: trial.position,
            condition: &trial.condition,
            second_condition: if let Task::SameDifferent { second, .. } = &trial.task {
                Some(second)
            } else {
                None
            },
            scale: if let Task::Rating(scale) = &trial.task { Some(&scale.name) } else { None },
            path: clip.map(|clip| clip.path.as_str()),
            path_start_permille: clip.map(|clip| clip.start_permille),
            duration_s: clip.map(|clip| clip.duration_us as f64 / 1e6),
        }
    })
}
