//! A ray's exact length in each voxel, eight layers at a time.
//!
//! Within one layer across its steepest axis a ray meets at most three voxels. Each layer can be worked out
//! by itself, so the eight of a brick fill a vector, and nothing branches.

use std::array::from_fn;

use glam::Vec3;

use super::LitVolume;
use crate::VoxelGrid;

pub const LAYERS: usize = 8;
pub type Lanes<T> = [T; LAYERS];

/// In voxels from the grid's corner. The direction has length 1.
#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    pub direction: Vec3,
}

/// The part of a ray in one layer of bricks.
pub struct Stretch<'a> {
    /// The first layer's coordinate.
    pub layer: i32,
    /// Where each layer starts, as a distance from the crossing's entry.
    pub starts: Lanes<f32>,
    /// Of the first, second and third voxel in each layer. Some are zero.
    pub lengths: [Lanes<f32>; 3],
    /// Of those voxels in the grid's pool.
    addresses: [Lanes<u32>; 3],
    pool: &'a [u8],
}

impl Stretch<'_> {
    #[inline(always)]
    pub fn value(&self, voxel: usize, layer: usize) -> u8 {
        // SAFETY: an address is an id from the grid's table, which is in its pool, and an offset in a brick.
        unsafe { *self.pool.get_unchecked(self.addresses[voxel][layer] as usize) }
    }
}

/// One of the two axes along which the ray moves less.
#[derive(Clone, Copy)]
struct Sideways {
    origin: f32,
    direction: f32,
    per_voxel: f32,
    cells: [i32; 2],
    brick_stride: i32,
    voxel_shift: u32,
}

/// A ray's way through a box of voxels.
pub struct Crossing<'a> {
    grid: &'a VoxelGrid,
    gaps: &'a [u8],
    pub entry: Vec3,
    axis: usize,
    /// 1 or -1.
    pub step: i32,
    origin: f32,
    per_layer: f32,
    length: f32,
    brick_stride: i32,
    sideways: [Sideways; 2],
    /// The next layer of bricks, and how many are left from there on.
    brick_layer: i32,
    remaining: i32,
    /// Sideways, roughly where the ray enters that layer and how far it moves in each, in 65,536ths of a brick.
    rough: [[i32; 2]; 2],
}

/// Rounds down, or from a whole number perhaps to the one below. Casts would not vectorise.
#[inline(always)]
pub fn cell_at(coordinate: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    ((coordinate - 0.5) + SHIFT).to_bits() as i32 - SHIFT.to_bits() as i32
}

// Unlike the standard ones, these are one instruction each.
#[inline(always)]
pub fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

#[inline(always)]
fn clamp<T: PartialOrd>(value: T, [low, high]: [T; 2]) -> T {
    lesser(greater(value, low), high)
}

impl<'a> Crossing<'a> {
    /// `None` if the ray misses the voxels that the cut leaves.
    #[inline(always)]
    pub fn new(volume: &'a LitVolume, Ray { origin, direction }: Ray) -> Option<Self> {
        let (grid, gaps, end) = (&volume.model.grid, &volume.gaps[..], volume.end);
        let direction =
            Vec3::select(direction.abs().cmplt(Vec3::splat(1e-12)), Vec3::splat(1e-12), direction);
        let per_voxel = direction.recip();
        let [a, b] = [-origin * per_voxel, (end.as_vec3() - origin) * per_voxel];
        let (start, stop) = (greater(a.min(b).max_element(), 0.0), a.max(b).min_element());
        if start >= stop {
            return None;
        }
        let (entry, axis) = (origin + direction * start, direction.abs().max_position());
        let counts = grid.counts().as_ivec3();
        let brick_strides = [1, counts.x, counts.x * counts.y];
        let side = |axis: usize| Sideways {
            origin: entry[axis],
            direction: direction[axis],
            per_voxel: per_voxel[axis],
            cells: [0, end[axis] as i32 - 1],
            brick_stride: brick_strides[axis],
            voxel_shift: 3 * axis as u32,
        };
        let sideways = [side((axis + 1) % 3), side((axis + 2) % 3)];
        let (layers, step) = ([0, end[axis] as i32 - 1], if direction[axis] < 0.0 { -1 } else { 1 });
        let [first, last] =
            [0.0, stop - start].map(|at| clamp(cell_at(entry[axis] + direction[axis] * at), layers) >> 3);
        let to_first = ((8 * (first + i32::from(step < 0))) as f32 - entry[axis]) * per_voxel[axis];
        let rough = |side: &Sideways| {
            let (at, slope) =
                (side.origin + side.direction * to_first, side.direction * per_voxel[axis].abs());
            [cell_at(at * 128.0) << 6, cell_at(slope * 65_536.0)]
        };
        Some(Self {
            grid,
            gaps,
            entry,
            axis,
            step,
            origin: entry[axis],
            per_layer: per_voxel[axis],
            length: stop - start,
            brick_stride: brick_strides[axis],
            sideways,
            brick_layer: first,
            remaining: (last - first) * step + 1,
            rough: [rough(&sideways[0]), rough(&sideways[1])],
        })
    }

    #[inline(always)]
    pub fn shorten(&mut self, length: f32) {
        self.length = lesser(self.length, length);
    }

    /// The distance at which the ray enters a layer, within the box.
    #[inline(always)]
    fn reaches(&self, layer: i32) -> f32 {
        let plane = layer + i32::from(self.step < 0);
        clamp((plane as f32 - self.origin) * self.per_layer, [0.0, self.length])
    }

