//! The prompts that are not part of any one step.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Key;

/// Prompts. Here and in every step's text, {pop}, {same}, {different}, {first}, {second} and {next} stand for the keys.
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
    /// After a pair of clips in a forced choice.
    pub forced_choice: String,
    /// After a pair of clips in a test of preference.
    pub preference: String,
    /// Under those two.
    pub clip_keys: String,
    /// Under a question that takes free text.
    pub typing: String,
    /// Feedback in practice.
    pub right: String,
    pub wrong: String,
    /// Feedback on an isolated pop that got no press in time.
    pub missed: String,
    /// Feedback on a press in a trial with no pop.
    pub no_pop: String,
    /// Feedback on a pursuit; {percent} is the time on the target.
    pub followed: String,
    /// When a practice is repeated for its criterion.
    pub practice_again: String,
    /// While the experimenter has paused the session.
    pub paused: String,
    /// While the session waits for the experimenter.
    pub call_experimenter: String,
    /// While the window is not at its size.
    pub resized: String,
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
    /// There, before the tracker's own words.
    pub calibration_failed: String,
    /// There, in the hint, when a calibration is optional.
    pub calibrate_key: String,
    /// What participants call the keys, such as {"space": "Leertaste"}.
    pub key_names: BTreeMap<Key, String>,
}

impl Default for Texts {
    fn default() -> Self {
        Self {
            next: "Press {next} to continue".into(),
            rate: "Choose with the number or arrow keys, then press {next}".into(),
            same_different: "Was the landscape drawn in the same way both times?".into(),
            same_different_keys: "{same}: same          {different}: different".into(),
            forced_choice: "In which clip was the landscape drawn worse?".into(),
            preference: "Which clip looked better?".into(),
            clip_keys: "{first}: the first          {second}: the second".into(),
            typing: "Type your answer, if you have one, then press Enter".into(),
            right: "Right.".into(),
            wrong: "Wrong.".into(),
            missed: "There was a pop. Press {pop} as soon as you see one.".into(),
            no_pop: "There was no pop that time.".into(),
            followed: "Your eyes were on the target {percent}% of the time.".into(),
            practice_again: "Let us practise that once more.".into(),
            paused: "The session is paused.".into(),
            call_experimenter: "Please call the experimenter.".into(),
            resized: "The window has changed its size.\nThe session goes on once it is as it was.".into(),
            rest: "Take a short break and rest your eyes.".into(),
            unfocused: "Another window took the keyboard.\nClick here to go on.".into(),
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
            calibration_failed: "The calibration failed:".into(),
            calibrate_key: "C: calibrate".into(),
            key_names: BTreeMap::new(),
        }
    }
}
