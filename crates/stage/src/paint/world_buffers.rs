//! Every level of a world on the GPU, so that a change of cut changes only a list of draws.

use std::{
    sync::{Arc, Mutex, MutexGuard, Weak, mpsc},
    time::Duration,
};

use bytemuck::cast_slice;
use terragaze_lod::Ground;
use terragaze_terrain::{Chunk, Morph, Vertex, World};
use wgpu::{BufferUsages, COPY_BUFFER_ALIGNMENT};

/// Well under the largest buffer that every GPU allows.
const PAGE_BYTES: usize = 128 << 20;
/// The most that is copied at once, and thus the most that a frame can find ahead of it in the GPU's queue.
const PIECE_BYTES: usize = 4 << 20;
/// A tile's buffer is this much too large, so that most later tiles fit in it.
const TILE_HEADROOM: f64 = 0.25;

/// A run of whole chunks.
pub struct Page {
    buffer: wgpu::Buffer,
    /// Where its indices, vertices and morphs start, and where the last end. Indices come first, because Mesa's
    /// software driver ignores an index buffer's offset in indirect draws.
    offsets_bytes: [u64; 4],
    pub first: Chunk,
}

impl Page {
    /// Indices, vertices and morphs.
    pub fn parts(&self) -> [wgpu::BufferSlice<'_>; 3] {
        [0, 1, 2].map(|part| self.buffer.slice(self.offsets_bytes[part]..self.offsets_bytes[part + 1]))
    }
}

pub struct WorldBuffers {
    pub pages: Vec<Page>,
    /// For each chunk.
    pub page_of: Vec<u16>,
}

/// The worlds that are on the GPU. Any thread may add to them; the buffers of one that is gone go to the next.
#[derive(Clone)]
pub struct Uploads {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pool: Arc<Mutex<Pool>>,
}

/// Frames lock it too, so nothing slow is done under the lock.
#[derive(Default)]
struct Pool {
    uploaded: Vec<(Weak<World>, Arc<WorldBuffers>)>,
    spare: Vec<wgpu::Buffer>,
    buffers_made: usize,
}

impl Pool {
    /// The smallest spare buffer that is large enough, or else the smallest of all, which is to be replaced.
    fn take_spare(&mut self, size_bytes: u64) -> Option<wgpu::Buffer> {
        for (_, gone) in self.uploaded.extract_if(.., |(world, _)| world.strong_count() == 0) {
            self.spare.extend(gone.pages.iter().map(|page| page.buffer.clone()));
        }
        let sizes = self.spare.iter().map(wgpu::Buffer::size).enumerate();
        let (index, _) = sizes.min_by_key(|&(_, size)| (size < size_bytes, size))?;
        Some(self.spare.swap_remove(index))
    }
}

impl Uploads {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self { device: device.clone(), queue: queue.clone(), pool: Arc::default() }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().expect("a panic ends the program")
    }

    /// How often GPU memory has been allocated for terrain.
    pub fn buffers_made(&self) -> usize {
        self.pool().buffers_made
    }

    /// The buffers of each tile. Uploads those that are missing, which no trial's frame should be left to do.
    pub fn of(&self, ground: &Ground) -> Vec<Arc<WorldBuffers>> {
        let headroom = if ground.middle().is_some() { TILE_HEADROOM } else { 0.0 };
        let buffers = |world: &Arc<World>| {
            let known = (self.pool().uploaded.iter())
                .find(|(known, _)| known.as_ptr() == Arc::as_ptr(world))
                .map(|(_, buffers)| buffers.clone());
            known.unwrap_or_else(|| {
                let buffers = Arc::new(self.upload(world, headroom));
                self.pool().uploaded.push((Arc::downgrade(world), buffers.clone()));
                buffers
            })
        };
        ground.tiles().iter().map(|tile| buffers(&tile.world)).collect()
    }

    fn upload(&self, world: &World, headroom: f64) -> WorldBuffers {
        let (mut pages, mut page_of) = (Vec::new(), Vec::new());
        let mut rest = world.chunks();
        while let Some(&first) = rest.first() {
            let (mut vertices, mut indices) = (0, 0);
            let fits = |chunk: &&Chunk| {
                let room = vertices * size_of::<(Vertex, Morph)>() + indices * size_of::<u16>() < PAGE_BYTES;
                if room {
                    vertices += chunk.vertex_count as usize;
                    indices += chunk.index_counts.iter().sum::<u32>() as usize;
                }
                room
            };
            let paged = rest.iter().take_while(fits).count();
            rest = &rest[paged..];
            page_of.extend(std::iter::repeat_n(pages.len() as u16, paged));
            let parts = [
                cast_slice(&world.indices()[first.first_index as usize..][..indices]),
                cast_slice(&world.vertices()[first.first_vertex as usize..][..vertices]),
                cast_slice(&world.morphs()[first.first_vertex as usize..][..vertices]),
            ];
            pages.push(self.page(first, parts, headroom));
        }
        WorldBuffers { pages, page_of }
    }

    fn page(&self, first: Chunk, parts: [&[u8]; 3], headroom: f64) -> Page {
        let padded = |bytes: &[u8]| bytes.len().next_multiple_of(COPY_BUFFER_ALIGNMENT as usize);
        let offsets_bytes =
            [0, 1, 2, 3].map(|count| parts[..count].iter().map(|part| padded(part) as u64).sum());
        let size_bytes = offsets_bytes[3];
        let spare = self.pool().take_spare(size_bytes);
        let buffer = spare.filter(|spare| spare.size() >= size_bytes).unwrap_or_else(|| {
            self.pool().buffers_made += 1;
            let room_bytes = (size_bytes as f64 * (1.0 + headroom)) as usize;
            super::buffer(&self.device, room_bytes, BufferUsages::VERTEX | BufferUsages::INDEX)
        });

        let mut staged_bytes = 0;
        for (part, start) in parts.into_iter().zip(offsets_bytes) {
            for (piece, offset) in part.chunks(PIECE_BYTES).zip((start..).step_by(PIECE_BYTES)) {
                if staged_bytes + piece.len() > PIECE_BYTES {
                    self.finish_copies();
                    staged_bytes = 0;
                }
                staged_bytes += piece.len();
                // Copies go by whole words, and there can be an odd number of indices.
                let (words, odd) = piece.as_chunks::<4>();
                self.queue.write_buffer(&buffer, offset, words.as_flattened());
                if let &[low, high] = odd {
                    self.queue.write_buffer(&buffer, offset + size_of_val(words) as u64, &[low, high, 0, 0]);
                }
            }
        }
        self.finish_copies();
        Page { buffer, offsets_bytes, first }
    }

    /// Sleeps between looks, because wgpu keeps frames from being submitted while any thread waits in it.
    fn finish_copies(&self) {
        let (done, finished) = mpsc::channel::<()>();
        self.queue.submit([]);
        self.queue.on_submitted_work_done(move || drop(done));
        while self.device.poll(wgpu::PollType::Poll).is_ok()
            && finished.recv_timeout(Duration::from_micros(250)) == Err(mpsc::RecvTimeoutError::Timeout)
        {
        }
    }
}
