//! One showing of terrain, and how its camera moves.

use std::collections::HashSet;

use glam::{Vec2, Vec3};
use terragaze_lod::{Ground, Pose};
use terragaze_protocols::{Clip, Condition, Key};
use terragaze_scene::{Roamer, Steering};

use crate::Scenery;

/// The keys that are down, and the mouse's movement since the last frame.
#[derive(Default)]
pub struct Controls {
    pub held: HashSet<Key>,
    pub mouse_counts: Vec2,
}

impl Controls {
    pub fn steering(&self) -> Steering {
        let axis = |plus, minus| f32::from(self.held.contains(&plus)) - f32::from(self.held.contains(&minus));
        Steering {
            thrust: Vec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::W, Key::S)),
            turn: Vec2::new(axis(Key::Right, Key::Left), axis(Key::Up, Key::Down)),
            mouse_counts: self.mouse_counts,
        }
    }
}

pub(crate) struct Showing {
    clip: Clip,
    /// 1, or 2 for the second of a pair.
    pub number: u8,
    pub condition: Condition,
    /// The setting of it that a track has changed, and the value.
    pub varied: Option<(String, f64)>,
    roamer: Option<Roamer>,
    pub start_us: i64,
    last_frame_us: Option<i64>,
}

impl Showing {
    pub fn new(clip: &Clip, number: u8, condition: Condition, roamer: Option<Roamer>) -> Self {
        Self { clip: clip.clone(), number, condition, varied: None, roamer, start_us: 0, last_frame_us: None }
    }

    /// Negative until its time is up.
    pub fn overtime_us(&self, t_us: i64) -> i64 {
        t_us - self.start_us - self.clip.duration_us
    }

    pub fn roamer_m(&self) -> Option<Vec3> {
        self.roamer.as_ref().map(|roamer| roamer.pose.position_m)
    }

    pub fn roams(&self) -> bool {
        self.roamer.is_some()
    }

    /// Also returns the time since the last frame, if there was one.
    pub fn move_camera(
        &mut self,
        scenery: &Scenery,
        ground: &Ground,
        controls: &Controls,
        t_us: i64,
    ) -> (Pose, Option<i64>) {
        let elapsed_us = self.last_frame_us.replace(t_us).map(|last_us| t_us - last_us);
        let pose = match &mut self.roamer {
            Some(roamer) => {
                roamer.step(ground, controls.steering(), elapsed_us.unwrap_or(0) as f32 / 1e6);
                roamer.pose
            }
            None => scenery.pose(&self.clip, t_us - self.start_us),
        };
        (pose, elapsed_us)
    }
}
