//! Whether a study's isolated pops find a place on this display and terrain.

use terragaze_gaze::{Display, SyntheticGaze};
use terragaze_lod::{PatchWish, View};
use terragaze_protocols::{PopSpec, Problem, Protocol, Task, with_number};
use terragaze_session::Scenery;

const MOMENTS: i64 = 200;
/// A pop has about ten fixations to find its place in.
const LEAST_PERCENT: i64 = 15;

pub fn pop_warnings(protocol: &Protocol, scenery: &Scenery, display: Display) -> Vec<Problem> {
    let (schedule, mut pops) = (protocol.schedule(1), Vec::<PopSpec>::new());
    for trial in schedule.trials() {
        let Task::IsolatedPop { pop, .. } = trial.task else { continue };
        let track = schedule
            .tracks
            .iter()
            .find(|track| Some(&track.name) == trial.track.as_ref() && track.varies_pop());
        let ends = track
            .map(|track| [track.easiest, track.hardest].map(|end| with_number(&pop, &track.varies, end)));
        for pop in ends.map_or(vec![pop], |ends| ends.into_iter().flatten().map(|(pop, _)| pop).collect()) {
            let pop = PopSpec { after_saccade_ms: None, ..pop };
            if !pops.contains(&pop) {
                pops.push(pop);
            }
        }
    }
    let warning = |pop: &PopSpec| {
        let percent = placed_percent(protocol, scenery, display, pop);
        let message = format!(
            "a pop of {}° at {}° from gaze finds room at only {percent}% of moments, so many of its trials will be \
             given up; make it smaller or nearer",
            pop.displacement_deg, pop.eccentricity_deg
        );
        (percent < LEAST_PERCENT).then(|| Problem { place: "steps".into(), message })
    };
    pops.iter().filter_map(warning).collect()
}

fn placed_percent(protocol: &Protocol, scenery: &Scenery, display: Display, pop: &PopSpec) -> i64 {
    let mut eyes = SyntheticGaze::new(0, display, 1.0, 0);
    let finds_room = |&moment: &i64| {
        eyes.drain_until(moment * 1_000_000, &mut Vec::new());
        let path = &scenery.paths[&protocol.paths[moment as usize % protocol.paths.len()].name];
        let wish = PatchWish {
            gaze_px: eyes.true_position_px().unwrap_or(display.centre_px()),
            eccentricity_deg: pop.eccentricity_deg,
            radius_deg: pop.radius_deg,
            displacement_deg: pop.displacement_deg,
            direction_deg: 0.0,
        };
        let view = View::new(path.pose(path.lap_us() * moment / MOMENTS), display, protocol.view.distance_m);
        wish.place(&scenery.tree, &view).is_some()
    };
    (0..MOMENTS).filter(finds_room).count() as i64 * 100 / MOMENTS
}
