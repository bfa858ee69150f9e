//! Rating scales and questionnaires.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A rating scale from 1 upwards.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    /// Names the scale in the logs and the report.
    pub name: String,
    pub question: String,
    #[serde(default = "default_points")]
    pub points: u8,
    /// Labels the lowest point.
    pub low: String,
    /// Labels the highest point.
    pub high: String,
    /// An answer of this or more pauses the session, as for motion sickness.
    #[serde(default)]
    pub pause_at: Option<u8>,
}

fn default_points() -> u8 {
    7
}

impl Scale {
    pub(crate) fn confidence() -> Self {
        Self {
            name: "confidence".into(),
            question: "How sure are you?".into(),
            points: 4,
            low: "guessing".into(),
            high: "certain".into(),
            pause_at: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Questionnaire {
    /// Names it in the logs and the report.
    pub name: String,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Question {
    Scale(Scale),
    /// One of up to nine options.
    Choice {
        name: String,
        question: String,
        options: Vec<String>,
    },
    /// Free text, which may be left empty.
    Text {
        name: String,
        question: String,
    },
}

impl Question {
    pub fn name(&self) -> &String {
        let (Self::Scale(Scale { name, .. }) | Self::Choice { name, .. } | Self::Text { name, .. }) = self;
        name
    }

    pub fn text(&self) -> &str {
        let (Self::Scale(Scale { question, .. })
        | Self::Choice { question, .. }
        | Self::Text { question, .. }) = self;
        question
    }
}
