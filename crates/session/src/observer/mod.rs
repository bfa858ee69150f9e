//! A simulated participant, who moves the eyes, sees the pops and presses the keys.

mod vision;

use std::collections::VecDeque;

use glam::Vec2;
use rand::{Rng, RngExt, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use terragaze_gaze::SyntheticGaze;
use terragaze_protocols::{Key, Keys, Scale, TaskKind};
use terragaze_recording::{Action, Header, Input, Record, TargetRow};
pub use vision::{Change, Vision};

use crate::{Page, Screen, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObserverKind {
    /// Sees large pops near gaze, and few around saccades.
    Typical,
    /// Sees no change in the terrain, and guesses.
    Blind,
}

impl ObserverKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Typical => "typical",
            Self::Blind => "blind",
        }
    }
}

// Plausible values, not fitted to people.
const GAZE_RATE_HZ: f32 = 120.0;
const FALSE_ALARMS_PER_S: f64 = 0.03;
const LAPSE_RATE: f64 = 0.02;
const REACTION_FLOOR_S: f64 = 0.2;
const REACTION_MEDIAN_ABOVE_FLOOR_S: f64 = 0.25;
/// Of the impression that a clip leaves, on the scale of `ln(1 + pops expected to be seen)`.
const IMPRESSION_NOISE: f64 = 0.45;
/// Until the eyes turn to a new target.
const NOTICING_US: i64 = 130_000;

pub(crate) struct Observer {
    pub eyes: SyntheticGaze,
    rng: ChaCha8Rng,
    keys: Keys,
    frame_s: f64,
    vision: Vision,
    /// The difference of impressions above which a pair is called different.
    criterion: f64,
    rating_bias: f64,
    false_alarms_per_s: f64,
    /// Key events to come, in order.
    planned: VecDeque<(i64, Key, bool)>,
    /// Of the last two clips.
    impressions: [Impression; 2],
    clip: (u32, u8),
    /// How clear the last decision was, from 0 to 1.
    sureness: f64,
    steering: Option<Key>,
    /// The highlighted target in the last frame, and when it appeared.
    target: Option<(TargetRow, i64)>,
}

#[derive(Clone, Copy, Default)]
struct Impression {
    pops_seen: f64,
    coarseness: f64,
    frames: u32,
}

impl Impression {
    fn badness(&self) -> f64 {
        libm::log1p(self.pops_seen) + self.coarseness
    }
}

impl Observer {
    pub fn new(kind: ObserverKind, header: &Header, mut rng: ChaCha8Rng) -> Self {
        let eyes = SyntheticGaze::new(rng.next_u64(), header.display, GAZE_RATE_HZ, 0);
        let typical = Vision::typical(&mut rng);
        let [caution, rating_bias] = [(); 2].map(|()| rng.sample::<f64, _>(StandardNormal));
        Self {
            eyes,
            rng,
            keys: header.protocol.keys.clone(),
            frame_s: 1.0 / header.refresh_hz,
            vision: if kind == ObserverKind::Blind { Vision::BLIND } else { typical },
            criterion: 1.5 * IMPRESSION_NOISE * libm::exp(0.2 * caution),
            rating_bias: 0.07 * rating_bias,
            false_alarms_per_s: FALSE_ALARMS_PER_S * libm::exp(-0.4 * caution),
            planned: VecDeque::new(),
            impressions: Default::default(),
            clip: (0, 0),
            sureness: 0.0,
            steering: None,
            target: None,
        }
    }

    /// The next key event that is due.
    pub fn key_due(&mut self, now_us: i64) -> Option<Input> {
        self.planned.pop_front_if(|(t_us, ..)| *t_us <= now_us).map(|(t_us, key, down)| Input::Key {
            t_us,
            key,
            down,
        })
    }

    /// Takes in the rows of the frame that was just presented.
    pub fn watch(&mut self, session: &Session) {
        let frame = session
            .records
            .iter()
            .find_map(|record| if let Record::Frame(row) = record { Some(row) } else { None });
        let Some((frame, condition)) = frame.zip(session.condition()) else { return self.follow(None, 0) };
        if std::mem::replace(&mut self.clip, (frame.trial, frame.clip)) != self.clip {
            let coarseness = self.vision.coarseness(condition);
            self.impressions = [self.impressions[1], Impression { coarseness, ..Impression::default() }];
        }
        let energy = |record: &Record| Some(self.vision.energy(self.change(session, record)?, condition));
        let seen = 1.0 - libm::exp(-session.records.iter().filter_map(energy).sum::<f64>());
        self.impressions[1].pops_seen += seen;
        self.impressions[1].frames += 1;
        self.sureness = (2.0 * self.impressions[1].pops_seen.min(1.0) - 1.0).abs();
        let presses =
            self.rng.random::<f64>() < seen * (1.0 - LAPSE_RATE) + self.false_alarms_per_s * self.frame_s;
        // A hand that is already on its way to the key does not press again.
        if presses
            && self.planned.is_empty()
            && session.trial().is_some_and(|trial| trial.task.pair().is_none())
        {
            self.tap(frame.presented_us, self.keys.pop);
        }
        if let Screen::Terrain(sight) = session.screen() {
            self.follow(sight.targets.last(), frame.presented_us);
        }
    }

