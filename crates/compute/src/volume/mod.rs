//! The volume renderer as a compute shader, in slices short enough to leave the desktop usable.

use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use terragaze_terrain::Progress;
use terragaze_voxel::{
    LitVolume, Medium, Picture, Shot,
    shading::{AMBIENT_BY_NORMAL, CLEARANCE, DARK, SAMPLE_STEPS},
};

use crate::{Backend, Gpu, GpuError, backend::GPU_START, gpu::Dispatch};

/// About half a frame of the desktop.
const SLICE: Duration = Duration::from_millis(8);
const TILE_PX: u32 = 8;
/// The picture is summed in bands of at most this many tiles.
const BAND_TILES: u32 = 1 << 15;
/// A prime above that, which scatters each slice's tiles over the band, so that slices cost alike.
const TILE_STRIDE: u32 = 40_507;
const TRIAL_SHRINK: u32 = 16;

/// As in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Job {
    vectors: [[f32; 4]; 5],
    sizes: [[u32; 4]; 2],
    lattice_counts: [u32; 3],
    sample: u32,
    size_px: [u32; 2],
    first_row: u32,
    rows: u32,
    first_tile: u32,
    padding: [u32; 3],
}

pub struct GpuRenderer {
    gpu: Gpu,
    pipeline: wgpu::ComputePipeline,
    /// How many tiles last took about a slice.
    slice_tiles: u32,
    slices: Vec<Duration>,
}

impl GpuRenderer {
    pub fn new(gpu: Gpu) -> Result<Self, GpuError> {
        let source = format!(
            "const OPAQUE: f32 = {:e};\nconst DARK = {DARK:?};\nconst CLEARANCE = {CLEARANCE:?};\n\
             const AMBIENT_BY_NORMAL = vec4f{:?};\nconst SAMPLE_STEPS = vec4u{:?};\n\
             const TILE_PX = {TILE_PX}u;\nconst TILE_STRIDE = {TILE_STRIDE}u;\n{}",
            Medium::OPAQUE,
            <(_, _, _, _)>::from(AMBIENT_BY_NORMAL),
            <(_, _, _, _)>::from(SAMPLE_STEPS),
            include_str!("volume.wgsl")
        );
        let [pipeline] = gpu.compile(&source, ["add_sample"])?;
        Ok(Self { gpu, pipeline, slice_tiles: 16, slices: Vec::new() })
    }

    /// How long each slice of the last picture took.
    pub fn slices(&self) -> &[Duration] {
        &self.slices
    }

