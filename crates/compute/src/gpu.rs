//! A device for compute shaders, whose failures are errors rather than panics.

use std::sync::{Arc, OnceLock, mpsc};

use bytemuck::Pod;
use futures_lite::future::block_on;
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, DeviceType};

use crate::GpuError;

/// The kinds of adapter, best first.
const HARDWARE: &[DeviceType] = &[DeviceType::DiscreteGpu, DeviceType::IntegratedGpu, DeviceType::VirtualGpu];
const SOFTWARE: &[DeviceType] = &[DeviceType::Other, DeviceType::Cpu];

pub struct Gpu {
    name: String,
    device: wgpu::Device,
    queue: wgpu::Queue,
    first_failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// The best adapter, which may be a driver that runs on the processor.
    pub fn any() -> Result<Self, GpuError> {
        Self::open(&[HARDWARE, SOFTWARE].concat())
    }

    /// The best adapter that is not a driver running on the processor.
    pub fn hardware() -> Result<Self, GpuError> {
        Self::open(HARDWARE)
    }

    fn open(kinds: &[DeviceType]) -> Result<Self, GpuError> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let limits = wgpu::Limits::default();
        let rank =
            |adapter: &wgpu::Adapter| kinds.iter().position(|kind| *kind == adapter.get_info().device_type);
        let adapter = (block_on(instance.enumerate_adapters(wgpu::Backends::PRIMARY)).into_iter())
            .filter(|adapter| rank(adapter).is_some() && limits.check_limits(&adapter.limits()))
            .min_by_key(rank)
            .ok_or(GpuError::NoAdapter)?;
        let name = adapter.get_info().name;
        // Volumes need the largest buffers there are.
        let wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, .. } = adapter.limits();
        let limits = wgpu::Limits { max_buffer_size, max_storage_buffer_binding_size, ..limits };
        let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Failed { adapter: name.clone(), reason: error.to_string() })?;
        let first_failure = Arc::new(OnceLock::new());
        let failure = Arc::clone(&first_failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            failure.get_or_init(|| error.to_string());
        }));
        Ok(Self { name, device, queue, first_failure })
    }

    /// As its driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn failed(&self, reason: impl ToString) -> GpuError {
        let reason = self.first_failure.get_or_init(|| reason.to_string()).clone();
        GpuError::Failed { adapter: self.name.clone(), reason }
    }

    fn check(&self) -> Result<(), GpuError> {
        self.first_failure.get().map_or(Ok(()), |reason| Err(self.failed(reason)))
    }

    /// Refuses a buffer that is too large to bind, before anything is copied.
    pub(crate) fn check_room(&self, bytes: usize) -> Result<(), GpuError> {
        let limits = self.device.limits();
        let room = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
        let reason =
            format!("the job needs a buffer of {} MiB, and it allows {} MiB", bytes >> 20, room >> 20);
        (bytes as u64 <= room).then_some(()).ok_or(GpuError::Failed { adapter: self.name.clone(), reason })
    }

    /// A pipeline for each entry point.
    pub(crate) fn compile<const N: usize>(
        &self,
        wgsl: &str,
        entry_points: [&str; N],
    ) -> Result<[wgpu::ComputePipeline; N], GpuError> {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let pipelines = entry_points.map(|entry_point| {
            self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: None,
                module: &module,
                entry_point: Some(entry_point),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        self.check().map(|()| pipelines)
    }

    fn buffer(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes,
            usage,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn zeroed(&self, bytes: usize) -> wgpu::Buffer {
        self.buffer(bytes.next_multiple_of(4) as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub(crate) fn filled(&self, items: &[impl Pod]) -> wgpu::Buffer {
        let (contents, usage) = (bytemuck::cast_slice(items), BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    }

    /// Runs the dispatches in order, waits for them, and reads buffers back.
    pub(crate) fn run<const N: usize>(
        &self,
        dispatches: &[Dispatch],
        results: [&wgpu::Buffer; N],
    ) -> Result<[wgpu::BufferView; N], GpuError> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for Dispatch { pipeline, bindings, workgroups: [x, y] } in dispatches {
            let entries: Vec<_> = (bindings.iter())
                .map(|&(binding, buffer)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            let layout = &pipeline.get_bind_group_layout(0);
            let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(*x as u32, *y as u32, 1);
        }
        drop(pass);
        let copies = results.map(|result| {
            let copy = self.buffer(result.size(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
            encoder.copy_buffer_to_buffer(result, 0, &copy, 0, None);
            copy
        });
        let submission_index = Some(self.queue.submit([encoder.finish()]));
        self.check()?;

        // Another thread's poll may be the one that finishes these mappings.
        let (sender, mappings) = mpsc::channel();
        for (copy, sender) in copies.iter().zip(std::iter::repeat_n(sender, N)) {
            copy.map_async(wgpu::MapMode::Read, .., move |mapping| drop(sender.send(mapping)));
        }
        self.device
            .poll(wgpu::PollType::Wait { submission_index, timeout: None })
            .map_err(|error| self.failed(error))?;
        mappings.iter().try_for_each(|mapping| mapping.map_err(|error| self.failed(error)))?;
        self.check()?;
        Ok(copies.map(|copy| copy.get_mapped_range(..)))
    }
}

/// One run of an entry point.
pub(crate) struct Dispatch<'a> {
    pub pipeline: &'a wgpu::ComputePipeline,
    /// Exactly those of group 0 that the entry point uses.
    pub bindings: &'a [(u32, &'a wgpu::Buffer)],
    pub workgroups: [usize; 2],
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_a_fitting_adapter_the_error_says_what_to_do() {
        let error = Gpu::open(&[]).err().unwrap();
        assert!(error == GpuError::NoAdapter && error.to_string().contains("cpu back end"));
    }

    #[test]
    fn what_the_driver_refuses_is_an_error() {
        match Gpu::any().and_then(|gpu| gpu.compile("fn broken(", ["main"])).unwrap_err() {
            GpuError::NoAdapter => eprintln!("skipped: there is no adapter"),
            GpuError::Failed { reason, .. } => assert!(reason.contains("broken"), "{reason}"),
        }
    }
}
