//! All that sessions of one protocol share, prepared before the first frame.

use std::collections::HashMap;

use terragaze_lod::Tree;
use terragaze_protocols::Protocol;
use terragaze_scene::Path;
use terragaze_terrain::World;

pub struct Scenery {
    pub world: World,
    pub tree: Tree,
    pub paths: HashMap<String, Path>,
}

impl Scenery {
    pub fn new(protocol: &Protocol, world: World) -> Self {
        let paths = protocol.paths.iter().map(|spec| (spec.name.clone(), Path::new(spec, &world))).collect();
        Self { tree: Tree::new(&world), paths, world }
    }
}
