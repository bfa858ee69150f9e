//! A few pop logs of each condition and each kind of isolated pop, from which every simulated trial draws.

use std::{collections::HashMap, sync::Arc};

use rand::{RngExt, rngs::ChaCha8Rng};
use rayon::prelude::*;
use terragaze_protocols::{Condition, PopSpec, Task, TaskKind, Track, TrackTask, Trial, with_number};
use terragaze_recording::{Header, InjectionRow};
use terragaze_session::{Change, Impression, Scenery, SimulationError, Vision};

use crate::pop_log::record;

/// Stretches of the schedule's clips are logged until they last this long, but there are never fewer or more.
const LOGGED_US: i64 = 96_000_000;
const STRETCHES: [usize; 2] = [4, 48];
/// Each is flown twice, as in a pair, under different gaze.
const TAKES: usize = 2;
/// A track's condition is logged at this many of its values.
const TRACK_STEPS: u32 = 9;
const POPS_OF_A_KIND: usize = 48;

/// What one condition's logs leave with each of the visions.
pub(super) struct Impressions {
    by_vision: Vec<Vec<Impression>>,
    /// Of them all, rising.
    badnesses: Vec<f64>,
    pub mean_badness: f64,
}

/// Which vision sees which log.
#[derive(Clone, Copy)]
pub(super) struct Showing {
    vision: usize,
    log: usize,
}

/// An isolated pop as it was logged, and as it met the eye.
pub(super) struct Encounter {
    pub row: InjectionRow,
    pub change: Change,
}

#[derive(Default)]
pub(super) struct Stimuli {
    stretches: usize,
    conditions: HashMap<String, Impressions>,
    /// From the hardest value to the easiest.
    tracks: HashMap<String, Vec<Impressions>>,
    /// `None` for a pop that was given up.
    pops: Vec<(PopSpec, Vec<Option<Encounter>>)>,
}

/// What logs are made from.
pub(super) struct Studio<'a> {
    /// Of the places in one arm of the study.
    pub headers: Vec<&'a Header>,
    pub scenery: &'a Arc<Scenery>,
    pub visions: &'a [Vision],
    pub seed: u64,
}

fn track_values(track: &Track) -> impl Iterator<Item = f64> {
    (0..TRACK_STEPS).map(|step| track.value(track.span() * f64::from(step) / f64::from(TRACK_STEPS - 1)))
}

