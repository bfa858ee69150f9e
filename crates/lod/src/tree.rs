//! The world's octree with its relations looked up beforehand, so that a frame only follows links.

use glam::IVec3;
use terragaze_terrain::{ChunkId, ChunkKey, FACES, World};

use crate::Bounds;

/// Links lead only to chunks that hold some surface.
pub struct Tree {
    nodes: Vec<Node>,
    links: Vec<Links>,
    roots: Vec<ChunkId>,
}

/// What every visit reads, kept small for the cache.
pub(crate) struct Node {
    pub bounds: Bounds,
    pub body_triangles: u32,
    pub level: u8,
}

/// Of a chunk above the finest level.
pub(crate) struct Links {
    pub children: Vec<ChunkId>,
    /// The neighbour across each face, and the triangles of the seam that is drawn when it is split.
    pub seams: [Option<(ChunkId, u32)>; 6],
    pub parent: Option<ChunkId>,
    pub error_m: f32,
    forced: Vec<ChunkId>,
}

impl Tree {
    pub fn new(world: &World) -> Self {
        let (octree, chunks) = (world.octree(), world.chunks());
        let with_surface = |key: ChunkKey| octree.id(key).filter(|&id| chunks[id as usize].has_surface());
        let nodes = chunks.iter().zip(0..).map(|(chunk, id)| {
            let (min_m, max_m) = chunk.bounds_m();
            let level = octree.key(id).level;
            Node { bounds: Bounds { min_m, max_m }, body_triangles: chunk.index_counts[0] / 3, level }
        });
        let links = (0..octree.ids(0).start).map(|id| {
            let (key, chunk) = (octree.key(id), &chunks[id as usize]);
            let mut forced: Vec<ChunkId> = (0..27)
                .map(|n| key.shifted(IVec3::new(n % 3, n / 3 % 3, n / 9) - 1))
                .filter(|&neighbour| with_surface(neighbour).is_some())
                .filter_map(|neighbour| octree.id(neighbour.parent()))
                .collect();
            forced.sort_unstable();
            forced.dedup();
            Links {
                children: key.children().into_iter().filter_map(with_surface).collect(),
                seams: std::array::from_fn(|face| {
                    with_surface(key.shifted(FACES[face])).map(|id| (id, chunk.index_counts[1 + face] / 3))
                }),
                parent: octree.id(key.parent()),
                error_m: chunk.error_m(),
                forced,
            }
        });
        let roots = octree.ids(octree.levels() - 1).filter(|&id| chunks[id as usize].has_surface()).collect();
        Self { nodes: nodes.collect(), links: links.collect(), roots }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether the id names a chunk above the finest level.
    pub fn can_split(&self, id: ChunkId) -> bool {
        (id as usize) < self.links.len()
    }

    pub(crate) fn roots(&self) -> &[ChunkId] {
        &self.roots
    }

    pub(crate) fn node(&self, id: ChunkId) -> &Node {
        &self.nodes[id as usize]
    }

    pub(crate) fn links(&self, id: ChunkId) -> &Links {
        &self.links[id as usize]
    }

    /// The chunks that must be split if this one is: its parent and those of its 26 neighbours.
    pub(crate) fn forced_by(&self, id: ChunkId) -> &[ChunkId] {
        &self.links(id).forced
    }
}
