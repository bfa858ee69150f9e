//! Rendering on the processor, and the result.

use std::{
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{UVec2, Vec4};
use rayon::prelude::*;
use terragaze_terrain::{Progress, Simd};

use super::{LitVolume, Shot};
use crate::{Overwrite, Srgb, VoxelError, colour::to_srgb, output::write_png};

/// Rays go down each column of a band, so that those in turn meet the same bricks.
const BAND_ROWS: u32 = 16;

#[derive(Clone, Debug)]
pub struct Picture {
    pub size_px: UVec2,
    /// From the top left: linear light, and in `w` the share of the background that shows.
    pub pixels: Vec<Vec4>,
}

impl Picture {
    pub fn srgb(&self) -> Vec<Srgb> {
        self.pixels.iter().map(|pixel| to_srgb(pixel.truncate())).collect()
    }

    pub fn save(&self, path: &Path, overwrite: &Overwrite) -> Result<(), VoxelError> {
        overwrite.check(path, "png")?;
        write_png(path, self.size_px.x, &self.srgb())
    }
}

impl LitVolume {
    /// On the current rayon pool.
    pub fn render(&self, shot: &Shot, progress: &Progress) -> Picture {
        let (size_px, simd, done) = (shot.size_px, Simd::widest(), AtomicU64::new(0));
        let mut pixels = vec![Vec4::ZERO; size_px.element_product() as usize];
        pixels.par_chunks_mut((size_px.x * BAND_ROWS) as usize).enumerate().for_each(|(band, pixels)| {
            let rows = pixels.len() as u32 / size_px.x;
            simd.run(
                #[inline(always)]
                || {
                    for x in 0..size_px.x {
                        for row in 0..rows {
                            let (pixel, mut sum) = (UVec2::new(x, band as u32 * BAND_ROWS + row), Vec4::ZERO);
                            for sample in shot.samples.clone() {
                                sum += self.radiance(shot.ray(pixel, sample), shot.cutoff_depth);
                            }
                            pixels[(row * size_px.x + x) as usize] = sum / shot.samples.len() as f32;
                        }
                    }
                },
            );
            progress(done.fetch_add(rows.into(), Ordering::Relaxed) + u64::from(rows), size_px.y.into());
        });
        Picture { size_px, pixels }
    }
}