    fn change(&self, session: &Session, record: &Record) -> Option<Change> {
        let (displacement_deg, eccentricity_deg) = match record {
            Record::Pop(pop) => (pop.displacement_deg, pop.eccentricity_deg?),
            Record::Injection(pop) => {
                let centre_px = Vec2::new(pop.x_px?, pop.y_px?);
                let to_centre_deg =
                    session.header().display.angle_deg(self.eyes.true_position_px()?, centre_px);
                (pop.displacement_deg?, (to_centre_deg - pop.radius_deg).max(0.0))
            }
            _ => return None,
        };
        let steady_us = self.eyes.steady_us();
        Some(Change {
            displacement_deg: displacement_deg.into(),
            eccentricity_deg: eccentricity_deg.into(),
            steady_us,
        })
    }

    fn follow(&mut self, target: Option<&TargetRow>, t_us: i64) {
        let at_px = |row: &TargetRow| Vec2::new(row.x_px, row.y_px);
        self.target = match (target, self.target.take()) {
            (Some(now), Some((before, since_us))) if now.target == before.target => {
                if t_us - since_us >= NOTICING_US {
                    self.eyes.follow(Some((at_px(now), (at_px(now) - at_px(&before)) / self.frame_s as f32)));
                }
                Some((now.clone(), since_us))
            }
            (Some(now), _) => Some((now.clone(), t_us)),
            (None, _) => {
                self.eyes.follow(None);
                None
            }
        };
    }

    /// Decides what to do about the screen; returns what it does at once.
    pub fn act(&mut self, session: &Session, t_us: i64) -> Vec<Input> {
        // No simulated experimenter sends anybody home.
        if session.is_paused() {
            return vec![Input::Operator { t_us, action: Action::Continue }];
        }
        if let (Screen::Page(page), true) = (session.screen(), self.planned.is_empty())
            && let Some(key) = self.answer(session, page)
        {
            self.tap(t_us, key);
        }
        let wanted = match (session.is_roaming(), self.steering) {
            (false, _) => None,
            (true, Some(key)) if self.rng.random::<f64>() > self.frame_s => Some(key),
            (true, _) => {
                Some([Key::W, Key::W, Key::W, Key::Left, Key::Right, Key::E][self.rng.random_range(0..6)])
            }
        };
        let held = std::mem::replace(&mut self.steering, wanted);
        let changes = [(held, false), (wanted, true)].into_iter().filter(|_| held != wanted);
        changes.filter_map(|(key, down)| Some(Input::Key { t_us, key: key?, down })).collect()
    }

    fn answer(&mut self, session: &Session, page: &Page) -> Option<Key> {
        let task = session.trial().map(|trial| trial.task.kind());
        Some(match page {
            Page::Message { hint: Some(_), .. }
            | Page::Rating { chosen: Some(_), .. }
            | Page::Choice { chosen: Some(_), .. } => self.keys.next,
            Page::Typing { .. } => Key::Enter,
            Page::Choice { options, .. } => Key::DIGITS[self.rng.random_range(0..options.len())],
            Page::Rating { scale, .. } => self.rate(scale, task?),
            Page::Pair { .. } => self.compare(task?),
            _ => return None,
        })
    }

    fn rate(&mut self, scale: &Scale, task: TaskKind) -> Key {
        let [first, second] = self.impressions;
        let seen_per_s = (first.pops_seen + second.pops_seen)
            / (f64::from((first.frames + second.frames).max(1)) * self.frame_s);
        let share = match task {
            TaskKind::Rating => 0.8 - 0.4 * libm::log1p(seen_per_s) - 0.2 * second.coarseness,
            TaskKind::Question => 0.1,
            _ => self.sureness,
        };
        let share = share + self.rating_bias + 0.1 * self.normal();
        Key::DIGITS[(share.clamp(0.0, 0.999) * f64::from(scale.points)) as usize]
    }

    fn compare(&mut self, task: TaskKind) -> Key {
        let attends = f64::from(self.rng.random::<f64>() >= 2.0 * LAPSE_RATE);
        let noise = IMPRESSION_NOISE * (self.normal() - self.normal());
        let first_worse_by =
            attends * (self.impressions[0].badness() - self.impressions[1].badness()) + noise;
        self.sureness = first_worse_by.abs() / (4.0 * IMPRESSION_NOISE);
        match task {
            TaskKind::SameDifferent if first_worse_by.abs() > self.criterion => self.keys.different,
            TaskKind::SameDifferent => self.keys.same,
            _ if (first_worse_by > 0.0) == (task == TaskKind::ForcedChoice) => self.keys.first,
            _ => self.keys.second,
        }
    }

    fn tap(&mut self, cause_us: i64, key: Key) {
        let reaction_s = REACTION_FLOOR_S + REACTION_MEDIAN_ABOVE_FLOOR_S * libm::exp(0.4 * self.normal());
        let down_us = cause_us + (reaction_s * 1e6) as i64;
        self.planned.extend([(down_us, key, true), (down_us + 80_000, key, false)]);
    }

    fn normal(&mut self) -> f64 {
        self.rng.sample(StandardNormal)
    }
}
