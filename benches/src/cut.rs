//! The work of a frame, on a protocol's paths under recorded gaze.

use std::time::Instant;

use terragaze_gaze::{Display, GazeFilter};
use terragaze_lod::{DrawList, Scheme, Selector, View, list_pops};
use terragaze_protocols::Protocol;
use terragaze_session::Scenery;
use terragaze_trackers::{FileSource, GazeSource, Placement, Reading};

use crate::allocations;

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

pub fn measure(protocol: &Protocol, scenery: &Scenery, scheme: &Scheme, mut gaze: FileSource) -> CutFigures {
    let (tree, display) = (&scenery.tree, Display::NOMINAL);
    let mut filter = GazeFilter::new(&protocol.gaze.filter, display);
    let (mut selector, mut draws) = (Selector::new(tree, protocol.view), DrawList::new(tree));
    let (mut figures, mut times_us, mut readings) = (CutFigures::default(), Vec::new(), Vec::new());
    let frames = (protocol.paths.len() as i64 * (FRAMES_PER_PATH - 1)) as f64;
    for frame in 0..protocol.paths.len() as i64 * FRAMES_PER_PATH {
        let t_us = frame * 1_000_000 / REFRESH_HZ;
        gaze.drain(t_us, &Placement::full_screen(display), &mut readings);
        for reading in readings.drain(..) {
            if let Reading::Sample(sample) = reading {
                filter.push(&sample);
            }
        }
        let path = &scenery.paths[&protocol.paths[(frame / FRAMES_PER_PATH) as usize].name];

        let (start, allocated) = (Instant::now(), allocations::so_far());
        let view = View::new(path.pose(t_us), display, protocol.view.distance_m);
        let ray = view.ray(filter.estimate(t_us).position_px);
        selector.update(tree, scheme, view.pose.position_m, ray);
        draws.fill(tree, &selector.delivered, &view);
        let (before, after) = (&selector.previous_delivered, &selector.delivered);
        let pops = list_pops(tree, before, after, &view, Some(ray)).map(std::hint::black_box).count();
        figures.allocations += allocations::so_far() - allocated;
        times_us.push(start.elapsed().as_secs_f64() * 1e6);

        // The jump to the next path is no pop.
        if frame % FRAMES_PER_PATH != 0 {
            figures.mean_triangles += f64::from(draws.triangles) / frames;
            figures.changes_per_s += after.toggled_from(before).count() as f64 * REFRESH_HZ as f64 / frames;
            figures.pops_per_s += pops as f64 * REFRESH_HZ as f64 / frames;
            figures.share_with_pops += f64::from(pops > 0) / frames;
        }
    }
    times_us.sort_by(f64::total_cmp);
    CutFigures {
        median_us: times_us[times_us.len() / 2],
        p99_us: times_us[times_us.len() * 99 / 100],
        ..figures
    }
}
