//! Directs the replay of recorded frames, at the pace at which they were presented.

use glam::{UVec2, Vec2};
use terragaze_gaze::{Display, GazeState};
use terragaze_protocols::Key;
use terragaze_recording::FrameRow;
use terragaze_session::Playback;
use terragaze_trackers::Clock;

use crate::{Director, Shot, StageError, Uploads, Venue, WindowEvent, paint::Mark};

/// Blanks and questions between clips are shortened to this.
const PAUSE_BETWEEN_CLIPS_US: i64 = 200_000;
const GAZE_COLOUR: [f32; 4] = [1.0, 0.25, 0.0, 1.0];

/// A ring at the gaze that the scheme was given, with a dot in it unless that gaze was only held.
pub fn gaze_marks(frame: &FrameRow, recorded_on: Display, canvas_px: UVec2) -> Vec<Mark> {
    let centre_px =
        Vec2::new(frame.gaze_x_px, frame.gaze_y_px) * canvas_px.as_vec2() / (recorded_on.centre_px() * 2.0);
    gaze_ring(centre_px, frame.gaze_state, canvas_px)
}

pub(crate) fn gaze_ring(centre_px: Vec2, state: Option<GazeState>, canvas_px: UVec2) -> Vec<Mark> {
    let radius_px = canvas_px.y as f32 * 0.03;
    let mut marks = vec![
        Mark::ring(centre_px, radius_px * 1.1, radius_px * 0.7, Mark::WHITE),
        Mark::ring(centre_px, radius_px, radius_px * 0.8, GAZE_COLOUR),
    ];
    if matches!(state, Some(GazeState::Fixation | GazeState::Saccade)) {
        marks.push(Mark::disc(centre_px, radius_px * 0.2, GAZE_COLOUR));
    }
    marks
}

/// Space pauses, the arrows step by a frame, and Escape or the last frame ends it.
pub struct Replay {
    playback: Playback,
    clock: Clock,
    index: usize,
    /// When the current frame was due; `None` while paused.
    due_us: Option<i64>,
    marks: Vec<Mark>,
    title: String,
}

impl Replay {
    pub fn new(playback: Playback, clock: Clock) -> Self {
        Self { playback, clock, index: 0, due_us: None, marks: Vec::new(), title: String::new() }
    }
}

impl Director for Replay {
    fn open(&mut self, _: &Venue, _: &Uploads) -> Result<(), StageError> {
        self.due_us = Some(self.clock.now_us());
        Ok(())
    }

    fn frame(
        &mut self,
        venue: &Venue,
        events: &[(i64, WindowEvent)],
    ) -> Result<Option<Shot<'_>>, StageError> {
        let (now_us, frames) = (self.clock.now_us(), self.playback.frames());
        for (_, event) in events {
            let WindowEvent::Key { key, down: true } = event else { continue };
            match key {
                Key::Escape => return Ok(None),
                Key::Space => self.due_us = self.due_us.xor(Some(now_us)),
                Key::Left => (self.index, self.due_us) = (self.index.saturating_sub(1), None),
                Key::Right => (self.index, self.due_us) = ((self.index + 1).min(frames.len() - 1), None),
                _ => {}
            }
        }
        while let Some(due_us) = self.due_us {
            let [frame, next, ..] = &frames[self.index..] else { return Ok(None) };
            let same_clip = (frame.trial, frame.clip) == (next.trial, next.clip);
            let next_due_us = due_us
                + if same_clip { next.presented_us - frame.presented_us } else { PAUSE_BETWEEN_CLIPS_US };
            if next_due_us > now_us {
                break;
            }
            (self.index, self.due_us) = (self.index + 1, Some(next_due_us));
        }

        let frame = &frames[self.index];
        self.marks = gaze_marks(frame, self.playback.sight.view.display, venue.size_px);
        self.title = format!(
            "terragaze: trial {}, frame {}, {}, {} triangles",
            frame.trial, frame.frame, frame.condition, frame.triangles
        );
        self.playback.seek(self.index)?;
        let terrain = Some(&self.playback.sight);
        Ok(Some(Shot {
            terrain,
            marks: &self.marks,
            title: Some(&self.title),
            shows_pointer: true,
            ..Shot::default()
        }))
    }
}
