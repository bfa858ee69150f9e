//! An endless world, as a square of tiles that follows the camera.

use std::{collections::HashMap, sync::Arc};

use glam::{IVec2, Vec3, Vec3Swizzles};
use terragaze_lod::{Ground, Tile, Tree};
use terragaze_protocols::Protocol;
use terragaze_terrain::{FIELD_REACH_M, World, WorldError, WorldSpec};

/// The camera goes this far past a tile's side before the square moves, so that hovering there costs nothing.
const RELUCTANCE_M: f32 = 16.0;

/// Which square a camera needs.
#[derive(Clone, Copy)]
pub struct Squares {
    tile_m: f32,
    /// Tiles on each side of the middle one.
    radius: i32,
}

impl Squares {
    pub fn new(protocol: &Protocol) -> Self {
        Self { tile_m: protocol.world.tile_m() as f32, radius: protocol.endless_radius() as i32 }
    }

    /// The middle tile of the square to have, given the one that there is.
    pub fn middle_for(&self, position_m: Vec3, present: Option<IVec2>) -> IVec2 {
        let at = position_m.xz() / self.tile_m;
        let near_enough = |middle: &IVec2| {
            (at - middle.as_vec2() - 0.5).abs().max_element() < 0.5 + RELUCTANCE_M / self.tile_m
        };
        let last = IVec2::splat(FIELD_REACH_M / self.tile_m as i32 - self.radius - 1);
        present.filter(near_enough).unwrap_or_else(|| at.floor().as_ivec2().clamp(-last, last))
    }
}

/// Keeps the tiles of one square, so memory stays flat however far the camera goes.
pub struct TilePool {
    spec: WorldSpec,
    radius: i32,
    tiles: HashMap<IVec2, Arc<World>>,
}

impl TilePool {
    pub fn new(protocol: &Protocol) -> Self {
        Self { spec: protocol.world.clone(), radius: Squares::new(protocol).radius, tiles: HashMap::new() }
    }

    /// Bakes the tiles that are new, which takes far longer than a frame.
    pub fn square(&mut self, middle: IVec2) -> Result<Arc<Tree>, WorldError> {
        let radius = self.radius;
        self.tiles.retain(|index, _| (index - middle).abs().max_element() <= radius);
        let mut tiles = Vec::new();
        for index in
            (-radius..=radius).flat_map(|z| (-radius..=radius).map(move |x| middle + IVec2::new(x, z)))
        {
            let world = match self.tiles.get(&index) {
                Some(world) => world.clone(),
                None => Arc::new(World::bake_tile(&self.spec, index)?),
            };
            self.tiles.insert(index, world.clone());
            tiles.push(Tile { world, corner_m: index * self.spec.tile_m() as i32 });
        }
        Ok(Arc::new(Tree::new(Ground::square(tiles))))
    }
}
