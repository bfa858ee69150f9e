//! Measures that are one value for each person, and their mean: reaction times, confidence, target following.

use serde::Serialize;
use terragaze_outcomes::{Following, Moment, choices, same_different};
use terragaze_protocols::TaskKind;
use terragaze_stats::Estimate;

use super::{Measure, Pool, mean_of, median};
use crate::load::{Session, Trial};

type Averages = Measure<Average, PersonValue>;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Topic {
    pub task: TaskKind,
    /// A condition, contrast, track or eccentricity.
    pub subject: String,
    /// With its unit.
    pub measure: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Average {
    #[serde(flatten)]
    pub topic: Topic,
    pub participants: usize,
    pub mean: Estimate,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct PersonValue {
    pub participant: String,
    #[serde(flatten)]
    pub topic: Topic,
    pub value: f64,
}

/// `values` are in the order of the included sessions, and lie between 0 and `most`.
fn average(
    pool: &Pool,
    (task, subject, measure): (TaskKind, &str, &str),
    most: f64,
    values: impl Iterator<Item = Option<f64>>,
) -> (Average, Vec<PersonValue>) {
    let topic = Topic { task, subject: subject.into(), measure: measure.into() };
    let person = |(session, value): (&Session, Option<f64>)| {
        Some(PersonValue { participant: session.participant(), topic: topic.clone(), value: value? })
    };
    let people: Vec<_> = pool.included().zip(values).filter_map(person).collect();
    let mean = mean_of(&people, |person| person.value).estimate.within(0.0, most);
    (Average { topic, participants: people.len(), mean }, people)
}

/// Of answers to pairs, and of presses to isolated pops that were seen.
pub(crate) fn reaction_times(pool: &Pool) -> Averages {
    by_subject(pool, "Median reaction time (s)", f64::INFINITY, |trials| {
        median(trials.iter().filter_map(|trial| trial.response_time_s))
    })
}

pub(crate) fn confidence(pool: &Pool) -> Averages {
    let points = pool.protocol().confidence.points;
    by_subject(pool, &format!("Mean confidence (1 to {points})"), points.into(), |trials| {
        mean_of(trials, |trial| trial.confidence.map(f64::from)).estimate.value
    })
}

fn by_subject(pool: &Pool, measure: &str, most: f64, value: fn(&[&Trial]) -> Option<f64>) -> Averages {
    let (people, mut rows) = (pool.people(), Vec::new());
    let mut add = |task: TaskKind, subject: &str, belongs: &dyn Fn(&Trial) -> bool| {
        let theirs = |session: &Session| {
            let trials =
                session.trials.iter().filter(|trial| trial.row.task == task && trial.row.catch.is_none());
            value(&trials.filter(|trial| belongs(trial)).collect::<Vec<_>>())
        };
        rows.push(average(pool, (task, subject, measure), most, pool.included().map(theirs)));
    };
    for task in [TaskKind::ForcedChoice, TaskKind::SameDifferent, TaskKind::Preference, TaskKind::IsolatedPop]
    {
        let contrasts: Vec<[&str; 2]> = match task {
            TaskKind::SameDifferent => same_different(&people).iter().map(|pair| [pair.a, pair.b]).collect(),
            _ => choices(&people, task).iter().map(|pair| [pair.a, pair.b]).collect(),
        };
        for [a, b] in contrasts {
            add(task, &format!("{a} vs {b}"), &|Trial { row, .. }| {
                let own = [row.contrast_a.as_deref(), row.contrast_b.as_deref()];
                row.track.is_none() && (own == [Some(a), Some(b)] || own == [Some(b), Some(a)])
            });
        }
        let place = |trial: &Trial| {
            let (pop, _) = trial.injection.as_ref().filter(|_| trial.row.track.is_none())?;
            Some((Moment::of(pop), pop.eccentricity_deg))
        };
        let mut places: Vec<_> =
            pool.included().flat_map(|session| session.counted(task)).filter_map(place).collect();
        places.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        places.dedup();
        for (moment, angle_deg) in places {
            add(task, &format!("{angle_deg}°, {}", moment.words()), &|trial| {
                place(trial) == Some((moment, angle_deg))
            });
        }
        for track in &pool.header().schedule.tracks {
            add(task, &format!("track {}", track.name), &|trial| {
                trial.row.track.as_ref() == Some(&track.name)
            });
        }
    }
    rows.into_iter().filter(|(average, _)| average.participants > 0).collect()
}

pub(crate) fn following(pool: &Pool) -> Averages {
    type Value = fn(&Following) -> Option<f64>;
    let measures: [(&str, f64, Value); 4] = [
        ("Median time to reach a target (ms)", f64::INFINITY, |one| one.time_to_reach_ms),
        ("Following error (°)", f64::INFINITY, |one| one.error_deg),
        ("Time on target (%)", 100.0, |one| one.on_target_percent),
        ("Targets reached (%)", 100.0, |one| super::percent(one.targets_reached as i64, one.targets as i64)),
    ];
    let conditions = terragaze_outcomes::following(&pool.people());
    let of_measure = |(measure, most, value): (&'static str, f64, Value)| {
        conditions.iter().map(move |(condition, people)| {
            average(pool, (TaskKind::Pursuit, condition, measure), most, people.iter().map(value))
        })
    };
    measures.into_iter().flat_map(of_measure).collect()
}

/// What each condition drew in the clips of flights, pursuits and fixed pairs, whose paths are the same for all.
pub(crate) fn triangles(pool: &Pool) -> Averages {
    use TaskKind::*;
    let of_condition = |condition: &str| {
        let theirs = |session: &Session| {
            let trials = [Flight, Pursuit, ForcedChoice, SameDifferent, Preference]
                .into_iter()
                .flat_map(|task| session.counted(task));
            let clips = trials.flat_map(|trial| &trial.clips).filter(|clip| clip.condition == condition);
            let (triangles, frames) =
                clips.fold((0, 0), |sum, clip| (sum.0 + clip.triangles, sum.1 + clip.frames));
            (frames > 0).then(|| triangles as f64 / frames as f64 / 1e3)
        };
        average(
            pool,
            (Flight, condition, "Thousand triangles a frame"),
            f64::INFINITY,
            pool.included().map(theirs),
        )
    };
    pool.conditions().map(of_condition).filter(|(average, _)| average.participants > 0).collect()
}
