//! Paints terrain and marks with plain wgpu, into a window or a picture alike.

mod marks;
mod terrain;
mod world_buffers;

use glam::UVec2;
pub use marks::Mark;
use marks::MarkPainter;
use terragaze_terrain::World;
use terrain::TerrainPainter;

use crate::{Shot, StageError};

/// Linear. Close to the terrain's mean, so that blanks do not make the pupil jump.
pub const BACKGROUND_GREY: f32 = 0.2;

pub struct Painter {
    device: wgpu::Device,
    queue: wgpu::Queue,
    terrain: TerrainPainter,
    marks: MarkPainter,
}

/// What is painted into.
#[derive(Clone, Copy)]
pub struct Canvas<'a> {
    pub view: &'a wgpu::TextureView,
    pub size_px: UVec2,
}

impl Painter {
    /// Uploads the whole world and compiles every pipeline, so that no frame has to.
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        world: &World,
    ) -> Result<Self, StageError> {
        if !device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE) {
            return Err(StageError::Graphics("this GPU cannot draw from a list".into()));
        }
        Ok(Self {
            terrain: TerrainPainter::new(device, queue, format, world),
            marks: MarkPainter::new(device, format),
            device: device.clone(),
            queue: queue.clone(),
        })
    }

    /// Leaves the text that is on the canvas only if the shot has a page of it.
    pub fn paint(&mut self, canvas: Canvas, shot: &Shot) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        if let Some((view, draws)) = shot.terrain {
            self.terrain.paint(&self.device, &self.queue, &mut encoder, canvas, view, draws);
        }
        let blank = shot.terrain.is_none() && shot.page.is_none();
        if blank || !shot.marks.is_empty() {
            let grey = f64::from(BACKGROUND_GREY);
            let load = if blank {
                wgpu::LoadOp::Clear(wgpu::Color { r: grey, g: grey, b: grey, a: 1.0 })
            } else {
                wgpu::LoadOp::Load
            };
            self.marks.paint(&self.queue, &mut encoder, canvas, load, shot.marks);
        }
        self.queue.submit([encoder.finish()]);
    }
}

fn buffer(device: &wgpu::Device, size_bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    let usage = usage | wgpu::BufferUsages::COPY_DST;
    let size = size_bytes.next_multiple_of(4).max(4) as u64;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

pub fn texture(
    device: &wgpu::Device,
    size_px: UVec2,
    format: wgpu::TextureFormat,
    sample_count: u32,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size_px.x, height: size_px.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    })
}

/// A pipeline from the entry points `NAME_vertex` and `NAME_fragment`.
struct Pipeline<'a> {
    name: &'a str,
    module: &'a wgpu::ShaderModule,
    buffers: &'a [wgpu::VertexBufferLayout<'a>],
    target: wgpu::ColorTargetState,
    primitive: wgpu::PrimitiveState,
    depth_stencil: Option<wgpu::DepthStencilState>,
    samples: u32,
}

impl Pipeline<'_> {
    fn create(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let Self { name, module, buffers, target, primitive, depth_stencil, samples } = self;
        let (vertex, fragment) = (format!("{name}_vertex"), format!("{name}_fragment"));
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(&vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(&fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive,
            depth_stencil,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}
