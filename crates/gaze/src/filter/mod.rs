//! The online filter: raw samples in, the gaze point that drives level of detail out.

mod blink;
mod landing;
mod pupil;
mod saccade;
mod settings;
mod smoother;

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::eyes::EyeMerger;
use crate::timing::elapsed_ms;
use crate::{Display, Sample};
use blink::BlinkHold;
pub use landing::LandingModel;
use pupil::PupilWatch;
use saccade::SaccadeDetector;
pub use settings::FilterSettings;
use smoother::Smoother;

/// What the filter believes the eye is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GazeState {
    /// At rest or in smooth pursuit.
    Fixation,
    Saccade,
    /// A blink, a loss or a silent stream. The position is from before the lid moved.
    Held,
    /// No valid sample yet. The position is the centre of the screen.
    Absent,
}

/// Where the eye is looking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub position_px: Vec2,
    pub state: GazeState,
    /// `t_us` of the newest sample that gave a position.
    pub sample_us: Option<i64>,
    /// Where the saccade in flight is expected to end.
    pub landing_px: Option<Vec2>,
}

/// Steady in a fixation, without lag in a saccade, and held through a blink.
///
/// It uses only IEEE arithmetic and `libm`, so the same samples give the same bits everywhere.
#[derive(Clone, Debug)]
pub struct GazeFilter {
    display: Display,
    silence_ms: f32,
    pupils: [PupilWatch; 2],
    eyes: EyeMerger,
    detector: SaccadeDetector,
    smoother: Smoother,
    hold: BlinkHold,
    landing: LandingModel,
    newest_us: Option<i64>,
    estimate: Estimate,
}

impl GazeFilter {
    pub fn new(settings: &FilterSettings, display: Display) -> Self {
        Self {
            display,
            silence_ms: settings.silence_ms,
            pupils: Default::default(),
            eyes: EyeMerger::default(),
            detector: SaccadeDetector::new(settings),
            smoother: Smoother::new(settings),
            hold: BlinkHold::new(settings),
            landing: LandingModel::default(),
            newest_us: None,
            estimate: Estimate {
                position_px: display.centre_px(),
                state: GazeState::Absent,
                sample_us: None,
                landing_px: None,
            },
        }
    }

    /// Predicts landing points with other constants than the fitted ones.
    pub fn with_landing(self, landing: LandingModel) -> Self {
        Self { landing, ..self }
    }

    /// Takes the next sample. One stamped before its predecessor counts as simultaneous with it.
    pub fn push(&mut self, sample: &Sample) {
        let t_us = self.newest_us.map_or(sample.t_us, |newest_us| newest_us.max(sample.t_us));
        let step_ms = self.newest_us.replace(t_us).map_or(0.0, |before_us| elapsed_ms(before_us, t_us));
        let [left, right] = &mut self.pupils;
        let eyes_px =
            [left.open_position_px(&sample.left, step_ms), right.open_position_px(&sample.right, step_ms)];
        let Some(raw_px) = self.eyes.merge(eyes_px, step_ms) else {
            if self.estimate.state != GazeState::Absent {
                let position_px = self.hold.lose(t_us).unwrap_or(self.estimate.position_px);
                self.estimate = Estimate { position_px, ..self.held() };
            }
            return;
        };

        let ray_deg = self.display.ray_deg(raw_px);
        let flight = self.detector.push(t_us, ray_deg, step_ms);
        if !self.hold.admits(t_us, flight.is_some()) {
            return;
        }
        let resumes =
            self.estimate.sample_us.is_none_or(|used_us| elapsed_ms(used_us, t_us) > self.silence_ms);
        let position_px = if flight.is_some() || resumes {
            self.smoother.restart(ray_deg);
            raw_px
        } else {
            let steady_deg = self.smoother.push(ray_deg, step_ms, self.detector.noise_deg());
            self.display.position_px(steady_deg).unwrap_or(raw_px)
        };
        self.hold.follow(t_us, position_px, flight.is_some());
        self.estimate = Estimate {
            position_px,
            state: if flight.is_some() { GazeState::Saccade } else { GazeState::Fixation },
            sample_us: Some(sample.t_us),
            landing_px: flight
                .and_then(|flight| self.display.position_px(self.landing.landing_deg(&flight, ray_deg))),
        };
    }

    /// The gaze to use at `now_us`, on the samples' clock.
    pub fn estimate(&self, now_us: i64) -> Estimate {
        match self.estimate.sample_us {
            Some(used_us) if elapsed_ms(used_us, now_us) > self.silence_ms => self.held(),
            _ => self.estimate,
        }
    }

    fn held(&self) -> Estimate {
        Estimate { state: GazeState::Held, landing_px: None, ..self.estimate }
    }
}
