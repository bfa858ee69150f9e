//! Benchmarks beside their peers and targets. The one argument is a gaze file or a folder of them, for the
//! benchmarks on the CPU, or `--voxel` or `--gpu`.

mod allocations;
mod cut;
mod frame;
mod python;
mod race;
mod simulation;
mod terrain;
mod voxel;

use std::{path::PathBuf, sync::Arc};

use anyhow::Context;
use terragaze_protocols::{Protocol, ready_study};
use terragaze_session::Scenery;
use terragaze_terrain::World;
use terragaze_trackers::FileSource;

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share) as usize).min(values.len() - 1)]
}

fn main() -> anyhow::Result<()> {
    let gaze = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("name a gaze file, or a folder of them, or give --voxel or --gpu")?,
    );
    if gaze.as_os_str() == "--voxel" {
        return voxel::measure().map(race::print);
    }
    let protocol: Protocol = serde_json::from_str(ready_study("terrain-lod").context("the default study")?)?;
    let bake = || anyhow::Ok(Arc::new(Scenery::new(&protocol, World::bake(&protocol.world, &|_, _| ())?)));
    if gaze.as_os_str() == "--gpu" {
        return frame::print(&protocol, &*bake()?);
    }
    FileSource::open(&gaze)?;

    race::print(terrain::measure());

    let scenery = bake()?;
    println!(
        "\n| Scheme | Cut, draw list and pops: median | p99 | Allocations | Target | Triangles | Chunk \
         changes/s | Pops on screen/s | Frames with a pop |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for condition in &protocol.conditions {
        let cut = cut::measure(&protocol, &scenery, condition, FileSource::open(&gaze)?);
        println!(
            "| {} | {:.0} µs | {:.0} µs | {} | p99 under 300 µs and none, {} | {:.0}k | {:.0} | {:.0} | \
             {:.0}% |",
            condition.name,
            cut.median_us,
            cut.p99_us,
            cut.allocations,
            verdict(cut.p99_us < 300.0 && cut.allocations == 0),
            cut.mean_triangles / 1e3,
            cut.changes_per_s,
            cut.pops_per_s,
            cut.share_with_pops * 100.0,
        );
    }

    let speed = simulation::times_real_time(&protocol, scenery)?;
    println!(
        "\nSimulation on one core, logs included: {speed:.0}x real time (target 100x, {}).",
        verdict(speed >= 100.0)
    );
    Ok(())
}
