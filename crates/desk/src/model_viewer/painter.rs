//! A thread that keeps a picture of the latest scene: coarse at once, then ever finer.

use std::{
    sync::{
        Arc, Mutex, MutexGuard,
        mpsc::{self, Receiver, Sender},
    },
    thread,
};

use eframe::egui::{ColorImage, Context};
use glam::{UVec2, Vec4};
use terragaze_voxel::{LitVolume, Picture, Scene, Shot, VoxelError, VoxelModel};

/// The first picture has about this many pixels.
const SKETCH_PIXELS: f32 = 40_000.0;
/// A new scene waits for at most this many rows of the old one.
const BAND_ROWS: u32 = 64;

/// What the thread has found, for the window to show.
#[derive(Default)]
pub struct Easel {
    pub model: Option<Arc<VoxelModel>>,
    /// Until the window takes it.
    pub image: Option<ColorImage>,
    /// Once it has all its samples.
    pub picture: Option<Picture>,
    pub status: String,
    pub error: Option<String>,
}

struct Order {
    scene: Scene,
    /// Counts the files opened, so that opening one again reads it again.
    opening: u32,
}

pub struct Painter {
    orders: Sender<Order>,
    easel: Arc<Mutex<Easel>>,
    last: Option<(Scene, u32)>,
}

impl Painter {
    pub fn start(context: Context) -> Self {
        let ((orders, received), easel) = (mpsc::channel(), Arc::default());
        let mut studio = Studio { context, easel: Arc::clone(&easel), model: None, volume: None };
        thread::spawn(move || studio.serve(&received));
        Self { orders, easel, last: None }
    }

    pub fn show(&mut self, scene: &Scene, opening: u32) {
        let wanted = Some((scene.clone(), opening));
        if self.last != wanted {
            self.last = wanted;
            self.easel().picture = None;
            self.orders.send(Order { scene: scene.clone(), opening }).ok();
        }
    }

    pub fn easel(&self) -> MutexGuard<'_, Easel> {
        self.easel.lock().expect("nothing panics while holding it")
    }
}

struct Studio {
    context: Context,
    easel: Arc<Mutex<Easel>>,
    model: Option<Arc<VoxelModel>>,
    volume: Option<LitVolume>,
}

impl Studio {
    fn serve(&mut self, orders: &Receiver<Order>) {
        let (mut next, mut last) = (None, None::<Order>);
        while let Some(order) = next.take().or_else(|| orders.recv().ok()) {
            let order = orders.try_iter().last().unwrap_or(order);
            let filling = |it: &Order| (it.opening, it.scene.contents.clone(), it.scene.resolution);
            let lighting =
                |it: &Order| (it.scene.cut, it.scene.lights.clone(), it.scene.integration.light_steps);
            if last.as_ref().map(filling) != Some(filling(&order)) {
                (self.model, self.volume) = (None, None);
            } else if last.as_ref().map(lighting) != Some(lighting(&order)) {
                self.volume = None;
            }
            let is_outdated = || {
                next = orders.try_recv().ok();
                next.is_some()
            };
            if let Err(error) = self.paint(&order.scene, is_outdated) {
                self.tell(|easel| (easel.error, easel.status) = (Some(error.to_string()), String::new()));
            }
            last = Some(order);
        }
    }

    fn tell(&self, change: impl FnOnce(&mut Easel)) {
        change(&mut self.easel.lock().expect("nothing panics while holding it"));
        self.context.request_repaint();
    }

    fn prepare(&mut self, scene: &Scene) -> Result<LitVolume, VoxelError> {
        scene.check()?;
        if let Some(volume) = self.volume.take() {
            return Ok(volume);
        }
        let model = match self.model.take() {
            Some(model) => model,
            None => {
                self.tell(|easel| *easel = Easel { status: "Reading".into(), ..Easel::default() });
                let progress = |done, total| {
                    self.tell(|easel| easel.status = format!("Filling: {}%", 100 * done / total))
                };
                Arc::new(scene.voxels(&progress)?)
            }
        };
        self.tell(|easel| easel.model = Some(Arc::clone(&model)));
        LitVolume::new(Arc::clone(self.model.insert(model)), scene)
    }

    fn paint(&mut self, scene: &Scene, is_outdated: impl FnMut() -> bool) -> Result<(), VoxelError> {
        let volume = self.prepare(scene)?;
        self.refine(&volume, &Shot::new(scene, volume.model.grid.size()), is_outdated);
        self.volume = Some(volume);
        Ok(())
    }

    fn refine(&self, volume: &LitVolume, shot: &Shot, mut is_outdated: impl FnMut() -> bool) {
        let size_px = shot.size_px;
        let shrink = (size_px.element_product() as f32 / SKETCH_PIXELS).sqrt().ceil() as u32;
        self.put_up(&volume.render(&shot.sketch(shrink), &|_, _| ()), "Rendering".into());
        let mut picture = Picture { size_px, pixels: vec![Vec4::ZERO; size_px.element_product() as usize] };
        for sample in shot.samples.clone() {
            let bands = picture.pixels.chunks_mut((size_px.x * BAND_ROWS) as usize);
            for (first_row, means) in (0..).step_by(BAND_ROWS as usize).zip(bands) {
                if is_outdated() {
                    return;
                }
                let rows = means.len() as u32 / size_px.x;
                let rise_px = (size_px.y - rows) as f32 / 2.0 - first_row as f32;
                let band = Shot {
                    size_px: UVec2::new(size_px.x, rows),
                    samples: sample..sample + 1,
                    to_focus: shot.to_focus + shot.up * shot.pixel * rise_px,
                    ..*shot
                };
                for (mean, new) in means.iter_mut().zip(volume.render(&band, &|_, _| ()).pixels) {
                    *mean += (new - *mean) / (sample + 1) as f32;
                }
            }
            self.put_up(&picture, format!("{} of {} samples", sample + 1, shot.samples.end));
        }
        self.tell(|easel| easel.picture = Some(picture));
    }

    fn put_up(&self, picture: &Picture, status: String) {
        let image = ColorImage::from_rgb(
            picture.size_px.to_array().map(|side| side as usize),
            picture.srgb().as_flattened(),
        );
        self.tell(|easel| (easel.image, easel.status, easel.error) = (Some(image), status, None));
    }
}