impl Studio<'_> {
    fn trials(&self, task: TaskKind) -> impl Iterator<Item = &Trial> + Clone {
        let items = self.headers.iter().flat_map(|header| &header.schedule.items);
        items
            .filter_map(|item| item.trial())
            .filter(move |trial| trial.task.kind() == task && !trial.practice && trial.catch.is_none())
    }

    fn condition(&self, name: &str) -> Condition {
        self.headers[0].protocol.condition(name).expect("a schedule names its protocol's conditions")
    }

    /// Ratings are of the flights before them.
    pub fn clips(&self, task: TaskKind, with_track_values: bool) -> Result<Stimuli, SimulationError> {
        let shown =
            [task, TaskKind::Flight, TaskKind::Roam, TaskKind::Pursuit].into_iter().flat_map(|task| {
                self.trials(task).filter_map(|trial| match &trial.task {
                    Task::Pair(pair) => Some(Task::Flight(pair.clip.clone())),
                    other => other.clip().map(|_| other.clone()),
                })
            });
        let (mut stretches, mut logged_us) = (Vec::new(), 0);
        let own = if task == TaskKind::Rating { usize::MAX } else { self.trials(task).count() };
        for stretch in shown.take(own) {
            if stretches.len() == STRETCHES[1] || logged_us >= LOGGED_US && stretches.len() >= STRETCHES[0] {
                break;
            }
            if !stretches.contains(&stretch) {
                logged_us += stretch.clip().map_or(0, |clip| clip.duration_us);
                stretches.push(stretch);
            }
        }
        if stretches.is_empty() {
            return Ok(Stimuli::default());
        }
        let takes = vec![stretches.clone(); TAKES].concat();
        let log = |condition: &Condition| {
            let logs = record(self.headers[0].clone(), self.scenery, condition, &takes, self.seed)?;
            let of_vision = |vision| logs.iter().map(|log| log.impression(vision, condition)).collect();
            let by_vision: Vec<Vec<Impression>> = self.visions.iter().map(of_vision).collect();
            let mut badnesses: Vec<f64> = by_vision.iter().flatten().map(Impression::badness).collect();
            badnesses.sort_unstable_by(f64::total_cmp);
            let mean_badness = badnesses.iter().sum::<f64>() / badnesses.len() as f64;
            Ok(Impressions { by_vision, badnesses, mean_badness })
        };

        let seconds = self.trials(task).filter_map(|trial| Some(&trial.task.pair()?.second));
        let mut names: Vec<&String> =
            self.trials(task).map(|trial| &trial.condition).chain(seconds).collect();
        names.sort();
        names.dedup();
        let conditions = names.into_par_iter().map(|name| Ok((name.clone(), log(&self.condition(name))?)));
        let mut tracks = HashMap::new();
        for track in self.headers[0].schedule.tracks.iter().filter(|_| with_track_values) {
            let (TrackTask::ForcedChoice([name, _]), TaskKind::ForcedChoice) = (&track.task, task) else {
                continue;
            };
            let varied =
                |value| with_number(&self.condition(name), &track.varies, value).expect("it was checked").0;
            let steps: Vec<Condition> = track_values(track).map(varied).collect();
            tracks.insert(
                track.name.clone(),
                steps.par_iter().map(log).collect::<Result<_, SimulationError>>()?,
            );
        }
        let conditions = conditions.collect::<Result<_, SimulationError>>()?;
        Ok(Stimuli { stretches: stretches.len(), conditions, tracks, pops: Vec::new() })
    }

    /// Pops are of one kind if they come at the same moment and place, whatever their size.
    pub fn pops(&self) -> Result<Stimuli, SimulationError> {
        let (trials, mut kinds) = (self.trials(TaskKind::IsolatedPop), Vec::<PopSpec>::new());
        for trial in trials.clone().take(self.headers[0].schedule.items.len()) {
            let Task::IsolatedPop { pop, .. } = trial.task else { continue };
            let mut tracks = self.headers[0].schedule.tracks.iter();
            let track = tracks.find(|track| Some(&track.name) == trial.track.as_ref() && track.varies_pop());
            let varied = |track: &Track| {
                Vec::from_iter(
                    track_values(track)
                        .filter_map(|value| Some(with_number(&pop, &track.varies, value).ok()?.0)),
                )
            };
            for pop in track.map_or(vec![pop], varied) {
                let kind = PopSpec { displacement_deg: PopSpec::default().displacement_deg, ..pop };
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                }
            }
        }
        let log = |(index, kind): (usize, PopSpec)| {
            let of_kind = |trial: &Trial| {
                let mut task = trial.task.clone();
                if let Task::IsolatedPop { pop, .. } = &mut task {
                    *pop = kind;
                }
                task
            };
            let chosen: Vec<&Trial> =
                trials.clone().cycle().skip(index * POPS_OF_A_KIND).take(POPS_OF_A_KIND).collect();
            let (condition, seed) =
                (self.condition(&chosen[0].condition), self.seed.wrapping_add(index as u64));
            let tasks: Vec<Task> = chosen.into_iter().map(of_kind).collect();
            let logs = record(self.headers[0].clone(), self.scenery, &condition, &tasks, seed)?;
            let encounters = logs.into_iter().map(|log| {
                // A pop that fell in a blink met no eye.
                let unseen = Change { displacement_deg: 0.0, eccentricity_deg: 0.0, steady_us: 0 };
                let last = log.changes.last().and_then(|changes| changes.last());
                Some(Encounter { row: log.injection?, change: last.copied().unwrap_or(unseen) })
            });
            Ok((kind, encounters.collect()))
        };
        let pops = kinds.into_par_iter().enumerate().map(log).collect::<Result<_, SimulationError>>()?;
        Ok(Stimuli { pops, ..Stimuli::default() })
    }
}

impl Impressions {
    pub fn of(&self, showing: Showing) -> Impression {
        self.by_vision[showing.vision][showing.log]
    }

    /// The share of showings that leave a better impression. Ties count half, so its mean is a half.
    pub fn rank(&self, showing: Showing) -> f64 {
        let (own, all) = (self.of(showing).badness(), &self.badnesses);
        (all.partition_point(|&other| other < own) + all.partition_point(|&other| other <= own)) as f64
            / (2 * all.len()) as f64
    }
}

impl Stimuli {
    /// The two takes of any one stretch.
    pub fn showings(&self, vision: usize, rng: &mut ChaCha8Rng) -> [Showing; 2] {
        let logs = TAKES * self.stretches.max(1);
        let log = rng.random_range(0..logs);
        [log, (log + self.stretches) % logs].map(|log| Showing { vision, log })
    }

    /// `None` if it never shows a clip.
    pub fn condition(&self, name: &str) -> Option<&Impressions> {
        self.conditions.get(name)
    }

    pub fn track_badness(&self, track: &Track, value: f64, showing: Showing) -> f64 {
        let steps = &self.tracks[&track.name];
        let at = (track.level(value) / track.span()).clamp(0.0, 1.0) * (steps.len() - 1) as f64;
        let [below, above] = [at.floor(), at.ceil()].map(|step| steps[step as usize].of(showing).badness());
        below + (above - below) * at.fract()
    }

    /// Any of the nearest kind.
    pub fn encounter(&self, pop: &PopSpec, rng: &mut ChaCha8Rng) -> Option<&Encounter> {
        let moment_ms = |pop: &PopSpec| pop.after_saccade_ms.map_or(-1e6, |after_ms| after_ms as f32);
        let distance = |kind: &PopSpec| {
            (moment_ms(kind) - moment_ms(pop)).abs()
                + (kind.eccentricity_deg - pop.eccentricity_deg).abs()
                + (kind.radius_deg - pop.radius_deg).abs()
        };
        let (_, encounters) = self.pops.iter().min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)))?;
        encounters[rng.random_range(0..encounters.len())].as_ref()
    }
}
