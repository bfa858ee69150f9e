//! Every level of the world on the GPU, so that a change of cut changes only a list of draws.

use bytemuck::{Pod, Zeroable, cast_slice};
use terragaze_lod::DrawList;
use terragaze_terrain::{CHUNK_CELLS, Chunk, POSITION_UNITS_PER_CELL, Vertex, World};
use wgpu::{BufferUsages, util::DrawIndexedIndirectArgs};

use super::buffer;

/// Well under the largest buffer that every GPU allows.
const PAGE_BYTES: usize = 64 << 20;
/// The body, and then every other seam.
const MOST_RUNS_PER_CHUNK: usize = 4;

pub const VERTEX_LAYOUTS: [wgpu::VertexBufferLayout; 2] = [
    wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Uint16x4],
    },
    wgpu::VertexBufferLayout {
        array_stride: size_of::<Place>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![1 => Uint32x4],
    },
];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Place {
    corner_units: [u32; 3],
    level: u32,
}

/// A run of whole chunks.
struct Page {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    first: Chunk,
    commands: wgpu::Buffer,
    listed: Vec<DrawIndexedIndirectArgs>,
}

pub struct WorldBuffers {
    /// Each with the index of its page.
    chunks: Vec<(Chunk, usize)>,
    pages: Vec<Page>,
    places: wgpu::Buffer,
}

fn index_count(chunk: &Chunk) -> usize {
    chunk.index_counts.iter().sum::<u32>() as usize
}

impl WorldBuffers {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, world: &World) -> Self {
        let upload = |bytes: &[u8], usage| {
            let descriptor = wgpu::util::BufferInitDescriptor { label: None, contents: bytes, usage };
            let uploaded = wgpu::util::DeviceExt::create_buffer_init(device, &descriptor);
            // Waiting frees each staging copy before the next is made.
            queue.submit([]);
            device.poll(wgpu::PollType::wait_indefinitely()).ok();
            uploaded
        };
        let (mut pages, mut chunks) = (Vec::new(), Vec::new());
        let mut rest = world.chunks();
        while let Some(&first) = rest.first() {
            let (mut vertices, mut indices) = (0, 0);
            let fits = |chunk: &&Chunk| {
                let room = (vertices * size_of::<Vertex>()).max(indices * 2) < PAGE_BYTES;
                if room {
                    vertices += chunk.vertex_count as usize;
                    indices += index_count(chunk);
                }
                room
            };
            let (paged, later) = rest.split_at(rest.iter().take_while(fits).count());
            rest = later;
            chunks.extend(paged.iter().map(|&chunk| (chunk, pages.len())));
            let most_runs = paged.iter().filter(|chunk| chunk.has_surface()).count() * MOST_RUNS_PER_CHUNK;
            pages.push(Page {
                vertices: upload(
                    cast_slice(&world.vertices()[first.first_vertex as usize..][..vertices]),
                    BufferUsages::VERTEX,
                ),
                indices: upload(
                    cast_slice(&world.indices()[first.first_index as usize..][..indices]),
                    BufferUsages::INDEX,
                ),
                first,
                commands: buffer(
                    device,
                    most_runs * size_of::<DrawIndexedIndirectArgs>(),
                    BufferUsages::INDIRECT,
                ),
                listed: Vec::with_capacity(most_runs),
            });
        }
        let places: Vec<Place> = (0..chunks.len() as u32)
            .map(|id| {
                let key = world.octree().key(id);
                let corner_units =
                    (key.position.as_uvec3() * CHUNK_CELLS * POSITION_UNITS_PER_CELL).to_array();
                Place { corner_units, level: key.level.into() }
            })
            .collect();
        Self { chunks, pages, places: upload(cast_slice(&places), BufferUsages::VERTEX) }
    }

    pub fn draw(&mut self, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass, list: &DrawList) {
        for draw in &list.draws {
            let (chunk, page) = &self.chunks[draw.chunk as usize];
            let page = &mut self.pages[*page];
            let mut first_index = chunk.first_index - page.first.first_index;
            let parts = 1 | u32::from(draw.seams) << 1;
            for (part, &index_count) in chunk.index_counts.iter().enumerate() {
                if parts >> part & 1 != 0 {
                    match page.listed.last_mut() {
                        Some(run)
                            if run.first_instance == draw.chunk
                                && run.first_index + run.index_count == first_index =>
                        {
                            run.index_count += index_count;
                        }
                        _ => page.listed.push(DrawIndexedIndirectArgs {
                            index_count,
                            instance_count: 1,
                            first_index,
                            base_vertex: (chunk.first_vertex - page.first.first_vertex) as i32,
                            first_instance: draw.chunk,
                        }),
                    }
                }
                first_index += index_count;
            }
        }
        pass.set_vertex_buffer(1, self.places.slice(..));
        for page in self.pages.iter_mut().filter(|page| !page.listed.is_empty()) {
            queue.write_buffer(&page.commands, 0, cast_slice(&page.listed));
            pass.set_vertex_buffer(0, page.vertices.slice(..));
            pass.set_index_buffer(page.indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.multi_draw_indexed_indirect(&page.commands, 0, page.listed.len() as u32);
            page.listed.clear();
        }
    }
}
