//! A recorded trial's frames, drawn from the recorded cameras and cuts and never from the schemes.

use std::{collections::HashMap, sync::Arc};

use glam::{IVec2, Vec2, Vec3};
use terragaze_lod::{Blend, Cut, Pose, Tree};
use terragaze_protocols::{Condition, Protocol, with_number};
use terragaze_recording::{CutRow, FrameRow, InjectionRow, Recording, RecordingError, TargetRow};
use terragaze_terrain::ChunkId;

use crate::{
    Scenery, Sight, TilePool,
    trial::{recorded_patch, show_patch},
};

#[derive(Debug, thiserror::Error)]
pub enum PlaybackError {
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    World(#[from] terragaze_terrain::WorldError),
    #[error("trial {trial} showed no terrain; these did: {}", if others.is_empty() { "none" } else { others })]
    NoTerrain { trial: u32, others: String },
    #[error("cuts.csv names `{0}`, which is no chunk that can be split")]
    UnknownChunk(String),
    #[error("frames.csv names `{0}`, which is none of the session's conditions")]
    UnknownCondition(String),
}

pub struct Playback {
    frames: Vec<FrameRow>,
    /// For each frame, the chunks that it split or merged.
    toggles: Vec<Vec<ChunkId>>,
    /// By trial and clip.
    conditions: HashMap<(u32, u8), Condition>,
    injections: Vec<InjectionRow>,
    targets: Vec<TargetRow>,
    cut: Cut,
    /// The cut holds the changes of this many frames.
    applied: usize,
    blend: Blend,
    baked: Arc<Tree>,
    tiles: TilePool,
    pub sight: Sight,
}

impl Playback {
    /// Of one trial, or of all of them.
    pub fn new(recording: &Recording, scenery: &Scenery, trial: Option<u32>) -> Result<Self, PlaybackError> {
        let (header, tree) = (&recording.header, &scenery.tree);
        let all = recording.rows::<FrameRow>()?;
        let (frames, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|row| trial.is_none_or(|trial| row.trial == trial));
        if frames.is_empty() {
            let firsts = others.iter().filter(|row| row.frame == 0).map(|row| row.trial.to_string());
            return Err(PlaybackError::NoTerrain {
                trial: trial.unwrap_or(1),
                others: firsts.collect::<Vec<_>>().join(", "),
            });
        }
        let clips = frames.chunk_by(|a, b| (a.trial, a.clip) == (b.trial, b.clip)).map(|clip| &clip[0]);
        let conditions =
            clips.map(|row| Ok(((row.trial, row.clip), shown_condition(&header.protocol, row)?)));
        let conditions = conditions.collect::<Result<_, PlaybackError>>()?;
        let cuts = recording.rows::<CutRow>()?;
        let cuts: HashMap<_, _> =
            cuts.iter().map(|row| ((row.trial, row.frame), row.delivered.as_str())).collect();
        let chunk = |id: &str| id.parse().map_err(|_| PlaybackError::UnknownChunk(id.into()));
        let toggles = frames.iter().map(|row| {
            cuts.get(&(row.trial, row.frame)).unwrap_or(&"").split_whitespace().map(chunk).collect()
        });
        Ok(Self {
            toggles: toggles.collect::<Result<_, _>>()?,
            frames,
            cut: Cut::roots(tree),
            applied: 0,
            blend: Blend::new(tree),
            conditions,
            injections: recording.rows()?,
            targets: recording.rows()?,
            baked: tree.clone(),
            tiles: TilePool::new(&header.protocol),
            sight: Sight::new(tree.clone(), header.display, header.protocol.view.distance_m),
        })
    }

    pub fn frames(&self) -> &[FrameRow] {
        &self.frames
    }

    /// Makes `sight` that of the frame at this index.
    pub fn seek(&mut self, index: usize) -> Result<(), PlaybackError> {
        let row = &self.frames[index];
        let (middle, present) =
            (row.tile_x.zip(row.tile_z).map(IVec2::from), self.sight.tree.ground.middle());
        if middle != present {
            let tree = middle.map_or(Ok(self.baked.clone()), |middle| self.tiles.square(middle))?;
            if middle.is_some() != present.is_some() {
                (self.cut, self.blend, self.applied) = (Cut::roots(&tree), Blend::new(&tree), 0);
            }
            self.sight = Sight::new(tree, self.sight.view.display, self.sight.view.far_m);
        }
        let condition = &self.conditions[&(row.trial, row.clip)];
        let clip_start =
            self.frames.partition_point(|other| (other.trial, other.clip) < (row.trial, row.clip));
        if self.applied <= clip_start || self.applied > index + 1 {
            self.cut.clear();
            self.applied = clip_start;
        }
        for step in self.applied..=index {
            if let Some(id) = self.toggles[step].iter().find(|&&id| !self.sight.tree.can_split(id)) {
                return Err(PlaybackError::UnknownChunk(id.to_string()));
            }
            self.toggles[step].iter().for_each(|&id| self.cut.toggle(id));
            if step == clip_start {
                self.blend.start(condition.transition, &self.cut);
            } else {
                self.blend.advance(&self.cut, self.frames[step].latch_us - self.frames[step - 1].latch_us);
            }
        }
        self.applied = index + 1;

        let sight = &mut self.sight;
        let position_m = Vec3::new(row.camera_x_m, row.camera_y_m, row.camera_z_m);
        sight.move_to(Pose { position_m, yaw_deg: row.yaw_deg, pitch_deg: row.pitch_deg });
        sight.draws.fill(&sight.tree, &self.blend, &sight.view);
        sight.blur = condition.blur.map(|blur| (blur, Vec2::new(row.gaze_x_px, row.gaze_y_px)));

        let injection =
            self.injections.iter().find(|pop| pop.trial == row.trial && (1..=row.frame).contains(&pop.frame));
        if let Some((injection, patch)) = injection.zip(injection.and_then(recorded_patch)) {
            let before = &self.frames[index.saturating_sub((row.frame - injection.frame) as usize + 1)];
            show_patch(sight, patch, condition, row.latch_us - before.latch_us);
        }
        let first =
            self.targets.partition_point(|target| (target.trial, target.frame) < (row.trial, row.frame));
        let in_frame = |target: &&TargetRow| (target.trial, target.frame) == (row.trial, row.frame);
        sight.targets = self.targets[first..].iter().take_while(in_frame).cloned().collect();
        Ok(())
    }
}

fn shown_condition(protocol: &Protocol, row: &FrameRow) -> Result<Condition, PlaybackError> {
    let varied = |condition: Condition| match row.varied.as_ref().zip(row.value) {
        Some((setting, value)) => with_number(&condition, setting, value).ok().map(|(varied, _)| varied),
        None => Some(condition),
    };
    protocol
        .condition(&row.condition)
        .and_then(varied)
        .ok_or_else(|| PlaybackError::UnknownCondition(row.condition.clone()))
}
