//! Timing our side and a peer's in turn.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use crate::{python, verdict};

/// One job, timed on our side and on the peer's.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub job: String,
    pub peer: &'static str,
    pub ours_s: f64,
    pub peer_s: f64,
    /// What `peer_s / ours_s` should reach.
    pub target_ratio: f64,
}

/// The best time of one side, and how many triangles, voxels or pixels it made.
#[derive(Clone, Copy)]
pub struct Best {
    pub seconds: f64,
    pub count: usize,
}

/// Runs the two sides in turn, so that a busy spell on the machine slows both. Each returns its count.
pub fn race(rounds: usize, sides: [&mut dyn FnMut() -> usize; 2]) -> [Best; 2] {
    let start = Instant::now();
    race_by(|| start.elapsed(), rounds, sides)
}

/// For long jobs, which a busy machine never leaves alone. A peer in Python must report its own time.
pub fn race_in_cpu_time(rounds: usize, sides: [&mut dyn FnMut() -> usize; 2]) -> [Best; 2] {
    race_by(|| ProcessTime::now().as_duration() + python::reported_time(), rounds, sides)
}

fn race_by(
    clock: impl Fn() -> Duration,
    rounds: usize,
    mut sides: [&mut dyn FnMut() -> usize; 2],
) -> [Best; 2] {
    let mut best = [Best { seconds: f64::INFINITY, count: 0 }; 2];
    for _ in 0..rounds {
        for (side, best) in sides.iter_mut().zip(&mut best) {
            let start = clock();
            best.count = side();
            best.seconds = best.seconds.min((clock() - start).as_secs_f64());
        }
    }
    // Surface nets leave out the quads on a grid's border, and the bakes' landscapes differ.
    let [ours, peer] = best.map(|best| best.count);
    assert!(ours.abs_diff(peer) < ours / 8, "we made {ours} and the peer {peer}");
    best
}

pub fn print(rows: impl IntoIterator<Item = Comparison>) {
    println!("| Job, one thread | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|");
    for row in rows {
        let (ratio, target) = (row.peer_s / row.ours_s, row.target_ratio);
        let [ours_ms, peer_ms] = [row.ours_s * 1e3, row.peer_s * 1e3];
        println!(
            "| {} | {ours_ms:.3} ms | {}: {peer_ms:.3} ms | {ratio:.1}x | {target}x, {} |",
            row.job,
            row.peer,
            verdict(ratio >= target)
        );
    }
}
