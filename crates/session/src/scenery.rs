//! All that sessions of one protocol share, prepared before the first frame.

use std::{collections::HashMap, sync::Arc};

use terragaze_lod::{Ground, Pose, Tree};
use terragaze_protocols::{Clip, Protocol};
use terragaze_scene::Path;
use terragaze_terrain::World;

pub struct Scenery {
    pub world: Arc<World>,
    pub tree: Arc<Tree>,
    pub paths: HashMap<String, Path>,
}

impl Scenery {
    pub fn new(protocol: &Protocol, world: World) -> Self {
        let paths = protocol.paths.iter().map(|spec| (spec.name.clone(), Path::new(spec, &world))).collect();
        let world = Arc::new(world);
        Self { tree: Arc::new(Tree::new(Ground::whole(world.clone()))), paths, world }
    }

    /// Where the camera is this long into a clip.
    pub fn pose(&self, clip: &Clip, t_us: i64) -> Pose {
        let path = &self.paths[&clip.path];
        path.pose(path.lap_us() * i64::from(clip.start_permille) / 1000 + t_us)
    }
}
