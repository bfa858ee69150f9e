//! Which of a scheme's own pops were seen: the point-process model, given only where it passes a recovery test.

mod recovery;

use rand::{SeedableRng, rngs::ChaCha8Rng};
use serde::Serialize;
use terragaze_protocols::TaskKind;
use terragaze_stats::{Estimate, PointProcess, PressTrial, ReactionKernel};

pub(crate) use self::recovery::{LEAST_RECOVERED_PERCENT, SIMULATIONS, TOLERANCE_PERCENT};
use super::{Pool, window::DENSEST_PER_S};
use crate::load::{AtGaze, Event, Session, Trial, WATCHED_TASKS};

/// Nobody presses twice within this.
pub(crate) const DEAD_TIME_S: f64 = 0.25;
/// Sensitivity is down from this long before a saccade until this long after it.
pub(crate) const SUPPRESSION_MS: f32 = 50.0;
pub(crate) const JUST_AFTER_MS: f32 = 250.0;
const TERMS: [&str; 4] =
    ["eccentricity, 10° more", "size, twice as large", "in a saccade", "just after a saccade"];

#[derive(Clone, Debug, Default, Serialize)]
pub struct Attribution {
    pub task: TaskKind,
    pub participants: usize,
    /// Those in the model. The rest came while gaze was unknown.
    pub events: usize,
    pub events_without_gaze: usize,
    /// In the condition that has most.
    pub most_events_per_s: f64,
    pub presses: usize,
    pub reaction_median_s: f64,
    /// Whether reaction times were fitted to this study's isolated pops, or else assumed.
    pub reaction_fitted: bool,
    pub p_against_guessing: Option<f64>,
    /// Why no effect is given, if none is.
    pub withheld: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct AttributionTerm {
    pub task: TaskKind,
    pub term: String,
    /// Of the simulations on these events, those whose estimate came near to the truth.
    pub recovered_percent: Option<f64>,
    /// Their median estimate over the truth.
    pub recovered_ratio: Option<f64>,
    /// Undefined where the effect is withheld.
    pub log_odds: Estimate,
    /// Also undefined unless it is near to that.
    pub log_odds_with_dead_time: Estimate,
}

pub(crate) fn attribution(pool: &Pool) -> (Vec<Attribution>, Vec<AttributionTerm>) {
    // A press in a trial with no pop is no reaction.
    let trials = pool.included().flat_map(|session| &session.trials);
    let delays_s = trials
        .filter(|trial| trial.injection.as_ref().is_some_and(|(pop, _)| pop.displacement_deg.is_some()));
    let kernel = ReactionKernel::fit(&delays_s.filter_map(|trial| trial.response_time_s).collect::<Vec<_>>());
    let (models, terms): (_, Vec<_>) =
        WATCHED_TASKS.into_iter().filter_map(|task| in_task(pool, task, kernel)).unzip();
    (models, terms.concat())
}

/// `None` if nobody did the task.
fn in_task(
    pool: &Pool,
    task: TaskKind,
    kernel: Option<ReactionKernel>,
) -> Option<(Attribution, Vec<AttributionTerm>)> {
    let watches = |condition: &str| {
        let trials = pool.included().flat_map(|session| session.counted(task));
        trials
            .filter(|trial| trial.row.condition == condition)
            .filter_map(|trial| trial.watch.as_ref())
            .collect::<Vec<_>>()
    };
    let count = |condition: &str| watches(condition).iter().map(|watch| watch.events.len()).sum::<usize>();
    let conditions: Vec<&str> = pool.conditions().filter(|condition| count(condition) > 0).collect();
    let per_s = |condition: &&str| count(condition) as f64 / super::pool::duration_s(&watches(condition));
    let trials = |session: &Session| {
        session.counted(task).filter_map(|trial| press_trial(trial, &conditions)).collect::<Vec<_>>()
    };
    let people: Vec<Vec<PressTrial>> =
        pool.included().map(trials).filter(|trials| !trials.is_empty()).collect();
    people.first()?;

    let against_first =
        conditions.iter().skip(1).map(|condition| format!("{condition} vs {}", conditions[0]));
    let predictors: Vec<String> = TERMS.map(String::from).into_iter().chain(against_first).collect();
    let plain = PointProcess { predictors, kernel: kernel.unwrap_or_default(), dead_time_s: 0.0 };
    let seed = pool.protocol().seed;
    let fit = |model: &PointProcess| model.fit(&people, &mut ChaCha8Rng::seed_from_u64(seed)).ok();
    let (fit, with_dead_time) =
        rayon::join(|| fit(&plain), || fit(&PointProcess { dead_time_s: DEAD_TIME_S, ..plain.clone() }));
    let (fit, with_dead_time) = (fit?, with_dead_time?);

    let p_against_guessing = fit.against_guessing.map(|test| test.p);
    let most_events_per_s = conditions.iter().map(per_s).fold(0.0, f64::max);
    let obstacles = [
        (fit.too_little_data, "there are too few events or presses".into()),
        (!fit.presses_follow_events, "the presses do not clearly follow the events".into()),
        (most_events_per_s > DENSEST_PER_S, format!("a condition has over {DENSEST_PER_S} events a second")),
        (
            !fit.converged || fit.intervals[1].low.is_none(),
            "the effect of eccentricity is not determined".into(),
        ),
    ];
    let mut withheld: Option<String> =
        obstacles.into_iter().find(|obstacle| obstacle.0).map(|obstacle| obstacle.1);
    let recovery =
        if withheld.is_none() { recovery::simulate(&plain, &fit, &people, seed) } else { Vec::new() };
    let recovers =
        |term: usize| recovery.get(term).is_some_and(|found| found.percent >= LEAST_RECOVERED_PERCENT);
    if withheld.is_none() && !recovers(0) {
        withheld = Some(format!(
            "only {:.0}% of simulations on these very events recovered the effect of eccentricity within {TOLERANCE_PERCENT}%",
            recovery[0].percent
        ));
    }
    let term = |(index, name): (usize, &String)| {
        let given = withheld.is_none() && recovers(index);
        let [log_odds, other] = [&fit, &with_dead_time]
            .map(|fit| if given { fit.intervals[1 + index] } else { Estimate::default() });
        // That fit overshoots where events are sparse and often seen, and is not the one that was put to the test.
        let agrees =
            other.value.zip(log_odds.value).is_some_and(|(other, own)| recovery::is_near(other, own));
        let log_odds_with_dead_time = if agrees { other } else { Estimate::default() };
        let found = recovery.get(index);
        AttributionTerm {
            task,
            term: name.clone(),
            recovered_percent: found.map(|found| found.percent),
            recovered_ratio: found.and_then(|found| found.ratio),
            log_odds,
            log_odds_with_dead_time,
        }
    };
    // The conditions' own terms only adjust the others: observers who know no scheme still differ in them.
    let terms = plain.predictors.iter().take(TERMS.len()).enumerate().map(term).collect();
    let model = Attribution {
        task,
        participants: people.len(),
        events: fit.events,
        events_without_gaze: conditions.iter().map(|condition| count(condition)).sum::<usize>() - fit.events,
        most_events_per_s,
        presses: fit.presses,
        reaction_median_s: plain.kernel.median_s(),
        reaction_fitted: kernel.is_some(),
        p_against_guessing,
        withheld,
    };
    Some((model, terms))
}

fn press_trial(trial: &Trial, conditions: &[&str]) -> Option<PressTrial> {
    let watch = trial.watch.as_ref()?;
    let mut built = PressTrial {
        duration_s: watch.duration_s,
        presses_s: watch.presses_s.clone(),
        ..PressTrial::default()
    };
    for event in &watch.events {
        let Some(covariates) = covariates(event) else { continue };
        built.events_s.push(event.since_s(watch.start_us));
        built.covariates.extend(covariates);
        built
            .covariates
            .extend(conditions.iter().skip(1).map(|&name| f64::from(name == trial.row.condition)));
    }
    Some(built)
}

/// In the order of `TERMS`. The size is taken from a tenth of a degree, so that the intercept stays moderate.
fn covariates(event: &Event) -> Option<[f64; 4]> {
    let AtGaze { eccentricity_deg, since_saccade_end_ms, until_next_saccade_ms, .. } = event.gaze;
    let within = |span_ms: Option<f32>, most_ms: f32| span_ms.is_some_and(|span_ms| span_ms <= most_ms);
    let in_saccade =
        within(since_saccade_end_ms, SUPPRESSION_MS) || within(until_next_saccade_ms, SUPPRESSION_MS);
    let just_after = !in_saccade && within(since_saccade_end_ms, JUST_AFTER_MS);
    let log2_size = Some(f64::from(event.displacement_deg * 10.0).log2()).filter(|size| size.is_finite())?;
    Some([f64::from(eccentricity_deg?) / 10.0, log2_size, in_saccade.into(), just_after.into()])
}
