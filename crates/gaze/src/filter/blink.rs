//! Holding gaze through a blink. A moving lid drags the measured gaze down, just like a saccade, so
//! both ends of a blink are distrusted.

use glam::Vec2;

use super::FilterSettings;
use crate::timing::elapsed_ms;

/// Gaze that never steadies is believed after this many times `lid_opening_ms`.
const OPENING_PATIENCE: f32 = 4.0;

#[derive(Clone, Copy, Debug)]
struct Loss {
    first_us: i64,
    last_us: i64,
    /// The newest sample that was lost or moving fast.
    unsteady_us: i64,
}

#[derive(Clone, Debug)]
pub(super) struct BlinkHold {
    lid_closing_ms: f32,
    lid_opening_ms: f32,
    /// A position that is trusted once the eye has stayed steady for `lid_closing_ms` after it.
    candidate: Option<(i64, Vec2)>,
    trusted_px: Option<Vec2>,
    loss: Option<Loss>,
}

impl BlinkHold {
    pub fn new(settings: &FilterSettings) -> Self {
        Self {
            lid_closing_ms: settings.lid_closing_ms,
            lid_opening_ms: settings.lid_opening_ms,
            candidate: None,
            trusted_px: None,
            loss: None,
        }
    }

    /// Notes a lost sample, and returns the gaze from before the lid moved, if there was any.
    pub fn lose(&mut self, t_us: i64) -> Option<Vec2> {
        let first_us = self.loss.map_or(t_us, |loss| loss.first_us);
        self.loss = Some(Loss { first_us, last_us: t_us, unsteady_us: t_us });
        self.trusted_px
    }

    /// Whether a sample with a position can be believed. The wait is no longer than the loss was, so
    /// a dropped sample costs nothing more.
    pub fn admits(&mut self, t_us: i64, in_saccade: bool) -> bool {
        let Some(loss) = &mut self.loss else { return true };
        if in_saccade {
            loss.unsteady_us = t_us;
        }
        let wait_ms = self.lid_opening_ms.min(elapsed_ms(loss.first_us, loss.last_us));
        let open = elapsed_ms(loss.unsteady_us, t_us) >= wait_ms
            || elapsed_ms(loss.last_us, t_us) >= wait_ms * OPENING_PATIENCE;
        if open {
            if wait_ms > 0.0 {
                self.candidate = None;
            }
            self.loss = None;
        }
        open
    }

    /// Notes the filter's output for a sample that was admitted.
    pub fn follow(&mut self, t_us: i64, position_px: Vec2, in_saccade: bool) {
        match self.candidate {
            _ if in_saccade => self.candidate = None,
            Some((since_us, _)) if elapsed_ms(since_us, t_us) < self.lid_closing_ms => {}
            earlier => {
                self.trusted_px = earlier.map(|(_, position_px)| position_px).or(self.trusted_px);
                self.candidate = Some((t_us, position_px));
            }
        }
    }
}
