//! Sends the window's events, stamped, to the director.

use std::sync::mpsc;

use bevy::{input::mouse::AccumulatedMouseMotion, prelude::*};
use terragaze_trackers::Clock;

use super::{Stage, keyboard};
use crate::WindowEvent;

#[derive(Clone, Resource)]
pub struct Events {
    pub sender: mpsc::Sender<(i64, WindowEvent)>,
    pub clock: Clock,
}

impl Events {
    /// Returns false once nobody listens.
    pub fn send(&self, event: WindowEvent) -> bool {
        self.sender.send((self.clock.now_us(), event)).is_ok()
    }
}

pub fn plugin(app: &mut App) {
    app.add_plugins(keyboard::plugin).add_systems(Update, forward);
}

fn forward(
    stage: Res<Stage>,
    events: Res<Events>,
    motion: Res<AccumulatedMouseMotion>,
    window: Single<&Window>,
    mut was_away: Local<bool>,
) {
    let Some(size_px) = stage.lock().venue.as_ref().map(|venue| venue.size_px) else { return };
    let away = !window.focused || window.physical_size() != size_px;
    if std::mem::replace(&mut *was_away, away) != away {
        events.send(WindowEvent::Focus { focused: !away });
    }
    if motion.delta != Vec2::ZERO && !away {
        events.send(WindowEvent::MouseMotion { counts: motion.delta });
    }
}
