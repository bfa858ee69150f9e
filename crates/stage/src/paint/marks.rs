//! Flat shapes over everything else: crosses, targets and gaze points.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::{Canvas, Pipeline, begin_pass, buffer};

pub const MOST_MARKS: usize = 1024;

/// Positions are in pixels from the top left, and colours are linear.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Mark {
    centre_px: [f32; 2],
    half_size_px: [f32; 2],
    colour: [f32; 4],
    /// Negative for a rectangle.
    hole_radius_px: f32,
}

impl Mark {
    pub const WHITE: [f32; 4] = [1.0, 1.0, 1.0, 1.0];
    pub const BLACK: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

    pub fn rectangle(centre_px: Vec2, half_size_px: Vec2, colour: [f32; 4]) -> Self {
        Self { centre_px: centre_px.into(), half_size_px: half_size_px.into(), colour, hole_radius_px: -1.0 }
    }

    pub fn ring(centre_px: Vec2, radius_px: f32, hole_radius_px: f32, colour: [f32; 4]) -> Self {
        Self {
            centre_px: centre_px.into(),
            half_size_px: [radius_px; 2],
            colour,
            hole_radius_px: hole_radius_px.max(0.0),
        }
    }

    pub fn disc(centre_px: Vec2, radius_px: f32, colour: [f32; 4]) -> Self {
        Self::ring(centre_px, radius_px, 0.0, colour)
    }

    pub fn cross(centre_px: Vec2, radius_px: f32, colour: [f32; 4]) -> [Self; 2] {
        let arm_px = Vec2::new(radius_px, (radius_px / 8.0).max(0.75));
        [arm_px, Vec2::new(arm_px.y, arm_px.x)]
            .map(|half_size_px| Self::rectangle(centre_px, half_size_px, colour))
    }
}

pub struct MarkPainter {
    pipeline: wgpu::RenderPipeline,
    marks: wgpu::Buffer,
    canvas_px: wgpu::Buffer,
}

impl MarkPainter {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let pipeline = Pipeline {
            name: "mark",
            module: &device.create_shader_module(wgpu::include_wgsl!("marks.wgsl")),
            buffers: &[
                wgpu::VertexBufferLayout {
                    array_stride: size_of::<Mark>() as u64,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Float32x4, 3 => Float32],
                },
                wgpu::VertexBufferLayout {
                    array_stride: 0,
                    step_mode: wgpu::VertexStepMode::Instance,
                    attributes: &wgpu::vertex_attr_array![4 => Float32x2],
                },
            ],
            target: wgpu::ColorTargetState { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..format.into() },
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            samples: 1,
        };
        Self {
            pipeline: pipeline.create(device),
            marks: buffer(device, MOST_MARKS * size_of::<Mark>(), wgpu::BufferUsages::VERTEX),
            canvas_px: buffer(device, size_of::<Vec2>(), wgpu::BufferUsages::VERTEX),
        }
    }

    pub fn paint(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        canvas: Canvas,
        load: wgpu::LoadOp<wgpu::Color>,
        marks: &[Mark],
    ) {
        queue.write_buffer(&self.marks, 0, bytemuck::cast_slice(marks));
        queue.write_buffer(&self.canvas_px, 0, bytemuck::cast_slice(&canvas.size_px.as_vec2().to_array()));
        let mut pass = begin_pass(encoder, canvas.view, load);
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.marks.slice(..));
        pass.set_vertex_buffer(1, self.canvas_px.slice(..));
        pass.draw(0..4, 0..marks.len() as u32);
    }
}
