//! Waits for the moment of an isolated pop, places it, and judges the presses.

use glam::Vec3;
use terragaze_gaze::GazeState;
use terragaze_lod::{Patch, PatchWish, PlacedPatch};
use terragaze_protocols::{Condition, PopSpec};
use terragaze_recording::{FrameRow, Header, InjectionRow};

use crate::{Feed, Sight, clip::Showing, frame_log::rounded};

/// A pop in a fixation comes at these ages of it, when suppression is over and the next saccade least likely.
const EARLY_FIXATION_US: [i64; 2] = [90_000, 130_000];
const LONG_FIXATION_US: i64 = 600_000;
/// A saccade or blink that begins this soon after a pop suppresses it, and is too soon to be caused by it.
const SUPPRESSED_BEFORE_US: i64 = 50_000;
/// A clip goes on for this long past its end while its pop finds no moment or place.
const PATIENCE_US: i64 = 3_000_000;

pub(crate) struct Injection {
    pop: PopSpec,
    /// Whether the moment passes with nothing shown.
    pub empty: bool,
    earliest_us: i64,
    direction_deg: f32,
    /// The response window, from the pop's presentation.
    window_us: [i64; 2],
    /// The last saccade whose moment has come.
    tried_saccade_us: Option<i64>,
    onset: Option<Onset>,
    /// From a frame's presentation to the stamp of a sample of the eye at its light.
    delays_us: i64,
    /// Whether a pop that was to be in a fixation turned out not to be.
    pub eye_moved: bool,
    presses_us: Vec<i64>,
}

struct Onset {
    placed: PlacedPatch,
    /// The latch of the frame before.
    fade_from_us: i64,
    saccade_us: Option<i64>,
    blinded_us: Option<i64>,
    presented_us: Option<i64>,
}

/// Shows a patch that began to come this long ago.
pub(crate) fn show_patch(sight: &mut Sight, patch: Patch, condition: &Condition, since_us: i64) {
    let fade = condition
        .transition
        .duration_ms()
        .map_or(1.0, |duration_ms| since_us as f32 / (duration_ms * 1000) as f32);
    sight.draws.add_patch(&sight.tree, &sight.view, patch, fade.min(1.0));
}

/// `None` for a trial with no pop.
pub(crate) fn recorded_patch(row: &InjectionRow) -> Option<Patch> {
    let centre_m = Vec3::new(row.centre_x_m?, row.centre_y_m?, row.centre_z_m?);
    Some(Patch { centre_m, radius_m: row.radius_m?, level: row.level?, weight: row.weight? })
}

impl Injection {
    pub fn new(header: &Header, pop: PopSpec, empty: bool, earliest_us: i64, seed: u64) -> Self {
        Self {
            pop,
            empty,
            earliest_us,
            direction_deg: (seed % 360) as f32,
            window_us: header
                .protocol
                .response_window_s
                .map(|after_s| (after_s * 1e6) as i64 + header.display_delay_us()),
            tried_saccade_us: None,
            onset: None,
            delays_us: header.display_delay_us() + header.tracker_delay_us(),
            eye_moved: false,
            presses_us: Vec::new(),
        }
    }

    /// Adds the pop to a frame. Returns its row in the frame in which it begins, as if presented at the latch.
    pub fn show(
        &mut self,
        frame: &FrameRow,
        showing: &Showing,
        elapsed_us: Option<i64>,
        gaze: &Feed,
        sight: &mut Sight,
    ) -> Option<InjectionRow> {
        let t_us = frame.latch_us;
        let begins = self.onset.is_none();
        if begins {
            let (fade_from_us, saccade_us) = (t_us - elapsed_us?, gaze.saccade_us);
            let placed = self
                .wish(showing.start_us + self.earliest_us, gaze, t_us)?
                .place(&sight.tree, &sight.view)?;
            self.onset = Some(Onset {
                placed,
                fade_from_us,
                saccade_us,
                blinded_us: gaze.blinded_us,
                presented_us: None,
            });
        }
        let onset = self.onset.as_ref()?;
        let too_soon_us =
            onset.presented_us.map(|presented_us| presented_us + self.delays_us + SUPPRESSED_BEFORE_US);
        self.eye_moved |= self.pop.after_saccade_ms.is_none()
            && gaze.blinded_us != onset.blinded_us
            && gaze.blinded_us <= too_soon_us;
        if !self.empty {
            show_patch(sight, onset.placed.patch, &showing.condition, t_us - onset.fade_from_us);
        }
        begins.then(|| self.row(frame, onset))
    }

