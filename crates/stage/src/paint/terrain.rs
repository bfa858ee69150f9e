//! The pass that paints ground and sky.

use glam::{UVec2, Vec4};
use terragaze_lod::{DrawList, NEAR_M, View};
use terragaze_terrain::{POSITION_UNITS_PER_CELL, World};

use super::{
    Canvas, Pipeline, buffer, texture,
    world_buffers::{VERTEX_LAYOUTS, WorldBuffers},
};

const SAMPLES: u32 = 4;
const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// `Camera` in the shader.
type CameraUniform = [[f32; 4]; 6];

pub struct TerrainPainter {
    buffers: WorldBuffers,
    world_size: Vec4,
    camera: wgpu::Buffer,
    ground: (wgpu::RenderPipeline, wgpu::BindGroup),
    sky: (wgpu::RenderPipeline, wgpu::BindGroup),
    format: wgpu::TextureFormat,
    /// The multisampled colour and depth, at the canvas's size.
    targets: Option<(UVec2, [wgpu::TextureView; 2])>,
}

impl TerrainPainter {
    pub fn new(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        format: wgpu::TextureFormat,
        world: &World,
    ) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("terrain.wgsl"));
        let camera = buffer(device, size_of::<CameraUniform>(), wgpu::BufferUsages::UNIFORM);
        let pipeline = |name, buffers| {
            let pipeline = Pipeline {
                name,
                module,
                buffers,
                target: format.into(),
                primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
                // Depth runs from 1 at the near plane to 0 at infinity, where floats are finest.
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                samples: SAMPLES,
            }
            .create(device);
            let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry { binding: 0, resource: camera.as_entire_binding() }],
            });
            (pipeline, group)
        };
        Self {
            buffers: WorldBuffers::new(device, queue, world),
            world_size: glam::UVec3::from(world.spec().size_m)
                .as_vec3()
                .extend(1.0 / POSITION_UNITS_PER_CELL as f32),
            ground: pipeline("ground", &VERTEX_LAYOUTS),
            sky: pipeline("sky", &[]),
            camera,
            format,
            targets: None,
        }
    }

    pub fn paint(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        canvas: Canvas,
        view: &View,
        draws: &DrawList,
    ) {
        let (axes, tan) = (view.world_from_view, view.display.half_extent_tan());
        let camera: CameraUniform = [
            view.pose.position_m.extend(0.0),
            axes.x_axis.extend(0.0),
            axes.y_axis.extend(0.0),
            axes.z_axis.extend(0.0),
            Vec4::new(tan.x, tan.y, NEAR_M, view.far_m),
            self.world_size,
        ]
        .map(Vec4::into);
        queue.write_buffer(&self.camera, 0, bytemuck::cast_slice(&camera));

        self.targets.take_if(|(size_px, _)| *size_px != canvas.size_px);
        let (_, [colour, depth]) = self.targets.get_or_insert_with(|| {
            let target =
                |format| texture(device, canvas.size_px, format, SAMPLES, wgpu::TextureUsages::empty());
            (
                canvas.size_px,
                [self.format, DEPTH_FORMAT].map(|format| target(format).create_view(&Default::default())),
            )
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: colour,
                depth_slice: None,
                resolve_target: Some(canvas.view),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Discard,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.ground.0);
        pass.set_bind_group(0, &self.ground.1, &[]);
        self.buffers.draw(queue, &mut pass, draws);
        pass.set_pipeline(&self.sky.0);
        pass.set_bind_group(0, &self.sky.1, &[]);
        pass.draw(0..3, 0..1);
    }
}
