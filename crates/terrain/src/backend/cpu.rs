//! The back end that every machine has.

use std::sync::{Mutex, PoisonError};

use super::{Body, ColumnTask, Extractor};
use crate::density::{Column, Density, LAYER_SAMPLES, ROW_SAMPLES};
use crate::simd::Simd;
use crate::{CHUNK_CELLS, Grid, Mesher, WorldError};

/// Samples and meshes on the calling thread, with the widest vector instructions that the processor has.
pub struct Cpu<'a> {
    density: &'a Density,
    simd: Simd,
    spare_memory: Mutex<Vec<(Column<'a>, Box<Mesher>)>>,
}

impl<'a> Cpu<'a> {
    pub fn new(density: &'a Density) -> Self {
        Self::with_simd(density, Simd::widest())
    }

    pub(crate) fn with_simd(density: &'a Density, simd: Simd) -> Self {
        Self { density, simd, spare_memory: Mutex::default() }
    }
}

impl Extractor for Cpu<'_> {
    fn batch_columns(&self) -> usize {
        1
    }

    fn extract(&self, columns: &[ColumnTask], deliver: &mut dyn FnMut(Body)) -> Result<(), WorldError> {
        let spares = || self.spare_memory.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = spares().pop();
        let (mut sampler, mut mesher) =
            spare.unwrap_or_else(|| (Column::new(self.density, self.simd), Box::new(Mesher::new(self.simd))));
        for column in columns {
            sampler.move_to(column.corner_m(), 1 << column.floor.level);
            let layers =
                column.layers.clone().unwrap_or_else(|| column.layers_between(sampler.elevation_bounds()));
            let samples = sampler.sample(layers.start as i32 - 1..=layers.end.min(column.cells.y) as i32 + 1);
            for task in column.chunks(layers.clone()) {
                let skipped = task.key.position.y as u32 * CHUNK_CELLS + task.layers.start - layers.start;
                mesher.mesh(&Grid {
                    samples: &samples[skipped as usize * LAYER_SAMPLES..],
                    row_stride: ROW_SAMPLES,
                    layer_stride: LAYER_SAMPLES,
                    cells_across: task.cells_across,
                    layers: task.layers.clone(),
                })?;
                let (mesh, signs) = mesher.last();
                deliver(Body { task: &task, vertices: &mesh.vertices, indices: &mesh.indices, signs });
            }
        }
        spares().push((sampler, mesher));
        Ok(())
    }
}
