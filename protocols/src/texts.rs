//! The prompts that are not part of any one step.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Prompts. Here and in every step's text, {pop}, {same}, {different} and {next} stand for the keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Texts {
    /// Under a message.
    pub next: String,
    /// Under a rating scale.
    pub rate: String,
    /// After a pair of clips.
    pub same_different: String,
    /// Under that question.
    pub same_different_keys: String,
    /// In a break.
    pub rest: String,
    /// While another window has the keyboard.
    pub unfocused: String,
    /// When a session goes on after it was cut short.
    pub resumed: String,
    /// After Escape.
    pub quit: String,
    /// Before any gaze is stored. It must state the purpose of the recording.
    pub consent: String,
    /// Under that.
    pub consent_keys: String,
    /// Above the head-position guide, before a calibration.
    pub position: String,
    /// There, under any of these texts, if the tracker can tell where the head is.
    pub rings: String,
    /// There, after a drift check has failed.
    pub drifted: String,
    /// There, after the eyes were lost.
    pub eyes_lost: String,
    /// There, while the tracker is disconnected.
    pub disconnected: String,
    /// There, before the validation that closes a session.
    pub last_validation: String,
}

impl Default for Texts {
    fn default() -> Self {
        Self {
            next: "Press {next} to continue".into(),
            rate: "Choose with the number or arrow keys, then press {next}".into(),
            same_different: "Was the landscape drawn in the same way both times?".into(),
            same_different_keys: "{same}: same          {different}: different".into(),
            rest: "Take a short break and rest your eyes.".into(),
            unfocused: "Another window took the keyboard.\nClick here, and the trial will start again."
                .into(),
            resumed: "The session goes on where it stopped.".into(),
            quit: "End the session now?\n\nY: end it          N: go on".into(),
            consent: "This study records and stores where you look and how large your pupils are, to learn \
                      how people notice changes in computer graphics. A red dot in the corner shows while \
                      it does.\n\nDo you agree?"
                .into(),
            consent_keys: "Y: I agree          N: I do not agree".into(),
            position: "Next, follow the dot, looking at its centre.".into(),
            rings: "Sit so that your eyes fill the rings.".into(),
            drifted: "The eye tracker needs setting up again.".into(),
            eyes_lost: "The eye tracker lost your eyes.".into(),
            disconnected: "The eye tracker is disconnected.\nPlease call the experimenter.".into(),
            last_validation: "Please follow the dot one last time.".into(),
        }
    }
}
