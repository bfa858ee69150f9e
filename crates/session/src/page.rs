//! What the participant is to see.

use glam::Vec2;
use terragaze_gaze::Quality;
use terragaze_protocols::Scale;

use crate::Sight;

pub enum Screen<'a> {
    Terrain(&'a Sight),
    Page(&'a Page),
    /// The session is over.
    Closed,
}

/// A screen without terrain. Texts have their keys' names filled in.
#[derive(Clone, Debug, PartialEq)]
pub enum Page {
    /// A fixation cross.
    Cross,
    /// The hint appears once the participant may go on.
    Message {
        text: String,
        hint: Option<String>,
    },
    /// The question after a pair of clips.
    Pair {
        text: String,
        hint: String,
    },
    /// Options count from 1.
    Choice {
        text: String,
        options: Vec<String>,
        chosen: Option<u8>,
        hint: String,
    },
    Typing {
        text: String,
        typed: String,
        hint: String,
    },
    Rating {
        scale: Scale,
        chosen: Option<u8>,
        hint: String,
    },
    /// Asks whether to end the session.
    Quit {
        text: String,
    },
    Consent {
        text: String,
        hint: String,
    },
    /// Shown with the head-position guide.
    Positioning {
        text: String,
        hint: String,
    },
    /// Of a calibration, validation or drift check.
    Target {
        position_px: Vec2,
        radius_px: f32,
    },
    /// The result of a validation, for the experimenter.
    Review {
        text: String,
        points: Vec<PointResult>,
        hint: String,
    },
}

/// How well gaze met one target. Arrays hold the left eye, the right eye, and their mean.
#[derive(Clone, Debug, PartialEq)]
pub struct PointResult {
    pub target_px: Vec2,
    pub gaze_px: [Option<Vec2>; 3],
    pub quality: [Quality; 3],
}

impl Page {
    pub fn message(text: &str) -> Self {
        Self::Message { text: text.into(), hint: None }
    }

    /// The main text, and the smaller one under it.
    pub fn texts(&self) -> (&str, Option<&str>) {
        match self {
            Self::Cross | Self::Target { .. } => ("", None),
            Self::Message { text, hint } => (text, hint.as_deref()),
            Self::Pair { text, hint }
            | Self::Choice { text, hint, .. }
            | Self::Typing { text, hint, .. }
            | Self::Consent { text, hint }
            | Self::Positioning { text, hint }
            | Self::Review { text, hint, .. } => (text, Some(hint)),
            Self::Rating { scale, hint, .. } => (&scale.question, Some(hint)),
            Self::Quit { text } => (text, None),
        }
    }
}
