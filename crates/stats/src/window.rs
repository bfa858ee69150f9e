//! The window test: do presses follow events more often than they would at any other time?

use rand::Rng;
use serde::{Deserialize, Serialize};

/// Chance this close to 1 is 1, but for rounding.
const CERTAIN: f64 = 1.0 - 1e-9;

/// One trial, with time running in a circle, so that turning the presses keeps both trains' clustering.
#[derive(Clone, Debug)]
pub struct WindowTrial {
    duration_s: f64,
    events_s: Vec<f64>,
    /// For each press, the span of event times that it answers and no earlier press does.
    spans_s: Vec<[f64; 2]>,
}

/// What the test needs of one trial, or of several together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WindowCounts {
    events: usize,
    presses: usize,
    hits: usize,
    expected_hits: f64,
    shifted_hits: Vec<usize>,
}

/// The rates and p are undefined without events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct WindowTest {
    pub events: usize,
    pub presses: usize,
    /// Events that a press followed within the window.
    pub hits: usize,
    pub hit_rate: Option<f64>,
    /// The exact mean of the hit rate over all shifts.
    pub chance: Option<f64>,
    /// (hit rate − chance) / (1 − chance); undefined when chance is 1.
    pub corrected: Option<f64>,
    pub p: Option<f64>,
}

impl WindowTrial {
    /// A press answers an event from `window_s[0]` until `window_s[1]` after it. `duration_s` must be positive.
    pub fn new(duration_s: f64, events_s: &[f64], presses_s: &[f64], window_s: [f64; 2]) -> Self {
        let on_circle = |times_s: &[f64]| {
            let mut times_s: Vec<f64> = times_s.iter().map(|t_s| t_s.rem_euclid(duration_s)).collect();
            times_s.sort_by(f64::total_cmp);
            times_s
        };
        let presses_s = on_circle(presses_s);
        let earlier_s =
            presses_s.last().map(|last_s| last_s - duration_s).into_iter().chain(presses_s.clone());
        let span = |(press_s, earlier_s): (&f64, f64)| {
            [(press_s - window_s[1]).max(earlier_s - window_s[0]), press_s - window_s[0]]
        };
        Self {
            duration_s,
            events_s: on_circle(events_s),
            spans_s: presses_s.iter().zip(earlier_s).map(span).collect(),
        }
    }

    /// Against the given shifts of the presses.
    pub fn counts(&self, shifts_s: impl Iterator<Item = f64>) -> WindowCounts {
        let covered_s: f64 = self.spans_s.iter().fold(0.0, |sum_s, [from_s, to_s]| sum_s + to_s - from_s);
        WindowCounts {
            events: self.events_s.len(),
            presses: self.spans_s.len(),
            hits: self.hits(0.0),
            expected_hits: self.events_s.len() as f64 * (covered_s / self.duration_s).min(1.0),
            shifted_hits: shifts_s.map(|shift_s| self.hits(shift_s)).collect(),
        }
    }

    /// Against shifts that are drawn uniformly.
    pub fn counts_at_random(&self, shifts: usize, rng: &mut impl Rng) -> WindowCounts {
        // Written out, because rand may change its own conversion between releases.
        let mut uniform = || (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
        self.counts((0..shifts).map(|_| uniform() * self.duration_s))
    }

    fn hits(&self, shift_s: f64) -> usize {
        let events_until = |t_s: f64| {
            let laps = (t_s / self.duration_s).floor();
            let in_lap = self.events_s.partition_point(|&event_s| event_s <= t_s - laps * self.duration_s);
            laps as isize * self.events_s.len() as isize + in_lap as isize
        };
        let in_span =
            |[from_s, to_s]: &[f64; 2]| events_until(to_s + shift_s) - events_until(from_s + shift_s);
        // Rounding at the circle's seam could count one event twice.
        self.spans_s.iter().map(in_span).sum::<isize>().clamp(0, self.events_s.len() as isize) as usize
    }
}

impl WindowCounts {
    /// Trials together, each turned on its own. They must have equally many shifts.
    pub fn pooled<'a>(trials: impl IntoIterator<Item = &'a Self>) -> Self {
        let add = |mut sum: Self, trial: Self| {
            assert_eq!(
                sum.shifted_hits.len(),
                trial.shifted_hits.len(),
                "pooled trials need equally many shifts"
            );
            sum.events += trial.events;
            sum.presses += trial.presses;
            sum.hits += trial.hits;
            sum.expected_hits += trial.expected_hits;
            sum.shifted_hits.iter_mut().zip(trial.shifted_hits).for_each(|(sum, hits)| *sum += hits);
            sum
        };
        trials.into_iter().cloned().reduce(add).unwrap_or_default()
    }

    pub fn test(&self) -> WindowTest {
        let Self { events, presses, hits, .. } = *self;
        let counts = WindowTest { events, presses, hits, ..WindowTest::default() };
        if events == 0 {
            return counts;
        }
        let (hit_rate, chance) = (hits as f64 / events as f64, self.expected_hits / events as f64);
        let at_least_as_many = self.shifted_hits.iter().filter(|&&shifted| shifted >= hits).count();
        WindowTest {
            hit_rate: Some(hit_rate),
            chance: Some(chance),
            corrected: (chance < CERTAIN).then(|| (hit_rate - chance) / (1.0 - chance)),
            p: Some((1 + at_least_as_many) as f64 / (1 + self.shifted_hits.len()) as f64),
            ..counts
        }
    }
}
