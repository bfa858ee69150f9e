//! Rock, grass and snow that tile, made from noise on lattices that wrap.

use glam::{IVec2, Vec2, Vec3};
use image::Rgb32FImage;

use super::TEXTURE_PX;

/// In linear light. The materials are numbered as in `Textures::MATERIALS`.
pub fn texture(material: usize) -> Rgb32FImage {
    let colour = [rock, grass, snow][material];
    Rgb32FImage::from_fn(TEXTURE_PX, TEXTURE_PX, |x, y| {
        image::Rgb(colour(Vec2::new(x as f32, y as f32) / TEXTURE_PX as f32).into())
    })
}

fn rock(at: Vec2) -> Vec3 {
    let bent = at + 0.06 * Vec2::new(fractal(at, IVec2::splat(4), 4, 1), fractal(at, IVec2::splat(3), 4, 2));
    let strata = fractal(bent, IVec2::new(2, 14), 5, 3);
    let (block, to_crack) = blocks(bent, IVec2::new(6, 11));
    // Cracks open and close along their length, or the rock would look like a wall.
    let crack =
        (1.0 - to_crack * 14.0).max(0.0) * (0.4 + 1.6 * fractal(at, IVec2::splat(5), 2, 4)).clamp(0.0, 1.0);
    let stone = Vec3::new(0.125, 0.11, 0.095)
        .lerp(Vec3::new(0.3, 0.255, 0.2), (0.5 + 0.9 * strata + 0.25 * block).clamp(0.0, 1.0));
    stone * (1.0 + 0.6 * fractal(at, IVec2::splat(48), 3, 5)) * (1.0 - 0.7 * crack)
}

fn grass(at: Vec2) -> Vec3 {
    let dryness = (0.4 + 0.9 * fractal(at, IVec2::splat(5), 5, 6)).clamp(0.0, 1.0);
    let turf = Vec3::new(0.05, 0.11, 0.025).lerp(Vec3::new(0.16, 0.175, 0.05), dryness);
    let bare = (5.0 * fractal(at, IVec2::splat(12), 5, 7) - 1.9).clamp(0.0, 0.8);
    turf.lerp(Vec3::new(0.17, 0.13, 0.08), bare) * (1.0 + 0.9 * fractal(at, IVec2::splat(40), 4, 8))
}

fn snow(at: Vec2) -> Vec3 {
    let bent = at + 0.05 * fractal(at, IVec2::splat(3), 3, 9);
    let drift = fractal(bent, IVec2::new(6, 20), 5, 10);
    Vec3::new(0.37, 0.41, 0.48).lerp(Vec3::new(0.47, 0.49, 0.52), (0.6 + drift).clamp(0.0, 1.0))
}

/// From -1 to 1.
fn hash(cell: IVec2, cells: IVec2, salt: u32) -> f32 {
    let cell = cell.rem_euclid(cells).as_uvec2();
    let mut bits =
        cell.x.wrapping_mul(0x9e37_79b1) ^ cell.y.wrapping_mul(0x85eb_ca77) ^ salt.wrapping_mul(0xc2b2_ae3d);
    for multiplier in [0x2c1b_3c6d, 0x297a_2d39] {
        bits = (bits ^ bits >> 15).wrapping_mul(multiplier);
    }
    (bits >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Value noise, roughly from -0.6 to 0.6, whose first octave has this many cells across the tile.
fn fractal(at: Vec2, cells: IVec2, octaves: u32, salt: u32) -> f32 {
    let octave = |octave: u32| {
        let cells = cells << octave;
        let at = at * cells.as_vec2();
        let (cell, within) = (at.floor().as_ivec2(), at - at.floor());
        let blend = within * within * (3.0 - 2.0 * within);
        let [a, b, c, d] = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE]
            .map(|step| hash(cell + step, cells, salt * 16 + octave));
        let rows = Vec2::new(a, c).lerp(Vec2::new(b, d), blend.x);
        (rows.x + (rows.y - rows.x) * blend.y) * 0.45 * 0.7f32.powi(octave as i32)
    };
    (0..octaves).map(octave).sum()
}

/// Irregular blocks: the nearest one's shade, and roughly how far its edge is, in cells.
fn blocks(at: Vec2, cells: IVec2) -> (f32, f32) {
    let at = at * cells.as_vec2();
    let mut near: [(f32, IVec2); 9] = std::array::from_fn(|index| {
        let cell = at.floor().as_ivec2() + IVec2::new(index as i32 % 3, index as i32 / 3) - 1;
        (
            at.distance(
                cell.as_vec2() + 0.5 + 0.45 * Vec2::new(hash(cell, cells, 200), hash(cell, cells, 201)),
            ),
            cell,
        )
    });
    near.sort_by(|a, b| a.0.total_cmp(&b.0));
    (hash(near[0].1, cells, 202), near[1].0 - near[0].0)
}