    pub fn render(
        &mut self,
        volume: &LitVolume,
        shot: &Shot,
        progress: &Progress,
    ) -> Result<Picture, GpuError> {
        let (gpu, grid) = (&self.gpu, &volume.model.grid);
        gpu.check_room(size_of_val(grid.pool()).max(size_of_val(&volume.lattice.light[..])))?;
        let beams = (volume.beams.iter()).map(|beam| {
            [beam.start.extend(beam.radius), beam.direction.extend(0.0), beam.colour.extend(0.0)]
        });
        // A buffer cannot be empty.
        let beams: Vec<_> = beams.chain([Zeroable::zeroed()]).collect();
        let [table, pool, media, lattice, beams] = [
            gpu.filled(grid.table()),
            gpu.filled(grid.pool().as_flattened()),
            gpu.filled(&volume.media.map(|medium| [medium.scattered, medium.emitted])),
            gpu.filled(&volume.lattice.light),
            gpu.filled(&beams),
        ];
        // Or the first slice would be timed with the upload.
        gpu.run(&[], [])?;
        self.slices.clear();

        let ([width, height], mut job) = (shot.size_px.to_array(), Job::new(volume, shot));
        let (band_rows, samples) = (BAND_TILES / width.div_ceil(TILE_PX) * TILE_PX, shot.samples.len());
        let total = u64::from(width.div_ceil(TILE_PX) * height.div_ceil(TILE_PX)) * samples as u64;
        let (mut picture, mut done) = (Picture { size_px: shot.size_px, pixels: Vec::new() }, 0);
        for first_row in (0..height).step_by(band_rows as usize) {
            (job.first_row, job.rows) = (first_row, band_rows.min(height - first_row));
            let tiles = width.div_ceil(TILE_PX) * job.rows.div_ceil(TILE_PX);
            let sums = gpu.zeroed((width * job.rows) as usize * size_of::<[f32; 4]>());
            for sample in shot.samples.clone() {
                (job.sample, job.first_tile) = (sample, 0);
                while job.first_tile < tiles {
                    let (count, start) = (self.slice_tiles.min(tiles - job.first_tile), Instant::now());
                    let buffers = [&gpu.filled(&[job]), &table, &pool, &media, &lattice, &beams, &sums];
                    let bindings: Vec<_> = (0..).zip(buffers).collect();
                    let workgroups = [count as usize, 1];
                    gpu.run(&[Dispatch { pipeline: &self.pipeline, bindings: &bindings, workgroups }], [])?;
                    self.slices.push(start.elapsed());
                    self.slice_tiles = next_slice(self.slice_tiles, count, start.elapsed());
                    (job.first_tile, done) = (job.first_tile + count, done + u64::from(count));
                    progress(done, total);
                }
            }
            let [bytes] = gpu.run(&[], [&sums])?;
            picture.pixels.extend(bytemuck::pod_collect_to_vec::<u8, glam::Vec4>(&bytes));
        }
        picture.pixels.iter_mut().for_each(|sum| *sum /= samples as f32);
        Ok(picture)
    }
}

/// A band's last slice may be too small to say much, so it can only lower the count, by taking too long.
fn next_slice(planned: u32, tiles: u32, took: Duration) -> u32 {
    let fitting = f64::from(tiles) * SLICE.div_duration_f64(took).min(2.0);
    if tiles < planned && took < SLICE { planned } else { (fitting as u32).clamp(16, BAND_TILES) }
}

impl Job {
    fn new(volume: &LitVolume, shot: &Shot) -> Self {
        let lattice = &volume.lattice;
        let vectors = [
            shot.eye.extend(shot.pixel),
            shot.right.extend(shot.lens_radius),
            shot.up.extend(shot.cutoff_depth),
            shot.to_focus.extend(volume.ambient),
            volume.background.extend(lattice.spacing as f32),
        ];
        let sizes = [
            volume.end.extend(volume.beams.len() as u32),
            volume.model.grid.counts().extend(lattice.layers_per_reading() as u32),
        ];
        Self {
            vectors: vectors.map(Into::into),
            sizes: sizes.map(Into::into),
            lattice_counts: lattice.counts.into(),
            size_px: shot.size_px.into(),
            ..Self::zeroed()
        }
    }
}

/// Renders on the back end that was asked for, and says which did. `Auto` takes a real GPU for a long job.
pub fn render(
    volume: &LitVolume,
    shot: &Shot,
    backend: Backend,
    progress: &Progress,
) -> Result<(Picture, Backend), GpuError> {
    let on = |gpu: Result<Gpu, GpuError>| GpuRenderer::new(gpu?)?.render(volume, shot, progress);
    let picture = match backend {
        Backend::Gpu => Some(on(Gpu::any())?),
        Backend::Auto if time_on_cpu(volume, shot) > GPU_START => on(Gpu::hardware()).ok(),
        _ => None,
    };
    Ok(picture
        .map_or_else(|| (volume.render(shot, progress), Backend::Cpu), |picture| (picture, Backend::Gpu)))
}

/// From a small picture of the same view.
fn time_on_cpu(volume: &LitVolume, shot: &Shot) -> Duration {
    let start = Instant::now();
    volume.render(&shot.sketch(TRIAL_SHRINK), &|_, _| ());
    start.elapsed() * TRIAL_SHRINK.pow(2) * shot.samples.len() as u32
}