    /// `None` unless this is a moment for the pop.
    fn wish(&mut self, earliest_us: i64, feed: &Feed, t_us: i64) -> Option<PatchWish> {
        let gaze = feed.estimate(t_us);
        let due = match self.pop.after_saccade_ms {
            None => {
                let younger = |age_us| feed.was_blind(t_us, age_us);
                let ripe = !younger(EARLY_FIXATION_US[0]) && younger(EARLY_FIXATION_US[1])
                    || !younger(LONG_FIXATION_US);
                t_us >= earliest_us && gaze.state == GazeState::Fixation && ripe
            }
            Some(after_ms) => {
                let due_us = feed.saccade_us? + i64::from(after_ms) * 1000;
                (earliest_us..=t_us).contains(&due_us)
                    && std::mem::replace(&mut self.tried_saccade_us, feed.saccade_us) != feed.saccade_us
                    && matches!(gaze.state, GazeState::Fixation | GazeState::Saccade)
            }
        };
        due.then_some(PatchWish {
            gaze_px: gaze.landing_px.unwrap_or(gaze.position_px),
            eccentricity_deg: self.pop.eccentricity_deg,
            radius_deg: self.pop.radius_deg,
            displacement_deg: self.pop.displacement_deg,
            direction_deg: self.direction_deg,
        })
    }

    fn row(&self, frame: &FrameRow, onset: &Onset) -> InjectionRow {
        let (placed, patch) = (onset.placed, onset.placed.patch);
        let row = InjectionRow {
            trial: frame.trial,
            frame: frame.frame,
            presented_us: frame.latch_us,
            eccentricity_deg: self.pop.eccentricity_deg,
            radius_deg: self.pop.radius_deg,
            planned_displacement_deg: if self.empty { 0.0 } else { self.pop.displacement_deg },
            planned_after_saccade_ms: self.pop.after_saccade_ms,
            since_saccade_us: onset.saccade_us.map(|saccade_us| frame.latch_us - saccade_us),
            ..InjectionRow::default()
        };
        if self.empty {
            return row;
        }
        InjectionRow {
            displacement_deg: Some(rounded(placed.displacement_deg, 100_000.0)),
            shading_change_deg: Some(rounded(placed.shading_change_deg, 100.0)),
            x_px: Some(rounded(placed.centre_px.x, 10.0)),
            y_px: Some(rounded(placed.centre_px.y, 10.0)),
            direction_deg: Some(placed.direction_deg),
            distance_m: Some(rounded(placed.distance_m, 10.0)),
            centre_x_m: Some(patch.centre_m.x),
            centre_y_m: Some(patch.centre_m.y),
            centre_z_m: Some(patch.centre_m.z),
            radius_m: Some(patch.radius_m),
            level: Some(patch.level),
            weight: Some(patch.weight),
            ..row
        }
    }

    pub fn presented(&mut self, t_us: i64) {
        self.onset.iter_mut().for_each(|onset| _ = onset.presented_us.get_or_insert(t_us));
    }

    fn onset_us(&self) -> Option<i64> {
        self.onset.as_ref()?.presented_us
    }

    /// Whether the clip, whose own time has been up for this long, has to go on.
    pub fn holds_clip(&self, overtime_us: i64, t_us: i64) -> bool {
        self.onset_us().map_or(overtime_us < PATIENCE_US, |onset_us| t_us <= onset_us + self.window_us[1])
    }

    pub fn has_begun(&self) -> bool {
        self.onset_us().is_some()
    }

    /// Returns the time since the pop, if there has been one.
    pub fn press(&mut self, t_us: i64) -> Option<i64> {
        self.presses_us.push(t_us);
        self.onset_us().map(|onset_us| t_us - onset_us).filter(|&since_us| since_us >= 0 && !self.empty)
    }

    /// A press in the response window is right if there was a pop.
    pub fn correct(&self) -> Option<bool> {
        let [opens_us, closes_us] = self.window_us.map(|after_us| Some(self.onset_us()? + after_us));
        let window_us = opens_us?..=closes_us?;
        Some(self.presses_us.iter().any(|t_us| window_us.contains(t_us)) != self.empty)
    }

    pub fn was_pressed(&self) -> bool {
        !self.presses_us.is_empty()
    }

    /// What was really shown of a setting that the ground or the frames can only come near.
    pub fn shown(&self, setting: &str) -> Option<f64> {
        let onset = self.onset.as_ref()?;
        match setting {
            "displacement_deg" => Some((f64::from(onset.placed.displacement_deg) * 1e5).round() / 1e5),
            "after_saccade_ms" => Some((onset.presented_us? - onset.saccade_us?) as f64 / 1e3),
            _ => None,
        }
    }
}
