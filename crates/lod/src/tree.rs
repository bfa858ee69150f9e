//! The ground's octree with its relations looked up beforehand, so that a frame only follows links.

use glam::{IVec3, Vec3};
use terragaze_terrain::{Chunk, ChunkId, ChunkKey, FACES};

use crate::{Bounds, Ground};

/// Links lead only to chunks that hold some surface.
pub struct Tree {
    pub ground: Ground,
    nodes: Vec<Node>,
    links: Vec<Links>,
    /// For each chunk: the parents of the chunks that touch it, each with a bit for every corner touched.
    touching: Vec<Vec<(ChunkId, u8)>>,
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
    /// The chunks one level finer that touch its children from outside, each with its parent.
    pub around_children: Vec<(ChunkId, ChunkId)>,
    pub error_m: f32,
    pub shading_change_deg: f32,
}

impl Tree {
    pub fn new(ground: Ground) -> Self {
        let octree = ground.octree();
        let ids = 0..octree.chunk_count() as ChunkId;
        let chunks: Vec<(&Chunk, Vec3)> = (ids.clone().map(|id| ground.locate(id)))
            .map(|(tile, id)| {
                (&ground.tiles()[tile].world.chunks()[id as usize], ground.tiles()[tile].offset_m())
            })
            .collect();
        let has_surface = |id: &ChunkId| chunks[*id as usize].0.has_surface();
        let with_surface = |key: ChunkKey| ground.id(key).filter(has_surface);

        let nodes = chunks.iter().zip(0..).map(|(&(chunk, offset_m), id)| {
            let (min_m, max_m) = chunk.bounds_m();
            let bounds = Bounds { min_m: min_m + offset_m, max_m: max_m + offset_m };
            Node { bounds, body_triangles: chunk.index_counts[0] / 3, level: octree.key(id).level }
        });
        let links = (0..octree.ids(0).start).map(|id| {
            let (key, (chunk, _)) = (ground.key(id), chunks[id as usize]);
            Links {
                children: key.children().into_iter().filter_map(with_surface).collect(),
                seams: std::array::from_fn(|face| {
                    with_surface(key.shifted(FACES[face])).map(|id| (id, chunk.index_counts[1 + face] / 3))
                }),
                parent: ground.id(key.parent()),
                around_children: Vec::new(),
                error_m: chunk.error_m(),
                shading_change_deg: chunk.shading_change_deg(),
            }
        });
        let touching = ids.map(|id| {
            let (key, mut parents) = (ground.key(id), Vec::<(ChunkId, u8)>::new());
            for step in (0..27).filter(|_| has_surface(&id)).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1)
            {
                let neighbour = key.shifted(step);
                let Some(parent) = with_surface(neighbour).and_then(|_| ground.id(neighbour.parent())) else {
                    continue;
                };
                match parents.iter_mut().find(|(known, _)| *known == parent) {
                    Some((_, corners)) => *corners |= corners_towards(step),
                    None => parents.push((parent, corners_towards(step))),
                }
            }
            parents
        });
        let roots = octree.ids(octree.levels() - 1).filter(has_surface).collect();
        let (nodes, mut links, touching): (_, Vec<_>, Vec<_>) =
            (nodes.collect(), links.collect(), touching.collect());
        for (touched_parents, id) in touching.iter().zip(0..) {
            let Some(parent) = ground.id(ground.key(id).parent()) else { continue };
            for &(other, _) in touched_parents.iter().filter(|(other, _)| *other != parent) {
                links[other as usize].around_children.push((id, parent));
            }
        }
        Self { ground, nodes, links, touching, roots }
    }

    pub(crate) fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Those above the finest level come first.
    pub(crate) fn splittable(&self) -> usize {
        self.links.len()
    }

    pub fn can_split(&self, id: ChunkId) -> bool {
        (id as usize) < self.splittable()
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

    pub(crate) fn touching(&self, id: ChunkId) -> &[(ChunkId, u8)] {
        &self.touching[id as usize]
    }

    /// The chunks that must be split if this one is: its parent and those of its 26 neighbours.
    pub(crate) fn forced_by(&self, id: ChunkId) -> impl Iterator<Item = ChunkId> {
        self.touching(id).iter().map(|&(parent, _)| parent)
    }

    pub(crate) fn probes_m(&self, id: ChunkId) -> impl Iterator<Item = Vec3> {
        let (tile, id) = self.ground.locate(id);
        let tile = &self.ground.tiles()[tile];
        tile.world.probes_m(id).map(|probe_m| probe_m + tile.offset_m())
    }
}

/// The corners that a chunk shares with its neighbour in this direction. Bit `k` of a corner's number is axis `k`.
fn corners_towards(step: IVec3) -> u8 {
    let on_axis = |step: i32, upper: u8| [!upper, u8::MAX, upper][(step + 1) as usize];
    on_axis(step.x, 0b1010_1010) & on_axis(step.y, 0b1100_1100) & on_axis(step.z, 0b1111_0000)
}
