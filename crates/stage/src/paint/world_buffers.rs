//! Every level of a world on the GPU, so that a change of cut changes only a list of draws.

use std::sync::{Arc, Mutex, Weak};

use bytemuck::cast_slice;
use terragaze_lod::Ground;
use terragaze_terrain::{Chunk, Vertex, World};
use wgpu::{BufferUsages, util::DeviceExt};

/// Well under the largest buffer that every GPU allows.
const PAGE_BYTES: usize = 64 << 20;

/// A run of whole chunks.
pub struct Page {
    pub vertices: wgpu::Buffer,
    pub morphs: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub first: Chunk,
}

pub struct WorldBuffers {
    pub pages: Vec<Page>,
    /// For each chunk.
    pub page_of: Vec<u16>,
}

/// The worlds that are on the GPU. Any thread may add to them; each is freed after its world.
#[derive(Clone)]
pub struct Uploads {
    device: wgpu::Device,
    queue: wgpu::Queue,
    uploaded: Arc<Mutex<Vec<Upload>>>,
}

type Upload = (Weak<World>, Arc<WorldBuffers>);

impl Uploads {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), uploaded: Arc::default() }
    }

    /// The buffers of each tile. Uploads those that are missing, which no trial's frame should be left to do.
    pub fn of(&self, ground: &Ground) -> Vec<Arc<WorldBuffers>> {
        let uploaded = || self.uploaded.lock().expect("a panic ends the program");
        let buffers = |world: &Arc<World>| {
            let known = uploaded()
                .iter()
                .find(|(known, _)| known.as_ptr() == Arc::as_ptr(world))
                .map(|(_, buffers)| buffers.clone());
            known.unwrap_or_else(|| {
                // Freed outside the lock, which frames need.
                let unused: Vec<Upload> =
                    uploaded().extract_if(.., |(world, _)| world.strong_count() == 0).collect();
                drop(unused);
                let buffers = Arc::new(self.upload(world));
                uploaded().push((Arc::downgrade(world), buffers.clone()));
                buffers
            })
        };
        ground.tiles().iter().map(|tile| buffers(&tile.world)).collect()
    }

    fn upload(&self, world: &World) -> WorldBuffers {
        let upload = |contents: &[u8], usage| {
            let buffer = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            });
            // Waiting frees each staging copy before the next is made.
            let submission_index = Some(self.queue.submit([]));
            self.device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).ok();
            buffer
        };
        let (mut pages, mut page_of) = (Vec::new(), Vec::new());
        let mut rest = world.chunks();
        while let Some(&first) = rest.first() {
            let (mut vertices, mut indices) = (0, 0);
            let fits = |chunk: &&Chunk| {
                let room = (vertices * size_of::<Vertex>()).max(indices * 2) < PAGE_BYTES;
                if room {
                    vertices += chunk.vertex_count as usize;
                    indices += chunk.index_counts.iter().sum::<u32>() as usize;
                }
                room
            };
            let paged = rest.iter().take_while(fits).count();
            rest = &rest[paged..];
            page_of.extend(std::iter::repeat_n(pages.len() as u16, paged));
            let first_vertex = first.first_vertex as usize;
            pages.push(Page {
                vertices: upload(
                    cast_slice(&world.vertices()[first_vertex..][..vertices]),
                    BufferUsages::VERTEX,
                ),
                morphs: upload(cast_slice(&world.morphs()[first_vertex..][..vertices]), BufferUsages::VERTEX),
                indices: upload(
                    cast_slice(&world.indices()[first.first_index as usize..][..indices]),
                    BufferUsages::INDEX,
                ),
                first,
            });
        }
        WorldBuffers { pages, page_of }
    }
}
