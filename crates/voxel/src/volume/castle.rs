//! A hollow castle in haze: a keep with a fire in it, behind walls with four towers.

use glam::{IVec2, IVec3, UVec3, Vec3Swizzles};
use terragaze_terrain::{Progress, mix};

use crate::{Paint, VoxelGrid, VoxelModel, palette_of};

/// It is drawn in blocks, with the origin on the ground at its centre.
const BLOCKS: IVec3 = IVec3::new(128, 88, 128);
const GROUND: i32 = 3;
const WALL_REACH: i32 = 44;
const KEEP_REACH: i32 = 20;
const KEEP_HEIGHT: i32 = 56;
const TOWER_HEIGHT: i32 = 42;

#[derive(Clone, Copy)]
enum Stuff {
    Nothing,
    Haze,
    Glass,
    Water,
    Fire,
    Grass,
    Paving,
    Wood,
    Roof,
    Stone,
    PaleStone,
    DarkStone,
}

pub fn voxels(resolution: u32, progress: &Progress) -> VoxelModel {
    let voxels_per_block = resolution as f32 / BLOCKS.x as f32;
    let clear = |colour, depth_per_block: f32, glow| Paint {
        colour,
        opacity: (-(-depth_per_block / voxels_per_block).exp_m1()).min(0.9999),
        glow,
    };
    let see_through = [
        clear([255, 250, 240], 0.0009, 0.0),
        clear([255, 190, 90], 0.5, 1.2),
        clear([50, 120, 190], 0.5, 0.0),
        clear([255, 130, 30], 0.35, 4.0),
    ];
    let opaque = [
        [92, 138, 66],
        [176, 160, 132],
        [124, 84, 50],
        [168, 62, 48],
        [168, 164, 156],
        [184, 180, 170],
        [148, 144, 140],
    ];
    let palette = palette_of(see_through.into_iter().chain(opaque.map(Paint::opaque)));

    let size = (BLOCKS.as_vec3() * voxels_per_block).ceil().as_uvec3().max(UVec3::ONE);
    let block_of = |at: u32| ((at as f32 + 0.5) / voxels_per_block) as i32;
    let columns: Vec<usize> = (0..size.x).map(|x| block_of(x).min(BLOCKS.x - 1) as usize).collect();
    let fill_row = |[y, z]: [u32; 2], row: &mut [u8]| {
        let start = IVec3::new(-BLOCKS.x / 2, block_of(y) - GROUND, block_of(z) - BLOCKS.z / 2);
        let blocks: Vec<u8> = (0..BLOCKS.x).map(|x| stuff_at(start + IVec3::X * x) as u8).collect();
        row.iter_mut().zip(&columns).for_each(|(value, &column)| *value = blocks[column]);
    };
    let grid = VoxelGrid::from_rows(size, fill_row, progress);
    VoxelModel::new(grid, palette)
}

fn stuff_at(at: IVec3) -> Stuff {
    // From the middle, alike on either side.
    let out = at.xz().max(-1 - at.xz());
    let is_on_road = at.z > 0 && out.x < 6;
    if at.y < 0 {
        return match out.max_element() {
            _ if at.y == -GROUND => Stuff::DarkStone,
            56..61 if is_on_road => Stuff::Wood,
            56..61 => Stuff::Water,
            reach if is_on_road || reach < KEEP_REACH + 3 => Stuff::Paving,
            _ => Stuff::Grass,
        };
    }
    let is_in_haze = at.as_vec3().length_squared() < 84.0 * 84.0;
    (tower(at, out).or_else(|| wall(at, out)).or_else(|| keep(at, out))).unwrap_or(if is_in_haze {
        Stuff::Haze
    } else {
        Stuff::Nothing
    })
}

/// In courses, each shifted against the one below.
fn stone(at: IVec3) -> Stuff {
    let course = at.y / 2;
    let brick = (at.xz() + 64 + course % 2 * 2) / 4;
    [Stuff::Stone, Stuff::PaleStone, Stuff::DarkStone]
        [mix((course << 16 | brick.x << 8 | brick.y) as u32) as usize % 3]
}

/// Whether a block is in an opening with a round top.
fn is_in_arch(across: i32, up: i32, half_width: i32, height: i32) -> bool {
    let above = (up - (height - half_width)).max(0);
    up >= 0 && across * across + above * above < half_width * half_width
}

fn tower(at: IVec3, out: IVec2) -> Option<Stuff> {
    let from_axis = out - (WALL_REACH - 1);
    let radius = from_axis.as_vec2().length();
    if at.y >= TOWER_HEIGHT {
        let cone = 11.0 - (at.y - TOWER_HEIGHT) as f32 * 0.5;
        return (cone - 2.5..cone).contains(&radius).then_some(Stuff::Roof);
    }
    let is_slit = from_axis.abs().min_element() == 0 && (30..36).contains(&at.y);
    (radius < 9.0).then(|| match radius {
        ..6.5 => Stuff::Haze,
        _ if is_slit => Stuff::Glass,
        _ => stone(at),
    })
}

fn wall(at: IVec3, out: IVec2) -> Option<Stuff> {
    let (depth, along) = (WALL_REACH - out.max_element(), out.min_element());
    let height = if depth == 0 { 21 + 3 * ((along + 2) / 4 % 2) } else { 19 };
    let is_gate = at.z > 0 && is_in_arch(out.x, at.y, 7, 15);
    ((0..5).contains(&depth) && at.y < height && !is_gate).then(|| stone(at))
}

fn keep(at: IVec3, out: IVec2) -> Option<Stuff> {
    let (depth, along) = (KEEP_REACH - out.max_element(), out.min_element());
    let is_window = [14, 36].iter().any(|sill| is_in_arch((along - 9).abs(), at.y - sill, 4, 13));
    let is_door = at.z > 0 && is_in_arch(out.x, at.y, 5, 12);
    let height = KEEP_HEIGHT + if depth < 2 { 2 + 3 * (along / 4 % 2) } else { 0 };
    match depth {
        ..0 => None,
        _ if at.y >= height => None,
        0..3 => (!is_window && !is_door).then(|| stone(at)),
        _ if at.y >= KEEP_HEIGHT - 2 => (depth < 14).then_some(Stuff::Wood),
        _ => (out.as_vec2().length() < 6.0 - at.y as f32 * 0.4).then_some(Stuff::Fire),
    }
}
