//! One showing of terrain: moves the camera, chooses the cuts and describes each frame.

use std::{collections::HashSet, fmt::Write};

use glam::{Vec2, Vec3};
use terragaze_gaze::{Estimate, GazeState};
use terragaze_lod::{Cut, DrawList, Pose, Scheme, Selector, View, list_pops};
use terragaze_protocols::{Clip, Key};
use terragaze_recording::{CutRow, FrameRow, Header, PopRow, Record};
use terragaze_scene::{Roamer, Steering};

use crate::Scenery;

/// The keys that are down, and the mouse's movement since the last frame.
#[derive(Default)]
pub(crate) struct Controls {
    pub held: HashSet<Key>,
    pub mouse_counts: Vec2,
}

impl Controls {
    fn steering(&self) -> Steering {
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
    condition: String,
    scheme: Scheme,
    path_start_us: i64,
    roamer: Option<Roamer>,
    start_us: i64,
    last_frame_us: Option<i64>,
}

impl Showing {
    pub fn new(
        header: &Header,
        scenery: &Scenery,
        clip: &Clip,
        number: u8,
        condition: &str,
        roams: bool,
        start_us: i64,
    ) -> Self {
        let path = &scenery.paths[&clip.path];
        let path_start_us = path.lap_us() * i64::from(clip.start_permille) / 1000;
        Self {
            clip: clip.clone(),
            number,
            condition: condition.into(),
            scheme: header
                .protocol
                .condition(condition)
                .expect("a schedule names its protocol's conditions")
                .scheme,
            path_start_us,
            roamer: roams.then(|| Roamer::new(header.protocol.roam, path.pose(path_start_us))),
            start_us,
            last_frame_us: None,
        }
    }

    pub fn is_over(&self, t_us: i64) -> bool {
        t_us - self.start_us >= self.clip.duration_us
    }

    pub fn roams(&self) -> bool {
        self.roamer.is_some()
    }

    fn pose(&mut self, scenery: &Scenery, controls: &Controls, t_us: i64) -> Pose {
        let elapsed_us = t_us - self.last_frame_us.replace(t_us).unwrap_or(t_us);
        match &mut self.roamer {
            Some(roamer) => {
                roamer.step(&scenery.world, controls.steering(), elapsed_us as f32 / 1e6);
                roamer.pose
            }
            None => scenery.paths[&self.clip.path].pose(self.path_start_us + t_us - self.start_us),
        }
    }
}

/// The frame of terrain that is being drawn.
pub(crate) struct Picture {
    selector: Selector,
    pub view: View,
    pub draws: DrawList,
    /// Its rows, which wait for the time of its presentation.
    unpresented: Vec<Record>,
}

/// The moment of a frame within its trial.
pub(crate) struct Tick<'a> {
    pub t_us: i64,
    pub trial: u32,
    pub frame: u32,
    pub gaze: Estimate,
    pub controls: &'a Controls,
}

impl Picture {
    pub fn new(header: &Header, scenery: &Scenery) -> Self {
        Self {
            selector: Selector::new(&scenery.tree, header.protocol.view),
            view: View::new(Pose::default(), header.display, header.protocol.view.distance_m),
            draws: DrawList::new(&scenery.tree),
            unpresented: Vec::new(),
        }
    }

    pub fn compose(
        &mut self,
        scenery: &Scenery,
        showing: &mut Showing,
        Tick { t_us, trial, frame, gaze, controls }: Tick,
    ) {
        let (tree, selector) = (&scenery.tree, &mut self.selector);
        let first = showing.last_frame_us.is_none();
        if first {
            selector.reset();
        }
        let pose = showing.pose(scenery, controls, t_us);
        self.view = View::new(pose, self.view.display, self.view.far_m);
        let gaze_ray = self.view.ray(gaze.position_px);
        selector.update(tree, &showing.scheme, pose.position_m, gaze_ray);
        self.draws.fill(tree, &selector.delivered, &self.view);

        let delivered = toggles(&selector.delivered, &selector.previous_delivered);
        let requested = toggles(&selector.requested, &selector.previous_requested);
        if !(delivered.is_empty() && requested.is_empty()) {
            self.unpresented.push(Record::Cut(CutRow { trial, frame, delivered, requested }));
        }
        self.unpresented.push(Record::Frame(FrameRow {
            trial,
            frame,
            clip: showing.number,
            condition: showing.condition.clone(),
            latch_us: t_us,
            camera_x_m: pose.position_m.x,
            camera_y_m: pose.position_m.y,
            camera_z_m: pose.position_m.z,
            yaw_deg: pose.yaw_deg,
            pitch_deg: pose.pitch_deg,
            gaze_x_px: gaze.position_px.x,
            gaze_y_px: gaze.position_px.y,
            gaze_state: Some(gaze.state),
            gaze_age_us: gaze.sample_us.map(|sample_us| t_us - sample_us),
            chunks: self.draws.draws.len() as u32,
            triangles: self.draws.triangles,
            ..FrameRow::default()
        }));
        if first {
            return;
        }
        let known_ray = matches!(gaze.state, GazeState::Fixation | GazeState::Saccade).then_some(gaze_ray);
        let pops = list_pops(tree, &selector.previous_delivered, &selector.delivered, &self.view, known_ray);
        self.unpresented.extend(pops.map(|pop| {
            Record::Pop(PopRow {
                trial,
                frame,
                presented_us: 0,
                chunk: pop.chunk,
                from_level: pop.from_level,
                to_level: pop.to_level,
                requested: selector.requested.is_split(pop.chunk)
                    != selector.previous_requested.is_split(pop.chunk),
                x_px: rounded(pop.centre_px.x, 10.0),
                y_px: rounded(pop.centre_px.y, 10.0),
                width_px: rounded(pop.extent_px.x, 10.0),
                height_px: rounded(pop.extent_px.y, 10.0),
                distance_m: rounded(pop.distance_m, 10.0),
                size_deg: rounded(pop.size_deg, 100.0),
                displacement_deg: rounded(pop.displacement_deg, 10_000.0),
                eccentricity_deg: pop.eccentricity_deg.map(|angle_deg| rounded(angle_deg, 100.0)),
            })
        }));
    }

    /// Completes the frame's rows, if it showed terrain.
    pub fn presented(
        &mut self,
        submitted_us: i64,
        presented_us: i64,
        dropped: Option<u32>,
        records: &mut Vec<Record>,
    ) {
        for record in &mut self.unpresented {
            match record {
                Record::Frame(row) => {
                    (row.submitted_us, row.presented_us, row.dropped) = (submitted_us, presented_us, dropped)
                }
                Record::Pop(row) => row.presented_us = presented_us,
                _ => {}
            }
        }
        records.append(&mut self.unpresented);
    }
}

fn toggles(cut: &Cut, previous: &Cut) -> String {
    let mut text = String::new();
    for id in cut.toggled_from(previous) {
        write!(text, "{id} ").expect("a string takes any text");
    }
    text.pop();
    text
}

/// Digits beyond these would be noise, and pops are most of a session's bytes.
fn rounded(value: f32, steps_per_unit: f32) -> f32 {
    (value * steps_per_unit).round() / steps_per_unit
}
