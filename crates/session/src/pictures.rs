//! Which terrain a session's frames are drawn on: the baked world, or in free roam an endless one.

use std::sync::Arc;

use glam::{IVec2, Vec3};
use terragaze_lod::Tree;
use terragaze_recording::Header;

use crate::{Picture, Scenery, Squares};

/// The two number their chunks differently, so each has a picture of its own.
pub(crate) struct Pictures {
    baked: Picture,
    /// Present if the protocol's free roam is endless.
    squares: Option<Squares>,
    endless: Option<Picture>,
}

impl Pictures {
    pub fn new(header: &Header, scenery: &Scenery) -> Self {
        let protocol = &header.protocol;
        let squares = protocol.roam.endless.then(|| Squares::new(protocol));
        Self { baked: Picture::new(protocol, scenery.tree.clone(), header.display), squares, endless: None }
    }

    pub fn get(&self, roams: bool) -> &Picture {
        self.endless.as_ref().filter(|_| roams).unwrap_or(&self.baked)
    }

    pub fn get_mut(&mut self, roams: bool) -> &mut Picture {
        self.endless.as_mut().filter(|_| roams).unwrap_or(&mut self.baked)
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
