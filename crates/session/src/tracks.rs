//! The state of a session's adaptive tracks.

use terragaze_protocols::{Procedure, Track, TrackTask};
use terragaze_recording::TrackRow;
use terragaze_stats::{QuestPlus, QuestPlusGrid, Scale, Staircase, StaircaseRule};

const STIMULI: u32 = 31;
const THRESHOLDS: u32 = 41;
const SLOPES: [f64; 5] = [1.0, 1.5, 2.2, 3.3, 5.0];
const LAPSE_RATES: [f64; 3] = [0.01, 0.04, 0.08];
/// The chance of a press in the response window when nothing was seen. Left free, it would draw a third of
/// the trials to the hardest value.
const POP_GUESS_RATE: f64 = 0.04;
/// A staircase's step after no, one and more reversals, as shares of the range.
const STEP_SHARES: [f64; 3] = [0.25, 0.125, 0.0625];

#[derive(Clone)]
enum State {
    QuestPlus(QuestPlus),
    Staircase(Staircase),
}

#[derive(Clone)]
pub struct RunningTrack {
    pub track: Track,
    start: State,
    state: State,
    /// Each trial's item in the schedule, its level, and whether its answer was right.
    history: Vec<(usize, f64, bool)>,
}

impl State {
    fn update(&mut self, level: f64, correct: bool) {
        match self {
            Self::QuestPlus(quest) => quest.update(level, correct),
            Self::Staircase(staircase) => staircase.update(correct),
        }
    }
}

impl RunningTrack {
    pub fn new(track: &Track) -> Self {
        let span = track.span();
        let levels =
            |count: u32| (0..count).map(|step| span * f64::from(step) / f64::from(count - 1)).collect();
        let start = match track.procedure {
            Procedure::QuestPlus => State::QuestPlus(QuestPlus::new(&QuestPlusGrid {
                stimuli: levels(STIMULI),
                thresholds: levels(THRESHOLDS),
                slopes: SLOPES.into(),
                guess_rates: match track.task {
                    TrackTask::ForcedChoice(_) => vec![0.5],
                    TrackTask::IsolatedPop { .. } => vec![POP_GUESS_RATE],
                },
                lapse_rates: LAPSE_RATES.into(),
                scale: Scale::Log10,
            })),
            Procedure::Staircase { down, up } => {
                let steps = STEP_SHARES.map(|share| share * span).into();
                State::Staircase(Staircase::new(StaircaseRule {
                    start: span,
                    min: 0.0,
                    max: span,
                    steps,
                    down,
                    up,
                }))
            }
        };
        Self { track: track.clone(), state: start.clone(), start, history: Vec::new() }
    }

    pub fn next_value(&self) -> f64 {
        self.track.value(match &self.state {
            State::QuestPlus(quest) => quest.next_stimulus(),
            State::Staircase(staircase) => staircase.level(),
        })
    }

    /// `value` is what was really shown.
    pub fn update(&mut self, item: usize, trial: u32, value: f64, correct: bool) -> TrackRow {
        self.learn(item, value, correct);
        self.row(trial, value, correct)
    }

    pub fn learn(&mut self, item: usize, value: f64, correct: bool) {
        // Rounding can leave a value at 0, which has no logarithm.
        let level = self.track.level(value).clamp(-self.track.span(), 2.0 * self.track.span());
        self.history.push((item, level, correct));
        self.state.update(level, correct);
    }

    /// Where it stands after that trial.
    pub fn row(&self, trial: u32, value: f64, correct: bool) -> TrackRow {
        let row = TrackRow { trial, track: self.track.name.clone(), value, correct, ..TrackRow::default() };
        match &self.state {
            State::QuestPlus(quest) => {
                let estimate = quest.estimate();
                let at = |deviations: f64| {
                    Some(self.track.value(estimate.threshold + deviations * estimate.threshold_sd))
                };
                let edge_mass = Some((estimate.edge_mass * 1e4).round() / 1e4);
                TrackRow {
                    threshold: at(0.0),
                    threshold_harder: at(-1.0),
                    threshold_easier: at(1.0),
                    edge_mass,
                    ..row
                }
            }
            State::Staircase(staircase) => TrackRow {
                threshold: staircase.threshold().map(|level| self.track.value(level)),
                reversals: Some(staircase.reversals().len() as u32),
                ..row
            },
        }
    }

    /// As if that trial had never been shown.
    pub fn forget(&mut self, item: usize) {
        self.history.retain(|&(other, ..)| other != item);
        self.state = self.start.clone();
        self.history.iter().for_each(|&(_, level, correct)| self.state.update(level, correct));
    }
}
