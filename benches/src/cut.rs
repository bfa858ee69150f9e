//! The work of a frame, on a protocol's paths under recorded gaze.

use std::time::Instant;

use terragaze_gaze::Display;
use terragaze_lod::list_pops;
use terragaze_protocols::{Condition, Protocol};
use terragaze_session::{Feed, Picture, Scenery};
use terragaze_trackers::{FileSource, GazeSource, Placement, Reading};

use crate::{allocations, quantile};

const REFRESH_HZ: i64 = 60;
const FRAMES_PER_PATH: i64 = 60 * REFRESH_HZ;

#[derive(Default)]
pub struct CutFigures {
    pub median_us: f64,
    pub p99_us: f64,
    pub allocations: u64,
    pub mean_triangles: f64,
    /// Splits and merges anywhere in the world.
    pub changes_per_s: f64,
    pub pops_per_s: f64,
    pub share_with_pops: f64,
}

pub fn measure(
    protocol: &Protocol,
    scenery: &Scenery,
    condition: &Condition,
    mut gaze: FileSource,
) -> CutFigures {
    let (tree, display) = (&scenery.tree, Display::NOMINAL);
    let mut feed = Feed::new(&protocol.gaze, condition.degrade_gaze, display, 0);
    let mut picture = Picture::new(protocol, tree.clone(), display);
    let (mut figures, mut times_us, mut readings) = (CutFigures::default(), Vec::new(), Vec::new());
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
        times_us.push(start.elapsed().as_secs_f64() * 1e6);

        // The jump to the next path is no pop.
        if elapsed_us.is_some() {
            figures.mean_triangles += f64::from(sight.draws.triangles) / frames;
            figures.changes_per_s += after.toggled_from(before).count() as f64 * REFRESH_HZ as f64 / frames;
            figures.pops_per_s += pops as f64 * REFRESH_HZ as f64 / frames;
            figures.share_with_pops += f64::from(pops > 0) / frames;
        }
    }
    CutFigures { median_us: quantile(times_us.clone(), 0.5), p99_us: quantile(times_us, 0.99), ..figures }
}
