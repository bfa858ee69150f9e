//! Makes and describes a session's frames of terrain: of the baked world, or in free roam an endless one.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use terragaze_lod::Tree;
use terragaze_protocols::Degradation;
use terragaze_recording::{FrameRow, Header};

use crate::{Controls, Feed, Picture, Scenery, Squares, clip::Showing, frame_log::FrameLog};

pub(crate) struct Pictures {
    /// One for each degradation of gaze in the protocol. The first has none.
    pub feeds: Vec<Feed>,
    pub log: FrameLog,
    /// The two worlds number their chunks differently, so each has a picture of its own.
    baked: Picture,
    /// Present if the protocol's free roam is endless.
    squares: Option<Squares>,
    endless: Option<Picture>,
}

impl Pictures {
    pub fn new(header: &Header, scenery: &Scenery) -> Self {
        let protocol = &header.protocol;
        let squares = protocol.roam.endless.then(|| Squares::new(protocol));
        let (mut feeds, seed) = (Vec::<Feed>::new(), protocol.seed ^ u64::from(header.schedule.slot) << 32);
        let degradations = protocol.conditions.iter().map(|condition| condition.degrade_gaze);
        for degradation in std::iter::once(Degradation::default()).chain(degradations) {
            if feeds.iter().all(|feed| feed.degradation != degradation) {
                feeds.push(Feed::new(&protocol.gaze, degradation, header.display, seed));
            }
        }
        Self {
            feeds,
            log: FrameLog::default(),
            baked: Picture::new(protocol, scenery.tree.clone(), header.display),
            squares,
            endless: None,
        }
    }

    /// Drops a frame that was never presented, and tiles that the GPU no longer has.
    pub fn start_again(&mut self) {
        (self.log, self.endless) = (FrameLog::default(), None);
    }

    pub fn get(&self, roams: bool) -> &Picture {
        self.endless.as_ref().filter(|_| roams).unwrap_or(&self.baked)
    }

    /// `row` names the frame and its time.
    pub fn compose(&mut self, scenery: &Scenery, showing: &mut Showing, controls: &Controls, row: FrameRow) {
        let picture = self.endless.as_mut().filter(|_| showing.roams()).unwrap_or(&mut self.baked);
        let t_us = row.latch_us;
        let (pose, elapsed_us) = showing.move_camera(scenery, &picture.sight.tree.ground, controls, t_us);
        let condition = &showing.condition;
        let feed = self.feeds.iter().find(|feed| feed.degradation == condition.degrade_gaze);
        let given = picture.compose(condition, pose, feed.expect("each has a feed"), t_us, elapsed_us);
        let row = FrameRow { clip: showing.number, condition: condition.name.clone(), ..row };
        self.log.describe(picture, row, elapsed_us.is_none(), given, self.feeds[0].estimate(t_us));
    }

    /// The middle tile of the square that a roamer here lacks, if any.
    pub fn missing_square(&self, position_m: Vec3) -> Option<IVec2> {
        let present = self.endless.as_ref().and_then(|picture| picture.sight.tree.ground.middle());
        Some(self.squares?.middle_for(position_m, present)).filter(|&middle| Some(middle) != present)
    }

    pub fn take_square(&mut self, header: &Header, tree: Arc<Tree>) {
        match &mut self.endless {
            Some(picture) => picture.sight.tree = tree,
            None => self.endless = Some(Picture::new(&header.protocol, tree, header.display)),
        }
    }
}
