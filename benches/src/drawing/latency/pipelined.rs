//! The baseline: the same painter under Bevy's defaults. Gaze is read in `Update`, and a thread of its own
//! draws that frame while the next is being updated.

use std::sync::{Arc, Mutex, MutexGuard};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::{
        MainWorld, RenderApp,
        renderer::{RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue},
        view::ExtractedWindows,
    },
    window::WindowResolution,
    winit::WinitSettings,
};
use terragaze_gaze::Display;
use terragaze_session::Sight;
use terragaze_stage::{Appearance, Canvas, Gpu, Painter, Set, Shot};

use super::{Latch, Stopwatch};
use crate::drawing::flight::Flight;

#[derive(Clone, Resource)]
struct SharedStopwatch(Arc<Mutex<Stopwatch>>);

impl SharedStopwatch {
    fn lock(&self) -> MutexGuard<'_, Stopwatch> {
        self.0.lock().expect("a panic ends the program")
    }
}

#[derive(Resource)]
struct Flying(Flight);

#[derive(Resource)]
struct Look(Appearance);

/// Each world has one, and extraction swaps them.
#[derive(Resource)]
struct Chosen {
    latch: Latch,
    sight: Sight,
}

pub fn run(
    flight: Flight,
    set: Set,
    [width, height]: [u32; 2],
    stopwatch: Stopwatch,
) -> anyhow::Result<Stopwatch> {
    let stopwatch = SharedStopwatch(Arc::new(Mutex::new(stopwatch)));
    let chosen = || Chosen {
        latch: stopwatch.lock().latch(),
        sight: Sight::new(set.tree.clone(), Display::NOMINAL, 1.0),
    };
    let window = Window {
        resolution: WindowResolution::new(width, height).with_scale_factor_override(1.0),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins(
        DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }).disable::<LogPlugin>(),
    )
    // Or it would be throttled while it lacks the focus.
    .insert_resource(WinitSettings::continuous())
    .insert_resource(stopwatch.clone())
    .insert_resource(Flying(flight))
    .insert_resource(chosen())
    .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera2d, Msaa::Off)))
    .add_systems(Update, choose);
    app.sub_app_mut(RenderApp)
        .insert_resource(stopwatch.clone())
        .insert_resource(chosen())
        .insert_resource(Look(set.appearance))
        .add_systems(ExtractSchedule, extract)
        .add_systems(RenderGraph, paint.in_set(RenderGraphSystems::Finish));
    anyhow::ensure!(app.run().is_success(), "the window failed");
    let mut stopwatch = stopwatch.lock();
    Ok(Stopwatch { frames: std::mem::take(&mut stopwatch.frames), ..*stopwatch })
}

fn choose(
    stopwatch: Res<SharedStopwatch>,
    mut flight: ResMut<Flying>,
    mut chosen: ResMut<Chosen>,
    mut exit: MessageWriter<AppExit>,
) {
    if stopwatch.lock().is_done() {
        exit.write(AppExit::Success);
    }
    chosen.latch = stopwatch.lock().latch();
    let (new, sight) = (flight.0.next_frame(), &mut chosen.sight);
    (sight.view, sight.draws.triangles) = (new.view, new.draws.triangles);
    sight.draws.draws.clone_from(&new.draws.draws);
}

fn extract(mut main_world: ResMut<MainWorld>, mut chosen: ResMut<Chosen>) {
    std::mem::swap(&mut *main_world.resource_mut::<Chosen>(), &mut *chosen);
}

fn paint(
    (stopwatch, chosen, look): (Res<SharedStopwatch>, Res<Chosen>, Res<Look>),
    (windows, device, queue): (Res<ExtractedWindows>, Res<RenderDevice>, Res<RenderQueue>),
    mut painter: Local<Option<Painter>>,
) {
    let Some(window) = windows.values().next() else { return };
    let Some((view, format)) =
        window.swap_chain_texture_view.as_ref().zip(window.swap_chain_texture_view_format)
    else {
        return;
    };
    let painter = painter.get_or_insert_with(|| {
        let gpu = Gpu { device: device.wgpu_device().clone(), queue: wgpu::Queue::clone(&queue), format };
        Painter::new(gpu, &look.0).expect("the stage's window has drawn on this GPU")
    });
    let canvas = Canvas { view, size_px: UVec2::new(window.physical_width, window.physical_height) };
    painter.paint(canvas, &Shot { terrain: Some(&chosen.sight), ..default() });
    stopwatch.lock().submitted(chosen.latch);
}
