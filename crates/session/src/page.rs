//! What the participant is to see.

use terragaze_lod::{DrawList, View};
use terragaze_protocols::Scale;

pub enum Screen<'a> {
    Terrain {
        view: &'a View,
        draws: &'a DrawList,
    },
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
    SameDifferent {
        text: String,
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
}

impl Page {
    /// The main text, and the smaller one under it.
    pub fn texts(&self) -> (&str, Option<&str>) {
        match self {
            Self::Cross => ("", None),
            Self::Message { text, hint } => (text, hint.as_deref()),
            Self::SameDifferent { text, hint } => (text, Some(hint)),
            Self::Rating { scale, hint, .. } => (&scale.question, Some(hint)),
            Self::Quit { text } => (text, None),
        }
    }
}
