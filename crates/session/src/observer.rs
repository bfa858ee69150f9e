//! A simulated participant, who sees the pops and presses the keys.

use std::collections::VecDeque;

use rand::{RngExt, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use terragaze_protocols::{Key, Keys};
use terragaze_recording::{Input, PopRow, Record};

use crate::{Page, Screen, Session};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObserverKind {
    /// Sees large pops near gaze, and few during saccades.
    Typical,
    /// Sees nothing, and guesses.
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
const FOVEAL_THRESHOLD_DEG: f64 = 0.02;
const THRESHOLD_DOUBLING_DEG: f64 = 10.0;
const SACCADIC_SUPPRESSION: f64 = 0.15;
const FALSE_ALARMS_PER_S: f64 = 0.03;
const REACTION_FLOOR_S: f64 = 0.2;
const REACTION_MEDIAN_ABOVE_FLOOR_S: f64 = 0.25;
/// Of the impression that a clip leaves, on the scale of `ln(1 + pops expected to be seen)`.
const IMPRESSION_NOISE: f64 = 0.45;

pub(crate) struct Observer {
    rng: ChaCha8Rng,
    keys: Keys,
    /// 0 when blind.
    sensitivity: f64,
    /// The difference of impressions above which a pair is called different.
    criterion: f64,
    rating_bias: f64,
    /// Key events to come, in order.
    planned: VecDeque<(i64, Key, bool)>,
    /// The pops expected to be seen in each of the last two clips, and its frames.
    impressions: [(f64, u32); 2],
    clip: (u32, u8),
    steering: Option<Key>,
}

impl Observer {
    pub fn new(kind: ObserverKind, keys: Keys, mut rng: ChaCha8Rng) -> Self {
        let [talent, caution, rating_bias] = [(); 3].map(|()| rng.sample::<f64, _>(StandardNormal));
        Self {
            rng,
            keys,
            sensitivity: if kind == ObserverKind::Blind { 0.0 } else { libm::exp(0.2 * talent) },
            criterion: 1.5 * IMPRESSION_NOISE * libm::exp(0.2 * caution),
            rating_bias: 0.07 * rating_bias,
            planned: VecDeque::new(),
            impressions: Default::default(),
            clip: (0, 0),
            steering: None,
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
    pub fn watch(&mut self, records: &[Record], in_saccade: bool, frame_s: f64) {
        let (mut presented_us, mut energy) = (None, 0.0);
        for record in records {
            match record {
                Record::Frame(frame) => {
                    presented_us = Some(frame.presented_us);
                    if std::mem::replace(&mut self.clip, (frame.trial, frame.clip)) != self.clip {
                        self.impressions = [self.impressions[1], (0.0, 0)];
                    }
                }
                Record::Pop(pop) => energy += self.energy(pop, in_saccade),
                _ => {}
            }
        }
        let Some(presented_us) = presented_us else { return };
        let seen = 1.0 - libm::exp(-energy);
        self.impressions[1] = (self.impressions[1].0 + seen, self.impressions[1].1 + 1);
        // A hand that is already on its way to the key does not press again.
        if self.rng.random::<f64>() < seen + FALSE_ALARMS_PER_S * frame_s && self.planned.is_empty() {
            self.tap(presented_us, self.keys.pop);
        }
    }

    /// Pops of one frame add up, as in probability summation.
    fn energy(&self, pop: &PopRow, in_saccade: bool) -> f64 {
        let Some(eccentricity_deg) = pop.eccentricity_deg else { return 0.0 };
        let threshold_deg =
            FOVEAL_THRESHOLD_DEG * (1.0 + f64::from(eccentricity_deg) / THRESHOLD_DOUBLING_DEG);
        let gain = self.sensitivity * if in_saccade { SACCADIC_SUPPRESSION } else { 1.0 };
        let strength = gain * f64::from(pop.displacement_deg) / threshold_deg;
        0.1 * strength * strength * strength
    }

    /// Decides what to do about the screen; returns steering that starts or stops now.
    pub fn act(&mut self, session: &Session, t_us: i64, frame_s: f64) -> Vec<Input> {
        if let (Screen::Page(page), true) = (session.screen(), self.planned.is_empty()) {
            self.answer(page, t_us, frame_s);
        }
        let wanted = match (session.is_roaming(), self.steering) {
            (false, _) => None,
            (true, Some(key)) if self.rng.random::<f64>() > frame_s => Some(key),
            (true, _) => {
                Some([Key::W, Key::W, Key::W, Key::Left, Key::Right, Key::E][self.rng.random_range(0..6)])
            }
        };
        let held = std::mem::replace(&mut self.steering, wanted);
        let changes = [(held, false), (wanted, true)].into_iter().filter(|_| held != wanted);
        changes.filter_map(|(key, down)| Some(Input::Key { t_us, key: key?, down })).collect()
    }

    fn answer(&mut self, page: &Page, t_us: i64, frame_s: f64) {
        let [(first, first_frames), (second, second_frames)] = self.impressions;
        let key = match page {
            Page::Message { hint: Some(_), .. } | Page::Rating { chosen: Some(_), .. } => self.keys.next,
            Page::Rating { scale, .. } => {
                let seen_per_s =
                    (first + second) / (f64::from((first_frames + second_frames).max(1)) * frame_s);
                let liking = 0.8 - 0.4 * libm::log1p(seen_per_s) + self.rating_bias + 0.1 * self.normal();
                Key::DIGITS[(liking.clamp(0.0, 0.999) * f64::from(scale.points)) as usize]
            }
            Page::SameDifferent { .. } => {
                let noise = IMPRESSION_NOISE * (self.normal() - self.normal());
                let differ = (libm::log1p(first) - libm::log1p(second) + noise).abs() > self.criterion;
                if differ { self.keys.different } else { self.keys.same }
            }
            _ => return,
        };
        self.tap(t_us, key);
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
