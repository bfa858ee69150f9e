//! Paints one shot into a PNG file, with no window.

use std::path::Path;

use bevy::tasks::block_on;
use glam::UVec2;
use terragaze_terrain::World;

use crate::{
    Shot, StageError,
    paint::{Canvas, Painter, texture},
};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn graphics(cause: impl ToString) -> StageError {
    StageError::Graphics(cause.to_string())
}

/// The GPU that a window would get. Asking first turns a missing driver into an error instead of a panic.
pub(crate) fn adapter() -> Result<wgpu::Adapter, StageError> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    block_on(instance.request_adapter(&options)).map_err(|_| graphics("no graphics driver was found"))
}

pub fn save_still(world: &World, shot: &Shot, size_px: UVec2, path: &Path) -> Result<(), StageError> {
    let adapter = adapter()?;
    let (device, queue) = block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_features: adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE,
        required_limits: adapter.limits(),
        ..Default::default()
    }))
    .map_err(graphics)?;
    let picture = texture(&device, size_px, FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
    Painter::new(&device, &queue, FORMAT, world)?
        .paint(Canvas { view: &picture.create_view(&Default::default()), size_px }, shot);

    let row_bytes = (size_px.x * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let readback = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(row_bytes) * u64::from(size_px.y),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &readback, layout },
        picture.size(),
    );
    queue.submit([encoder.finish()]);
    readback.map_async(wgpu::MapMode::Read, .., |_| ());
    device.poll(wgpu::PollType::wait_indefinitely()).map_err(graphics)?;

    let bytes = readback.get_mapped_range(..);
    let pixel = |x: u32, y: u32| {
        image::Rgb(std::array::from_fn(|channel| bytes[(y * row_bytes + x * 4) as usize + channel]))
    };
    Ok(image::RgbImage::from_fn(size_px.x, size_px.y, pixel)
        .save_with_format(path, image::ImageFormat::Png)?)
}
