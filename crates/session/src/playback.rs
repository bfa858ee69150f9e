//! A recorded trial's frames, drawn from the recorded cameras and cuts and never from the schemes.

use std::collections::HashMap;

use glam::Vec3;
use terragaze_lod::{Cut, DrawList, Pose, Tree, View};
use terragaze_recording::{CutRow, FrameRow, Recording, RecordingError};
use terragaze_terrain::ChunkId;

#[derive(Debug, thiserror::Error)]
pub enum PlaybackError {
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error("trial {trial} showed no terrain; these did: {}", if others.is_empty() { "none" } else { others })]
    NoTerrain { trial: u32, others: String },
    #[error("cuts.csv names `{0}`, which is no chunk that can be split")]
    UnknownChunk(String),
}

pub struct Playback {
    frames: Vec<FrameRow>,
    /// For each frame, the chunks that it split or merged.
    toggles: Vec<Vec<ChunkId>>,
    cut: Cut,
    /// The cut holds the changes of this many frames.
    applied: usize,
    pub view: View,
    pub draws: DrawList,
}

impl Playback {
    /// Of one trial, or of all of them.
    pub fn new(recording: &Recording, tree: &Tree, trial: Option<u32>) -> Result<Self, PlaybackError> {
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
        let cuts = recording.rows::<CutRow>()?;
        let cuts: HashMap<_, _> =
            cuts.iter().map(|row| ((row.trial, row.frame), row.delivered.as_str())).collect();
        let chunk = |id: &str| {
            id.parse()
                .ok()
                .filter(|&id| tree.can_split(id))
                .ok_or_else(|| PlaybackError::UnknownChunk(id.into()))
        };
        let toggles = frames.iter().map(|row| {
            cuts.get(&(row.trial, row.frame)).unwrap_or(&"").split_whitespace().map(chunk).collect()
        });
        let header = &recording.header;
        Ok(Self {
            toggles: toggles.collect::<Result<_, _>>()?,
            frames,
            cut: Cut::roots(tree),
            applied: 0,
            view: View::new(Pose::default(), header.display, header.protocol.view.distance_m),
            draws: DrawList::new(tree),
        })
    }

    pub fn frames(&self) -> &[FrameRow] {
        &self.frames
    }

    /// Sets `view` and `draws` to those of the frame at this index.
    pub fn seek(&mut self, tree: &Tree, index: usize) {
        let row = &self.frames[index];
        let clip_start =
            self.frames.partition_point(|other| (other.trial, other.clip) < (row.trial, row.clip));
        if self.applied <= clip_start || self.applied > index + 1 {
            self.cut.clear();
            self.applied = clip_start;
        }
        self.toggles[self.applied..=index].iter().flatten().for_each(|&id| self.cut.toggle(id));
        self.applied = index + 1;
        let position_m = Vec3::new(row.camera_x_m, row.camera_y_m, row.camera_z_m);
        let pose = Pose { position_m, yaw_deg: row.yaw_deg, pitch_deg: row.pitch_deg };
        self.view = View::new(pose, self.view.display, self.view.far_m);
        self.draws.fill(tree, &self.cut, &self.view);
    }
}
