//! The steps that a session is made of, as a protocol states them.

mod check;
mod pairs;
mod pops;
mod pursuit;
mod question;
mod track;

pub(crate) use check::StepCheck;
pub use pairs::Pairs;
pub use pops::{IsolatedPops, PopSpec};
pub use pursuit::{Pursuit, Shape, TargetPath};
pub use question::{Question, Questionnaire, Scale};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use track::{Adaptive, Procedure, Track, TrackTask};

/// One part of a session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Step {
    /// Shows a text until the participant goes on.
    Message(String),
    /// A rest that cannot be cut short.
    Break { at_least_s: f64 },
    /// A scripted flight, during which the participant reports pops.
    Flight { duration_s: f64 },
    /// Free flight, during which the participant reports pops.
    Roam { duration_s: f64 },
    /// A scripted flight, during which the participant follows a highlighted target.
    Pursuit(Pursuit),
    /// Rates the current condition.
    Rating(Scale),
    /// Pairs of clips, judged same or different. A repeat of a contrast is AA, BB, AB and BA.
    SameDifferent(Pairs),
    /// Pairs of clips: which was degraded? A repeat of a contrast is AB and BA.
    ForcedChoice(Pairs),
    /// Pairs of clips: which looked better? A repeat of a contrast is AB and BA.
    Preference(Pairs),
    /// Clips at full detail with one pop each, which the participant reports.
    IsolatedPops(IsolatedPops),
    /// Interleaved staircases or QUEST+ tracks.
    Adaptive(Adaptive),
    /// Questions, one to a screen.
    Questionnaire(Questionnaire),
    /// Runs its steps once for each condition, in counterbalanced order.
    EachCondition(Vec<Step>),
    /// Names, repeats or shuffles its steps.
    Block(Block),
    /// Runs its steps as practice, which is never analysed.
    Practice(Practice),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Block {
    /// Marks its trials in the logs.
    #[serde(default)]
    pub name: Option<String>,
    #[serde(default = "once")]
    pub repeats: u32,
    /// Gives the steps a new order for each participant and repeat. A block within stays together.
    #[serde(default)]
    pub shuffle: bool,
    pub steps: Vec<Step>,
}

fn once() -> u32 {
    1
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Practice {
    /// The condition that flights, roams, pursuits and ratings use.
    #[serde(default)]
    pub condition: Option<String>,
    /// Says after each trial that has a right answer whether it was given.
    #[serde(default = "yes")]
    pub feedback: bool,
    /// Repeats the practice until enough answers are right.
    #[serde(default)]
    pub criterion: Option<Criterion>,
    pub steps: Vec<Step>,
}

fn yes() -> bool {
    true
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Criterion {
    /// Of the trials that have a right answer.
    pub least_right_percent: f64,
    /// After this many, the session waits for the experimenter.
    pub most_attempts: u32,
}

impl Default for Criterion {
    fn default() -> Self {
        Self { least_right_percent: 75.0, most_attempts: 3 }
    }
}

impl Step {
    pub(crate) fn inner(&self) -> &[Step] {
        match self {
            Self::EachCondition(steps)
            | Self::Block(Block { steps, .. })
            | Self::Practice(Practice { steps, .. }) => steps,
            _ => &[],
        }
    }

    /// Whether this step or any within it is of that kind.
    pub(crate) fn holds(&self, kind: &impl Fn(&Step) -> bool) -> bool {
        kind(self) || self.inner().iter().any(|step| step.holds(kind))
    }
}

/// How many extra trials make up this share of those that count.
pub(crate) fn extra_trials(trials: u64, percent: f64) -> u64 {
    (trials as f64 * percent / 100.0).ceil() as u64
}