    /// Passes over empty bricks.
    #[inline(always)]
    pub fn next_stretch(&mut self) -> Option<Stretch<'a>> {
        let [u, v] = self.sideways;
        while self.remaining > 0 {
            let brick_layer = self.brick_layer;
            let (stride, [rough_u, rough_v]) = (self.brick_stride, self.rough);
            let place = |cell_u: i32, cell_v: i32| {
                (brick_layer * stride + (cell_u >> 3) * u.brick_stride + (cell_v >> 3) * v.brick_stride)
                    as usize
            };
            // In each layer of bricks the ray moves at most one sideways.
            let gap = self.gaps[place(clamp(rough_u[0] >> 13, u.cells), clamp(rough_v[0] >> 13, v.cells))];
            if gap > 1 {
                self.advance(i32::from(gap) - 1);
                continue;
            }
            self.advance(1);
            let layer = 8 * brick_layer + if self.step < 0 { 7 } else { 0 };
            let (start, stop) = (self.reaches(layer), self.reaches(layer + 8 * self.step));
            let first = [u.cell(start), v.cell(start)];
            let last = [
                clamp(u.cell(stop), [first[0] - 8, first[0] + 8]),
                clamp(v.cell(stop), [first[1] - 8, first[1] + 8]),
            ];
            let id = |cell_u, cell_v| self.grid.table()[place(cell_u, cell_v)];
            let ids =
                [id(first[0], first[1]), id(last[0], first[1]), id(first[0], last[1]), id(last[0], last[1])];
            if ids[0] | ids[1] | ids[2] | ids[3] != 0 {
                return Some(self.stretch(layer, first, last, ids));
            }
        }
        None
    }

    #[inline(always)]
    fn advance(&mut self, layers: i32) {
        self.brick_layer += layers * self.step;
        self.remaining -= layers;
        for [at, slope] in &mut self.rough {
            *at += layers * *slope;
        }
    }

    /// `ids` are the four bricks that it can touch.
    #[inline(always)]
    fn stretch(&self, layer: i32, first: [i32; 2], last: [i32; 2], ids: [u32; 4]) -> Stretch<'a> {
        let [u, v] = self.sideways;
        let layers: Lanes<i32> = from_fn(|k| layer + k as i32 * self.step);
        let mut stretch = Stretch {
            layer,
            starts: [0.0; 8],
            lengths: [[0.0; 8]; 3],
            addresses: [[0; 8]; 3],
            pool: self.grid.pool().as_flattened(),
        };
        for (k, layer) in layers.into_iter().enumerate() {
            let span @ [start, stop] = [self.reaches(layer), self.reaches(layer + self.step)];
            let ([u0, u1], at_u) = u.within(span, first[0], last[0]);
            let ([v0, v1], at_v) = v.within(span, first[1], last[1]);
            let address = |cell_u: i32, cell_v: i32| {
                // With masks, or the compiler would look the id up in memory for each lane.
                let pick = |[a, b]: [u32; 2], cell: i32, first: i32| {
                    a ^ ((a ^ b) & ((cell ^ first) << 28 >> 31) as u32)
                };
                let [near, far] =
                    [pick([ids[0], ids[1]], cell_u, first[0]), pick([ids[2], ids[3]], cell_u, first[0])];
                let id = pick([near, far], cell_v, first[1]);
                let offset = (layer & 7) << (3 * self.axis as u32)
                    | (cell_u & 7) << u.voxel_shift
                    | (cell_v & 7) << v.voxel_shift;
                id << 9 | offset as u32
            };
            let (sooner, later) = (lesser(at_u, at_v), greater(at_u, at_v));
            stretch.starts[k] = start;
            stretch.lengths[0][k] = sooner - start;
            stretch.lengths[1][k] = later - sooner;
            stretch.lengths[2][k] = stop - later;
            stretch.addresses[0][k] = address(u0, v0);
            stretch.addresses[1][k] =
                address(if at_u < at_v { u1 } else { u0 }, if at_u < at_v { v0 } else { v1 });
            stretch.addresses[2][k] = address(u1, v1);
        }
        stretch
    }
}

impl Sideways {
    #[inline(always)]
    fn cell(&self, distance: f32) -> i32 {
        clamp(cell_at(self.origin + self.direction * distance), self.cells)
    }

    /// The cells at the start and at the end of a layer, and the distance at which one gives way to the other.
    #[inline(always)]
    fn within(&self, span: [f32; 2], first: i32, last: i32) -> ([i32; 2], f32) {
        let (reach, is_rising) = ([lesser(first, last), greater(first, last)], self.direction > 0.0);
        let cell = clamp(cell_at(self.origin + self.direction * span[0]), reach);
        let plane = cell + i32::from(is_rising);
        let next = clamp(cell + if is_rising { 1 } else { -1 }, reach);
        ([cell, next], clamp((plane as f32 - self.origin) * self.per_voxel, span))
    }
}

/// For each brick, at most how many steps, diagonal ones too, lead to one that is not empty.
pub fn gaps(grid: &VoxelGrid) -> Vec<u8> {
    const WIDEST: u8 = 12;
    let counts = grid.counts();
    let mut gaps: Vec<u8> = grid.table().iter().map(|&id| if id == 0 { WIDEST } else { 0 }).collect();
    for _ in 1..WIDEST {
        // Neighbours wrap from one row to the next, which can only narrow a gap.
        let mut least = gaps.clone();
        for stride in [1, counts.x, counts.x * counts.y].map(|stride| stride as usize) {
            let before = least.clone();
            least[stride..].iter_mut().zip(&before).for_each(|(own, &other)| *own = other.min(*own));
            least.iter_mut().zip(&before[stride..]).for_each(|(own, &other)| *own = other.min(*own));
        }
        gaps.iter_mut().zip(least).for_each(|(gap, least)| *gap = (least + 1).min(*gap));
    }
    gaps
}
