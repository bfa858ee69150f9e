//! The work of a frame, on a protocol's paths under recorded gaze.

use std::{collections::HashMap, path::Path, time::Instant};

use terragaze_gaze::Display;
use terragaze_lod::{Selector, Transition, list_pops};
use terragaze_protocols::{Condition, Protocol};
use terragaze_session::{Feed, Picture, Scenery};
use terragaze_stats::quantile;
use terragaze_terrain::ChunkId;
use terragaze_trackers::{FileSource, GazeSource, Placement, Reading};

use crate::{allocations, verdict};

const REFRESH_HZ: i64 = 60;
const FRAMES_PER_PATH: i64 = 60 * REFRESH_HZ;
const TRANSITION_MS: u32 = 150;
/// Each frame counts with its best time in this many runs, which leaves out the system's own hiccups.
pub const RUNS: usize = 3;

#[derive(Default)]
struct Run {
    times_us: Vec<f64>,
    allocations: u64,
    mean_triangles: f64,
    /// Splits and merges anywhere in the world.
    changes_per_s: f64,
    pops_per_s: f64,
    share_with_pops: f64,
    waits: Waits,
}

/// How long the splits that a scheme asks for have to wait before they begin.
#[derive(Default)]
struct Waits {
    asked_us: HashMap<ChunkId, i64>,
    waits_ms: Vec<f64>,
}

impl Waits {
    fn watch(&mut self, Selector { requested, delivered, previous_delivered, .. }: &Selector, t_us: i64) {
        self.asked_us.retain(|&id, _| requested.is_split(id));
        for id in requested.splits().filter(|&id| !previous_delivered.is_split(id)) {
            self.asked_us.entry(id).or_insert(t_us);
        }
        let begun = self.asked_us.extract_if(|&id, _| delivered.is_split(id));
        self.waits_ms.extend(begun.map(|(_, asked_us)| (t_us - asked_us) as f64 / 1e3));
    }
}

/// The protocol's conditions, and those but the references under a morph and under a fade.
pub fn with_transitions(protocol: &Protocol) -> Vec<Condition> {
    let duration_ms = TRANSITION_MS;
    let mut conditions = protocol.conditions.clone();
    for (name, transition) in
        [("morph", Transition::Morph { duration_ms }), ("fade", Transition::Fade { duration_ms })]
    {
        let schemes = protocol.conditions.iter().filter(|condition| !condition.is_reference());
        conditions.extend(schemes.map(|plain| Condition {
            name: format!("{}, {name}", plain.name),
            transition,
            ..plain.clone()
        }));
    }
    conditions
}

pub fn print(protocol: &Protocol, scenery: &Scenery, gaze: &Path) -> anyhow::Result<()> {
    println!(
        "\n| Condition | Cut, draw list and pops: median | p99 | Allocations | p99 under 300 µs and none | \
         Triangles | Chunk changes/s | Pops on screen/s | Frames with a pop | Asked for to fully drawn: median \
         | p95 | Longest |"
    );
    println!("{}|", "|---".repeat(12));
    for condition in with_transitions(protocol) {
        let mut best = run(protocol, scenery, &condition, FileSource::open(gaze)?);
        for _ in 1..RUNS {
            let again = run(protocol, scenery, &condition, FileSource::open(gaze)?);
            best.times_us.iter_mut().zip(again.times_us).for_each(|(best, again)| *best = best.min(again));
        }
        let [median_us, p99_us] = [0.5, 0.99].map(|share| quantile(best.times_us.clone(), share));
        let duration_ms = f64::from(condition.transition.duration_ms().unwrap_or(0));
        let drawn_ms = [0.5, 0.95, 1.0]
            .map(|share| format!("{:.0} ms", duration_ms + quantile(best.waits.waits_ms.clone(), share)));
        println!(
            "| {} | {median_us:.0} µs | {p99_us:.0} µs | {} | {} | {:.0}k | {:.0} | {:.0} | {:.0}% | {} |",
            condition.name,
            best.allocations,
            verdict(p99_us < 300.0 && best.allocations == 0),
            best.mean_triangles / 1e3,
            best.changes_per_s,
            best.pops_per_s,
            best.share_with_pops * 100.0,
            drawn_ms.join(" | "),
        );
    }
    Ok(())
}

fn run(protocol: &Protocol, scenery: &Scenery, condition: &Condition, mut gaze: FileSource) -> Run {
    let (tree, display) = (&scenery.tree, Display::NOMINAL);
    let mut feed = Feed::new(&protocol.gaze, condition.degrade_gaze, display, 0);
    let mut picture = Picture::new(protocol, tree.clone(), display);
    let (mut figures, mut readings) = (Run::default(), Vec::new());
    let frames = (protocol.paths.len() as i64 * (FRAMES_PER_PATH - 1)) as f64;
    for frame in 0..protocol.paths.len() as i64 * FRAMES_PER_PATH {
        let t_us = frame * 1_000_000 / REFRESH_HZ;
        gaze.drain(t_us, &Placement::full_screen(display), &mut readings);
        for reading in readings.drain(..) {
            if let Reading::Sample(sample) = reading {
                feed.push(&sample);
            }
        }
        feed.advance(t_us);
        let elapsed_us = (frame % FRAMES_PER_PATH != 0).then_some(1_000_000 / REFRESH_HZ);
        let path = &scenery.paths[&protocol.paths[(frame / FRAMES_PER_PATH) as usize].name];

        let (start, allocated) = (Instant::now(), allocations::so_far());
        let gaze = picture.compose(condition, path.pose(t_us), &feed, t_us, elapsed_us);
        let (before, after, sight) =
            (&picture.selector.previous_delivered, &picture.selector.delivered, &picture.sight);
        let listed = |_| {
            list_pops(
                tree,
                before,
                after,
                &sight.view,
                Some(sight.view.ray(gaze.position_px)),
                sight.draws.morphs,
            )
        };
        let pops = elapsed_us.into_iter().flat_map(listed).map(std::hint::black_box).count();
        figures.allocations += allocations::so_far() - allocated;
        figures.times_us.push(start.elapsed().as_secs_f64() * 1e6);

        // The jump to the next path is no pop.
        if elapsed_us.is_some() {
            figures.mean_triangles += f64::from(sight.draws.triangles) / frames;
            figures.changes_per_s += after.toggled_from(before).count() as f64 * REFRESH_HZ as f64 / frames;
            figures.pops_per_s += pops as f64 * REFRESH_HZ as f64 / frames;
            figures.share_with_pops += f64::from(pops > 0) / frames;
            figures.waits.watch(&picture.selector, t_us);
        } else {
            figures.waits.asked_us.clear();
        }
    }
    figures
}
