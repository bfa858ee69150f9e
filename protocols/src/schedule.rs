//! Unrolls a protocol into what one participant gets.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use serde::{Deserialize, Serialize};

use crate::{Protocol, Scale, Step, williams_orders};

/// A session's plan. It is stored with the session, so replay does not depend on how it was drawn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// The participant's place in the study's plan, from 1.
    pub slot: u32,
    /// The conditions in the order in which they are met.
    pub order: Vec<String>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Item {
    Message { text: String, at_least_us: i64 },
    Trial(Trial),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub practice: bool,
    /// The condition's place in the participant's order, from 1.
    pub position: Option<u32>,
    pub condition: String,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Flight(Clip),
    /// Starts where the clip would.
    Roam(Clip),
    Rating(Scale),
    /// The trial's condition is shown first, and then `second`, over the same clip.
    SameDifferent {
        clip: Clip,
        second: String,
        contrast: [String; 2],
    },
}

/// A stretch of a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    pub path: String,
    /// Where it starts, in thousandths of a lap.
    pub start_permille: u32,
    pub duration_us: i64,
}

/// Guesses, for stating a session's length.
const ANSWER_S: f64 = 2.0;
const READING_S_PER_WORD: f64 = 0.3;

impl Task {
    pub fn clip(&self) -> Option<&Clip> {
        match self {
            Self::Flight(clip) | Self::Roam(clip) | Self::SameDifferent { clip, .. } => Some(clip),
            Self::Rating(_) => None,
        }
    }
}

impl Schedule {
    pub fn trials(&self) -> impl Iterator<Item = &Trial> {
        self.items.iter().filter_map(|item| if let Item::Trial(trial) = item { Some(trial) } else { None })
    }

    /// With typical times for reading and answering, and without calibration.
    pub fn duration_s(&self, protocol: &Protocol) -> f64 {
        let reading_s = |text: &str| text.split_whitespace().count() as f64 * READING_S_PER_WORD;
        let clip_s = |clip: &Clip| protocol.blank_s + clip.duration_us as f64 / 1e6;
        let item_s = |item: &Item| match item {
            Item::Message { text, at_least_us } => reading_s(text).max(*at_least_us as f64 / 1e6),
            Item::Trial(trial) => match &trial.task {
                Task::Flight(clip) | Task::Roam(clip) => clip_s(clip),
                Task::Rating(_) => ANSWER_S,
                Task::SameDifferent { clip, .. } => 2.0 * clip_s(clip) + ANSWER_S,
            },
        };
        self.items.iter().map(item_s).sum()
    }
}

impl Protocol {
    /// How many participants make one balanced round of orders.
    pub fn order_count(&self) -> usize {
        williams_orders(self.conditions.len()).len()
    }

    /// The plan for the participant in `slot`, counted from 1. The protocol must have passed its checks.
    pub fn schedule(&self, slot: u32) -> Schedule {
        let orders = williams_orders(self.conditions.len());
        let (round, row) = ((slot as usize - 1) / orders.len(), (slot as usize - 1) % orders.len());
        let order: Vec<String> =
            orders[row].iter().map(|&index| self.conditions[index].name.clone()).collect();
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        rng.set_stream(slot.into());
        let mut planner = Planner { protocol: self, order: &order, round, rng, clips: 0, items: Vec::new() };
        planner.add(&self.steps, Context { practice: false, position: None, condition: "" });
        Schedule { slot, items: planner.items, order }
    }
}

struct Planner<'a> {
    protocol: &'a Protocol,
    order: &'a [String],
    round: usize,
    rng: ChaCha8Rng,
    /// Flights and roams so far in the current condition, or before it.
    clips: usize,
    items: Vec<Item>,
}

#[derive(Clone, Copy)]
struct Context<'a> {
    practice: bool,
    position: Option<u32>,
    condition: &'a str,
}

fn microseconds(seconds: f64) -> i64 {
    (seconds * 1e6).round() as i64
}

impl Planner<'_> {
    fn add(&mut self, steps: &[Step], context: Context) {
        for step in steps {
            match step {
                Step::Message(text) => self.add_message(text, 0.0),
                Step::Break { at_least_s } => self.add_message(&self.protocol.texts.rest, *at_least_s),
                Step::Flight { duration_s } => {
                    let clip = self.next_clip(context, *duration_s);
                    self.add_trial(context, Task::Flight(clip));
                }
                Step::Roam { duration_s } => {
                    let clip = self.next_clip(context, *duration_s);
                    self.add_trial(context, Task::Roam(clip));
                }
                Step::Rating(scale) => self.add_trial(context, Task::Rating(scale.clone())),
                Step::SameDifferent { contrasts, repeats, clip_s, break_every } => {
                    self.add_pairs(context, contrasts, *repeats, *clip_s, *break_every);
                }
                Step::EachCondition(steps) => {
                    let clips_before = self.clips;
                    for (condition, position) in self.order.iter().zip(1..) {
                        self.clips = clips_before;
                        self.add(steps, Context { condition, position: Some(position), ..context });
                    }
                }
                Step::Practice { condition, steps } => {
                    self.add(steps, Context { practice: true, position: None, condition });
                }
            }
        }
    }

    fn add_message(&mut self, text: &str, at_least_s: f64) {
        self.items.push(Item::Message { text: text.into(), at_least_us: microseconds(at_least_s) });
    }

    fn add_trial(&mut self, Context { practice, position, condition }: Context, task: Task) {
        self.items.push(Item::Trial(Trial { practice, position, condition: condition.into(), task }));
    }

    /// The stretch depends on the position and not on the condition, so a round of orders crosses the two.
    fn next_clip(&mut self, context: Context, duration_s: f64) -> Clip {
        let path = self.round + self.clips + context.position.unwrap_or(0) as usize;
        // Steps of the golden ratio spread any number of starts round the lap.
        let start_permille = (self.clips * 618 % 1000) as u32;
        self.clips += 1;
        self.clip(path, start_permille, duration_s)
    }

    fn clip(&self, path: usize, start_permille: u32, duration_s: f64) -> Clip {
        let paths = &self.protocol.paths;
        Clip {
            path: paths[path % paths.len()].name.clone(),
            start_permille,
            duration_us: microseconds(duration_s),
        }
    }

    fn add_pairs(
        &mut self,
        context: Context,
        contrasts: &[[String; 2]],
        repeats: u32,
        clip_s: f64,
        break_every: Option<u32>,
    ) {
        let mut pairs = Vec::new();
        let first_path = self.below(self.protocol.paths.len());
        for repeat in 0..repeats as usize {
            // Every contrast and every kind of pair gets the same scenery, which thus cannot give the answer away.
            let start_permille = self.below(1000) as u32;
            let clip = self.clip(first_path + repeat, start_permille, clip_s);
            for contrast @ [a, b] in contrasts {
                pairs.extend([(a, a), (b, b), (a, b), (b, a)].map(|(first, second)| {
                    (
                        first,
                        Task::SameDifferent {
                            clip: clip.clone(),
                            second: second.clone(),
                            contrast: contrast.clone(),
                        },
                    )
                }));
            }
        }
        // Written out, because rand may change its own shuffle between releases.
        for last in (1..pairs.len()).rev() {
            pairs.swap(last, self.below(last + 1));
        }
        for ((condition, task), done) in pairs.into_iter().zip(0..) {
            if done > 0 && break_every.is_some_and(|every| done % every == 0) {
                self.add_message(&self.protocol.texts.rest, 0.0);
            }
            self.add_trial(Context { condition, position: None, ..context }, task);
        }
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.rng.next_u64() % bound as u64) as usize
    }
}
