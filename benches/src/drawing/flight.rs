//! The first path at 60 Hz, with a saccade across the screen twice a second.

use std::sync::Arc;

use terragaze_gaze::{Display, Eye, Sample};
use terragaze_lod::list_pops;
use terragaze_protocols::{Condition, Protocol};
use terragaze_session::{Feed, Picture, Scenery, Sight};

pub const FRAMES_PER_FIXATION: usize = 30;
const FRAME_US: i64 = 16_667;
const FIXATIONS_PX: [[f32; 2]; 2] = [[200.0, 500.0], [1720.0, 700.0]];

pub struct Flight {
    scenery: Arc<Scenery>,
    path: String,
    condition: Condition,
    picture: Picture,
    feed: Feed,
    frame: usize,
}

impl Flight {
    pub fn new(protocol: &Protocol, scenery: &Arc<Scenery>, condition: &Condition) -> Self {
        Self {
            scenery: scenery.clone(),
            path: protocol.paths[0].name.clone(),
            condition: condition.clone(),
            picture: Picture::new(protocol, scenery.tree.clone(), Display::NOMINAL),
            feed: Feed::new(&protocol.gaze, condition.degrade_gaze, Display::NOMINAL, 0),
            frame: 0,
        }
    }

    /// Takes gaze, chooses the cut and lists its pops, as a session does between its latch and painting.
    pub fn next_frame(&mut self) -> &Sight {
        let t_us = self.frame as i64 * FRAME_US;
        let eye = Eye::at(Some(FIXATIONS_PX[self.frame / FRAMES_PER_FIXATION % 2].into()));
        self.feed.push(&Sample { t_us, device_us: None, arrival_us: t_us, left: eye, right: eye });
        self.feed.advance(t_us);
        let (pose, elapsed_us) = (self.scenery.paths[&self.path].pose(t_us), (t_us > 0).then_some(FRAME_US));
        let gaze = self.picture.compose(&self.condition, pose, &self.feed, t_us, elapsed_us);
        self.frame += 1;

        let Picture { selector, sight, .. } = &self.picture;
        let (before, after) = (&selector.previous_delivered, &selector.delivered);
        let gaze_ray = Some(sight.view.ray(gaze.position_px));
        list_pops(&sight.tree, before, after, &sight.view, gaze_ray, sight.draws.morphs)
            .for_each(|pop| _ = std::hint::black_box(pop));
        sight
    }
}
